#!/usr/bin/env python3
"""Times each model's plan, LiteRT's default GPU delegation and the CPU alone, in turn, in one run."""

import argparse
import statistics
import tempfile
from pathlib import Path

import tac
from tac import _measure
from tac._worker import Worker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="what tac-calibrate wrote on this machine")
    parser.add_argument("models", nargs="+", type=Path)
    flags = parser.parse_args()

    gains, losses = [], []
    print(f"{'model':36} {'GPU ops':>8} {'plan, us':>10} {'default':>10} {'CPU only':>10}")
    with Worker() as worker, tempfile.TemporaryDirectory() as folder:
        for model in flags.models:
            try:
                plan = tac.partition(model, "GPU,CPU", hardware_config=flags.config, split_dir=folder).plan
                timing = worker.call(_measure.split_beside_whole, Path(folder), model)
            except tac.TacError as error:
                print(f"{model.name}: {error}")
                continue
            if timing.failures:
                print(f"{model.name}: LiteRT cannot run {' or '.join(timing.failures)}")
                continue
            on_gpu = sum(len(p["ops"]) for p in plan["subgraphs"][0]["partitions"] if p["device"] == "GPU")
            default, cpu = timing.baselines["default delegation"], timing.baselines["CPU only"]
            print(f"{model.stem[:36]:36} {on_gpu:8} {timing.total:10.0f} {default:10.0f} {cpu:10.0f}", flush=True)
            gains.append(default / timing.total)
            losses.append(timing.total / min(default, cpu))
    if gains:
        print(
            f"{len(gains)} models: {statistics.geometric_mean(gains):.2f}x the default's speed (geometric mean); "
            f"at worst {max(losses):.2f}x the time of the better baseline"
        )


if __name__ == "__main__":
    main()
