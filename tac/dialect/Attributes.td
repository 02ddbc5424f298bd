// The attributes and types of the tfl dialect, spelt as TensorFlow prints them.

include "mlir/IR/AttrTypeBase.td"

def TflDialect : Dialect {
  let name = "tfl";
  let cppNamespace = "::tac::tfl";
}

class Tfl_Attr<string name, string keyword> : AttrDef<TflDialect, name> {
  let mnemonic = keyword;
}

class Tfl_WordAttr<string name, string keyword> : Tfl_Attr<name, keyword> {
  let parameters = (ins StringRefParameter<>:$word);
  let assemblyFormat = "custom<Word>($word)";
}

def MirrorPadAttr : Tfl_WordAttr<"MirrorPad", "mirror_pad_attr">;
def LstmKernelAttr : Tfl_WordAttr<"LstmKernel", "lstm_kernel_type_attr">;
def DimensionTypeAttr : Tfl_WordAttr<"DimensionType", "dimension_type_attr">;

def ConstBytesAttr : Tfl_Attr<"ConstBytes", "const_bytes"> {
  let parameters = (ins StringRefParameter<>:$bytes);
  let assemblyFormat = "`:` custom<HexBytes>($bytes)";
}

def MappedBytesAttr : Tfl_Attr<"MappedBytes", "mapped_bytes"> {
  let summary = "Bytes of the file that was read, neither copied nor hashed";
  let parameters = (ins "const char *":$data, "uint64_t":$size);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    llvm::StringRef getBytes() const { return {getData(), getSize()}; }
  }];
}

def DimensionMetadataAttr : Tfl_Attr<"DimensionMetadata", "dimension_metadata"> {
  let parameters = (ins StringRefParameter<>:$format, "int32_t":$denseSize,
                        ArrayRefParameter<"int32_t">:$segments,
                        ArrayRefParameter<"int32_t">:$indices);
  let assemblyFormat = [{
    `<` `format` `=` custom<Word>($format) `,` `dense_size` `=` $denseSize `,`
    `segments` `=` custom<IntList>($segments) `,`
    `indices` `=` custom<IntList>($indices) `>`
  }];
}

def SparsityAttr : Tfl_Attr<"Sparsity", "sparsity_parameter"> {
  let parameters = (ins ArrayRefParameter<"int32_t">:$traversalOrder,
                        ArrayRefParameter<"int32_t">:$blockMap,
                        ArrayRefParameter<"DimensionMetadataAttr">:$dimensions);
  let assemblyFormat = [{
    `<` `traversal_order` `=` custom<IntList>($traversalOrder) `,`
    `block_map` `=` custom<IntList>($blockMap) `,`
    `dim_metadata` `=` $dimensions `>`
  }];
}

def ExternalBufferAttr : Tfl_Attr<"ExternalBuffer", "external_buffer"> {
  let parameters = (ins "mlir::StringAttr":$group_name, "uint64_t":$offset,
                        "uint64_t":$length, "mlir::StringAttr":$packing);
  let assemblyFormat = "`<` struct(params) `>`";
}

def ControlType : TypeDef<TflDialect, "Control"> {
  let mnemonic = "control";
}

def UnknownElementType : TypeDef<TflDialect, "UnknownElement"> {
  let summary = "An element type that is newer than we know";
  let mnemonic = "unknown";
  let parameters = (ins "int32_t":$code);
  let assemblyFormat = "`<` $code `>`";
}
