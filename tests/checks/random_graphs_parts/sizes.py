"""Motifs that compute on shapes, in the many ways in which exporters spell that."""

import math
import operator
from collections.abc import Sequence

import numpy as np
from onnx import numpy_helper

from .builder import BINDINGS, ONE, Builder, Motif, Size, Value, broadcast, product

OPEN = (1 << 63) - 1


def sliced(b: Builder, x: Value, cuts: Sequence[tuple[int, int, int, int]]) -> Value:
    """Each cut is an axis, a start, an end and a step."""

    def count(size: int, start: int, end: int, step: int) -> int:
        start, end = (bound + size if bound < 0 else bound for bound in (start, end))
        if step > 0:
            return len(range(max(start, 0), min(end, size), step))
        return len(range(min(max(start, 0), size - 1), max(end, -1), step))

    shape = list(x.shape)
    for axis, *cut in cuts:
        shape[axis] = Size(tuple(count(size, *cut) for size in shape[axis].at))
    axes, starts, ends, steps = map(list, zip(*cuts, strict=True))
    if b.opset < 10:
        return b.op("Slice", x, shape=shape, starts=starts, ends=ends, axes=axes)
    stepped = b.const(steps) if set(steps) != {1} or b.chance() else None
    listed = b.const([b.axis(axis, x.rank) for axis in axes])
    return b.op("Slice", x, b.const(starts), b.const(ends), listed, stepped, shape=shape)


def measured(b: Builder, x: Value, axis: int) -> Value:
    if b.opset >= 15 and b.chance(0.3):
        return b.op("Shape", x, shape=[1], dtype=np.int64, start=b.axis(axis, x.rank), end=axis + 1)
    whole = b.op("Shape", x, shape=[x.rank], dtype=np.int64)
    whole.rough = False
    if b.chance(0.3):
        return sliced(b, whole, [(0, axis, axis + 1, 1)])
    if b.chance(0.3):
        return b.op("Gather", whole, b.const([b.axis(axis, x.rank)]), shape=[1])
    return b.with_axes("Unsqueeze", b.op("Gather", whole, b.const(axis), shape=[]), [0], [1])


