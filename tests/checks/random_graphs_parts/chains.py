"""Rows of everyday layers, each on the output of the last. A runtime fuses such neighbours, and may err."""

import numpy as np

from .builder import ONE, Builder, Size, Value, product
from .layer_ops import dequantized
from .observed import Maker, between, exclude_empty, observe

LARGEST = 4000


def fixed_axes(x: Value) -> list[int]:
    return [axis for axis, size in enumerate(x.shape) if size.fixed]


def has_channels(x: Value, least_rank: int = 3) -> bool:
    return least_rank <= x.rank <= 5 and x.shape[1].fixed and int(x.shape[1]) > 0


def weights(b: Builder, extents: list[int]) -> Value:
    return dequantized(b, extents, np.float32) if b.chance(0.3) else b.weight(extents, np.float32)


def activation(b: Builder, x: Value) -> Value:
    op = b.choice(["Relu", "Relu", "Clip", "Clip", "Tanh", "Sigmoid", "LeakyRelu", "HardSwish", "Abs", "Neg"])
    bounds = [b.const(bound, x.dtype) for bound in b.choice([(0, 6), (0, 1), (-1, 0.5)])] * (op == "Clip")
    return observe(b, op, x, *bounds)


def constant_along_axis(b: Builder, x: Value) -> Value:
    axis = b.choice([*fixed_axes(x), min(1, x.rank - 1), x.rank - 1])
    extents = [int(size) if index == axis and size.fixed else 1 for index, size in enumerate(x.shape)]
    constant = b.weight(extents[b.choice([0, axis]) :], x.dtype)
    op = b.choice(["Add", "Add", "Mul", "Mul", "Sub", "Div", "PRelu", "Max"])
    return observe(b, op, *((x, constant) if op in ("Div", "PRelu") else b.sample([x, constant], 2)))


def joined(b: Builder, x: Value) -> Value:
    """With an earlier value, or with an input that is broadcast to `x`, or broadcasts it."""
    alike = [value for value in b.visible() if (value.shape, value.dtype) == (x.shape, x.dtype)]
    sizes = [ONE if b.chance(0.4) else b.size() if size == ONE else size for size in x.shape]
    other = b.choice(alike) if alike and b.chance(0.4) else b.input(sizes[b.choice([0, 0, 1]) :], x.dtype)
    if other.shape == x.shape and b.chance(0.2):
        return observe(b, "Concat", x, other, axis=b.randrange(x.rank))
    return observe(b, b.choice(["Add", "Add", "Add", "Mul", "Sub", "Min"]), *b.sample([x, other], 2))


def quantized(b: Builder, x: Value) -> Value:
    scale, zero = between(b, [], np.float32, 0.01, 0.05, 1), between(b, [], np.uint8, 100, 150, 1)
    return observe(b, "DequantizeLinear", observe(b, "QuantizeLinear", x, scale, zero), scale, zero)


def normalized(b: Builder, x: Value) -> Value:
    if not has_channels(x, 2) or b.chance(0.4):
        return observe(b, b.choice(["Softmax", "LogSoftmax"]), x, axis=b.randrange(x.rank))
    statistics = [b.weight([x.shape[1]], x.dtype, positive=True) for _ in range(4)]
    if x.rank > 2 and b.chance(0.3):
        return observe(b, "InstanceNormalization", x, *statistics[:2], epsilon=0.1)
    return observe(b, "BatchNormalization", x, *statistics)


def reduced(b: Builder, x: Value) -> Value:
    axes = b.sample(range(x.rank), b.randint(1, min(2, x.rank)))
    exclude_empty(b, *(x.shape[axis] for axis in axes))
    op = b.choice(["ReduceMean", "ReduceMean", "ReduceSum", "ReduceMax", "ReduceL2"])
    keeps = int(len(axes) == x.rank or b.chance(0.6))
    if b.opset >= 18 or op == "ReduceSum":
        return observe(b, op, x, b.const(axes), keepdims=keeps)
    return observe(b, op, x, axes=axes, keepdims=keeps)


