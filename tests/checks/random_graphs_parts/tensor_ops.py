"""Each op that moves, picks or reduces elements, and has a lowering to OpenVINO."""

import numpy as np

from . import control, movement, sizes
from .arithmetic import affine_tail
from .builder import ONE, Builder, Shape, Size, Value
from .elementwise_ops import one_of
from .movement import resized
from .observed import Maker, between, drawn, exclude_empty, integers, numbers, observe, some_shape


def places(b: Builder, shape: Shape, size: Size) -> Value:
    """Indices into an axis of that size."""
    exclude_empty(b, size)
    signed = b.opset >= 11 and b.chance()

    def draw(extents: list[int], binding: int) -> np.ndarray:
        count = max(size.at[binding], 1)
        return b.numbers.integers(-count * signed, count, extents)

    if size.fixed and int(size) and b.chance():
        return between(b, shape, np.int64, -int(size) * signed, int(size) - 1, 1)
    return drawn(b, shape, np.int64, draw)


def with_axis(b: Builder, least_rank: int = 1) -> tuple[Value, int]:
    x = numbers(b, least_rank, smooth=True)
    return x, b.randrange(x.rank)


def gather(b: Builder, op: str) -> None:
    x, axis = with_axis(b)
    if op == "Gather":
        indices = places(b, some_shape(b, 0, 2), x.shape[axis])
    elif op == "GatherElements":
        shape = [b.near(size, size.map(lambda n: min(n, 1))) for size in x.shape]
        indices = places(b, [*shape[:axis], b.size(), *shape[axis + 1 :]], x.shape[axis])
    else:
        indices = places(b, [*x.shape[:axis], b.size(), 1], x.shape[axis])
    settings = {"batch_dims": axis or None} if op == "GatherND" else {"axis": b.axis(axis, x.rank)}
    observe(b, op, x, indices, exact=True, **settings)


def scatter(b: Builder, op: str) -> None:
    x, axis = with_axis(b)
    reduction = b.choice([None, "add", "mul", "min", "max"]) if b.opset >= 18 else None
    count = 3 if reduction else 1  # Without a reduction, no place may be written twice.
    if op == "ScatterND":
        shape, indices = [Size.of(count), *x.shape[1:]], places(b, [count, 1], x.shape[0])
    else:
        shape = resized(x, axis, count)
        indices = places(b, shape, x.shape[axis])
    updates = b.like(shape, x.dtype) if x.dtype.kind == "f" else integers(b, shape, x.dtype)
    observe(b, op, x, indices, updates, reduction=reduction, axis=None if op == "ScatterND" else axis)


def search(b: Builder, op: str) -> None:
    x, axis = with_axis(b)
    x = one_of(b, x.shape, [-np.inf, 0, 1, np.inf]) if b.chance(0.2) else x
    exclude_empty(b, x.shape[axis])
    settings = {"axis": b.axis(axis, x.rank)}
    if op == "TopK":
        counts = [[b.randint(0, n)] for n in x.shape[axis].at]
        k = b.const(min(counts)) if b.chance() else b.input([1], np.int64, counts)
        observe(b, op, x, k, count=2, exact=True, largest=b.choice([None, 0]), **settings)
    elif op == "Hardmax":
        observe(b, op, x, exact=True, **settings)
    else:
        observe(b, op, x, keepdims=b.randint(0, 1), select_last_index=b.choice([None, 1]), **settings)


def select(b: Builder, op: str) -> None:
    x, axis = with_axis(b)
    if op == "NonZero":
        observe(b, op, b.choice([x, between(b, x.shape, bool, 0, 1)]))
    else:
        observe(b, op, x, between(b, [x.shape[axis]], bool, 0, 1), exact=True, axis=b.near(axis, None))