def spelled(b: Builder, size: Size) -> Value:
    """A list that holds `size`, from whichever value has it or its factors."""
    places = [(x, axis) for x in b.visible() for axis in range(x.rank)]
    holders = [(x, axis) for x, axis in places if x.shape[axis] == size]
    if size.fixed and not (holders and b.chance(0.3)):
        return b.const([int(size)])
    if holders:
        found = measured(b, *b.choice(holders))
        return b.cast(b.cast(found, np.int32), np.int64) if b.chance(0.1) else found
    for x, axis in b.sample(places, len(places)):
        factor = x.shape[axis]
        rest = size.join(factor, lambda whole, part: whole // part if part else 1)
        if not factor.fixed and factor * rest == size and int(factor) > 1:
            return b.binary("Mul", measured(b, x, axis), spelled(b, rest))
    return b.input([1], np.int64, [[n] for n in size.at])


def size_list(b: Builder, sizes: Sequence[Size]) -> Value:
    with b.aside():
        holders = [x for x in b.visible() if x.shape == list(sizes)]
        if holders and b.chance(0.3):
            return b.op("Shape", b.choice(holders), shape=[len(sizes)], dtype=np.int64)
        if not sizes or (all(size.fixed for size in sizes) and b.chance(0.7)):
            return b.const([int(size) for size in sizes])
        return b.op("Concat", *[spelled(b, size) for size in sizes], shape=[len(sizes)], axis=0)


def reshaped(b: Builder, x: Value, shape: Sequence[Size]) -> Value:
    """By a target that mixes numbers, zeros that copy, a -1 and computed sizes."""
    literal = b.opset >= 14 and b.chance(0.25)
    target = list(shape)
    # The standard does not define a -1 beside a size of 0.
    if target and b.chance(0.6) and Size.of(0) not in target:
        target[b.choice([i for i, n in enumerate(shape) if not n.fixed] or range(len(shape)))] = Size.of(-1)
    for axis, size in enumerate(target):
        own = x.shape[axis] if axis < x.rank else Size.of(-1)
        if not literal and size == own != Size.of(-1) and b.chance(0.6):
            target[axis] = Size.of(0)
    if Size.of(-1) in target:
        others = [n for n, size in zip(shape, target, strict=True) if size != Size.of(-1)]
        b.excluded |= {i for i in range(BINDINGS) if literal and any(n.at[i] == 0 for n in others)}
    return b.op("Reshape", x, size_list(b, target), shape=shape, **({"allowzero": 1} if literal else {}))


def computed(b: Builder, depth: int = 2) -> tuple[Value, Size]:
    """An expression over sizes, as a list of one, and what it comes to."""
    if depth == 0 or b.chance(0.2):
        x = b.pick(range(1, 6))
        axis = b.randrange(x.rank)
        return measured(b, x, axis), x.shape[axis]
    left, size = computed(b, depth - 1)
    kind = b.choice(["Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Where", "Abs", "Neg"])
    if kind in ("Abs", "Neg"):
        return b.op(kind, left), size.map(abs if kind == "Abs" else operator.neg)
    if kind == "Div" or (kind == "Mod" and b.opset >= 10):
        by = b.choice([1, 2, 2, 3, -2])
        if kind == "Div":
            return b.op(kind, left, b.const(by)), size.map(lambda n: int(n / by))
        fmod = b.chance()
        remainder = size.map(lambda n: int(math.fmod(n, by)) if fmod else n % by)
        return b.op(kind, left, b.const(by), fmod=int(fmod)), remainder
    number = b.randint(-2, 4)
    right, other = computed(b, depth - 1) if b.chance() else (b.const([number]), Size.of(number))
    if kind == "Where":
        test, holds = b.choice([("Equal", operator.eq), ("Less", operator.lt), ("Greater", operator.gt)])
        chosen = b.op(kind, b.op(test, left, right, dtype=bool), b.const([1]), left, dtype=np.int64)
        return chosen, size.join(other, lambda p, q: 1 if holds(p, q) else p)
    if kind in ("Min", "Max") and b.opset >= 12:
        return b.op(kind, left, right), size.join(other, min if kind == "Min" else max)
    kind = kind if kind in ("Add", "Mul") else "Sub"
    return b.op(kind, left, right), size.join(other, getattr(operator, kind.lower()))


def size_arithmetic(b: Builder) -> Value:
    parts = [computed(b, b.randint(0, 3))[0] for _ in range(b.randint(1, 3))]
    return b.op("Concat", *parts, *b.choices(parts, k=1), shape=[len(parts) + 1], axis=0)


def scalar_arithmetic(b: Builder) -> Value:
    """On sizes of rank 0, which become lists only at the end."""
    scalars = []
    for _ in range(2):
        x = b.pick(range(1, 6))
        whole = b.op("Shape", x, shape=[x.rank], dtype=np.int64)
        scalars.append(b.op("Gather", whole, b.const(b.randrange(x.rank)), shape=[]))
    scalars.append(b.op(b.choice(["Add", "Sub", "Mul"]), *scalars))
    scalars.append(b.op("Div", scalars[-1], b.const(2)))
    lists = [b.with_axes("Unsqueeze", scalar, [0], [1]) for scalar in scalars[b.randint(1, 3) :]]
    return b.op("Concat", *lists, shape=[len(lists)], axis=0)


def shape_of(b: Builder) -> Value:
    """Turns what inference believes of a shape into an output."""
    x = b.pick()
    if b.chance(0.2):
        return b.op("Size", x, shape=[], dtype=np.int64)
    whole = b.op("Shape", x, shape=[x.rank], dtype=np.int64)
    return size_list(b, b.choices(x.shape, k=b.randint(1, 4))) if x.rank and b.chance() else whole


def dynamic_slice(b: Builder) -> Value:
    x = b.pick(range(1, 6))
    if b.opset < 10:
        return x
    axis = b.randrange(x.rank)
    with b.aside():
        end, last = computed(b, 1)
        start, first = computed(b, 1) if b.chance(0.4) else (b.const([0]), Size.of(0))
    counts = (len(range(n)[p:q]) for n, p, q in zip(x.shape[axis].at, first.at, last.at, strict=True))
    shape = [*x.shape[:axis], Size(tuple(counts)), *x.shape[axis + 1 :]]
    return b.op("Slice", x, start, end, b.const([axis]), shape=shape)


def counted_range(b: Builder) -> Value:
    limit, size = computed(b, 1)
    if b.opset < 11:
        return limit
    start, step = b.choice([(0, 1), (0, 1), (1, 2), (5, -1), (-1, 3)])
    count = size.map(lambda n: len(range(start, n, step)))
    b.excluded |= {index for index, n in enumerate(count.at) if n > 5000}
    return b.op("Range", b.const(start), b.with_axes("Squeeze", limit, [0], []), b.const(step), shape=[count])


def filled(b: Builder, shape: Sequence[Size], dtype: np.dtype[np.generic], number: float) -> Value:
    fill = numpy_helper.from_array(np.array([number], dtype))
    return b.op("ConstantOfShape", size_list(b, shape), shape=shape, dtype=dtype, value=fill)


def expanded(b: Builder) -> Value:
    x = b.pick(range(5))
    target = [b.size() if n == ONE and b.chance() else b.choice([n, ONE]) for n in x.shape]
    target = [b.size(), *target] if b.chance(0.3) else target[b.randint(0, 1) :]
    shape = broadcast(x.shape, target)
    if b.chance(0.25):
        y = filled(b, shape, x.dtype, b.choice([0, 1, 2]))
    else:
        y = b.op("Expand", x, size_list(b, target), shape=shape)
    if b.chance(0.3) or max(product(shape).at) > 4000:
        return y
    other = b.like([b.near(n, ONE, ONE) for n in shape], x.dtype)
    return b.binary(b.choice(["Add", "Mul", "Sub"]), y, other)


def broadcast_inputs(b: Builder) -> Value:
    """One side is 1 at some bindings only, under a symbol of its own or none."""
    x = b.pick(range(1, 5))
    shape = [size.map(lambda n: 1 if b.chance(0.3) else n) for size in x.shape]
    return b.binary(b.choice(["Add", "Mul"]), x, b.input(shape[b.randint(0, 1) :], x.dtype))


def data_dependent(b: Builder) -> Value:
    """Two sizes that only the data tell, and that differ."""
    kept = [Size(tuple(b.randint(0, 4) for _ in range(BINDINGS))) for _ in range(2)]
    x = b.input([4, b.size()])
    masks = [b.input([4], bool, [np.arange(4) < n for n in size.at]) for size in kept]
    parts = [b.op("Compress", x, m, shape=[n, x.shape[1]], axis=0) for m, n in zip(masks, kept, strict=True)]
    return b.op("Concat", *parts, shape=[kept[0] + kept[1], x.shape[1]], axis=0) if b.chance() else parts[1]


MOTIFS: dict[Motif, float] = {
    size_arithmetic: 2,
    scalar_arithmetic: 1,
    shape_of: 4,
    dynamic_slice: 1.5,
    counted_range: 0.7,
    expanded: 3,
    broadcast_inputs: 1.5,
    data_dependent: 0.4,
}
