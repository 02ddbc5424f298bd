// TensorFlow's stages, one after another, on a quantised op.
// DEFINE: %{stages} = tac-opt %s --hardware-config=tensorflow-tac --device-specs=GPU -tfl-target-annotation -tfl-raise-target-subgraphs -tfl-get-alternative-subgraph -tfl-compute-cost -tfl-pick-subgraphs
// RUN: %{stages} -tfl-get-op-cost | FileCheck %s

// The float view changes results, so it reaches a model only on request.
// RUN: %{stages} -o %t.tflite && tac-opt %t.tflite | FileCheck %s --check-prefix=EXACT
// RUN: tac-translate %s --hardware-config=tensorflow-tac -device-specs=GPU -output-mlir | FileCheck %s --check-prefix=EXACT
// RUN: tac-translate %s --hardware-config=tensorflow-tac -device-specs=GPU -output-mlir -float-view | FileCheck %s --check-prefix=FLOAT

// CHECK: call @func_0_GPU_FLOAT(%arg0) {tac.device = "GPU", tac.inference_type = "FLOAT"
// CHECK: @func_0_CPU_QUANTIZED_INT8({{.*}}tac.cost = 3.000000e+02
// CHECK-NEXT: tfl.mul {{.*}}tac.cost = 3.000000e+02
// CHECK: @func_0_GPU_FLOAT({{.*}}tac.cost = 2.000000e+02
// CHECK-NEXT: "tfl.dequantize"
// CHECK-NEXT: tfl.mul {{.*}} : tensor<1000xf32>
// CHECK-NEXT: "tfl.quantize"
// CHECK: @func_0_CPU_FLOAT({{.*}}tac.cost = 1.000000e+03
// EXACT-NOT: dequantize
// EXACT: tfl.mul {{.*}}quant.uniform
// FLOAT: "tfl.dequantize"(%arg0) {{.*}}tac.device = "GPU"
!q = tensor<1000x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: !q) -> !q {
  %0 = tfl.mul %x, %x {fused_activation_function = "NONE"} : !q
  return %0 : !q
}
