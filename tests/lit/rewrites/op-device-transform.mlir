// RUN: tac-opt %s -tfl-device-transform-gpu | FileCheck %s --check-prefix=GPU
// RUN: tac-opt %s -tfl-device-transform-nnapi | FileCheck %s --check-prefix=NNAPI

// Two rewrites in turn leave one reshape at the end, not two.
// GPU-LABEL: @pack
// GPU-COUNT-2: "tfl.reshape"(%arg{{.*}} -> tensor<1x1x1x3xf32>
// GPU-NEXT: %[[JOINED:.*]] = "tfl.concatenation"{{.*}}axis = 3{{.*}} -> tensor<1x1x1x6xf32>
// GPU-NEXT: %[[RESULT:.*]] = "tfl.reshape"(%[[JOINED]], {{.*}} -> tensor<2x3xf32>
// GPU-NEXT: return %[[RESULT]]
// NNAPI-LABEL: @pack
// NNAPI: "tfl.concatenation"(%arg0, %arg1){{.*}} -> tensor<6xf32>
// NNAPI-NEXT: "tfl.reshape"
func.func @pack(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = "tfl.pack"(%a, %b) {axis = 0 : i32, values_count = 2 : i32} : (tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// The new ops are tfl ops, and the GPU's SUB is rewritten in turn.
// GPU-LABEL: @squared_difference
// GPU-NEXT: %[[MINUS:.*]] = "tfl.pseudo_const"{{.*}}dense<-1.0{{.*}} : tensor<f32>
// GPU-NEXT: %[[NEGATED:.*]] = tfl.mul(%arg1, %[[MINUS]])
// GPU-NEXT: %[[GAP:.*]] = tfl.add %arg0, %[[NEGATED]]
// GPU-NEXT: tfl.mul %[[GAP]], %[[GAP]]
// NNAPI-LABEL: @squared_difference
// NNAPI-NEXT: %[[GAP:.*]] = tfl.sub %arg0, %arg1
// NNAPI-NEXT: tfl.mul %[[GAP]], %[[GAP]]
func.func @squared_difference(%a: tensor<5xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {
  %0 = tfl.squared_difference %a, %b : tensor<5xf32>
  return %0 : tensor<5xf32>
}

// A constant is negated ahead, the activation stays, and a NEG of the model's own is left alone.
// GPU-LABEL: @sub
// GPU-NEXT: %[[NEGATED:.*]] = "tfl.pseudo_const"{{.*}}dense<[-1.0{{.*}}, 2.0{{.*}}]>
// GPU-NEXT: tfl.add %arg0, %[[NEGATED]] {fused_activation_function = "RELU"}
// GPU-NEXT: "tfl.neg"
func.func @sub(%a: tensor<2xf32>) -> tensor<2xf32> {
  %c = "tfl.pseudo_const"() {value = dense<[1.0, -2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = tfl.sub %a, %c {fused_activation_function = "RELU"} : tensor<2xf32>
  %1 = "tfl.neg"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// GPU-LABEL: @slice
// GPU-DAG: %[[BEGIN:.*]] = "tfl.pseudo_const"{{.*}}dense<[0, 0, 1, 2]>
// GPU-DAG: %[[SIZE:.*]] = "tfl.pseudo_const"{{.*}}dense<[1, 1, -1, 3]>
// GPU: %[[RAISED:.*]] = "tfl.reshape"(%arg0, {{.*}} -> tensor<1x1x4x8xf32>
// GPU-NEXT: "tfl.slice"(%[[RAISED]], %[[BEGIN]], %[[SIZE]])
// GPU-NEXT: "tfl.reshape"{{.*}} -> tensor<3x3xf32>
func.func @slice(%a: tensor<4x8xf32>) -> tensor<3x3xf32> {
  %begin = "tfl.pseudo_const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %size = "tfl.pseudo_const"() {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tfl.slice"(%a, %begin, %size) : (tensor<4x8xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// A result that nothing reads gets no slice, and the batch stays dynamic.
// GPU-LABEL: @split
// GPU-DAG: %[[BEGIN:.*]] = "tfl.pseudo_const"{{.*}}dense<[0, 0, 0, 3]>
// GPU-DAG: %[[SIZE:.*]] = "tfl.pseudo_const"{{.*}}dense<[-1, -1, -1, 3]>
// GPU-NEXT: "tfl.slice"(%arg0, %[[BEGIN]], %[[SIZE]])
// GPU-NEXT: return
func.func @split(%a: tensor<?x2x2x6xf32>) -> tensor<?x2x2x3xf32> {
  %axis = "tfl.pseudo_const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %0:2 = "tfl.split"(%axis, %a) {num_splits = 2 : i32} : (tensor<i32>, tensor<?x2x2x6xf32>) -> (tensor<?x2x2x3xf32>, tensor<?x2x2x3xf32>)
  return %0#1 : tensor<?x2x2x3xf32>
}

// GPU-LABEL: @fully_connected
// GPU-DAG: %[[FILTER:.*]] = "tfl.pseudo_const"{{.*}} -> tensor<3x1x1x4xf32>
// GPU-DAG: %[[BIAS:.*]] = "tfl.pseudo_const"{{.*}}dense<0.0{{.*}} : tensor<3xf32>
// GPU: "tfl.conv_2d"(%{{.*}}, %[[FILTER]], %[[BIAS]]){{.*}}"RELU6"{{.*}} -> tensor<1x1x2x3xf32>
func.func @fully_connected(%a: tensor<2x4xf32>) -> tensor<2x3xf32> {
  %w = "tfl.pseudo_const"() {value = dense<0.5> : tensor<3x4xf32>} : () -> tensor<3x4xf32>
  %none = "tfl.no_value"() {value} : () -> none
  %0 = "tfl.fully_connected"(%a, %w, %none) {fused_activation_function = "RELU6", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<2x4xf32>, tensor<3x4xf32>, none) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// NNAPI-LABEL: @mean
// NNAPI: "tfl.average_pool_2d"(%arg0) <{filter_height = 3 : i32, filter_width = 5 : i32
// NNAPI-NEXT: "tfl.reshape"
// NNAPI-NEXT: "tfl.quantize"{{.*}} -> tensor<1x8x!quant.uniform<i8:f32, 2.500000e-01>>
func.func @mean(%a: tensor<1x3x5x8x!quant.uniform<i8:f32, 0.5>>) -> tensor<1x8x!quant.uniform<i8:f32, 0.25>> {
  %axes = "tfl.pseudo_const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tfl.mean"(%a, %axes) {keep_dims = false} : (tensor<1x3x5x8x!quant.uniform<i8:f32, 0.5>>, tensor<2xi32>) -> tensor<1x8x!quant.uniform<i8:f32, 0.25>>
  return %0 : tensor<1x8x!quant.uniform<i8:f32, 0.25>>
}
