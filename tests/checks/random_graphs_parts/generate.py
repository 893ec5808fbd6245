"""Turns a seed into a graph and its inputs."""

from collections.abc import Sequence

import numpy as np
import onnx

from . import chains, elementwise_ops, glue, layer_ops, tensor_ops
from .builder import OPSETS, Builder
from .control import add_motif
from .judge import Case
from .special_floats import spoiled

MAKERS = [
    (make, op)
    for module in (elementwise_ops, tensor_ops, layer_ops, chains, glue)
    for make, ops in module.MAKERS.items()
    for op in ops.split()
]


def case_of(b: Builder, flags: Sequence[str]) -> Case:
    feeds = [feeds for index, feeds in enumerate(b.feeds) if index not in b.excluded]
    data = {value.name for value in b.scopes[0].values if value.dtype.kind == "f"}
    model = b.model()
    # Zeros of either sign show up a dropped epsilon or a lost sign. But ONNX Runtime's own Where loses the
    # sign, and a division by that zero would make the loss a large one.
    ops = model.SerializeToString()
    if not (b"Where" in ops or b.for_ir) or not (b"Div" in ops or b"Reciprocal" in ops):
        feeds += [{k: np.asarray(a * 0) if k in data else a for k, a in f.items()} for f in feeds[:1]]
    if b.for_ir and not model.functions:
        feeds += [spoiled(b, model, first) for first in feeds[:1]]
    return Case(model, feeds, tuple(flags))


def for_onnx(seed: int, optional_passes: Sequence[str]) -> Case:
    b = Builder(seed)
    # The error of a long chain of float16 ops would hide a wrong one.
    for _ in range(1 if b.real == np.float16 else b.randint(1, 6)):
        add_motif(b)
    return case_of(b, [f"--enable={name}" for name in optional_passes if b.chance()])


def has_op(opset: int, op: str) -> bool:
    return onnx.defs.has(op, opset) and not onnx.defs.get_schema(op, opset).deprecated


def for_openvino(seed: int, middle_passes: Sequence[str]) -> Case:
    """The seeds take the ops by turns. Every other round lowers them without the middle passes."""
    b = Builder(seed, for_ir=True)
    turn, place = divmod(seed, len(MAKERS))
    make, op = MAKERS[place]
    b.opset = b.choice([opset for opset in OPSETS if has_op(opset, op)])
    motifs = 0 if b.real == np.float16 else b.choice([0, 1, 2])
    before = b.randint(0, motifs)
    for _ in range(before):
        add_motif(b)
    make(b, op)
    for _ in range(motifs - before):
        add_motif(b)
    return case_of(b, [] if turn % 2 else ["--disable=" + ",".join(middle_passes)])
