#!/usr/bin/env python3
"""Times every interface against `cp`, and checks how each grows. See docs/benchmarks.md."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import flatbuffers
from ai_edge_litert import schema_py_generated as schema

BIN = Path(os.environ.get("TAC_BIN", Path(__file__).parent.parent / "build" / "bin"))
SPECS = "--device-specs=DSP,GPU,CPU"
STAGES = [
    "-tfl-target-annotation",
    "-tfl-raise-target-subgraphs",
    "-tfl-fold-constants-to-subgraph",
    "-tfl-get-alternative-subgraph",
    "-tfl-compute-cost",
    "-tfl-pick-subgraphs",
]
LARGE_BYTES = 50 << 20
TENSOR = "tensor<1x32x32x8xf32>"

Command = list[str | Path]


def seconds(command: Command, scratch: Path) -> float:
    """Runs in an empty folder, so that no run pays for removing the last one's output."""
    shutil.rmtree(scratch / "out", ignore_errors=True)
    (scratch / "out").mkdir()
    start = time.perf_counter()
    subprocess.run(command, cwd=scratch / "out", capture_output=True, check=True)
    return time.perf_counter() - start


def explain_flags(command: Command, scratch: Path) -> list[str]:
    """Asks for the blockers, and about the first op that no rewrite replaced, if there is one."""
    seconds([*command, "--plan=plan.json"], scratch)
    ops = json.loads((scratch / "out" / "plan.json").read_text())["subgraphs"][0]["ops"]
    return ["--blockers", *[f"--explain={op['index']}" for op in ops if "index" in op][:1]]


def interfaces(model: Path, text: Path, flags: list[str]) -> dict[str, tuple[Command, Path]]:
    """Each command, and the file whose copy it is compared with."""
    opt: Command = [BIN / "tac-opt", *flags]
    explain = explain_flags([*opt, model, SPECS], text.parent)
    return {
        "copy": ([*opt, model, "-o", "m.tflite"], model),
        "plan, no rewrites": ([*opt, model, SPECS, "--no-rewrites", "-o", "m.tflite"], model),
        "plan": ([*opt, model, SPECS, "-o", "m.tflite"], model),
        "plan file": ([*opt, model, SPECS, "--plan=plan.json"], model),
        "explain and blockers": ([*opt, model, SPECS, *explain], model),
        "report": ([*opt, model, SPECS, "--report=report.html"], model),
        "split": ([*opt, model, SPECS, "--split-dir=parts"], model),
        "tac-translate": ([BIN / "tac-translate", *flags, model, SPECS, "-o", "m.tflite"], model),
        "TensorFlow's passes": ([*opt, model, SPECS, *STAGES, "-o", "m.tflite"], model),
        "to text": ([*opt, model, SPECS, "-o", "m.mlir"], text),
        "from text": ([*opt, text, SPECS, "-o", "m.tflite"], text),
    }


