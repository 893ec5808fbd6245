"""Each op on single elements that has a lowering to OpenVINO, on the types that it takes."""

import numpy as np
from onnx import helper

from .builder import Builder, Shape, Value
from .observed import INTEGERS, SIGNED, Maker, beside, between, drawn, integers, numbers, observe, some_shape

DOMAINS = {"Acos": (-1, 1), "Asin": (-1, 1), "Atanh": (-0.9, 0.9), "Acosh": (1, 9), "Tan": (-1, 1)}
DOMAINS |= dict.fromkeys(["Log", "Sqrt", "Reciprocal"], (0.1, 9))
SETTINGS = {
    "Celu": ["alpha"],
    "Elu": ["alpha"],
    "HardSigmoid": ["alpha", "beta"],
    "LeakyRelu": ["alpha"],
    "Selu": ["alpha", "gamma"],
    "Shrink": ["bias", "lambd"],
    "Swish": ["alpha"],
    "ThresholdedRelu": ["alpha"],
}


def function(b: Builder, op: str) -> None:
    if op in DOMAINS:
        x = between(b, some_shape(b), b.real, *DOMAINS[op])
    elif op in ("Cos", "Cosh", "Exp", "Sin", "Sinh") or b.chance(0.3):
        x = between(b, some_shape(b), b.real, *b.choice([(-3, 3), (-9, 9)]))
    else:
        x = b.pick(real=True, smooth=op in ("Shrink", "ThresholdedRelu"))
    settings = {name: b.choice([None, 0.25, 1.5, -0.5]) for name in SETTINGS.get(op, [])}
    observe(b, op, x, **settings, **({"approximate": b.choice(["none", "tanh"])} if op == "Gelu" else {}))


def step(b: Builder, op: str) -> None:
    halves = drawn(b, some_shape(b), b.real, lambda extents, _: b.numbers.integers(-9, 9, extents) / 2)
    observe(b, op, halves if b.chance() else b.pick(real=True, smooth=True), exact=True)


def signed(b: Builder, op: str) -> None:
    observe(b, op, numbers(b, types=INTEGERS if op in ("Abs", "Sign") else SIGNED, smooth=True), exact=True)


def one_of(b: Builder, shape: Shape, choices: list[float]) -> Value:
    return drawn(b, shape, b.real, lambda extents, _: b.numbers.choice(choices, extents))


def classify(b: Builder, op: str) -> None:
    x = one_of(b, some_shape(b), [1, np.inf, -np.inf, np.nan])
    signs = {"detect_negative": b.randint(0, 1), "detect_positive": b.randint(0, 1)}
    observe(b, op, x, **(signs if op == "IsInf" else {}))


def arithmetic(b: Builder, op: str) -> None:
    y = b.pick(real=True) if op in ("Sum", "Mean", "PRelu") else numbers(b)
    count = b.randint(0, 2) if op in ("Sum", "Mean", "Max", "Min") else 1
    operands = [y, *[beside(b, y) for _ in range(count)]]
    y = observe(b, op, *(operands if op == "PRelu" else b.sample(operands, len(operands))))
    if y.dtype.kind != "f" and b.chance(0.3):  # A wider reader shows a result that has left its type.
        b.cast(y, b.choice(["float32", "int32"]))


def divide(b: Builder, op: str) -> None:
    x = numbers(b, smooth=True) if op == "Div" else integers(b, some_shape(b), b.choice(INTEGERS))
    if op == "Mod" and b.chance(0.3):
        x = drawn(b, x.shape, b.real, lambda extents, _: b.numbers.integers(-40, 40, extents) / 4)
    least, most = (-9, -2) if x.dtype.kind != "u" and b.chance(0.3) else (1, b.choice([3, 50]))
    shape = b.choice([x.shape, b.operand_shape(x)])
    by = between(b, shape, x.dtype, least, most, 0.5)
    if op == "Mod" and x.dtype.kind == "f":
        by = observe(b, "Ceil", by, exact=True)
    observe(b, op, x, by, **({"fmod": +(x.dtype.kind == "f" or b.chance())} if op == "Mod" else {}))


