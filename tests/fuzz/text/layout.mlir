!q = !quant.uniform<i8:f32, 0.5:1>
func.func @main(%x: tensor<1x4x4x2xf32>, %n: tensor<?x3x!q>) -> (tensor<2x4x4xf32>, tensor<?x1x3x!q>, tensor<1x6x6x2xf32>) attributes {tf_saved_model.exported_names = ["run"]} {
  %perm = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %one = arith.constant dense<1> : tensor<i32>
  %pads = arith.constant dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
  %picks = arith.constant dense<[1, 0]> : tensor<2xi32>
  %t = "tfl.transpose"(%x, %perm) : (tensor<1x4x4x2xf32>, tensor<4xi32>) -> tensor<1x2x4x4xf32>
  %s = "tfl.squeeze"(%t) {squeeze_dims = [0]} : (tensor<1x2x4x4xf32>) -> tensor<2x4x4xf32>
  %g = "tfl.gather"(%s, %picks) {axis = 0 : i32} : (tensor<2x4x4xf32>, tensor<2xi32>) -> tensor<2x4x4xf32>
  %u:2 = "tfl.unpack"(%g) {axis = 0 : i32, num = 2 : i32} : (tensor<2x4x4xf32>) -> (tensor<4x4xf32>, tensor<4x4xf32>)
  %p = "tfl.pack"(%u#1, %u#0) {axis = 0 : i32, values_count = 2 : i32} : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<2x4x4xf32>
  %e = "tfl.expand_dims"(%n, %one) : (tensor<?x3x!q>, tensor<i32>) -> tensor<?x1x3x!q>
  %m = "tfl.mirror_pad"(%x, %pads) {mode = #tfl<mirror_pad_attr SYMMETRIC>} : (tensor<1x4x4x2xf32>, tensor<4x2xi32>) -> tensor<1x6x6x2xf32>
  return %p, %e, %m : tensor<2x4x4xf32>, tensor<?x1x3x!q>, tensor<1x6x6x2xf32>
}
