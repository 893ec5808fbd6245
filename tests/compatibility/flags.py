#!/usr/bin/env python3
"""The command as its users call it: flags.py build/release/regraft

This file stands for their scripts. Later changes may add to it, but must keep what is here passing unedited.
"""

import json
import os
import pty
import resource
import signal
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
HEADER = '<ir_version: 10, opset_import: ["" : 17]> '


class Flags(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="regraft flags ")))
        self.put("m.onnxtxt", MODEL)
        self.put("n.prototxt", NET)

    def put(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def call(self, line, limits=None):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            for kind, most in (limits or {}).items():
                resource.setrlimit(kind, (most, most))

        command = [TOOL, *line.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, preexec_fn=limit)

    def ok(self, line, limits=None):
        done = self.call(line, limits)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def result(self, flags):
        self.ok(f"m.onnxtxt -o out.onnxtxt {flags}")
        return self.text("out.onnxtxt")

    def refused(self, line, cause, limits=None):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        done = self.call(line, limits)
        self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_information(self):
        self.assertIn("--verify", self.ok("--help"))
        self.assertRegex(self.ok("--version"), r"^regraft \d+\.\d+\.\d+$")
        self.assertIn("remove_useless_concat_split", self.ok("--list-passes"))
        self.assertIn("output y: f32[N, 3, 2]", self.ok("m.onnxtxt"))

    def test_choosing_passes(self):
        self.assertNotRegex(self.result(""), r"Identity|= Mul")
        self.assertIn("= Mul", self.result("--exact"))
        self.assertIn("Identity", self.result("--disable remove_identity"))
        self.assertIn("Identity", self.result("--passes fuse_scale_into_weights,fold_constants"))
        self.assertIn("Identity", self.result("--stop-after 0"))
        self.assertNotIn("Twice", self.result("--inline-functions"))
        self.assertNotIn("Twice", self.result("--enable inline_functions"))
        self.assertNotIn("Twice", self.result("--passes fold_constants --enable inline_functions"))

    def test_every_released_pass_keeps_its_name(self):
        released = Path(__file__).with_name("passes.txt").read_text(encoding="utf-8").split()
        listed = {line.split()[1] for line in self.ok("--list-passes").splitlines()}
        self.assertEqual(set(released) - listed, set())

    def test_interface(self):
        self.assertIn("float[4,3,2] y", self.result("--dim N=4"))
        self.assertIn("float[5,3,2] y", self.result("--input-shape x:5,2,3"))
        self.assertIn("(float[N,3,2] t) => (float[N,3,2] m)", self.result("--inputs t --outputs m"))

    def test_formats(self):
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

    def test_tools(self):
        self.assertRegex(self.ok("m.onnxtxt --verify"), r"verified ([1-9]) of \1 rewrites")
        self.assertIn("at Transpose 'größe': expected", self.ok("m.onnxtxt --explain fuse_transposes"))
        self.ok("m.onnxtxt --report r.json --trace steps")
        report = json.loads(self.text("r.json"))
        self.assertIn(["m", "s"], [node["sources"] for node in report["nodes"]])
        removal = next(entry for entry in report["passes"] if entry["name"] == "remove_identity")
        self.assertEqual((removal["rewrites"], removal["seconds"] > 0), (1, True))
        self.assertTrue((self.folder / "steps/0001-remove_identity.dot").exists())

    def test_bad_requests(self):
        self.refused("missing.onnx -o out.onnx", "missing.onnx")
        self.refused("m.onnxtxt -o out.pb", "extension")
        self.refused("m.onnxtxt --report m.onnxtxt", "extension")
        self.refused("m.onnxtxt --disable nothing -o out.onnx", "no pass named 'nothing'")
        self.refused("m.onnxtxt --explain nothing", "no pass named 'nothing'")
        self.refused("m.onnxtxt --stop-after -1", "--stop-after")
        self.refused("m.onnxtxt --dim M=1", "no input has a size named 'M'")
        self.refused("n.prototxt --weights m.onnxtxt", "m.onnxtxt")
        self.refused("m.onnxtxt --ir-version 10 -o out.onnx", "--ir-version")
        self.refused("m.onnxtxt --bogus", "--bogus")

    def test_a_full_disk_loses_nothing(self):
        self.ok("m.onnxtxt -o out.onnx")
        self.refused("m.onnxtxt --exact -o out.onnx", "cannot write out.onnx", {resource.RLIMIT_FSIZE: 64})
        self.refused("m.onnxtxt -o m.onnxtxt", "cannot write m.onnxtxt", {resource.RLIMIT_FSIZE: 64})

    def test_limits_hold_under_caps_on_memory_and_time(self):
        caps = {resource.RLIMIT_AS: 256 << 20, resource.RLIMIT_CPU: 10}
        self.put(
            "a.onnxtxt", HEADER + "g () => (y) <int64[2] s = {1000000, 1000000}> { y = ConstantOfShape(s) }"
        )
        self.assertRegex(self.ok("a.onnxtxt -o a.onnx", caps), r"ConstantOfShape +1 +1")
        self.put("b.onnxtxt", HEADER + "g () => (w) <float[1000000,1000000] w = {1}> {}")
        self.refused("b.onnxtxt", "but has", caps)
        self.put("c.onnxtxt", HEADER + "g (float[" + "1," * 100000 + "1] x) => (x) {}")
        self.refused("c.onnxtxt", "256", caps)
        self.put("d.onnxtxt", HEADER + "g () => (y) { y = If(c) <then_branch = " * 100000)
        self.refused("d.onnxtxt", "64", caps)
        self.put("e.prototxt", "layer { " * 100000)
        self.refused("e.prototxt", "nest", caps)

    def test_progress_shows_on_a_terminal_alone(self):
        with (self.folder / "w.data").open("wb") as weights:
            weights.truncate(120_000_000)
        self.put("big.onnxtxt", HEADER + 'g () => (w) <uint8[120000000] w = ["location": "w.data"]> {}')
        self.ok("big.onnxtxt -o big.onnx")
        ours, theirs = pty.openpty()
        command = [TOOL, "big.onnxtxt", "-o", "big.onnx"]
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        self.assertIn(b"writing 120 MB", os.read(ours, 4096))
        os.close(ours)
        os.close(theirs)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
