#!/usr/bin/env python3
"""The flags that narrow the target: target_flags.py --tool build/release/regraft

Needs onnx. Other arguments go to unittest.
"""

import json

import onnx
from command_case import HEADER, CommandCase, main

MODEL = (
    HEADER
    + """g (float[N,4] x) => (float[N,4] y, float[N,4] same) {
  a = Relu(x)  s = Softmax(a)  t = Sin(s)  y = Neg(t)  same = Identity(x) }"""
)
CALLS = """<ir_version: 10, opset_import: ["" : 18, "my" : 1]>
g (float[2,3] x) => (float[2,1] y) { a = my.Mean(x)  y = my.Leak<slope = 0.5>(a) }
<domain: "my", opset_import: ["" : 18]> Mean (p) => (q) {
  axes = Constant<value_ints = [1]>()  q = ReduceMean(p, axes) }
<domain: "my", opset_import: ["" : 18]> Leak <slope> (p) => (q) { q = LeakyRelu<alpha: float = @slope>(p) }"""


class TargetFlags(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.put("m.onnxtxt", MODEL)

    def model(self, *words: str, source: str = "m.onnxtxt") -> onnx.ModelProto:
        model = onnx.load_from_string(self.converted(source, *words))
        onnx.checker.check_model(model, full_check=True)
        return model

    def test_lists_as_people_save_them(self) -> None:
        wanted = self.converted("m.onnxtxt", "--without", "Relu,Softmax")
        self.assertNotIn("Softmax", [node.op_type for node in onnx.load_from_string(wanted).graph.node])
        for text in (
            "Relu\nSoftmax",
            "\ufeff# unsupported\r\n\r\nRelu  # in the first layer\r\nSoftmax\r\n",
            "Relu\rSoftmax\r",
            "Relu, Softmax,\n",
            '"Relu";"ai.onnx.Softmax"\t// as a spreadsheet would\n',
        ):
            self.put("my list.txt", text)
            self.assertEqual(self.converted("m.onnxtxt", "--without", "@my list.txt"), wanted, text)
        self.assertEqual(self.converted("m.onnxtxt", "--without", "Relu", "--without", " Softmax "), wanted)

    def test_bad_lists(self) -> None:
        self.put("typo.txt", "Relu\n\nSoftMax\n")
        self.put("empty.txt", "# nothing yet\n")
        self.put("wide.txt", "Relu".encode("utf-16"))
        for line, cause in (
            ("--ops Rleu", "--ops: there is no op called 'Rleu'; the nearest is (Relu|Elu)"),
            ("--without FastGelu", "the nearest is com.microsoft.FastGelu"),
            ("--without @typo.txt", "typo.txt:3: .* the nearest is Softmax"),
            ("--ops @empty.txt", "names no op"),
            ("--ops @wide.txt", "wide.txt: the text is UTF-16"),
            ("--ops @missing.txt", "missing.txt: cannot read"),
            ("--opset 6", "--opset: 6 is not between 7 and"),
            ("--max-rank 0", "--max-rank"),
        ):
            self.refused(cause, "m.onnxtxt", *line.split())

    def test_what_cannot_be_expressed_is_named_with_its_reason(self) -> None:
        self.put(
            "axes.onnxtxt",
            HEADER + "g (float[3,3] x, int64[1] k) => (y, z) { y = ReduceSum(x, k)  z = Det(x) }",
        )
        self.refused("ReduceSum 'y' .*its axes cannot be computed.*Det 'z'", "axes.onnxtxt", "--opset", "10")
        self.refused(
            "ReduceSum 'y' .*its axes cannot be computed", "axes.onnxtxt", "--opset", "11", "--partition"
        )
        self.refused(r"cannot run Sin 't' \(no rule lowers Sin\)$", "m.onnxtxt", "--without", "Sin")
        self.refused("--partition", "m.onnxtxt", "--partition", output="out.xml")

    def test_no_identity_comes_back_as_a_copy(self) -> None:
        ops = {node.op_type for node in self.model("--without", "Identity,Softmax").graph.node}
        self.assertFalse(ops & {"Identity", "Softmax"})

    def test_the_ir_version_follows_the_opset(self) -> None:
        for opset, version in ((7, 4), (11, 6), (21, 10), (23, 11)):
            model = self.model("--opset", str(opset))
            self.assertEqual((model.opset_import[0].version, model.ir_version), (opset, version))

    def test_functions_are_converted_or_else_inlined(self) -> None:
        model = self.model("--opset", "13", source=self.put("calls.onnxtxt", CALLS))
        self.assertEqual([node.op_type for node in model.graph.node], ["Mean", "LeakyRelu"])
        self.assertEqual([(f.name, f.opset_import[0].version) for f in model.functions], [("Mean", 13)])

    def test_a_partition_is_printed_reported_and_drawn(self) -> None:
        flags = ("--without", "Sin", "--partition")
        model = self.model(*flags, "--report", "report.json")
        self.assertEqual(sorted(node.op_type for node in model.graph.node), ["Sin", "region_1", "region_2"])
        regions = json.loads((self.folder / "report.json").read_bytes())["regions"]
        self.assertEqual(
            [(r["nodes"], r["after"]) for r in regions], [(3, []), (1, [{"name": "t", "op": "Sin"}])]
        )
        self.assertIn("region_2: 1 nodes, after Sin 't'", self.call("m.onnxtxt", *flags).stdout)
        self.ok("m.onnxtxt", *flags, "-o", "m.dot")
        self.assertEqual((self.folder / "m.dot").read_text(encoding="utf-8").count("subgraph cluster"), 2)

    def test_a_partition_decomposes_nothing_in_vain(self) -> None:
        model = self.model("--without", "Softmax,Exp,Tanh,Sigmoid,Pow", "--partition")
        self.assertIn("Softmax", [node.op_type for node in model.graph.node])


if __name__ == "__main__":
    main(__doc__)
