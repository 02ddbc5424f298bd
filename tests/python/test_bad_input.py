"""Bad input and bad luck: exit 1, the cause, and the old output whole."""

import resource
import signal
import subprocess

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from litert_support import BIN, ROOT, tac_opt
from tflite_support import Op, add_buffer, diamond, encode, float_tensor, load, make, operator, operator_code, save


def refusal(source, *flags):
    output = source.with_name("out.tflite")
    output.write_bytes(b"precious")
    message = tac_opt(source, "--device-specs=GPU", "-o", output, *flags, status=1).stderr
    assert output.read_bytes() == b"precious"
    assert not list(source.parent.glob(".tac-*"))
    return message


def set_op(index, **fields):
    return lambda model: vars(model.subgraphs[0].operators[index]).update(fields)


def set_tensor(index, **fields):
    return lambda model: vars(model.subgraphs[0].tensors[index]).update(fields)


def call_subgraph(index):
    def change(model):
        model.operatorCodes.append(operator_code(Op.CALL_ONCE))
        options = make(schema.CallOnceOptionsT, initSubgraphIndex=index)
        call = operator(4, [], [], builtinOptionsType=schema.BuiltinOptions.CallOnceOptions, builtinOptions=options)
        model.subgraphs[0].operators.append(call)

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (set_op(1, inputs=[70]), "subgraph 0: op 1: tensor 70 is out of range: there are 7"),
        (set_op(1, opcodeIndex=9), "op 1: operator code 9 is out of range"),
        (set_op(0, inputs=[3]), "op 0: it reads tensor 3 before op 2 has produced it: the ops form a cycle"),
        (set_op(1, outputs=[1]), "tensor 1 has two producers: ops 0 and 1"),
        (set_op(3, inputs=[3]), "ADD has 1 inputs"),
        (set_tensor(6, buffer=5), "tensor 6: buffer 5 is out of range"),
        (set_tensor(6, shape=[5]), "tensor 6 needs 20 bytes, but its buffer has 16"),
        (set_tensor(1, shape=[2**31 - 1] * 3), "overflows"),
        (set_tensor(1, shape=[-7]), "a dimension of -7"),
        (set_tensor(1, shape=[1] * 65), "its rank is 65; the limit is 64"),
        (lambda model: vars(model.buffers[1]).update(offset=1 << 40, size=16), "cut off"),
        (lambda model: model.subgraphs.clear(), "has no subgraph"),
        (call_subgraph(0), "'main' is recursive"),
        (call_subgraph(3), "out of range"),
    ],
)
def test_a_malformed_model(tmp_path, change, message):
    model = diamond()
    change(model)
    stderr = refusal(save(model, tmp_path / "bad.tflite"))
    assert "bad.tflite: " in stderr
    assert message in stderr


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("empty.tflite", b"", "the file is empty"),
        ("cut.tflite", encode(diamond())[:300], "cut off or corrupt"),
        ("pointer.tflite", b"version https://git-lfs.github.com/spec/v1\n", "not a .tflite model"),
        ("model.onnx", b"\x08\x07\x12\x00pytorch", "not a .tflite model"),
        ("typo.mlir", b"func.func @main() {\n  retrun\n}", "typo.mlir:2:3: "),
        ("deep.mlir", b"module attributes {a = " + b"[" * 100_000, "brackets nest more than 256 deep"),
    ],
)
def test_a_foreign_file(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    assert message in refusal(tmp_path / name)


def test_a_missing_file_an_unknown_device_and_an_output_that_cannot_be_written(tmp_path):
    assert "absent.tflite: cannot read: No such file" in refusal(tmp_path / "absent.tflite")
    source = save(diamond(), tmp_path / "in.tflite")
    assert "unknown device 'TPU'; pixel4 has GPU, DSP, NNAPI, CPU" in refusal(source, "--device-specs=tpu")
    assert "plan.json: cannot write" in refusal(source, f"--plan={tmp_path / 'absent/plan.json'}")
    assert "two different outputs" in refusal(source, f"--plan={tmp_path / 'out.tflite'}")
    assert "must end in .tflite" in tac_opt(source, "-o", tmp_path / "out.onnx", status=1).stderr


def large_model(folder):
    model = diamond()
    model.subgraphs[0].tensors.append(float_tensor("large", [1 << 22], buffer=add_buffer(model, bytes(1 << 24))))
    return save(model, folder / "large.tflite")


def test_a_full_disk_leaves_the_old_output(tmp_path):
    source, output = large_model(tmp_path), tmp_path / "out.tflite"
    output.write_bytes(b"precious")
    done = subprocess.run(
        [BIN / "tac-opt", source, "-o", output],
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert (done.returncode, output.read_bytes()) == (1, b"precious")
    assert "out.tflite: cannot write: File too large" in done.stderr
    assert not list(tmp_path.glob(".tac-*"))


def test_a_kill_leaves_the_old_output_or_the_whole_new_one(tmp_path):
    source, output = large_model(tmp_path), tmp_path / "out.tflite"
    output.write_bytes(b"precious")
    with subprocess.Popen([BIN / "tac-opt", source, "-o", output]) as process:
        while process.poll() is None and not list(tmp_path.glob(".tac-*")):
            pass
        process.send_signal(signal.SIGKILL)
    assert output.read_bytes() == b"precious" or len(load(output).buffers[2].data) == 1 << 24


def test_a_closed_pipe_is_an_error():
    command = [BIN / "tac-opt", "--device-specs=GPU", "--quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write((ROOT / "examples/demo/demo.mlir").read_bytes())
        process.stdin.close()
        assert b"cannot write: Broken pipe" in process.stderr.read()
    assert process.returncode == 1


def test_the_output_may_be_the_input_or_a_link_and_keeps_its_mode(tmp_path):
    source = save(diamond(), tmp_path / "in.tflite")
    source.chmod(0o600)
    (tmp_path / "link.tflite").symlink_to(source)
    tac_opt(source, "--device-specs=GPU", "-o", tmp_path / "link.tflite")
    assert (tmp_path / "link.tflite").is_symlink()
    assert source.stat().st_mode & 0o777 == 0o600
    np.testing.assert_array_equal(load(source).buffers[1].data, diamond().buffers[1].data)


def test_names_never_act_as_terminal_escapes(tmp_path):
    model = diamond()
    model.subgraphs[0].name = b"\x1b[2Jmain\xff"
    model.operatorCodes[1] = operator_code(Op.CUSTOM, customCode="\x1b]0;title\x07\u202e")
    source = save(model, tmp_path / "in.tflite")
    shown = tac_opt(source, "--device-specs=GPU").stdout
    shown += tac_opt(source, "--device-specs=GPU", "--pin=GPU=1", status=1).stderr
    assert "\\x1B[2Jmain\\xFF" in shown
    assert not {"\x1b", "\x07", "\u202e"} & set(shown)


def test_help_shows_our_options_only():
    lines = tac_opt("--help").stdout.splitlines()
    assert any("--device-specs" in line for line in lines)
    assert len(lines) < 90
