"""Made-up ops that only move elements."""

import math

from tac._probe_graph import FLOAT, I32, INT8, INT16, INTEGER, NO_ACTIVATION, UINT8, Graph, Shape
from tac._probe_sizes import Sizes, probe

_ALL = FLOAT, INT8, UINT8, INT16, INTEGER


def _with(shape: Shape, axis: int, size: int) -> list[int]:
    return [*shape[:axis], size, *shape[axis + 1 :]]


def _strided_slice(g: Graph, shape: Shape, begin: str, end: Shape, step: int, result: Shape, shrink: int = 0) -> None:
    masks = "".join(f"{mask}_mask = 0 : i32, " for mask in ("begin", "end", "ellipsis", "new_axis"))
    operands = [g.input(shape), begin, g.ints(*end), g.ints(1, 1, step, 1)]
    g.op("strided_slice", operands, result, f"{masks}shrink_axis_mask = {shrink} : i32")


@probe(*_ALL)
def _joins_and_cuts(g: Graph, sizes: Sizes) -> None:
    for axis in (2, 3):
        shape, count = sizes.image(), sizes.pick(2, 2, 3, 4)
        parts = [g.input(shape) for _ in range(count)]
        whole = _with(shape, axis, count * shape[axis])
        g.op("concatenation", parts, whole, f"axis = {axis} : i32, {NO_ACTIVATION}")
        origin = g.ints(0, 0, 0, 0)
        g.op("slice", [g.input(whole), origin, g.ints(*shape)], shape)
        _strided_slice(g, whole, origin, shape, 1, shape)
        padding = [[0, whole[i] - shape[i]] for i in range(4)]
        g.op("pad", [parts[0], g.constant([4, 2], I32, padding)], whole)

    shape, axis, count = sizes.image(), sizes.pick(0, 2, 3), sizes.pick(2, 3, 4)
    joined, results = g.input(_with(shape, axis, count * shape[axis])), [(shape, None)] * count
    g.op_with_results("split", [g.scalar(axis), joined], results, f"num_splits = {count} : i32")
    stack = [*shape[:axis], count, *shape[axis:]]
    g.op("pack", [g.input(shape) for _ in range(count)], stack, f"axis = {axis} : i32, values_count = {count} : i32")
    g.op_with_results("unpack", [g.input(stack)], results, f"axis = {axis} : i32, num = {count} : i32")


@probe(*_ALL)
def _picks(g: Graph, sizes: Sizes) -> None:
    shape, origin = sizes.image(), g.ints(0, 0, 0, 0)
    _strided_slice(g, shape, origin, shape, 2, _with(shape, 2, shape[2] // 2))
    shape = sizes.image()
    _strided_slice(g, _with(shape, 0, 2), origin, shape, 1, shape[1:], shrink=1)
    shape, axis = sizes.image(), sizes.pick(2, 2, 3)
    g.op("gather", [g.input(shape), g.constant([shape[axis]], I32, 0)], shape, f"axis = {axis} : i32")


@probe(*_ALL)
def _rearrangements(g: Graph, sizes: Sizes) -> None:
    for order in [(0, 2, 1, 3), sizes.pick((0, 3, 1, 2), (0, 2, 3, 1), (0, 1, 3, 2))]:
        shape = sizes.image()
        g.op("transpose", [g.input(shape), g.ints(*order)], [shape[axis] for axis in order])
    shape = sizes.image()
    g.op("reshape", [g.input(shape), g.ints(math.prod(shape))], [math.prod(shape)])
    g.op("expand_dims", [g.input(shape), g.scalar(0)], [1, *shape])
    g.op("squeeze", [g.input(shape)], shape[1:], "squeeze_dims = [0]")
    g.op("shape", [g.input(shape)], [4], element=I32)


@probe(FLOAT, INT8)
def _rarer_moves(g: Graph, sizes: Sizes) -> None:
    _, height, width, channels = shape = sizes.image()
    x, wide = g.input(shape), [1, height, 2 * width, channels]
    g.op("tile", [x, g.ints(1, 1, 2, 1)], wide)
    g.op("broadcast_to", [x, g.ints(2, *shape[1:])], [2, *shape[1:]])
    g.op("reverse_v2", [x, g.ints(2)], shape)
    padding = g.constant([4, 2], I32, [[0, 0], [0, 0], [1, 1], [0, 0]])
    g.op("mirror_pad", [x, padding], _with(shape, 2, width + 2), "mode = #tfl<mirror_pad_attr REFLECT>")
    halves = [(_with(shape, 2, width // 2), None)] * 2
    g.op_with_results("split_v", [x, g.ints(width // 2, width // 2), g.scalar(2)], halves, "num_splits = 2 : i32")
    g.op("dynamic_update_slice", [g.input(wide), x, g.ints(0, 0, 0, 0)], wide)
    g.op("gather_nd", [x, g.constant([height, 2], I32, 0)], shape[1:])

    blocks, uncropped = g.ints(1, 2), g.constant([2, 2], I32, 0)
    batched = g.op("space_to_batch_nd", [x, blocks, uncropped], [2, height, width // 2, channels])
    g.op("batch_to_space_nd", [batched, blocks, uncropped], shape)
    deep, large = [1, height, width // 2, 4 * channels], [1, 2 * height, width, channels]
    spread = g.op("depth_to_space", [g.input(deep)], large, "block_size = 2 : i32")
    g.op("space_to_depth", [spread], deep, "block_size = 2 : i32")


PROBES = [_joins_and_cuts, _picks, _rearrangements, _rarer_moves]
