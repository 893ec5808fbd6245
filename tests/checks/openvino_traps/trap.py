"""A small graph as text, and the case that it stands for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
import onnx.parser
from random_graphs_parts.judge import Case

LOWEST, INF, NAN = float(np.finfo(np.float32).min), float("inf"), float("nan")


@dataclass(frozen=True)
class Trap:
    """A run binds symbols and inputs; other inputs are random. The `stored` ones become constants."""

    inputs: str
    nodes: str
    runs: list[dict[str, Any]] = field(default_factory=lambda: [{}])
    stored: str = ""


def number(name: str, kind: str, *elements: float) -> str:
    return f"{name} = Constant <value = {kind} {{{', '.join(map(str, elements))}}}> ()\n"


def elements(value: onnx.ValueInfoProto, run: dict[str, Any], random: np.random.Generator) -> np.ndarray:
    declared = value.type.tensor_type
    dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
    if value.name in run:
        return np.asarray(run[value.name], dtype)
    extents = [run[size.dim_param] if size.dim_param else size.dim_value for size in declared.shape.dim]
    drawn = random.standard_normal(extents) if dtype.kind == "f" else random.integers(0, 1 << 16, extents)
    return np.asarray(drawn).astype(dtype)


def case_of(trap: Trap) -> Case:
    """The outputs are the values that nothing reads, unless their names end in an underscore."""
    header = '<ir_version: 10, opset_import: ["" : 21]>'
    model = onnx.parser.parse_model(f"{header} g ({trap.inputs}) => () {{ {trap.nodes} }}")
    graph, random = model.graph, np.random.default_rng(0)
    feeds = [{value.name: elements(value, run, random) for value in graph.input} for run in trap.runs]
    for value in [value for value in graph.input if value.name in trap.stored.split()]:
        graph.initializer.append(onnx.numpy_helper.from_array(feeds[0][value.name], value.name))
        graph.input.remove(value)
    read = {name for node in graph.node for name in node.input}
    for value in onnx.shape_inference.infer_shapes(model).graph.value_info:
        if value.name not in read and not value.name.endswith("_"):
            known = value.type.tensor_type
            rank = len(
                known.shape.dim if known.HasField("shape") else graph.input[0].type.tensor_type.shape.dim
            )
            graph.output.append(
                onnx.helper.make_tensor_value_info(value.name, known.elem_type, [None] * rank)
            )
    return Case(model, feeds, ())
