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
    done = subprocess.run(command, cwd=scratch / "out", capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{command}: {done.stderr.decode(errors='replace')}")
    return time.perf_counter() - start


def interfaces(model: Path, text: Path, flags: list[str]) -> dict[str, tuple[Command, Path]]:
    """Each command, and the file whose copy it is compared with."""
    opt: Command = [BIN / "tac-opt", *flags]
    return {
        "copy": ([*opt, model, "-o", "m.tflite"], model),
        "plan, no rewrites": ([*opt, model, SPECS, "--no-rewrites", "-o", "m.tflite"], model),
        "plan": ([*opt, model, SPECS, "-o", "m.tflite"], model),
        "plan file": ([*opt, model, SPECS, "--plan=plan.json"], model),
        "explain": ([*opt, model, SPECS, "--explain=0"], model),
        "report": ([*opt, model, SPECS, "--report=report.html"], model),
        "split": ([*opt, model, SPECS, "--split-dir=parts"], model),
        "tac-translate": ([BIN / "tac-translate", *flags, model, SPECS, "-o", "m.tflite"], model),
        "TensorFlow's passes": ([*opt, model, SPECS, *STAGES, "-o", "m.tflite"], model),
        "to text": ([*opt, model, SPECS, "-o", "m.mlir"], text),
        "from text": ([*opt, text, SPECS, "-o", "m.tflite"], text),
    }


def time_models(models: list[Path], runs: int, scratch: Path) -> None:
    ratios: dict[str, dict[Path, float]] = {}
    for model in models:
        text = scratch / "model.mlir"
        seconds([BIN / "tac-opt", model, "-o", text], scratch)
        for name, (command, copied) in interfaces(model, text, []).items():
            if subprocess.run(command, cwd=scratch / "out", capture_output=True, check=False).returncode:
                continue  # Not every model can be split, or written from text.
            pairs = (seconds(command, scratch) / seconds(["cp", copied, "copy"], scratch) for _ in range(runs))
            ratios.setdefault(name, {})[model] = statistics.median(pairs)
    print("| Times `cp` | Models | Geometric mean | Worst | Worst over 50 MB |\n|---|---|---|---|---|")
    for name, by_model in ratios.items():
        large = [f"{r:.1f}" for m, r in sorted(by_model.items(), key=lambda p: p[1]) if m.stat().st_size > LARGE_BYTES]
        worst = max(by_model, key=by_model.__getitem__)
        mean = statistics.geometric_mean(by_model.values())
        print(f"| {name} | {len(by_model)} | {mean:.1f} | {by_model[worst]:.0f} ({worst.stem}) | {''.join(large[-1:])} |")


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
    "tensors": lambda n: function("main", [unary("tanh", i + 1, 0) for i in range(n)], [f"%v{i + 1}" for i in range(n)]),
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
        if args.size:
            time_growth(args.size, args.runs, Path(folder))


if __name__ == "__main__":
    main()
