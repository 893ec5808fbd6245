#!/usr/bin/env python3
"""Judges each stock decomposition by itself, and all of them together, without the library's interpreter.

The cases are ONNX's operator tests, as they are and with constant operands, and those of
decompositions.txt, whose results ONNX Runtime gives. What a rule makes must pass ONNX's full checker, and
give the case's results under ONNX Runtime or, where that cannot run it, under ONNX's reference evaluator. A
rule that never fires fails the check.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator

# The target for which all rules work together.
BASIC_OPS = (
    "Add Mul Div Max Exp Log Sqrt Sin Cos Floor Greater Not And Where Cast Conv MatMul MaxPool Pad "
    "ReduceSum ReduceMax Reshape Transpose Concat Slice Gather ScatterND Expand Shape Range If Loop Identity"
)


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    feeds: dict[str, Any]
    wanted: list[Any]


def plain(value: Any) -> Any:
    if isinstance(value, list):
        return [plain(item) for item in value]
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else np.asarray(value)


def run_by_runtime(model: onnx.ModelProto, feeds: dict[str, Any]) -> list[Any]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds))


def operations(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from operations(attribute.g)


def at_oldest_opset(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same model under the oldest label that is true of it, since ONNX Runtime refuses the newest."""
    older = onnx.ModelProto()
    older.CopyFrom(model)
    older.ir_version = min(model.ir_version, 11)
    for opset in older.opset_import:
        if opset.domain == "" and opset.version > 21:
            names = {node.op_type for node in operations(model.graph) if node.domain == ""}
            opset.version = max([21, *(onnx.defs.get_schema(n, opset.version).since_version for n in names)])
    return older


def run(model: onnx.ModelProto, feeds: dict[str, Any]) -> list[Any]:
    try:
        return run_by_runtime(at_oldest_opset(model), feeds)
    except Exception:  # Its errors share no base class.
        return list(ReferenceEvaluator(model).run(None, feeds))


def with_constants(case: Case) -> Case:
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    first, *others = case.feeds
    model.graph.initializer.extend(numpy_helper.from_array(case.feeds[name], name) for name in others)
    del model.graph.input[1:]
    model.ir_version = max(model.ir_version, 4)
    return Case(case.name + "_constant", model, {first: case.feeds[first]}, case.wanted)


def with_sizes(case: Case, sizes: str) -> Case:
    """Sizes of 1 stay, since they broadcast, and so do the lengths of lists of integers."""
    for value in [*case.model.graph.input, *case.model.graph.output] if sizes != "given" else []:
        kind = value.type.tensor_type
        if sizes == "unranked" and kind.HasField("shape") and value.name in case.feeds:
            kind.ClearField("shape")
        elif len(kind.shape.dim) > 1 or kind.elem_type != onnx.TensorProto.INT64:
            for axis, size in enumerate(kind.shape.dim):
                if size.dim_value > 1:
                    size.dim_param = f"s{size.dim_value}" if sizes == "shared" else f"{value.name}_{axis}"
    return case


def operator_tests() -> Iterator[Case]:
    for test in collect_testcases(None):
        assert test.model is not None and test.data_sets
        graph = test.model.graph
        is_random = "training_dropout" in test.name and "zero_ratio" not in test.name
        if is_random or "_expanded" in test.name or graph.node[0].op_type.startswith(("Random", "Bernoulli")):
            continue
        if any(value.type.HasField("optional_type") for value in [*graph.input, *graph.output]):
            continue
        inputs, outputs = map(plain, map(list, test.data_sets[0]))
        case = Case(
            test.name, test.model, dict(zip((v.name for v in graph.input), inputs, strict=True)), outputs
        )
        yield case
        # These are lists of axes or sizes, without which a shape is unknown.
        if any(isinstance(x, np.ndarray) and x.dtype == np.int64 for x in inputs[1:]) and not any(
            isinstance(x, list) for x in inputs
        ):
            yield with_constants(case)


def sampled(cases: Iterator[Case], most: int) -> Iterator[Case]:
    """At most so many of each op's cases, evenly spaced from its first to its last."""
    by_op: dict[str, list[Case]] = {}
    for case in cases:
        by_op.setdefault(case.model.graph.node[0].op_type, []).append(case)
    for group in by_op.values():
        yield from (group[int(i)] for i in np.linspace(0, len(group) - 1, min(most, len(group))).round())


