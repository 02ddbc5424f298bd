"""What a .tflite file holds survives reading, planning and writing."""

import copy
import mmap
import struct
import subprocess
import zipfile

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from graphs import Planned, npu_config
from litert_support import BIN, assert_same_results, tac_opt
from tflite_support import (
    Op,
    add_buffer,
    add_metadata,
    diamond,
    encode,
    float_tensor,
    load,
    make,
    metadata,
    op_names,
    operator_code,
    save,
    stored_plan,
)


@pytest.fixture
def flags(tmp_path):
    """Under these, ROUND runs first on the CPU and all else in one partition."""
    config = npu_config(tmp_path, deny=["ROUND"], speedup=1000, launch=0.5)
    return f"--hardware-config={config}", "--device-specs=NPU,CPU", "--no-rewrites"


def planned(source, flags, name="out.tflite"):
    tac_opt(source, *flags, "-o", source.with_name(name))
    return source.with_name(name)


def signature(key, subgraph):
    ends = [[make(schema.TensorMapT, name=name, tensorIndex=index)] for name, index in (("x", 0), ("y", 5))]
    return make(schema.SignatureDefT, signatureKey=key, subgraphIndex=subgraph, inputs=ends[0], outputs=ends[1])


def test_ops_are_written_in_plan_order_with_the_plan(tmp_path, flags):
    source = save(diamond(), tmp_path / "in.tflite")
    result = planned(source, flags)
    assert op_names(load(result)) == ["round", "abs", "tanh", "shifted", "y"]
    partitions = stored_plan(result)["subgraphs"][0]["partitions"]
    assert [(p["device"], p["first_op"], p["op_count"]) for p in partitions] == [("CPU", 0, 1), ("NPU", 1, 4)]
    assert_same_results(source, result, tolerance=0)
    assert planned(source, flags, "again.tflite").read_bytes() == result.read_bytes()


