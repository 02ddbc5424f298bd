"""Placement problems for the solver's benchmark, in the plan file's form."""

from __future__ import annotations

import random
from typing import Any

Document = dict[str, Any]
HOST = "CPU"


def reprice(document: Document, seed: str) -> Document:
    """The first subgraph on a made-up phone with one to five accelerators.

    Each has its own launch cost (0 to 2 ms), speed, overheads and bandwidth, and lacks
    up to a third of the op types. Speed also varies by op type and from op to op.
    """
    rng = random.Random(seed)
    subgraph = document["subgraphs"][0]
    ops = [
        {
            **op,
            "cost": {HOST: op["cost"].get(HOST, min(op["cost"].values()))},
            "rewrite": {},
        }
        for op in subgraph["ops"]
    ]
    tensors = [{**tensor, "upload": {}, "download": {}} for tensor in subgraph["tensors"]]
    devices = []
    for index in range(rng.randint(1, 5)):
        name = f"A{index}"
        devices.append({"name": name, "launch": rng.choice([0, 20, 200, 2000]) * rng.random()})
        speed, per_op, lacking = (
            2 ** rng.uniform(0, 4),
            rng.uniform(0, 20),
            rng.uniform(0, 1 / 3),
        )
        speeds = {
            kind: speed * 2 ** rng.uniform(-1.5, 1.5)
            for kind in sorted({op["name"] for op in ops})
            if rng.random() > lacking
        }
        for op in ops:
            if op["name"] in speeds:
                work = op["cost"][HOST] * rng.uniform(0.8, 1.25)
                op["cost"][name] = per_op + work / speeds[op["name"]]
        per_tensor, bytes_per_us = rng.uniform(0, 30), 2 ** rng.uniform(10, 15)
        for tensor in tensors:
            tensor["upload"][name] = per_tensor + tensor["bytes"] / bytes_per_us
            tensor["download"][name] = 1.3 * tensor["upload"][name]
    return {
        "devices": [*devices, {"name": HOST, "launch": 0}],
        "subgraphs": [{"tensors": tensors, "outputs": subgraph["outputs"], "ops": ops}],
    }


def _inputs(shape: str, op: int, size: int, rng: random.Random) -> list[int]:
    """Tensor 0 is the graph's input, and op `i` produces tensor `i + 1`."""
    if shape == "fan":
        return [0] if op == 0 else [1] if op < size - 1 else list(range(2, size))
    if shape == "long-lived":
        return [max(0, op - 1), *([size - op] if op > size // 2 else [])]
    if shape == "tangle":
        return [rng.randint(max(0, op - 20), op), rng.randint(0, op)]
    return [op]


SHAPES = ["chain", "fan", "long-lived", "tangle"]


def synthetic(shape: str, size: int) -> Document:
    """A graph of `size` ops for two accelerators, each of which lacks one op in twenty."""
    rng = random.Random(shape)
    accelerators = ["DSP", "GPU"]
    ops = []
    for op in range(size):
        cost = {name: rng.randint(10, 150) for name in accelerators if rng.random() > 0.05}
        cost[HOST] = rng.randint(10, 400)
        ops.append({"inputs": _inputs(shape, op, size, rng), "outputs": [op + 1], "cost": cost})
    tensors = [
        {way: {name: rng.randint(5, 60) for name in accelerators} for way in ("upload", "download")}
        for _ in range(size + 1)
    ]
    launches = {"DSP": 250, "GPU": 400, HOST: 0}
    return {
        "devices": [{"name": name, "launch": launch} for name, launch in launches.items()],
        "subgraphs": [{"tensors": tensors, "outputs": [size], "ops": ops}],
    }
