#include "tac/solver/Bundles.h"

#include "tac/solver/Graph.h"

#include "llvm/ADT/SCCIterator.h"

namespace tac::solver {
namespace {

struct Node {
  /// The nodes that cannot run later than this one.
  SmallVector<const Node *, 2> needs;
};

struct NodeTraits {
  using NodeRef = const Node *;
  using ChildIteratorType = const NodeRef *;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  static ChildIteratorType child_begin(NodeRef node) {
    return node->needs.begin();
  }
  static ChildIteratorType child_end(NodeRef node) { return node->needs.end(); }
  // NOLINTEND(readability-identifier-naming)
};

/// Bonded ops need each other, so a bundle is a strongly connected component.
/// Each comes after those that it needs.
std::vector<std::vector<unsigned>> findBundles(const Problem &problem) {
  std::vector<Node> nodes(problem.ops.size());
  std::vector<unsigned> producer = findProducers(problem);
  Node root;
  for (auto [node, op] : llvm::zip_equal(nodes, problem.ops)) {
    root.needs.push_back(&node);
    for (unsigned tensor : op.inputs)
      if (producer[tensor] != none)
        node.needs.push_back(&nodes[producer[tensor]]);
    for (unsigned earlier : op.after)
      node.needs.push_back(&nodes[earlier]);
  }
  for (auto [first, second] : problem.bonds) {
    nodes[first].needs.push_back(&nodes[second]);
    nodes[second].needs.push_back(&nodes[first]);
  }
  std::vector<std::vector<unsigned>> bundles;
  for (auto component =
           llvm::scc_iterator<const Node *, NodeTraits>::begin(&root);
       component->front() != &root; ++component) {
    std::vector<unsigned> &ops = bundles.emplace_back();
    for (const Node *node : *component)
      ops.push_back(node - nodes.data());
    llvm::sort(ops);
  }
  return bundles;
}

} // namespace

void Bundles::addOp(const Problem &problem, unsigned bundle) {
  Op &whole = packed.ops.emplace_back();
  whole.cost.resize(problem.devices.size());
  llvm::SmallDenseSet<unsigned> made;
  for (unsigned index : members[bundle]) {
    const Op &op = problem.ops[index];
    bundleOf[index] = bundle;
    for (unsigned tensor : op.inputs)
      if (!made.contains(tensor))
        whole.inputs.push_back(tensor);
    for (unsigned earlier : op.after)
      if (bundleOf[earlier] != bundle)
        whole.after.push_back(bundleOf[earlier]);
    made.insert_range(op.outputs);
    whole.outputs.append(op.outputs);
    whole.weights.append(op.weights);
    whole.needsRewrite |= op.needsRewrite;
    for (auto [sum, cost] : llvm::zip_equal(whole.cost, op.cost))
      sum += cost;
  }
}

Expected<Bundles> Bundles::of(const Problem &problem) {
  Bundles bundles;
  bundles.packed = {.devices = problem.devices,
                    .host = problem.host,
                    .tensors = problem.tensors,
                    .weightBytes = problem.weightBytes};
  bundles.members = findBundles(problem);
  bundles.bundleOf.resize(problem.ops.size());
  for (unsigned bundle = 0; bundle < bundles.members.size(); ++bundle) {
    bundles.addOp(problem, bundle);
    if (*llvm::min_element(bundles.packed.ops.back().cost) == unsupported)
      return makeError("some ops share a tensor that cannot leave their "
                       "partition, but no one device may run them and all the "
                       "ops between them");
  }
  return bundles;
}

Placement Bundles::pack(const Placement &placement) const {
  Placement result;
  for (const Partition &partition : placement) {
    std::vector<unsigned> ops;
    ops.reserve(partition.ops.size());
    for (unsigned op : partition.ops)
      ops.push_back(op < bundleOf.size() ? bundleOf[op] : none);
    llvm::sort(ops);
    ops.erase(llvm::unique(ops), ops.end());
    result.push_back({partition.device, std::move(ops)});
  }
  return result;
}

Placement Bundles::unpack(Placement placement) const {
  for (Partition &partition : placement)
    for (unsigned bundle : std::exchange(partition.ops, {}))
      llvm::append_range(partition.ops, members[bundle]);
  return placement;
}

} // namespace tac::solver
