"""Checks the definitions of ONNX Runtime's own ops against that runtime.

Each case is converted twice. With constant inputs the tool folds it, which tries the evaluator. With variable
ones it must stay, and state the shapes that the runtime then gives.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

Array = np.ndarray[Any, Any]
RANDOM = np.random.default_rng(0)


@dataclass
class Case:
    op: str
    inputs: list[Array | None]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: tuple[str, ...] = ("y",)
    domain: str = "com.microsoft"


def floats(*shape: int) -> Array:
    return RANDOM.normal(0, 2, shape).astype(np.float32)


def codes(*shape: int) -> Array:
    return RANDOM.integers(0, 256, shape, dtype=np.uint8)


def activations() -> Iterator[Case]:
    yield Case("Gelu", [floats(2, 5)])
    yield Case("BiasGelu", [floats(2, 3, 4), floats(4)])
    yield Case("FastGelu", [floats(2, 5)])
    yield Case("FastGelu", [floats(2, 3, 4), floats(4)])
    for attributes in ({}, {"alpha": 1.0}, {"alpha": -0.5}):
        yield Case("QuickGelu", [floats(2, 5)], attributes)


def normalizations() -> Iterator[Case]:
    for axis in (-1, 1):
        scale = floats(*(2, 3, 4)[axis:])
        yield Case(
            "SimplifiedLayerNormalization",
            [floats(2, 3, 4), scale],
            {"axis": axis, "epsilon": 0.1},
            domain="",
        )
    yield Case(
        "SimplifiedLayerNormalization", [floats(2, 3, 4), floats(4)], outputs=("y", "inverse"), domain=""
    )
    for skip, has_bias, outputs in itertools.product(
        ((2, 3, 4), (3, 4)), (False, True), (("y",), ("y", "", "", "sum"))
    ):
        first, bias = [floats(2, 3, 4), floats(*skip), floats(4)], floats(4) if has_bias else None
        yield Case("SkipLayerNormalization", [*first, floats(4), bias], {"epsilon": 0.1}, outputs)
        yield Case("SkipLayerNormalization", [*first, None, bias], {}, outputs)
        yield Case("SkipSimplifiedLayerNormalization", [*first, bias], {"epsilon": 0.1}, outputs)


def products() -> Iterator[Case]:
    for name, given in [
        ("Relu", []),
        ("Tanh", []),
        ("Sigmoid", []),
        ("LeakyRelu", [0.3]),
        ("HardSigmoid", [0.3, 0.4]),
    ]:
        listed = {"activation_params": given} if given else {}
        yield Case(
            "FusedConv", [floats(1, 2, 5, 5), floats(3, 2, 3, 3), floats(3)], {"activation": name, **listed}
        )
        named = dict(zip(("activation_alpha", "activation_beta"), given, strict=False))
        yield Case(
            "FusedGemm", [floats(2, 3), floats(4, 3), floats(4)], {"activation": name, "transB": 1, **named}
        )
    window = {
        "activation": "Clip",
        "activation_params": [-1.0, 6.0],
        "group": 2,
        "pads": [1] * 4,
        "strides": [2, 2],
    }
    yield Case("FusedConv", [floats(1, 2, 5, 5), floats(4, 1, 3, 3), None, floats(1, 4, 3, 3)], window)
    for flags in itertools.product((0, 1), repeat=4):
        attributes = dict(zip(("transA", "transB", "transBatchA", "transBatchB"), flags, strict=True))
        yield Case("FusedMatMul", [floats(3, 3, 3, 3), floats(3, 3, 3, 3)], {"alpha": 0.5, **attributes})
    yield Case("FusedMatMul", [floats(3), floats(2, 4, 3)], {"transA": 1, "transB": 1})


def quantized_products() -> Iterator[Case]:
    n, block = 5, 16
    for bits, k, zeros in itertools.product((2, 4, 8), (32, 40), ("none", "packed", "floats")):
        blocks = -(-k // block)
        zero_points = {"none": None, "packed": codes(n, -(-blocks * bits // 8)), "floats": floats(n, blocks)}[
            zeros
        ]
        if zeros == "floats" and bits != 4:
            continue  # The runtime has no kernel for these.
        inputs = [
            floats(2, 1, k),
            codes(n, blocks, block * bits // 8),
            floats(n, blocks),
            zero_points,
            None,
            floats(n),
        ]
        yield Case("MatMulNBits", inputs, {"K": k, "N": n, "bits": bits, "block_size": block})
    groups = RANDOM.permutation(np.arange(32) // block).astype(np.int32)
    for zero_points in (None, floats(n, 2)):
        inputs = [floats(2, 32), codes(n, 2, 8), floats(n, 2), zero_points, groups]
        yield Case("MatMulNBits", inputs, {"K": 32, "N": n, "bits": 4, "block_size": block})


def model_of(case: Case, constant: bool) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """Each output goes through a Neg, so that the tool has shapes to state."""
    values = {f"x{index}": value for index, value in enumerate(case.inputs) if value is not None}
    names = [f"x{index}" if value is not None else "" for index, value in enumerate(case.inputs)]
    feeds = {} if constant else {"x0": values.pop("x0")}
    outputs = [name for name in case.outputs if name]
    graph = helper.make_graph(
        [helper.make_node(case.op, names, case.outputs, domain=case.domain, **case.attributes)]
        + [helper.make_node("Neg", [name], [f"minus_{name}"]) for name in outputs],
        "case",
        [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, value.shape)
            for name, value in feeds.items()
        ],
        [helper.make_tensor_value_info(f"minus_{name}", onnx.TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in values.items()],
    )
    opsets = [helper.make_opsetid("", 14), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8), feeds


def run(model: onnx.ModelProto, feeds: dict[str, Array]) -> list[Array]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds))


def fault_in(case: Case, constant: bool, tool: str, folder: Path) -> str:
    model, feeds = model_of(case, constant)
    onnx.save(model, folder / "in.onnx")
    subprocess.run(
        [tool, folder / "in.onnx", "-o", folder / "out.onnx"], check=True, stdout=subprocess.DEVNULL
    )
    converted = onnx.load(folder / "out.onnx")
    if (case.op in {node.op_type for node in converted.graph.node}) == constant:
        return "is not folded" if constant else "is gone"
    expected = run(model, feeds)
    stated = {
        value.name: [size.dim_value for size in value.type.tensor_type.shape.dim]
        for value in converted.graph.value_info
    }
    for name, right, found in zip(filter(None, case.outputs), expected, run(converted, feeds), strict=True):
        if right.shape != found.shape or not np.allclose(
            right, found, rtol=1e-4, atol=1e-5 * np.abs(right).max()
        ):
            return f"gives another {name}"
        if not constant and stated.get(name) != list(right.shape):
            return f"states {name} as {stated.get(name)}, not {right.shape}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True)
    tool = parser.parse_args().tool
    cases = [*activations(), *normalizations(), *products(), *quantized_products()]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for case, constant in itertools.product(cases, (True, False)):
            if fault := fault_in(case, constant, tool, Path(folder)):
                failures += 1
                print(case.op, case.attributes, [value is not None for value in case.inputs], fault)
    print(f"{len(cases)} cases, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
