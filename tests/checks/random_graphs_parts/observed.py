"""Adds ops to a graph without a rule for their shapes, which ONNX Runtime finds by running it so far."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import onnx
from onnx import helper

from .builder import BINDINGS, Builder, Shape, Size, Value
from .judge import Unusable, session

# Adds the op of the given type to the main graph.
Maker = Callable[[Builder, str], object]
SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint8", "uint16"]


def observe(
    b: Builder, op: str, *inputs: Value | None, count: int = 1, exact: bool = False, **attributes: Any
) -> Value:
    """Returns the first of `count` outputs. Floats are rough, unless the op is `exact`."""
    made = b.multi(op, inputs, [([], np.float32)] * count, **attributes)
    main = b.scopes[0]
    outputs = [onnx.ValueInfoProto(name=value.name) for value in made]
    graph = helper.make_graph(main.nodes, "probe", b.inputs, outputs, main.weights)
    try:
        probe = session(b.model_of(graph).SerializeToString())
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise Unusable(str(error)) from error
    runs = {}
    for index in set(range(BINDINGS)) - b.excluded:
        with suppress(Exception):
            runs[index] = probe.run(None, b.feeds[index])
    if not runs:
        raise Unusable(f"{op} runs at no binding")
    b.excluded |= set(range(BINDINGS)) - set(runs)
    usable = [runs.get(index, runs[min(runs)]) for index in range(BINDINGS)]
    for value, *arrays in zip(made, *usable, strict=True):
        value.dtype = arrays[0].dtype
        value.shape = [Size(at) for at in zip(*(array.shape for array in arrays), strict=False)]
        value.rough = value.rough or (value.dtype.kind == "f" and not exact)
    return made[0]


def drawn(b: Builder, shape: Shape, dtype: Any, draw: Callable[[list[int], int], Any]) -> Value:
    """An input or a constant. `draw` gives its elements from its extents and the index of the binding."""
    sizes = [Size.of(size) for size in shape]
    data = [draw([size.at[index] for size in sizes], index) for index in range(BINDINGS)]
    return b.input(sizes, dtype, data)


def between(b: Builder, shape: Shape, dtype: Any, least: float, most: float, constant: float = 0) -> Value:
    """Both bounds are included. `constant` is the chance that a fixed shape gets a constant."""
    whole = np.dtype(dtype).kind != "f"

    def draw(extents: Sequence[int], _binding: int = 0) -> Any:
        return (
            b.numbers.integers(least, most + 1, extents) if whole else b.numbers.uniform(least, most, extents)
        )

    if all(Size.of(size).fixed for size in shape) and b.chance(constant):
        return b.const(draw([int(size) for size in shape]), dtype)
    return drawn(b, shape, dtype, draw)


def integers(b: Builder, shape: Shape, dtype: Any, constant: float = 0) -> Value:
    """Narrow ones cover their type, so that arithmetic overflows."""
    limits = np.iinfo(dtype)
    least, most = (limits.min, limits.max) if limits.bits <= 16 else (-40, 40)
    return between(b, shape, dtype, least, most, constant)


def some_shape(b: Builder, least_rank: int = 0, most_rank: int = 4) -> list[Size]:
    return [b.size() for _ in range(b.randint(least_rank, most_rank))]


def numbers(b: Builder, least_rank: int = 0, types: Sequence[str] = INTEGERS, smooth: bool = False) -> Value:
    """Floats, or integers of one of `types`."""
    if b.chance():
        return b.pick(range(least_rank, 5), real=True, smooth=smooth)
    return integers(b, some_shape(b, least_rank), b.choice(types))


def beside(b: Builder, x: Value) -> Value:
    """Fresh elements of the type of `x`, in a shape that broadcasts with it."""
    shape = b.choice([x.shape, b.operand_shape(x)])
    if x.dtype.kind in "iu":
        return integers(b, shape, x.dtype, 0.5)
    return between(b, shape, x.dtype, 0 if x.dtype.kind == "b" else -2, 1, 0.5)


def exclude_empty(b: Builder, *sizes: Size) -> None:
    b.excluded |= {index for size in sizes for index, n in enumerate(size.at) if n == 0}
