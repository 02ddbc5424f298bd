// RUN: tac-opt %s --device-specs=GPU,CPU | FileCheck %s --implicit-check-not=tfl.transpose
// RUN: tac-opt %s --device-specs=GPU,CPU 2>&1 >/dev/null | FileCheck %s --check-prefix=SUMMARY

// The transposes stay with only the CPU, without the rewrite, and when pinned.
// RUN: tac-opt %s --device-specs=CPU | FileCheck %s --check-prefix=KEPT
// RUN: tac-opt %s --device-specs=GPU,CPU --rewrite=-merge-layout | FileCheck %s --check-prefix=KEPT
// RUN: tac-opt %s --device-specs=GPU,CPU --pin=CPU=TRANSPOSE | FileCheck %s --check-prefix=KEPT

// SUMMARY: Rewrite merge-layout in {{[0-9]+}} places saves
// KEPT-COUNT-4: tfl.transpose

!first = tensor<?x8x?x?xf32>
!last = tensor<?x?x?x8xf32>

func.func @main(%x: !last) -> (!last, !last) {
  %to_first = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %to_last = arith.constant dense<[0, 2, 3, 1]> : tensor<4xi32>
  %scale = arith.constant dense<2.0> : tensor<8x1x1xf32>
  // CHECK-DAG: tfl.mul{{.*}}(tensor<?x?x?x8xf32>, tensor<1x1x1x8xf32>) -> tensor<?x?x?x8xf32>
  %0 = "tfl.transpose"(%x, %to_first) : (!last, tensor<4xi32>) -> !first
  %1 = "tfl.mul"(%0, %scale) {fused_activation_function = "NONE"} : (!first, tensor<8x1x1xf32>) -> !first
  %2 = "tfl.transpose"(%1, %to_last) : (!first, tensor<4xi32>) -> !last
  // CHECK-DAG: "tfl.tanh"{{.*}} -> tensor<?x?x?x8xf32>
  %3 = "tfl.transpose"(%2, %to_first) : (!last, tensor<4xi32>) -> !first
  %4 = "tfl.tanh"(%3) : (!first) -> !first
  %5 = "tfl.transpose"(%4, %to_last) : (!first, tensor<4xi32>) -> !last
  return %2, %5 : !last, !last
}
