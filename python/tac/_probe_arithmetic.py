"""Made-up ops that compute without weights."""

import math

from tac._probe_graph import BOOL, F32, FLOAT, I32, I64, INT8, INT16, INTEGER, NO_ACTIVATION, UINT8, Element, Graph
from tac._probe_sizes import Sizes, probe

_REAL = FLOAT, INT8, UINT8, INT16


def _add_unary(g: Graph, sizes: Sizes, ops: str, options: str = "", result: Element | None = None) -> None:
    for op in ops.split():
        shape = sizes.image()
        g.op(op, [g.input(shape)], shape, options, result)


def _add_binary(g: Graph, sizes: Sizes, ops: str, options: str = "", result: Element | None = None) -> None:
    for op in ops.split():
        for broadcasts in (False, True):
            shape = sizes.image()
            other = sizes.pick([1], shape[3:], [*shape[:3], 1]) if broadcasts else shape
            # A divisor must not be zero.
            divides = op in ("div", "floor_div", "floor_mod")
            right = g.constant(other, g.precision.data) if divides else g.input(other)
            g.op(op, [g.input(shape), right], shape, options, result)


def _add_reductions(g: Graph, sizes: Sizes, ops: str) -> None:
    for op in ops.split():
        for axes in [(1, 2), (3,)]:
            shape = sizes.image()
            kept = [1 if axis in axes else size for axis, size in enumerate(shape)]
            g.op(op, [g.input(shape), g.ints(*axes)], kept, "keep_dims = true")


@probe(*_REAL)
def _activations(g: Graph, sizes: Sizes) -> None:
    _add_unary(g, sizes, "relu relu6" if g.precision == INT16 else "relu relu6 hard_swish")
    _add_unary(g, sizes, "leaky_relu", "alpha = 0.2 : f32")
    _add_unary(g, sizes, "logistic", result=g.precision.fraction)
    _add_unary(g, sizes, "tanh", result=g.precision.fraction if g.precision == INT16 else None)
    _add_unary(g, sizes, "softmax softmax", "beta = 1.0 : f32", g.precision.fraction)


@probe(FLOAT, INT8)
def _functions(g: Graph, sizes: Sizes) -> None:
    _add_unary(g, sizes, "abs elu exp gelu")
    _add_binary(g, sizes, "squared_difference")
    shape = sizes.image()
    g.op("prelu", [g.input(shape), g.weights(1, 1, shape[3])], shape)
    # These take no negative numbers.
    for op in ("log", "rsqrt", "sqrt"):
        shape = sizes.image()
        g.op(op, [g.op("abs", [g.input(shape)], shape, element=g.precision.fraction)], shape)


@probe(FLOAT)
def _float_functions(g: Graph, sizes: Sizes) -> None:
    _add_unary(g, sizes, "neg square floor ceil round sin cos log_softmax")
    _add_unary(g, sizes, "l2_normalization", NO_ACTIVATION)
    _add_binary(g, sizes, "pow")
    shape = sizes.image()
    count = math.ceil(shape[3] / 8)
    top = [*shape[:3], count]
    g.op_with_results("topk_v2", [g.input(shape), g.scalar(count)], [(top, F32), (top, I32)])


@probe(*_REAL, INTEGER)
def _arithmetic(g: Graph, sizes: Sizes) -> None:
    _add_binary(g, sizes, "add sub", f"{NO_ACTIVATION}, pot_scale_int16 = false")
    _add_binary(g, sizes, "mul", NO_ACTIVATION)
    _add_binary(g, sizes, "maximum minimum")
    _add_reductions(g, sizes, "mean sum reduce_max")


@probe(FLOAT, INTEGER)
def _plain_arithmetic(g: Graph, sizes: Sizes) -> None:
    _add_binary(g, sizes, "div", NO_ACTIVATION)
    _add_binary(g, sizes, "floor_div floor_mod")
    _add_binary(g, sizes, "less greater greater_equal equal not_equal", result=BOOL)
    _add_reductions(g, sizes, "reduce_min reduce_prod")
    _add_unary(g, sizes, "cast", result=I32 if g.precision == FLOAT else F32)
    for op in ("select", "select_v2"):
        shape = sizes.image()
        g.op(op, [g.input(shape, BOOL), g.input(shape), g.input(shape)], shape)
    shape = sizes.image()
    g.op("cumsum", [g.input(shape), g.scalar(3)], shape)


@probe(FLOAT, INT8, UINT8)
def _arg_max(g: Graph, sizes: Sizes) -> None:
    for axis in (2, 3):
        shape = sizes.image()
        for index in (I32, I64):
            g.op("arg_max", [g.input(shape), g.scalar(axis)], shape[:axis] + shape[axis + 1 :], element=index)


@probe(INT8, UINT8, INT16)
def _conversions(g: Graph, sizes: Sizes) -> None:
    _add_unary(g, sizes, "dequantize", result=F32)
    # Models take and give other types than they compute in, and change scales ahead of a join.
    other = UINT8 if g.precision == INT8 else INT8
    for source in [F32, g.precision.fraction, other.fraction]:
        shape = sizes.image()
        g.op("quantize", [g.input(shape, source)], shape, "qtype = RESULT")


@probe(*_REAL)
def _pools(g: Graph, sizes: Sizes) -> None:
    for op in ("max_pool_2d", "average_pool_2d"):
        for is_global in (False, True):
            _, height, width, channels = shape = sizes.image()
            side = sizes.pick(2, 3)
            window, steps = ((height, width),) * 2 if is_global else ((side, side), (2, 2))
            options = f"filter_height = {window[0]} : i32, filter_width = {window[1]} : i32, {NO_ACTIVATION}, "
            options += f'padding = "SAME", stride_h = {steps[0]} : i32, stride_w = {steps[1]} : i32'
            g.op(op, [g.input(shape)], [1, math.ceil(height / steps[0]), width // steps[1], channels], options)


@probe(*_REAL)
def _resizes(g: Graph, sizes: Sizes) -> None:
    for op in ("resize_bilinear", "resize_nearest_neighbor"):
        _, height, width, channels = shape = sizes.image()
        factor = sizes.pick(2, 2, 4)
        small = [1, math.ceil(height / factor), math.ceil(width / factor), channels]
        g.op(op, [g.input(small), g.ints(height, width)], shape, "align_corners = false, half_pixel_centers = true")


PROBES = [
    _activations,
    _functions,
    _float_functions,
    _arithmetic,
    _plain_arithmetic,
    _arg_max,
    _conversions,
    _pools,
    _resizes,
]
