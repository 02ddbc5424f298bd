// RUN: split-file %s %t
// RUN: tac-opt %t/graph.mlir -tfl-tac-filter=filters=%t/filters.pbtxt -tfl-target-annotation=device-specs=gpu 2> %t/remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t/remarks
// RUN: not tac-opt %t/graph.mlir -tfl-tac-filter=filters=%t/typo.pbtxt 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: not tac-opt %t/graph.mlir -tfl-tac-filter=filters=%t/open.pbtxt 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: not tac-opt %t/graph.mlir -tfl-target-annotation=device-specs=TPU 2>&1 | FileCheck %s --check-prefix=DEVICE

// CHECK: "tfl.abs"(%arg0) {tac.custom_options_fingerprint = "{{.+}}", tac.device = "GPU", tac.inference_type = "FLOAT"}
// CHECK-NEXT: "tfl.tanh"(%0) {tac.skip_target_annotation}
// REMARK: all ops filtered by tac filter (0): "tfl.tanh"
// REMARK: Tac filter (2) specified but not applied to any op
// TYPO: typo.pbtxt: tac_filters.op_filter.op_name_patern: unknown key; did you mean 'op_name_pattern'?
// OPEN: open.pbtxt: line 2: expected the name of a field, found the end
// DEVICE: unknown device 'TPU'; pixel4 has GPU, DSP, NNAPI, CPU

//--- graph.mlir
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.abs"(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("body.1")
  %1 = "tfl.tanh"(%0) : (tensor<2xf32>) -> tensor<2xf32> loc("head")
  return %1 : tensor<2xf32>
}
//--- filters.pbtxt
# Everything but the body stays on the CPU.
tac_filters { op_filter { op_name_pattern: '^body\\.' match_type: INVERT_MATCH } }
tac_filters: [
  < op_filter: { op_name_pattern: "bo" "dy", device_type: OTHER; custom_options { [example.org/Options] { level: 2 } } } >,
  { function_filter { function_name_pattern: "absent" } }
]
//--- typo.pbtxt
tac_filters { op_filter { op_name_patern: "x" } }
//--- open.pbtxt
tac_filters { op_filter { op_name_pattern: "x" }
