"""Writing made-up models as MLIR text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from tac._api import convert

Shape: TypeAlias = Sequence[int]

NONE = "%none"
NO_ACTIVATION = 'fused_activation_function = "NONE"'


@dataclass(frozen=True)
class Element:
    stored: str
    quantized: str = ""


def quantized(bits: int, scale: float, zero_point: int = 0) -> Element:
    return Element(f"i{bits}", f"!quant.uniform<i{bits}:f32, {scale:.10e}:{zero_point}>")


def _unsigned(scale: float, zero_point: int = 128) -> Element:
    return Element("ui8", f"!quant.uniform<u8:f32, {scale:.10e}:{zero_point}>")


F32, I32, I64, BOOL = Element("f32"), Element("i32"), Element("i64"), Element("i1")
# MLIR's quantised types have at most 32 bits, so this one is the tensor's encoding.
_WIDE_BIAS = Element(
    "i64", f"i64, {{dimension = 0 : i32, scale = array<f32: {2**-19:.10e}>, zero_point = array<i64: 0>}}"
)


@dataclass(frozen=True)
class Precision:
    data: Element
    weights: Element
    bias: Element
    fraction: Element
    """Of results from 0 to 1, whose quantisation LiteRT prescribes."""


FLOAT, INTEGER = Precision(F32, F32, F32, F32), Precision(I32, I32, I32, I32)
INT8 = Precision(quantized(8, 2**-7), quantized(8, 2**-7), quantized(32, 2**-14), quantized(8, 2**-8, -128))
UINT8 = Precision(_unsigned(2**-7), _unsigned(2**-7, 120), INT8.bias, _unsigned(2**-8, 0))
INT16 = Precision(quantized(16, 2**-12), INT8.weights, _WIDE_BIAS, quantized(16, 2**-15))
INT4 = replace(INT8, weights=quantized(4, 2**-7))
HYBRID, HYBRID4 = replace(FLOAT, weights=INT8.weights), replace(FLOAT, weights=INT4.weights)


def tensor(shape: Shape, element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Graph:
    """A function under construction. Values are their names, and have the data type of `precision` by default."""

    def __init__(self) -> None:
        self.precision = FLOAT
        self._types = {NONE: "none"}
        self._lines = [f'{NONE} = "tfl.no_value"() {{value}} : () -> none']
        self._inputs: list[str] = []
        self._unread: list[str] = []

    def _new(self, shape: Shape, element: Element | None) -> str:
        name, element = f"%v{len(self._types)}", element or self.precision.data
        self._types[name] = tensor(shape, element.quantized or element.stored)
        return name

    def input(self, shape: Shape, element: Element | None = None) -> str:
        self._inputs.append(self._new(shape, element))
        return self._inputs[-1]

    def constant(self, shape: Shape, element: Element, value: object = None, variable: bool = False) -> str:
        name = self._new(shape, element)
        value = (0.01 if element == F32 else 1) if value is None else value
        op, quantization = ("qconst", f"qtype = {self._types[name]}, ") if element.quantized else ("const", "")
        attributes = f"{quantization}value = dense<{value}> : {tensor(shape, element.stored)}"
        mark = ", tfl.is_variable" if variable else ""
        self._lines.append(f'{name} = "tfl.pseudo_{op}"() {{{attributes}{mark}}} : () -> {self._types[name]}')
        return name

    def ints(self, *values: int) -> str:
        return self.constant([len(values)], I32, list(values))

    def scalar(self, value: int) -> str:
        return self.constant([], I32, value)

    def weights(self, *shape: int) -> str:
        return self.constant(shape, self.precision.weights)

    def bias(self, size: int) -> str:
        return self.constant([size], self.precision.bias)

    def op_with_results(
        self, op: str, operands: list[str], results: Sequence[tuple[Shape, Element | None]], options: str = ""
    ) -> list[str]:
        """RESULT in `options` stands for the first result's type."""
        names = [self._new(*result) for result in results]
        options = options.replace("RESULT", self._types[names[0]])
        signature = f"({self._types_of(operands)}) -> ({self._types_of(names)})"
        self._lines.append(f'{", ".join(names)} = "tfl.{op}"({", ".join(operands)}) {{{options}}} : {signature}')
        self._unread = [*(value for value in self._unread if value not in operands), *names]
        return names

    def op(self, op: str, operands: list[str], shape: Shape, options: str = "", element: Element | None = None) -> str:
        return self.op_with_results(op, operands, [(shape, element)], options)[0]

    def _types_of(self, values: Sequence[str]) -> str:
        return ", ".join(self._types[value] for value in values)

    def model(self) -> bytes:
        inputs = ", ".join(f"{name}: {self._types[name]}" for name in self._inputs)
        types = self._types_of(self._unread)
        end = f"return {', '.join(self._unread)} : {types}\n}}"
        return convert("\n".join([f"func.func @main({inputs}) -> ({types}) {{", *self._lines, end]).encode())
