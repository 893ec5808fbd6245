"""Cuts a failing graph down while it fails in the same way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import onnx
from onnx import helper

from .control import free_names
from .judge import Case, Fault, Judge, Unusable, run_original, session
from .openvino_judge import OpenVinoJudge


def pruned(
    case: Case, outputs: Sequence[onnx.ValueInfoProto], cut: onnx.ValueInfoProto | None = None
) -> Case:
    """What `outputs` depend on, with `cut` as one more input."""
    graph = case.model.graph
    needed, nodes = {value.name for value in outputs}, list[onnx.NodeProto]()
    for node in reversed(graph.node):
        if needed.intersection(node.output) and not (cut and cut.name in node.output):
            nodes.insert(0, node)
            needed.update(free_names([node]))
    inputs = [value for value in [*graph.input, *filter(None, [cut])] if value.name in needed]
    weights = [weight for weight in graph.initializer if weight.name in needed]
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, inputs, outputs, weights))
    if all(not node.domain and not any(a.HasField("g") for a in node.attribute) for node in nodes):
        del model.functions[:]
    return replace(case, model=model)


def smaller_cases(case: Case) -> Iterator[Case]:
    graph = case.model.graph
    for index in range(len(graph.output) if len(graph.output) > 1 else 0):
        yield pruned(case, [graph.output[index]])
        yield pruned(case, [value for value in graph.output if value != graph.output[index]])
    names = [name for node in graph.node if node.op_type != "Constant" for name in node.output]
    probe = pruned(case, [onnx.ValueInfoProto(name=name) for name in names]).model
    feeds = [feeds for feeds, _ in run_original(case)]
    try:
        probed = session(probe.SerializeToString())
        runs = [probed.run(None, {v.name: given[v.name] for v in probe.graph.input}) for given in feeds]
    except Exception:  # A node that no output needs may fail.
        return
    for name, *arrays in zip(names, *runs, strict=True):
        if len({array.ndim for array in arrays}) > 1:
            continue
        element = helper.np_dtype_to_tensor_dtype(arrays[0].dtype)
        yield pruned(case, [helper.make_tensor_value_info(name, element, [None] * arrays[0].ndim)])
        sizes = zip(*(array.shape for array in arrays), strict=True)
        shape = [at[0] if len(set(at)) == 1 else "S" + "_".join(map(str, at)) for at in sizes]
        fed = replace(case, feeds=[given | {name: a} for given, a in zip(feeds, arrays, strict=True)])
        yield pruned(fed, graph.output, helper.make_tensor_value_info(name, element, shape))


def shrink(judge: Judge | OpenVinoJudge, case: Case, fault: Fault) -> tuple[Case, Fault]:
    def weight(subject: Case) -> int:
        return len(subject.model.graph.node) + len(subject.model.graph.output)

    for smaller in sorted(smaller_cases(case), key=weight):
        if weight(smaller) >= weight(case):
            break
        try:
            with suppress(Unusable):
                judge.check(smaller, run_original(smaller))
        except Fault as found:
            if found.kind == fault.kind:
                return shrink(judge, smaller, found)
    return case, fault
