"""Decides whether the command keeps a graph's behaviour, with ONNX Runtime as the oracle."""

import copy
import random
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort

from .builder import Feeds
from .control import free_names
from .isolation import Child, Crashed

Trials = list[tuple[Feeds, list[np.ndarray]]]
NEAR_OVERFLOW = 1e36
DOUBTFUL = ("Compress", "Concat", "Loop")


@dataclass(frozen=True)
class Case:
    model: onnx.ModelProto
    feeds: list[Feeds]
    flags: tuple[str, ...]


class Unusable(Exception):
    """The original is invalid, or ONNX Runtime cannot run it."""


class Fault(Exception):
    def __init__(self, kind: str, detail: object = "") -> None:
        self.kind, self.detail = kind, " ".join(str(detail).split())[:300]
        super().__init__(kind, self.detail)

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def session(model: bytes) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Its planner trusts declared shapes that need not hold in a branch that is not taken.
    options.enable_mem_reuse = False
    # It would multiply by a folded constant with another kernel than by the same numbers unfolded.
    options.add_session_config_entry("session.disable_prepacking", "1")
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_onnx(model: bytes, inputs: list[Feeds]) -> list[list[np.ndarray]]:
    try:
        loaded = session(model)
        return [loaded.run(None, feeds) for feeds in inputs]
    except Exception as error:  # ONNX Runtime's errors share no base class, and cannot leave their process.
        raise RuntimeError(str(error)) from None


