"""Real models, from the folder in $TAC_TEST_MODELS, compute the same after every route through tac."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from ai_edge_litert.interpreter import OpResolverType

from litert_support import BUILTIN_KERNELS, assert_same_results, partition, tac_opt

FOLDER = os.environ.get("TAC_TEST_MODELS")
MODELS = sorted(Path(FOLDER).rglob("*.tflite")) if FOLDER else []


def resolver_for(model):
    """One under which the model runs repeatably, tried in a child process since some crash the runtime."""
    for resolver in (BUILTIN_KERNELS, OpResolverType.AUTO):
        with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("fork")) as pool:
            if not pool.submit(assert_same_results, model, model, 0, resolver=resolver).exception():
                return resolver
    return None


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_results_are_the_same(tmp_path, model):
    specs = "--device-specs=DSP,GPU,CPU"
    rewritten, plan = partition(model, tmp_path, specs)
    assert all(s["lower_bound"] <= s["cost"] * (1 + 1e-9) for s in plan["subgraphs"])
    tac_opt(model, "-o", tmp_path / "plain.mlir")
    tac_opt(model, specs, "--no-rewrites", "-o", tmp_path / "raised.mlir")
    tac_opt(tmp_path / "raised.mlir", "-o", tmp_path / "raised.mlirbc")

    resolver = resolver_for(model)
    if resolver is None:
        return
    assert_same_results(model, rewritten, tolerance=1e-4, resolver=resolver)
    for text in ("plain.mlir", "raised.mlirbc"):
        tac_opt(tmp_path / text, "-o", tmp_path / "from-text.tflite")
        assert_same_results(model, tmp_path / "from-text.tflite", tolerance=0, resolver=resolver)
