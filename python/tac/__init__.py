"""Finds the cheapest placement of a LiteRT model's ops on a device's processors.

`tac.runner` and `tac.calibrate` run and measure models, and need the `litert` extra.
"""

from tac._api import Partitioned, convert, partition, run_tac
from tac._core import TacError
from tac._core import version as _version

__all__ = ["Partitioned", "TacError", "convert", "partition", "run_tac"]
__version__ = _version()
