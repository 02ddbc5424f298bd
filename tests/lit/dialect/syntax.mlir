// RUN: tac-opt %s | tac-opt | FileCheck %s
// RUN: tac-opt %s -o %t.mlirbc && tac-opt %t.mlirbc | FileCheck %s

// CHECK-LABEL: @binary
func.func @binary(%a: tensor<4xf32>, %b: tensor<f32>) -> tensor<4xf32> {
  // CHECK: tfl.add %arg0, %arg0 {fused_activation_function = "NONE", mark} : tensor<4xf32>
  %0 = "tfl.add"(%a, %a) {fused_activation_function = "NONE", mark} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK: tfl.mul(%0, %arg1) <{fused_activation_function = "RELU"}> {mark} : (tensor<4xf32>, tensor<f32>)
  %1 = tfl.mul(%0, %b) {fused_activation_function = "RELU", mark} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  // CHECK: "tfl.maximum"(%1, %1)
  %2 = "tfl.maximum"(%1, %1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @attributes
func.func @attributes(%x: tensor<?x2x!quant.uniform<i8<-127:127>:f32, 0.5:1>>, %p: tensor<2x2xi32>) -> tensor<*xf32> {
  // CHECK: mode = #tfl<mirror_pad_attr SYMMETRIC>
  %0 = "tfl.mirror_pad"(%x, %p) <{mode = #tfl<mirror_pad_attr SYMMETRIC>}> : (tensor<?x2x!quant.uniform<i8<-127:127>:f32, 0.5:1>>, tensor<2x2xi32>) -> tensor<*xf32>
  // CHECK: "tfl.no_value"() <{value}> : () -> none
  %none = "tfl.no_value"() {value = unit} : () -> none
  // CHECK: dim_metadata = <format = {{ *}}DENSE, dense_size = 1, segments = [], indices = []>, <format = {{ *}}SPARSE_CSR, dense_size = 0, segments = [0, 1], indices = [1]>
  %sparse = "tfl.pseudo_sparse_const"() <{compressed_data = dense<2.0> : tensor<1xf32>, s_param = #tfl.sparsity_parameter<traversal_order = [0, 1], block_map = [], dim_metadata = #tfl.dimension_metadata<format = DENSE, dense_size = 1, segments = [], indices = []>, <format = SPARSE_CSR, dense_size = 0, segments = [0, 1], indices = [1]>>, value = dense<0.0> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  // CHECK: #tfl.external_buffer<group_name = "w.bin", offset = 0, length = 8, packing = "unpacked">
  %far = "tfl.external_const"() <{external_buffer = #tfl.external_buffer<group_name = "w.bin", offset = 0, length = 8, packing = "unpacked">}> : () -> tensor<2xf32>
  // CHECK: custom_option = #tfl<const_bytes : "0x0A1B">
  %1 = "tfl.custom"(%0, %none, %sparse, %far) {custom_code = "Mine", custom_option = #tfl<const_bytes : "0x0a1b">} : (tensor<*xf32>, none, tensor<1x2xf32>, tensor<2xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// CHECK-LABEL: @control
func.func @control(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: "tfl.control_node"()
  // CHECK-NEXT: "tfl.abs"
  %0, %token = tfl.control_node controls "tfl.abs"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  // CHECK: "tfl.control_node"(%{{.*}}#1)
  %1, %unused = tfl.control_node(%token) {
    %n = "tfl.neg"(%0) : (tensor<2xf32>) -> tensor<2xf32>
    "tfl.yield"(%n) : (tensor<2xf32>) -> ()
  }
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @otherDialects
func.func @otherDialects(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: stablehlo.constant dense<1.000000e+00> : tensor<2xf32>
  %c = stablehlo.constant dense<1.0> : tensor<2xf32>
  // CHECK: "stablehlo.add"
  %0 = stablehlo.add %x, %c : tensor<2xf32>
  // CHECK: "stablehlo.compare"{{.*}}#stablehlo<comparison_direction LT>
  %less = "stablehlo.compare"(%0, %c) <{comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  // CHECK: "tf_executor.graph"
  // CHECK-NEXT: "tf_executor.island"
  // CHECK-NEXT: "tf.Relu"
  %1 = tf_executor.graph {
    %y, %done = tf_executor.island wraps "tf.Relu"(%0) : (tensor<2xf32>) -> tensor<2xf32>
    tf_executor.fetch %y, %done : tensor<2xf32>, !tf_executor.control
  }
  return %1 : tensor<2xf32>
}
