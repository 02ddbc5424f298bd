#include "tac/cost_models/OpTraits.h"

namespace tac {
namespace {

using tfl::OpKind;

constexpr uint64_t operands(std::initializer_list<unsigned> positions) {
  uint64_t mask = 0;
  for (unsigned position : positions)
    mask |= uint64_t(1) << position;
  return mask;
}

/// Four gates from the input, four from the state, and the projection.
constexpr uint64_t lstm = operands({1, 2, 3, 4, 5, 6, 7, 8, 16});
constexpr uint64_t auxiliaryLstm = operands({40, 41, 42, 43, 44, 45, 46, 47});

struct Catalog {
  /// Kinds are sparse, so each holds its place among the few distinct traits.
  std::array<uint8_t, llvm::to_underlying(OpKind::Foreign) + 1> places = {};
  std::array<OpTraits, 40> traits = {};
  uint8_t used = 1;

  constexpr void set(OpTraits shared, std::initializer_list<OpKind> kinds) {
    for (OpKind kind : kinds)
      places[llvm::to_underlying(kind)] = used;
    traits[used++] = shared;
  }

  constexpr Catalog() {
    using enum OpKind;
    set({.opClass = OpClass::Convolution,
         .count = Count::Filter,
         .weights = operands({1, 2})},
        {Conv2D, Conv3D, StablehloConvolution});
    set({.opClass = OpClass::Convolution,
         .count = Count::TransposedFilter,
         .weights = operands({1, 3})},
        {TransposeConv, Conv3DTranspose});
    set({.opClass = OpClass::Depthwise,
         .count = Count::Filter,
         .weights = operands({1, 2})},
        {DepthwiseConv2D});
    set({.opClass = OpClass::MatMul,
         .count = Count::Filter,
         .weights = operands({1, 2})},
        {FullyConnected});
    set({.opClass = OpClass::MatMul, .count = Count::Product},
        {BatchMatMul, StablehloDotGeneral});
    set({.opClass = OpClass::Recurrent, .count = Count::Steps, .weights = lstm},
        {Lstm, UnidirectionalSequenceLstm});
    set({.opClass = OpClass::Recurrent,
         .count = Count::Steps,
         .weights = lstm | lstm << 17 | auxiliaryLstm},
        {BidirectionalSequenceLstm});
    set({.opClass = OpClass::Recurrent,
         .count = Count::Steps,
         .weights = operands({2})},
        {BasicLstm});
    set({.opClass = OpClass::Recurrent,
         .count = Count::Steps,
         .weights = operands({1, 2})},
        {Rnn, UnidirectionalSequenceRnn, Svdf});
    set({.opClass = OpClass::Recurrent,
         .count = Count::Steps,
         .weights = operands({1, 2, 5, 6, 10, 11})},
        {BidirectionalSequenceRnn});
    set({.opClass = OpClass::Pool, .count = Count::Windows},
        {AveragePool2D, MaxPool2D, ReduceWindow, StablehloReduceWindow});
    set({.opClass = OpClass::Pool, .count = Count::Windows, .factor = 2},
        {L2Pool2D, LocalResponseNormalization});
    set({.opClass = OpClass::Reduction, .count = Count::Reduced},
        {Mean, Sum, ReduceProd, ReduceMax, ReduceMin, ReduceAny, ReduceAll,
         ArgMax, ArgMin, Cumsum, SegmentSum, UnsortedSegmentProd,
         UnsortedSegmentMax, UnsortedSegmentMin, UnsortedSegmentSum,
         StablehloReduce});
    set({.opClass = OpClass::Elementwise, .count = Count::Outputs},
        {Add,
         Sub,
         Mul,
         Div,
         Neg,
         Abs,
         Sign,
         Square,
         Floor,
         Ceil,
         Round,
         Maximum,
         Minimum,
         Relu,
         Relu6,
         ReluN1To1,
         Relu0To1,
         Cast,
         Less,
         LessEqual,
         Greater,
         GreaterEqual,
         Equal,
         NotEqual,
         LogicalAnd,
         LogicalOr,
         LogicalNot,
         Select,
         SelectV2,
         BitwiseXor,
         RightShift,
         StablehloAdd,
         StablehloSubtract,
         StablehloMultiply,
         StablehloDivide,
         StablehloNegate,
         StablehloAbs,
         StablehloFloor,
         StablehloMaximum,
         StablehloMinimum,
         StablehloAnd,
         StablehloOr,
         StablehloSelect,
         StablehloCompare,
         StablehloConvert,
         StablehloShiftLeft});
    set({.opClass = OpClass::Elementwise, .count = Count::Outputs, .factor = 2},
        {Quantize, Dequantize, Prelu, LeakyRelu, SquaredDifference, FloorDiv,
         StablehloClamp});
    set({.opClass = OpClass::Elementwise, .count = Count::Outputs, .factor = 5},
        {HardSwish, FakeQuant});
    set({.opClass = OpClass::Elementwise, .count = Count::Addends}, {AddN});
    set({.opClass = OpClass::Transcendental, .count = Count::Outputs},
        {Exp,
         Log,
         Logistic,
         Tanh,
         Sin,
         Cos,
         Atan2,
         Pow,
         Sqrt,
         Rsqrt,
         Elu,
         Gelu,
         FloorMod,
         ComplexAbs,
         StablehloLogistic,
         StablehloCosine,
         StablehloExponential,
         StablehloLog,
         StablehloPower,
         StablehloRemainder,
         StablehloRsqrt,
         StablehloTanh,
         StablehloCbrt});
    set({.opClass = OpClass::Normalization,
         .count = Count::Outputs,
         .factor = 5},
        {Softmax, LogSoftmax});
    set({.opClass = OpClass::Normalization,
         .count = Count::Outputs,
         .factor = 3},
        {L2Normalization});
    set({.opClass = OpClass::Resize, .count = Count::Outputs, .factor = 9},
        {ResizeBilinear});
    set({.opClass = OpClass::Resize, .count = Count::None},
        {ResizeNearestNeighbor});
    set({.opClass = OpClass::Copy, .count = Count::None},
        {Concatenation,
         Pack,
         Unpack,
         Split,
         SplitV,
         Pad,
         PadV2,
         Tile,
         BroadcastTo,
         Fill,
         ZerosLike,
         Range,
         DepthToSpace,
         SpaceToDepth,
         BatchToSpaceNd,
         SpaceToBatchNd,
         DynamicUpdateSlice,
         ConcatEmbeddings,
         ReadVariable,
         AssignVariable,
         StablehloConcatenate,
         StablehloBroadcastInDim,
         StablehloPad,
         StablehloIota,
         StablehloDynamicUpdateSlice});
    set({.opClass = OpClass::Copy, .count = Count::None, .picks = true},
        {Slice, StridedSlice, Gather, EmbeddingLookup, HashtableLookup,
         StablehloSlice, StablehloDynamicSlice});
    set({.opClass = OpClass::Shuffle, .count = Count::None},
        {Transpose, MirrorPad, ReverseV2, ReverseSequence, MatrixDiag,
         MatrixSetDiag, OneHot, ScatterNd, SparseToDense, Densify, Dilate, Real,
         Imag, Where, StablehloTranspose, StablehloScatter});
    set({.opClass = OpClass::Shuffle, .count = Count::None, .picks = true},
        {GatherNd, StablehloGather});
    set({.opClass = OpClass::Reshape, .count = Count::None},
        {Reshape, Squeeze, ExpandDims, Bitcast, StablehloReshape});
    set({.opClass = OpClass::Reshape, .count = Count::None, .picks = true},
        {Shape, Rank, BroadcastArgs, VarHandle, Hashtable, HashtableSize});
    // These only hand tensors to a body, which is priced on its own.
    set({.opClass = OpClass::Reshape, .count = Count::None},
        {If, While, Call, CallOnce, StablehloWhile, StablehloCase,
         StablehloComposite});
    set({.opClass = OpClass::Other, .count = Count::Sorted},
        {TopKV2, Unique, NonMaxSuppressionV4, NonMaxSuppressionV5,
         StablehloSort});
    set({.opClass = OpClass::Other, .count = Count::Fourier}, {Rfft2D});
    set({.opClass = OpClass::Other, .count = Count::Outputs, .picks = true},
        {EmbeddingLookupSparse});
  }
};

constexpr Catalog catalog;

} // namespace

const OpTraits &traitsOf(OpKind kind) {
  return catalog.traits[catalog.places[llvm::to_underlying(kind)]];
}

} // namespace tac
