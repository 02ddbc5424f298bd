// RUN: tac-opt %s --pass-pipeline='builtin.module(inline,cse,symbol-dce,canonicalize)' | FileCheck %s
// RUN: tac-opt --cse --mlir-print-ir-after-all < %s 2>&1 | FileCheck %s --check-prefix=DUMP
// DUMP: IR Dump After CSE

// Pure ops merge, and go if unused. State, random numbers and custom ops do not.
// CHECK-LABEL: @main
// CHECK-NEXT: "tfl.abs"
// CHECK-NEXT: "tfl.var_handle"
// CHECK-NEXT: "tfl.read_variable"
// CHECK-NEXT: "tfl.assign_variable"
// CHECK-NEXT: "tfl.read_variable"
// CHECK-NEXT: "tfl.custom"
// CHECK-NEXT: return
// CHECK-NOT: @helper
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %a = call @helper(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %b = "tfl.abs"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %dead = "tfl.neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %v = "tfl.var_handle"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
  %old = "tfl.read_variable"(%v) : (tensor<!tf_type.resource>) -> tensor<2xf32>
  "tfl.assign_variable"(%v, %a) : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  %new = "tfl.read_variable"(%v) : (tensor<!tf_type.resource>) -> tensor<2xf32>
  %log = "tfl.custom"(%x) {custom_code = "Log"} : (tensor<2xf32>) -> tensor<2xf32>
  return %b, %old, %new : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

func.func private @helper(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tfl.abs"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// Functions that only a string or an unregistered op names are still in use.
// CHECK-LABEL: @hidden
// CHECK-NOT: tac.callees
// CHECK: func.func private @init
// CHECK: func.func private @branch
func.func @hidden(%go: tensor<i1>) {
  "tfl.call_once"() {session_init_function = "init"} : () -> ()
  "tf.If"(%go) <{else_branch = @branch, then_branch = @branch}> : (tensor<i1>) -> ()
  return
}
func.func private @init() { return }
func.func private @branch() { return }
