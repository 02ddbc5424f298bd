"""Pins, limits, resident tensors, start-up cost and control flow."""

import pytest

from graphs import HEAVY, Graph, npu_config, plan_on_npu, write_json
from litert_support import assert_same_results, compile_mlir, partition, tac_opt

LOOP = """
!t = tensor<1x256xf32>
func.func @main(%x: !t, %flag: tensor<i1>) -> !t {
  %zero = arith.constant dense<0> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %three = arith.constant dense<3> : tensor<i32>
  %r:2 = "tfl.while"(%zero, %x) ({
  ^bb0(%i: tensor<i32>, %y: !t):
    %go = tfl.less(%i, %three) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>, %y: !t):
    %next = tfl.add %i, %one {fused_activation_function = "NONE"} : tensor<i32>
    %z = "tfl.if"(%flag) ({
      %sum = tfl.add %y, %x {fused_activation_function = "NONE"} : !t
      "tfl.yield"(%sum) : (!t) -> ()
    }, {
      %a = "tfl.tanh"(%y) : (!t) -> !t
      %b = "tfl.tanh"(%a) : (!t) -> !t
      "tfl.yield"(%b) : (!t) -> ()
    }) : (tensor<i1>) -> !t
    "tfl.yield"(%next, %z) : (tensor<i32>, !t) -> ()
  }) : (tensor<i32>, !t) -> (tensor<i32>, !t)
  return %r#1 : !t
}
"""


def three_convs():
    g = Graph()
    x = g.input(HEAVY, name="image")
    for name in ["stem", "body/conv", "head"]:
        x = g.heavy_conv(x, name=name)
    return g.text(x)


@pytest.mark.parametrize(
    ("flag", "devices"),
    [
        ("--pin=cpu=1", "NCN"),
        ("--pin=CPU=0:1-2", "NCC"),
        ("--pin=CPU=0, 2", "CNC"),
        ("--forbid=NPU=name:^(stem|body/.{1,4})$", "CCN"),
        ("--forbid=NPU=conv_2d", "CCC"),
        ("--max-partitions=NPU=0", "CCC"),
    ],
)
def test_selectors(tmp_path, flag, devices):
    assert "".join(d[0] for d in plan_on_npu(tmp_path, three_convs(), flag).devices) == devices


def test_a_file_says_what_flags_say(tmp_path):
    document = {"version": 1, "pin": {"cpu": [1]}, "max_partitions": {"NPU": 1}, "expected_runs": 5}
    from_file = plan_on_npu(tmp_path, three_convs(), f"--constraints={write_json(tmp_path, 'c.json', document)}")
    from_flags = plan_on_npu(tmp_path, three_convs(), "--pin=CPU=1", "--max-partitions=NPU=1", "--expected-runs=5")
    assert from_file.plan == from_flags.plan
    assert from_file.devices.count("NPU") == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pin=NPU=SOFTMAX"], "'pin NPU=SOFTMAX' matches no op"),
        (["--pin=NPU=CONV2D"], "unknown op 'CONV2D'; did you mean 'CONV_2D'?"),
        (["--pin=GPU=0"], "the device 'GPU' is not among those in use: NPU, CPU"),
        (["--pin=NPU=1", "--pin=CPU=name:body"], "not on NPU: CONV_2D: pinned by 'pin CPU=name:body'"),
        (
            ["--pin=NPU=0,2", "--pin=CPU=1", "--max-partitions=NPU=1"],
            "op 2 (CONV_2D) of subgraph 0 is bound by 'pin NPU=2'",
        ),
        (["--pin=NPU=1", "--max-weight-bytes=NPU=100"], "not on NPU: its weights are over max-weight-bytes, 100"),
        (["--pin=NPU=name:("], "not a regular expression"),
        (["--pin=NPU=5-2"], "expected an index or a range"),
        (["--max-weight-bytes=NPU=lots"], "'lots' is not a size"),
        (["--resident=picture=NPU"], "no such input or output"),
        (["--expected-runs=0"], "at least 1"),
    ],
)
def test_errors_name_the_rule(tmp_path, flags, message):
    model = compile_mlir(tmp_path, three_convs())
    config = f"--hardware-config={npu_config(tmp_path)}"
    assert message in tac_opt(model, config, "--device-specs=NPU", *flags, status=1).stderr


def test_a_pin_that_the_device_cannot_meet_names_the_op_and_the_rule(tmp_path):
    model = compile_mlir(tmp_path, three_convs())
    message = tac_opt(model, "--device-specs=DSP", "--pin=DSP=1", status=1).stderr
    assert "op 1 (CONV_2D) of subgraph 0 can run on no device" in message
    assert "hexagon needs data.type = q8" in message
    assert "pinned by 'pin DSP=1'" in message


