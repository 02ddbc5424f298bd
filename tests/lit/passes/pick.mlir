// RUN: tac-opt %s --hardware-config=tensorflow-tac -tfl-pick-subgraphs | FileCheck %s

// Each move costs 5 * 40 + 10. The first call alone is cheaper on the CPU, so a
// greedy choice would pay for a move or lose the GPU's gain on the second.
// CHECK-LABEL: @main
// CHECK-NEXT: call @a_GPU({{.*}}tac.device = "GPU"
// CHECK-NEXT: call @b_GPU
!t = tensor<10xf32>
func.func @main(%x: !t) -> !t {
  %0 = call @a_CPU(%x) {tac.interface_name = "a"} : (!t) -> !t
  %1 = call @b_CPU(%0) {tac.interface_name = "b"} : (!t) -> !t
  return %1 : !t
}
func.func private @a_CPU(%x: !t) -> !t attributes {tac.cost = 10.0 : f32, tac.device = "CPU", tac.interface_name = "a"} { return %x : !t }
func.func private @a_GPU(%x: !t) -> !t attributes {tac.cost = 50.0 : f32, tac.device = "GPU", tac.interface_name = "a"} { return %x : !t }
func.func private @b_CPU(%x: !t) -> !t attributes {tac.cost = 200.0 : f32, tac.device = "CPU", tac.interface_name = "b"} { return %x : !t }
func.func private @b_GPU(%x: !t) -> !t attributes {tac.cost = 20.0 : f32, tac.device = "GPU", tac.interface_name = "b"} { return %x : !t }
