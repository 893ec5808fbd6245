"""Motifs for the layout pass: ops that can work in any layout, between Transposes that may cancel."""

from collections.abc import Callable

import numpy as np

from . import movement
from .builder import ONE, Builder, Value, broadcast
from .observed import observe
from .sizes import reshaped, size_list, sliced

Step = Callable[[Builder, Value], Value]


def any_axis(b: Builder, x: Value) -> int:
    return b.axis(b.randrange(x.rank), x.rank)


def with_other(b: Builder, x: Value) -> Value:
    """The other operand may be broadcast, and may come through a Transpose of its own."""
    shape = [size if b.chance(0.7) else ONE for size in x.shape][b.choice([0, 0, b.randrange(x.rank)]) :]
    if b.chance():
        order = b.sample(range(len(shape)), len(shape))
        source = b.like([shape[order.index(axis)] for axis in range(len(shape))], x.dtype)
        other = movement.transposed(b, source, order)
    else:
        other = b.like(shape, x.dtype)
    if b.chance(0.2):
        wide = broadcast(x.shape, other.shape)
        return b.op("Where", b.input(shape, bool), x, other, shape=wide, dtype=x.dtype)
    return b.binary(b.choice(["Add", "Sub", "Mul"]), x, other)


def joined(b: Builder, x: Value) -> Value:
    return movement.joined(b, b.sample([x, b.like(x.shape, x.dtype)], 2), b.randrange(x.rank))


def cut(b: Builder, x: Value) -> Value:
    axis = b.randrange(x.rank)
    if x.shape[axis].fixed and b.chance():
        return b.choice(movement.split(b, x, axis, movement.lengths(b, int(x.shape[axis]), 2)))
    axes = b.choice([[axis], range(axis + 1)])
    return sliced(b, x, [(each, b.choice([0, 1]), b.choice([-1, 3, 9]), 1) for each in axes])


def padded(b: Builder, x: Value) -> Value:
    mode = b.choice(["constant", "edge"]) if all(min(size.at) > 0 for size in x.shape) else "constant"
    return movement.padded(b, x, b.choices([0, 0, 1, 2], k=2 * x.rank), 0.5, mode)


def repeated(b: Builder, x: Value) -> Value:
    if b.chance():
        wide = [b.size() if size == ONE else size for size in x.shape]
        return b.op("Expand", x, size_list(b, wide), shape=wide)
    repeats = b.choices([1, 1, 2], k=x.rank)
    return b.op("Tile", x, b.const(repeats), shape=[n * r for n, r in zip(x.shape, repeats, strict=True)])


def gathered(b: Builder, x: Value) -> Value:
    if b.opset >= 11 and b.chance(0.3):
        indices = b.input(x.shape, np.int64, [np.zeros([n.at[i] for n in x.shape]) for i in range(3)])
        return observe(b, "GatherElements", x, indices, axis=any_axis(b, x), exact=True)
    indices = b.const(np.zeros(b.choice([[], [1], [3], [2, 2]])))
    return observe(b, "Gather", x, indices, axis=any_axis(b, x), exact=True)


def reduced(b: Builder, x: Value) -> Value:
    axes = b.sample(range(x.rank), b.randint(1, min(2, x.rank)))
    keeps = b.chance(0.7)
    shape = [ONE if axis in axes else n for axis, n in enumerate(x.shape) if keeps or axis not in axes]
    y = b.with_axes(b.choice(["ReduceSum", "ReduceL2", "ReduceL1"]), x, axes, shape, keepdims=+keeps)
    y.rough = True
    return b.binary("Sub", x, y) if keeps and b.chance() else y


def along_axis(b: Builder, x: Value) -> Value:
    op = b.choice(["Softmax", "LogSoftmax", "CumSum", "LayerNormalization", "MatMul"])
    if op == "CumSum" and b.opset >= 11:
        return b.compute(op, x, b.const(any_axis(b, x), b.choice([np.int32, np.int64])))
    if op == "LayerNormalization" and b.opset >= 17 and min(x.shape[-1].at) > 2:
        return b.compute(op, x, b.weight(x.shape[-1:], x.dtype))
    if op == "MatMul":
        return b.compute(op, x, b.weight([x.shape[-1], 3], x.dtype), shape=[*x.shape[:-1], 3])
    return b.compute(op if "Softmax" in op else "Softmax", x, axis=any_axis(b, x))


def resized(b: Builder, x: Value) -> Value:
    mode = b.choice(["nearest", "linear", "cubic"]) if x.rank == 4 and b.opset >= 11 else "nearest"
    factors = [b.choice([1, 2]) if mode == "nearest" or axis > 1 else 1 for axis in range(x.rank)]
    scales = b.const(factors, np.float32)
    if b.opset < 11:
        return observe(b, "Upsample" if b.opset == 9 else "Resize", x, scales, exact=True)
    nothing = b.const([], np.float32) if b.opset < 13 else None
    if b.chance():
        return observe(b, "Resize", x, nothing, scales, mode=mode)
    sizes = size_list(b, [size * factor for size, factor in zip(x.shape, factors, strict=True)])
    return observe(b, "Resize", x, nothing, nothing, sizes, mode=mode)


def quantized(b: Builder, x: Value) -> Value:
    axis = b.randrange(x.rank)
    if b.opset < 10 or x.rough or x.dtype != np.float32:
        return x
    extents = [int(x.shape[axis])] if b.opset >= 13 and x.shape[axis].fixed and b.chance() else []
    settings = [b.const(b.numbers.uniform(0.02, 0.1, extents), x.dtype), b.const(np.ones(extents), np.int8)]
    named = {"axis": axis} if extents else {}
    steps = b.op("QuantizeLinear", x, *settings, dtype=np.int8, **named)
    b.scopes[-1].values.remove(steps)
    return b.op("DequantizeLinear", steps, *settings, dtype=x.dtype, **named)


def measured(b: Builder, x: Value) -> Value:
    start = b.randint(0, x.rank) if b.opset >= 15 and b.chance() else None
    with b.aside():
        b.op("Shape", x, shape=[x.rank - (start or 0)], dtype=np.int64, start=start)
    return x


def regrouped(b: Builder, x: Value) -> Value:
    y = movement.regrouped(b, x)
    return reshaped(b, movement.elementwise(b, y), x.shape) if b.chance() else y


STEPS: list[Step] = [movement.elementwise, with_other, with_other, joined, cut, padded, repeated, gathered]
STEPS += [reduced, along_axis, resized, quantized, measured, regrouped]


def between_transposes(b: Builder) -> Value:
    x = b.pick(range(3, 6), real=True)
    order = b.sample(range(x.rank), x.rank)
    if b.chance():
        order = b.choice([[0, x.rank - 1, *range(1, x.rank - 1)], [0, *range(2, x.rank), 1]])
    x = movement.transposed(b, x, order)
    for _ in range(b.randint(1, 4)):
        # `observe` runs the main graph alone.
        steps = STEPS if len(b.scopes) == 1 else [s for s in STEPS if s not in (gathered, resized)]
        x = b.choice(steps)(b, x) if x.rank > 0 and x.dtype.kind == "f" else x
    back = [order.index(axis) for axis in range(x.rank)] if x.rank == len(order) and b.chance(0.85) else None
    return movement.transposed(b, x, back)
