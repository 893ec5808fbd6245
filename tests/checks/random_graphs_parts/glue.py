"""Short rows of the ops that stand between layers, on shapes full of ones and zeros.

A runtime drops or merges such neighbours by their look, and checks too little.
"""

import numpy as np

from . import chains
from .builder import ONE, Builder, Size, Value, product
from .observed import Maker, between, exclude_empty, observe


def moved(b: Builder, op: str, *inputs: Value | None, **attributes: object) -> Value:
    return observe(b, op, *inputs, exact=True, **attributes)  # type: ignore[arg-type]


def some_axes(b: Builder, rank: int) -> list[int]:
    return [b.axis(axis, rank) for axis in b.sample(range(rank), b.randint(1, min(rank, 3)))]


def reshaped(b: Builder, x: Value) -> Value:
    if b.chance(0.2):
        return moved(b, "Flatten", x, axis=b.randint(0, x.rank))
    if x.rank and b.opset >= 14 and b.chance(0.3):
        order = b.sample(range(x.rank), x.rank) if b.chance() else range(x.rank)
        sizes = observe(b, "Shape", x)
        parts = [observe(b, "Gather", sizes, b.const([axis])) for axis in order]
        parts.insert(b.randint(0, x.rank), b.const([1]))
        return moved(b, "Reshape", x, observe(b, "Concat", *parts, axis=0), allowzero=1)
    exclude_empty(b, *x.shape)
    kept = b.randint(0, x.rank) * b.chance()
    target = [int(size) if size.fixed and int(size) else -1 for size in x.shape[kept:]]
    target = [n for n in target if n > 0 and b.chance(0.6)] + [-1] + [1] * b.randint(0, 2)
    return moved(b, "Reshape", x, b.const(([0] * kept + b.sample(target, len(target)))[:8]))


def with_other_rank(b: Builder, x: Value) -> Value:
    if units := [axis for axis, size in enumerate(x.shape) if size == ONE and b.chance(0.7)]:
        return moved(b, "Squeeze", x, b.const([b.axis(axis, x.rank) for axis in units]))
    count = b.randint(1, 2)
    return moved(b, "Unsqueeze", x, b.const(b.sample(range(x.rank + count), count)))


def repeated(b: Builder, x: Value) -> Value:
    if x.rank and b.chance(0.3):
        return moved(b, "Tile", x, b.const([b.choice([1, 1, 2]) for _ in x.shape]))
    sizes = [b.choice([1, 1, 2, 3]) if size == ONE else 1 for size in [ONE, *x.shape]]
    return moved(b, "Expand", x, b.const(sizes[b.choice([0, 1, x.rank]) :]))


def transposed(b: Builder, x: Value) -> Value:
    return moved(b, "Transpose", x, perm=b.sample(range(x.rank), x.rank))


