"""--explain, --blockers, --node-data, --list-hardware and the limits for CI."""

import json

import pytest

from chain_support import chain, npu_flags
from litert_support import compile_mlir, tac_opt


@pytest.fixture
def ask(tmp_path):
    """Plans TANH, EXP, TANH: 40 us on the NPU, 100 on the CPU, and 40 on the NPU."""
    model = compile_mlir(tmp_path, chain(["tanh", "exp", "tanh"], [b"first", b"a\x1b[2Jb", b"last"]))
    return lambda *flags, status=0: tac_opt(model, *npu_flags(tmp_path), "--quiet", *flags, status=status)


def test_an_unsupported_op_gets_its_rule_and_what_it_costs(ask):
    text = ask("--explain=1").stdout
    assert "EXP, op 1 'a\\x1B[2Jb', runs on the CPU in partition 1 of main" in text
    assert "unsupported: EXP: npu.json has no such op" in text
    assert "If it ran there, the plan takes 60.0 us (-120.0 us) in 1 partition" in text
    assert "compute -90.0 us, transfer +0.0 us, launch -30.0 us" in text


def test_a_dearer_device_gets_the_cost_of_forcing(ask):
    text = ask("--explain=last").stdout
    assert "supported, but dearer" in text
    assert "Forced there, the plan takes 240.0 us (+60.0 us) in 2 partitions" in text


def test_a_pin_is_named(ask):
    text = ask("--pin=CPU=2", "--explain=2", "--blockers").stdout
    assert "excluded: TANH: pinned by 'pin CPU=2'" in text
    assert "60.0 us (25.0%), leaving 3 partitions\n       Your constraint, op 2: TANH: pinned" in text


def test_a_limit_is_named(ask):
    text = ask("--max-partitions=NPU=1", "--explain=TANH").stdout
    assert "over a limit: NPU may have at most 1 partition" in text
    assert "Without the limits, a plan with it there takes 180.0 us (-60.0 us)" in text


def test_blockers_are_priced(ask):
    assert "1.  120.0 us (66.7%), leaving 1 partition\n       NPU, op 1: EXP: npu.json" in ask("--blockers").stdout


def test_an_unknown_op_is_an_error(ask):
    assert "--explain=lasd: no op has that type" in ask("--explain=lasd", status=1).stderr


def test_limits_for_ci(ask):
    ask("--fail-above-time=0.181ms", "--fail-above-partitions=3")
    assert "predicted to take 180.0 us" in ask("--fail-above-time=179us", status=1).stderr
    assert "main has 3 partitions" in ask("--fail-above-partitions=2", status=1).stderr
    assert "expected a time" in ask("--fail-above-time=179", status=1).stderr


def test_node_data_is_keyed_by_indices_in_the_input(tmp_path):
    # Op 0 unpacks weights, so that the plan's first op is the file's second.
    model = compile_mlir(
        tmp_path,
        """func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
          %half = "tfl.pseudo_const"() {value = dense<1.0> : tensor<8xf16>} : () -> tensor<8xf16>
          %w = "tfl.dequantize"(%half) : (tensor<8xf16>) -> tensor<8xf32>
          %0 = tfl.add %x, %w {fused_activation_function = "NONE"} : tensor<8xf32>
          %1 = "tfl.tanh"(%0) : (tensor<8xf32>) -> tensor<8xf32>
          return %1 : tensor<8xf32>
        }""",
    )
    tac_opt(model, *npu_flags(tmp_path), f"--node-data={tmp_path}/nodes.json")
    results = json.loads((tmp_path / "nodes.json").read_text())["results"]
    assert {key: node["value"] for key, node in results.items()} == {"1": "CPU #0", "2": "NPU #1"}
    assert results["1"]["bgColor"] != results["2"]["bgColor"]


def test_node_data_names_each_of_several_graphs(tmp_path):
    model = compile_mlir(tmp_path, chain(["tanh"]) + chain(["exp"], function="other"))
    data = json.loads(tac_opt(model, *npu_flags(tmp_path), "--quiet", "--node-data=-").stdout)
    assert {name: graph["results"]["0"]["value"] for name, graph in data.items()} == {
        "main": "NPU #0",
        "other": "CPU #0",
    }


def test_hardware_is_listed(tmp_path):
    text = tac_opt("--list-hardware", npu_flags(tmp_path)[0]).stdout
    for expected in ["devices: GPU, DSP, NNAPI, CPU", "3med", "hexagon", "Rewrites", "launch 30.0 us"]:
        assert expected in text
