"""Small graphs as MLIR text, and small profiles to plan them with."""

import json
from pathlib import Path

from litert_support import tac_opt

HEAVY = (1, 64, 64, 64)
WINDOW = {"padding": "SAME", "stride_h": 1, "stride_w": 1, "fused_activation_function": "NONE"}
NO_ACTIVATION = {"fused_activation_function": "NONE"}
INT8 = "!quant.uniform<i8:f32, 0.5>"


def tensor(shape, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def attribute(value):
    if isinstance(value, bool | str):
        return json.dumps(value)
    return f"{value} : {'i32' if isinstance(value, int) else 'f32'}"


class Graph:
    """A value is a pair of its name and its type."""

    def __init__(self):
        self.arguments, self.lines = [], []

    def input(self, shape, element="f32", name=None):
        value = (f"%in{len(self.arguments)}", tensor(shape, element))
        self.arguments.append(f'{value[0]}: {value[1]} loc("{name or value[0][1:]}")')
        return value

    def emit(self, op, operands, result, attributes, name=None):
        value = f"%v{len(self.lines)}"
        names, types = (", ".join(operand[i] for operand in operands) for i in (0, 1))
        self.lines.append(
            f'{value} = "{op}"({names}) {{{attributes}}} : ({types}) -> {result} loc("{name or value[1:]}")'
        )
        return value, result

    def op(self, op, *operands, result=None, name=None, **options):
        attributes = ", ".join(f"{key} = {attribute(value)}" for key, value in options.items())
        return self.emit(f"tfl.{op}", operands, result or operands[0][1], attributes, name)

    def constant(self, value, shape, element="f32"):
        stored = tensor(shape, "i8" if element == INT8 else element)
        op = "tfl.pseudo_qconst" if element == INT8 else "tfl.pseudo_const"
        return self.emit(op, [], tensor(shape, element), f"value = dense<{value}> : {stored}")

    def ints(self, values):
        return self.constant(list(values), [len(values)], "i32")

    def none(self):
        return self.emit("tfl.no_value", [], "none", "value")

    def heavy_conv(self, x, weights=None, name=None):
        weights = weights or self.constant(0.01, (64, 3, 3, 64))
        bias = self.constant(0.5, [64])
        return self.op("conv_2d", x, weights, bias, name=name, dilation_h_factor=1, dilation_w_factor=1, **WINDOW)

    def dense(self, x, size_in, size_out, element="f32"):
        weights = self.constant(1 if element == INT8 else 0.01, (size_out, size_in), element)
        options = {"keep_num_dims": False, "weights_format": "DEFAULT"} | NO_ACTIVATION
        return self.op("fully_connected", x, weights, self.none(), result=tensor((1, size_out), element), **options)

    def text(self, *outputs):
        names, types = (", ".join(output[i] for output in outputs) for i in (0, 1))
        body = "".join(f"  {line}\n" for line in self.lines)
        return f"func.func @main({', '.join(self.arguments)}) -> ({types}) {{\n{body}  return {names} : {types}\n}}\n"


def write_json(folder, name, document):
    path = Path(folder, name)
    path.write_text(json.dumps(document))
    return path


def npu_config(folder, **members):
    """A plain CPU and an NPU that is five times as fast, with `members` added."""
    cpu = {"latency": {"model": "roofline", "per_op": 1, "giga_ops_per_s": 10, "gigabytes_per_s": 10}}
    devices = {"CPU": cpu, "NPU": {"speedup": 5, "launch": 500} | members}
    return write_json(folder, "npu.json", {"version": 1, "devices": devices})


class Planned:
    """The plan of a model's first subgraph, and what tac-opt printed."""

    def __init__(self, folder, model, *flags):
        if isinstance(model, str):
            Path(folder, "graph.mlir").write_text(model)
            model = Path(folder, "graph.mlir")
        done = tac_opt(model, *flags, f"--plan={Path(folder, 'plan.json')}")
        self.summary = done.stderr if model.suffix == ".mlir" else done.stdout
        self.ir = done.stdout
        self.plan = json.loads(Path(folder, "plan.json").read_text())
        self.main = self.plan["subgraphs"][0]
        self.ops = self.main["ops"]
        self.partitions = [(p["device"], p["ops"]) for p in self.main["partitions"]]
        self.devices = [next(d for d, ops in self.partitions if i in ops) for i in range(len(self.ops))]


def plan_on_npu(folder, model, *flags, **members):
    return Planned(
        folder, model, f"--hardware-config={npu_config(folder, **members)}", "--device-specs=NPU,CPU", *flags
    )
