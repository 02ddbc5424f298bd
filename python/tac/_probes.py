"""Made-up models that a calibration times beside the user's: for overheads, and for ops that the user's lack."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tac._api import convert

Shape: TypeAlias = Sequence[int]


@dataclass(frozen=True)
class _Element:
    stored: str
    quantized: str = ""


def _quantized(bits: int, scale: float, zero_point: int = 0) -> _Element:
    return _Element(f"i{bits}", f"!quant.uniform<i{bits}:f32, {scale:.10e}:{zero_point}>")


def _unsigned(scale: float, zero_point: int = 128) -> _Element:
    return _Element("ui8", f"!quant.uniform<u8:f32, {scale:.10e}:{zero_point}>")


# MLIR's quantised types have at most 32 bits, so this one is the tensor's encoding.
_WIDE_BIAS = _Element(
    "i64", f"i64, {{dimension = 0 : i32, scale = array<f32: {2**-19:.10e}>, zero_point = array<i64: 0>}}"
)
_FLOAT, _INDEX = _Element("f32"), _Element("i32")


@dataclass(frozen=True)
class _Precision:
    data: _Element
    weights: _Element
    bias: _Element
    fraction: _Element
    """Of results from 0 to 1, whose quantisation LiteRT prescribes."""


PRECISIONS = {
    "float": _Precision(_FLOAT, _FLOAT, _FLOAT, _FLOAT),
    "hybrid": _Precision(_FLOAT, _quantized(8, 2**-7), _FLOAT, _FLOAT),
    "int8": _Precision(_quantized(8, 2**-7), _quantized(8, 2**-7), _quantized(32, 2**-14), _quantized(8, 2**-8, -128)),
    "uint8": _Precision(_unsigned(2**-7), _unsigned(2**-7, 120), _quantized(32, 2**-14), _unsigned(2**-8, 0)),
    "int16": _Precision(_quantized(16, 2**-12), _quantized(8, 2**-7), _WIDE_BIAS, _quantized(16, 2**-15)),
}
# The side and the channels of an image.
_SIZES = [(4, 8), (16, 24), (56, 16), (14, 96)]
_PLAIN = 'fused_activation_function = "NONE"'


def _tensor(shape: Shape, element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class _Function:
    """MLIR text under construction. Values are their names."""

    def __init__(self, precision: _Precision) -> None:
        self.precision = precision
        self._types = {"%none": "none"}
        self._lines = ['%none = "tfl.no_value"() {value} : () -> none']
        self._inputs: list[str] = []
        self._unread: list[str] = []

    def _new(self, shape: Shape, element: _Element | None) -> str:
        name, element = f"%v{len(self._types)}", element or self.precision.data
        self._types[name] = _tensor(shape, element.quantized or element.stored)
        return name

    def input(self, shape: Shape, element: _Element | None = None) -> str:
        self._inputs.append(self._new(shape, element))
        return self._inputs[-1]

    def constant(self, shape: Shape, element: _Element, value: object = None, variable: bool = False) -> str:
        name = self._new(shape, element)
        value = (0.01 if element == _FLOAT else 1) if value is None else value
        op, quantization = ("qconst", f"qtype = {self._types[name]}, ") if element.quantized else ("const", "")
        attributes = f"{quantization}value = dense<{value}> : {_tensor(shape, element.stored)}"
        mark = ", tfl.is_variable" if variable else ""
        self._lines.append(f'{name} = "tfl.pseudo_{op}"() {{{attributes}{mark}}} : () -> {self._types[name]}')
        return name

    def ints(self, *values: int) -> str:
        return self.constant([len(values)], _INDEX, list(values))

    def weights(self, *shape: int) -> str:
        return self.constant(shape, self.precision.weights)

    def bias(self, size: int) -> str:
        return self.constant([size], self.precision.bias)

    def op(self, op: str, operands: list[str], shape: Shape, options: str = "", element: _Element | None = None) -> str:
        name = self._new(shape, element)
        options = options.replace("RESULT", self._types[name])
        signature = f"({', '.join(self._types[operand] for operand in operands)}) -> {self._types[name]}"
        self._lines.append(f'{name} = "tfl.{op}"({", ".join(operands)}) {{{options}}} : {signature}')
        self._unread = [*(value for value in self._unread if value not in operands), name]
        return name

    def model(self) -> bytes:
        inputs = ", ".join(f"{name}: {self._types[name]}" for name in self._inputs)
        types = ", ".join(self._types[name] for name in self._unread)
        end = f"return {', '.join(self._unread)} : {types}\n}}"
        return convert("\n".join([f"func.func @main({inputs}) -> ({types}) {{", *self._lines, end]).encode())


def _strides(stride: int) -> str:
    return f'padding = "SAME", stride_h = {stride} : i32, stride_w = {stride} : i32, {_PLAIN}'


def _add_layers(f: _Function, side: int, depth: int) -> None:
    image, half = [1, side, side, depth], [1, side // 2, side // 2, depth]
    x, dilation = f.input(image), "dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32"
    for window, stride, inputs in [(1, 1, depth), (3, 1, depth), (3, 2, 3), (5, 2, 1)]:
        operands = [f.input([1, side, side, inputs]), f.weights(depth, window, window, inputs), f.bias(depth)]
        f.op("conv_2d", operands, half if stride == 2 else image, f"{_strides(stride)}, {dilation}")
    for inputs, outputs in [(depth, 4 * depth), (4 * depth, depth)]:
        operands = [f.input([*half[:3], inputs]), f.weights(outputs, 1, 1, inputs), f.bias(outputs)]
        f.op("conv_2d", operands, [*half[:3], outputs], f"{_strides(1)}, {dilation}")
    dense = f'{_PLAIN}, keep_num_dims = false, weights_format = "DEFAULT"'
    for rows, width in [(1, 8 * depth), (side, 2 * depth)]:
        f.op("fully_connected", [f.input([rows, width]), f.weights(width, width), f.bias(width)], [rows, width], dense)
    if f.precision == PRECISIONS["hybrid"]:
        return
    for window, stride in [(3, 1), (3, 2), (5, 1)]:
        operands = [x, f.weights(1, window, window, depth), f.bias(depth)]
        options = f"{_strides(stride)}, {dilation}, depth_multiplier = 1 : i32"
        f.op("depthwise_conv_2d", operands, half if stride == 2 else image, options)
    for window in (2, 3):
        operands = [f.ints(*image), f.weights(depth, window, window, depth), f.input(half)]
        f.op("transpose_conv", operands, image, _strides(2))
    if f.precision != PRECISIONS["uint8"]:
        f.op("batch_matmul", [f.input([4, side, depth]), f.input([4, depth, side])], [4, side, side])


def _add_arithmetic(f: _Function, side: int, depth: int) -> None:
    image = [1, side, side, depth]
    x, window = f.input(image), f"{_strides(2)}, filter_height = 2 : i32, filter_width = 2 : i32"
    for pool in ("max_pool_2d", "average_pool_2d"):
        f.op(pool, [x], [1, side // 2, side // 2, depth], window)
    f.op("mean", [x, f.ints(1, 2)], [1, 1, 1, depth], "keep_dims = true")
    f.op("resize_bilinear", [x, f.ints(2 * side, 2 * side)], [1, 2 * side, 2 * side, depth], "align_corners = false")
    for binary, other in [("add", image), ("mul", image), ("sub", [depth]), ("mul", [1])]:
        f.op(binary, [x, f.input(other)], image, _PLAIN)
    if f.precision == PRECISIONS["float"]:
        for unary in ("abs", "exp", "gelu", "tanh"):
            f.op(unary, [x], image)
        f.op("sum", [x, f.ints(3)], [1, side, side, 1], "keep_dims = true")
    f.op("relu", [x], image)
    f.op("logistic", [x], image, element=f.precision.fraction)
    f.op("softmax", [x], image, "beta = 1.0 : f32", f.precision.fraction)
    if f.precision.data.quantized:
        f.op("quantize", [f.input(image, _FLOAT)], image, "qtype = RESULT")
        f.op("dequantize", [x], image, element=_FLOAT)
    if f.precision != PRECISIONS["int16"]:
        f.op("hard_swish", [x], image)


def _add_moves(f: _Function, side: int, depth: int) -> None:
    image = [1, side, side, depth]
    x = f.input(image)
    f.op("concatenation", [x, f.input(image)], [1, side, side, 2 * depth], f"axis = 3 : i32, {_PLAIN}")
    f.op("pad", [x, f.constant([4, 2], _INDEX, [[0, 0], [1, 1], [1, 1], [0, 0]])], [1, side + 2, side + 2, depth])
    f.op("transpose", [x, f.ints(0, 3, 1, 2)], [1, depth, side, side])
    f.op("reshape", [x, f.ints(side * side, depth)], [side * side, depth])
    f.op("slice", [x, f.ints(0, 0, 0, 0), f.ints(1, side, side, depth // 2)], [1, side, side, depth // 2])
    masks = ", ".join(f"{mask}_mask = 0 : i32" for mask in ("begin", "end", "ellipsis", "new_axis", "shrink_axis"))
    bounds = [f.ints(0, 0, 0, 0), f.ints(*image), f.ints(1, 2, 1, 1)]
    f.op("strided_slice", [x, *bounds], [1, side // 2, side, depth], masks)
    f.op("gather", [x, f.ints(*range(0, side, 2))], [1, side // 2, side, depth], "axis = 1 : i32")
    f.op("pack", [x, f.input(image)], [2, *image], "axis = 0 : i32, values_count = 2 : i32")


def _add_svdf(f: _Function, memory: int, width: int) -> None:
    timed = _quantized(16, 2**-12) if f.precision.data.quantized else f.precision.weights
    state = f.constant([1, width * memory], timed if f.precision.data.quantized else _FLOAT, variable=True)
    operands = [f.input([1, width]), f.weights(width, width), f.constant([width, memory], timed), f.bias(width), state]
    f.op("svdf", operands, [1, width], 'rank = 1 : i32, fused_activation_function = "RELU"')


def _add_lstm(f: _Function, steps: int, width: int) -> None:
    data, none = f.precision.data, "%none"
    cell = _quantized(16, 2**-12) if data.quantized else data
    states = [f.constant([1, width], element, variable=True) for element in (data, cell)]
    operands = [f.input([1, steps, width]), *(f.weights(width, width) for _ in range(8)), *[none] * 3]
    operands += [*(f.bias(width) for _ in range(4)), none, none, *states, *[none] * 4]
    options = 'fused_activation_function = "TANH", time_major = false'
    if data.quantized:
        gates = ("input", "forget", "cell", "output")
        options += "".join(f", input_to_{gate}_intermediate = tensor<0xf32>" for gate in gates)
        options += f", effective_hidden_scale_intermediate = {_tensor([0], data.quantized)}"
    f.op("unidirectional_sequence_lstm", operands, [1, steps, width], options)


def common_ops(precision: str) -> bytes:
    """Unconnected ops of each common kind, at a few sizes."""
    f = _Function(PRECISIONS[precision])
    for side, depth in _SIZES:
        if precision == "uint8":
            side += 2  # The fitter would take an op of the same shapes for the int8 one.
        _add_layers(f, side, depth)
        if precision != "hybrid":
            _add_arithmetic(f, side, depth)
            _add_moves(f, side, depth)
        if precision not in ("uint8", "int16"):
            _add_lstm(f, side, depth)
            _add_svdf(f, side, depth)
    return f.model()


def chain(length: int) -> bytes:
    """That many ops in a row, with next to nothing to do."""
    f, shape = _Function(PRECISIONS["float"]), [1, 1, 1, 4]
    value = first = f.input(shape)
    for _ in range(length):
        value = f.op("add", [value, first], shape, _PLAIN)
    return f.model()


def transfer(side: int, returns_all: bool) -> bytes:
    """A model that takes side x side x 4 floats, and returns as many, or only four."""
    f, shape = _Function(PRECISIONS["float"]), [1, side, side, 4]
    if returns_all:
        f.op("relu", [f.input(shape)], shape)
    else:
        f.op("slice", [f.input(shape), f.ints(0, 0, 0, 0), f.ints(1, 1, 1, 4)], [1, 1, 1, 4])
    return f.model()
