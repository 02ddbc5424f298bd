// RUN: split-file %s %t
// DEFINE: %{plan} = tac-opt --hardware-config=%t/npu.json --device-specs=NPU,CPU --quiet

// RUN: %{plan} %t/joins.mlir | FileCheck %s --check-prefix=JOINS
// JOINS-NOT: "CPU"
// JOINS: "tfl.pseudo_const"{{.*}}dense<[1, 512, 512]>
// JOINS-NOT: "tfl.pseudo_const"
// JOINS-COUNT-2: "tfl.reshape"{{.*}}"NPU"
// JOINS-NOT: "CPU"

// RUN: %{plan} %t/joins.mlir --no-rewrites | FileCheck %s --check-prefix=PLAIN
// RUN: %{plan} %t/joins.mlir --rewrite=-expand-dims-to-reshape | FileCheck %s --check-prefix=PLAIN
// RUN: %{plan} %t/joins.mlir --forbid=NPU=RESHAPE | FileCheck %s --check-prefix=PLAIN
// RUN: %{plan} %t/alone.mlir | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: tfl.reshape
// PLAIN: "tfl.expand_dims"{{.*}}"CPU"
// PLAIN-NOT: tfl.reshape

// A pin may force a rewrite that does not pay.
// RUN: %{plan} %t/alone.mlir --pin=NPU=EXPAND_DIMS | FileCheck %s --check-prefix=PINNED
// PINNED: "tfl.reshape"{{.*}}"NPU"

// An output keeps an op of its own, and an op gets the version that it needs.
// RUN: %{plan} %t/own.mlir --pin=NPU=0-1 | FileCheck %s --check-prefix=OWN
// OWN: "tfl.reshape"(%arg0, {{.*}} -> tensor<2x3xf32>
// OWN: "tfl.slice"
// OWN-NOT: tfl.version

// No rewrite can keep the results of any of these.
// RUN: %{plan} %t/unsafe.mlir --plan=%t/plan.json -o %t/out.mlir
// RUN: FileCheck %s --check-prefix=UNSAFE < %t/plan.json
// UNSAFE-NOT: "rewrite"

//--- npu.json
{"devices": {"NPU": {"speedup": 100, "launch": 200, "allow": [
  {"ops": ["TANH", "RESHAPE", "SLICE", "CONCATENATION", "GATHER"], "needs": {"version": {"max": 2}}}],
  "deny": [{"ops": "GATHER", "when": {"input1.rank": 0}}]}}}

//--- joins.mlir
func.func @main(%x: tensor<512x512xf32>) -> (tensor<1x512x512xf32>, tensor<1x512x512xf32>) {
  %axis = "tfl.pseudo_const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tfl.tanh"(%x) : (tensor<512x512xf32>) -> tensor<512x512xf32>
  %1 = "tfl.tanh"(%0) : (tensor<512x512xf32>) -> tensor<512x512xf32>
  %2 = "tfl.expand_dims"(%0, %axis) : (tensor<512x512xf32>, tensor<i32>) -> tensor<1x512x512xf32>
  %3 = "tfl.expand_dims"(%1, %axis) : (tensor<512x512xf32>, tensor<i32>) -> tensor<1x512x512xf32>
  %4 = "tfl.tanh"(%2) : (tensor<1x512x512xf32>) -> tensor<1x512x512xf32>
  %5 = "tfl.tanh"(%3) : (tensor<1x512x512xf32>) -> tensor<1x512x512xf32>
  return %4, %5 : tensor<1x512x512xf32>, tensor<1x512x512xf32>
}

//--- alone.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<1x4xf32> {
  %axis = "tfl.pseudo_const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tfl.expand_dims"(%x, %axis) : (tensor<4xf32>, tensor<i32>) -> tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}

//--- own.mlir
func.func @main(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<1x1xf32>) {
  %ones = "tfl.pseudo_const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tfl.squeeze"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = "tfl.slice"(%x, %ones, %ones) {tfl.version = 5} : (tensor<2x3xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<1x1xf32>
  return %0, %1 : tensor<2x3xf32>, tensor<1x1xf32>
}

//--- unsafe.mlir
!channels = !quant.uniform<i8:f32:0, {0.5, 0.25}>
!half = !quant.uniform<i8:f32, 0.5>
!quarter = !quant.uniform<i8:f32, 0.25>
func.func @main(%open: tensor<?x?xf32>, %batch: tensor<?x1x3xf32>, %table: tensor<4x3xf32>, %scaled: tensor<2x3x!channels>,
                %a: tensor<3x!half>, %b: tensor<3x!quarter>)
    -> (tensor<1x?x?xf32>, tensor<?x3xf32>, tensor<3xf32>, tensor<f32>, tensor<1x2x3x!channels>, tensor<2x3x!half>, tensor<1x4x3xf32>) {
  %zero = "tfl.pseudo_const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %pair = "tfl.pseudo_const"() {value = dense<[0, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %zeros = "tfl.pseudo_const"() {value = dense<0> : tensor<3xi32>} : () -> tensor<3xi32>
  %ones = "tfl.pseudo_const"() {value = dense<1> : tensor<3xi32>} : () -> tensor<3xi32>
  // Two dynamic dimensions, and one that is squeezed only in some runs.
  %0 = "tfl.expand_dims"(%open, %zero) : (tensor<?x?xf32>, tensor<i32>) -> tensor<1x?x?xf32>
  %1 = "tfl.squeeze"(%batch) : (tensor<?x1x3xf32>) -> tensor<?x3xf32>
  // An ellipsis for no axis.
  %2 = "tfl.strided_slice"(%table, %zeros, %ones, %ones) {begin_mask = 4 : i32, end_mask = 4 : i32, ellipsis_mask = 1 : i32, new_axis_mask = 0 : i32, shrink_axis_mask = 2 : i32} : (tensor<4x3xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<3xf32>
  // Out of range, though 0 * 3 + 3 is not.
  %3 = "tfl.gather_nd"(%table, %pair) : (tensor<4x3xf32>, tensor<2xi32>) -> tensor<f32>
  // Scales along an axis, and scales that differ.
  %4 = "tfl.expand_dims"(%scaled, %zero) : (tensor<2x3x!channels>, tensor<i32>) -> tensor<1x2x3x!channels>
  %5 = "tfl.pack"(%a, %b) {axis = 0 : i32, values_count = 2 : i32} : (tensor<3x!half>, tensor<3x!quarter>) -> tensor<2x3x!half>
  %6 = "tfl.expand_dims"(%table, %zero) {tfl.opaque} : (tensor<4x3xf32>, tensor<i32>) -> tensor<1x4x3xf32>
  return %0, %1, %2, %3, %4, %5, %6
      : tensor<1x?x?xf32>, tensor<?x3xf32>, tensor<3xf32>, tensor<f32>, tensor<1x2x3x!channels>, tensor<2x3x!half>, tensor<1x4x3xf32>
}