def own_cases() -> Iterator[Case]:
    """A paragraph is opsets and a graph. A named size is the number after its letter, or else 3."""
    random = np.random.default_rng(1)
    for paragraph in Path(__file__).with_suffix(".txt").read_text().split("\n\n")[1:]:
        opsets, text = paragraph.split(":", 1)
        for opset in opsets.split():
            model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> {text}')
            model = onnx.shape_inference.infer_shapes(model, strict_mode=True)
            feeds = {}
            for value in model.graph.input:
                kind = value.type.tensor_type
                sizes = [int(d.dim_param[1:] or 3) if d.dim_param else d.dim_value for d in kind.shape.dim]
                dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type)
                drawn = random.normal(0, 2, sizes) if dtype.kind == "f" else random.integers(-128, 128, sizes)
                feeds[value.name] = np.asarray(drawn > 0 if dtype.kind == "b" else drawn).astype(dtype)
            # The function by which ONNX Runtime computes a Bernoulli gives 1 with the chance of 0.
            wanted = ReferenceEvaluator(model).run(None, feeds) if "Bernoulli" in text else run(model, feeds)
            yield Case(f"{model.graph.name}_{opset}", model, feeds, list(wanted))


def difference(got: Any, want: Any) -> str:
    if isinstance(want, list):
        return "".join(map(difference, got, want)) if len(got) == len(want) else "another number of tensors"
    got = np.asarray(got)
    if want.dtype.kind in "OUS":
        return "" if np.array_equal(got.astype(str), want.astype(str)) else "other strings"
    if got.shape != want.shape or got.dtype != want.dtype:
        return f"{got.dtype}{list(got.shape)} for {want.dtype}{list(want.shape)}"
    if want.dtype.kind in "iub":
        close = got == want
    else:
        rtol, atol = (1e-4, 1e-5) if want.dtype.itemsize > 2 else (2e-2, 1e-3)
        close = np.isclose(got.astype(float), want.astype(float), rtol, atol, equal_nan=True)
    return "" if close.all() else f"{got[~close][0]} for {want[~close][0]}"


def fault_in(path: str, case: Case) -> str:
    """Where a test and the runtime disagree about the case itself, either one is right."""
    try:
        model = onnx.load(path, format="protobuf")
        onnx.checker.check_model(model, full_check=True)
        got = run(model, case.feeds)
        found = difference(got, case.wanted) and difference(got, run(case.model, case.feeds))
    except Exception as error:
        found = f"{type(error).__name__}: {error}"
    return " ".join(found.split())[:300]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", required=True, help="the program built from decompose.cpp")
    parser.add_argument("--least", type=int, default=0, help="how many cases must reach the basic ops")
    parser.add_argument("--most", type=int, default=sys.maxsize, help="how many tests of each op to take")
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    parser.add_argument(
        "--sizes",
        choices=["given", "shared", "distinct", "unranked"],
        default="given",
        help="name the sizes, with one name for equal ones or a name each, or forget even the ranks",
    )
    parser.add_argument("--verbose", action="store_true", help="print each refusal")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    right: Counter[str] = Counter()
    wrong = tried = 0
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [
            case for case in [*sampled(operator_tests(), args.most), *own_cases()] if args.only in case.name
        ]
        cases = {f"{scratch}/{case.name}": with_sizes(case, args.sizes) for case in chosen}
        for path, case in cases.items():
            onnx.save(case.model, path, format="protobuf")
        listing = Path(scratch, "listing")
        listing.write_text("\n".join(cases))
        with (
            listing.open() as paths,
            subprocess.Popen(
                [args.driver, BASIC_OPS], stdin=paths, stdout=subprocess.PIPE, text=True
            ) as driver,
        ):
            assert driver.stdout is not None
            rules = driver.stdout.readline().strip("[]\n").split(", ")
            for line in driver.stdout:
                path, rule, refusal = line.rstrip("\n").split("\t")
                case = cases[path]
                tried += rule == "target"
                fault = (
                    refusal
                    if refusal.startswith("error:")
                    else ""
                    if refusal
                    else fault_in(f"{path}.{rule}", case)
                )
                if fault and not refusal and fault == fault_in(path, case):
                    refusal, fault = f"the judges fail alike on the case itself: {fault}", ""
                if fault:
                    wrong += 1
                    print(f"WRONG   {case.name} {rule}: {fault}")
                elif not refusal:
                    right[rule] += 1
                elif args.verbose:
                    print(f"refused {case.name} {rule}: {refusal}")

    idle = [] if args.only or args.sizes != "given" else [rule for rule in rules if not right[rule]]
    if idle:
        print("never fired:", *idle)
    together = right.pop("target", 0)
    print(f"{len(rules)} rules: {right.total()} right alone, {together} of {tried} together, {wrong} wrong")
    return int(bool(wrong or idle or driver.returncode or together < args.least))


if __name__ == "__main__":
    sys.exit(main())
