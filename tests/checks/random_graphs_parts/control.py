"""Motifs with bodies and calls, and the choice among all motifs."""

import numpy as np
import onnx
from onnx import helper

from . import arithmetic, movement, sizes
from .builder import BINDINGS, ONE, Builder, Motif, Scope, Size, Value


def add_motif(b: Builder) -> Value:
    weights = MOTIFS if len(b.scopes) < 3 else FLAT_MOTIFS
    return b.choices(list(weights), list(weights.values()))[0](b)


def body_of(b: Builder, scope: Scope, parameters: list[Value], results: list[Value]) -> onnx.GraphProto:
    """Must be called inside `scope`, since a body has to make each of its results itself."""
    own = {name for node in scope.nodes for name in node.output}
    returned: list[Value] = []
    for value in results:
        returned.append(value if value.name in own and value not in returned else b.op("Identity", value))
    declared = [[value.declared() for value in values] for values in (parameters, returned)]
    return helper.make_graph(scope.nodes, b.name("body"), declared[0], declared[1], scope.weights)


def size_is(b: Builder, x: Value, axis: int, number: int) -> Value:
    with b.aside():
        return b.op("Equal", sizes.measured(b, x, axis), b.const(number), dtype=bool)


def branches(b: Builder) -> Value:
    taken = [b.chance() for _ in range(BINDINGS)]
    kind = b.choice(["constant", "input", "size"])
    if kind == "constant":
        taken = taken[:1] * BINDINGS
        condition = b.const(taken[0], bool)
    elif kind == "input":
        condition = b.input([], bool, taken)
    else:
        x = b.pick(range(1, 6))
        axis = b.randrange(x.rank)
        number = b.choice(x.shape[axis].at)
        condition, taken = size_is(b, x, axis, number), [n == number for n in x.shape[axis].at]
    with b.nested() as scope:
        yes = [add_motif(b) for _ in range(b.randint(1, 2))][-1]
        then_branch = body_of(b, scope, [], [yes])
    with b.nested() as scope:
        no = add_motif(b)
        if b.opset < 11 and (no.shape, no.dtype) != (yes.shape, yes.dtype):
            no = b.like(yes.shape, yes.dtype)  # These opsets ask for equal shapes.
        elif (no.rank, no.dtype) != (yes.rank, yes.dtype):
            no = b.like([b.near(size, b.size()) for size in yes.shape], yes.dtype)
        else_branch = body_of(b, scope, [], [no])
    shape = [
        Size(tuple((p if first else q).at[index] for index, first in enumerate(taken)))
        for p, q in zip(yes.shape, no.shape, strict=True)
    ]
    y = b.op("If", condition, shape=shape, dtype=yes.dtype, then_branch=then_branch, else_branch=else_branch)
    y.rough = yes.rough or no.rough
    return y


def doubtful_squeeze(b: Builder) -> Value:
    """An If whose branches differ in rank, before an op that accepts one of them or both."""
    size = Size((1, b.choice([1, 2]), 3))
    x = b.input([b.size(), size, 3])
    condition = size_is(b, x, 1, 1)
    bodies = {}
    for name in ("then_branch", "else_branch"):
        with b.nested() as scope:
            y = b.with_axes("Squeeze", x, [1], movement.resized(x, 1)) if name == "then_branch" else x
            bodies[name] = body_of(b, scope, [], [y])
            bodies[name].output[0].type.tensor_type.ClearField("shape")
    either = b.op("If", condition, dtype=x.dtype, **bodies)
    b.scopes[-1].values.remove(either)
    if b.chance():
        return b.op("Flatten", either, shape=[x.shape[0], size * 3], axis=1)
    b.excluded |= {index for index, n in enumerate(size.at) if n != 1}
    return b.op("Transpose", either, shape=[3, x.shape[0]], perm=[1, 0])


def loop(b: Builder) -> Value:
    """One carried value keeps its shape, another grows, and a result of each pass is stacked."""
    x = b.pick(range(1, 4), real=True)
    passes = Size.of(b.randint(1, 3)) if b.chance() else Size((2, 1, b.choice([0, 3])))
    limit = b.const(int(passes)) if passes.fixed else b.input([], np.int64, passes.at)
    counter, going = Value(b.name("i"), np.dtype(np.int64), []), Value(b.name("go"), np.dtype(bool), [])
    steady, growing = (Value(b.name("s"), x.dtype, x.shape, rough=True) for _ in range(2))
    with b.nested(steady) as scope:
        made = add_motif(b)
        alike = [v for v in scope.values if (v.shape, v.dtype) == (x.shape, x.dtype)]
        following = b.compute("Tanh", b.choice(alike))
        longer = b.op("Concat", growing, steady, axis=0)
        seen = b.op("Shape", b.choice([growing, longer]), shape=[x.rank], dtype=np.int64)
        seen = b.binary("Add", seen, counter) if b.chance(0.3) else seen
        body = body_of(b, scope, [counter, going, steady, growing], [going, following, longer, seen, made])
    shapes = [x.shape, movement.resized(x, 0, x.shape[0] * (passes + ONE))]
    outputs = [(shape, x.dtype) for shape in shapes] + [([passes, *v.shape], v.dtype) for v in (seen, made)]
    results = b.multi("Loop", [limit, b.const(True, bool), x, x], outputs, body=body)
    for value in results:
        value.rough = True
    if 0 in passes.at:  # What no pass has stacked has no shape that runtimes agree on.
        b.scopes[-1].values[-2:] = []
    return results[0]


def call(b: Builder) -> Value:
    """A function of every outer value that its body reads, called once or twice."""
    with b.nested() as scope:
        y = add_motif(b)
        y = b.compute("LeakyRelu", y) if y.dtype == np.float32 else b.op("Identity", y)
    slope = scope.nodes[-1].op_type == "LeakyRelu"
    if slope:
        reference = onnx.AttributeProto(name="alpha", ref_attr_name="slope", type=onnx.AttributeProto.FLOAT)
        scope.nodes[-1].attribute.append(reference)
    nodes = [helper.make_node("Constant", [], [w.name], value=w) for w in scope.weights] + scope.nodes
    opsets = [helper.make_opsetid("", b.opset), helper.make_opsetid("local", 1)]
    name, arguments = b.name("F"), free_names(nodes)
    b.functions.append(helper.make_function("local", name, arguments, [y.name], nodes, opsets, ["slope"]))
    operands = [Value(argument, y.dtype, [], y.rough) for argument in arguments]
    for _ in range(b.randint(1, 2)):
        given = b.choice([0.25, 0.5]) if slope else None
        result = b.multi(name, operands, [(y.shape, y.dtype)], domain="local", slope=given)[0]
        result.rough = y.rough
    return result


def free_names(nodes: list[onnx.NodeProto]) -> list[str]:
    """What the nodes and their bodies read without making it."""
    read = [name for node in nodes for name in node.input]
    for body in (a.g for node in nodes for a in node.attribute if a.HasField("g")):
        own = {value.name for value in body.input} | {weight.name for weight in body.initializer}
        read += [name for name in free_names(list(body.node)) if name not in own]
    made = {name for node in nodes for name in node.output}
    return [name for name in dict.fromkeys(read) if name and name not in made]


FLAT_MOTIFS: dict[Motif, float] = sizes.MOTIFS | movement.MOTIFS | arithmetic.MOTIFS
MOTIFS = FLAT_MOTIFS | {branches: 4, doubtful_squeeze: 0.8, loop: 2, call: 1.5}
