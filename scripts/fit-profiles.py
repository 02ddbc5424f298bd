#!/usr/bin/env python3
"""Makes configs/prices/ again from a folder of published measurements.

The folder holds ops-gpu.csv, models-cpu-gpu.csv, models-npu.csv,
models-vendor-tables.csv and dsp-boundaries.csv, whose sources docs/costs.md names.
All fitting is tac-fit's: this script prepares its tables, adds the estimates for what
nobody measured, and prints the left-out errors.
"""

from __future__ import annotations

import argparse
import csv
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, str]
Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
PHONES = {
    "pixel4": "Pixel 4",
    "galaxy-s10": "Galaxy S10",
    "mi8se": "Mi 8 SE",
    "galaxy-a03s": "Galaxy A03s",
    "iphone7": "iPhone 7",
    "iphone-xs": "iPhone XS",
}
# LiteRT uses one thread unless told otherwise.
DEFAULT_CORES = "1large"
PHONE_CREDIT = "Times by Li, Paolieri and Golubchik (EdgeSys 2024; qed-usc/mobile-ml-benchmark, MIT), on TFLite 2.10"
DSP_CREDIT = (
    "One MobileNet v1 time under NNAPI by the TensorFlow authors; launch and transfer "
    "from a QRB5165 board by the XPU-RT authors"
)
NPU_CREDIT = "Whole-model times on a Galaxy S24 by Qualcomm (quic/ai-hub-models, BSD-3-Clause)"

# Names that start alike but are of different families, or differ but are of one.
FAMILIES = ("mobilenetv2", "mobilenetv3", "mobilenet", "squeeze", "resnet", "preresnet")
# The NPU's models whose ops are those of a model that ran on the phones.
NPU_MODELS = {
    "densenet121": "densenet121",
    "mobilenet_v2": "mobilenetv2_w1",
    "mobilenet_v3_large": "mobilenetv3_large_w1",
    "mobilenet_v3_small": "mobilenetv3_small_w1",
    "resnet18": "resnet18",
    "squeezenet1_1": "squeezenet_v1_1",
}
# These graphs have at least half as many ops again as their float twins, so no list fits them.
UNLISTED_RUNS = {("densenet121", "int8"), ("mobilenet_v2", "int8")}
# The NPU's bottleneck ResNets: blocks in the third stage, first inner width, and groups.
RESNETS = {
    "resnet50": (6, 64, 1),
    "resnet101": (23, 64, 1),
    "wideresnet50": (6, 128, 1),
    "resnext50": (6, 128, 32),
    "resnext101": (23, 256, 32),
}

# Estimates, in microseconds.
IMAGE_BYTES = 224 * 224 * 3 * 4
ENQUEUE = 20
NNAPI_SERVICE_CALL = 300
# The mean of uint8 to float32 and back, as the XPU-RT authors measured on a QRB5165.
CONVERSION = {"per_element": 0.00075}
# A Cortex-X4 has twice the vector units of the Pixel 4's large core, at 3.3 against 2.84 GHz.
CORTEX_X4_SCALE = 0.43
# About four fifths of the 77 GB/s that the Snapdragon 8 Gen 3's memory can deliver.
NPU_BYTES_PER_US = 60000
OPENCL_STARTUP = {"per_partition": 30000, "per_op": 5000, "per_weight_byte": 0.004}
METAL_STARTUP = {"per_partition": 10000, "per_op": 2000, "per_weight_byte": 0.003}
HEXAGON_STARTUP = {"per_partition": 30000, "per_op": 1000, "per_weight_byte": 0.01}
ESTIMATED = dict.fromkeys(("latency", "launch", "transfer", "startup"), "estimated")


def family_of(model: str) -> str:
    known = next((family for family in FAMILIES if model.startswith(family)), None)
    return known or re.split("[^a-z]", model)[0]


def with_pads(rows: Iterable[Row]) -> Iterator[Row]:
    """Adds the PAD ops that the source omits: an input larger than any earlier output had one."""
    sides: dict[str, set[str]] = {}
    for row in rows:
        shape = row["input_shape"].split("x")
        known = sides.setdefault(row["model"], {"224", "240", "260", "300"})
        if len(shape) == 4 and shape[1] not in known:
            padded = row["input_shape"]
            yield {
                "model": row["model"],
                "op": "PAD",
                "input_shape": padded,
                "output_shape": padded,
            }
        known.add(row["output_shape"].split("x")[1])
        yield row


