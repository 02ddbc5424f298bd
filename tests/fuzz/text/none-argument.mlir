func.func @main(%x: tensor<2xf32>, %omitted: none) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
