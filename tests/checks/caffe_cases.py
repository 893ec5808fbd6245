#!/usr/bin/env python3
"""Make cases for check_caffe.py from nets without weights.

    caffe_cases.py build/caffe_cases tests/checks/caffe_nets/*.prototxt

Each net gets a seeded input, seeded weights in each of Caffe's encodings, and the outputs that OpenCV's dnn
module computes from them. Needs numpy and opencv-python-headless below version 5.
"""

import argparse
import math
import re
import shutil
import zlib
from pathlib import Path

import cv2
import numpy as np
from caffe_files import Array, Form, Layer, encode_caffemodel, split_layers, values

Arrays = dict[str, Array]
FORMS = {
    "packed": Form(),
    "v1": Form(v1_layers=True, legacy_shapes=True),
    "unpacked": Form(storage="unpacked"),
    "double": Form(legacy_shapes=True, storage="double"),
    "half": Form(storage="half"),
    "v1_unpacked": Form(v1_layers=True, legacy_shapes=True, storage="unpacked"),
}
CONVOLUTIONS = ("convolution", "convolutiondepthwise", "deconvolution")


def respelled(layer: Layer) -> str:
    """The same layer in the words that OpenCV understands."""
    text = layer.text
    if layer.kind == "convolutiondepthwise":
        text = re.sub(r"\bgroup\s*:\s*\d+", "", text).replace("ConvolutionDepthwise", "Convolution")
        text = text.replace("num_output", f"group: {layer.number('num_output', 0)} num_output")
    return text


def run_opencv(layers: list[Layer], caffemodel: bytes, inputs: Arrays) -> Arrays:
    """The tops that no layer reads."""
    unread: list[str] = []
    for layer in layers:
        unread = [top for top in unread if top not in layer.own("bottom")] + layer.own("top")
    # Each gets a reader that changes nothing, since OpenCV counts only the tops that are read.
    opening = 'layer { type: "Power"'
    text = "".join(f'input: "{name}"\n' for name in inputs) + "\n".join(map(respelled, layers))
    text += "".join(f'{opening} name: "out:{top}" bottom: "{top}" top: "out:{top}" }}' for top in unread)
    net = cv2.dnn.readNetFromCaffe(
        np.frombuffer(text.encode(), np.uint8), np.frombuffer(caffemodel, np.uint8)
    )
    net.enableFusion(False)
    net.enableWinograd(False)
    for name, array in inputs.items():
        net.setInput(cv2.Mat(array, wrap_channels=False), name)
    return dict(zip(unread, map(np.array, net.forward([f"out:{top}" for top in unread])), strict=True))


def draw_blobs(layer: Layer, x: Array, random: np.random.Generator) -> list[Array]:
    """Blobs that give tops of about the size 1, so that neither tolerance hides an error."""
    channels, outputs, axis = x.shape[1], layer.number("num_output", 0), layer.number("axis", 1)

    def around(centre: float, *shape: int) -> Array:
        return np.asarray(centre + random.uniform(-0.3, 0.3, shape))

    def product(shape: tuple[int, ...], terms: int) -> list[Array]:
        weights = random.standard_normal(shape, np.float32) / math.sqrt(terms * float(np.mean(x * x)))
        return [weights, around(0, outputs)] if layer.flag("bias_term", True) else [weights]

    if layer.kind in CONVOLUTIONS:
        sides = [int(side) for side in values(layer.text, "kernel_size")] or [0]
        kernel = (layer.number("kernel_h", sides[0]), layer.number("kernel_w", sides[-1]))
        groups = channels if layer.kind == "convolutiondepthwise" else layer.number("group", 1)
        first, second = (channels, outputs) if layer.kind == "deconvolution" else (outputs, channels)
        return product((first, second // groups, *kernel), channels // groups * math.prod(kernel))
    if layer.kind == "innerproduct":
        return product((outputs, math.prod(x.shape[axis:])), math.prod(x.shape[axis:]))
    if layer.kind == "batchnorm":
        factor = random.uniform(2, 1000)
        return [around(0, channels) * factor, around(1, channels) * factor, np.array([factor])]
    if layer.kind == "scale":
        shape = x.shape[axis:][: layer.number("num_axes", 1)]
        learned = [around(1, *shape)] if len(layer.own("bottom")) == 1 else []
        return learned + ([around(0, *shape)] if layer.flag("bias_term", False) else [])
    if layer.kind in ("prelu", "normalize"):
        shared = layer.flag("channel_shared", layer.kind == "normalize")
        return [around(0.4, 1 if shared else channels)]
    return []


def draw_weights(layers: list[Layer], inputs: Arrays, random: np.random.Generator) -> dict[str, list[Array]]:
    """A blob's shape follows from its layer's bottom, so OpenCV runs the layers one at a time."""
    weights, tops = {}, dict(inputs)
    for layer in layers:
        bottoms = {name: tops[name] for name in layer.own("bottom")}
        weights[layer.name] = draw_blobs(layer, next(iter(bottoms.values())), random)
        tops |= run_opencv([layer], encode_caffemodel({layer.name: weights[layer.name]}, Form()), bottoms)
    # A caffemodel is saved from the training net, which has further layers and may have another order.
    return {"train_data": [], **dict(reversed(weights.items())), "train_classifier": [np.ones((2, 3))]}


def read_net(prototxt: Path) -> tuple[dict[str, list[int]], list[Layer]]:
    """The inputs' shapes, and the other layers."""
    outside, layers = split_layers(prototxt.read_text(encoding="utf-8"))
    declared = [layer for layer in layers if layer.kind == "input"]
    names = values(outside, "input") + [top for layer in declared for top in layer.own("top")]
    legacy = values(outside, "input_dim")
    shapes = [legacy[first : first + 4] for first in range(0, len(legacy), 4)]
    text = outside + "".join(layer.text for layer in declared)
    shapes += [values(sizes, "dim") for sizes in re.findall(r"shape\s*:?\s*\{[^}]*", text)]
    inputs = {name: [int(size) for size in shape] for name, shape in zip(names, shapes, strict=True)}
    return inputs, [layer for layer in layers if layer.kind != "input"]


def write_case(prototxt: Path, copy: Path, form: Form) -> None:
    shapes, layers = read_net(prototxt)
    random = np.random.default_rng(zlib.crc32(prototxt.stem.encode()))
    inputs = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    weights = draw_weights(layers, inputs, random)
    outputs = run_opencv(layers, encode_caffemodel(weights, form.readable_by_opencv()), inputs)
    arrays = {f"in:{name}": array for name, array in inputs.items()}
    arrays |= {f"out:{name}": array for name, array in outputs.items()}
    shutil.copyfile(prototxt, copy)
    np.savez(copy.with_suffix(".npz"), allow_pickle=False, **arrays)
    copy.with_suffix(".caffemodel").write_bytes(encode_caffemodel(weights, form))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("into", type=Path, help="the folder to write")
    parser.add_argument("nets", nargs="+", type=Path, help="prototxts")
    args = parser.parse_args()
    args.into.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for prototxt in args.nets:
        for name, form in FORMS.items():
            write_case(prototxt, args.into / f"{prototxt.stem}_{name}.prototxt", form)


if __name__ == "__main__":
    main()
