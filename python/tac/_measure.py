"""The measurements behind a calibration, in microseconds. They are called in a worker process."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from tac import _core
from tac._api import source_of
from tac._backends import LITERT_ERRORS, AcceleratedModel, Array, CpuModel, Settings, blaming
from tac._samples import sample_inputs, sample_tensor
from tac.manifest import Entry, Step, names
from tac.runner import SplitModel, Timing

_SAMPLE_SECONDS = 1e-4
_OP_SECONDS, _MODEL_SECONDS = 6e-4, 2e-2
_MIN_SAMPLES = 3
_GPU_REPEATS = 5


class IsolatedOps:
    """A model's main subgraph, with each op as a model of its own."""

    def __init__(self, model: Path | bytes) -> None:
        manifest, self.files, ops = _core.isolate_ops(source_of(model))
        self.entry: Entry = json.loads(manifest)["entries"][0]
        self.steps = {index: step for (index, _), step in zip(ops, self.entry["steps"], strict=False)}
        self.types = dict(ops)

    def trace(self, settings: Settings, visit: Callable[[int, CpuModel, list[Array]], None]) -> None:
        """Runs the ops in order, so that each gets real shapes and indices, and visits those that share no state.

        An op that LiteRT does not run by itself is passed over, with all that depends on it.
        """
        rng, inputs = np.random.default_rng(0), {port["tensor"] for port in self.entry["inputs"]}
        last_reader = {port["tensor"]: index for index, step in self.steps.items() for port in step["inputs"]}
        values: dict[int, Array] = {}
        shared: dict[str, CpuModel] = {}
        for index, step in self.steps.items():
            reads = [port["tensor"] for port in step["inputs"]]
            for tensor in inputs.intersection(reads).difference(values):
                values[tensor] = sample_tensor(self.entry["tensors"][tensor], rng)
            if not all(tensor in values for tensor in reads):
                continue
            operands = [values[tensor] for tensor in reads]
            with suppress(*LITERT_ERRORS):
                model = shared.get(step["file"]) or CpuModel(self.files[step["file"]], settings)
                results = model.bind(*_ports(step))(operands)
                values.update(zip([port["tensor"] for port in step["outputs"]], results, strict=True))
                if model.has_one_entry:
                    visit(index, model, operands)
                else:
                    shared[step["file"]] = model
            for port in [*step["inputs"], *step["outputs"]]:
                if last_reader.get(port["tensor"], index) == index:
                    values.pop(port["tensor"], None)


def _ports(step: Step) -> tuple[str, list[str], list[str]]:
    return step["signature"], names(step["inputs"]), names(step["outputs"])


def _least_time(call: Callable[[], object], seconds: float, clock: Callable[[], float] = time.perf_counter) -> float:
    """The least of several samples: other work on the machine only ever adds time."""

    def sample(repeats: int) -> float:
        start = clock()
        for _ in range(repeats):
            call()
        return (clock() - start) / repeats

    call()
    repeats = max(1, round(_SAMPLE_SECONDS / max(sample(1), 1e-6)))
    samples: list[float] = []
    while len(samples) < _MIN_SAMPLES or sum(samples) * repeats < seconds:
        samples.append(sample(repeats))
    return min(samples) * 1e6


def _cpu_time(model: CpuModel, seconds: float, settings: Settings) -> float:
    # One thread's CPU time leaves out the time that it spent waiting for a core.
    return _least_time(model.invoke, seconds, time.thread_time if settings.threads == 1 else time.perf_counter)


def _whole_inputs(model: Path | bytes) -> list[Array]:
    return sample_inputs(IsolatedOps(model).entry, np.random.default_rng(0))


def cpu_whole(model: Path | bytes, settings: Settings) -> float:
    with blaming("on the CPU"):
        loaded = CpuModel(model, settings)
        loaded.bind(None, [], [])(_whole_inputs(model))
        return _cpu_time(loaded, _MODEL_SECONDS, settings)


def cpu_ops(model: Path, settings: Settings) -> list[tuple[int, float]]:
    """Each op's index, and its time with one launch."""
    times = []

    def time_op(index: int, op: CpuModel, _: object) -> None:
        times.append((index, _cpu_time(op, _OP_SECONDS, settings)))

    IsolatedOps(model).trace(settings, time_op)
    return times


def _time_on_gpu(model: Path | bytes, inputs: list[Array], settings: Settings) -> tuple[float, float]:
    """The time of one run with its transfers, and of each further run between the same transfers."""
    with blaming("on the GPU"):
        call = AcceleratedModel(model, ["GPU"], settings).bind(None, [], [])
        once = _least_time(partial(call, inputs), _MODEL_SECONDS)
        often = _least_time(partial(call, inputs, _GPU_REPEATS), _MODEL_SECONDS)
    return once, (often - once) / (_GPU_REPEATS - 1)


def gpu_whole(model: Path | bytes, settings: Settings) -> tuple[float, float]:
    return _time_on_gpu(model, _whole_inputs(model), settings)


@lru_cache(maxsize=1)
def _traced(model: Path, settings: Settings) -> tuple[IsolatedOps, dict[int, list[Array]]]:
    ops, operands = IsolatedOps(model), {}
    ops.trace(settings, lambda index, _, values: operands.update({index: values}))
    return ops, operands


def gpu_op(model: Path, index: int, settings: Settings) -> tuple[float, float]:
    ops, operands = _traced(model, settings)
    return _time_on_gpu(ops.files[ops.steps[index]["file"]], operands[index], settings)


def split_beside_whole(folder: Path, model: Path) -> Timing:
    return SplitModel(folder).measure(baselines=model)
