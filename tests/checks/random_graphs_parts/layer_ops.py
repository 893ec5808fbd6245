"""Each layer of a network that has a lowering to OpenVINO."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper

from . import arithmetic, movement
from .arithmetic import affine_tail
from .builder import Builder, Size, Value
from .observed import Maker, between, drawn, exclude_empty, integers, observe, some_shape


def image(b: Builder, axes: int = 2, dtype: Any = None, channels: Size | int | None = None) -> Value:
    """Its sides are at least 3."""
    most = b.choice([12, 12, 12, 60]) if axes < 3 else 12
    sides = [Size(tuple(b.randint(3, most) for _ in b.feeds)) for _ in range(axes)]
    sides = [side if b.chance(b.dynamic) else Size.of(int(side)) for side in sides]
    shape = [b.size(), channels or b.choice([1, 2, 3, 4, 16]), *sides]
    return b.input(shape) if dtype is None else integers(b, shape, dtype)


def sliding(b: Builder, kernel: list[int]) -> dict[str, Any]:
    settings: dict[str, Any] = {"strides": [b.randint(1, 3) for _ in kernel]}
    if b.chance(0.25):
        return settings | {
            "auto_pad": b.choice(["SAME_UPPER", "SAME_LOWER"]),
            "strides": [min(2, k) for k in kernel],
        }
    gaps = [b.near(1, 2) if k < 3 else 1 for k in kernel]
    return settings | {"pads": [b.randrange(k) for k in kernel * 2], "dilations": gaps if 2 in gaps else None}


def convolution(b: Builder, op: str) -> None:
    x = image(b, b.randint(1, 3), np.uint8 if op == "ConvInteger" else None)
    kernel, inner = [b.randint(1, 3) for _ in x.shape[2:]], int(x.shape[1])
    groups = b.choice([1, 1, inner])
    outer = groups * b.randint(1, 3)
    shape = [*([inner, outer // groups] if op == "ConvTranspose" else [outer, inner // groups]), *kernel]
    if op == "ConvInteger":
        rest = [integers(b, sizes, np.uint8, 0.8) for sizes in (shape, [], [])][: b.randint(1, 3)]
    else:
        rest = [b.weight(sizes, x.dtype) for sizes in (shape, [outer])][: b.randint(1, 2)]
    affine_tail(b, observe(b, op, x, *rest, group=groups, **sliding(b, kernel)))


def pool(b: Builder, op: str) -> None:
    x = image(b, b.randint(1, 3), b.near(None, np.uint8, np.int8) if op == "MaxPool" else None)
    kernel = [b.randint(1, 3) for _ in x.shape[2:]]
    settings = sliding(b, kernel) | {"kernel_shape": kernel, "ceil_mode": b.choice([None, 1])}
    settings |= {"count_include_pad": b.randint(0, 1)} if op == "AveragePool" else {}
    count = b.near(1, 2) if op == "MaxPool" else 1
    observe(b, op, x, count=count, **({} if op.startswith("Global") else settings))


def normalization(b: Builder, op: str) -> None:
    x = image(b, 2 if op in ("LRN", "MeanVarianceNormalization") else b.randint(1, 2))
    channels, axis = int(x.shape[1]), b.randrange(x.rank)
    if op == "BatchNormalization":
        dtype, most = b.choice([(x.dtype, 2), (np.float32, 1e6)]) if b.opset >= 15 else (x.dtype, 2)
        statistics = [between(b, [channels], dtype, 0.1, bound, 0.9) for bound in (most**0.5, most)]
        y = observe(b, op, x, *[b.weight([channels], x.dtype) for _ in range(2)], *statistics)
    elif op in ("InstanceNormalization", "GroupNormalization"):
        groups = {"num_groups": b.choice([1, channels])} if op == "GroupNormalization" else {}
        y = observe(b, op, x, *[b.weight([channels], x.dtype) for _ in range(2)], epsilon=0.01, **groups)
    elif op in ("LayerNormalization", "RMSNormalization"):
        layer = op == "LayerNormalization"
        shape = b.near(x.shape[axis:], x.shape[-1:], [], x.shape, [*x.shape[:-1], 1])
        weights = [b.weight(shape, x.dtype) for _ in range(b.randint(1, 1 + layer))]
        y = observe(b, op, x, *weights, count=b.near(1, 1 + 2 * layer), axis=b.near(-1, axis), epsilon=0.01)
    elif op == "LRN":
        y = observe(
            b, op, x, size=b.choice([1, 3, 5]), alpha=0.5, beta=b.near(0.75, 0.4), bias=b.near(1.0, 1.5)
        )
    elif op == "LpNormalization":
        y = observe(b, op, x, axis=axis, p=b.randint(1, 2))
    else:
        y = observe(b, op, x, axes=b.choice([None, [2, 3], [1, 2, 3]]))
    affine_tail(b, y)


def spelled_norm(b: Builder, op: str) -> None:
    """What the runtime takes for a norm or a softmax, with axes that are dropped and operands that widen."""
    side = b.choice([3, 4, 16])
    x = b.input([b.near(side, 1, 1, b.size()) for _ in range(b.randint(1, 3))])
    axes = b.choice([[-1], [-1], [x.rank - 1], [b.randrange(x.rank)]])
    keeps = +b.chance(0.6)

    def over(kind: str, value: Value) -> Value:
        if b.opset >= (13 if kind == "ReduceSum" else 18):
            return observe(b, kind, value, b.const(axes), keepdims=b.near(keeps, 1 - keeps))
        return observe(b, kind, value, axes=axes, keepdims=b.near(keeps, 1 - keeps))

    def number(value: float) -> Value:
        return b.const(np.full(b.near([], [1] * (x.rank + 1), [side]), value), x.dtype)

    if op == "ReduceMax":
        powers = observe(b, "Exp", observe(b, "Sub", x, over(op, x)) if b.chance(0.7) else x)
        observe(b, "Div", powers, over("ReduceSum", powers))
        return
    d = observe(b, "Sub", x, over(op, x)) if op == "ReduceMean" and b.chance(0.4) else x
    spread = over(op, observe(b, "Pow", d, number(2)) if b.chance(0.7) else observe(b, "Mul", d, d))
    if b.chance(0.8):
        root = observe(b, "Sqrt", observe(b, b.near("Add", "Max"), spread, number(0.1)))
    else:
        root = observe(b, "Add", observe(b, "Sqrt", spread), number(0.1))
    y = (
        observe(b, "Div", d, root)
        if b.chance()
        else observe(b, "Mul", d, observe(b, "Pow", root, number(-1)))
    )
    shape = b.choice([[side], [side], [side, 1], [], [1] * (y.rank + 1), [2] + [1] * y.rank, y.shape])
    observe(b, "Mul", *b.sample([y, b.weight(shape, x.dtype)], 2))


def recurrent(b: Builder, op: str) -> None:
    time, batch, inner, hidden = b.size(), b.size(), b.randint(1, 3), b.randint(1, 3)
    exclude_empty(b, time, batch)  # ONNX Runtime aborts on some of these.
    direction = b.choice(["forward", "reverse", "bidirectional"])
    ways, width = 1 + (direction == "bidirectional"), hidden * {"RNN": 1, "GRU": 3, "LSTM": 4}[op]
    weights = [b.weight([ways, width, size], b.real) for size in (inner, hidden)]
    bias = b.weight([ways, 2 * width], b.real) if b.chance() else None
    lengths = b.choice(
        [
            None,
            between(b, [batch], np.int32, min(1, *time.at), min(time.at), 1),
            drawn(b, [batch], np.int32, lambda n, i: b.numbers.integers(0, time.at[i] + 1, n)),
        ]
    )
    states = [
        b.like([ways, batch, hidden], b.real) if b.chance() else None for _ in range(1 + (op == "LSTM"))
    ]
    settings = {"linear_before_reset": b.randint(0, 1)} if op == "GRU" else {}
    settings |= {"activations": [b.choice(["Tanh", "Relu", "Sigmoid"])] * ways} if op == "RNN" else {}
    operands = [b.input([time, batch, inner]), *weights, bias, lengths, *states]
    observe(b, op, *operands, count=1 + len(states), hidden_size=hidden, direction=direction, **settings)


def resize(b: Builder, op: str) -> None:
    mode = b.choice(["nearest", "nearest", "linear"] + ["cubic"] * (b.opset >= 11))
    axes = 2 if mode == "cubic" else b.choice([2, 2, 2, 3] if mode == "linear" else [1, 2, 2, 3])
    x = image(b, axes, b.near(None, np.uint8, np.int32) if mode == "nearest" else None)
    if axes == 2 and b.chance(0.15):
        x, resizes = movement.transposed(b, x, [0, 2, 3, 1]), [1, 2]
    else:
        resizes = list(range(2, x.rank))
    factors = [1, 2, 2, 3, 4, 1.5, 1.1, 1.7, 2.333333, 7] + [0.5, 0.25, 0.333333, 0.6, 0.7, 0.9] * (
        op == "Resize"
    )
    scales = [b.choice(factors) if axis in resizes else 1 for axis in range(x.rank)]
    given = b.const(scales, np.float32) if b.chance(0.8) else b.input([x.rank], np.float32, [scales] * 3)
    if b.opset < 11:
        observe(b, op, x, given, mode=mode)
        return
    mappings = ["half_pixel", "half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]
    settings = {
        "mode": mode,
        "coordinate_transformation_mode": b.choice(mappings + ["tf_half_pixel_for_nn"] * (b.opset < 13)),
        "nearest_mode": b.choice(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]),
        "cubic_coeff_a": b.choice([None, -0.5]),
    }
    nothing = b.const([], np.float32) if b.opset < 13 else None
    if b.chance():
        observe(b, op, x, nothing, given, **settings)
    else:
        sizes = [Size.of(b.randint(1, 20)) if axis in resizes else n for axis, n in enumerate(x.shape)]
        observe(b, op, x, nothing, nothing, movement.size_list(b, sizes), **settings)


def grid_sample(b: Builder, op: str) -> None:
    x = image(b)
    grid = between(b, [x.shape[0], b.size(), 3, 2], x.dtype, -1.4, 1.4)
    mode = b.choice(["nearest", *(["linear", "cubic"] if b.opset >= 20 else ["bilinear", "bicubic"])])
    padding = b.choice(["zeros", "border", "reflection"])
    observe(b, op, x, grid, mode=mode, padding_mode=padding, align_corners=b.randint(0, 1))


def roi_align(b: Builder, op: str) -> None:
    """Corners on a coarse grid give regions without area, and some that are turned over or outside."""
    x, count = image(b), b.size()
    exclude_empty(b, x.shape[0])
    corners = drawn(b, [count, 4], x.dtype, lambda n, _: b.numbers.integers(0, 4, n) * 2.3 + [-1.2] * 4)
    settings = {"output_height": 2, "output_width": 3, "spatial_scale": b.choice([1.0, 0.5])}
    settings |= {
        "coordinate_transformation_mode": b.near(None, "output_half_pixel") if b.opset >= 16 else None
    }
    images = between(b, [count], np.int64, 0, max(min(x.shape[0].at), 1) - 1)
    observe(b, op, x, corners, images, sampling_ratio=b.choice([0, 0, 2]), **settings)


def suppress_boxes(b: Builder, op: str) -> None:
    batch, count, centred = b.size(), b.size() * 2, b.randint(0, 1)
    boxes = between(b, [batch, count, 4], np.float32, 0.1, 3)
    scores = between(b, [batch, b.randint(1, 2), count], np.float32, 0, 1)
    limits = [b.const([b.randint(0, 5)]), b.const([0.2], np.float32), b.const([0.3], np.float32)]
    observe(b, op, boxes, scores, *limits[: b.randint(1, 3)], center_point_box=centred)


def attention(b: Builder, op: str) -> None:
    batch, queries, keys, groups = b.size(), b.size(), b.size(), b.randint(1, 2)
    exclude_empty(b, batch, queries, keys)  # ONNX Runtime does not take these.
    heads, flat = groups * b.randint(1, 2), b.chance()
    sides = [(heads, queries), (groups, keys), (groups, keys)]
    operands = [b.input([batch, time, n * 4] if flat else [batch, n, time, 4]) for n, time in sides]
    past = b.size() if b.chance(0.4) else None
    total = keys + (past or 0)
    mask = b.choice(
        [None, between(b, [queries, total], bool, 0, 1), between(b, [queries, total], b.real, -2, 0)]
    )
    cache = [b.input([batch, groups, past, 4]) for _ in range(2)] if past else []
    settings = {"q_num_heads": heads, "kv_num_heads": groups} if flat else {}
    settings |= {"is_causal": b.randint(0, 1), "scale": b.near(None, 0.3)}
    if past and settings["is_causal"]:  # ONNX Runtime lets a single query see all new keys.
        b.excluded |= {index for index, n in enumerate(queries.at) if n == 1 and keys.at[index] > 1}
    observe(b, op, *operands, mask, *cache, count=1 + len(cache), **settings)


def rotary(b: Builder, op: str) -> None:
    batch, time, flat, turned = b.size(), b.size(), b.chance(), b.choice([4, 8])
    x = b.input([batch, time, 16] if flat else [batch, 2, time, 8])
    positions = between(b, [batch, time], np.int64, 0, 8) if b.chance() else None
    waves = [b.like([9, turned // 2] if positions else [batch, time, turned // 2], b.real) for _ in range(2)]
    settings = {"interleaved": b.randint(0, 1), "rotary_embedding_dim": turned % 8, "num_heads": 2}
    observe(b, op, x, *waves, positions, **settings)


def stored(b: Builder, extents: list[int], element: int) -> Value:
    """A constant of a quantized type, which NumPy may lack."""
    least, most = {TensorProto.INT4: (-8, 8), TensorProto.UINT4: (0, 16), TensorProto.INT8: (-128, 128)}.get(
        element, (0, 256)
    )
    dtype = helper.tensor_dtype_to_np_dtype(element)
    value = Value(b.name("c"), dtype, [Size.of(extent) for extent in extents])
    data = b.numbers.integers(least, most, extents).ravel().tolist()
    b.scopes[0].weights.append(helper.make_tensor(value.name, element, extents, data))
    return value


def grid_of(b: Builder, extents: list[int]) -> tuple[list[int], dict[str, int]]:
    """The shape of a scale for the whole, each place on an axis, or each block; and the attributes."""
    axis = b.randrange(len(extents))
    kind = b.choice(["whole"] + ["axis", "axis"] * (b.opset >= 13) + ["blocks", "blocks"] * (b.opset >= 21))
    if kind == "whole":
        return [], {}
    if kind == "axis":
        return [extents[axis]], {"axis": b.axis(axis, len(extents))}
    block = b.choice([2, 16])
    return [-(-n // block) if i == axis else n for i, n in enumerate(extents)], {
        "axis": axis,
        "block_size": block,
    }


def dequantized(b: Builder, extents: list[int], real: type | None = None) -> Value:
    elements = [TensorProto.INT8, TensorProto.UINT8] + [TensorProto.INT4, TensorProto.UINT4] * (b.opset >= 21)
    element, (shape, settings) = b.choice(elements), grid_of(b, extents)
    scale = between(b, shape, real or b.real if b.opset >= 19 else np.float32, 0.005, 0.05, 0.95)
    zero = stored(b, shape, element) if b.chance() else None
    return observe(b, "DequantizeLinear", stored(b, extents, element), scale, zero, **settings)


def quantized_weights(b: Builder, _op: str) -> None:
    inner, outer = b.choice([3, 8, 32, 32, 64]), b.choice([1, 4, 32])
    reader = b.choice(
        ["right", "right", "left", "Gemm", "turned", "batched", "Gather", "Conv", "ConvTranspose"]
    )
    x = b.input([*some_shape(b, 1, 1 if reader == "Gemm" else 2), inner])
    if reader in ("right", "batched"):
        y = observe(b, "MatMul", x, dequantized(b, [1] * (reader == "batched") + [inner, outer]))
    elif reader == "left":
        y = observe(b, "MatMul", dequantized(b, [outer, inner]), b.input([inner, b.size()]))
    elif reader == "Gemm":
        y = observe(b, reader, x, dequantized(b, [outer, inner]), b.weight([outer], x.dtype), transB=1)
    elif reader == "turned":
        y = observe(b, "MatMul", x, movement.transposed(b, dequantized(b, [outer, inner]), [1, 0]))
    elif reader == "Gather":
        indices = between(b, some_shape(b, 0, 2), np.int64, 0, min(outer, inner) - 1)
        y = observe(b, reader, dequantized(b, [outer, inner]), indices, axis=b.near(0, 1))
    else:
        side = b.choice([1, 3])
        y = observe(b, reader, image(b, channels=8), dequantized(b, [8, 8, side, side]))
    affine_tail(b, y)


def quantize(b: Builder, op: str) -> None:
    """Scales that are powers of two leave no doubt about which values lie halfway between two steps."""
    extents = [b.choice([2, 3, 20]) for _ in range(b.randint(1, 3))]
    shape, settings = grid_of(b, extents)
    batch = [] if settings else some_shape(b, 0, 1)
    x = drawn(b, [*batch, *extents], np.float32, lambda n, _: b.numbers.integers(-999, 999, n) / 16)
    if op == "DynamicQuantizeLinear":
        observe(b, op, between(b, x.shape, np.float32, b.choice([-3, 1]), 4), count=3)
        return
    scale = b.const(2.0 ** b.numbers.integers(-3, 1, shape), np.float32)
    zero = integers(b, shape, b.choice(["int8", "uint8"] + ["int16", "uint16"] * (b.opset >= 21)), 0.9)
    y = observe(b, op, x, scale, zero, **settings)
    if b.chance(0.7):
        y = observe(b, "DequantizeLinear", y, scale, zero, **settings)
        if b.chance():
            observe(b, "MatMul", y, dequantized(b, [extents[-1], 4], np.float32))
        elif b.chance():
            arithmetic.matmul(b, y)


def integer_matmul(b: Builder, op: str) -> None:
    inner, outer = b.choice([b.size(), Size.of(64)]), b.size()
    exclude_empty(b, inner)  # ONNX Runtime leaves a sum of no terms unset.
    left, right = b.choice(["uint8", "int8"]), b.choice(["uint8", "int8"])
    # Without VNNI, ONNX Runtime saturates the sum of two products of uint8 and int8.
    least, most = {"uint8": (0, 255), "int8": (-128, 127) if left == "int8" else (-64, 63)}[right]
    x = integers(b, [*some_shape(b, 1, 2), inner], left)
    operands = [x, between(b, [inner, outer], right, least, most, 0.7)]
    zeros = [integers(b, [], left, 0.5), integers(b, b.choice([[], [outer]]), right, 0.7)]
    y = observe(b, op, *operands, *zeros[: b.randint(0, 2)])
    b.binary("Mul", b.cast(y, np.float32), 0.01) if b.chance() else None


MAKERS: dict[Maker, str] = {
    convolution: "Conv ConvInteger ConvTranspose",
    pool: "AveragePool GlobalAveragePool GlobalMaxPool MaxPool",
    normalization: "BatchNormalization GroupNormalization InstanceNormalization LayerNormalization "
    "LpNormalization LRN MeanVarianceNormalization RMSNormalization",
    spelled_norm: "ReduceMean ReduceMean ReduceMean ReduceMax ReduceSum",
    recurrent: "GRU LSTM RNN",
    resize: "Resize Resize Resize Upsample",
    grid_sample: "GridSample",
    roi_align: "RoiAlign",
    suppress_boxes: "NonMaxSuppression",
    attention: "Attention",
    rotary: "RotaryEmbedding",
    quantized_weights: "DequantizeLinear DequantizeLinear DequantizeLinear",
    quantize: "DynamicQuantizeLinear QuantizeLinear",
    integer_matmul: "MatMulInteger",
}
