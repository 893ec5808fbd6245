#!/usr/bin/env python3
"""The command's arguments, as people type and mistype them: arguments.py --tool build/release/regraft

Needs onnx. Other arguments go to unittest.
"""

from xml.etree import ElementTree

import onnx
from command_case import HEADER, CommandCase, main

MODEL = (
    HEADER
    + """g (float[N,3,H,H] x, float[N,"a,b"] "y,z") => (r, s) {
  "p,q" = Relu(x)  p = Neg("p,q")  q = Abs(p)  r = Identity(q)  "t, u" = Relu("y,z")  s = Neg("t, u") }"""
)
SLICED = (
    HEADER
    + """g (float[N,seq] x) => (y) <int64[1] from = {0}, int64[1] to = {4096}, int64[1] axis = {1}> {
  part = Slice(x, from, to, axis)  y = Relu(part) }"""
)


class Arguments(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.put("m.onnxtxt", MODEL)
        self.put("sliced.onnxtxt", SLICED)

    def graph(self, *words: str, source: str = "m.onnxtxt") -> onnx.GraphProto:
        return onnx.load_from_string(self.converted(source, *words)).graph

    def inputs(self, *words: str, source: str = "m.onnxtxt") -> list[list[int | str]]:
        return [
            [size.dim_value or size.dim_param or "?" for size in value.type.tensor_type.shape.dim]
            for value in self.graph(*words, source=source).input
        ]

    def test_shapes_as_people_type_them(self) -> None:
        typed = ["x:2,3,8,8", "x:2x3x8x8", "x:2 X 3 X 8 X 8", "x:2×3×8×8", "x:[2,3,8,8]", "x: (2, 3, 8, 8)"]
        for shape in [*typed, "x[2,3,8,8]", "x=2,3,8,8", "x:[2 3 8 8]", "x:2,3,8,?"]:
            self.assertEqual(self.inputs("--input-shape", shape), [[2, 3, 8, 8], [2, "a,b"]], shape)
        for shape in ("x:-1,3,8,8", "x:?x3x8x8", "x:[None, 3, 8, 8]", "x:N,3,8,8", "x:Nx3x8x8"):
            self.assertEqual(self.inputs("--input-shape", shape), [["N", 3, 8, 8], ["N", "a,b"]], shape)
        self.assertEqual(
            self.inputs("--input-shape", "x:max_n,?,8,8"), [["max_n", "?", 8, 8], ["max_n", "a,b"]]
        )
        for name in ("N", "batch"):
            self.assertEqual(self.inputs("--input-shape", "x:batch,3,8,8", "--dim", f"{name}=5")[1][0], 5)
        self.assertEqual(self.inputs("--input-shape", "2x7", source="sliced.onnxtxt"), [[2, 7]])

    def test_bad_shapes(self) -> None:
        for shape, cause in (
            ("x:2,3,8", "cannot be"),
            ("x:2,3,,8", "'' is not a size"),
            ("x:-2,3,8,8", "'-2' is not a size"),
            ("x:2.5,3,8,8", "'2.5' is not a size"),
            ("x:[2,3,8,8", "is not a size"),
            ("x:1..4,3,8,8", "--dim NAME=1..4"),
            ("w:1", "no input named 'w'"),
            ("2,3,8,8", "expected NAME:"),
        ):
            self.refused(cause, "m.onnxtxt", "--input-shape", shape)

    def test_contradictions(self) -> None:
        for line in (
            "--dim N=1 --input-shape x:2,3,8,8",
            "--input-shape x:2,3,8,8 --input-shape y,z:1,4",
            "--input-shape x:2,3,8,8 --input-shape x:2,4,8,8",
            "--input-shape x:2,3,8,9",
            "--input-shape x:batch,3,8,8 --input-shape y,z:1,4 --dim batch=2",
            "--dim N=1,N=2",
            "--dim N=1..4 --dim N=5",
            "--dim N=..4 --dim N=5..",
            "--dim N=3.. --input-shape x:2,3,8,8",
        ):
            self.refused("contradicts", "m.onnxtxt", *line.split())
        self.assertEqual(self.inputs("--dim", "N=2,N=2,N=1..", "--input-shape", "x:2,3,8,8")[1][0], 2)

    def test_ranges(self) -> None:
        for bound, ops in (("1..", 2), ("..4097", 2), ("1..4096", 1), ("..4096", 1)):
            nodes = self.graph("--dim", f"seq={bound}", "--verify", source="sliced.onnxtxt").node
            self.assertEqual(len(nodes), ops, bound)
        self.assertEqual(self.inputs("--dim", "N=4..4,seq=1..", source="sliced.onnxtxt"), [[4, "seq"]])
        for sizes, shape in (("N=1..,seq=1..4096", "1..,1..4096"), ("seq=..9", "-1,0..9")):
            self.ok("sliced.onnxtxt", "--dim", sizes, "-o", "out.xml")
            data = ElementTree.parse(self.folder / "out.xml").findall(".//layer[@type='Parameter']/data")
            self.assertEqual([entry.get("shape") for entry in data], [shape])
        for bound, cause in (
            ("5..4", "empty"),
            ("..", "needs a bound"),
            ("-1..", "whole"),
            ("1...4", "whole"),
        ):
            self.refused(cause, "m.onnxtxt", "--dim", f"N={bound}")

    def test_lists(self) -> None:
        for listed, names in (
            ("p, q", ["p", "q"]),
            ("p,q", ["p", "q"]),
            (r"p\,q", ["p,q"]),
            ("t, u,r,", ["t, u", "r"]),
            ("y,z, p", ["y,z", "p"]),
        ):
            self.assertEqual([value.name for value in self.graph("--outputs", listed).output], names)
        self.assertEqual([value.name for value in self.graph("--inputs", "t, u").input], ["x", "t, u"])
        self.assertEqual(self.inputs("--dim", "N = 2, a,b=4")[1], [2, 4])
        self.assertEqual(
            self.graph("--disable", "fold_constants, remove_identity").node[3].op_type, "Identity"
        )

    def test_empty_values(self) -> None:
        flags = "output weights opset ir-version passes enable disable input-shape dim inputs outputs explain"
        for flag in [*flags.split(), "stop-after", "report", "trace"]:
            self.refused(f"--{flag}: the value is empty", "m.onnxtxt", f"--{flag}", "")
            self.refused(f"--{flag}: the value is empty", "m.onnxtxt", f"--{flag}=")
        self.refused("-o: the value is empty", "m.onnxtxt", output="")
        self.refused("an argument is empty", "")
        self.refused("names nothing", "m.onnxtxt", "--outputs", ",")

    def test_a_folder_holds_one_trace(self) -> None:
        self.ok("m.onnxtxt", "--trace", "steps")
        self.refused("steps holds an earlier trace", "m.onnxtxt", "--trace", "steps")

    def test_bad_requests(self) -> None:
        self.refused("missing.onnx", "missing.onnx")
        self.refused("extension", "m.onnxtxt", output="out.pb")
        for line, cause in (
            ("--report m.onnxtxt", "extension"),
            ("--disable nothing", "no pass named 'nothing'"),
            ("--explain nothing", "no pass named 'nothing'"),
            ("--stop-after -1", "--stop-after"),
            ("--dim M=1", "no input has a size named 'M'"),
            ("--dim N", "expected NAME=SIZE"),
            ("--outputs p,nothing", "no tensor named 'nothing'"),
            ("--ir-version 10", "--ir-version"),
            ("--bogus", "--bogus"),
        ):
            self.refused(cause, "m.onnxtxt", *line.split())

    def test_what_is_printed(self) -> None:
        printed = self.call("m.onnxtxt", "--verify").stdout
        self.assertRegex(printed, r"verified ([1-9]) of \1 rewrites")
        self.assertIn("output r: f32[N, 3, H, H]", printed)


if __name__ == "__main__":
    main(__doc__)