def all_nodes(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    for node in nodes:
        yield node
        for attribute in node.attribute:
            yield from all_nodes(attribute.g.node)


def ops_in(model: onnx.ModelProto) -> set[str]:
    nodes = all_nodes([*model.graph.node, *(node for function in model.functions for node in function.node)])
    return {node.op_type for node in nodes if node.domain == ""} - {"Constant"}


def all_values(model: onnx.ModelProto, feeds: Feeds) -> list[np.ndarray]:
    """The inputs, and what the nodes of the main graph give."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    try:
        arrays = session(probe.SerializeToString()).run(None, feeds)
    except Exception:  # A node that no output needs may fail.
        arrays = []
    return [array for array in [*feeds.values(), *arrays] if isinstance(array, np.ndarray)]


def has_empty_batch(model: onnx.ModelProto, feeds: Feeds) -> bool:
    """Whether all inputs share a leading symbol, and it is 0."""
    defaults = {weight.name for weight in model.graph.initializer}
    required = [value for value in model.graph.input if value.name not in defaults]
    leading = {next((d.dim_param for d in v.type.tensor_type.shape.dim), "") for v in required}
    return len(leading) == 1 and leading != {""} and len(feeds[required[0].name]) == 0


def is_near_overflow(array: np.ndarray) -> bool:
    """As after a MaxPool of padding alone. There, fusing constants may decide whether a sum overflows."""
    return array.dtype == np.float32 and bool((np.abs(array[np.isfinite(array)]) > NEAR_OVERFLOW).any())


def undefined_outputs(node: onnx.NodeProto, values: dict[str, np.ndarray]) -> list[str]:
    """Those that ONNX Runtime gives although the standard does not say what they are."""
    axis = next((setting.i for setting in node.attribute if setting.name == "axis"), None)
    if node.op_type == "Concat":
        # It lets an empty operand have any shape, and leaves garbage in its place.
        shapes = {tuple(np.delete(values[name].shape, axis or 0)) for name in node.input}
        return list(node.output) * (len(shapes) > 1)
    if node.op_type == "Compress":
        # NumPy's compress, to which the standard refers, fails on a choice past the end.
        x, chosen = (values[name] for name in node.input)
        return list(node.output) * bool(chosen[x.size if axis is None else x.shape[axis] :].any())
    # No pass of a Loop has shown the shape of its pieces.
    return [name for name in node.output[len(node.input) - 2 :] if len(values[name]) == 0]


def dependents(model: onnx.ModelProto, sources: set[str]) -> set[str]:
    """`sources`, and all that the main graph computes from them."""
    found = set(sources)
    for node in model.graph.node:
        if found.intersection(free_names([node])):
            found.update(node.output)
    return found


def is_defined(model: onnx.ModelProto, feeds: Feeds, output: str, ops: Sequence[str] = DOUBTFUL) -> bool:
    doubtful = [node for node in model.graph.node if node.op_type in ops]
    names = sorted({name for node in doubtful for name in [*node.input, *node.output] if name})
    if not names:
        return True
    probe = copy.deepcopy(model)
    probe.graph.node.extend(onnx.helper.make_node("Identity", [name], [f"{name} seen"]) for name in names)
    probe.graph.output.extend(onnx.ValueInfoProto(name=f"{name} seen") for name in names)
    found = session(probe.SerializeToString()).run(None, feeds)[len(model.graph.output) :]
    values = dict(zip(names, found, strict=True))
    undefined = {name for node in doubtful for name in undefined_outputs(node, values)}
    return output not in dependents(model, undefined)


def run_original(case: Case) -> Trials:
    try:
        onnx.checker.check_model(case.model, full_check=True)
        original = session(case.model.SerializeToString())
    except Exception as error:  # The errors of onnx and ONNX Runtime share no base class.
        raise Unusable(str(error)) from error
    trials, failure = [], "no binding is left"
    for given in case.feeds:
        feeds = {value.name: given[value.name] for value in case.model.graph.input}
        try:
            outputs = original.run(None, feeds)
            if not any(map(is_near_overflow, outputs)):
                trials.append((feeds, outputs))
        except Exception as error:
            failure = str(error)
    if not trials:
        raise Unusable(failure)
    return trials


def difference(
    want: np.ndarray, got: np.ndarray, tolerance: float, signed_zeros: bool, overflows: bool = True
) -> str | None:
    """The tolerance is a share of the largest element, since a sum's error does not shrink with the sum.

    With `overflows`, a huge number may stand for an infinity.
    """
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}"
    same = want == got
    if want.dtype.kind == "f" and tolerance:
        scale = np.abs(want[np.isfinite(want)]).max(initial=1)
        same = np.isclose(got.astype(float), want.astype(float), 0, tolerance * float(scale), equal_nan=True)
        same |= (
            overflows
            & np.isinf(want)
            & (np.abs(got.astype(float)) > NEAR_OVERFLOW)
            & ((got < 0) == (want < 0))
        )
    elif want.dtype.kind == "f":
        same &= not signed_zeros or np.signbit(want) == np.signbit(got)
        same |= np.isnan(want) & np.isnan(got)
    return None if same.all() else f"{got[~same][0]!r}, expected {want[~same][0]!r}"


def tolerance_of(case: Case, trials: Trials) -> float:
    """ONNX Runtime computes float16 in float, and rounds wherever it finds fit, so its bits prove nothing."""
    arrays = (array for feeds, outputs in trials for array in [*feeds.values(), *outputs])
    if any(array.dtype == np.float16 for array in arrays):
        return 2e-2
    return 0 if "--exact" in case.flags else 1e-4


def with_less_declared(model: onnx.ModelProto, seed: int) -> bytes:
    """Some inputs lose their element type or their rank, as inside a function or after an unknown op."""
    vague, chance = copy.deepcopy(model), random.Random(seed)
    for value in vague.graph.input:
        for part in ("elem_type", "shape"):
            if chance.random() < 0.6:
                value.type.tensor_type.ClearField(part)
    encoded: bytes = vague.SerializeToString()
    return encoded


def rewrites_in(summary: str) -> Counter[str]:
    """The rows between the heading `pass rewrites` and the next total."""
    rows = (
        line.split() for line in summary.partition("rewrites")[2].partition("\ntotal")[0].splitlines()[1:]
    )
    return Counter({row[0]: int(row[1]) for row in rows})


def run_tool(command: list[Any]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    except subprocess.TimeoutExpired as error:
        raise Fault("hangs") from error


@dataclass
class Judge:
    tool: Path
    scratch: Path
    runtime: Child = field(default_factory=Child)

    def optimize(self, model: bytes, flags: tuple[str, ...]) -> tuple[bytes, Counter[str]]:
        source, result = self.scratch / "in.onnx", self.scratch / "out.onnx"
        source.write_bytes(model)
        done = run_tool([self.tool, source, "-o", result, *flags])
        if done.returncode != 0:
            raise Fault("fails", f"exit {done.returncode}: {done.stderr}")
        return result.read_bytes(), rewrites_in(done.stdout)

    def check(self, case: Case, trials: Trials) -> Counter[str]:
        """How often each pass fired; raises Fault."""
        source = case.model.SerializeToString()
        result, fired = self.optimize(source, case.flags)
        try:
            onnx.checker.check_model(result, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise Fault("invalid", error) from error
        try:
            produced = self.runtime.call(run_onnx, result, [feeds for feeds, _ in trials])
        except (RuntimeError, Crashed) as error:
            raise Fault("does not run", error) from error
        tolerance = tolerance_of(case, trials)
        # ONNX Runtime's Where turns a -0 of its first choice into 0.
        signed_zeros = b"Where" not in source
        for index, ((feeds, wanted), outputs) in enumerate(zip(trials, produced, strict=True)):
            for output, want, got in zip(case.model.graph.output, wanted, outputs, strict=True):
                found = difference(want, got, tolerance, signed_zeros)
                if found and is_defined(case.model, feeds, output.name):
                    raise Fault("differs", f"{output.name} in trial {index} is {found}")
        if self.optimize(source, case.flags)[0] != result:
            raise Fault("not deterministic")
        again, refired = self.optimize(result, case.flags)
        if again != result:
            raise Fault("not idempotent", dict(refired))
        if "--exact" not in case.flags:
            self.optimize(with_less_declared(case.model, len(source)), case.flags)
        return fired


def modes(case: Case) -> Iterator[Case]:
    yield case
    yield replace(case, flags=(*case.flags, "--exact"))
