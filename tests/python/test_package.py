"""The Python package's own functions, and the programs that it brings."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tac
from litert_support import assert_same_results
from split_support import any_op_config, command, dense_layers, write_model


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path, dense_layers(3))


def devices_of(result):
    return [partition["device"] for partition in result.plan["subgraphs"][0]["partitions"]]


def test_a_path_bytes_and_the_program_give_the_same(tmp_path, model):
    plan, output = tmp_path / "plan.json", tmp_path / "out.tflite"
    printed = command("tac-opt", model, "--device-specs=GPU,CPU", "--pin=GPU=TANH", f"--plan={plan}", "-o", output)
    data = model.read_bytes()
    for source in (model, str(model), data, bytearray(data), memoryview(data)):
        result = tac.partition(source, ["gpu", "cpu"], pin={"GPU": "TANH"})
        assert (result.plan, result.model) == (json.loads(plan.read_text()), output.read_bytes())
        assert result.summary == printed.stdout
    assert_same_results(model, output)


def test_constraints_reach_the_planner(tmp_path, model):
    options = {"devices": "NPU", "hardware_config": any_op_config(tmp_path)}
    assert devices_of(tac.partition(model, **options)) == ["CPU"]
    assert devices_of(tac.partition(model, **options, pin={"NPU": [0, "4-5"]})) == ["NPU", "CPU", "NPU"]
    assert devices_of(tac.partition(model, **options, forbid={"CPU": 5})) == ["CPU", "NPU"]
    assert devices_of(tac.partition(model, **options, pin={"NPU": [0, 5]}, max_partitions={"NPU": 1})) == ["NPU"]
    assert (
        devices_of(tac.partition(model, **options, pin={"NPU": "0-5"}, max_weight_bytes={"NPU": "20KiB"}))
        == ["NPU"] * 3
    )
    (tmp_path / "pins.json").write_text('{"version": 1, "pin": {"NPU": "0-5"}}')
    assert devices_of(tac.partition(model, **options, constraints=tmp_path / "pins.json")) == ["NPU"]


def test_input_shapes_are_fixed_in_the_model():
    text = b"""func.func @main(%x: tensor<?x4xf32>) -> tensor<?x4xf32>
        attributes {tf.entry_function = {inputs = "x", outputs = "y"}} {
      %y = "tfl.neg"(%x) : (tensor<?x4xf32>) -> tensor<?x4xf32>
      return %y : tensor<?x4xf32>
    }"""
    assert b"tensor<7x4xf32>" in tac.partition(text, "CPU", input_shapes={"x": (7, 4)}, format="mlir").model


def test_explanations_and_reports(tmp_path, model):
    report, data = tmp_path / "report.html", tmp_path / "nodes.json"
    result = tac.partition(model, "DSP", explain=0, blockers=True, report=report, node_data=data)
    assert result.summary == command("tac-opt", model, "--device-specs=DSP", "--explain=0", "--blockers").stdout
    assert model.name in report.read_text()
    assert json.loads(data.read_text())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"devices": "TPU"}, "unknown device 'TPU'"),
        ({"hardware_config": "absent.json"}, "absent.json"),
        ({"pin": {"GPU": 99}}, "99"),
        ({"effort": -1}, "effort"),
        ({"trip_count": -1}, "trip_count"),
        ({"format": "onnx"}, "unknown format 'onnx'"),
        ({"npu_calls": "NPU"}, "not among the accelerators"),
    ],
)
def test_errors_are_exceptions_and_leave_the_output_alone(tmp_path, model, options, message):
    output = tmp_path / "out.tflite"
    output.write_text("old")
    with pytest.raises(tac.TacError, match=message):
        tac.partition(model, output=output, **options)
    assert output.read_text() == "old"


def test_bad_models_are_named(tmp_path, model):
    with pytest.raises(tac.TacError, match="<bytes>"):
        tac.partition(model.read_bytes()[:200])
    with pytest.raises(tac.TacError, match=r"absent\\xFF.tflite: cannot read"):
        tac.partition(tmp_path / "absent\udcff.tflite")


def test_run_tac_behaves_as_tensorflows(tmp_path, model):
    output = tmp_path / "out"
    assert tac.run_tac(str(model), ["GPU", "CPU"], str(output)) is True
    assert_same_results(model, output)
    with pytest.warns(RuntimeWarning, match="cannot read"):
        assert tac.run_tac(tmp_path / "absent.tflite", ["GPU"], output) is False
    for arguments in [("", ["GPU"], output), (model, [], output), (model, ["GPU"], "")]:
        with pytest.raises(ValueError, match="is empty"):
            tac.run_tac(*arguments)


def test_other_threads_run_meanwhile(tmp_path, model):
    # The library waits at a pipe until this thread fills it, which it could not if the GIL were held.
    script = f"""if True:
        import os, threading, tac
        os.mkfifo({str(tmp_path / "pipe")!r})
        thread = threading.Thread(target=lambda: print(len(tac.convert({str(tmp_path / "pipe")!r}))))
        thread.start()
        with open({str(tmp_path / "pipe")!r}, "wb") as pipe:
            pipe.write(open({str(model)!r}, "rb").read())
        thread.join()"""
    assert int(python(script)) == len(tac.convert(model))


def test_threads_get_the_same_plan(model):
    start = threading.Barrier(4)

    def plan(_):
        start.wait()
        return tac.partition(model, "GPU,DSP")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(plan, range(8))) == [tac.partition(model, "GPU,DSP")] * 8


def python(script):
    home = Path(tac.__file__).parents[1]
    return subprocess.run([sys.executable, "-c", script], cwd=home, capture_output=True, check=True, timeout=120).stdout


@pytest.mark.parametrize("order", ["tac, ai_edge_litert.interpreter", "ai_edge_litert.interpreter, tac"])
def test_it_shares_a_process_with_litert(model, order):
    made = f"tac.partition({str(model)!r}, 'GPU').model"
    python(f"import {order}; i = ai_edge_litert.interpreter.Interpreter(model_content={made}); i.allocate_tensors()")


def test_planning_needs_no_extra():
    assert python("import sys, tac; print({'numpy', 'ai_edge_litert'} & set(sys.modules))").strip() == b"set()"
