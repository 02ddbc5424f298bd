"""Building and reading .tflite files with LiteRT's own schema, apart from tac."""

import json

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

Op = schema.BuiltinOperator


def make(kind, **fields):
    table = kind()
    vars(table).update(fields)
    return table


def float_tensor(name, shape=(1, 4), **fields):
    return make(schema.TensorT, name=name, shape=list(shape), hasRank=True, **fields)


def operator(code, inputs, outputs, **fields):
    return make(schema.OperatorT, opcodeIndex=code, inputs=inputs, outputs=outputs, **fields)


def operator_code(code, **fields):
    return make(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=min(code, 127), **fields)


def add_buffer(model, data):
    model.buffers.append(make(schema.BufferT, data=np.frombuffer(data, np.uint8)))
    return len(model.buffers) - 1


def add_metadata(model, name, data):
    model.metadata = [*(model.metadata or []), make(schema.MetadataT, name=name, buffer=add_buffer(model, data))]


def diamond():
    """ABS, ROUND, TANH, ADD with weights, ADD. A plan that has only ROUND on the CPU must swap ops 1 and 2."""
    model = make(schema.ModelT, version=3, buffers=[schema.BufferT()])
    model.operatorCodes = [operator_code(code) for code in (Op.ABS, Op.ROUND, Op.TANH, Op.ADD)]
    tensors = [float_tensor(name) for name in ("x", "abs", "round", "tanh", "shifted", "y")]
    tensors.append(float_tensor("weights", buffer=add_buffer(model, np.arange(4, dtype="f").tobytes())))
    ops = [operator(0, [0], [1]), operator(1, [0], [2]), operator(2, [1], [3])]
    ops += [operator(3, [3, 6], [4]), operator(3, [2, 4], [5])]
    model.subgraphs = [make(schema.SubGraphT, name="main", tensors=tensors, inputs=[0], outputs=[5], operators=ops)]
    return model


def encode(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def save(model, path):
    path.write_bytes(encode(model))
    return path


def load(path):
    return schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)


def metadata(model):
    return {entry.name.decode(): bytes(model.buffers[entry.buffer].data) for entry in model.metadata or []}


def stored_plan(path):
    return json.loads(metadata(load(path))["tac.plan"])


def op_names(model, subgraph=0):
    graph = model.subgraphs[subgraph]
    return [graph.tensors[op.outputs[0]].name.decode() for op in graph.operators]
