#!/usr/bin/env python3
"""Send seeded random graphs out to TFLite and back, and compare both with ONNX Runtime.

    tests/checks/tflite_graphs.py --tool build/release/regraft --count 400

The graphs are those that random_graphs.py converts to OpenVINO IR. Each must give the original's outputs
under LiteRT, at each binding of its symbols. The file is then converted back to ONNX, which must give them
under ONNX Runtime. Trials that docs/tflite.md leaves to the runtime are skipped: values beyond its
precision, and an empty tensor on which a kernel stops.

A failure is shrunk and printed; `--first SEED --count 1` repeats it. Needs ai-edge-litert too.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from litert_runs import run_litert
from random_graphs import simplifications
from random_graphs_parts import generate
from random_graphs_parts.builder import Feeds
from random_graphs_parts.isolation import Child, Crashed
from random_graphs_parts.judge import (
    NEAR_OVERFLOW,
    Case,
    Fault,
    Trials,
    Unusable,
    all_values,
    difference,
    is_defined,
    ops_in,
    run_onnx,
    run_original,
    run_tool,
)
from random_graphs_parts.shrink import shrink
from random_graphs_parts.special_floats import is_left_open

REFUSALS = (
    "cannot run",
    "TFLite needs sizes to start with",
    "TFLite has no elements",
    "TFLite needs tensors",
)
LARGEST_INTEGER = (1 << 31) - 1


class Refused(Unusable):
    """The command said that it has no lowering for the graph, and wrote nothing."""


def exceeds_precision(
    model: onnx.ModelProto, feeds: Feeds, values: list[np.ndarray], got: np.ndarray, want: np.ndarray
) -> bool:
    """Whether a number is huge or infinite, or NaN meets an op that leaves open how far it spreads."""
    sizes = [(np.abs(array.astype(float)), array.dtype.kind == "f") for array in values]
    if any((size > (NEAR_OVERFLOW if is_float else LARGEST_INTEGER)).any() for size, is_float in sizes):
        return True
    convolves = not ops_in(model).isdisjoint({"Conv", "ConvTranspose"})
    keeps_nan = got.shape == want.shape and bool((got != got)[want != want].all())
    has_nan = any(np.isnan(size).any() for size, _ in sizes)
    return is_left_open(model, feeds, values) or (convolves and has_nan and keeps_nan)


def prepared(seed: int, middle_passes: list[str]) -> tuple[Case, Trials]:
    case = generate.for_openvino(seed, middle_passes)
    return case, run_original(case)


@dataclass
class TfliteJudge:
    tool: Path
    scratch: Path
    runtime: Child = field(default_factory=Child)

    def convert(self, source: str, result: str, *flags: str) -> None:
        done = run_tool([self.tool, self.scratch / source, "-o", self.scratch / result, *flags])
        if (
            done.returncode == 1
            and source.endswith(".onnx")
            and any(text in done.stderr for text in REFUSALS)
        ):
            raise Refused(done.stderr.strip())
        if done.returncode != 0:
            raise Fault(f"fails to write {result}", f"exit {done.returncode}: {done.stderr}")

    def run(self, way: str, model: onnx.ModelProto, feeds: Feeds) -> list[np.ndarray]:
        names = [output.name for output in model.graph.output]
        if way == "out":
            outputs = self.runtime.call(run_litert, self.scratch / "out.tflite", feeds)
            return [outputs[name] for name in names]
        back = onnx.load(self.scratch / "back.onnx")
        given = {value.name: feeds[value.name] for value in back.graph.input}
        return self.runtime.call(run_onnx, back.SerializeToString(), [given])[0]

    def compare(self, way: str, case: Case, feeds: Feeds, wanted: list[np.ndarray]) -> bool:
        """Whether the trial counts; raises Fault."""
        try:
            outputs = self.run(way, case.model, feeds)
        except (Crashed, RuntimeError, ValueError) as error:
            is_kernels = not isinstance(error, ValueError) or "Node number" in str(error)
            if is_kernels and any(array.size == 0 for array in all_values(case.model, feeds)):
                return False
            raise Fault(f"does not run {way}", str(error)[-280:]) from error
        halves = any(array.dtype == np.float16 for array in [*feeds.values(), *wanted])
        for output, want, got in zip(case.model.graph.output, wanted, outputs, strict=True):
            if found := difference(want, got, 2e-2 if halves else 2e-4, signed_zeros=False):
                values = all_values(case.model, feeds)
                # The standard leaves the mean of nothing open.
                is_open = "ReduceMean" in ops_in(case.model) and any(array.size == 0 for array in values)
                is_open = (is_open and bool((got != got).any())) or not is_defined(
                    case.model, feeds, output.name
                )
                if is_open or exceeds_precision(case.model, feeds, values, got, want):
                    return False
                sizes = {name: array.shape for name, array in feeds.items()}
                raise Fault(f"differs {way}", f"{output.name} at {sizes} is {found}")
        return True

    def check(self, case: Case, trials: Trials) -> Counter[str]:
        """How many trials count on each way; raises Fault or Refused."""
        onnx.save(case.model, self.scratch / "in.onnx")
        defaults = {weight.name for weight in case.model.graph.initializer}
        trials = [trial for trial in trials if defaults.isdisjoint(trial[0])]
        self.convert("in.onnx", "out.tflite", *case.flags)
        trials = [trial for trial in trials if self.compare("out", case, *trial)]
        self.convert("out.tflite", "back.onnx")
        return Counter(out=len(trials), back=sum(self.compare("back", case, *trial) for trial in trials))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    parser.add_argument("--count", type=int, default=400, help="graphs to convert")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--refusals", action="store_true", help="print each")
    args = parser.parse_args()
    tally: Counter[str] = Counter()
    oracle, middle_passes = Child(), simplifications(args.tool)
    with tempfile.TemporaryDirectory() as scratch:
        judge = TfliteJudge(args.tool.resolve(), Path(scratch))
        for seed in itertools.count(args.first):
            if tally["graphs"] == args.count or tally["refused"] > 100 + tally["graphs"]:
                break
            try:
                case, trials = oracle.call(prepared, seed, middle_passes)
                tally += judge.check(case, trials) + Counter(graphs=1, trials=len(trials))
            except Refused as reason:
                tally["refused"] += 1
                if args.refusals:
                    print(f"refused at seed {seed}: {reason}")
            except (Unusable, Crashed):
                continue
            except Fault as found:
                tally += Counter(graphs=1, faults=1)
                small, fault = shrink(judge, case, found)  # type: ignore[arg-type]
                print(
                    f"FAULT at seed {seed}: {fault}", onnx.printer.to_text(small.model), sep="\n", flush=True
                )
    print(f"{tally['graphs']} graphs, {tally['faults']} faults; {tally['refused']} more were refused")
    print(f"of {tally['trials']} sets of inputs, {tally['out']} count on the way out, {tally['back']} back")
    return int(tally["faults"] > 0 or tally["graphs"] < args.count or 2 * tally["back"] < tally["trials"])


if __name__ == "__main__":
    sys.exit(main())
