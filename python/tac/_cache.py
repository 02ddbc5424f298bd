"""Measurements that have been made before, on this machine."""

import hashlib
import json
import os
import platform
import tempfile
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar, cast

from tac._core import TacError, version
from tac._worker import Worker, WorkerLost

_T = TypeVar("_T")


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tac", "calibration")


def processor_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())


def replace_file(path: Path, text: str) -> None:
    """Leaves either the old contents or all of the new."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".tac-", dir=path.parent) as folder:
        staged = Path(folder, path.name)
        staged.write_text(text, encoding="utf-8")
        staged.replace(path)


class Measurer:
    """Has a worker make measurements, unless `folder` holds them. A model counts by its contents, not by its name."""

    def __init__(self, worker: Worker, folder: Path | None) -> None:
        self.worker = worker
        self.machine = [platform.node(), processor_name(), metadata.version("ai-edge-litert"), version()]
        """Whatever the times depend on, other than a measurement's own arguments."""
        self._folder = folder
        self._digest = lru_cache(maxsize=None)(lambda path: hashlib.sha256(path.read_bytes()).hexdigest())
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def measure(self, function: Callable[..., _T], *arguments: object, attempt: Sequence[object] = ()) -> _T:
        """Each attempt is a measurement of its own. LiteRT's refusals are remembered too, but not its crashes."""
        if not self._folder:
            return self.worker.call(function, *arguments)
        contents = [self._digest(part) if isinstance(part, Path) else part for part in [*arguments, *attempt]]
        key = [self.machine, function.__name__, contents]
        path = self._folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.json"
        record: dict[str, Any]
        try:
            record = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            try:
                record = {"result": self.worker.call(function, *arguments)}
            except WorkerLost:
                raise
            except TacError as error:
                record = {"error": str(error)}
            replace_file(path, json.dumps(record))
        if "error" in record:
            raise TacError(record["error"])
        return cast(_T, record["result"])
