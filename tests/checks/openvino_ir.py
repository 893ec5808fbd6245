#!/usr/bin/env python3
"""Judge the route from ONNX to OpenVINO IR, by running the IR in OpenVINO on the CPU.

    openvino_ir.py --tool build/release/regraft --least 18 ../shared/models
    openvino_ir.py --tool build/release/regraft --node-cases

A folder holds cases as check.py reads them, and ONNX Runtime gives their expected outputs. With
--node-cases, the onnx package's own operator tests are judged as well, against their stored outputs.
A case is ok, REFUSED with one line and no file, or WRONG. Needs onnx, onnxruntime, openvino and numpy.
"""

import argparse
import importlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
from onnx.backend.test.case.node import collect_testcases

# Both runtimes report their use to their makers by default.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

TOOL_SECONDS = 120
Trial = tuple[dict[str, Any], list[Any]]


class Refused(Exception):
    """The tool said in one line why it wrote nothing."""


@dataclass
class Case:
    model: onnx.ModelProto
    spec: dict[str, Any]
    trials: list[Trial] | None = None


def read_case(path: Path) -> Case:
    spec = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    if path.suffix == ".onnxtxt":
        return Case(onnx.parser.parse_model(path.read_text(encoding="utf-8")), spec)
    return Case(onnx.load(path), spec)


def stored_case(test: Any) -> Case:
    def arrays(values: list[Any]) -> list[Any]:
        return [onnx.numpy_helper.to_array(v) if isinstance(v, onnx.TensorProto) else v for v in values]

    names = [value.name for value in test.model.graph.input]
    trials = [
        (dict(zip(names, arrays(given), strict=False)), arrays(wanted)) for given, wanted in test.data_sets
    ]
    halves = (onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)
    narrow = any(value.type.tensor_type.elem_type in halves for value in test.model.graph.output)
    return Case(test.model, {"rtol": 1e-2, "atol": 1e-2} if narrow else {}, trials)


def cases(folders: list[Path], node_cases: bool) -> Iterator[tuple[str, Callable[[], Case]]]:
    for folder in folders:
        for path in sorted([*folder.glob("*.onnx"), *folder.glob("*.onnxtxt")]):
            yield path.stem, partial(read_case, path)
    if node_cases:
        with warnings.catch_warnings(action="ignore"):
            tests = collect_testcases()
        for test in tests:
            yield test.name, partial(stored_case, test)


def convert(tool: str, source: Path, result: Path) -> None:
    command = [*shlex.split(tool), str(source), "-o", str(result)]
    done = subprocess.run(command, capture_output=True, timeout=TOOL_SECONDS, check=False)
    complaint = done.stderr.decode(errors="replace").strip()
    if done.returncode == 1 and len(complaint.splitlines()) == 1 and not any(result.parent.iterdir()):
        raise Refused(complaint)
    if done.returncode != 0:
        raise ValueError(f"exit {done.returncode}: {complaint}")


def check_interface(check: Any, model: onnx.ModelProto, converted: Any) -> None:
    defaults = {weight.name for weight in model.graph.initializer}
    shapes = {name: sizes for name, sizes in check.input_shapes(model).items() if name not in defaults}
    for names, ports in (
        (list(shapes), converted.inputs),
        ([v.name for v in model.graph.output], converted.outputs),
    ):
        if len(names) != len(ports) or any(n not in p.get_names() for n, p in zip(names, ports, strict=True)):
            raise ValueError(f"{names} became {[port.get_names() for port in ports]}")
    for (name, sizes), port in zip(shapes.items(), converted.inputs, strict=True):
        found = [size.get_length() if size.is_static else None for size in port.get_partial_shape()]
        if found != [size if isinstance(size, int) else None for size in sizes]:
            raise ValueError(f"input {name} was {sizes}, now {found}")


def as_input(array: Any) -> Any:
    if array.dtype.name != "bfloat16":
        return array
    return openvino.Tensor(array.view(np.float16), openvino.Shape(array.shape), openvino.Type.bf16)


def check_case(tool: str, case: Case, scratch: Path) -> None:
    check = importlib.import_module("check")
    source, result = scratch / "model.onnx", scratch / "out" / "model.xml"
    result.parent.mkdir()
    onnx.save(case.model, source)
    convert(tool, source, result)
    core = openvino.Core()
    converted = core.read_model(result)
    check_interface(check, case.model, converted)
    if not case.spec.get("run", True):
        return
    trials = case.trials
    if trials is None:
        original = check.session(source)
        trials = [(feeds, original.run(None, feeds)) for feeds in check.trials(case.model, case.spec)]
    compiled = core.compile_model(
        converted, "CPU", {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    )
    for feeds, wanted in trials:
        produced = compiled({name: as_input(np.asarray(value)) for name, value in feeds.items()}).to_tuple()
        for output, want, got in zip(case.model.graph.output, map(np.asarray, wanted), produced, strict=True):
            if want.dtype.name == "bfloat16":  # OpenVINO hands these bits over as float16
                want, got = want.astype(np.float32), got.view(want.dtype).astype(np.float32)
            if want.dtype != got.dtype:
                raise ValueError(f"{output.name}: type {got.dtype}, expected {want.dtype}")
            check.compare(output.name, want, got, case.spec)


def judge(tool: str, load: Callable[[], Case]) -> tuple[str, str]:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            check_case(tool, load(), Path(scratch))
    except Refused as refusal:
        return "REFUSED", str(refusal)
    except Exception as error:  # noqa: BLE001 - the runtimes' errors share no narrower base class
        return "WRONG", " ".join(str(error).split())[-300:]
    return "ok", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--tool", required=True, help="the command, with any options")
    parser.add_argument("--check", type=Path, help="check.py; by default in tools/ beside the first folder")
    parser.add_argument(
        "--node-cases", action="store_true", help="also judge the onnx package's operator tests"
    )
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    parser.add_argument("--least", type=int, default=1, help="how many cases must be ok")
    args = parser.parse_args()
    script = args.check or (
        args.folders[0].absolute().parent / "tools" / "check.py" if args.folders else None
    )
    if script is None or not script.is_file():
        parser.error("name check.py with --check")
    sys.path.insert(0, str(script.parent))

    verdicts: Counter[str] = Counter()
    worker = ProcessPoolExecutor(1)  # a broken model can take the runtime down
    for name, load in cases(args.folders, args.node_cases):
        if args.only not in name:
            continue
        try:
            verdict, detail = worker.submit(judge, args.tool, load).result()
        except BrokenProcessPool:
            verdict, detail, worker = "WRONG", "the runtime crashed", ProcessPoolExecutor(1)
        verdicts[verdict] += 1
        print(f"{verdict:7} {name} {detail}".rstrip(), flush=True)
    worker.shutdown()
    print(f"{verdicts['ok']} ok, {verdicts['REFUSED']} refused, {verdicts['WRONG']} wrong")
    return int(verdicts["WRONG"] > 0 or verdicts["ok"] < args.least)


if __name__ == "__main__":
    sys.exit(main())
