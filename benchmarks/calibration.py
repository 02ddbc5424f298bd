#!/usr/bin/env python3
"""Calibrates the CPU on half of the models in a folder, and prints how well that predicts the other half."""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

import tac
from tac._cache import Measurer
from tac._calibrate_cpu import measure_cpu
from tac._worker import Worker
from tac.calibrate import Settings, calibrate


def measure_all(models: list[Path], cache: Path) -> dict[Path, float]:
    """The time of each model that LiteRT runs."""
    with Worker() as worker:
        times = measure_cpu(models, [], Measurer(worker, cache), Settings(), lambda items, _: items)
    for model in times.failures:
        print(f"LiteRT does not run {model.name}")
    return times.runs


def predict(known: list[Path], unseen: list[Path], cache: Path, config: Path) -> dict[Path, float]:
    calibrate(known, ["CPU"], cache=cache).write(config)
    plans = {model: tac.partition(model, "CPU", hardware_config=config, rewrites=False).plan for model in unseen}
    return {model: plan["subgraphs"][0]["cost"] for model, plan in plans.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched for .tflite files")
    parser.add_argument("--splits", type=int, default=5, help="seeded ways to halve them; each half takes both roles")
    parser.add_argument("--others", type=Path, help="also predict this folder's models from all of the first's")
    parser.add_argument("--cache", type=Path, help="keep the measurements there")
    parser.add_argument("--verbose", action="store_true", help="list each model's prediction")
    flags = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        cache = flags.cache or Path(scratch)
        measured = measure_all(sorted(flags.folder.rglob("*.tflite")), cache)
        medians: list[float] = []
        everything: list[float] = []
        for seed in range(flags.splits):
            models = random.Random(seed).sample(list(measured), len(measured))
            halves = models[::2], models[1::2]
            for known, unseen in (halves, halves[::-1]):
                predicted = predict(known, unseen, cache, Path(scratch, "config.json"))
                errors = {model: predicted[model] / measured[model] - 1 for model in unseen}
                for model in sorted(unseen, key=measured.__getitem__) if flags.verbose else []:
                    print(f"  {model.name:60} {measured[model]:10.1f} us {errors[model]:+7.0%}")
                everything += map(abs, errors.values())
                medians.append(statistics.median(map(abs, errors.values())))
                print(f"split {seed}: median error {medians[-1]:.1%} on {len(unseen)} models", flush=True)
        if flags.others:
            others = measure_all(sorted(flags.others.rglob("*.tflite")), cache)
            predicted = predict(list(measured), list(others), cache, Path(scratch, "config.json"))
            sizes = [abs(predicted[model] / time - 1) for model, time in others.items()]
            print(f"{len(sizes)} other models: median error {statistics.median(sizes):.1%}, worst {max(sizes):.1%}")
    within = sum(error <= 0.5 for error in everything) / len(everything)
    print(
        f"{len(measured)} models: median error {statistics.median(everything):.1%} "
        f"({min(medians):.1%} to {max(medians):.1%} by half); {within:.0%} of predictions within 50%"
    )


if __name__ == "__main__":
    main()
