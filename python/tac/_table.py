"""Measured times, in the form that the fitter reads (docs/costs.md)."""

import csv
import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tac import _core

_COLUMNS = ["processor", "model", "op_index", "made_up", "kind", "bytes", "latency_us"]
# Noise can make a difference of two times negative, and the fitter takes only positive ones.
_LEAST_SHARE = 0.05


def beyond(time: float, overhead: float) -> float:
    """What is left of `time` without `overhead`."""
    return max(time - overhead, _LEAST_SHARE * abs(overhead))


@dataclass
class Table:
    rows: list[dict[str, object]] = field(default_factory=list)

    def add(self, processor: str, time: float, **cells: object) -> None:
        self.rows.append({"processor": processor, "latency_us": f"{time:.5g}", **cells})

    def fit(self, credit: str) -> tuple[dict[str, Any], str]:
        """The config, and the fitter's account of its errors."""
        with tempfile.TemporaryDirectory() as folder:
            # The table names models by links, so that no file name needs to survive being a cell.
            links: dict[object, str] = {}
            for model in dict.fromkeys(row["model"] for row in self.rows if "model" in row):
                links[model] = f"{len(links)}.tflite"
                Path(folder, links[model]).symlink_to(Path(str(model)).resolve())
            path = Path(folder, "times.csv")
            with path.open("w", newline="") as file:
                writer = csv.DictWriter(file, _COLUMNS)
                writer.writeheader()
                writer.writerows(row | {"model": links.get(row.get("model"), "")} for row in self.rows)
            # Its warnings are about loops and branches, whose times are not those of one op.
            config, summary, _ = _core.fit(os.fsencode(path), credit)
        return json.loads(config), summary
