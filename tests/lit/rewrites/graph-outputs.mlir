// An output keeps an op of its own: it never becomes an input or a constant.
// RUN: tac-opt %s --device-specs=GPU,CPU | FileCheck %s --implicit-check-not=tfl.transpose

// CHECK-DAG: "tfl.reshape"
// CHECK-DAG: "tfl.shape"
func.func @main(%x: tensor<64x32xf32>) -> (tensor<64x32xf32>, tensor<2xi32>) {
  %swap = arith.constant dense<[1, 0]> : tensor<2xi32>
  %0 = "tfl.transpose"(%x, %swap) : (tensor<64x32xf32>, tensor<2xi32>) -> tensor<32x64xf32>
  %1 = "tfl.transpose"(%0, %swap) : (tensor<32x64xf32>, tensor<2xi32>) -> tensor<64x32xf32>
  %2 = "tfl.shape"(%x) : (tensor<64x32xf32>) -> tensor<2xi32>
  return %1, %2 : tensor<64x32xf32>, tensor<2xi32>
}
