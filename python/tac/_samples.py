"""Seeded inputs for a model, and the comparison of its outputs."""

import numpy as np

from tac._backends import Array
from tac._core import TacError
from tac.manifest import Entry, Tensor


def sample_tensor(tensor: Tensor, rng: np.random.Generator) -> Array:
    shape = tensor["shape"]
    if tensor["type"] == "string":
        return np.asarray(rng.choice([b"a", b"the", b"one two", b""], shape))
    try:
        dtype = np.dtype(tensor["type"])
    except TypeError as error:
        raise TacError(f"cannot make up values of type {tensor['type']} for '{tensor['name']}'") from error
    if np.issubdtype(dtype, np.inexact):
        return np.asarray(rng.uniform(-1, 1, shape), dtype)
    if np.issubdtype(dtype, np.integer) and dtype.itemsize <= 2:
        return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True), dtype)
    return np.asarray(rng.integers(0, 2, shape), dtype)  # Wider integers are indices or flags.


def sample_inputs(entry: Entry, rng: np.random.Generator) -> list[Array]:
    return [sample_tensor(entry["tensors"][port["tensor"]], rng) for port in entry["inputs"]]


def relative_error(expected: Array, actual: Array, quantized: bool) -> float:
    """The largest difference, over the largest expected value or a quantised type's range.

    It is infinite where no tolerance makes sense: for shapes, strings, plain integers, NaNs and infinities.
    """
    if expected.shape != actual.shape:
        return np.inf
    if np.issubdtype(expected.dtype, np.inexact) and actual.dtype == expected.dtype:
        finite = np.isfinite(expected)
        if not np.array_equal(np.isfinite(actual), finite):
            return np.inf
        if not np.array_equal(expected[~finite], actual[~finite], equal_nan=True):
            return np.inf
        expected, actual = expected[finite].astype(complex), actual[finite].astype(complex)
        difference, scale = float(np.abs(expected - actual).max(initial=0)), float(np.abs(expected).max(initial=0))
        return difference / scale if scale else difference
    if quantized and np.issubdtype(expected.dtype, np.integer) and actual.dtype == expected.dtype:
        limits = np.iinfo(expected.dtype)
        return float(np.abs(expected.astype(float) - actual).max(initial=0)) / (int(limits.max) - int(limits.min))
    return 0.0 if np.array_equal(expected, actual) else np.inf
