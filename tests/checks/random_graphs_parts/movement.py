"""Motifs that move elements about, or do nothing."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from .builder import ONE, Builder, Motif, Size, Value, product
from .sizes import OPEN, reshaped, size_list, sliced


def resized(x: Value, axis: int, *sizes: Size | int) -> list[Size]:
    return [*x.shape[:axis], *map(Size.of, sizes), *x.shape[axis + 1 :]]


def with_fixed_axis(b: Builder, long_runs: bool = False) -> tuple[Value, int]:
    x = b.pick(range(1, 5))
    axes = [axis for axis, size in enumerate(x.shape) if size.fixed and int(size) > 1]
    if axes and not long_runs:
        return x, b.choice(axes)
    return b.input([b.size(), b.choice([2, 4, 6]), b.choice([Size.of(16), b.symbols["K"]])], x.dtype), 1


def transposed(b: Builder, x: Value, order: Sequence[int] | None = None) -> Value:
    order = b.sample(range(x.rank), x.rank) if order is None else list(order)
    implied = order == list(reversed(range(x.rank))) and (x.rank == 0 or b.chance())
    return b.op("Transpose", x, shape=[x.shape[axis] for axis in order], perm=None if implied else order)


def regrouped(b: Builder, x: Value) -> Value:
    kind = b.choice(["merge", "merge", "split", "split", "swap", "same", "add", "drop", "flatten"])
    axis = b.randrange(max(x.rank, 1))
    units = [index for index, size in enumerate(x.shape) if size == ONE]
    if x.rank == 0 or (kind == "add" and x.rank < 5):
        axis = b.randint(0, x.rank)
        shape = [*x.shape[:axis], ONE, *x.shape[axis:]]
        return b.with_axes("Unsqueeze", x, [b.axis(axis, x.rank + 1)], shape)
    if kind == "drop" and units:
        axis = b.choice(units)
        if all(1 not in size.at or size == ONE for size in x.shape) and b.chance(0.2):
            return b.op("Squeeze", x, shape=[size for size in x.shape if size != ONE])
        return b.with_axes("Squeeze", x, [b.axis(axis, x.rank)], resized(x, axis))
    if kind == "flatten":
        shape = [product(x.shape[:axis]), product(x.shape[axis:])]
        return b.op("Flatten", x, shape=shape, axis=b.axis(axis, x.rank))
    if kind == "merge":
        end = b.randint(axis + 1, x.rank) + b.randint(0, 1)
        return reshaped(b, x, [*x.shape[:axis], product(x.shape[axis:end]), *x.shape[end:]])
    if kind == "split" and x.rank < 5:
        factor = b.choice([f for f in (1, 2, 2, 2, 3, 3) if all(n % f == 0 for n in x.shape[axis].at)])
        parts = [Size.of(factor), x.shape[axis].map(lambda n: n // factor)]
        return reshaped(b, x, resized(x, axis, *b.sample(parts, 2)))
    return reshaped(b, x, b.sample(x.shape, x.rank) if kind == "swap" else x.shape)


def elementwise(b: Builder, x: Value) -> Value:
    kind = b.choice(["Neg", "Abs", "Add", "Mul", "Sub", "Relu", "Tanh", "PRelu", "Clip", "Identity"])
    if kind in ("Add", "Mul", "Sub"):
        operands = [x, b.weight(b.operand_shape(x), x.dtype)]
        return b.binary(kind, *b.sample(operands, 2))
    if x.dtype.kind != "f" or (kind in ("PRelu", "Clip") and x.dtype == np.float64):
        return b.op("Neg", x)
    if kind == "PRelu":
        return b.compute(kind, x, b.weight([n if n.fixed else 1 for n in x.shape[1:]], x.dtype))
    if kind == "Clip" and b.opset >= 11:
        return b.op(kind, x, *[b.const(bound, x.dtype) if b.chance(0.7) else None for bound in (-0.5, 1)])
    return b.compute(kind, x) if kind == "Tanh" else b.op(kind, x)


def movement_chain(b: Builder) -> Value:
    x = b.pick()
    for step in b.choice(["r", "t", "rr", "rr", "tt", "rt", "tr", "trt", "rtr", "tet", "teet", "rer", "rrr"]):
        x = regrouped(b, x) if step == "r" else transposed(b, x) if step == "t" else elementwise(b, x)
    return x


def shuffle(b: Builder) -> Value:
    x, axis = with_fixed_axis(b, long_runs=b.chance(0.7))
    size = int(x.shape[axis])
    groups = b.choice([n for n in range(2, size + 1) if size % n == 0])
    fine = reshaped(b, x, resized(x, axis, groups, size // groups))
    order = list(range(fine.rank))
    other = b.near(axis, b.randrange(fine.rank))
    order[other], order[axis + 1] = order[axis + 1], order[other]
    return reshaped(b, transposed(b, fine, order), x.shape)


def random_slices(b: Builder) -> Value:
    x = b.pick(range(1, 6))
    for _ in range(b.randint(1, 3)):
        cuts = []
        for axis in b.sample(range(x.rank), b.randint(1, min(x.rank, 2))):
            step = b.near(1, 2, -1, -1, -2) if b.opset >= 10 else 1
            starts, ends = [0, 0, 0, 1, 1, 2, -1, -2, -9], [OPEN, OPEN, (1 << 31) - 1, 1, 2, 3, 4, 9, -1]
            if step < 0:
                starts, ends = [-1, -1, 2, OPEN], [-OPEN, -OPEN, -9, 0]
            cuts.append((axis, b.choice(starts), b.choice(ends), step))
        x = sliced(b, x, cuts)
    return x


def lengths(b: Builder, size: int, count: int) -> list[int]:
    ends = sorted(
        b.randint(0, size) if b.chance(0.1) else b.randint(min(1, size), size) for _ in range(count - 1)
    )
    return [end - start for start, end in pairwise([0, *ends, size])]


def split(b: Builder, x: Value, axis: int, sizes: Sequence[int]) -> list[Value]:
    parts = [(resized(x, axis, size), x.dtype) for size in sizes]
    if len(set(sizes)) == 1 and sizes[0] and b.chance():
        count = len(sizes) if b.opset >= 18 else None
        return b.multi("Split", [x], parts, axis=b.axis(axis, x.rank), num_outputs=count)
    if b.opset >= 13:
        return b.multi("Split", [x, b.const(sizes)], parts, axis=b.axis(axis, x.rank))
    return b.multi("Split", [x], parts, axis=b.axis(axis, x.rank), split=sizes)


def joined(b: Builder, parts: Sequence[Value], axis: int) -> Value:
    total = sum((part.shape[axis] for part in parts), Size.of(0))
    return b.op("Concat", *parts, shape=resized(parts[0], axis, total), axis=b.axis(axis, parts[0].rank))


def pieces(b: Builder, x: Value, axis: int, sizes: Sequence[int]) -> list[Value]:
    """By a Split, or by Slices that may leave a gap or overlap."""
    if b.chance():
        return split(b, x, axis, sizes)
    bounds = [0, *accumulate(sizes)]
    bounds[-1] = b.choice([bounds[-1], OPEN])
    return [sliced(b, x, [(axis, b.near(p, p + 1, 0), q, 1)]) for p, q in pairwise(bounds)]


def cut_and_join(b: Builder) -> Value:
    x, axis = with_fixed_axis(b, long_runs=b.chance(0.3))
    parts = pieces(b, x, axis, lengths(b, int(x.shape[axis]), b.randint(1, 3)))
    if b.chance(0.25):
        return elementwise(b, b.choice(parts))
    parts = b.choice([parts, parts, parts[::-1], parts[1:] + parts[:1], [x, *parts], parts + parts[:1]])
    alike = all(part.shape == parts[0].shape for part in parts)
    return joined(b, parts, b.near(axis, b.randrange(x.rank)) if alike else axis)


def unbind(b: Builder) -> Value:
    x, axis = with_fixed_axis(b, long_runs=b.chance(0.7))
    for part in pieces(b, x, axis, [1] * int(x.shape[axis]))[:4] if int(x.shape[axis]) <= 8 else []:
        if part.shape[axis] == ONE and b.chance(0.95):
            gone = b.near(axis, part.shape.index(ONE))
            x = b.with_axes("Squeeze", part, [gone], resized(part, gone))
    return x


def join_and_cut(b: Builder) -> Value:
    x = b.pick(range(1, 5))
    axis = b.randrange(x.rank)
    others = [b.like(resized(x, axis, b.choice([x.shape[axis], b.size(), 0])), x.dtype) for _ in range(2)]
    parts = b.sample([x, *others], b.randint(1, 3))
    whole = joined(b, parts, axis)
    if b.chance(0.3):
        return joined(b, b.sample([whole, others[0]], 2), axis)
    along = b.near(axis, b.randrange(x.rank))
    if not whole.shape[along].fixed:
        if along != axis or len({part.shape[axis] for part in parts}) > 1:
            return whole
        count = len(parts) if b.opset >= 18 else None
        return b.multi("Split", [whole], [(p.shape, p.dtype) for p in parts], axis=axis, num_outputs=count)[0]
    own = [int(part.shape[axis]) for part in parts]
    sizes = b.near(own, own[::-1]) if along == axis else lengths(b, int(whole.shape[along]), len(parts))
    return split(b, whole, along, sizes)[-1]


def heads(b: Builder) -> Value:
    """The parts of a Split, each divided into pieces of one size."""
    x = b.pick(range(1, 4))
    axis, inner, counts = b.randrange(x.rank), b.randint(1, 3), b.choices([1, 2, 2, 4], k=b.randint(2, 3))
    whole = b.like(resized(x, axis, inner * sum(counts)), x.dtype)
    for count, part in zip(counts, split(b, whole, axis, [inner * n for n in counts]), strict=True):
        x = reshaped(b, part, resized(part, axis, *b.near((count, inner), (inner, count))))
    return x


def repeat(b: Builder) -> Value:
    x, axis = with_fixed_axis(b, long_runs=b.chance(0.8))
    place, times = b.near(axis + 1, axis), b.near(Size.of(2), ONE, b.symbols["M"])
    wide = b.with_axes("Unsqueeze", x, [place], [*x.shape[:place], ONE, *x.shape[place:]])
    shape = resized(wide, place, times)
    y = b.op("Expand", wide, size_list(b, shape), shape=shape)
    return reshaped(b, y, resized(x, axis, x.shape[axis] * times))


def gather(b: Builder) -> Value:
    x, axis = with_fixed_axis(b)
    extents = b.choice([[], [], [1], [4], [2, 2]])
    indices = b.const(b.numbers.integers(-2 if b.opset >= 11 else 0, 2, extents))
    y = b.op("Gather", x, indices, shape=resized(x, axis, *extents), axis=b.axis(axis, x.rank))
    return (
        reshaped(b, y, resized(x, axis, *y.shape[axis : axis + len(extents)], 1))
        if b.chance()
        else regrouped(b, y)
    )


def reduction(b: Builder) -> Value:
    kind = b.choice(["ReduceSum", "ReduceMean", "ReduceMax", "ReduceL1", "ArgMax"])
    x = b.pick(range(1, 5), real=True, smooth=kind == "ArgMax")
    axes = b.sample(range(x.rank), 1 if kind == "ArgMax" else b.randint(1, x.rank))
    kept = [ONE if axis in axes else size for axis, size in enumerate(x.shape)]
    dropped = [size for axis, size in enumerate(x.shape) if axis not in axes]
    keeps = b.chance()
    shape = kept if keeps else dropped
    if kind == "ArgMax":
        y = b.op(kind, x, shape=shape, dtype=np.int64, axis=axes[0], keepdims=+keeps)
    else:
        y = b.with_axes(kind, x, axes, shape, keepdims=+keeps)
        y.rough = True
    return reshaped(b, y, dropped if keeps else kept) if b.chance(0.7) else regrouped(b, y)


def padded(b: Builder, x: Value, amounts: Sequence[int], fill: float = 0, mode: str = "constant") -> Value:
    shape = [size + (amounts[axis] + amounts[axis + x.rank]) for axis, size in enumerate(x.shape)]
    if b.opset < 11:
        return b.op("Pad", x, shape=shape, pads=amounts, value=float(fill), mode=mode)
    value = b.const(fill, x.dtype) if fill or b.chance(0.3) else None
    axes = [axis for axis in range(x.rank) if amounts[axis] or amounts[axis + x.rank]][::-1]
    if b.opset >= 18 and axes and b.chance(0.3):
        listed = b.const([amounts[axis + side] for side in (0, x.rank) for axis in axes])
        return b.op("Pad", x, listed, value, b.const(axes), shape=shape, mode=mode)
    return b.op("Pad", x, b.const(amounts), value, shape=shape, mode=mode)


def no_op(b: Builder) -> Value:
    kind = b.choice(["Identity", "Dropout", "Pad", "Tile", "Gather", "Sum", "Max", "Mean"])
    x = b.pick(range(1, 6), real=kind not in ("Identity", "Tile", "Gather"))
    axis = b.randrange(x.rank)
    if kind == "Dropout" and b.opset >= 12:
        outputs = [(x.shape, x.dtype), (x.shape, np.dtype(bool))][: b.near(1, 2)]
        return b.multi(kind, [x, b.const(0.5, np.float32), b.const(False, bool)][: b.randint(1, 3)], outputs)[
            0
        ]
    if kind == "Pad":
        amounts = [0] * 2 * x.rank
        if b.chance(0.4) and min(x.shape[axis].at) > 1:
            amounts[axis], amounts[axis + x.rank] = 1, b.choice([-1, 0])
        return padded(b, x, amounts)
    if kind == "Tile":
        repeats = [b.near(1, 2) for _ in x.shape]
        return b.op(kind, x, b.const(repeats), shape=[n * r for n, r in zip(x.shape, repeats, strict=True)])
    if kind == "Gather":
        rising = list(range(int(x.shape[axis]) if x.shape[axis].fixed else min(x.shape[axis].at)))
        indices = b.near(rising, rising[::-1], rising[:-1])
        return b.op(kind, x, b.const(indices), shape=resized(x, axis, len(indices)), axis=axis)
    return b.compute(kind, x, x) if kind in ("Sum", "Mean") and b.chance(0.2) else b.op(kind, x)


def casts(b: Builder) -> Value:
    x = y = b.pick(smooth=True)
    for _ in range(b.randint(1, 2)):
        names = ["float32", "float64", "int32", "int64", "bool"]
        if y.dtype.kind != "f":
            names += ["int8", "uint8", "int16", "uint32"]
        elif x.dtype.kind != "f":
            names.remove("int32")  # A float beyond an integer's range has no defined cast.
        y = b.cast(y, b.choice([y.dtype.name, *names]))
    if x.dtype.kind != "f" and y.dtype.kind == "f":
        return b.cast(y, np.int64)
    if y.dtype.kind != "f" and x.dtype.kind == "f" and y.dtype.itemsize == 4:
        y = b.cast(y, np.int8)  # Keeps later arithmetic moderate.
    if b.opset >= 15 and b.chance(0.4):
        return b.op("CastLike", y, x, dtype=x.dtype)
    return b.cast(y, x.dtype)


MOTIFS: dict[Motif, float] = {
    movement_chain: 12,
    shuffle: 1,
    random_slices: 4,
    cut_and_join: 3,
    unbind: 1,
    join_and_cut: 3,
    heads: 1,
    repeat: 1,
    gather: 1.5,
    reduction: 1.5,
    no_op: 3,
    casts: 2,
}
