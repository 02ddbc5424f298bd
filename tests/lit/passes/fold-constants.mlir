// RUN: tac-opt %s -tfl-fold-constants-to-subgraph | FileCheck %s
// RUN: tac-opt %s -tfl-fold-constants-to-subgraph=fold-all-constants | FileCheck %s --check-prefix=ALL

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = arith.constant dense<0> : tensor<1xi32>
  %last = arith.constant dense<-1> : tensor<1xi32>
  %half = arith.constant dense<0.5> : tensor<2xf32>
  %0 = call @once(%half, %zero) : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  %1 = call @twice(%0, %zero) : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  %2 = call @twice(%1, %last) : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: func.func private @once
// CHECK-NEXT: %[[AXIS:.*]] = arith.constant dense<0>
// CHECK-NEXT: "tfl.reverse_v2"(%arg0, %[[AXIS]])
// ALL-LABEL: func.func private @once
// ALL: "tfl.reverse_v2"(%cst{{.*}}, %cst{{.*}})
func.func private @once(%x: tensor<2xf32>, %axis: tensor<1xi32>) -> tensor<2xf32> {
  %0 = "tfl.reverse_v2"(%x, %axis) : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// Its callers pass different constants, so neither may be folded.
// CHECK-LABEL: func.func private @twice
// CHECK-NEXT: "tfl.reverse_v2"(%arg0, %arg1)
func.func private @twice(%x: tensor<2xf32>, %axis: tensor<1xi32>) -> tensor<2xf32> {
  %0 = "tfl.reverse_v2"(%x, %axis) : (tensor<2xf32>, tensor<1xi32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
