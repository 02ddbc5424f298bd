#!/usr/bin/env python3
"""Measures the solver against HiGHS, and on very large graphs. See docs/solver.md."""

from __future__ import annotations

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import solver_milp
from solver_problems import SHAPES, Document, reprice, synthetic

BIN = Path(os.environ.get("TAC_BIN", Path(__file__).parent.parent / "build" / "bin"))
MIN_OPS, MAX_OPS = 10, 600


def run(program: str, *args: object) -> str:
    done = subprocess.run([BIN / program, *map(str, args)], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr.strip() or f"{program} failed")
    return done.stdout


def solve(document: Document, effort: float, scratch: Path) -> Document:
    scratch.write_text(json.dumps(document))
    answer: Document = json.loads(run("tac-solver-time", f"--effort={effort}", scratch))
    return answer


def problems(args: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Document]]:
    def read(path: Path, specs: str) -> Document:
        if path.suffix == ".tflite":
            run("tac-opt", path, f"--device-specs={specs}", f"--plan={scratch}")
            path = scratch
        document: Document = json.loads(path.read_bytes())
        return document

    for root in args.paths:
        for path in sorted(root.rglob("*.tflite")) if root.is_dir() else [root]:
            first = read(path, "GPU,CPU")
            if not MIN_OPS <= len(first["subgraphs"][0]["ops"]) <= MAX_OPS:
                continue
            for seed in range(args.seeds):
                yield f"{path.stem} seed {seed}", reprice(first, f"{path.stem}{seed}")
            if not args.seeds:
                yield path.stem, first
                if path.suffix == ".tflite":
                    yield f"{path.stem} with DSP", read(path, "DSP,GPU,CPU")


def compare(args: argparse.Namespace, scratch: Path) -> None:
    ratios, gaps, times, proved, milp_proved = [], [], [], 0, 0
    for name, document in problems(args, scratch):
        ours = solve(document, args.effort, scratch)
        slots = solver_milp.slots_around(document, ours["devices"])
        theirs = solver_milp.optimum(document, slots, args.seconds)
        if theirs.cost < ours["bound"] * (1 - 1e-5):
            sys.exit(f"{name}: HiGHS found {theirs.cost}, below the bound {ours['bound']}")
        if 0 < theirs.cost < math.inf:
            gaps.append(max(0, ours["cost"] / theirs.cost - 1))
        ratios.append(theirs.seconds / ours["seconds"])
        times.append(ours["seconds"] * 1e3)
        proved += ours["bound"] >= ours["cost"]
        milp_proved += theirs.is_proved
        print(
            f"{name:60} {ours['cost']:12.1f} (bound {ours['bound']:12.1f}) {times[-1]:7.3f} ms"
            f"   HiGHS {theirs.cost:12.1f} {theirs.seconds * 1e3:8.1f} ms",
            flush=True,
        )
    if not gaps:
        sys.exit(f"no problem of {MIN_OPS} to {MAX_OPS} ops that HiGHS solves in time")
    print(
        f"{len(times)} problems: {proved} proved optimal (HiGHS: {milp_proved})\n"
        f"dearer than HiGHS, on the {len(gaps)} where it found a plan: "
        f"mean {statistics.fmean(gaps):.3%}, worst {max(gaps):.3%}\n"
        f"time: median {statistics.median(times):.3f} ms, worst {max(times):.1f} ms; "
        f"{statistics.geometric_mean(ratios):.0f}x faster than HiGHS (geometric mean)"
    )


def scale(args: argparse.Namespace, scratch: Path) -> None:
    for shape in SHAPES:
        for size in 1_000, 10_000, 100_000:
            ours = solve(synthetic(shape, size), args.effort, scratch)
            print(
                f"{shape:12}{size:8} ops {ours['seconds'] * 1e3:8.1f} ms"
                f"   at most {ours['cost'] / ours['bound'] - 1:.1%} above the optimum",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=1)
    commands = parser.add_subparsers(required=True)
    milp = commands.add_parser("milp", help="compare costs and times with HiGHS")
    milp.add_argument("paths", nargs="+", type=Path, help="models, their folders, or plan files")
    milp.add_argument("--seeds", type=int, default=0, help="use so many made-up phones instead")
    milp.add_argument("--seconds", type=float, default=10, help="HiGHS's limit for a problem")
    milp.set_defaults(command=compare)
    commands.add_parser("scale", help="time synthetic graphs").set_defaults(command=scale)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        args.command(args, Path(folder, "plan.json"))


if __name__ == "__main__":
    main()
