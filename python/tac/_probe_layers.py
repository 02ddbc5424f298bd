"""Made-up ops that multiply by weights."""

import math
from itertools import product

from tac._probe_graph import (
    FLOAT,
    HYBRID,
    HYBRID4,
    INT4,
    INT8,
    INT16,
    NO_ACTIVATION,
    NONE,
    UINT8,
    Graph,
    quantized,
    tensor,
)
from tac._probe_sizes import Sizes, probe

# The types that most of the world's work is done in come twice.
_USUAL = FLOAT, FLOAT, INT8, INT8
_ALL = *_USUAL, HYBRID, UINT8, INT16


def _window_options(stride: int, dilation: int = 1) -> str:
    dilations = f"dilation_h_factor = {dilation} : i32, dilation_w_factor = {dilation} : i32"
    return f'padding = "SAME", stride_h = {stride} : i32, stride_w = {stride} : i32, {dilations}, {NO_ACTIVATION}'


def _convolve(g: Graph, sizes: Sizes, inputs: int, outputs: int, side: int, stride: int = 1, groups: int = 1) -> None:
    height, width = sizes.plane(max(inputs, outputs), side * side * inputs * outputs)
    weights = g.weights(outputs, side if height > 1 else 1, side, inputs // groups)
    operands = [g.input([1, height * stride, width * stride, inputs]), weights, g.bias(outputs)]
    g.op("conv_2d", operands, [1, height, width, outputs], _window_options(stride))


@probe(*_ALL, INT4)
def _convolutions(g: Graph, sizes: Sizes) -> None:
    for _ in range(2):
        _convolve(g, sizes, sizes.features(), sizes.features(), 1)
        _convolve(g, sizes, sizes.channels(128), sizes.channels(128), 1)
    for side, stride in [(3, 1), (sizes.pick(2, 3, 5), sizes.pick(1, 2))]:
        _convolve(g, sizes, sizes.channels(128, 5), sizes.channels(128), side, stride)
        _convolve(g, sizes, sizes.pick(1, 3), sizes.channels(64), side, sizes.pick(1, 2))
    _convolve(g, sizes, 64, sizes.pick(64, 96, 128), 3)
    inputs, outputs = sizes.features(), sizes.features()
    operands = [g.input([1, 1, 1, inputs]), g.weights(outputs, 1, 1, inputs), g.bias(outputs)]
    g.op("conv_2d", operands, [1, 1, 1, outputs], _window_options(1))


@probe(FLOAT, INT8)
def _grouped_convolution(g: Graph, sizes: Sizes) -> None:
    groups = sizes.pick(2, 4, 8)
    _convolve(g, sizes, groups * sizes.pick(4, 8, 16), groups * sizes.pick(4, 8, 16), sizes.pick(1, 3), groups=groups)


@probe(*_ALL)
def _depthwise_convolutions(g: Graph, sizes: Sizes) -> None:
    cases = [((3, 3), 1, 1), ((3, 3), 1, 1), ((5, 5), 1, 1), ((1, sizes.pick(3, 5, 9, 15)), 1, 1)]
    cases += [(sizes.pick((7, 7), (1, 31)), 1, 1), ((3, 3), 2, 1), ((3, 3), 1, sizes.pick(2, 4, 8))]
    for window, dilation, multiplier in cases:
        inputs, stride = sizes.channels(512 // multiplier**2), sizes.pick(1, 1, 2) if dilation == 1 else 1
        outputs = inputs * multiplier
        height, width = sizes.plane(outputs * stride**2, 4 * math.prod(window) * outputs)
        operands = [g.input([1, height * stride, width * stride, inputs]), g.weights(1, *window, outputs)]
        options = f"{_window_options(stride, dilation)}, depth_multiplier = {multiplier} : i32"
        g.op("depthwise_conv_2d", [*operands, g.bias(outputs)], [1, height, width, outputs], options)


@probe(*_USUAL, UINT8, INT16)
def _transposed_convolutions(g: Graph, sizes: Sizes) -> None:
    for side in (2, sizes.pick(3, 4)):
        inputs, outputs = sizes.channels(128, 5), sizes.channels(64)
        height, width = sizes.plane(4 * outputs, side * side * inputs * outputs)
        shape = [1, 2 * height, 2 * width, outputs]
        operands = [g.ints(*shape), g.weights(outputs, side, side, inputs), g.input([1, height, width, inputs])]
        options = f'padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32, {NO_ACTIVATION}'
        g.op("transpose_conv", operands, shape, options)


@probe(*_ALL, INT4, HYBRID4)
def _dense_layers(g: Graph, sizes: Sizes) -> None:
    for is_vector, side in product((True, False), (sizes.features, sizes.channels)):
        inputs, outputs = 2 * side(), side()
        rows = 1 if is_vector else 1 + math.prod(sizes.plane(max(inputs, outputs), inputs * outputs))
        operands = [g.input([rows, inputs]), g.weights(outputs, inputs), g.bias(outputs)]
        g.op(
            "fully_connected",
            operands,
            [rows, outputs],
            f'{NO_ACTIVATION}, keep_num_dims = false, weights_format = "DEFAULT"',
        )


@probe(*_USUAL, INT16)
def _matrix_products(g: Graph, sizes: Sizes) -> None:
    for is_constant in (False, False, True):
        batch, depth, columns = sizes.pick(1, 2, 4, 8), sizes.channels(128), sizes.channels(256)
        rows = math.prod(sizes.plane(batch * max(depth, columns), batch * depth * columns))
        shape = [batch, depth, columns]
        right = g.constant(shape, g.precision.data) if is_constant else g.input(shape)
        g.op("batch_matmul", [g.input([batch, rows, depth]), right], [batch, rows, columns])


@probe(FLOAT, HYBRID, INT8)
def _svdf(g: Graph, sizes: Sizes) -> None:
    inputs, width, memory = sizes.channels(128, 5), sizes.channels(128, 5), sizes.pick(4, 8, 16, 32)
    timed = quantized(16, 2**-12) if g.precision == INT8 else g.precision.weights
    state = g.constant([1, width * memory], timed if g.precision == INT8 else g.precision.data, variable=True)
    weights = [g.weights(width, inputs), g.constant([width, memory], timed), g.bias(width)]
    g.op(
        "svdf",
        [g.input([1, inputs]), *weights, state],
        [1, width],
        'rank = 1 : i32, fused_activation_function = "RELU"',
    )


@probe(FLOAT, HYBRID, INT8)
def _lstm(g: Graph, sizes: Sizes) -> None:
    inputs, width, steps = sizes.channels(128, 5), sizes.channels(128, 5), sizes.pick(1, 4, 12, 40)
    data = g.precision.data
    cell = quantized(16, 2**-12) if data.quantized else data
    states = [g.constant([1, width], element, variable=True) for element in (data, cell)]
    matrices = [g.weights(width, depth) for depth in [inputs] * 4 + [width] * 4]
    operands = [g.input([1, steps, inputs]), *matrices, *[NONE] * 3]
    operands += [*(g.bias(width) for _ in range(4)), NONE, NONE, *states, *[NONE] * 4]
    options = 'fused_activation_function = "TANH", time_major = false'
    if data.quantized:
        gates = ("input", "forget", "cell", "output")
        options += "".join(f", input_to_{gate}_intermediate = tensor<0xf32>" for gate in gates)
        options += f", effective_hidden_scale_intermediate = {tensor([0], data.quantized)}"
    g.op("unidirectional_sequence_lstm", operands, [1, steps, width], options)


PROBES = [
    _convolutions,
    _grouped_convolution,
    _depthwise_convolutions,
    _transposed_convolutions,
    _dense_layers,
    _matrix_products,
    _svdf,
    _lstm,
]
