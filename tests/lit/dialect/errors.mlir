// RUN: tac-opt %s --split-input-file --verify-diagnostics

func.func @tooFewOperands(%x: tensor<2xf32>) {
  // expected-error @+1 {{has 1 operands, but takes 2}}
  %0 = "tfl.add"(%x) {fused_activation_function = "NONE"} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @missingAttribute(%x: tensor<2xf32>) {
  // expected-error @+1 {{requires attribute 'beta'}}
  %0 = "tfl.softmax"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @unknownWord(%x: tensor<2xf32>) {
  // expected-error @+1 {{'fused_activation_function' must be one of NONE, RELU}}
  %0 = tfl.add %x, %x {fused_activation_function = "SWISH"} : tensor<2xf32>
  return
}

// -----

func.func @omittedOperand(%x: none) {
  // expected-error @+1 {{operand 0 must be a tensor}}
  %0 = "tfl.abs"(%x) : (none) -> tensor<2xf32>
  return
}

// -----

func.func @valueOfAnotherType() {
  // expected-error @+1 {{value must hold the elements of}}
  %0 = "tfl.pseudo_const"() {value = dense<1.0> : tensor<2xf16>} : () -> tensor<2xf32>
  return
}

// -----

func.func @loopWithoutBody(%x: tensor<i1>) {
  // expected-error @+1 {{needs two regions, or two functions}}
  %0 = "tfl.while"(%x) : (tensor<i1>) -> tensor<i1>
  return
}
