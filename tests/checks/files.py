#!/usr/bin/env python3
"""What the command promises about files, good and bad: files.py --tool build/release/regraft

Needs onnx, numpy and GNU time. Other arguments go to unittest.
"""

import argparse
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import onnx.parser
from caffe_files import Form, encode_caffemodel, field

HEADER = '<ir_version: 10, opset_import: ["" : 17]>\n'
MODEL = (
    HEADER
    + """g (float[2] "größe") => (float[2] y)
  <float[2] w = {1.5, -2}>
{
  t = Mul ("größe", w)
  y = LeakyRelu <alpha = 0.25> (t)
}"""
)
NET = """input: "größe"
input_shape { dim: 1 dim: 2 }
layer {
  name: "it" type: "InnerProduct" bottom: "größe" top: "t"
  inner_product_param { num_output: 1 }
}
layer { name: "last" type: "ReLU" bottom: "t" top: "y" relu_param { negative_slope: 0.25 } }"""
WEIGHTS = encode_caffemodel({"it": [np.array([[1.5, -2]]), np.array([3])]}, Form())
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
CAPS = {resource.RLIMIT_AS: 256 << 20, resource.RLIMIT_CPU: 5, resource.RLIMIT_CORE: 0}


def scaling(factor: float) -> onnx.ModelProto:
    """A model with 400 kB of weights."""
    model = onnx.parser.parse_model(HEADER + "g (float[100000] x) => (float[100000] y) { y = Mul (x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.full(100_000, factor, np.float32), "w"))
    return model


class Files(unittest.TestCase):
    tool: Path

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="regraft files ")))
        self.put("m.onnxtxt", MODEL)
        self.put("m.onnx", onnx.parser.parse_model(MODEL))
        self.put("n.prototxt", NET)
        self.put("n.caffemodel", WEIGHTS)

    def put(self, name: str, content: str | bytes | onnx.ModelProto) -> str:
        if isinstance(content, onnx.ModelProto):
            content = content.SerializeToString()
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def put_external(self, name: str, location: str, factor: float = 2) -> str:
        """The model `scaling`, with its weights at `location` from its own folder."""
        model = scaling(factor)
        weights = model.graph.initializer[0]
        self.put(os.path.normpath(Path(name).parent / location), weights.raw_data)
        onnx.external_data_helper.set_external_data(weights, location)
        weights.ClearField("raw_data")
        return self.put(name, model)

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def factor_in(self, name: str) -> float:
        return float(onnx.numpy_helper.to_array(onnx.load(self.folder / name).graph.initializer[0]).mean())

    def call(
        self, *words: str, room: int = 1 << 30, fatal: bool = False, locale: str = "C"
    ) -> subprocess.CompletedProcess[str]:
        """Under `CAPS`. A write that takes a file past `room` fails, or if `fatal` kills the command."""

        def limit() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
            for kind, most in {**CAPS, resource.RLIMIT_FSIZE: room}.items():
                resource.setrlimit(kind, (most, most))

        return subprocess.run(
            [self.tool, *words],
            cwd=self.folder,
            env={**os.environ, "LC_ALL": locale},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            preexec_fn=limit,
        )

    def ok(self, *words: str, locale: str = "C") -> None:
        done = self.call(*words, locale=locale)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def converted(self, *words: str, locale: str = "C") -> bytes:
        self.ok(*words, "-o", "out.onnx", locale=locale)
        return (self.folder / "out.onnx").read_bytes()

    def refused(self, cause: str, *words: str, output: str = "out.onnx", room: int = 1 << 30) -> None:
        with self.subTest(cause=cause, words=words):
            before = self.contents()
            done = self.call(*words, "-o", output, room=room)
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
            self.assertRegex(done.stderr, cause)
            self.assertTrue(self.contents() == before, "a file has changed")

    def test_truncated_files(self) -> None:
        binary = (self.folder / "m.onnx").read_bytes()
        self.refused("bad.onnx: .*truncated", self.put("bad.onnx", binary[:40]))
        self.refused("bad.onnxtxt: line 6, .*the text ends", self.put("bad.onnxtxt", MODEL[:-2]))
        self.refused("bad.prototxt: line 7, .*the text ends", self.put("bad.prototxt", NET[:-2]))
        self.refused("bad: .*truncated", "n.prototxt", "--weights", self.put("bad", WEIGHTS[:-2]))

    def test_lfs_pointers(self) -> None:
        for name in ("bad.onnx", "bad.onnxtxt", "bad.prototxt"):
            self.refused(f"{name}: .*Git LFS pointer", self.put(name, POINTER))
        self.refused("bad: .*Git LFS pointer", "n.prototxt", "--weights", self.put("bad", POINTER))
        self.put_external("e.onnx", "e.data")
        self.put("e.data", POINTER)
        self.refused("'e.data': .*Git LFS pointer", "e.onnx")

    def test_recursive_functions(self) -> None:
        header = '<ir_version: 10, opset_import: ["" : 17, "l" : 1]> g (float[2] x) => (y) { y = l.F(x) }'
        calls = '<domain: "l", opset_import: ["l" : 1]> {} (p) => (q) {{ q = l.{}(p) }}'
        for functions in (calls.format("F", "F"), calls.format("F", "G") + calls.format("G", "F")):
            self.refused("function l.F run in a cycle", self.put("bad.onnxtxt", header + functions))

    def test_external_training_data(self) -> None:
        model = onnx.load(self.folder / self.put_external("e.onnx", "e.data"), load_external_data=False)
        model.training_info.add().algorithm.initializer.append(model.graph.initializer[0])
        self.refused("training_info's 'w' is external", self.put("e.onnx", model))

    def test_names_in_latin_1(self) -> None:
        self.refused("line 2, .*UTF-8", self.put("bad.onnxtxt", MODEL.encode("latin-1")))
        self.refused("line 1, .*UTF-8", self.put("bad.prototxt", NET.encode("latin-1")))
        binary = (self.folder / "m.onnx").read_bytes().replace("ö".encode(), b"\xf6_")
        self.refused("not UTF-8", self.put("bad.onnx", binary), output="out.xml")

    def test_bad_names(self) -> None:
        for old, new, cause in (
            (", w)", ", y)", "cycle"),
            (", w)", ", z)", "nothing defines the value 'z'"),
            ("t = ", "w = ", "'w' is defined twice"),
        ):
            text = MODEL.replace(old, new)
            self.refused(cause, self.put("bad.onnxtxt", text))
            self.refused(cause, self.put("bad.onnx", onnx.parser.parse_model(text)))
        for old, new, cause in (
            ('bottom: "größe"', 'bottom: "y"', "no earlier layer has the top 'y'"),
            ('bottom: "t"', 'bottom: "z"', "no earlier layer has the top 'z'"),
            ('top: "y"', 'top: "größe"', "'größe' is produced twice"),
        ):
            self.refused(cause, self.put("bad.prototxt", NET.replace(old, new)))

    def test_sizes_that_the_bytes_do_not_have(self) -> None:
        for size, cause in ((3, "but has 8"), (10**12, "but has 8"), (2**62, "cannot have the shape")):
            model = onnx.parser.parse_model(MODEL)
            model.graph.initializer[0].dims.append(size)
            self.refused(cause, self.put("bad.onnx", model))
        for size in (3, 10**12, 2**62):
            blob = field(7, field(1, size) + field(1, 8)) + field(5, bytes(8))
            self.put("bad", field(100, field(1, b"it") + field(7, blob)))
            self.refused("layer 'it': .* holds 2 values", "n.prototxt", "--weights", "bad")
        spelled = NET.replace("inner_p", "blobs { shape { dim: 2000000000 } data: 1 } inner_p")
        self.refused("layer 'it': .* holds 1 values", self.put("bad.prototxt", spelled))

    def test_limits_of_onnx(self) -> None:
        model = onnx.parser.parse_model(MODEL)
        model.graph.node[1].attribute.extend(onnx.helper.make_attribute(f"a{n}", 1) for n in range(4096))
        self.refused("the limit is 4096", self.put("bad.onnx", model))
        model.graph.initializer[0].dims.extend([1] * 256)
        self.refused("the limit is 256", self.put("bad.onnx", model))
        graph = b""
        for _ in range(2000):
            graph = field(1, field(4, b"If") + field(5, field(1, b"then_branch") + field(6, graph)))
        nested = field(1, 10) + field(7, graph) + field(8, field(2, 17))
        self.refused("more than 64 deep", self.put("bad.onnx", nested))

    def test_limits_of_caffe(self) -> None:
        def net(sizes: list[int], layer: str) -> str:
            text = f"input: 'x' input_shape {{ dim: {sizes} }} layer {{ bottom: 'x' top: 'y' {layer} }}"
            return self.put("bad.prototxt", text)

        most = 2**31 - 1
        self.refused("nested more than 100 deep", self.put("bad.prototxt", "layer { " * 100_000))
        self.refused("cannot have the shape", net([1] * 33, "type: 'ReLU'"))
        self.refused("cannot have the shape", net([most] * 4, "type: 'ReLU'"))
        self.refused("no blob can have", net([1, most], f"type: 'Tile' tile_param {{ tiles: {most} }}"))
        window = "type: 'Im2col' convolution_param { kernel_size: 1000 }"
        self.refused("Im2col", net([1, 1, 1000, 1000], window))
        boxes = "type: 'PriorBox' prior_box_param { min_size: 1 img_size: 9 }"
        self.refused("PriorBox", net([1, 1, 16000, 16000], boxes))
        boxes = boxes.replace("min_size: 1", f"min_size: {[1] * 9000} aspect_ratio: {[*range(1, 9000)]}")
        self.refused("at most 256 times", net([1, 1, 1, 1], boxes))

    def test_external_data_stays_in_the_folder(self) -> None:
        for location in ("../outside.data", "sub/../../outside.data", str(self.folder / "outside.data")):
            self.refused("outside the model's folder", self.put_external("model/e.onnx", location))
        self.put_external("e.onnx", "e.data")
        self.put("e.data", bytes(10))
        self.refused("'e.data': the file has 10 bytes", "e.onnx")
        (self.folder / "e.data").unlink()
        self.refused("'e.data': cannot read the file", "e.onnx")

    def test_a_cache_of_links_loads(self) -> None:
        self.put_external("snapshot/e.onnx", "e.data")
        (self.folder / "blobs").mkdir()
        for blob, name in enumerate(("e.onnx", "e.data")):
            (self.folder / "snapshot" / name).rename(self.folder / f"blobs/{blob}")
            (self.folder / "snapshot" / name).symlink_to(f"../blobs/{blob}")
        self.converted("snapshot/e.onnx")
        self.assertEqual(self.factor_in("out.onnx"), 2)

    def test_text_is_the_same_however_it_was_saved(self) -> None:
        for text, name, flags in (
            (MODEL, "m.onnxtxt", []),
            (NET, "n.prototxt", ["--weights", self.put("a folder/MY NET.CAFFEMODEL", WEIGHTS)]),
        ):
            clean = self.converted(name, *flags)
            for saved in (
                text.replace("\n", "\r\n"),
                "\ufeff" + text,
                text.replace(" ", "\t"),
                text.replace("\n", ' # "größe {\n'),
                "# größe\n".encode("latin-1") + text.encode(),
            ):
                self.assertEqual(
                    self.converted(self.put(f"a folder/MY {name.upper()}", saved), *flags), clean
                )
            for locale in ("C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9"):
                self.assertEqual(self.converted(name, *flags, locale=locale), clean)

    def test_names_stay_text(self) -> None:
        name = "../\"]; <a b='&amp;'/> größe \\"
        model = onnx.parser.parse_model(HEADER + "g (float[2] x) => (y) { t = Identity(x) y = Relu(t) }")
        model.graph.node[0].name = model.graph.node[1].name = name
        model.graph.node[1].output[0] = model.graph.output[0].name = name
        self.put("odd.onnx", model)
        before = set(self.contents())
        self.ok("odd.onnx", "-o", "out.dot", "--report", "out.json", "--trace", "steps")
        made = {str(path.relative_to(self.folder)) for path in self.contents().keys() - before}
        self.assertEqual(made, {"out.dot", "out.json", "steps/0001-remove_identity.dot"})
        self.assertEqual(json.loads((self.folder / "out.json").read_bytes())["nodes"][0]["name"], name)
        for picture in ("out.dot", "steps/0001-remove_identity.dot"):
            escaped = r"""../\"]; <a b='&amp;amp;'/> größe \\\n"""
            self.assertIn(escaped, (self.folder / picture).read_text(encoding="utf-8"))
        self.ok("odd.onnx", "-o", "out.xml")
        ports = ElementTree.parse(self.folder / "out.xml").iter("port")
        self.assertIn(name, [port.get("names") for port in ports])

    def test_a_full_disk_or_a_kill_leaves_what_was_there(self) -> None:
        self.put("inner.onnx", scaling(2))
        self.put_external("outer.onnx", "outer.onnx.data")
        earlier = self.put_external("earlier.onnx", "earlier.data", factor=3)
        for output in ("out.onnx", "out.xml", "out.onnxtxt"):
            self.ok(earlier, "-o", output)
        for source in ("inner.onnx", "outer.onnx"):
            for output in (source, "out.onnx", "out.xml", "out.onnxtxt", "new.onnx", "new.xml"):
                self.refused("cannot write", source, output=output, room=100_000)
                before = self.contents()
                self.assertNotEqual(self.call(source, "-o", output, room=100_000, fatal=True).returncode, 0)
                for draft in self.folder.glob("regraft-*.partial"):
                    draft.unlink()
                self.assertTrue(self.contents() == before, f"{source} to {output} changed a file")

    def test_the_output_may_be_the_input(self) -> None:
        for location in ("e.onnx.data", "other.data"):
            self.ok(self.put_external("e.onnx", location), "-o", "e.onnx")
            self.assertEqual(self.factor_in("e.onnx"), 2)

    def test_weights_stay_out_of_memory(self) -> None:
        """Some kernels map 2 MB for each byte that is read from a file which was written in one piece."""
        weights = {f"w{index}": np.full((1, 1 << 19), index + 2, np.float32) for index in range(64)}
        products = "".join(f'"{name} y" = Mul (x, {name})\n' for name in weights)
        outputs = ", ".join(f'float[1, 524288] "{name} y"' for name in weights)
        bare = onnx.parser.parse_model(HEADER + f"g (float[1] x) => ({outputs}) {{ {products} }}")
        tensors = [onnx.numpy_helper.from_array(values, name) for name, values in weights.items()]
        constants = [onnx.helper.make_node("Constant", [], [tensor.name], value=tensor) for tensor in tensors]

        for name, version in (("initializers.onnx", 10), ("old.onnx", 3), ("nodes.onnx", 10)):
            model = onnx.ModelProto()
            model.CopyFrom(bare)
            model.ir_version = version
            model.graph.MergeFrom(
                onnx.GraphProto(node=constants)
                if name == "nodes.onnx"
                else onnx.GraphProto(initializer=tensors)
            )
            self.put(name, model)
        rest = 'type: "InnerProduct" bottom: "x" inner_product_param { num_output: 1 bias_term: false }'
        layers = "\n".join(f'layer {{ name: "{name}" top: "{name}" {rest} }}' for name in weights)
        self.put("wide.prototxt", 'input: "x" input_shape { dim: 1 dim: 524288 }\n' + layers)
        self.put(
            "wide.caffemodel", encode_caffemodel({name: [values] for name, values in weights.items()}, Form())
        )

        size = sum(values.nbytes for values in weights.values())
        caffe = "wide.prototxt --weights wide.caffemodel"
        for source in ("initializers.onnx", "old.onnx", "nodes.onnx", caffe):
            command = ["/usr/bin/time", "--format=%M", str(self.tool), *source.split(), "-o", "out.onnx"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
            with self.subTest(source=source):
                self.assertGreater((self.folder / "out.onnx").stat().st_size, size)
                self.assertLess(1024 * int(done.stderr), size / 4)

    def test_the_weights_of_ir_spare_those_of_the_source(self) -> None:
        self.refused("e.bin.*source", self.put_external("e.onnx", "e.bin"), output="e.xml")
        self.refused("n.bin.*source", "n.prototxt", "--weights", self.put("n.bin", WEIGHTS), output="n.xml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the command")
    args, rest = parser.parse_known_args()
    Files.tool = args.tool.resolve()
    unittest.main(argv=[sys.argv[0], *rest])
