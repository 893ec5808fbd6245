#!/usr/bin/env python3
"""The command as the manual shows it: flags.py build/release/regraft

This file stands for their scripts. Later changes may add to it, but must keep what is here passing unedited.
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(sys.argv[1]).resolve()
MODEL = """<ir_version: 10, opset_import: ["" : 17, "mine" : 1]>
g (float[N,2,3] x) => (float[N,3,2] y) <float[2] w = {2, 3}, float[2,2] k = {1, 2, 3, 4}> {
  i = Identity(x)  ["größe"] t = Transpose<perm=[0,2,1]>(i)
  m = MatMul(t, k)  s = Mul(m, w)  y = mine.Twice(s) }
<domain: "mine", opset_import: ["" : 17]> Twice (a) => (b) { b = Add(a, a) }
"""
NET = """input: "x" input_shape { dim: [1, 6, 2] }
layer { name: "cut" type: "Slice" bottom: "x" top: "a" top: "b" slice_param { slice_point: 2 } }
layer { name: "flat" type: "Flatten" bottom: "b" top: "y" }
"""


class Flags(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="regraft flags ")))
        self.put("m.onnxtxt", MODEL)
        self.put("n.prototxt", NET)

    def put(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def call(self, line: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([TOOL, *line.split()], cwd=self.folder, capture_output=True, text=True)

    def ok(self, line: str) -> str:
        done = self.call(line)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def result(self, flags: str) -> str:
        self.ok(f"m.onnxtxt -o out.onnxtxt {flags}")
        return self.text("out.onnxtxt")

    def refused(self, line: str) -> None:
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        done = self.call(line)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_information(self) -> None:
        self.assertIn("--verify", self.ok("--help"))
        self.assertRegex(self.ok("--version"), r"\d+\.\d+")
        self.assertIn("remove_useless_concat_split", self.ok("--list-passes"))
        self.assertRegex(self.ok("m.onnxtxt"), r"(?s)MatMul.*remove_identity.*N, ?3, ?2")

    def test_choosing_passes(self) -> None:
        self.assertNotRegex(self.result(""), r"Identity|= Mul")
        self.assertIn("= Mul", self.result("--exact"))
        self.assertIn("Identity", self.result("--disable remove_identity"))
        self.assertIn("Identity", self.result("--passes fuse_scale_into_weights,fold_constants"))
        self.assertIn("Identity", self.result("--stop-after 0"))
        self.assertNotIn("Twice", self.result("--inline-functions"))
        self.assertNotIn("Twice", self.result("--enable inline_functions"))
        self.assertNotIn("Twice", self.result("--passes fold_constants --enable inline_functions"))

    def test_every_documented_pass_keeps_its_name(self) -> None:
        released = Path(__file__).with_name("passes.txt").read_text(encoding="utf-8").split()
        listed = set(self.ok("--list-passes").split())
        self.assertEqual(set(released) - listed, set())

    def test_interface(self) -> None:
        self.assertIn("float[4,3,2] y", self.result("--dim N=4"))
        self.assertIn("float[N,3,2] y", self.result("--dim N=1..4096"))
        for shape in ("x:5,2,3", "x:5x2x3", "x:[5,2,3]", "5,2,3"):
            self.assertIn("float[5,3,2] y", self.result(f"--input-shape {shape}"))
        for size, name in (("?", "N"), ("-1", "N"), ("batch", "batch")):
            self.assertIn(f"float[{name},3,2] y", self.result(f"--input-shape x:{size},2,3"))
        self.assertIn("(float[N,3,2] t) => (float[N,3,2] m)", self.result("--inputs t --outputs m"))

    def test_formats(self) -> None:
        self.ok("m.onnxtxt -o OUT.ONNX")
        first = (self.folder / "OUT.ONNX").read_bytes()
        self.ok("OUT.ONNX -o OUT.ONNX")
        self.assertEqual((self.folder / "OUT.ONNX").read_bytes(), first)
        self.ok("m.onnxtxt --output out.dot")
        self.assertIn("größe", self.text("out.dot"))
        self.ok("n.prototxt --opset 13 -o out.onnxtxt")
        self.assertRegex(self.text("out.onnxtxt"), r'"" ?: 13')
        self.ok("m.onnxtxt --ir-version 10 -o out.xml")
        self.assertIn('version="10"', self.text("out.xml"))
        self.assertTrue((self.folder / "out.bin").exists())

    def test_tools(self) -> None:
        self.ok("m.onnxtxt --verify")
        self.assertIn(
            "fuse_transposes at Transpose 'größe': ", self.ok("m.onnxtxt --explain fuse_transposes")
        )
        self.ok("m.onnxtxt --report r.json --trace steps")
        report = json.loads(self.text("r.json"))
        self.assertIn(["m", "s"], [node["sources"] for node in report["nodes"]])
        removal = next(entry for entry in report["passes"] if entry["name"] == "remove_identity")
        self.assertEqual((removal["rewrites"], removal["seconds"] > 0), (1, True))
        self.assertTrue((self.folder / "steps/0001-remove_identity.dot").exists())

    def test_a_failure_is_one_line_with_status_1(self) -> None:
        self.refused("missing.onnx -o out.onnx")
        self.refused("m.onnxtxt --disable nothing -o out.onnx")
        self.refused("m.onnxtxt --ir-version 10 -o out.onnx")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