def sliced(b: Builder, x: Value, axis: int | None = None) -> Value:
    axis = b.randrange(x.rank) if axis is None else axis
    size = int(x.shape[axis])
    bounds = [(0, 99, 1), (0, 1, 1), (1, 99, 1), (0, size // 2, 1), (size // 2, size, 1), (0, 99, 2)]
    start, end, step = b.choice([*bounds, (1, 99, 2), (-1, 99, 1), (0, -1, 1), (-1, -99, -1), (0, size, 2)])
    return moved(b, "Slice", x, *(b.const([n]) for n in (start, end, b.axis(axis, x.rank), step)))


def gathered(b: Builder, x: Value) -> Value:
    axis = b.randrange(x.rank)
    exclude_empty(b, x.shape[axis])
    whole = list(range(max(1, min(x.shape[axis].at))))
    places = b.choice([0, 0, -1, [0], [[0]], [0, 0], whole, [whole], whole[::-1]])
    return moved(b, "Gather", x, b.const(places), axis=b.axis(axis, x.rank))


def padded(b: Builder, x: Value) -> Value:
    mode = b.choice(["constant", "constant", "edge"])
    exclude_empty(b, *x.shape * (mode == "edge"))
    fill = b.const(b.choice([0, 1]), x.dtype) if b.chance(0.3) else None
    return moved(b, "Pad", x, b.const([b.choice([0, 0, 1]) for _ in x.shape * 2]), fill, mode=mode)


def joined(b: Builder, x: Value) -> Value:
    axis = b.randrange(x.rank)
    others = [
        x,
        x,
        b.like(x.shape, x.dtype),
        b.like([*x.shape[:axis], b.size(), *x.shape[axis + 1 :]], x.dtype),
    ]
    parts = [x, *b.choices(others, k=b.randint(1, 2))]
    return moved(b, "Concat", *b.sample(parts, len(parts)), axis=b.axis(axis, x.rank))


def cut_and_joined(b: Builder, x: Value) -> Value:
    """The parts that are left out become outputs."""
    axis = b.randrange(x.rank)
    size = int(x.shape[axis])
    if x.shape[axis].fixed and 1 < size <= 6 and b.chance(0.6):
        lengths = b.choice([[1] * size, [size // 2, size - size // 2]])
        moved(b, "Split", x, b.const(lengths), count=len(lengths), axis=axis)
        parts = b.scopes[0].values[-len(lengths) :]
    else:
        parts = [sliced(b, x, axis) for _ in range(b.randint(2, 3))]
    if x.rank > 1 and all(part.shape[axis] == ONE for part in parts) and b.chance():
        parts = [moved(b, "Squeeze", part, b.const([axis])) for part in parts]
    parts = b.choice([parts, parts, parts[::-1], parts[:1], [part for part in parts for _ in range(2)]])
    if all(part.shape == parts[0].shape for part in parts):
        axis = b.choice([min(axis, parts[0].rank - 1), b.randrange(parts[0].rank)])
    return moved(b, "Concat", *parts, axis=axis)


def reduced(b: Builder, x: Value) -> Value:
    ops = ["ReduceSum", "ReduceSum", "ReduceMax", "ReduceMin", "ReduceL1"]
    op = b.choice(ops + ["ReduceMean", "ReduceL2"] * (x.dtype.kind == "f"))
    axes = some_axes(b, x.rank)
    exclude_empty(b, *x.shape * (op != "ReduceSum"))
    if b.opset >= 18 or op == "ReduceSum":
        return observe(b, op, x, b.const(axes), keepdims=b.randint(0, 1))
    return observe(b, op, x, axes=axes, keepdims=b.randint(0, 1))


def along_axis(b: Builder, x: Value) -> Value:
    axis = b.axis(b.randrange(x.rank), x.rank)
    if b.chance(0.3):
        return observe(b, "CumSum", x, b.const(axis))
    return observe(b, b.choice(["Softmax", "LogSoftmax"]), x, axis=axis)


def multiplied(b: Builder, x: Value) -> Value:
    exclude_empty(b, *x.shape[:-1])  # ONNX Runtime leaves some of these products unwritten.
    if b.chance(0.3):
        return observe(b, "MatMul", b.like([b.size(), x.shape[max(-2, -x.rank)]], x.dtype), x)
    stack = [
        b.choice([size, ONE, Size.of(3)] if size == ONE else [size, ONE]) for size in [ONE, *x.shape[:-2]]
    ]
    return observe(b, "MatMul", x, b.like([*stack[b.randint(0, 3) :], x.shape[-1], b.size()], x.dtype))


def partner(b: Builder, x: Value) -> Value:
    """A telling number, a constant, or a value of the row that broadcasts with `x`."""

    def fits(other: Value) -> bool:
        pairs = zip(reversed(x.shape), reversed(other.shape), strict=False)
        return other.dtype == x.dtype and all(p == q or ONE in (p, q) for p, q in pairs)

    if b.chance(0.4):
        return b.choice([value for value in [x, *b.visible()] if fits(value)][-4:])
    if b.chance(0.6):
        return b.const(np.full(b.operand_shape(x), b.choice([0, 1, 1, -1, 2, 0.5, 3, 6])), x.dtype)
    return b.weight(b.operand_shape(x), x.dtype)


def combined(b: Builder, x: Value) -> Value:
    if b.chance(0.15):
        return observe(b, "Div", x, b.weight(b.operand_shape(x), x.dtype))
    return observe(b, b.choice(["Add", "Mul", "Sub", "Max", "Min"]), *b.sample([x, partner(b, x)], 2))


def mapped(b: Builder, x: Value) -> Value:
    op = b.choice(["Neg", "Neg", "Abs", "Relu", "Relu", "Clip", "Tanh", "Sigmoid", "LeakyRelu"])
    bounds = [b.const(bound, x.dtype) for bound in b.choice([(0, 6), (-1, 0.5), (1, 2)])] * (op == "Clip")
    return observe(b, op, x, *bounds, exact=op not in ("Tanh", "Sigmoid", "LeakyRelu"))


def chosen(b: Builder, x: Value) -> Value:
    choice = between(b, b.operand_shape(x), bool, 0, 1, 0.7)
    if not x.rough and b.chance(0.4):
        choice = observe(b, b.choice(["Less", "Greater"]), x, b.number(x, 0))
    return moved(b, "Where", choice, *b.sample([x, partner(b, x)], 2))


def stepped(b: Builder, x: Value) -> Value:
    """Through whole numbers, or a quantizer."""
    if x.rough:
        return x
    if b.chance(0.4):
        return chains.quantized(b, x)
    whole = b.cast(x, b.choice(["int32", "int64", "bool"]))
    if x.rank and b.chance():
        step = b.choice([transposed, gathered, sliced, repeated, with_other_rank, None])
        whole = step(b, whole) if step else observe(b, "NonZero", whole)
    return b.cast(whole, x.dtype)


def searched(b: Builder, x: Value) -> Value:
    if x.rough:
        return x
    axis = b.randrange(x.rank)
    exclude_empty(b, *x.shape)
    if b.chance():
        return moved(b, "TopK", x, b.const([1]), count=2, axis=axis)
    keeps = b.randint(0, 1)
    places = observe(b, b.choice(["ArgMax", "ArgMin"]), x, axis=axis, keepdims=keeps)
    return moved(b, "GatherElements", x, places, axis=axis) if keeps else b.cast(places, x.dtype)


def scattered(b: Builder, x: Value) -> Value:
    exclude_empty(b, *x.shape)
    if b.chance():
        return moved(b, "ScatterND", x, b.const([[0]]), b.like([1, *x.shape[1:]], x.dtype))
    axis = b.randrange(x.rank)
    extents = [int(size) if size.fixed and index != axis else 1 for index, size in enumerate(x.shape)]
    places = b.const(np.full(extents, b.choice([0, -1])))
    return moved(b, "ScatterElements", x, places, b.like(extents, x.dtype), axis=axis)


def powered(b: Builder, x: Value) -> Value:
    if b.chance():
        return observe(b, "Pow", x, b.number(x, b.choice([1, 2])))
    raised = observe(b, "Add", observe(b, "Abs", x), b.number(x, 1))
    return observe(b, b.choice(["Sqrt", "Log", "Reciprocal"]), raised)


# For floats of any rank, and for those with axes. Then the same for all numbers.
STEPS = {
    (True, 0): {mapped: 3, stepped: 2, powered: 1},
    (True, 1): {along_axis: 1, chains.convolved: 2, chains.resampled: 1, chains.normalized: 1},
    (False, 0): {reshaped: 5, with_other_rank: 5, repeated: 3, combined: 5, chosen: 1},
    (False, 1): {transposed: 4, sliced: 2, gathered: 3, padded: 1, joined: 3, cut_and_joined: 2, reduced: 5}
    | {multiplied: 2, searched: 1, scattered: 1},
}


def rows(b: Builder, _op: str) -> None:
    """Some are of integers, which the runtime takes for arithmetic on sizes."""
    for _ in range(3):
        shape: list[Size] = [ONE if b.chance(0.2) else b.size() for _ in range(b.randint(1, 4))]
        x = b.input(shape, np.float32)
        if b.chance(0.15):
            x = observe(b, "Shape", x) if b.chance() else between(b, shape, np.int64, -4, 4)
        for _ in range(b.randint(2, 5)):
            steps = {
                step: share
                for (needs_floats, least_rank), table in STEPS.items()
                for step, share in table.items()
                if x.rank >= least_rank and (x.dtype.kind == "f" or not needs_floats)
            }
            if max(product(x.shape).at) <= chains.LARGEST and x.rank <= 5:
                x = b.choices(list(steps), list(steps.values()))[0](b, x)


# As for the chains.
MAKERS: dict[Maker, str] = {rows: "HardSwish " * 20}
