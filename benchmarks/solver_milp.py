"""The placement problem as a mixed-integer program, solved by HiGHS."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass

import highspy
import numpy as np
from solver_problems import HOST, Document

Terms = list[tuple[int, float]]


@dataclass
class Outcome:
    cost: float
    """Infinite if no plan was found in time."""
    is_proved: bool
    seconds: float


class _Program:
    """Minimises over variables from 0 to 1."""

    def __init__(self) -> None:
        self.highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self.highs.silent()
        self.size = 0

    def variable(self, cost: float, *, is_integer: bool = False) -> int:
        self.highs.addVar(0, 1)
        self.highs.changeColCost(self.size, cost)
        if is_integer:
            self.highs.changeColIntegrality(self.size, highspy.HighsVarType.kInteger)
        self.size += 1
        return self.size - 1

    def require(self, terms: Terms, least: float = 0, most: float = highspy.kHighsInf) -> None:
        columns = np.array([column for column, _ in terms], np.int32)
        self.highs.addRow(least, most, len(terms), columns, np.array([k for _, k in terms], float))

    def charge(self, cost: float, cases: list[tuple[int, int | None]]) -> None:
        """Pays `cost` once if, for any case, the first variable is set and not the second."""
        if cost and cases:
            paid = self.variable(cost)
            for cause, excuse in cases:
                self.require([(paid, 1), (cause, -1), *([] if excuse is None else [(excuse, 1)])])

    def solve(self, seconds: float) -> Outcome:
        for name, value in (
            ("time_limit", float(seconds)),
            ("mip_rel_gap", 1e-6),
            ("threads", 1),
        ):
            self.highs.setOptionValue(name, value)
        start = time.process_time()
        self.highs.run()
        return Outcome(
            self.highs.getInfo().objective_function_value,
            self.highs.getModelStatus() == highspy.HighsModelStatus.kOptimal,
            time.process_time() - start,
        )


def slots_around(document: Document, used: list[str]) -> list[str]:
    """Room for the partitions `used`, for one more on each accelerator, and the host between."""
    names = [*used, *(device["name"] for device in document["devices"])]
    return [HOST, *(slot for name in names if name != HOST for slot in (name, HOST))]


def optimum(document: Document, slots: list[str], seconds: float) -> Outcome:
    """The first subgraph's best plan in any op order, each partition taking one of `slots`."""
    subgraph = document["subgraphs"][0]
    ops, program = subgraph["ops"], _Program()
    producer = {tensor: i for i, op in enumerate(ops) for tensor in op["outputs"]}
    readers: dict[int, list[int]] = defaultdict(list)
    at: list[dict[int, int]] = []  # By op and slot: the variable that puts it there.
    for i, op in enumerate(ops):
        prices = {slot: op["cost"][name] for slot, name in enumerate(slots) if name in op["cost"]}
        at.append({slot: program.variable(p, is_integer=True) for slot, p in prices.items()})
        program.require([(variable, 1) for variable in at[i].values()], 1, 1)
        for tensor in sorted(set(op["inputs"])):
            readers[tensor].append(i)
        for earlier in {producer[t] for t in op["inputs"] if t in producer} | {*op.get("after", [])}:
            for slot in at[i]:
                program.require([(v, k) for j, k in ((earlier, 1), (i, -1)) for s, v in at[j].items() if s <= slot])

    launch = {device["name"]: device["launch"] for device in document["devices"]}
    outputs = set(subgraph["outputs"])
    for slot, name in enumerate(slots):
        program.charge(launch[name], [(choices[slot], None) for choices in at if slot in choices])
        for index, tensor in enumerate(subgraph["tensors"]):
            made = at[producer[index]].get(slot) if index in producer else None
            reads = [at[reader].get(slot) for reader in readers[index]]
            uploads = [(read, made) for read in reads if read is not None]
            program.charge(tensor.get("upload", {}).get(name, 0), uploads)
            if made is not None:
                downloads = [(made, read) for read in ([None] if index in outputs else reads)]
                program.charge(tensor.get("download", {}).get(name, 0), downloads)
    return program.solve(seconds)