def resnet_ops(model: str) -> Iterator[Row]:
    """The ops of one of torchvision's bottleneck ResNets."""

    def op(name: str, side: int, channels: tuple[int, int], kernel: int, stride: int = 1) -> Row:
        return {
            "model": model,
            "op": name,
            "input_shape": f"1x{side}x{side}x{channels[0]}",
            "output_shape": f"1x{side // stride}x{side // stride}x{channels[1]}",
            "kernel": str(kernel),
            "stride": str(stride),
        }

    depth, width, groups = RESNETS[model]
    yield op("CONV_2D", 224, (3, 64), 7, 2)
    yield op("MAX_POOL_2D", 112, (64, 64), 3, 2)
    side, channels = 56, 64
    for stage, blocks in enumerate((3, 4, depth, 3)):
        inner, outer = width << stage, 256 << stage
        for block in range(blocks):
            stride = 2 if stage and not block else 1
            if not block:
                yield op("CONV_2D", side, (channels, outer), 1, stride)
            yield op("CONV_2D", side, (channels, inner), 1)
            yield op("CONV_2D", side, (inner, inner), 3, stride) | {"attrs": f"groups={groups}"}
            side, channels = side // stride, outer
            yield op("CONV_2D", side, (inner, outer), 1) | {"attrs": "fused=add"}
    yield op("MEAN", side, (channels, channels), side, side)
    yield op("FULLY_CONNECTED", 1, (channels, 1000), 1)


def memory_bound_products() -> Iterator[Row]:
    """Estimated times, since no classifier shows what large weights cost the NPU."""
    side = 4096
    for precision, width in (("fp16", 2), ("int8", 1)):
        for rows in (1, 8):
            yield {
                "model": "estimate",
                "processor": "NPU",
                "precision": precision,
                "op": "FULLY_CONNECTED",
                "input_shape": f"{rows}x{side}",
                "output_shape": f"{rows}x{side}",
                "latency_us": f"{side * side * width / NPU_BYTES_PER_US}",
            }


def select(rows: Iterable[Row], **wanted: str) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def runs_of(rows: Iterable[Row], names: dict[str, str]) -> list[Row]:
    """The runs of the models in `names`, under the names that their ops are listed by."""
    return [row | {"model": names[row["model"]]} for row in rows if row["model"] in names]


@dataclass
class Fitter:
    program: Path
    folder: Path

    def read(self, name: str) -> list[Row]:
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def __post_init__(self) -> None:
        self.gpu_ops = self.read("ops-gpu.csv")
        self.phone_runs = self.read("models-cpu-gpu.csv")
        # The Pixel 4 never merges two of the listed ops, so its lists are complete.
        listed = select(self.gpu_ops, device="Pixel 4")
        listed += [row for model in RESNETS for row in resnet_ops(model)]
        blank = dict.fromkeys(("device", "processor", "precision", "latency_us"), "")
        self.architectures = [row | blank for row in listed]

    def fit(self, label: str, credit: str, rows: list[Row]) -> Json:
        """The device that tac-fit makes of `rows`."""
        # A PAD is a kernel on the CPU, but adds nothing to the accelerators' whole runs.
        on_cpu = rows[0]["processor"] == "CPU"
        rows = [*(with_pads(self.architectures) if on_cpu else self.architectures), *rows]
        columns = {key: None for row in rows for key in row}
        with tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, [*columns, "family"])
            writer.writeheader()
            writer.writerows(row | {"family": family_of(row.get("model", ""))} for row in rows)
            file.flush()
            command = [str(self.program), file.name, "--formula-only", f"--credit={credit}"]
            print(label, end=" ", flush=True)
            config = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        devices: dict[str, Json] = json.loads(config)["devices"]
        (device,) = devices.values()
        return device

    def cpus(self, phone: str) -> dict[str, Json]:
        runs = select(self.phone_runs, device=phone, processor="CPU")
        return {
            cores: self.fit(f"{phone} {cores}", PHONE_CREDIT, select(runs, config=cores))
            for cores in dict.fromkeys(row["config"] for row in runs)
        }

    def gpu(self, phone: str, cpu: Json) -> Json:
        ops = [row for row in select(self.gpu_ops, device=phone) if "dw_plus" not in row["attrs"]]
        runs = select(self.phone_runs, device=phone, processor="GPU")
        gpu = self.fit(phone, PHONE_CREDIT, ops + runs)
        add_transfers(gpu, cpu)
        startup = METAL_STARTUP if phone.startswith("iPhone") else OPENCL_STARTUP
        return gpu | {"conversion": CONVERSION, "startup": startup}

    def dsp_and_nnapi(self) -> Json:
        """NNAPI is taken to run 8-bit models on the DSP, behind one more call."""
        boundaries = select(self.read("dsp-boundaries.csv"), processor="DSP")
        launch = min(float(row["latency_us"]) for row in select(boundaries, kind="probe"))
        cuts = select(boundaries, kind="cut")
        moving = sum(float(row["latency_us"]) - launch * int(row["cuts"]) for row in cuts)
        # A cut moves its bytes out, and in again.
        per_byte = moving / sum(2 * int(row["boundary_bytes"]) for row in cuts)

        rows = select(self.read("models-vendor-tables.csv"), device="Pixel 4", processor="NNAPI")
        rows = runs_of(rows, {"mobilenet_v1_1.0_224": "mobilenet_w1"})
        for kind, size, time in (
            ("launch", 0, launch + NNAPI_SERVICE_CALL),
            ("upload", IMAGE_BYTES, per_byte * IMAGE_BYTES),
            ("download", IMAGE_BYTES, per_byte * IMAGE_BYTES),
        ):
            rows += [{"processor": "NNAPI", "kind": kind, "bytes": f"{size}", "latency_us": f"{time}"}]
        nnapi = self.fit("Pixel 4", DSP_CREDIT, rows)
        nnapi.update(startup=HEXAGON_STARTUP, basis=ESTIMATED)
        latency = {"model": "fitted", "costs": {"int8": nnapi["latency"]["costs"]["int8"]}}
        return {"DSP": nnapi | {"latency": latency, "launch": launch}, "NNAPI": nnapi}

    def snapdragon(self, pixel4_cpu: Json) -> Json:
        latency = pixel4_cpu["latency"] | {"scale": CORTEX_X4_SCALE}
        del latency["left_out"]
        cpu = {
            "latency": latency,
            "basis": {"latency": "estimated"},
            "credit": "Not measured: the Pixel 4's large core, scaled to a Cortex-X4",
        }
        runs = select(self.read("models-npu.csv"), soc="Snapdragon 8 Gen 3 Mobile")
        runs = [row for row in runs if (row["model"], row["precision"]) not in UNLISTED_RUNS]
        runs = runs_of(runs, NPU_MODELS | {model: model for model in RESNETS})
        rows = [row | {"config": ""} for row in runs] + [*memory_bound_products()]
        npu = self.fit("Snapdragon 8 Gen 3", NPU_CREDIT, rows)
        for unmeasured in ("ops", "op_sums"):
            del npu["latency"]["left_out"][unmeasured]
        # The NPU shares memory with the CPU, so a transfer is taken to be one copy.
        copy = {"fixed": 0, "per_byte": rounded(CORTEX_X4_SCALE * copy_cost(cpu)[1])}
        npu |= {"upload": copy, "download": copy, "startup": HEXAGON_STARTUP}
        npu["basis"] = ESTIMATED | npu["basis"]
        return {"CPU": cpu, "NPU": npu}


