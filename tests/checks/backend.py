#!/usr/bin/env python3
"""Checks examples/backend: backend.py --tool NPUC MODEL...

Each model is converted with --verify. The NPU's program is then read by this script alone and run under ONNX
Runtime, as is the ONNX output with its functions, and both must give the original's results.
"""

import argparse
import ast
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

Array = np.ndarray[Any, Any]
TYPES: dict[str, np.dtype[Any]] = {"f32": np.dtype(np.float32), "i64": np.dtype(np.int64)}
LACKED = {"Conv", "Softmax", "LayerNormalization", "Clip", "Relu", "Gemm", "Erf"}


def attribute_value(text: str) -> Any:
    return float(text) if text.endswith("inf") else ast.literal_eval(text)


def add_step(graph: onnx.GraphProto, op: str, inputs: list[str], output: str, fields: list[str]) -> None:
    settings = {name: attribute_value(value) for name, value in (field.split(" = ") for field in fields)}
    if op != "FusedConv":
        graph.node.append(helper.make_node(op, inputs, [output], **settings))
        return
    for name, default in (("least", -np.inf), ("most", np.inf)):
        graph.initializer.append(
            numpy_helper.from_array(np.array(settings.pop(name, default), np.float32), output + name)
        )
    graph.node.append(helper.make_node("Conv", inputs, [output + "sum"], **settings))
    graph.node.append(
        helper.make_node("Clip", [output + part for part in ("sum", "least", "most")], [output])
    )


def read_program(path: Path) -> onnx.ModelProto:
    first, *lines = path.read_text(encoding="utf-8").splitlines()
    weights = Path(f"{path}.bin").read_bytes()
    graph = onnx.GraphProto(name="program")
    registers = 0
    for line in lines:
        head, *fields = line.split("; ")
        op, *inputs = head.split()
        output = f"%{registers}"
        registers += op != "Result"
        if op in LACKED:
            sys.exit(f"{path.name} holds {op}")
        if op == "Constant":
            shape = ast.literal_eval(fields[0][3:])
            values = np.frombuffer(weights, TYPES[fields[0][:3]], int(np.prod(shape)), int(fields[1]))
            graph.initializer.append(numpy_helper.from_array(values.reshape(shape), output))
        elif op in ("Parameter", "Result"):
            name, is_input = ast.literal_eval(fields[1]), op == "Parameter"
            declared = helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(TYPES[fields[0]]), None
            )
            (graph.input if is_input else graph.output).append(declared)
            graph.node.append(
                helper.make_node("Identity", [name] if is_input else inputs, [output if is_input else name])
            )
        else:
            add_step(graph, op, inputs, output, fields)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", int(first.split()[1]))], ir_version=10
    )


def run(model: onnx.ModelProto, feeds: dict[str, Array]) -> list[Array]:
    return list(onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds))


def check(tool: str, source: Path, folder: Path) -> bool:
    original = onnx.load(source)
    random = np.random.default_rng(0)
    feeds = {
        value.name: random.normal(
            size=[size.dim_value or 2 for size in value.type.tensor_type.shape.dim]
        ).astype(np.float32)
        for value in original.graph.input
    }
    summary = subprocess.check_output([tool, source, "-o", folder / "out.npu", "--verify"], text=True)
    subprocess.check_output([tool, source, "-o", folder / "out.onnx"])
    onnx.checker.check_model(folder / "out.onnx", full_check=True)
    expected = run(original, feeds)
    worst = max(
        float(np.abs(right - found).max() / np.abs(right).max())
        for model in (read_program(folder / "out.npu"), onnx.load(folder / "out.onnx"))
        for right, found in zip(expected, run(model, feeds), strict=True)
    )
    print(f"{source.stem}: off by {worst:.1g}; {re.findall('.*verif.*', summary, re.IGNORECASE)}")
    return worst < 1e-4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True)
    parser.add_argument("models", nargs="+", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        failed = [model for model in args.models if not check(args.tool, model, Path(folder))]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
