"""Inputs with NaN or infinities, and the ops on which no runtime owes ONNX Runtime's result for them."""

import numpy as np
import onnx

from .builder import Builder, Feeds
from .judge import all_nodes, ops_in

# ONNX does not say what these make of NaN. In ONNX Runtime it depends on the place, as in a search, on the
# order of a sum, or on the type.
OPEN_ON_NAN = {"ArgMax", "ArgMin", "GlobalMaxPool", "Hardmax", "MaxPool", "ReduceMax", "ReduceMin", "TopK"}
OPEN_ON_NAN |= {"ScatterElements", "ScatterND", "LRN", "MeanVarianceNormalization", "ReduceLogSumExp", "Sign"}
# The same holds for these, and on an infinity their equal formulas overflow to different ends.
OPEN_ON_BOTH = {"Attention", "NonMaxSuppression", "GRU", "LSTM", "RNN", "GridSample", "Resize", "Upsample"}
OPEN_ON_BOTH |= {"Cast", "CastLike", "DynamicQuantizeLinear", "QuantizeLinear"}
OPEN_ON_INFINITY = {
    "BatchNormalization",
    "Clip",
    "Conv",
    "DequantizeLinear",
    "Einsum",
    "Erf",
    "Gelu",
    "InstanceNormalization",
    "LayerNormalization",
}
WITH_SETTINGS = {"Clip", "Conv", "ConvTranspose", "DequantizeLinear"}


def spoiled(b: Builder, model: onnx.ModelProto, feeds: Feeds) -> Feeds:
    """With a few NaN or infinities. Not in bounds, nor in weights, whose product with a pad is open."""
    layers = [node for node in all_nodes(model.graph.node) if node.op_type in WITH_SETTINGS]
    settings = {name for node in layers for name in node.input[1:]}
    specials = b.choice([[np.nan], [np.nan], [np.inf, -np.inf]])
    copies = {name: array.copy() for name, array in feeds.items()}
    for name, array in copies.items():
        if array.dtype.kind == "f" and array.size and name not in settings:
            for _ in range(b.randint(0, 2)):
                array.flat[b.randint(0, array.size - 1)] = b.choice(specials)
    return copies


def is_left_open(model: onnx.ModelProto, feeds: Feeds, values: list[np.ndarray]) -> bool:
    """An infinity counts only among the inputs: one that the graph itself makes must come out right."""
    ops = ops_in(model)
    has_nan = any(array.dtype.kind == "f" and np.isnan(array).any() for array in values)
    is_infinite = any(array.dtype.kind == "f" and np.isinf(array).any() for array in feeds.values())
    return (has_nan and bool(ops & (OPEN_ON_BOTH | OPEN_ON_NAN))) or (
        is_infinite and bool(ops & (OPEN_ON_BOTH | OPEN_ON_INFINITY))
    )