def print_row(name: str, ratios: dict[Path, float]) -> None:
    large = [ratio for model, ratio in ratios.items() if model.stat().st_size > LARGE_BYTES]
    worst = max(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    over = f"{max(large):.1f}" if large else ""
    print(f"| {name} | {len(ratios)} | {mean:.1f} | {ratios[worst]:.0f} ({worst.stem}) | {over} |")


def time_models(models: list[Path], runs: int, scratch: Path) -> None:
    ratios: dict[str, dict[Path, float]] = {}
    for model in models:
        text = scratch / "model.mlir"
        seconds([BIN / "tac-opt", model, "-o", text], scratch)
        for name, (command, copied) in interfaces(model, text, []).items():
            pairs = (seconds(command, scratch) / seconds(["cp", copied, "copy"], scratch) for _ in range(runs))
            try:
                ratios.setdefault(name, {})[model] = statistics.median(pairs)
            except subprocess.CalledProcessError as refusal:
                print(f"{name} leaves out {model.name}: {refusal.stderr.decode(errors='replace').strip()}")
    print("| Times `cp` | Models | Geometric mean | Worst | Worst over 50 MB |\n|---|---|---|---|---|")
    for name, by_model in ratios.items():
        print_row(name, by_model)


def time_python(models: list[Path], runs: int, scratch: Path) -> None:
    sys.path.insert(0, str(BIN.parent / "python"))
    import tac

    def timed(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def ratio(model: Path) -> float:
        ours = timed(lambda: tac.partition(model, devices=["DSP", "GPU", "CPU"]))
        return ours / seconds(["cp", model, "copy"], scratch)

    print_row("`tac.partition` in Python", {m: statistics.median(ratio(m) for _ in range(runs)) for m in models})


def peak_megabytes(model: Path, scratch: Path) -> float:
    """The resident set, which counts the pages of the mapped input that are in use at the time."""
    command = ["/usr/bin/time", "-f", "%M", str(BIN / "tac-opt"), str(model), SPECS, "-o", "peak.tflite"]
    kilobytes = subprocess.run(command, cwd=scratch, capture_output=True, check=True).stderr.split()[-1]
    (scratch / "peak.tflite").unlink()
    return int(kilobytes) / 1000


def huge_model(scratch: Path) -> Path:
    """A chain of 48 additions, each with 64 MiB of zeros for weights after the flatbuffer."""
    count, size = 48, 64 << 20
    model = schema.ModelT()
    model.version, model.operatorCodes, model.buffers = 3, [schema.OperatorCodeT()], [schema.BufferT()]
    graph = schema.SubGraphT()
    graph.tensors, graph.operators = [schema.TensorT() for _ in range(2 * count + 1)], []
    graph.inputs, graph.outputs, model.subgraphs = [0], [2 * count], [graph]
    for tensor in graph.tensors:
        tensor.shape = [size // 4]
    for i in range(count):
        buffer, op = schema.BufferT(), schema.OperatorT()
        buffer.offset, buffer.size, graph.tensors[2 * i + 1].buffer = (1 << 16) + i * size, size, i + 1
        op.inputs, op.outputs = [2 * i, 2 * i + 1], [2 * i + 2]
        model.buffers.append(buffer)
        graph.operators.append(op)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path = scratch / "huge.tflite"
    path.write_bytes(builder.Output())
    os.truncate(path, (1 << 16) + count * size)
    return path


def measure_memory(models: list[Path], scratch: Path) -> None:
    peaks = {model: peak_megabytes(model, scratch) for model in models}
    worst = max(peaks, key=peaks.__getitem__)
    print(
        f"\nPeak memory: median {statistics.median(peaks.values()):.0f} MB, most {peaks[worst]:.0f} MB ({worst.stem})"
    )
    print(f"Peak memory for a model of 3.2 GB: {peak_megabytes(huge_model(scratch), scratch):.0f} MB")


def function(name: str, lines: list[str], results: list[str]) -> str:
    types = ", ".join([TENSOR] * len(results))
    body = "\n".join(lines)
    return f"func.func @{name}(%v0: {TENSOR}) -> ({types}) {{\n{body}\nreturn {', '.join(results)} : {types}\n}}\n"


def unary(op: str, result: int, operand: int) -> str:
    return f'%v{result} = "tfl.{op}"(%v{operand}) : ({TENSOR}) -> {TENSOR}'


def chain(count: int, ops: tuple[str, ...] = ("tanh",), name: str = "main") -> str:
    return function(name, [unary(ops[i % len(ops)], i + 1, i) for i in range(count)], [f"%v{count}"])


GROWING: dict[str, Callable[[int], str]] = {
    "ops": chain,
    "tensors": lambda n: function(
        "main", [unary("tanh", i + 1, 0) for i in range(n)], [f"%v{i + 1}" for i in range(n)]
    ),
    "subgraphs": lambda n: "".join(chain(5, name=f"f{i}") for i in range(n // 5)),
    "partitions": lambda n: chain(n, ("tanh",) * 4 + ("round",)),
}


def time_growth(size: int, runs: int, scratch: Path) -> None:
    # With nothing to pay at a boundary, every op that the GPU takes goes there.
    free = {"latency": None, "speedup": 100, "launch": 0, "upload": None, "download": None}
    config = scratch / "free.json"
    config.write_text(json.dumps({"devices": {"GPU": free}}))
    text, model = scratch / "grown.mlir", scratch / "grown.tflite"
    growth: dict[str, list[str]] = {}
    for make in GROWING.values():
        times = []
        for count in (size, 10 * size):
            text.write_text(make(count))
            seconds([BIN / "tac-opt", text, "-o", model], scratch)
            commands = interfaces(model, text, [f"--hardware-config={config}"])
            times.append({name: min(seconds(c, scratch) for _ in range(runs)) for name, (c, _) in commands.items()})
        for name, small in times[0].items():
            growth.setdefault(name, []).append(f"{times[1][name] / small:.1f}")
    print(f"\n| Time at {10 * size} ops over time at {size} | {' | '.join(GROWING)} |\n|---|{'---|' * len(GROWING)}")
    for name, factors in growth.items():
        print(f"| {name} | {' | '.join(factors)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help=".tflite files, or folders of them")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--size", type=int, default=3000, help="ops of the smaller graphs; 0 leaves growth out")
    args = parser.parse_args()
    models = [m.resolve() for p in args.paths for m in (sorted(p.rglob("*.tflite")) if p.is_dir() else [p])]
    with tempfile.TemporaryDirectory() as folder:
        if models:
            time_models(models, args.runs, Path(folder))
            time_python(models, args.runs, Path(folder))
            measure_memory(models, Path(folder))
        if args.size:
            time_growth(args.size, args.runs, Path(folder))


if __name__ == "__main__":
    main()