def test_case10_signatures_metadata_and_labels_survive_and_a_second_run_replaces_the_plan(tmp_path, flags):
    model = diamond()
    model.subgraphs.append(copy.deepcopy(model.subgraphs[0]))
    model.signatureDefs = [signature("second", 1), signature("first", 0)]
    add_metadata(model, "TFLITE_METADATA", b"about the model")
    add_metadata(model, "vendor.notes", b"\0\1\2")
    source = save(model, tmp_path / "in.tflite")
    with zipfile.ZipFile(source, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
    first = planned(source, flags)
    second = planned(first, flags, "second.tflite")
    tac_opt(source, "-o", tmp_path / "text.mlir")
    from_text = planned(tmp_path / "text.mlir", flags, "from-text.tflite")

    for result in (first, second, from_text):
        assert sorted(metadata(load(result)).items())[::2] == [
            ("TFLITE_METADATA", b"about the model"),
            ("vendor.notes", b"\0\1\2"),
        ]
        assert {s.signatureKey: s.subgraphIndex for s in load(result).signatureDefs} == {b"first": 0, b"second": 1}
        with zipfile.ZipFile(result) as archive:
            assert archive.read("labels.txt") == b"cat\ndog\n"
        (directory,) = struct.unpack("<I", result.read_bytes()[-6:-2])
        assert result.read_bytes()[directory : directory + 4] == b"PK\1\2"
        assert_same_results(source, result, tolerance=0)
    assert second.stat().st_size == first.stat().st_size
    tac_opt(second, "--device-specs=CPU", "-o", second)
    assert [p["device"] for p in stored_plan(second)["subgraphs"][0]["partitions"]] == ["CPU"]
    assert len(load(second).metadata) == 3


def test_control_edges_hold_and_are_renumbered(tmp_path, flags):
    model = diamond()
    add_metadata(model, "model_control_dependencies", bytes([1, 1, 1, 2 * 1, 2 * 3]))
    source = save(model, tmp_path / "in.tflite")
    assert Planned(tmp_path, source, *flags).ops[3]["after"] == [1]
    assert metadata(load(planned(source, flags)))["model_control_dependencies"] == bytes([1, 1, 1, 2 * 0, 2 * 3])


def test_a_memory_plan_is_kept_only_while_it_fits(tmp_path, flags):
    model = diamond()
    add_metadata(model, "OfflineMemoryAllocation", struct.pack("<10i", 1, 0, 7, *[-1] * 7))
    source = save(model, tmp_path / "in.tflite")
    assert "OfflineMemoryAllocation" in metadata(load(planned(source, ["--device-specs=CPU"])))
    done = tac_opt(source, *flags, "-o", tmp_path / "out.tflite")
    assert "dropped the metadata 'OfflineMemoryAllocation'" in done.stderr
    assert "OfflineMemoryAllocation" not in metadata(load(tmp_path / "out.tflite"))


class FutureOptions:
    """An options table with a vector in a slot that no table has yet."""

    def Pack(self, builder):
        vector = builder.CreateNumpyVector(np.array([11, 22, 33], np.int64))
        builder.StartObject(10)
        builder.PrependUOffsetTRelativeSlot(9, vector, 0)
        return builder.EndObject()


def future_vector(path, op):
    table = schema.Model.GetRootAs(path.read_bytes(), 0).Subgraphs(0).Operators(op).BuiltinOptions()
    return list(table.GetVectorAsNumpy(flatbuffers.number_types.Int64Flags, table.Offset(4 + 2 * 9)))


@pytest.mark.parametrize("newer", ["op", "option", "type", "activation"])
def test_what_is_newer_than_we_know_stays_on_the_cpu_unchanged(tmp_path, flags, newer):
    model = diamond()
    last = model.subgraphs[0].operators[4]
    last.builtinOptionsType = schema.BuiltinOptions.AddOptions
    last.builtinOptions = make(schema.AddOptionsT, fusedActivationFunction=77 * (newer == "activation"))
    if newer == "op":
        model.operatorCodes.append(operator_code(900, version=4))
        last.opcodeIndex, last.builtinOptionsType = 4, 250
    if newer in ("op", "option"):
        last.builtinOptions = FutureOptions()
    if newer == "type":
        model.subgraphs[0].tensors[5].type = 99
    source = save(model, tmp_path / "in.tflite")

    assert Planned(tmp_path, source, *flags).ops[4]["cost"].keys() == {"CPU"}
    first = planned(source, flags)
    second = planned(first, flags, "second.tflite")
    assert second.stat().st_size <= first.stat().st_size
    for result in (first, second):
        root = schema.Model.GetRootAs(result.read_bytes(), 0)
        assert bytes(root.Buffers(1).DataAsNumpy()) == bytes(model.buffers[1].data)
        assert root.Subgraphs(0).Operators(4).BuiltinOptionsType() == last.builtinOptionsType
        assert root.Subgraphs(0).Tensors(5).Type() == model.subgraphs[0].tensors[5].type
        if newer in ("op", "option"):
            assert future_vector(result, 4) == [11, 22, 33]
        if newer == "activation":
            assert load(result).subgraphs[0].operators[4].builtinOptions.fusedActivationFunction == 77

    assert "text does not carry" in tac_opt(source, "-o", tmp_path / "text.mlir").stderr
    tac_opt(tmp_path / "text.mlir", "-o", tmp_path / "damaged.tflite", status=1)


def test_quantisation_that_mlir_refuses_survives_also_as_text(tmp_path, flags):
    model = diamond()
    odd = make(schema.QuantizationParametersT, scale=[0.0, 0.5, 1.0, 2.0], zeroPoint=[0] * 4, quantizedDimension=3)
    bias = float_tensor(
        "bias", [4], type=schema.TensorType.INT64, quantization=odd, buffer=add_buffer(model, bytes(32))
    )
    model.subgraphs[0].tensors.append(bias)
    model.subgraphs[0].outputs.append(7)
    source = save(model, tmp_path / "in.tflite")
    tac_opt(source, "-o", tmp_path / "text.mlir")
    for result in (planned(source, flags), planned(tmp_path / "text.mlir", flags, "from-text.tflite")):
        graph = load(result).subgraphs[0]
        kept = graph.tensors[graph.outputs[1]].quantization
        assert (list(kept.scale), kept.quantizedDimension) == (odd.scale, 3)


def test_data_at_file_offsets_moves_with_them(tmp_path, flags):
    model = diamond()
    weights = bytes(model.buffers[1].data)
    model.buffers[1] = make(schema.BufferT, offset=4096, size=len(weights))
    model.operatorCodes += [operator_code(Op.CUSTOM, customCode=name) for name in ("DISPATCH_OP", "Large")]
    builder = flexbuffers.Builder()
    with builder.Map():
        for key, value in (("bytecode_offset", 8192), ("bytecode_size", 8)):
            builder.Key(key)
            builder.UInt(value, byte_width=8)
    ops = model.subgraphs[0].operators
    vars(ops[0]).update(opcodeIndex=4, customOptions=list(builder.Finish()))
    vars(ops[2]).update(opcodeIndex=5, largeCustomOptionsOffset=6000, largeCustomOptionsSize=7)
    source = tmp_path / "in.tflite"
    source.write_bytes(
        ((encode(model).ljust(4096, b"\0") + weights).ljust(6000, b"\0") + b"options").ljust(8192, b"\0")
    )
    source.write_bytes(source.read_bytes() + b"bytecode" + b"signed")

    result = planned(source, flags)
    raw, written = result.read_bytes(), load(result)
    by_code = {op.opcodeIndex: op for op in written.subgraphs[0].operators}
    assert raw[written.buffers[1].offset :].startswith(weights)
    assert raw[by_code[5].largeCustomOptionsOffset :].startswith(b"options")
    bytecode = flexbuffers.Loads(bytes(by_code[4].customOptions))["bytecode_offset"]
    assert raw[bytecode:].startswith(b"bytecode")
    assert bytecode % 4096 == 0
    assert raw.endswith(b"signed")


def test_a_file_past_2_gb_streams_through(tmp_path):
    model = diamond()
    size = 9 << 28
    model.buffers.append(make(schema.BufferT, offset=4096, size=size))
    model.subgraphs[0].tensors.append(float_tensor("huge", (9, 1 << 26), buffer=2))
    source, result = save(model, tmp_path / "in.tflite"), tmp_path / "out.tflite"
    with source.open("r+b") as file:
        file.seek(4096 + size - 4)
        file.write(b"last")
    with zipfile.ZipFile(source, "a") as archive:
        archive.writestr("labels.txt", "cat")
    try:
        tac_opt(source, "--device-specs=GPU", "-o", result)
        with result.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as raw:
            buffer = schema.Model.GetRootAs(raw[: 1 << 16], 0).Buffers(2)
            assert raw[buffer.Offset() + size - 4 : buffer.Offset() + size] == b"last"
            (directory,) = struct.unpack("<Q", raw[-50:-42])
            assert raw[directory : directory + 4] == b"PK\1\2"
        with zipfile.ZipFile(result) as archive:
            assert archive.read("labels.txt") == b"cat"
    finally:
        result.unlink(missing_ok=True)


def test_runtime_metadata_agrees_with_the_written_model(tmp_path, flags):
    source, result = save(diamond(), tmp_path / "in.tflite"), tmp_path / "out.tflite"
    command = [BIN / "tac-translate", source, "-o", result, *flags, "-export-runtime-metadata"]
    subprocess.run(command, check=True)
    raw = (tmp_path / "out.tflite.rtmeta").read_bytes()

    def children(table, slot):
        start, count = table.Vector(table.Offset(slot)), table.VectorLen(table.Offset(slot))
        return [flatbuffers.Table(raw, table.Indirect(start + 4 * i)) for i in range(count)]

    root = flatbuffers.Table(raw, struct.unpack_from("<I", raw)[0])
    hardwares = flatbuffers.Table(raw, root.Indirect(root.Pos + root.Offset(4)))
    names = [hardwares.String(hardwares.Vector(hardwares.Offset(4)) + 4 * i) for i in range(2)]
    ops = children(children(root, 6)[0], 4)
    assert [op.GetSlot(4, 0, flatbuffers.number_types.Int32Flags) for op in ops] == list(range(5))
    assert [names[op.GetSlot(6, 0, flatbuffers.number_types.Uint8Flags)] for op in ops] == [b"CPU"] + [b"NPU"] * 4
    costs = ops[0].GetVectorAsNumpy(flatbuffers.number_types.Float32Flags, ops[0].Offset(8))
    assert costs[names.index(b"NPU")] == -1
    assert costs[names.index(b"CPU")] > 0


def test_blockwise_scales_survive_also_as_text(tmp_path, flags):
    model = diamond()
    tensors, scales = model.subgraphs[0].tensors, np.array([0.5, 2], np.float16).tobytes()
    tensors.append(float_tensor("scales", [2], type=schema.TensorType.FLOAT16, buffer=add_buffer(model, scales)))
    details = make(schema.BlockwiseQuantizationT, scales=7, zeroPoints=-1, blockSize=2)
    tensors[6].quantization = make(schema.QuantizationParametersT, detailsType=2, details=details)
    tensors[6].type = schema.TensorType.INT8
    source = save(model, tmp_path / "in.tflite")
    tac_opt(source, "-o", tmp_path / "text.mlir")
    for result in (planned(source, flags), planned(tmp_path / "text.mlir", flags, "from-text.tflite")):
        written = load(result)
        tensors = written.subgraphs[0].tensors
        kept = next(t for t in tensors if t.name == b"weights").quantization.details
        assert (kept.blockSize, kept.zeroPoints) == (2, -1)
        assert bytes(written.buffers[tensors[kept.scales].buffer].data) == scales


def test_newer_fields_of_tables_that_must_change_survive(tmp_path, flags, monkeypatch):
    def end_with_new_fields(builder):
        builder.current_vtable += [0, 0, 0]
        builder.PrependInt32Slot(6, 12345, 0)
        builder.PrependUOffsetTRelativeSlot(8, builder.CreateSharedString("new"), 0)
        builder.PrependInt8Slot(7, 7, 0)
        return builder.EndObject()

    def start_after_the_string(builder):
        builder.CreateSharedString("new")
        builder.StartObject(6)

    monkeypatch.setattr(schema, "SubGraphStart", start_after_the_string)
    monkeypatch.setattr(schema, "SubGraphEnd", end_with_new_fields)
    result = planned(save(diamond(), tmp_path / "in.tflite"), flags)
    table = schema.Model.GetRootAs(result.read_bytes(), 0).Subgraphs(0)._tab
    assert op_names(load(result))[0] == "round"
    assert table.GetSlot(16, 0, flatbuffers.number_types.Int32Flags) == 12345
    assert table.GetSlot(18, 0, flatbuffers.number_types.Int8Flags) == 7
    assert table.String(table.Pos + table.Offset(20)) == b"new"
