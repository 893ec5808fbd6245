#!/usr/bin/env python3
"""Compare what regraft infers about every tensor of a model with what ONNX Runtime produces.

    cmake --build --preset test --target print_facts
    tests/checks/inferred_dims.py --driver build/test/tests/print_facts FOLDER...

A case is NAME.onnx or NAME.onnxtxt beside NAME.json. There, "dims" lists bindings of the input
symbols, "ranges" and "values" give an input's bounds or exact values, and "run": false skips the case.
Needs onnx, onnxruntime and numpy.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and read when the runtime loads.
import onnxruntime as ort  # noqa: E402

FRESH = re.compile(r"\?(\d+)\.(\d+)\.(\d+)")
Spec = dict[str, Any]


@dataclass
class Inferred:
    """One tensor's facts. Sizes and elements are Python expressions, or "?"."""

    name: str
    element: int
    sizes: list[str] | None
    elements: list[str]


def expressions(listed: str) -> list[str]:
    """Splits `[a, min(b, c)]` at its outer commas, and turns fresh symbols into identifiers."""
    items, depth = [""], 0
    for letter in FRESH.sub(r"fresh_\1_\2_\3", listed[1:-1]).replace(" ", ""):
        depth += {"(": 1, ")": -1}.get(letter, 0)
        if letter == "," and depth == 0:
            items.append("")
        else:
            items[-1] += letter
    return [item for item in items if item]


def infer(driver: Path, model: onnx.ModelProto) -> list[Inferred]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.onnx")
        onnx.save(model, path)
        lines = subprocess.run([driver, path], capture_output=True, encoding="utf-8", check=True).stdout
    return [
        Inferred(name, int(element), None if sizes == "[...]" else expressions(sizes), expressions(items))
        for name, element, sizes, items in (line.rsplit("\t", 3) for line in lines.splitlines())
    ]


def rename_symbols(model: onnx.ModelProto) -> dict[str, str]:
    """Makes each open input dimension an identifier. Maps the names that bindings use to these."""
    renamed: dict[str, str] = {}
    for value in model.graph.input:
        for axis, size in enumerate(value.type.tensor_type.shape.dim):
            if not size.HasField("dim_value") or size.dim_value < 0:
                name = size.dim_param or f"{value.name}:{axis}"
                size.dim_param = renamed.setdefault(name, f"s{len(renamed)}")
    return renamed


def make_feeds(model: onnx.ModelProto, spec: Spec, symbols: dict[str, int]) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    defaults = {weight.name for weight in model.graph.initializer}
    feeds = {}
    for value in model.graph.input:
        declared = value.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
        if value.name in spec.get("values", {}):
            feeds[value.name] = np.array(spec["values"][value.name], dtype)
        elif value.name not in defaults:
            sizes = [
                symbols[size.dim_param] if size.dim_param else size.dim_value for size in declared.shape.dim
            ]
            least, most = spec.get("ranges", {}).get(value.name, (-1, 1) if dtype.kind == "f" else (0, 1))
            drawn = (
                random.uniform(least, most, sizes)
                if dtype.kind == "f"
                else random.integers(least, most + 1, sizes)
            )
            feeds[value.name] = np.asarray(drawn).astype(dtype)
    return feeds


def session_for(model: onnx.ModelProto, names: list[str]) -> ort.InferenceSession:
    """A session that returns the named values, and neither optimizes nor sees the file's own shapes."""
    del model.graph.value_info[:]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return ort.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def broadcast(a: int, b: int) -> int:
    return b if a == 1 else a


def mismatches(known: Inferred, actual: np.ndarray, symbols: dict[str, int]) -> Iterator[str]:
    """A fresh symbol takes the size at which it first appears, and must keep it from there on."""
    if known.element and onnx.helper.tensor_dtype_to_np_dtype(known.element) != actual.dtype:
        yield f"type {known.element}, but {actual.dtype}"
    if known.sizes is None:
        return
    if len(known.sizes) != actual.ndim:
        yield f"shape {known.sizes}, but {actual.shape}"
        return
    for text, number in [
        *zip(known.sizes, actual.shape, strict=True),
        *zip(known.elements, actual.flat, strict=False),
    ]:
        if text.isidentifier():
            symbols.setdefault(text, int(number))
        if text != "?" and (claimed := eval(text, {"broadcast": broadcast}, symbols)) != int(number):
            yield f"{text} is {claimed}, but the run gives {number}"


def tally(known: Inferred, actual: np.ndarray) -> Counter[str]:
    resolved = sum("fresh" not in size for size in known.sizes or [])
    return Counter(dims=actual.ndim, resolved=resolved, elements=sum(item != "?" for item in known.elements))


def check_case(driver: Path, path: Path, spec: Spec) -> Counter[str]:
    as_text = path.suffix == ".onnxtxt"
    model = onnx.parser.parse_model(path.read_text(encoding="utf-8")) if as_text else onnx.load(path)
    renamed = rename_symbols(model)
    inputs = {value.name for value in model.graph.input}
    # ONNX Runtime cannot hand out bfloat16 and the narrower types.
    computed = [
        k for k in infer(driver, model) if k.name not in inputs and k.element < onnx.TensorProto.BFLOAT16
    ]
    session = session_for(model, [known.name for known in computed])
    counts: Counter[str] = Counter()
    for trial, binding in enumerate((spec.get("dims") or [{}]) if computed else []):
        symbols = {renamed[name]: size for name, size in binding.items() if name in renamed}
        for known, actual in zip(computed, session.run(None, make_feeds(model, spec, symbols)), strict=True):
            if not isinstance(actual, np.ndarray):
                continue
            if trial == 0:
                counts += tally(known, actual)
            for mismatch in mismatches(known, actual, symbols):
                counts["wrong"] += 1
                print(f"WRONG {path.stem}: {known.name} at {binding}: {mismatch}")
    return counts


def share(counts: Counter[str]) -> float:
    return counts["resolved"] / counts["dims"] if counts["dims"] else 1.0


def report(name: str, counts: Counter[str]) -> None:
    resolved = f"{counts['resolved']} of {counts['dims']} dimensions resolved ({share(counts):.1%})"
    print(f"{name}: {resolved}, {counts['elements']} elements known, {counts['wrong']} wrong")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--driver", required=True, type=Path, help="the print_facts program")
    parser.add_argument("--least", type=float, default=0.0, help="share of dimensions that must be resolved")
    args = parser.parse_args()

    total: Counter[str] = Counter()
    for path in sorted(path for folder in args.folders for path in folder.glob("*.onnx*")):
        if path.suffix not in {".onnx", ".onnxtxt"}:
            continue
        spec = json.loads(path.with_suffix(".json").read_text(encoding="utf-8-sig"))
        if not spec.get("run", True):
            continue
        try:
            counts = check_case(args.driver.resolve(), path, spec)
        except subprocess.CalledProcessError as refusal:
            print(f"WRONG {path.stem}: {refusal.stderr.strip()}")
            counts = Counter(wrong=1)
        report(path.stem, counts)
        total += counts
    report("total", total)
    return int(total["wrong"] > 0 or total["dims"] == 0 or share(total) < args.least)


if __name__ == "__main__":
    sys.exit(main())
