"""Small TFLite files with the ops and forms that other converters write, built with LiteRT's own schema."""

from collections.abc import Callable, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

CASES: dict[str, Callable[[], bytes]] = {}
VERSIONS = {"BROADCAST_TO": 2}


def table(kind: str, **fields: Any) -> Any:
    made = getattr(schema, f"{kind}T")()
    for name, value in fields.items():
        getattr(made, name)
        setattr(made, name, value)
    return made


class Net:
    """A subgraph. Tensors are their numbers, and an array or a list among the operands is a constant."""

    def __init__(self, outer: "Net | None" = None) -> None:
        empty = {"operatorCodes": [], "subgraphs": [], "buffers": [table("Buffer")]}
        self.model: Any = outer.model if outer else table("Model", version=3, **empty)
        self.graph = table("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.index = len(self.model.subgraphs)
        self.model.subgraphs.append(self.graph)
        self.numbers = np.random.default_rng(self.index)

    def tensor(self, dtype: Any, shape: Sequence[int] = (), steps: Any = None, **fields: Any) -> int:
        """`steps` are scales, zero points and their axis."""
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        made = table("Tensor", name=f"t{len(self.graph.tensors)}", type=kind, shape=list(shape), **fields)
        if steps:
            made.quantization = table("QuantizationParameters", scale=steps[0], zeroPoint=steps[1])
            made.quantization.quantizedDimension = steps[2] if len(steps) > 2 else 0
        self.graph.tensors.append(made)
        return len(self.graph.tensors) - 1

    def input(self, *shape: int, dtype: Any = np.float32, steps: Any = None) -> int:
        self.graph.inputs.append(self.tensor(dtype, shape, steps))
        return int(self.graph.inputs[-1])

    def constant(self, values: Any, steps: Any = None, **fields: Any) -> int:
        array = values if isinstance(values, np.ndarray | np.generic) else np.array(values, np.int32)
        self.model.buffers.append(table("Buffer", data=np.frombuffer(array.tobytes(), np.uint8)))
        shape = fields.pop("shape", array.shape)
        return self.tensor(array.dtype, shape, steps, buffer=len(self.model.buffers) - 1, **fields)

    def weights(self, *shape: int) -> np.ndarray:
        return self.numbers.normal(0, 0.6, shape).astype(np.float32)

    def op(self, name: str, *operands: Any, kind: str = "", gives: Sequence[int] = (), **options: Any) -> int:
        """Returns the first output, a float32 unless `gives` has the tensors. `kind` names the options."""
        code = getattr(schema.BuiltinOperator, name)
        self.model.operatorCodes.append(
            table(
                "OperatorCode",
                builtinCode=code,
                deprecatedBuiltinCode=min(code, 127),
                version=VERSIONS.get(name, 1),
            )
        )
        inputs = [each if isinstance(each, int) else self.constant(each) for each in operands]
        made = table("Operator", opcodeIndex=len(self.model.operatorCodes) - 1, inputs=inputs)
        made.outputs = list(gives) or [self.tensor(np.float32)]
        if kind:
            made.builtinOptionsType = getattr(schema.BuiltinOptions, f"{kind}Options")
            made.builtinOptions = table(f"{kind}Options", **options)
        self.graph.operators.append(made)
        return int(made.outputs[0])

    def encoded(self) -> bytes:
        """What nothing reads becomes an output, unless there are some."""
        read = {number for op in self.graph.operators for number in op.inputs}
        unread = [number for op in self.graph.operators for number in op.outputs if number not in read]
        self.graph.outputs = self.graph.outputs or unread
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def case(build: Callable[[Net], None]) -> None:
    def encoded() -> bytes:
        net = Net()
        build(net)
        return net.encoded()

    CASES[build.__name__] = encoded


@case
def arithmetic(n: Net) -> None:
    x, y = n.input(2, 3), n.input(2, 3)
    for name in ["FLOOR_DIV", "FLOOR_MOD", "SQUARED_DIFFERENCE", "ATAN2", "ADD_N", "PRELU"]:
        n.op(name, x, y)
    for name in ["ZEROS_LIKE", "RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH", "ELU", "SIGN", "LOG_SOFTMAX"]:
        n.op(name, x)
    n.op("GELU", x, kind="Gelu", approximate=True)
    n.op("SOFTMAX", x, kind="Softmax", beta=2.5)
    n.op("L2_NORMALIZATION", x, kind="L2Norm")
    n.op("SUB", x, y, kind="Sub", fusedActivationFunction=2)
    n.op("SELECT", n.input(2, dtype=bool), x, y)
    n.op("MEAN", x, [-1, 1], kind="Reducer", keepDims=True)
    whole = n.input(2, 3, dtype=np.int32)
    for name in ("FLOOR_DIV", "FLOOR_MOD"):
        n.op(name, whole, [-7, 3, 5], gives=[n.tensor(np.int32)])


@case
def slices(n: Net) -> None:
    x = n.input(3, 4, 5, 2)
    bounds = ([1, -1, 3], [3, 0, 1], [1, -1, -2])
    for masks in ({}, {"beginMask": 2, "endMask": 6}, {"ellipsisMask": 1}, {"newAxisMask": 2}):
        n.op("STRIDED_SLICE", x, *bounds, kind="StridedSlice", **masks)
    n.op(
        "STRIDED_SLICE",
        x,
        [-1, 0, 2],
        [0, 0, 3],
        [1, 1, 1],
        kind="StridedSlice",
        shrinkAxisMask=5,
        newAxisMask=2,
    )
    n.op("SLICE", x, [1, 0, 2, 0], [-1, 2, 2, -1])
    n.op("REVERSE_V2", x, [2])
    n.op("REVERSE_SEQUENCE", x, [1, 4, 2], kind="ReverseSequence", seqDim=2, batchDim=0)
    n.op("GATHER", x, [[4, 0], [1, 1], [2, 3]], kind="Gather", axis=2, batchDims=1)
    n.op("EMBEDDING_LOOKUP", [2, 0], x)
    n.op("DYNAMIC_UPDATE_SLICE", x, n.input(1, 2, 5, 1), [1, 3, 0, -1])


@case
def joins(n: Net) -> None:
    x = n.input(2, 6)
    n.op("PACK", x, n.input(2, 6), kind="Pack", valuesCount=2, axis=-2)
    n.op("UNPACK", x, kind="Unpack", num=2, axis=0, gives=[n.tensor(np.float32) for _ in range(2)])
    n.op(
        "SPLIT_V",
        x,
        [1, -1, 2],
        np.int32(1),
        kind="SplitV",
        numSplits=3,
        gives=[n.tensor(np.float32) for _ in range(3)],
    )
    n.op("MIRROR_PAD", x, [[1, 2], [0, 3]], kind="MirrorPad", mode=1)
    n.op("SQUEEZE", n.op("RESHAPE", x, kind="Reshape", newShape=[1, -1, 1, 4]), kind="Squeeze")
    n.op(
        "ONE_HOT",
        n.input(2, 2, dtype=np.int32),
        np.int32(9),
        np.float32(3),
        np.float32(-1),
        kind="OneHot",
        axis=1,
    )
    n.op("SCATTER_ND", [[2], [2]], x, [3, 6])


@case
def images(n: Net) -> None:
    x = n.input(1, 5, 6, 4)
    strides = {"strideW": 2, "strideH": 3}
    n.op(
        "DEPTHWISE_CONV_2D",
        x,
        n.weights(1, 2, 3, 8),
        n.weights(8),
        kind="DepthwiseConv2D",
        depthMultiplier=2,
        **strides,
    )
    for name in ("L2_POOL_2D", "AVERAGE_POOL_2D", "MAX_POOL_2D"):
        n.op(name, x, kind="Pool2D", filterWidth=3, filterHeight=4, **strides)
    n.op("TRANSPOSE_CONV", [1, 14, 12, 2], n.weights(2, 4, 3, 4), x, kind="TransposeConv", **strides)
    n.op(
        "LOCAL_RESPONSE_NORMALIZATION",
        x,
        kind="LocalResponseNormalization",
        radius=1,
        bias=2,
        alpha=0.5,
        beta=0.7,
    )
    for name, kind in (("BILINEAR", "Bilinear"), ("NEAREST_NEIGHBOR", "NearestNeighbor")):
        for mode in ({}, {"alignCorners": True}, {"halfPixelCenters": True}):
            n.op(f"RESIZE_{name}", x, [9, 4], kind=f"Resize{kind}", **mode)
    blocks = n.op("SPACE_TO_BATCH_ND", x, [2, 3], [[1, 2], [0, 3]])
    n.op("NEG", blocks)
    n.op("BATCH_TO_SPACE_ND", blocks, [2, 3], [[0, 1], [2, 1]])
    n.op("FULLY_CONNECTED", x, n.weights(3, 8), -1, kind="FullyConnected")


@case
def unsigned_layers(n: Net) -> None:
    x = n.input(1, 5, 5, 2, dtype=np.uint8, steps=([0.02], [120]))
    weights = n.constant(n.numbers.integers(0, 256, (3, 3, 3, 2), np.uint8), ([0.01], [140]))
    bias = n.constant([900, -400, 0], ([0.0002], [0]))
    y = n.tensor(np.uint8, steps=([0.05], [20]))
    n.op(
        "CONV_2D", x, weights, bias, kind="Conv2D", strideW=1, strideH=1, fusedActivationFunction=3, gives=[y]
    )
    n.op("PAD", y, [[0, 0], [1, 0], [0, 1], [0, 0]], gives=[n.tensor(np.uint8, steps=([0.05], [20]))])


def compressed_rows(segments: list[int], indices: list[int]) -> Any:
    rows, entries = table("Int32Vector", values=segments), table("Uint8Vector", values=indices)
    return table(
        "DimensionMetadata",
        format=1,
        arraySegmentsType=1,
        arraySegments=rows,
        arrayIndicesType=3,
        arrayIndices=entries,
    )


@case
def sparse_weights(n: Net) -> None:
    def whole(size: int) -> Any:
        return table("DimensionMetadata", denseSize=size)

    rows = table(
        "SparsityParameters",
        traversalOrder=[0, 1],
        dimMetadata=[whole(3), compressed_rows([0, 2, 2, 5], [0, 3, 1, 2, 5])],
    )
    blocks = table("SparsityParameters", traversalOrder=[0, 1, 2, 3], blockMap=[0, 1])
    blocks.dimMetadata = [whole(2), compressed_rows([0, 1, 3], [1, 0, 1]), whole(2), whole(3)]
    for shape, count, form in (((3, 6), 5, rows), ((4, 6), 18, blocks)):
        stored = n.constant(n.weights(count).astype(np.float16), shape=shape, sparsity=form)
        dense = n.op("DENSIFY", stored, gives=[n.tensor(np.float16, shape)])
        n.op(
            "ADD", n.input(*shape), n.op("DEQUANTIZE", dense, gives=[n.tensor(np.float32, shape)]), kind="Add"
        )


def add_lstm(n: Net, x: int, batch: int, fancy: bool, **options: Any) -> None:
    """A fancy one has coupled gates, peepholes and a projection."""
    width = 2 if fancy else 4

    def gates(*shape: int) -> list[Any]:
        return [-1 if fancy else n.weights(*shape), *(n.weights(*shape) for _ in range(3))]

    peepholes = [-1, n.weights(4), n.weights(4)] if fancy else [-1] * 3
    projection = [n.weights(2, 4), n.weights(2)] if fancy else [-1] * 2
    states = [n.tensor(np.float32, (batch, size), isVariable=True) for size in (width, 4)]
    norms = gates(4) if options.pop("norms", False) else [-1] * 4
    operands = [x, *gates(4, 3), *gates(4, width), *peepholes, *gates(4), *projection, *states, *norms]
    n.op(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        *operands,
        kind="UnidirectionalSequenceLSTM",
        fusedActivationFunction=4,
        **options,
    )


@case
def recurrences(n: Net) -> None:
    x = n.input(2, 5, 3)
    add_lstm(n, x, 2, False)
    add_lstm(n, x, 2, False, cellClip=0.3)
    add_lstm(n, x, 5, True, timeMajor=True, projClip=0.5)
    add_lstm(n, x, 2, True, norms=True)
    state = n.tensor(np.float32, (2, 4), isVariable=True)
    n.op(
        "UNIDIRECTIONAL_SEQUENCE_RNN",
        x,
        n.weights(4, 3),
        n.weights(4, 4),
        n.weights(4),
        state,
        kind="SequenceRNN",
        fusedActivationFunction=1,
    )


@case
def control_flow(n: Net) -> None:
    condition, body, doubled, negated = (Net(n) for _ in range(4))
    count, _ = condition.input(1, dtype=np.int32), condition.input(3)
    condition.graph.outputs = [condition.op("LESS", count, [4], gives=[condition.tensor(bool, [1])])]
    count, x = body.input(1, dtype=np.int32), body.input(3)
    following = body.op("ADD", count, [1], kind="Add", gives=[body.tensor(np.int32, [1])])
    body.graph.outputs = [following, body.op("SIN", x)]
    doubled.graph.outputs = [doubled.op("MUL", doubled.input(3), np.float32(2), kind="Mul")]
    negated.graph.outputs = [negated.op("NEG", negated.input(3))]
    x, last = n.input(3), [n.tensor(np.int32, [1]), n.tensor(np.float32, [3])]
    n.op(
        "WHILE",
        [0],
        x,
        kind="While",
        condSubgraphIndex=condition.index,
        bodySubgraphIndex=body.index,
        gives=last,
    )
    n.op(
        "IF",
        n.input(1, dtype=bool),
        last[1],
        kind="If",
        thenSubgraphIndex=doubled.index,
        elseSubgraphIndex=negated.index,
    )
