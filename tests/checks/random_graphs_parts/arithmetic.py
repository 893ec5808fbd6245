"""Motifs with weights, and ops spelled out in their parts."""

import math
from typing import Any

import numpy as np

from .builder import ONE, Builder, Motif, Size, Value, broadcast, product
from .movement import lengths, padded, regrouped, resized, split, transposed
from .sizes import filled, reshaped


def with_channels(b: Builder, ranks: range, axis: int) -> Value:
    x = b.pick(ranks, real=True)
    usable = x.shape[axis].fixed and 0 < int(x.shape[axis]) <= 12
    return x if usable else b.input(resized(x, axis % x.rank, b.randint(1, 4)))


def batch_norm(b: Builder, x: Value) -> Value:
    statistics = [b.weight([x.shape[1]], x.dtype, positive=index == 3) for index in range(4)]
    return b.compute("BatchNormalization", x, *statistics, epsilon=b.choice([None, 0.25]))


def affine_tail(b: Builder, x: Value) -> Value:
    """Scales and shifts, with the movements between them that a scale can travel through."""
    for _ in range(b.choice([0, 1, 1, 2, 3, 4])):
        kind = b.choice(["Mul", "Mul", "Mul", "Div", "Add", "Sub", "norm", "move", "pick"])
        axes = [axis for axis, size in enumerate(x.shape) if size.fixed and int(size) > 1]
        if kind == "norm" and x.rank > 1 and x.shape[1].fixed and int(x.shape[1]) and x.dtype.kind == "f":
            x = batch_norm(b, x)
        elif kind == "pick" and axes:
            axis = b.choice(axes)
            if b.chance(0.3):
                x = b.op("Gather", x, b.const(1), shape=resized(x, axis), axis=axis)
            else:
                x = b.choice(split(b, x, axis, lengths(b, int(x.shape[axis]), 2)))
        elif kind in ("norm", "move", "pick"):
            x = transposed(b, x) if b.chance() else regrouped(b, x)
        else:
            channels = [x.shape[1], *[ONE] * (x.rank - 2)] if x.rank > 1 and x.shape[1].fixed else []
            shape = b.choice([[], channels, b.operand_shape(x), b.operand_shape(x)])
            other = b.weight(shape, x.dtype, positive=kind == "Div")
            x = b.binary(kind, other, x) if kind == "Sub" and b.chance(0.2) else b.binary(kind, x, other)
    return x