def rearranged(b: Builder, x: Value) -> Value:
    if b.chance(0.6):
        usual = [[0, *range(2, x.rank), 1], [0, x.rank - 1, *range(1, x.rank - 1)]] * (x.rank > 2)
        return observe(b, "Transpose", x, perm=b.choice([*usual, b.sample(range(x.rank), x.rank)]))
    if ONE in x.shape and x.rank > 1 and b.chance():
        return observe(b, "Squeeze", x, b.const([x.shape.index(ONE)]))
    if x.rank < 5 and b.chance():
        return observe(b, "Unsqueeze", x, b.const([b.randint(0, x.rank)]))
    exclude_empty(b, *x.shape)
    return observe(b, "Reshape", x, b.const([0] * b.randrange(x.rank) + [-1]))


def cut_or_padded(b: Builder, x: Value) -> Value:
    axis = b.randrange(x.rank)
    exclude_empty(b, x.shape[axis])
    if b.chance(0.3):
        return observe(b, "Gather", x, b.const([0, -1, 0]), axis=axis)
    if b.chance(0.4):
        return observe(b, "Slice", x, *(b.const([n]) for n in (0, 99, axis, 2)))
    pads = [b.randint(0, 1) * (index % x.rank in (axis, x.rank - 1)) for index in range(2 * x.rank)]
    return observe(b, "Pad", x, b.const(pads))


def convolved(b: Builder, x: Value) -> Value:
    if not has_channels(x):
        return multiplied(b, x)
    exclude_empty(b, *x.shape[1:])
    channels, sides = int(x.shape[1]), x.rank - 2
    group, kernel = b.choice([1, 1, channels]), b.choice([1, 1, 3])
    outputs = channels if group > 1 else b.choice([channels, 1, 3, 8])
    op = b.choice(["Conv"] * 5 + ["ConvTranspose"])
    counts = [outputs, channels // group] if op == "Conv" else [channels, outputs // group]
    bias = b.weight([outputs], x.dtype) if b.chance() else None
    window = {"pads": [kernel // 2] * 2 * sides, "strides": [b.choice([1, 1, 2])] * sides}
    return observe(b, op, x, weights(b, counts + [kernel] * sides), bias, group=group, **window)


def multiplied(b: Builder, x: Value) -> Value:
    inner = x.shape[-1]
    exclude_empty(b, inner)
    if not inner.fixed or b.chance(0.2):
        return observe(b, "MatMul", x, b.input([inner, b.size()], x.dtype))
    return observe(b, "MatMul", x, weights(b, [int(inner), b.choice([int(inner), 1, 3, 8])]))


def resampled(b: Builder, x: Value) -> Value:
    exclude_empty(b, *x.shape[1:])
    if has_channels(x) and b.chance(0.6):
        sides = x.rank - 2
        window = {"kernel_shape": [3] * sides, "pads": [1] * 2 * sides, "strides": [b.randint(1, 2)] * sides}
        return observe(b, b.choice(["MaxPool", "AveragePool"]), x, **window)
    first = b.choice([max(x.rank - 2, 0), x.rank - 1])
    scales = b.const([2 if axis >= first else 1 for axis in range(x.rank)], np.float32)
    return observe(b, "Resize", x, None, scales, mode=b.choice(["nearest", "linear"]))


LAYERS = {activation: 5, constant_along_axis: 4, joined: 3, normalized: 2, reduced: 2, rearranged: 4}
LAYERS |= {cut_or_padded: 2, convolved: 5, multiplied: 2, resampled: 2}


def chain(b: Builder, _op: str) -> None:
    shape = [b.size() for _ in range(b.choice([2, 3, 3, 4, 4, 4, 5]))]
    shape[1] = Size.of(b.choice([1, 3, 4, 8, 16]))
    x = b.input(shape, np.float32)
    x = quantized(b, x) if b.chance(0.2) else x
    for layer in b.choices(list(LAYERS), list(LAYERS.values()), k=b.randint(2, 6)):
        if 0 < max(product(x.shape).at) <= LARGEST:
            x = layer(b, x)


# The op stands for the opsets that have all these layers, and its count for their share of the seeds.
MAKERS: dict[Maker, str] = {chain: "HardSwish " * 40}
