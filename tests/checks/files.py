#!/usr/bin/env python3
"""What the command promises about files, good and bad: files.py --tool build/release/regraft

Needs onnx, numpy and GNU time. Other arguments go to unittest.
"""

import json
import os
import pty
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import onnx.parser
from caffe_files import Form, encode_caffemodel, field
from command_case import HEADER, CommandCase, main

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


def scaling(factor: float) -> onnx.ModelProto:
    """A model with 400 kB of weights."""
    model = onnx.parser.parse_model(HEADER + "g (float[100000] x) => (float[100000] y) { y = Mul (x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.full(100_000, factor, np.float32), "w"))
    return model


class Files(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.put("m.onnxtxt", MODEL)
        self.put("m.onnx", onnx.parser.parse_model(MODEL))
        self.put("n.prototxt", NET)
        self.put("n.caffemodel", WEIGHTS)

    def put_external(self, name: str, location: str, factor: float = 2) -> str:
        """The model `scaling`, with its weights at `location` from its own folder."""
        model = scaling(factor)
        weights = model.graph.initializer[0]
        self.put(os.path.normpath(Path(name).parent / location), weights.raw_data)
        onnx.external_data_helper.set_external_data(weights, location)
        weights.ClearField("raw_data")
        return self.put(name, model)

    def factor_in(self, name: str) -> float:
        return float(onnx.numpy_helper.to_array(onnx.load(self.folder / name).graph.initializer[0]).mean())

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
        for output in ("out.xml", "out.onnxtxt"):
            self.refused(r"'gr\\xf6_ße' is not UTF-8", self.put("bad.onnx", binary), output=output)
        self.assertIn(b"gr\xf6_", self.converted("bad.onnx"))
        self.ok("bad.onnx", "-o", "out.dot")
        self.assertIn(r"gr\\xf6_ße", (self.folder / "out.dot").read_text(encoding="utf-8"))

    def test_controls_do_not_reach_the_terminal(self) -> None:
        name = "a\x9b2J\x85\u202e"
        self.put("odd.onnxtxt", HEADER + f'g (float[2] x) => ("{name}") {{ "{name}" = Relu(x) }}')
        self.assertIn(r"a\xc2\x9b2J\xc2\x85\xe2\x80\xae", self.call("odd.onnxtxt").stdout)
        self.refused(r"a\\xc2\\x9b2J", "m.onnx", "--outputs", name)
        self.ok("odd.onnxtxt", "-o", "out.xml")
        ports = ElementTree.parse(self.folder / "out.xml").iter("port")
        self.assertIn(name, [port.get("names") for port in ports])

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

    def test_links_stay_in_the_folder(self) -> None:
        for place, link, target in (("a", "sub/e.data", "sub/e.data"), ("b", "sub", "sub")):
            model = self.put_external(f"{place}/e.onnx", "sub/e.data")
            for folder, allowed in ((f"{place}/inner", True), (f"{place} beside", False)):
                moved = self.folder / folder / target
                moved.parent.mkdir(parents=True, exist_ok=True)
                (self.folder / place / link).resolve().rename(moved)
                (self.folder / place / link).unlink(missing_ok=True)
                (self.folder / place / link).symlink_to(moved)
                if allowed:
                    self.converted(model)
                    self.assertEqual(self.factor_in("out.onnx"), 2)
                else:
                    self.refused("link leads outside the model's folder", model)

    def test_a_cache_of_links_loads(self) -> None:
        self.put_external("snapshot/e.onnx", "e.data")
        (self.folder / "blobs").mkdir()
        for blob, name in enumerate(("e.onnx", "e.data")):
            (self.folder / "snapshot" / name).rename(self.folder / f"blobs/{blob}")
            (self.folder / "snapshot" / name).symlink_to(f"../blobs/{blob}")
        self.converted("snapshot/e.onnx")
        self.assertEqual(self.factor_in("out.onnx"), 2)
        (self.folder / "blobs/1").rename(self.folder / "secret")
        (self.folder / "blobs/1").symlink_to("../secret")
        self.refused("link leads outside", "snapshot/e.onnx")

    def modes_after(self, *words: str) -> set[int]:
        """Of the files that the command makes in a new folder."""
        made = self.folder / "made"
        made.mkdir()
        self.ok(*words, "--report", "made/r.json", "--trace", "made/steps")
        modes = {path.stat().st_mode & 0o777 for path in made.rglob("*") if path.is_file()}
        shutil.rmtree(made)
        return modes

    def test_no_file_is_more_readable_than_a_source(self) -> None:
        self.addCleanup(os.umask, os.umask(0o022))
        caffe = ["n.prototxt", "--weights", "n.caffemodel"]
        external = [self.put_external("e.onnx", "e.data")]
        for source, words in (
            ("m.onnxtxt", ["m.onnxtxt"]),
            ("e.onnx", external),
            ("e.data", external),
            ("n.prototxt", caffe),
            ("n.caffemodel", caffe),
        ):
            for mode, expected in ((0o600, 0o600), (0o440, 0o640), (0o777, 0o644)):
                (self.folder / source).chmod(mode)
                for extension in ("onnx", "onnxtxt", "xml", "dot"):
                    with self.subTest(source=source, mode=oct(mode), extension=extension):
                        self.assertEqual(self.modes_after(*words, "-o", f"made/m.{extension}"), {expected})
        os.umask(0o077)
        self.assertEqual(self.modes_after("m.onnx", "-o", "made/m.xml"), {0o600})

    def test_replacing_an_output_does_not_widen_it(self) -> None:
        source = self.put_external("e.onnx", "e.data")
        for earlier, weights, expected in ((0o600, 0o644, 0o600), (0o644, 0o600, 0o600)):
            for pair in (("out.onnx", "out.onnx.data"), ("out.xml", "out.bin")):
                (self.folder / self.put(pair[0], "")).chmod(earlier)
                (self.folder / pair[1]).unlink(missing_ok=True)
                (self.folder / "e.data").chmod(weights)
                self.ok(source, "-o", pair[0])
                self.assertEqual({(self.folder / name).stat().st_mode & 0o777 for name in pair}, {expected})

    def test_another_group_does_not_get_to_read(self) -> None:
        others = {1} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
        if not others:
            self.skipTest("the user has one group")
        os.chown(self.folder / "m.onnx", -1, others.pop())
        (self.folder / "m.onnx").chmod(0o640)
        self.assertEqual(self.modes_after("m.onnx", "-o", "made/m.onnx"), {0o600})

    def test_two_runs_on_one_output_do_not_mix(self) -> None:
        for factor in (2, 3):
            model = onnx.load(
                self.folder / self.put_external("e.onnx", f"{factor}.data", factor), None, False
            )
            model.graph.node[0].name = f"times {factor}"
            self.put(f"{factor}.onnx", model)
        for pair in (("out.xml", "out.bin"), ("out.onnx", "out.onnx.data")):

            def written(names: tuple[str, str] = pair) -> list[bytes]:
                return [(self.folder / name).read_bytes() for name in names]

            whole = []
            for source in ("2.onnx", "3.onnx"):
                self.ok(source, "-o", pair[0])
                whole.append(written())
            before = set(self.contents())
            for _ in range(100):
                runs = [self.start(source, "-o", pair[0]) for source in ("2.onnx", "3.onnx")]
                self.assertEqual([run.wait() for run in runs], [0, 0])
                self.assertTrue(written() in whole, f"{pair} are of two models")
            self.assertEqual(set(self.contents()), before)

    def start(self, *words: str, stderr: int | None = None) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self.tool, *words], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=stderr
        )

    def put_large(self) -> str:
        with (self.folder / "w.data").open("wb") as weights:
            weights.truncate(120_000_000)
        return self.put(
            "big.onnxtxt", HEADER + 'g () => (w) <uint8[120000000] w = ["location": "w.data"]> {}'
        )

    def test_progress_shows_on_a_terminal_alone(self) -> None:
        done = subprocess.run(
            [self.tool, self.put_large(), "-o", "big.onnx"], cwd=self.folder, capture_output=True
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.assertEqual(self.start("big.onnxtxt", "-o", "big.onnx", stderr=theirs).wait(), 0)
        self.assertIn(b"writing 120 MB", os.read(ours, 4096))

    def test_a_huge_constant_is_not_made(self) -> None:
        text = HEADER + "g () => (y) <int64[2] s = {1000000, 1000000}> { y = ConstantOfShape(s) }"
        self.assertIn(b"ConstantOfShape", self.converted(self.put("huge.onnxtxt", text)))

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
    main(__doc__)