def window(b: Builder) -> Value:
    x = with_channels(b, range(3, 5), 1)
    kind = b.choice(["Conv", "Conv", "Conv", "ConvTranspose", "AveragePool", "MaxPool"])
    count, pools = x.rank - 2, kind.endswith("Pool")
    if b.chance(0.8 if pools else 0.4):
        amounts = [b.randint(0, 2) if axis % x.rank > 1 else 0 for axis in range(2 * x.rank)]
        amounts[b.choice([0, 1, -1])] += b.near(0, 1)
        amounts[2] = b.near(amounts[2], -1) if min(x.shape[2].at) > 1 else amounts[2]
        fill = b.near(-math.inf if kind == "MaxPool" and b.chance(0.7) else 0, 1)
        amounts = [min(n, 1) for n in amounts] if fill < 0 else amounts
        x = padded(b, x, amounts, fill, b.near("constant", "edge"))
    kernel = [b.randint(1, max(1, min(3, int(size)))) for size in x.shape[2:]]
    strides = [b.choice([1, 1, 2]) for _ in kernel]
    gaps = [b.near(1, 2) if not pools and int(n) > 4 else 1 for n in x.shape[2:]]
    pads = [b.randrange(k) if b.chance(0.3) and kind != "ConvTranspose" else 0 for k in kernel * 2]
    settings: dict[str, Any] = {"strides": strides, "kernel_shape": kernel if pools or b.chance() else None}
    same = kind != "ConvTranspose" and max(gaps + strides) == 1 and b.chance(0.2)
    settings |= {"auto_pad": b.choice(["SAME_UPPER", "SAME_LOWER"])} if same else {"pads": pads}

    def slid(axis: int) -> Size:
        size, stride, extent = x.shape[axis + 2], strides[axis], (kernel[axis] - 1) * gaps[axis] + 1
        if kind == "ConvTranspose":
            grown = size.map(lambda n: (n - 1) * stride + extent)
            b.excluded |= {index for index, n in enumerate(grown.at) if n < 0}
            return grown.map(lambda n: max(n, 0))
        room = size + (pads[axis] + pads[axis + count] - extent)
        b.excluded |= {index for index, n in enumerate(room.at) if n < 0 and not same}
        return size if same else room.map(lambda n: max(n // stride + 1, 0))

    spatial = [slid(axis) for axis in range(count)]
    if pools:
        settings |= {"count_include_pad": b.randint(0, 1)} if kind == "AveragePool" else {}
        y = b.compute(kind, x, shape=[*x.shape[:2], *spatial], **settings)
        return b.binary("Max", y, -9) if kind == "MaxPool" else y
    inner = int(x.shape[1])
    groups = b.choice([n for n in (1, 1, 2, inner) if inner % n == 0])
    outer = groups * b.randint(1, 3)
    sides = [outer, inner // groups] if kind == "Conv" else [inner, outer // groups]
    operands = [b.weight(sides + kernel, x.dtype), b.weight([outer], x.dtype) if b.chance() else None]
    shape = [x.shape[0], Size.of(outer), *spatial]
    y = b.compute(kind, x, *operands, shape=shape, group=groups, dilations=gaps, **settings)
    return affine_tail(b, batch_norm(b, y) if b.chance(0.4) else y)


def gemm(b: Builder, x: Value) -> Value:
    flip_a, flip_b, columns = b.chance(0.2), b.chance(), Size.of(b.randint(1, 4))
    rows, inner = x.shape[::-1] if flip_a else x.shape
    w = b.weight([columns, inner] if flip_b else [inner, columns], x.dtype)
    added = b.choice([[columns], [columns], [], [ONE, columns], [rows, ONE], [rows, columns]])
    bias = b.weight(added, x.dtype) if b.opset < 11 or b.chance(0.7) else None
    factors = {"alpha": b.near(None, 0.5), "beta": b.near(None, 2.0, 0.0)}
    return b.compute("Gemm", x, w, bias, shape=[rows, columns], transA=+flip_a, transB=+flip_b, **factors)


def matmul(b: Builder, x: Value, y: Value | None = None) -> Value:
    columns = b.size()
    y = y or b.weight(b.choice([[x.shape[-1], columns]] * 4 + [[x.shape[-1]]]), x.dtype)
    own = x.shape[-2:-1] + (y.shape[-1:] if y.rank > 1 else [])
    return b.compute("MatMul", x, y, shape=broadcast(x.shape[:-2], y.shape[:-2]) + own)


def linear(b: Builder) -> Value:
    x = b.pick(range(1, 5), real=b.chance(0.9))
    if b.chance(0.3):
        x = b.binary("Mul", x, b.weight(b.operand_shape(x), x.dtype))
    x = transposed(b, x) if b.chance(0.2) else x
    for _ in range(b.choice([0, 0, 0, 1])):
        matmul(b, x)
    if x.rank == 2 and x.dtype.kind == "f" and b.chance():
        y = gemm(b, x)
    elif x.rank > 1 and b.chance(0.15):
        y = matmul(b, b.weight([b.size(), x.shape[-2]][b.randint(0, 1) :], x.dtype), x)
    else:
        y = matmul(b, x)
    return affine_tail(b, b.binary("Add", y, b.like(y.shape, y.dtype)) if b.chance(0.15) else y)


def flattened_linear(b: Builder) -> Value:
    x = b.pick(range(3, 5), real=True)
    lead = b.near(x.rank - 1, 1)
    rows = reshaped(b, x, [product(x.shape[:lead]), product(x.shape[lead:])])
    y = gemm(b, rows) if b.chance(0.7) else matmul(b, rows)
    if y.rank < 2 or y.shape[0] != rows.shape[0]:
        return y
    return reshaped(b, y, [*b.near(x.shape[:lead], x.shape[:lead][::-1]), y.shape[1]])


def attention(b: Builder) -> Value:
    x = with_channels(b, range(2, 4), -1)
    both = matmul(b, x, b.weight([x.shape[-1], 4], x.dtype))
    q, k = split(b, b.binary("Add", both, b.weight([4], x.dtype)), x.rank - 1, [2, 2])
    k = transposed(b, b.near(k, q), [*range(x.rank - 2), x.rank - 1, x.rank - 2])
    return b.binary(b.choice(["Mul", "Div"]), matmul(b, q, k), 1.5)


def reduced(b: Builder, op: str, x: Value, axes: list[int]) -> Value:
    shape = [ONE if axis in axes else size for axis, size in enumerate(x.shape)]
    y = b.with_axes(op, x, [b.axis(axis, x.rank) for axis in axes], shape)
    y.rough = True
    return y


def normalization(b: Builder) -> Value:
    x = with_channels(b, range(1, 5), -1)
    axes = list(range(x.rank - b.randint(1, min(2, x.rank)), x.rank))
    if b.chance(0.25) and all(size.fixed for size in x.shape[1:]) and int(product(x.shape[1:])):
        if x.rank > 2 and b.chance():
            weights = [b.weight([x.shape[1]], x.dtype) for _ in range(2)]
            return affine_tail(b, b.compute("InstanceNormalization", x, *weights, epsilon=0.01))
        if b.opset >= 17:
            weights = [b.weight(x.shape[axes[0] :], x.dtype) for _ in range(b.randint(1, 2))]
            return affine_tail(b, b.compute("LayerNormalization", x, *weights, axis=axes[0], epsilon=0.01))
    d = b.binary("Sub", x, reduced(b, "ReduceMean", x, b.near(axes, [0]))) if b.chance(0.6) else x
    squares = b.binary("Pow", d, b.near(2, 4)) if b.chance() else b.binary("Mul", d, d)
    spread = b.binary("Add", reduced(b, "ReduceMean", squares, b.near(axes, [0])), b.choice([1e-2, 0.1]))
    root = b.compute("Sqrt", spread)
    if b.chance(0.7):
        return affine_tail(b, b.binary("Div", b.near(d, x), root))
    inverse = (
        b.compute("Reciprocal", root) if b.chance() else b.binary("Div", b.number(root, b.near(1, 2)), root)
    )
    return affine_tail(b, b.binary("Mul", d, inverse))


def softmax(b: Builder) -> Value:
    x = b.pick(range(1, 5), real=True)
    axis = b.randrange(x.rank)
    if b.chance(0.2):
        return b.compute("Softmax", x, axis=axis)
    powers = b.compute("Exp", b.binary("Sub", x, reduced(b, "ReduceMax", x, [axis])))
    return b.binary("Div", powers, reduced(b, "ReduceSum", powers, b.near([axis], list(range(x.rank)))))


def gelu(b: Builder) -> Value:
    x = b.pick(real=True)
    if b.chance():
        root = b.near(math.sqrt(2), 1.4)
        gate = b.compute("Erf", b.binary("Div", x, root) if b.chance() else b.binary("Mul", x, 1 / root))
    else:
        cube = b.binary("Pow", x, b.near(3, 2)) if b.chance() else b.binary("Mul", x, b.binary("Mul", x, x))
        inner = b.binary("Add", x, b.binary("Mul", cube, b.near(0.044715, 0.1)))
        gate = b.compute("Tanh", b.binary("Mul", inner, b.near(math.sqrt(2 / math.pi), 0.7)))
    factors = [b.near(x, b.like(x.shape, x.dtype)), b.number(x, b.near(0.5, 0.6))]
    first, second, third = b.sample([*factors, b.binary("Add", gate, b.near(1, 2))], 3)
    return b.binary("Mul", b.binary("Mul", first, second), third)


def gated(b: Builder) -> Value:
    x = b.pick(real=True)
    other = b.near(x, b.like(x.shape, x.dtype))
    kind = b.choice(["Clip", "Clip", "HardSigmoid", "Sigmoid", "Softplus"])
    if kind == "Clip":
        shifted, most = b.binary("Add", x, b.near(3, 2)), b.near(6.0, 4.0)
        if b.opset < 11:
            y = b.op(kind, shifted, min=0.0, max=most)
        else:
            y = b.op(kind, shifted, b.near(b.const(0, x.dtype), None), b.const(most, x.dtype))
        y = b.binary("Mul", other, y) if b.chance() else y
        return b.binary("Div", y, b.near(6, 5)) if b.chance() else b.binary("Mul", y, 1 / 6)
    gate = b.compute(kind, x, alpha=b.near(1 / 6, None) if kind == "HardSigmoid" else None)
    return b.binary("Mul", other, b.compute("Tanh", gate) if kind == "Softplus" else gate)


def where(b: Builder, condition: Value, yes: Value, no: Value) -> Value:
    shape = broadcast(condition.shape, broadcast(yes.shape, no.shape))
    return b.op("Where", condition, yes, no, shape=shape, dtype=yes.dtype)


def leaky(b: Builder) -> Value:
    x = b.pick(real=True, smooth=True)
    leak = b.binary("Mul", x, b.near(0.1, 1.5, -0.5, 0))
    if b.chance():
        return b.binary(b.near("Max", "Min"), x, leak)
    bound = b.number(x, b.near(0, 0.5))
    test = b.op(b.near("Greater", "Less"), x, bound, shape=broadcast(x.shape, bound.shape), dtype=bool)
    for _ in range(b.choice([0, 0, 1, 2])):
        test = b.op("Not", test)
    return where(b, test, x, leak)


def unit_operand(b: Builder) -> Value:
    x = b.pick()
    kind = b.choice(["Mul", "Div", "Add", "Sub", "Where"] + ["Pow"] * (x.dtype.kind == "f"))
    if kind == "Where":
        condition = b.const(np.full(b.operand_shape(x), b.chance()), bool)
        return where(b, condition, *b.sample([x, b.like(x.shape[b.randint(0, 1) :], x.dtype)], 2))
    unit = b.const(np.full(b.operand_shape(x), b.near(+(kind not in ("Add", "Sub")), 2)), x.dtype)
    y = b.binary(kind, unit, x) if kind == "Sub" and b.chance(0.2) else b.binary(kind, x, unit)
    # The sign of a zero shows in a quotient.
    return b.compute("Tanh", b.compute("Reciprocal", y)) if y.rough > x.rough and b.chance(0.2) else y


def repeated(b: Builder) -> Value:
    x = b.pick(real=True, smooth=True)
    family = b.choice([["Neg"], ["Relu", "Abs"], ["Floor", "Ceil"] + ["Round"] * (b.opset >= 11)])
    return b.op(b.choice(family), b.op(b.choice(family), x))


def twins(b: Builder) -> Value:
    x = b.pick(real=True)
    y = b.like(x.shape, x.dtype)
    kind = b.choice(["Add", "Sub", "Mul", "Max", "Elu"])
    if kind == "Elu":
        return b.binary("Add", *[b.compute(kind, x, alpha=b.near(0.5, None)) for _ in range(2)])
    return b.binary("Add", *[b.binary(kind, *b.sample([x, y], 2)) for _ in range(2)])


def quantized(b: Builder) -> Value:
    x = with_channels(b, range(2, 4), -1)
    if b.opset < 13 or x.dtype != np.float32 or x.rough:
        return x
    grid = [b.const(0.05, np.float32), b.const(0, np.int8)]
    y = b.op("DequantizeLinear", b.op("QuantizeLinear", x, *grid, dtype=np.int8), *grid, dtype=x.dtype)
    stored = b.const(b.numbers.integers(-20, 20, [int(x.shape[-1]), 3]), np.int8)
    return affine_tail(b, matmul(b, y, b.op("DequantizeLinear", stored, *grid, dtype=x.dtype)))


def recurrent(b: Builder) -> Value:
    x = with_channels(b, range(3, 4), -1)
    # ONNX Runtime aborts on some empty batches and sequences.
    b.excluded |= {index for index, count in enumerate(product(x.shape).at) if count == 0}
    kind, gates = b.choice([("RNN", 1), ("GRU", 3), ("LSTM", 4)])
    state = [ONE, x.shape[1], Size.of(2)]
    weights = [b.weight([1, 2 * gates, inner], x.dtype) for inner in (x.shape[2], Size.of(2))]
    states = [filled(b, state, x.dtype, b.near(0, 1)) for _ in range(1 + (kind == "LSTM"))]
    return b.compute(kind, x, *weights, None, None, *states, shape=[x.shape[0], *state], hidden_size=2)


def scaled(b: Builder) -> Value:
    return affine_tail(b, b.pick())


MOTIFS: dict[Motif, float] = {
    window: 7,
    linear: 7,
    flattened_linear: 2,
    attention: 1,
    normalization: 4,
    softmax: 1.5,
    gelu: 2.5,
    gated: 2.5,
    leaky: 1.5,
    unit_operand: 2.5,
    repeated: 1,
    twins: 1.5,
    quantized: 0.7,
    recurrent: 0.7,
    scaled: 3,
}
