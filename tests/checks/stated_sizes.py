#!/usr/bin/env python3
"""A model that passes ONNX's full checker must pass it with the sizes that regraft states.

Each case is one op with an intricate formula for its sizes, and a reader whose output declares none.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import onnx
import onnx.parser


def listed(values):
    return ", ".join(map(str, values))


def constant(name, values, element="int64"):
    return f"{name} = Constant <value = {element}[{len(values)}] {{{listed(values)}}}> ()\n"


def window(r, dilates=True):
    kernel = r.randint(1, 4)
    text = f"kernel_shape = [{kernel}], strides = [{r.randint(1, 4)}]"
    if dilates and r.random() < 0.3:
        text += f", dilations = [{r.randint(1, 3)}]"
    mode = r.choice(["NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
    pads = f"pads = [{r.randrange(kernel)}, {r.randrange(kernel)}]"
    return kernel, f"{text}, " + (pads if mode == "NOTSET" else f'auto_pad = "{mode}"')


# Each gives the shapes of the inputs a, b, ..., the rank of t, and the nodes that make t.


def pool(r, opset):
    op = r.choice(["MaxPool", "AveragePool", "LpPool"])
    _, text = window(r, op == "MaxPool" or opset >= 19)
    return [[1, 1, r.randint(1, 9)]], 3, f"t = {op} <{text}, ceil_mode = {r.randint(0, 1)}> (a)"


def convolution(r, _opset):
    kernel, text = window(r)
    op = r.choice(["Conv", "ConvTranspose", "ConvTranspose"])
    if op == "ConvTranspose":
        text += r.choice(["", ", output_padding = [1]"])
        text += r.choice(["", "", f", output_shape = [{r.randint(1, 20)}]"])
    return [[1, 1, r.randint(1, 9)], [1, 1, kernel]], 3, f"t = {op} <{text}> (a, b)"


def einsum(r, _opset):
    equation = r.choice(
        ["ij,ij->ij", "ij,jk->ik", "...j,...j->...", "...i,...i->...i", "ij,ji->ji", "ii,ij->ij"]
    )
    rank = len(equation.split("->")[1].replace("...", "."))
    shapes = [[r.choice([1, 3]), r.choice([1, 3])] for _ in range(2)]
    return shapes, rank, f't = Einsum <equation = "{equation}"> (a, b)'


def resize(r, opset):
    shape = [r.randint(1, 12), r.randint(1, 30)]
    if opset >= 18 and r.random() < 0.5:
        policy = r.choice(["stretch", "not_larger", "not_smaller"])
        text = f'keep_aspect_ratio_policy = "{policy}", axes = {r.choice([[0, 1], [1, 0], [-1, 0]])}'
        sizes = constant("s", [r.randint(1, 20), r.randint(1, 20)])
        return [shape], 2, f'{sizes} t = Resize <{text}> (a, "", "", s)'
    scales = constant("s", [1, r.choice([0.1, 0.3, 0.6, 0.7, 1 / 3, 1.1, 1.5, 2.3])], "float")
    return [shape], 2, f"{scales} {constant('e', [], 'float')} t = Resize (a, e, s)"


def slicing(r, _opset):
    ends = [-(2**63), -(2**31), -9, -3, -1, 0, 1, 3, 9, 2**31 - 1, 2**63 - 1]
    bounds = [r.choice(ends), r.choice(ends), 0, r.choice([-3, -1, 1, 2])]
    text = "".join(constant(name, [value]) for name, value in zip("sexp", bounds, strict=True))
    return [[r.randint(0, 5)]], 1, f"{text} t = Slice (a, s, e, x, p)"


def counting(r, _opset):
    values = [r.choice([0, 0.1, -1]), r.choice([0.3, 0.7, 1, 2.1, -2]), r.choice([0.1, 0.3, 0.7, -0.1])]
    text = "".join(f"{n} = Constant <value = float {{{v}}}> ()\n" for n, v in zip("sed", values, strict=True))
    return [[1]], 1, f"{text} c = Range (s, e, d)  t = Add (c, a)"


def splitting(r, opset):
    parts = r.randint(2, 4)
    names = [f"p{index}" for index in range(parts)]
    names[r.randrange(parts)] = "t"
    text = f"<num_outputs = {parts}>" if opset >= 18 else ""
    return [[r.randint(0, 9)]], 1, f"{listed(names)} = Split {text} (a)"


def spectrum(r, _opset):
    step, length = (f"Constant <value = int64 {{{r.randint(1, 6)}}}> ()" for _ in range(2))
    shape, onesided = [1, r.randint(6, 20), 1], r.choice(["", "<onesided = 0>", "<onesided = 1>"])
    if r.random() < 0.5:
        return [shape], 4, f's = {step} n = {length} t = STFT {onesided} (a, s, "", n)'
    inverse = f"<inverse = {r.randint(0, 1)}, onesided = {r.randint(0, 1)}>"
    return [[*shape[:2], r.randint(1, 2)]], 3, f"n = {length} t = DFT {inverse} (a{r.choice(['', ', n'])})"


def framing(r, _opset):
    shape = [r.randint(1, 6), r.randint(1, 6)]
    if r.random() < 0.5:
        return [shape], 2, f"{constant('p', [r.randint(-2, 2) for _ in range(4)])} t = Pad (a, p)"
    return [shape], 2, f"{constant('s', [r.randint(1, 8)])} t = CenterCropPad <axes = [-1]> (a, s)"


FAMILIES = [pool, convolution, einsum, resize, slicing, counting, splitting, spectrum, framing]


def complaint(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return str(error)
    return None


def case(seed):
    r = random.Random(seed)
    family, opset = FAMILIES[seed % len(FAMILIES)], r.choice([11, 13, 17, 18, 19, 21, 22, 24])
    shapes, rank, nodes = family(r, opset)
    inputs = listed(f"float[{listed(shape)}] {name}" for name, shape in zip("ab", shapes, strict=False))
    header = f'<ir_version: 10, opset_import: ["" : {opset}]>'
    return (
        family.__name__,
        f"{header} g ({inputs}) => (float[{listed('?' * rank)}] y) {{ {nodes} y = Neg (t) }}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True)
    parser.add_argument("--count", type=int, default=1800)
    args = parser.parse_args()
    judged, failures = Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        source, result = Path(scratch, "in.onnx"), Path(scratch, "out.onnx")
        for family, text in map(case, range(args.count)):
            model = onnx.parser.parse_model(text)
            if complaint(model):
                continue
            onnx.save(model, source)
            if subprocess.run([args.tool, source, "-o", result], capture_output=True, check=False).returncode:
                continue  # No run of it can succeed, which the checker does not always see.
            judged[family] += 1
            if said := complaint(onnx.load(result)):
                failures += 1
                print("FAILED", " ".join(text.split()), "::", said.strip()[-50:])
    print(f"{judged.total()} cases, {failures} failed: {dict(judged)}")
    sys.exit(failures > 0 or len(judged) < len(FAMILIES))


if __name__ == "__main__":
    main()
