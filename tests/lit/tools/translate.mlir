// DEFINE: %{translate} = tac-translate -input-mlir -output-mlir --hardware-config=tensorflow-tac %s
// RUN: %{translate} -device-specs=GPU | FileCheck %s
// RUN: %{translate} -device-specs=NNAPI | FileCheck %s --check-prefix=NNAPI
// RUN: %{translate} -device-specs=GPU -inline-subgraphs=false | FileCheck %s --check-prefix=KEPT
// RUN: not %{translate} 2>&1 | FileCheck %s --check-prefix=NONE

// The GPU lacks PACK, so that is rewritten, without a detour through rank 4.
// CHECK: tfl.add {{.*}}tac.device = "GPU"
// CHECK: "tfl.concatenation"({{.*}}tac.device = "GPU"{{.*}} -> tensor<200xf32>
// CHECK-NEXT: "tfl.reshape"({{.*}}tac.device = "GPU"{{.*}} -> tensor<2x100xf32>

// NNAPI takes PACK as it is, so it stays.
// NNAPI: "tfl.pack"({{.*}}tac.device = "NNAPI"

// KEPT: call @func_0_GPU_FLOAT
// KEPT: func.func private @func_0_GPU_FLOAT({{.*}}tac.cost
// KEPT: func.func private @func_0_CPU_FLOAT({{.*}}tac.cost
// NONE: say which devices may be used
func.func @main(%x: tensor<100xf32>) -> tensor<2x100xf32> {
  %0 = tfl.add %x, %x {fused_activation_function = "NONE"} : tensor<100xf32>
  %1 = "tfl.pack"(%x, %0) {axis = 0 : i32, values_count = 2 : i32} : (tensor<100xf32>, tensor<100xf32>) -> tensor<2x100xf32>
  return %1 : tensor<2x100xf32>
}