def test_resident_tensors_move_the_transfers(tmp_path):
    g = Graph()
    text = g.text(g.op("relu", g.input(HEAVY, name="frame"), name="shown"))
    slow_bus = {"launch": 0, "upload": {"fixed": 1000}, "download": {"fixed": 2000}}
    assert plan_on_npu(tmp_path, text, **slow_bus).devices == ["CPU"]
    planned = plan_on_npu(tmp_path, text, "--resident=frame=NPU", "--resident=shown=npu", **slow_bus)
    assert planned.devices == ["NPU"]
    assert planned.main["cost"] == planned.ops[0]["cost"]["NPU"]
    assert planned.main["baselines"]["cpu_only"] == pytest.approx(planned.ops[0]["cost"]["CPU"] + 3000)


def test_start_up_is_spread_over_the_runs(tmp_path):
    startup = {"per_partition": 1e6, "per_op": 1e3}
    free = plan_on_npu(tmp_path, three_convs(), startup=startup)
    many = plan_on_npu(tmp_path, three_convs(), "--expected-runs=1000", startup=startup)
    assert many.main["cost"] == pytest.approx(free.main["cost"] + 1003)
    assert plan_on_npu(tmp_path, three_convs(), "--expected-runs=1", startup=startup).devices == ["CPU"] * 3


def test_a_loop_is_priced_with_its_body_and_a_branch_with_its_dearer_side(tmp_path):
    few, many = (plan_on_npu(tmp_path, LOOP, f"--trip-count={trips}") for trips in (1, 11))
    costs = {subgraph["name"]: subgraph["cost"] for subgraph in few.plan["subgraphs"]}
    assert many.main["cost"] - few.main["cost"] == pytest.approx(10 * (costs["main_cond"] + costs["main_body"]))
    assert costs["main_body"] > costs["main_else_branch"] > costs["main_then_branch"]
    assert "Loops are priced at 11 trips" in many.summary


def counting_from(start, limit, step, test):
    text = LOOP.replace("dense<0>", f"dense<{start}> ").replace("dense<3>", f"dense<{limit}> ")
    return text.replace("dense<1> :", f"dense<{step}> :").replace("tfl.less", f"tfl.{test}")


@pytest.mark.parametrize(
    ("text", "trips", "is_assumed"),
    [
        (LOOP, 3, False),
        (counting_from(2, 300, 7, "less"), 43, False),
        (counting_from(0, 6, 2, "less_equal"), 4, False),
        (counting_from(20, 5, -1, "greater"), 15, False),
        (counting_from(20, 5, 1, "greater_equal").replace("tfl.add %i", "tfl.sub %i"), 16, False),
        (counting_from(9, 3, 1, "less"), 0, False),
        (counting_from(0, 3, -1, "less"), 10, True),
        (LOOP.replace("tfl.add %i", "tfl.mul %i"), 10, True),
        (
            LOOP.replace("%flag: tensor<i1>", "%flag: tensor<i1>, %n: tensor<i32>").replace("%i, %three", "%i, %n"),
            10,
            True,
        ),
        (LOOP.replace('"tfl.yield"(%go)', '%on = tfl.logical_and %go, %go : tensor<i1>\n"tfl.yield"(%on)'), 3, False),
        (LOOP.replace('"tfl.yield"(%go)', '%on = tfl.logical_and %go, %flag : tensor<i1>\n"tfl.yield"(%on)'), 10, True),
    ],
)
def test_a_counter_gives_the_trip_count(tmp_path, text, trips, is_assumed):
    planned = plan_on_npu(tmp_path, text)
    assert planned.main["cost"] == plan_on_npu(tmp_path, text, f"--trip-count={trips}").main["cost"]
    assert ("Loops are priced at 10 trips" in planned.summary) == is_assumed


def test_control_flow_runs_as_it_did_after_planning_and_after_text(tmp_path):
    model = compile_mlir(tmp_path, LOOP)
    flags = f"--hardware-config={npu_config(tmp_path, launch=0)}", "--device-specs=NPU"
    planned, plan = partition(model, tmp_path, *flags)
    assert any(p["device"] == "NPU" for s in plan["subgraphs"][1:] for p in s["partitions"])
    raised = compile_mlir(tmp_path, tac_opt(model, *flags, "-o", "-").stdout, "raised")
    for seed in range(4):
        assert_same_results(model, planned, tolerance=0, seed=seed)
        assert_same_results(model, raised, tolerance=0, seed=seed)
