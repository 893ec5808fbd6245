#!/usr/bin/env python3
"""Write a folder of seeds for each reader, from the project's own tests: seeds.py FOLDER"""

import contextlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

TESTS = Path(__file__).parents[1]
sys.path.insert(0, str(TESTS / "checks"))

from caffe_cases import FORMS  # noqa: E402
from caffe_files import encode_caffemodel  # noqa: E402
from random_graphs_parts import generate  # noqa: E402
from tflite_files import CASES  # noqa: E402

HEADER = '<ir_version: 10, opset_import: ["" : 18]> '
BLOBS = {
    "conv": [(2, 2, 3, 3), (2,)],
    "norm": [(2,), (2,), (1,)],
    "scale": [(2,), (2,)],
    "slope": [(2,)],
    "dense": [(3, 8), (3,)],
}


def test_sources() -> str:
    return "".join(path.read_text(encoding="utf-8") for path in sorted(TESTS.rglob("*_test.cpp")))


def onnx_models() -> Iterator[onnx.ModelProto]:
    for text in re.findall(r'R"\((.*?)\)"', test_sources(), re.DOTALL):
        with contextlib.suppress(onnx.parser.ParseError):
            yield onnx.parser.parse_model(text if text.lstrip().startswith("<") else HEADER + text)
    for seed in range(200):
        yield generate.for_onnx(seed, []).model


def prototxts() -> Iterator[str]:
    for path in sorted((TESTS / "checks" / "caffe_nets").glob("*.prototxt")):
        yield path.read_text(encoding="utf-8")
    for kind, settings in re.findall(r'"([A-Z]\w+)",\s*"([^"]*_param[^"]*)"', test_sources()):
        layer = f"layer {{ name: 'it' type: '{kind}' bottom: 'x' top: 'y' {settings} }}"
        yield f"input: 'x' input_shape {{ dim: [1, 4, 6, 6] }} {layer}"


def main() -> None:
    models = list(onnx_models())
    weights = {name: [np.ones(shape) for shape in shapes] for name, shapes in BLOBS.items()}
    seeds = {
        "onnx": [model.SerializeToString() for model in models],
        "onnxtxt": [onnx.printer.to_text(model).encode() for model in models],
        "prototxt": [text.encode() for text in prototxts()],
        "caffemodel": [encode_caffemodel(weights, form) for form in FORMS.values()],
        "tflite": [build() for build in CASES.values()],
    }
    for reader, files in seeds.items():
        folder = Path(sys.argv[1], reader)
        folder.mkdir(parents=True, exist_ok=True)
        for number, contents in enumerate(files):
            (folder / f"seed-{number}").write_bytes(contents)


if __name__ == "__main__":
    main()