def rounded(value: float) -> float:
    return float(f"{value:.3g}")


def copy_cost(device: Json) -> tuple[float, float]:
    """The fitted time of a copy of floats: for the op, and to read and write a byte."""
    terms = [float(cost) for cost in device["latency"]["costs"]["float"]["copy"].split()]
    return terms[0], (terms[3] + terms[4]) / 4


def add_transfers(gpu: Json, cpu: Json) -> None:
    """Estimates a transfer as a copy by the CPU and a change of layout by the GPU."""
    per_op, per_gpu_byte = copy_cost(gpu)
    fixed = rounded(ENQUEUE + per_op)
    per_byte = rounded(copy_cost(cpu)[1] + per_gpu_byte)
    gpu["upload"] = gpu["download"] = {"fixed": fixed, "per_byte": per_byte}
    # The runs that the launch was fitted to each uploaded an image, and downloaded little.
    gpu["launch"] = rounded(gpu["launch"] - 2 * fixed - per_byte * IMAGE_BYTES)
    gpu["basis"] = ESTIMATED | gpu["basis"]


def write(path: Path, description: str, devices: Json) -> None:
    config = {"version": 1, "description": description, "unit": "us", "devices": devices}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", type=Path)
    parser.add_argument("--tac-fit", type=Path, default=ROOT / "build/bin/tac-fit")
    parser.add_argument("--output", type=Path, default=ROOT / "configs/prices")
    parser.add_argument("--only", choices=PHONES, help="fit one phone")
    args = parser.parse_args()

    fitter = Fitter(args.tac_fit, args.measurements)
    for name in [args.only] if args.only else PHONES:
        phone = PHONES[name]
        cpus = fitter.cpus(phone)
        for cores, cpu in cpus.items():
            write(args.output / name / f"{cores}.json", f"{phone}, cores {cores}", {"CPU": cpu})
        cpu = cpus[DEFAULT_CORES]
        devices = {"CPU": cpu, "GPU": fitter.gpu(phone, cpu)}
        if name == "pixel4":
            devices |= fitter.dsp_and_nnapi()
            snapdragon = fitter.snapdragon(cpu)
            write(args.output / "snapdragon-8-gen-3.json", "Snapdragon 8 Gen 3", snapdragon)
        write(args.output / f"{name}.json", f"{phone}, with one large CPU core", devices)


if __name__ == "__main__":
    main()
