// RUN: tac-opt %s --device-specs=GPU,CPU | tac-opt | FileCheck %s
// RUN: not tac-opt %s --device-specs=GPU,CPU -o %t.tflite 2>&1 | FileCheck %s --check-prefix=WRITE

// CHECK: dense_resource<__elided__>
// WRITE: 'tfl.pseudo_const' op at line [[#@LINE+2]]:{{.*}}: its data was elided
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %w = "tfl.pseudo_const"() <{value = dense_resource<__elided__> : tensor<64xf32>}> : () -> tensor<64xf32>
  %0 = tfl.add %x, %w {fused_activation_function = "NONE"} : tensor<64xf32>
  return %0 : tensor<64xf32>
}
