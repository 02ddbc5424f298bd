"""tac-run and SplitModel."""

import os
import signal

import numpy as np
import pytest

import tac
from split_support import NO_GPU, command, dense_layers, needs_gpu, split, write_model
from tac._samples import relative_error
from tac._worker import Worker, WorkerLost
from tac.runner import SplitModel

ROW = np.ones((1, 64), np.float32)


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path, dense_layers(3))


def test_it_prints_measured_beside_predicted_time(tmp_path, model):
    folder = split(model, tmp_path, "2-3", "DSP")
    lines = command("tac-run", folder, "--cpu-only", f"--compare={model}", "--baselines", **NO_GPU).stdout.splitlines()
    assert lines[1].split() == ["step", "ops", "predicted", "measured"]
    assert lines[3].split()[:6] == ["1", "DSP,", "run", "on", "CPU", "2"]
    assert [line.count(" ms") for line in lines[2:7]] == [2, 2, 2, 2, 1]
    assert lines[7].strip().startswith("default delegation: LiteRT cannot run it")
    assert lines[-1] == f"the outputs are identical to {model}'s"


def test_other_outputs_exit_1(tmp_path, model):
    other, folder = write_model(tmp_path, dense_layers(3, seed=1), "other.tflite"), split(model, tmp_path, 0)
    assert "differs from" in command("tac-run", folder, "--backend=npu=cpu", f"--compare={other}", status=1).stdout
    assert "agree with" in command("tac-run", folder, "--cpu-only", f"--compare={other}", "--tolerance=9").stdout


@pytest.mark.parametrize(
    ("device", "message"),
    [("GPU", "GPU back end refuses part-1"), ("NPU", "NPU back end refuses part-1"), ("DSP", "no back end 'DSP'")],
)
def test_a_missing_device_is_an_error_and_no_fall_back(tmp_path, model, device, message):
    done = command("tac-run", split(model, tmp_path, "2-3", device), status=1, **NO_GPU)
    assert message in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--runs=0", "--runs"),
        ("--baselines", "--compare"),
        ("--signature=x", "no signature 'x', only main"),
        ("--compare=absent.tflite", "absent.tflite"),
    ],
)
def test_bad_flags(tmp_path, model, flag, message):
    assert message in command("tac-run", split(model, tmp_path, []), flag, status=1).stderr


def test_a_folder_without_a_split(tmp_path):
    assert "manifest.json: no such file" in command("tac-run", tmp_path, status=1).stderr


def test_inputs_are_checked(tmp_path, model):
    loaded = SplitModel(split(model, tmp_path, 0), cpu_only=True)
    name = loaded.entry()["inputs"][0]["name"]
    np.testing.assert_equal(loaded.run({name: ROW}), loaded.run([ROW]))
    for inputs, message in [
        ({"other": ROW}, "expected the inputs"),
        ([ROW, ROW], "expected the inputs"),
        ([ROW.astype(float)], "expected float32, not float64"),
        ([ROW[0]], r"expected the shape \[1, 64\]"),
    ]:
        with pytest.raises(tac.TacError, match=message):
            loaded.run(inputs)


def test_no_tolerance_hides_a_nan_or_another_index():
    assert relative_error(np.float32([2, np.nan]), np.float32([1, np.nan]), False) == 0.5
    assert relative_error(np.float32([2, 1]), np.float32([2, np.nan]), False) == np.inf
    assert relative_error(np.int32([1000]), np.int32([1001]), False) == np.inf
    assert relative_error(np.int8([-128]), np.int8([127]), True) == 1


def test_a_worker_outlives_a_crash_and_a_hang():
    with Worker() as worker:
        with pytest.raises(WorkerLost, match="crashed"):
            worker.call(signal.raise_signal, signal.SIGKILL)
        assert worker.call(os.getppid) == os.getpid()
    with Worker(timeout=0.1) as worker, pytest.raises(WorkerLost, match="took more than"):
        worker.call(signal.pause)


@needs_gpu
def test_partitions_run_on_the_gpu(tmp_path, model):
    done = command("tac-run", split(model, tmp_path, "2-3", "GPU"), f"--compare={model}", "--baselines", "--runs=2")
    assert "cannot run it" not in done.stdout


@needs_gpu
def test_an_op_that_the_gpu_refuses_is_named(tmp_path):
    text = """func.func @main(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
      %y = "tfl.l2_normalization"(%x) {fused_activation_function = "NONE"} : (tensor<1x8xf32>) -> tensor<1x8xf32>
      %z = "tfl.zeros_like"(%y) : (tensor<1x8xf32>) -> tensor<1x8xf32>
      return %z : tensor<1x8xf32>
    }"""
    folder = split(write_model(tmp_path, text), tmp_path, "0-1", "GPU", rewrites=False)
    assert "ZEROS_LIKE" in command("tac-run", folder, status=1).stderr
