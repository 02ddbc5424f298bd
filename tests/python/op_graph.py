"""Writing graphs of tfl ops as MLIR text, for tests that make up their models."""

from dataclasses import dataclass, replace

import numpy as np

from litert_support import sample

STORAGE = {"f32": np.float32, "f16": np.float16, "i1": np.bool_, "i32": np.int32, "i64": np.int64}
STORAGE |= {"i8": np.int8, "u8": np.uint8, "i16": np.int16}


def quantized(storage, scale, zero_point=0):
    """An element type; a list of scales runs along dimension 0."""
    if isinstance(scale, list):
        return f"!quant.uniform<{storage}:f32:0, {{{','.join(f'{s:.9e}' for s in scale)}}}>"
    return f"!quant.uniform<{storage}:f32, {scale:.9e}:{zero_point}>"


def storage_of(element):
    return element.removeprefix("!quant.uniform<").split(":")[0]


@dataclass(frozen=True)
class Tensor:
    """A size of -1 is dynamic."""

    shape: tuple
    element: str
    name: str = ""

    @property
    def type(self):
        return "tensor<" + "".join(f"{size}x".replace("-1", "?") for size in self.shape) + self.element + ">"

    def shaped(self, shape):
        return replace(self, shape=tuple(shape))


def attribute(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value if value.startswith("#") else f'"{value}"'
    if isinstance(value, list):
        return str(value)
    return f"{value:e} : f32" if isinstance(value, float) else f"{value} : i32"


class Graph:
    """Every result that no op reads is an output."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.inputs, self.outputs, self.lines = [], [], []
        self.fed = {}

    def input(self, shape, element="f32", values=None):
        if values is not None:
            self.fed[len(self.inputs)] = np.asarray(values, STORAGE[element])
        self.inputs.append(Tensor(tuple(shape), element, f"%arg{len(self.inputs)}"))
        return self.inputs[-1]

    def constant(self, values, element="i32"):
        storage = storage_of(element)
        array = np.asarray(values, STORAGE[storage])
        tensor = Tensor(array.shape, element, f"%c{len(self.lines)}")
        stored = Tensor(array.shape, storage.replace("u8", "ui8"))
        value = f'value = dense<"0x{array.tobytes().hex()}"> : {stored.type}'
        if storage == element:
            self.lines.append(f'{tensor.name} = "tfl.pseudo_const"() {{{value}}} : () -> {tensor.type}')
        else:
            options = f"qtype = {tensor.type}, {value}"
            self.lines.append(f'{tensor.name} = "tfl.pseudo_qconst"() {{{options}}} : () -> {tensor.type}')
        return tensor

    def weights(self, shape, element="f32"):
        values = sample(tuple(shape), STORAGE[storage_of(element)], self.rng)
        return self.constant(np.maximum(values, -127) if values.dtype == np.int8 else values, element)

    def op(self, kind, operands, results, **options):
        """`results` is a tensor, or a list of them, that gives the types."""
        several = isinstance(results, list)
        named = [replace(r, name=f"%v{len(self.lines)}_{i}") for i, r in enumerate(results if several else [results])]
        self.lines.append(
            f'{", ".join(r.name for r in named)} = "tfl.{kind}"({", ".join(o.name for o in operands)})'
            f" {{{', '.join(f'{key} = {attribute(value)}' for key, value in options.items())}}}"
            f" : ({', '.join(o.type for o in operands)}) -> ({', '.join(r.type for r in named)})"
        )
        self.outputs = [output for output in self.outputs if output not in operands] + named
        return named if several else named[0]

    def text(self):
        arguments = ", ".join(f"{tensor.name}: {tensor.type}" for tensor in self.inputs)
        types = ", ".join(tensor.type for tensor in self.outputs)
        end = f"return {', '.join(tensor.name for tensor in self.outputs)} : {types}"
        return "\n".join([f"func.func @main({arguments}) -> ({types}) {{", *self.lines, end, "}"])
