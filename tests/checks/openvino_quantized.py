#!/usr/bin/env python3
"""Check that OpenVINO runs quantized layers with integer kernels, and keeps compressed weights so.

    tests/checks/openvino_quantized.py --tool build/release/regraft

Each layer stands between quantizers. By default it must be within one step of ONNX Runtime's result, and most
must get kernels of bytes. With --exact none may, and a quantizer by itself must give the very same bytes.
Needs onnx, onnxruntime, openvino and numpy.
"""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
from random_graphs_parts.judge import Case, Fault, difference, run_original
from random_graphs_parts.openvino_judge import SETTINGS, OpenVinoJudge, core

RANDOM = np.random.default_rng(0)
Constants = dict[str, Any]
PRODUCTS = ("Convolution", "Deconvolution", "FullyConnected")
QUANTIZE = "q = QuantizeLinear (x, xs, xz)"
IMAGE, ROWS = [2, 16, 9, 9], [5, 64]


@dataclass(frozen=True)
class Layer:
    """`nodes` make `y` of `x`. `weights` is the type in which the kernel should get those."""

    name: str
    case: Case
    weights: str = ""


def case_of(nodes: str, x: np.ndarray, output: str, constants: Constants) -> Case:
    sizes = ",".join(["N", *map(str, x.shape[1:])])
    model = onnx.parser.parse_model(
        f"""<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>
        g (float[{sizes}] x) => ({output}[{",".join("?" * x.ndim)}] y) {{ {nodes} }}"""
    )
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    return Case(model, [{"x": x}, {"x": x[:1]}], ())


def normal(sizes: list[int]) -> np.ndarray:
    return RANDOM.standard_normal(sizes).astype(np.float32)


def grid(name: str, kind: str, scale: float, above_middle: int) -> Constants:
    zero = above_middle + (128 if kind == "uint8" else 0)
    return {f"{name}s": np.float32(scale), f"{name}z": np.array(zero, kind)}


def weights(sizes: list[int], axis: int) -> Constants:
    """Over all the range, on which a kernel for x86 without VNNI would saturate."""
    scales = RANDOM.uniform(0.001, 0.002, sizes[axis]).astype(np.float32)
    codes = RANDOM.integers(-128, 128, sizes).astype(np.int8)
    return {"w": codes, "ws": scales, "wz": np.zeros(sizes[axis], np.int8)}


def integer_layers() -> Iterator[Layer]:
    for kind, zero in itertools.product(("uint8", "int8"), (0, -7, -128)):
        grids = grid("x", kind, 0.023, zero) | grid("y", kind, 0.041, 5)
        for op, sizes, stored, axis in (
            ("Conv <pads = [1, 1, 1, 1]>", IMAGE, [16, 16, 3, 3], 0),
            ("Conv <strides = [2, 2]>", [2, 3, 9, 9], [16, 3, 3, 3], 0),
            ("Conv", IMAGE, [8, 16, 1, 1], 0),
            ("Conv <group = 2>", IMAGE, [16, 8, 3, 3], 0),
            ("ConvTranspose", IMAGE, [16, 16, 2, 2], 1),
            ("Conv <group = 16, pads = [1, 1, 1, 1]>", IMAGE, [16, 1, 3, 3], 0),
            ("MatMul", ROWS, [64, 32], 1),
            ("Gemm <transB = 1>", ROWS, [32, 64], 0),
        ):
            nodes = f"""{QUANTIZE}  d = DequantizeLinear (q, xs, xz)
                        v = DequantizeLinear <axis = {axis}> (w, ws, wz)  p = {op} (d, v)
                        r = QuantizeLinear (p, ys, yz)  e = DequantizeLinear (r, ys, yz)  y = Div (e, ys)"""
            case = case_of(nodes, normal(sizes), "float", grids | weights(stored, axis))
            # The runtime mostly keeps a ConvTranspose in floats.
            yield Layer(f"{op} of {kind} about {zero}", case, "f32" if op == "ConvTranspose" else "i8")
    grids = grid("x", "uint8", 0.023, -7) | grid("y", "uint8", 0.041, 5)
    # ONNX Runtime's own kernel would saturate on signed weights.
    unsigned = {"w": RANDOM.integers(0, 256, [16, 16, 3, 3]).astype(np.uint8)} | grid("w", "uint8", 0.002, 0)
    nodes = f"{QUANTIZE}  y = QLinearConv (q, xs, xz, w, ws, wz, ys, yz)"
    yield Layer("QLinearConv", case_of(nodes, normal(IMAGE), "uint8", grids | unsigned), "i8")


def float_layers() -> Iterator[Layer]:
    """Products whose second factor cannot be split into safe parts."""
    grids = grid("x", "uint8", 0.012, 0) | grid("w", "int8", 0.012, 40) | grid("y", "uint8", 0.3, 5)
    start = f"{QUANTIZE}  d = DequantizeLinear (q, xs, xz)  v = DequantizeLinear (w, ws, wz)"
    end = "p = Gemm <transB = 1> (d, v)  y = QuantizeLinear (p, ys, yz)"
    stored = {"w": RANDOM.integers(-128, 128, ROWS).astype(np.int8)}
    yield Layer("lopsided weights", case_of(start + end, normal(ROWS), "uint8", grids | stored), "f32")
    nodes = "w = QuantizeLinear (x, ws, wz)" + start + end
    yield Layer("two activations", case_of(nodes, normal(ROWS), "uint8", grids), "f32")


