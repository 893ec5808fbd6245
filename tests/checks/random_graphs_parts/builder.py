"""Builds a valid ONNX graph at random, by following each value's shape at a few bindings of the symbols."""

import itertools
import math
import operator
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import onnx
from onnx import helper, numpy_helper

BINDINGS = 3
OPSETS = [9, 10, 11, 12, 13, 13, 14, 17, 17, 18, 20, 21, 23, 24]
T = TypeVar("T")
Feeds = dict[str, np.ndarray]


@dataclass(frozen=True)
class Size:
    """A dimension at each binding. One that is equal at all of them may still be dynamic in the graph."""

    at: tuple[int, ...]

    @staticmethod
    def of(size: "Size | int") -> "Size":
        return size if isinstance(size, Size) else Size((size,) * BINDINGS)

    @property
    def fixed(self) -> bool:
        return len(set(self.at)) == 1

    def map(self, change: Callable[[int], int]) -> "Size":
        return Size(tuple(map(change, self.at)))

    def join(self, other: "Size | int", combine: Callable[[int, int], int]) -> "Size":
        return Size(tuple(map(combine, self.at, Size.of(other).at)))

    def __add__(self, other: "Size | int") -> "Size":
        return self.join(other, operator.add)

    def __mul__(self, other: "Size | int") -> "Size":
        return self.join(other, operator.mul)

    def __int__(self) -> int:
        return self.at[0]


ONE = Size.of(1)
Shape = Sequence[Size | int]


def product(sizes: Sequence[Size]) -> Size:
    return Size(tuple(math.prod(size.at[index] for size in sizes) for index in range(BINDINGS)))


def broadcast(a: Shape, b: Shape) -> list[Size]:
    pairs = itertools.zip_longest(reversed(a), reversed(b), fillvalue=1)
    return [Size.of(p).join(q, lambda x, y: y if x == 1 else x) for p, q in pairs][::-1]


@dataclass(eq=False)
class Value:
    name: str
    dtype: np.dtype[Any]
    shape: list[Size]
    # Its last digits may differ after a rewrite, so no step function may read it.
    rough: bool = False

    @property
    def rank(self) -> int:
        return len(self.shape)

    def declared(self) -> onnx.ValueInfoProto:
        element = helper.np_dtype_to_tensor_dtype(self.dtype)
        return helper.make_tensor_value_info(self.name, element, [None] * self.rank)


@dataclass
class Scope:
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    weights: list[onnx.TensorProto] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    constants: list[Value] = field(default_factory=list)


