"""Decides whether the IR that the command writes gives ONNX Runtime's outputs under OpenVINO."""

import functools
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import openvino

from .builder import Feeds
from .isolation import Child, Crashed
from .judge import (
    Case,
    Fault,
    Trials,
    Unusable,
    all_values,
    dependents,
    difference,
    is_defined,
    is_near_overflow,
    run_tool,
    session,
)
from .special_floats import is_left_open

SETTINGS = {
    "INFERENCE_PRECISION_HINT": "f32",
    "INFERENCE_NUM_THREADS": 1,
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
}
LARGEST_EXACT_INTEGER = 1 << 24


class Refused(Unusable):
    """The command said that it has no lowering for the graph, and wrote nothing."""


@functools.cache
def core() -> openvino.Core:
    return openvino.Core()


def run_ir(model: Path, inputs: list[Feeds]) -> list[list[np.ndarray]]:
    request = core().compile_model(str(model), "CPU", SETTINGS).create_infer_request()
    return [list(request.infer(feeds).to_tuple()) for feeds in inputs]


def exceeds_precision(model: onnx.ModelProto, feeds: Feeds) -> bool:
    """Whether there is a number beyond the runtime or near overflow, or a float that an op leaves open."""
    arrays = all_values(model, feeds)
    if any((np.abs(a.astype(float)) > LARGEST_EXACT_INTEGER).any() for a in arrays if a.dtype.kind in "iu"):
        return True
    return (
        any(map(is_near_overflow, arrays))
        or is_left_open(model, feeds, arrays)
        or any(a.dtype == np.float64 and not np.isfinite(a).all() for a in arrays)
    )


def follows_tie(model: onnx.ModelProto, feeds: Feeds, output: str) -> bool:
    """Whether `output` depends on a quantizer with a value about halfway between two steps."""
    for quantizer in (node for node in model.graph.node if node.op_type == "QuantizeLinear"):
        probe = onnx.ModelProto()
        probe.CopyFrom(model)
        for side, factor in (("below", 1 - 1e-5), ("above", 1 + 1e-5)):
            probe.graph.initializer.append(onnx.numpy_helper.from_array(np.array(factor, np.float32), side))
            probe.graph.node.append(onnx.helper.make_node("Mul", [quantizer.input[0], side], [f"{side} x"]))
            probe.graph.node.append(quantizer)
            probe.graph.node[-1].input[0], probe.graph.node[-1].output[0] = f"{side} x", f"{side} y"
            probe.graph.output.append(onnx.ValueInfoProto(name=f"{side} y"))
        below, above = session(probe.SerializeToString()).run(["below y", "above y"], feeds)
        if (below != above).any() and output in dependents(model, set(quantizer.output)):
            return True
    return False


def with_named_nodes(model: onnx.ModelProto) -> bytes:
    """Each node of the main graph is called after its op, so that the command's report shows the op."""
    named = onnx.ModelProto()
    named.CopyFrom(model)
    for index, node in enumerate(named.graph.node):
        node.name = f"{node.op_type}#{index}"
    encoded: bytes = named.SerializeToString()
    return encoded


@dataclass
class OpenVinoJudge:
    tool: Path
    scratch: Path
    middle_passes: frozenset[str]
    excuses_precision: bool = True
    runtime: Child = field(default_factory=Child)

    def convert(self, case: Case) -> Counter[str]:
        """Writes out.xml. Counts the passes that fired and, if no middle pass did, the lowered ops."""
        source, report = self.scratch / "in.onnx", self.scratch / "report.json"
        source.write_bytes(with_named_nodes(case.model))
        done = run_tool([self.tool, source, "-o", self.scratch / "out.xml", "--report", report, *case.flags])
        if done.returncode == 1 and "cannot run" in done.stderr:
            raise Refused(done.stderr.strip())
        if done.returncode != 0:
            raise Fault("fails", f"exit {done.returncode}: {done.stderr}")
        found = json.loads(report.read_text(encoding="utf-8"))
        fired = +Counter({entry["name"]: entry["rewrites"] for entry in found["passes"]})
        if self.middle_passes.isdisjoint(fired):
            sources = {name for node in found["nodes"] for name in node["sources"] if "#" in name}
            fired.update(name.partition("#")[0] for name in sources)
        return fired

    def run(self, inputs: list[Feeds]) -> list[list[np.ndarray]]:
        try:
            return self.runtime.call(run_ir, self.scratch / "out.xml", inputs)
        except Crashed as error:
            raise Fault("crashes", error) from error
        except RuntimeError as error:
            raise Fault("does not run", str(error)[-280:]) from error

    def check(self, case: Case, trials: Trials) -> Counter[str]:
        """What `convert` counts; raises Fault or Refused."""
        fired = self.convert(case)
        arrays = (array for feeds, outputs in trials for array in [*feeds.values(), *outputs])
        tolerance = 2e-2 if any(array.dtype == np.float16 for array in arrays) else 2e-4
        produced = self.run([feeds for feeds, _ in trials])
        for index, ((feeds, wanted), outputs) in enumerate(zip(trials, produced, strict=True)):
            for output, want, got in zip(case.model.graph.output, wanted, outputs, strict=True):
                found = difference(want, got, tolerance, signed_zeros=False, overflows=False)
                if not found:
                    continue
                if not all(
                    is_defined(case.model, feeds, other.name, ["Concat"]) for other in case.model.graph.output
                ):
                    self.runtime.restart()  # Parts that do not fit are copied out of bounds.
                    continue
                if not is_defined(case.model, feeds, output.name):
                    continue
                if "--exact" not in case.flags and follows_tie(case.model, feeds, output.name):
                    continue
                if not (self.excuses_precision and exceeds_precision(case.model, feeds)):
                    raise Fault("differs", f"{output.name} in trial {index} is {found}")
                # An integer cut short can make a kernel write out of bounds, and crash a later model.
                self.runtime.restart()
        return fired