def quantizers() -> Iterator[Layer]:
    """On values next to those halfway between two steps."""
    for kind, scale in itertools.product(("uint8", "int8"), (0.25, 0.023, 0.0137)):
        halves = ((np.arange(-140, 140) + 0.5) * scale).astype(np.float32)
        x = np.stack([halves, np.nextafter(halves, np.float32(99)), np.nextafter(halves, np.float32(-99))])
        case = case_of("y = QuantizeLinear (x, xs, xz)", x, kind, grid("x", kind, scale, -7))
        yield Layer(f"steps of {scale} to {kind}", case)


def compressed_layers() -> Iterator[Layer]:
    halves = {"w": normal([64, 64]).astype(np.float16)}
    nodes = "v = Cast <to = 1> (w)  y = MatMul (x, v)"
    yield Layer("float16", case_of(nodes, normal(ROWS), "float", halves), "f16")
    for blocks, zeros in ((2, ""), (2, ", z"), (3, ", z")):
        packed = {
            "w": RANDOM.integers(0, 256, [16, blocks, 16]).astype(np.uint8),
            "s": normal([16 * blocks]),
            "z": RANDOM.integers(0, 256, [16 * ((blocks + 1) // 2)]).astype(np.uint8),
        }
        settings = f"K = {32 * blocks}, N = 16, bits = 4, block_size = 32"
        nodes = f"y = com.microsoft.MatMulNBits <{settings}> (x, w, s{zeros})"
        case = case_of(nodes, normal([5, 32 * blocks]), "float", packed)
        yield Layer(f"MatMulNBits of {blocks} blocks{zeros}", case, "u4")
    nibbles = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.INT4)
    blocked = {"w": RANDOM.integers(-8, 8, [64, 16]).astype(nibbles), "s": normal([2, 16])}
    nodes = "v = DequantizeLinear <axis = 0, block_size = 32> (w, s)  y = MatMul (x, v)"
    yield Layer("blocks of int4", case_of(nodes, normal(ROWS), "float", blocked), "i4")


def kernel_types(model: Path) -> list[list[str]]:
    """The types of the data and the weights, for each product in the compiled model."""
    layers = core().compile_model(str(model), "CPU", SETTINGS).get_runtime_model().get_ordered_ops()
    return [
        [layer.get_input_element_type(index).get_type_name() for index in (0, 1)]
        for layer in layers
        if layer.get_rt_info()["layerType"].astype(str) in PRODUCTS
    ]


def compare(judge: OpenVinoJudge, case: Case, most_steps: int | None) -> list[list[str]]:
    """Converts and runs the case, and returns `kernel_types`. Without `most_steps` the outputs are floats."""
    judge.convert(case)
    trials = run_original(case)
    for (_, (want,)), (got,) in zip(trials, judge.run([feeds for feeds, _ in trials]), strict=True):
        if most_steps is None or want.shape != got.shape:
            if found := difference(want, got, 2e-5, signed_zeros=False):
                raise Fault("differs", found)
        elif (steps := np.abs(np.round(got.astype(float) - want)).max()) > most_steps:
            raise Fault("differs", f"by {steps} steps {' '.join(case.flags)}")
    return judge.runtime.call(kernel_types, judge.scratch / "out.xml")


def check_quantized(judge: OpenVinoJudge, layer: Layer) -> None:
    kernels = compare(judge, layer.case, 1)
    if layer.weights == "i8" and not (
        kernels and all(types in (["u8", "i8"], ["i8", "i8"]) for types in kernels)
    ):
        raise Fault("has no integer kernel", kernels)
    # A sum of floats has no fixed order, so only a quantizer by itself is sure to give the same bytes.
    exact = Case(layer.case.model, layer.case.feeds, ("--exact",))
    kernels = compare(judge, exact, 1 if layer.weights else 0)
    if any(data != "f32" for data, _ in kernels):
        raise Fault("has an integer kernel under --exact", kernels)


def check_compressed(judge: OpenVinoJudge, layer: Layer) -> None:
    if (kernels := compare(judge, layer.case, None)) != [["f32", layer.weights]]:
        raise Fault("has its weights unpacked", kernels)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    tool = parser.parse_args().tool.resolve()
    jobs = [(check_quantized, layer) for layer in (*integer_layers(), *float_layers(), *quantizers())]
    jobs += [(check_compressed, layer) for layer in compressed_layers()]
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        judge = OpenVinoJudge(tool, Path(scratch), frozenset())
        for check, layer in jobs:
            try:
                check(judge, layer)
            except Fault as fault:
                wrong += 1
                print(f"WRONG {layer.name}: {fault}")
    print(f"{len(jobs) - wrong} ok, {wrong} wrong")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
