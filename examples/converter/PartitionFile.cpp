// The shortest use of the library: partition-file IN OUT.

#include "tac/passes/Partitioner.h"
#include "tac/plan/Summary.h"

int main(int argc, char **argv) {
  llvm::ExitOnError check("partition-file: ");
  if (argc != 3)
    check(tac::makeError("expected an input and an output"));

  tac::Partitioner partitioner =
      check(tac::Partitioner::create({.devices = {"GPU", "CPU"}}));
  tac::Model model = check(tac::Model::read(argv[1]));
  tac::Plan plan = check(partitioner.partition(model));
  check(model.write(argv[2]));
  tac::printSummary(plan, llvm::outs());
}
