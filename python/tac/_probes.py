"""Made-up models that a calibration times beside the user's: for overheads, and for ops that the user's lack."""

from tac import _probe_arithmetic, _probe_layers, _probe_moves
from tac._probe_graph import NO_ACTIVATION, Graph
from tac._probe_sizes import Sizes

SCALES = (0.1, 0.25, 0.4, 0.52, 0.64, 0.76, 0.88, 1.0)


def common_ops(scale: float) -> bytes:
    """Unconnected ops of each common kind and type, at one of the `SCALES`."""
    graph, sizes = Graph(), Sizes(scale)
    for add in [*_probe_layers.PROBES, *_probe_arithmetic.PROBES, *_probe_moves.PROBES]:
        add(graph, sizes)
    return graph.model()


def chain(length: int) -> bytes:
    """That many ops in a row, with next to nothing to do."""
    g, shape = Graph(), [1, 1, 1, 4]
    value = first = g.input(shape)
    for _ in range(length):
        value = g.op("add", [value, first], shape, NO_ACTIVATION)
    return g.model()


def transfer(side: int, returns_all: bool) -> bytes:
    """A model that takes side x side x 4 floats, and returns as many, or only four."""
    g, shape = Graph(), [1, side, side, 4]
    if returns_all:
        g.op("relu", [g.input(shape)], shape)
    else:
        g.op("slice", [g.input(shape), g.ints(0, 0, 0, 0), g.ints(1, 1, 1, 4)], [1, 1, 1, 4])
    return g.model()