class Builder(random.Random):
    def __init__(self, seed: int, for_ir: bool = False) -> None:
        """IR has no inputs with defaults, and its runtime no large integers."""
        super().__init__(seed)
        self.for_ir = for_ir
        self.numbers = np.random.default_rng(seed)
        self.opset = self.choice(OPSETS)
        self.real = np.dtype(self.choices(["float32", "float64", "float16"], [16, 1, 2])[0])
        self.symbols = {
            name: Size((first, self.choice([1, 1, 1, 2, 4]), self.choice([0, 0, 1, 2, 3])))
            for name, first in zip("NMK", self.sample([2, 3, 4, 5, 6], 3), strict=True)
        }
        self.dynamic = self.choice([0.0, 0.3, 0.3, 0.6])
        self.scopes = [Scope()]
        self.inputs: list[onnx.ValueInfoProto] = []
        self.functions: list[onnx.FunctionProto] = []
        self.feeds: list[Feeds] = [{} for _ in range(BINDINGS)]
        # The bindings at which the graph breaks an assumption that docs/shapes.md states.
        self.excluded: set[int] = set()
        self.read: set[str] = set()
        self.counter = itertools.count()

    def chance(self, share: float = 0.5) -> bool:
        return self.random() < share

    def near(self, usual: T, *misses: T) -> T:
        """Mostly what a pass looks for, and sometimes what it must not take for that."""
        return self.choice(misses) if self.chance(0.12) else usual

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.counter)}"

    def size(self) -> Size:
        if self.chance(self.dynamic):
            return self.choice(list(self.symbols.values()))
        return Size.of(self.choices([0, 1, 2, 3, 4, 6, 8], [0.2, 5, 6, 5, 5, 2, 1])[0])

    def axis(self, axis: int, rank: int) -> int:
        return axis - rank if self.opset >= 11 and self.chance(0.4) else axis

    def draw(self, extents: Sequence[int], dtype: np.dtype[Any]) -> np.ndarray:
        if dtype.kind == "f":
            return np.asarray(self.numbers.standard_normal(extents)).astype(dtype)
        most = 2 if dtype.kind == "b" else self.choice([5, 5, 100, 100 if self.for_ir else 1 << 31])
        return np.asarray(self.numbers.integers(0 if most == 2 else -most, most, extents)).astype(dtype)

    def input(self, shape: Shape, dtype: Any = None, data: Sequence[Any] | None = None) -> Value:
        value = Value(self.name("x"), np.dtype(dtype or self.real), [Size.of(size) for size in shape])
        named = {size: name for name, size in self.symbols.items()}
        declared = [
            int(size) if size.fixed else None if self.chance(0.1) else named.get(size) for size in value.shape
        ]
        element = helper.np_dtype_to_tensor_dtype(value.dtype)
        self.inputs.append(helper.make_tensor_value_info(value.name, element, declared))
        for index, feeds in enumerate(self.feeds):
            drawn = self.draw([max(size.at[index], 0) for size in value.shape], value.dtype)
            feeds[value.name] = drawn if data is None else np.asarray(data[index], value.dtype)
        if data is None:
            self.scopes[0].values.append(value)
        return value

    def const(self, data: Any, dtype: Any = np.int64) -> Value:
        """An initializer or a Constant; rarely an input, which only happens to hold this."""
        array = np.asarray(data, dtype)
        if self.chance(0.015):
            return self.input(array.shape, dtype, [array] * BINDINGS)
        value = Value(self.name("c"), array.dtype, [Size.of(extent) for extent in array.shape])
        tensor = numpy_helper.from_array(array, value.name)
        if self.chance(0.25):
            self.scopes[-1].nodes.append(helper.make_node("Constant", [], [value.name], value=tensor))
        else:
            self.choice(self.scopes).weights.append(tensor)
        return value

    def weight(self, shape: Shape, dtype: Any, positive: bool = False) -> Value:
        """Of moderate size and not 0. It may be shared, be an input, or be a default that feeds override."""
        sizes, dtype = [Size.of(size) for size in shape], np.dtype(dtype)
        if not positive and (not all(size.fixed for size in sizes) or self.chance(0.04)):
            return self.input(sizes, dtype)
        alike = [c for scope in self.scopes for c in scope.constants if (c.shape, c.dtype) == (sizes, dtype)]
        if alike and not positive and self.chance(0.3):
            return self.choice(alike)
        extents = [int(size) for size in sizes]

        def drawn() -> np.ndarray:
            signs = 1 if positive else self.numbers.choice([-1, 1], extents)
            least, most = (0.4, 1.4) if dtype.kind == "f" else (1, 6)
            return np.asarray(self.numbers.uniform(least, most, extents) * signs).astype(dtype)

        if self.chance(0.03) and not self.for_ir:
            value = self.input(sizes, dtype, [drawn() for _ in range(BINDINGS)])
            self.scopes[0].weights.append(numpy_helper.from_array(drawn(), value.name))
            return value
        value = self.const(drawn(), dtype)
        self.scopes[-1].constants.append(value)
        return value

    def operand_shape(self, x: Value) -> list[int]:
        """For a constant beside `x`: mostly inside its shape, and sometimes enlarging it."""
        kept = self.choice([0, 0, 0.3, 0.3, 1])
        extents = [int(size) if size.fixed and self.chance(kept) else 1 for size in x.shape]
        if self.chance(0.1):
            grown = [2 if size == ONE else n for size, n in zip(x.shape, extents, strict=True)]
            return self.choice([[1, *extents], [2, *extents], grown]) if x.rank < 5 else grown
        return extents[self.randint(0, x.rank) :]

    def number(self, x: Value, number: float) -> Value:
        return self.const(np.full(self.operand_shape(x) if self.chance(0.15) else [], number), x.dtype)

    def visible(self) -> list[Value]:
        return [value for scope in self.scopes for value in scope.values]

    def pick(self, ranks: range = range(6), real: bool = False, smooth: bool = False) -> Value:
        """Mostly the latest value, so that motifs meet; else an earlier one, or a new input."""
        fitting = [
            value
            for value in self.visible()
            if value.rank in ranks
            and max(product(value.shape).at) <= 2000
            and (value.dtype == self.real if real else value.dtype.kind != "b")
            and not (smooth and value.rough)
        ]
        if fitting and self.chance(0.9):
            return fitting[-1] if self.chance(0.7) else self.choice(fitting)
        rank = self.choice([rank for rank in (0, 1, 2, 2, 2, 3, 3, 3, 4, 4) if rank in ranks])
        dtype = self.real if real or self.chance(0.8) else np.dtype(self.choice(["int32", "int64"]))
        shape = [self.size() for _ in range(rank)]
        if all(size.fixed for size in shape) and self.chance(0.12):
            return self.weight(shape, dtype)
        return self.input(shape, dtype)

    def like(self, shape: Shape, dtype: Any) -> Value:
        sizes = [Size.of(size) for size in shape]
        fitting = [value for value in self.visible() if (value.shape, value.dtype) == (sizes, dtype)]
        if fitting and self.chance(0.7):
            return self.choice(fitting)
        return self.weight(sizes, dtype) if self.chance(0.3) else self.input(sizes, dtype)

    def multi(
        self, op: str, inputs: Sequence[Value | None], outputs: Sequence[tuple[Shape, Any]], **attributes: Any
    ) -> list[Value]:
        rough = any(value.rough for value in inputs if value)
        made = [Value(self.name("t"), np.dtype(t), [Size.of(n) for n in s], rough) for s, t in outputs]
        names = [value.name if value else "" for value in inputs]
        while names and not names[-1]:
            names.pop()
        self.read.update(names)
        self.scopes[-1].nodes.append(helper.make_node(op, names, [v.name for v in made], **attributes))
        self.scopes[-1].values += made
        return made

    def op(
        self,
        op: str,
        x: Value,
        *rest: Value | None,
        shape: Shape | None = None,
        dtype: Any = None,
        **more: Any,
    ) -> Value:
        """An op that leaves the digits as they are. The shape and type default to those of `x`."""
        return self.multi(op, [x, *rest], [(x.shape if shape is None else shape, dtype or x.dtype)], **more)[
            0
        ]

    def compute(
        self, op: str, x: Value, *rest: Value | None, shape: Shape | None = None, **more: Any
    ) -> Value:
        value = self.op(op, x, *rest, shape=shape, **more)
        value.rough = value.rough or value.dtype.kind == "f"
        return value

    def binary(self, op: str, a: Value, b: Value | float) -> Value:
        b = b if isinstance(b, Value) else self.number(a, b)
        if op in ("Add", "Mul", "Max", "Min") and self.chance():
            a, b = b, a
        return self.compute(op, a, b, shape=broadcast(a.shape, b.shape))

    def with_axes(self, op: str, x: Value, axes: Sequence[int], shape: Shape, **more: Any) -> Value:
        if self.opset >= (13 if op in ("Squeeze", "Unsqueeze", "ReduceSum") else 18):
            return self.op(op, x, self.const(axes), shape=shape, **more)
        return self.op(op, x, shape=shape, axes=axes, **more)

    def cast(self, x: Value, dtype: Any) -> Value:
        return self.op("Cast", x, dtype=dtype, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What is made inside stays available, but is not the latest value."""
        values = self.scopes[-1].values
        count = len(values)
        yield
        values[:] = values[count:] + values[:count]

    @contextmanager
    def nested(self, *parameters: Value) -> Iterator[Scope]:
        self.scopes.append(Scope(values=list(parameters)))
        yield self.scopes[-1]
        self.scopes.pop()

    def model(self) -> onnx.ModelProto:
        """The outputs are most of the values that nothing reads, and a few that something does."""
        main = self.scopes[0]
        given = {value.name for value in self.inputs}
        made = [value for value in main.values if value.name not in given]
        shared = self.choice([0, 0, 0.05, 0.2])
        outputs = [v for v in made if self.chance(shared if v.name in self.read else 0.93)] or made[-1:]
        declared = [value.declared() for value in outputs]
        return self.model_of(helper.make_graph(main.nodes, "random", self.inputs, declared, main.weights))

    def model_of(self, graph: onnx.GraphProto) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", self.opset)] + [helper.make_opsetid("local", 1)] * bool(
            self.functions
        )
        return helper.make_model(graph, opset_imports=opsets, ir_version=10, functions=self.functions)


Motif = Callable[[Builder], Value]
