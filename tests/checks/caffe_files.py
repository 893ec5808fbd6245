"""Caffe's two files, as far as caffe_cases.py needs them: layers cut from a prototxt, and caffemodels."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
LENGTH_DELIMITED, FIXED_32 = 2, 5


def values(text: str, key: str) -> list[str]:
    return re.findall(rf"""\b{key}\s*:\s*["']?([^\s"'}}]+)""", text)


@dataclass(frozen=True)
class Layer:
    text: str

    def own(self, key: str) -> list[str]:
        """The values of a field of the layer itself, and not of a message inside it."""
        inside = self.text[self.text.index("{") + 1 : -1]
        while "{" in inside:
            inside = re.sub(r"\{[^{}]*\}", "", inside)
        return values(inside, key)

    def number(self, key: str, default: int) -> int:
        return int([*values(self.text, key), str(default)][0])

    def flag(self, key: str, default: bool) -> bool:
        given = values(self.text, key)
        return given[0] in ("true", "True", "1") if given else default

    @property
    def name(self) -> str:
        return self.own("name")[0]

    @property
    def kind(self) -> str:
        return self.own("type")[0].lower()


def split_layers(prototxt: str) -> tuple[str, list[Layer]]:
    """What stands outside the layers, and the layers."""
    rest, outside, layers = re.sub(r"#.*", "", prototxt), "", []
    while start := re.search(r"\blayer\s*:?\s*\{", rest):
        end, depth = start.end(), 1
        while depth:
            depth += {"{": 1, "}": -1}.get(rest[end], 0)
            end += 1
        layers.append(Layer(rest[start.start() : end]))
        outside, rest = outside + rest[: start.start()], rest[end:]
    return outside + rest, layers


@dataclass(frozen=True)
class Form:
    """How a caffemodel is encoded."""

    v1_layers: bool = False
    legacy_shapes: bool = False
    storage: str = "packed"  # or "unpacked", "double" or "half"

    def readable_by_opencv(self) -> "Form":
        """The plainest form that holds the same numbers."""
        return Form(storage="half") if self.storage == "half" else Form()


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, content: int | bytes) -> bytes:
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    return varint(number << 3 | LENGTH_DELIMITED) + varint(len(content)) + content


def encode_blob(blob: Array, form: Form) -> bytes:
    if form.legacy_shapes and blob.ndim <= 4:
        sizes = (1,) * (4 - blob.ndim) + blob.shape
        shape = b"".join(field(number, size) for number, size in enumerate(sizes, start=1))
    else:
        shape = field(7, field(1, b"".join(map(varint, blob.shape))))
    if form.storage == "unpacked":
        items = np.empty(blob.size, [("key", "u1"), ("value", "<f4")])
        items["key"], items["value"] = 5 << 3 | FIXED_32, blob.ravel()
        return shape + items.tobytes()
    if form.storage == "double":
        return shape + field(8, blob.astype("<f8").tobytes())
    if form.storage == "half":
        return shape + field(10, 2) + field(12, blob.astype("<f2").tobytes())
    return shape + field(5, blob.astype("<f4").tobytes())


def encode_caffemodel(weights: dict[str, list[Array]], form: Form) -> bytes:
    layer, name, blobs = (2, 4, 6) if form.v1_layers else (100, 1, 7)
    return field(1, b"seeded") + b"".join(
        field(layer, field(name, key.encode()) + b"".join(field(blobs, encode_blob(b, form)) for b in held))
        for key, held in weights.items()
    )