def one_hot(b: Builder, op: str) -> None:
    indices = between(b, some_shape(b, 1, 3), np.int64, -5 if b.opset >= 11 else 0, 5)
    levels = b.const([2, 5], b.choice(["float32", "int64"]))
    observe(b, op, indices, b.const(4), levels, exact=True, axis=b.randint(-1, indices.rank))


def reverse_sequence(b: Builder, op: str) -> None:
    x, time = numbers(b, 2), b.randint(0, 1)
    most = x.shape[time].at
    lengths = drawn(b, [x.shape[1 - time]], np.int64, lambda n, i: b.numbers.integers(0, most[i] + 1, n))
    observe(b, op, x, lengths, exact=True, time_axis=time, batch_axis=1 - time)


def blocks(b: Builder, op: str) -> None:
    sides = [b.size() * (2 if op == "SpaceToDepth" else 1) for _ in range(2)]
    mode = b.choice([None, "CRD"]) if op == "DepthToSpace" else None
    observe(b, op, b.input([b.size(), b.choice([4, 8]), *sides]), exact=True, blocksize=2, mode=mode)


def diagonal(b: Builder, op: str) -> None:
    if op == "EyeLike":
        observe(b, op, b.pick(range(2, 3)), exact=True, k=b.randint(-2, 2))
    else:
        k = between(b, [], np.int64, -2, 2, 0.5) if b.chance() else None
        observe(b, op, b.pick(range(2, 5)), k, exact=True, upper=b.randint(0, 1))


def pad(b: Builder, op: str) -> None:
    x, mode = (
        numbers(b, 1),
        b.choice(["constant", "constant", "edge", "reflect"] + ["wrap"] * 4 * (b.opset >= 19)),
    )
    if mode != "constant":
        b.excluded |= {index for size in x.shape for index, n in enumerate(size.at) if n < 2}
    least = -1 if mode in ("constant", "wrap") and min(min(size.at) for size in x.shape) > 1 else 0
    fill = between(b, [], x.dtype, 0, 3, 0.7) if b.chance() else None
    observe(b, op, x, between(b, [2 * x.rank], np.int64, least, 1, 0.7), fill, exact=True, mode=mode)


def tile(b: Builder, op: str) -> None:
    x = numbers(b, 1)
    observe(b, op, x, between(b, [x.rank], np.int64, b.near(1, 0), 2, 0.6), exact=True)


def counted(b: Builder, op: str) -> None:
    dtype = b.choice(["float32", "int32", "int64"])
    bounds = [between(b, [], dtype, *limits, 0.5) for limits in ((-3, 3), (-3, 12), b.near((1, 3), (-3, -1)))]
    observe(b, op, *bounds)


def plain_movement(b: Builder, op: str) -> None:
    x, axis = with_axis(b)
    if op == "Split":
        parts = b.randint(1, 3)
        observe(b, op, x, count=parts, exact=True, axis=axis, num_outputs=parts if b.opset >= 18 else None)
    elif op == "Concat":
        movement.joined(b, b.choices([x, b.like(resized(x, axis, b.size()), x.dtype)], k=3), axis)
    elif op in ("Squeeze", "Unsqueeze"):
        wide = b.with_axes("Unsqueeze", x, [axis], resized(x, axis, ONE, x.shape[axis]))
        b.with_axes("Squeeze", wide, [axis], x.shape) if op == "Squeeze" else None
    else:
        observe(b, op, x, exact=True, axis=b.axis(axis, x.rank) if op == "Flatten" else None)


def by_motif(b: Builder, op: str) -> None:
    {
        "ConstantOfShape": lambda b: sizes.filled(b, some_shape(b), b.real, 2),
        "Expand": sizes.expanded,
        "If": control.branches,
        "Loop": control.loop,
        "Reshape": movement.movement_chain,
        "Slice": b.choice([movement.random_slices, sizes.dynamic_slice]),
    }[op](b)


