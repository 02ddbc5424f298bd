// RUN: tac-opt %s --split-input-file -tfl-raise-target-subgraphs | FileCheck %s
// RUN: tac-opt %s --split-input-file -tfl-raise-target-subgraphs='skip-raise-cpu-ops ignore-inference-type' | FileCheck %s --check-prefix=OPTIONS

// An op joins the earliest cluster that it can run in: TANH goes with ABS,
// ahead of the CPU's op, although it comes after that in the text.
// CHECK-LABEL: @earliestCluster
// CHECK-NEXT: %0:2 = call @func_0_GPU_FLOAT(%arg0)
// CHECK-NEXT: %1 = call @func_2_CPU_FLOAT(%0#0)
// CHECK-NEXT: %2 = call @func_1_GPU_FLOAT(%1, %0#1)
// CHECK: func.func private @func_0_GPU_FLOAT{{.*}}tac.interface_name = "func_0"
// CHECK-NEXT: "tfl.abs"
// CHECK-NEXT: "tfl.tanh"
// OPTIONS-LABEL: @earliestCluster
// OPTIONS-NEXT: call @func_0_GPU_FLOAT
// OPTIONS-NEXT: "tfl.round"
func.func @earliestCluster(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = "tfl.abs"(%x) {tac.device = "GPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>) -> tensor<2xf32>
  %b = "tfl.round"(%a) {tac.device = "CPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>) -> tensor<2xf32>
  %c = "tfl.tanh"(%x) {tac.device = "GPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>) -> tensor<2xf32>
  %d = "tfl.maximum"(%b, %c) {tac.device = "GPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %d : tensor<2xf32>
}

// -----

// The second read may not move ahead of the write to join the first.
// CHECK-LABEL: @sideEffects
// CHECK-NEXT: call @func_0_NPU_FLOAT
// CHECK-NEXT: call @func_2_CPU_FLOAT
// CHECK-NEXT: call @func_1_NPU_FLOAT
func.func @sideEffects(%v: tensor<!tf_type.resource>, %x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %old = "tfl.read_variable"(%v) {tac.device = "NPU", tac.inference_type = "FLOAT"} : (tensor<!tf_type.resource>) -> tensor<2xf32>
  "tfl.assign_variable"(%v, %x) {tac.device = "CPU", tac.inference_type = "FLOAT"} : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  %new = "tfl.read_variable"(%v) {tac.device = "NPU", tac.inference_type = "FLOAT"} : (tensor<!tf_type.resource>) -> tensor<2xf32>
  return %old, %new : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @insideALoop
// CHECK: func.func private @func_0_CPU_FLOAT
// CHECK: "tfl.while"
// CHECK: func.call @func_1_GPU_FLOAT(%arg{{.}}, %arg{{.}})
func.func @insideALoop(%go: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.while"(%x) ({
  ^bb0(%y: tensor<2xf32>):
    "tfl.yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%y: tensor<2xf32>):
    %1 = "tfl.minimum"(%y, %x) {tac.device = "GPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "tfl.yield"(%1) : (tensor<2xf32>) -> ()
  }) {tac.device = "CPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @fingerprintsAndTypes
// CHECK: @func_0_NPU_FLOAT({{.*}} attributes {tac.custom_options_fingerprint = "a", tac.delegate_compiler_version = "2"
// CHECK: @func_1_NPU_FLOAT({{.*}} attributes {tac.custom_options_fingerprint = "b"
// CHECK: @func_2_NPU_HYBRID({{.*}} attributes {tac.custom_options_fingerprint = "b"
// OPTIONS-LABEL: @fingerprintsAndTypes
// OPTIONS-COUNT-2: call @
// OPTIONS-NEXT: return
func.func @fingerprintsAndTypes(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.abs"(%x) {tac.custom_options_fingerprint = "a", tac.delegate_compiler_version = "2", tac.device = "NPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "tfl.abs"(%0) {tac.custom_options_fingerprint = "b", tac.device = "NPU", tac.inference_type = "FLOAT"} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "tfl.abs"(%1) {tac.custom_options_fingerprint = "b", tac.device = "NPU", tac.inference_type = "HYBRID"} : (tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}