def power(b: Builder, op: str) -> None:
    shape = some_shape(b)
    kind = b.choice(["positive", "whole", "integer", "huge"])
    own = b.choice([shape, []])
    if kind == "positive":
        x, e = between(b, shape, b.real, 0.2, 3), between(b, own, b.choice([b.real, "float32"]), -2, 3, 0.5)
    elif kind == "whole":
        x, e = between(b, shape, b.real, -3, 3), between(b, own, b.choice(SIGNED[2:]), 0, 4, 0.5)
    elif kind == "integer":
        x = between(b, shape, b.choice(SIGNED[2:]), *b.choice([(-9, -1), (1, 9)]))
        e = between(b, own, b.choice(SIGNED[2:]), b.near(0, -2), 5, 0.5)
        e = b.cast(e, np.float32) if b.chance(0.3) else e
    else:
        x, e = one_of(b, shape, [-1, 1]), between(b, own, np.int64, 2049, 70000, 0.5)
    observe(b, op, x, e)


def compare(b: Builder, op: str) -> None:
    x = numbers(b, smooth=True)
    test = observe(b, "Less" if op == "Where" else op, x, b.near(beside(b, x), x))
    if op == "Where":
        observe(b, op, test, *b.sample([x, beside(b, test if test.dtype == x.dtype else x)], 2), exact=True)


def logic(b: Builder, op: str) -> None:
    shape = some_shape(b)
    x = integers(b, shape, b.choice(INTEGERS)) if "Bitwise" in op else between(b, shape, bool, 0, 1)
    y = observe(b, op, x, None if op.endswith("Not") else beside(b, x))
    if b.chance(0.4):
        b.cast(y, b.choice(["float32", "int32"]))


def shift(b: Builder, op: str) -> None:
    x = between(b, some_shape(b), b.choice(["uint8", "uint8", "uint32"]), 0, 255)
    places = between(b, b.operand_shape(x), x.dtype, 0, 7, 0.5)
    observe(b, op, x, places, direction=b.choice(["LEFT", "RIGHT"]))


def clip(b: Builder, op: str) -> None:
    x = numbers(b)
    least = 0 if x.dtype.kind == "u" else -2
    observe(b, op, x, *[between(b, [], x.dtype, least, 3, 0.7) if b.chance(0.8) else None for _ in range(2)])


def cast(b: Builder, op: str) -> None:
    target = np.dtype(b.choice([*INTEGERS, "bool", "float32", "float64"]))
    if b.chance(0.4):  # A float beyond an integer's range has no defined cast.
        x = between(b, some_shape(b), b.real, 0 if target.kind == "u" else -60, 60)
        x = b.op("Abs", x) if b.chance() else x
    else:
        x = between(b, some_shape(b), np.int32, -70000, 70000)
        x = b.cast(x, b.choice([*INTEGERS, "bool"])) if b.chance(0.7) else x
    if op == "Cast":
        y = observe(b, op, x, exact=True, to=helper.np_dtype_to_tensor_dtype(target))
    else:
        y = observe(b, op, x, b.const(0, target), exact=True)
    if b.chance(0.4):
        b.cast(y, np.float32)


def dropout(b: Builder, op: str) -> None:
    observe(b, op, b.pick(real=True), count=b.randint(1, 2) if b.opset >= 12 else 1, exact=True)


SMOOTH = "Asinh Atan Cos Cosh Erf Exp Gelu HardSwish Mish Sigmoid Sin Sinh Softplus Softsign Tanh"
MAKERS: dict[Maker, str] = {
    function: " ".join([SMOOTH, *DOMAINS, *SETTINGS]),
    step: "Ceil Floor Round",
    signed: "Abs Neg Relu Sign",
    classify: "IsInf IsNaN",
    arithmetic: "Add Sub Mul Sum Mean Max Min PRelu",
    divide: "Div Div Mod Mod",
    power: "Pow Pow",
    compare: "Equal Greater GreaterOrEqual Less LessOrEqual Where",
    logic: "And Or Xor Not BitwiseAnd BitwiseOr BitwiseXor BitwiseNot",
    shift: "BitShift",
    clip: "Clip",
    cast: "Cast Cast CastLike",
    dropout: "Dropout",
}
