!t = tensor<1x256xf32>
func.func @main(%x: !t, %flag: tensor<i1>) -> !t {
  %zero = arith.constant dense<0> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %three = arith.constant dense<3> : tensor<i32>
  %r:2 = "tfl.while"(%zero, %x) ({
  ^bb0(%i: tensor<i32>, %y: !t):
    %go = tfl.less(%i, %three) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>, %y: !t):
    %next = tfl.add %i, %one {fused_activation_function = "NONE"} : tensor<i32>
    %z = "tfl.if"(%flag) ({
      %sum = tfl.add %y, %x {fused_activation_function = "NONE"} : !t
      "tfl.yield"(%sum) : (!t) -> ()
    }, {
      %a = "tfl.tanh"(%y) : (!t) -> !t
      %b = "tfl.tanh"(%a) : (!t) -> !t
      "tfl.yield"(%b) : (!t) -> ()
    }) : (tensor<i1>) -> !t
    "tfl.yield"(%next, %z) : (tensor<i32>, !t) -> ()
  }) : (tensor<i32>, !t) -> (tensor<i32>, !t)
  return %r#1 : !t
}