def reduce(b: Builder, op: str) -> None:
    x = b.pick(range(1, 5), real=True)
    if op in ("ReduceLogSum", "ReduceProd"):
        x = between(b, x.shape, b.real, 0.8, 1.2)
    elif op in ("ReduceMax", "ReduceMin", "ReduceLogSumExp") and b.chance(0.3):
        x = one_of(b, x.shape, b.choice([[-np.inf] * 5 + [1], [np.inf] * 5 + [1]]))
    elif op not in ("ReduceLogSumExp", "ReduceMean", "ReduceL2"):
        x = numbers(
            b, 1, ["int8", "uint8", "int32"] if op in ("ReduceMax", "ReduceMin") else ["int32", "int64"]
        )
    axes = [b.axis(axis, x.rank) for axis in b.sample(range(x.rank), b.randint(1, x.rank))]
    if b.opset >= (13 if op == "ReduceSum" else 18):
        y = observe(b, op, x, b.near(b.const(axes), None), keepdims=b.randint(0, 1))
    else:
        y = observe(b, op, x, axes=b.near(axes, None), keepdims=b.randint(0, 1))
    affine_tail(b, y) if y.dtype.kind == "f" and b.chance(0.4) else None


def cum_sum(b: Builder, op: str) -> None:
    x = numbers(b, 1, ["int32", "int64"])
    axis = b.const(b.axis(b.randrange(x.rank), x.rank))
    observe(b, op, x, axis, exclusive=b.randint(0, 1), reverse=b.randint(0, 1))


def softmax(b: Builder, op: str) -> None:
    x = b.pick(range(1, 5), real=True)
    observe(b, op, x, axis=b.axis(b.randrange(x.rank), x.rank))


def contraction(b: Builder, op: str) -> None:
    """The summed axis is often empty at one binding."""
    size = {letter: b.size() for letter in "bij"} | {"k": b.choice([b.size(), Size((3, 1, 0))])}
    equation = {
        "Einsum": [
            "ik,kj->ij",
            "bik,bjk->bij",
            "ik,ik->i",
            "ik->i",
            "ik,k",
            "kk",
            "bi,j->bij",
            "ik,kj,jb->ib",
        ],
        "Gemm": ["ik,kj", "ki,kj", "ik,jk"],
        "MatMul": ["ik,kj", "bik,kj", "bik,bkj", "k,kj", "ik,k", "k,k"],
    }[op]
    equation = b.choice(equation)
    dtype = b.real if op == "Gemm" or b.chance(0.8) else np.dtype("int32")
    terms = equation.partition("->")[0].split(",")
    factors = [between(b, [size[c] for c in term], dtype, -3, 3, 0.3) for term in terms]
    if op == "Einsum" and len(terms) != 2:  # ONNX Runtime crashes on some of these.
        exclude_empty(b, *size.values())
    if op == "Gemm":
        flips = {"transA": +(terms[0] == "ki"), "transB": +(terms[1] == "jk")}
        y = observe(b, op, *factors, b.like([size["j"]], dtype), alpha=b.near(None, 0.5), **flips)
    else:
        y = observe(b, op, *factors, equation=equation if op == "Einsum" else None)
    affine_tail(b, y)


MAKERS: dict[Maker, str] = {
    gather: "Gather GatherElements GatherND",
    scatter: "Scatter ScatterElements ScatterND",
    search: "ArgMax ArgMin Hardmax TopK",
    select: "Compress NonZero",
    one_hot: "OneHot",
    reverse_sequence: "ReverseSequence",
    blocks: "DepthToSpace SpaceToDepth",
    diagonal: "EyeLike Trilu",
    pad: "Pad Pad Pad",
    tile: "Tile",
    counted: "Range",
    plain_movement: "Concat Flatten Identity Shape Size Split Squeeze Transpose Unsqueeze",
    by_motif: "ConstantOfShape Expand If Loop Reshape Slice",
    reduce: "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSum ReduceSumSquare",
    cum_sum: "CumSum",
    softmax: "LogSoftmax Softmax",
    contraction: "Einsum Gemm MatMul",
}
