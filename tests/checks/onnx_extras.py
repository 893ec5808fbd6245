#!/usr/bin/env python3
"""What an ONNX model holds beside its computation: onnx_extras.py --tool build/release/regraft

Doc strings, metadata, quantization annotations and training info. Needs onnx and numpy. Other arguments go to
unittest.
"""

import itertools
from collections.abc import Iterator

import numpy as np
import onnx
import onnx.parser
from command_case import HEADER, CommandCase, main
from google.protobuf.message import Message
from onnx.reference import ReferenceEvaluator

EVERY_PART = """<ir_version: 10, opset_import: ["" : 17, "l" : 1]>
g (float[N,2] x, bool c, seq(float[2]) list, float[2] d = {1, 2}) => (float[N,2] y, float[N,2] z)
  <float[2] w = {3, 4}, float[N,2] t> {
  t = Mul(x, w)
  k = Constant<value = float[2] {5, 6}>()
  y = If(c) <then_branch = a () => (float[N,2] p) { p = Add(t, k) },
             else_branch = b () => (float[N,2] q) { q = Elu<alpha = 2.0>(t) }>
  z = l.F(x) }
<domain: "l", opset_import: ["" : 17]>
F <slope: float = 0.5> (a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }"""
LAYER = (
    HEADER
    + """g (float[1,2] x) => (float[1,2] y)
  <float[2,2] w = {1, 2, 3, 4}, float[2] k = {2, 3}, float[2] same = {2, 3}, float scale = {0.5},
   float twin = {0.5}, uint8 zero = {3}> {
  m = MatMul(x, w)  s = Mul(m, k)  i = Identity(s)  a = Add(i, same)  unread = Neg(a)  y = Identity(a) }"""
)
X = {"x": np.array([[1, -2]], np.float32)}


def messages_in(proto: Message) -> Iterator[Message]:
    yield proto
    for field, value in proto.ListFields():
        if field.message_type is not None:
            for inner in [value] if isinstance(value, Message) else value:
                yield from messages_in(inner)


def annotate(graph: onnx.GraphProto, tensor: str, scale: str) -> None:
    annotation = graph.quantization_annotation.add(tensor_name=tensor)
    annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value=scale)
    annotation.quant_parameter_tensor_names.add(key="ZERO_POINT_TENSOR", value="zero")


def annotations_of(graph: onnx.GraphProto) -> dict[str, str]:
    return {it.tensor_name: it.quant_parameter_tensor_names[0].value for it in graph.quantization_annotation}


class Extras(CommandCase):
    def optimized(self, model: onnx.ModelProto, *words: str) -> onnx.ModelProto:
        """Also checks that the source lowers to IR, and that the result is valid, final and kept as text."""
        self.ok(self.put("in.onnx", model), "-o", "out.xml")
        result = self.converted("in.onnx", "--verify", *words)
        onnx.checker.check_model(result, full_check=True)
        self.ok("out.onnx", "-o", "out.onnxtxt")
        self.assertEqual(onnx.load_from_string(self.converted("out.onnxtxt")), onnx.load_from_string(result))
        return onnx.load_from_string(result)

    def assert_same_values(self, before: onnx.ModelProto, after: onnx.ModelProto, names: list[str]) -> None:
        runs = [ReferenceEvaluator(model).run(names, X) for model in (before, after)]
        for name, expected, found in zip(names, *runs, strict=True):
            np.testing.assert_array_equal(found, expected, name)

    def test_text_keeps_every_remark(self) -> None:
        model = onnx.parser.parse_model(EVERY_PART)
        texts = (f'remark {number}: "größe" \\n \\ \n#@ > }}\r\t\x85' for number in itertools.count())
        for part in list(messages_in(model)):
            for name in {"doc_string", "denotation"} & set(part.DESCRIPTOR.fields_by_name):
                setattr(part, name, next(texts))
            for _ in range(2 * ("metadata_props" in part.DESCRIPTOR.fields_by_name)):
                part.metadata_props.add(key=next(texts), value=next(texts))
        direct = self.converted(self.put("in.onnx", model), "--stop-after", "0")
        self.assertEqual(direct.count(b"remark "), model.SerializeToString().count(b"remark "))
        self.ok("in.onnx", "--stop-after", "0", "-o", "out.onnxtxt")
        text = (self.folder / "out.onnxtxt").read_bytes().decode()
        onnx.checker.check_model(onnx.parser.parse_model(text))
        for saved in (text, text.replace("\n", "\r\n")):
            again = self.converted(self.put("saved.onnxtxt", saved), "--stop-after", "0")
            self.assertEqual(onnx.load_from_string(again), onnx.load_from_string(direct))

    def test_annotations_stay_true(self) -> None:
        for annotated, expected in (
            ({"w": "scale", "y": "twin"}, None),
            ({"m": "scale", "unread": "k"}, None),
            ({"i": "scale"}, {"s": "scale"}),
            ({"i": "scale", "s": "twin"}, {"s": "twin"}),
        ):
            with self.subTest(annotated=annotated):
                model = onnx.parser.parse_model(LAYER)
                for tensor, scale in annotated.items():
                    annotate(model.graph, tensor, scale)
                result = self.optimized(model) if expected is None else self.once(model)
                kept = annotations_of(result.graph)
                self.assertEqual(kept, expected or annotated)
                self.assert_same_values(model, result, [*kept, *kept.values(), "zero", "y"])
                self.assertEqual([value.name for value in result.graph.input], ["x"])
                if "w" in kept:
                    self.assertEqual(result.graph.node[0].input, ["x", "w"])

    def once(self, model: onnx.ModelProto, *words: str) -> onnx.ModelProto:
        return onnx.load_from_string(self.converted(self.put("in.onnx", model), *words))

    def test_annotations_follow_an_inlined_branch(self) -> None:
        model = onnx.parser.parse_model(
            HEADER
            + """g (float[1,2] x) => (float[1,2] y) <bool c = {1}, float scale = {2}, uint8 zero = {0}> {
              y = If(c) <then_branch = a () => (float[1,2] p) { t = Relu(x)  p = Neg(t) },
                         else_branch = b () => (float[1,2] q) { q = Abs(x) }> }"""
        )
        annotate(model.graph.node[0].attribute[0].g, "t", "scale")
        result = self.optimized(model)
        self.assertEqual([step.op_type for step in result.graph.node], ["Relu", "Neg"])
        self.assertEqual(annotations_of(result.graph), {"t": "scale"})

    def test_annotations_follow_an_inlined_function(self) -> None:
        model = onnx.parser.parse_model(
            """<ir_version: 10, opset_import: ["" : 17, "l" : 1]>
            g (float[1,2] x, bool c) => (float[1,2] y) { y = l.F(x, c) }
            <domain: "l", opset_import: ["" : 17]> F (a, c) => (b) {
              b = If(c) <then_branch = a () => (float[1,2] p) <float scale = {2}, uint8 zero = {0}> {
                           t = Relu(a)  p = Neg(t) },
                         else_branch = b () => (float[1,2] q) { q = Abs(a) }> }"""
        )
        annotate(model.functions[0].node[0].attribute[0].g, "t", "scale")
        branch = self.optimized(model, "--inline-functions").graph.node[0].attribute[0].g
        self.assertEqual(annotations_of(branch), {branch.node[0].output[0]: "scale"})
        self.assertEqual({weights.name for weights in branch.initializer}, {"scale", "zero"})

    def test_a_cut_takes_annotations_with_their_values(self) -> None:
        model = onnx.parser.parse_model(LAYER)
        annotate(model.graph, "m", "scale")
        annotate(model.graph, "a", "twin")
        result = self.once(model, "--outputs", "m")
        self.assertEqual(annotations_of(result.graph), {"m": "scale"})
        self.assertEqual({weights.name for weights in result.graph.initializer}, {"w", "scale", "zero"})

    def test_training_keeps_what_it_names(self) -> None:
        model = onnx.parser.parse_model(LAYER)
        info = model.training_info.add()
        step = """step () => (float[2] next, float[1,2] Constant_1) {
            next = Add(k, scale)  Constant_1 = Sum(i, a, unread) }"""
        info.algorithm.CopyFrom(onnx.parser.parse_graph(step))
        info.update_binding.add(key="k", value="next")
        result = self.optimized(model)
        self.assertEqual(result.training_info, model.training_info)
        self.assertEqual([value.name for value in result.graph.input], ["x"])
        for trained in (model, result):
            trained.graph.MergeFrom(info.algorithm)
            weights = next(weights for weights in trained.graph.initializer if weights.name == "k")
            weights.CopyFrom(onnx.numpy_helper.from_array(np.array([7, -1], np.float32), "k"))
            onnx.checker.check_model(trained)
        self.assert_same_values(model, result, ["y", "next", "Constant_1"])

    def test_stated_sizes_invite_no_slow_fusion(self) -> None:
        """ONNX Runtime makes a SkipLayerNormalization where the names of the sizes are the same."""
        text = """g (float[N,T,4] x) => (float[N,T,4] y) <float[4] k = {1, 2, 3, 4}%s> {
          r = Sin(x)  a = Add(x, r)  y = LayerNormalization(a, k) }"""
        for stated, wanted in {"": ["(N)", "(T)", ""], ", float[N,T,4] r": ["N", "T", ""]}.items():
            first = self.converted(self.put("m.onnxtxt", HEADER + text % stated))
            info = {value.name: value for value in onnx.load_from_string(first).graph.value_info}
            self.assertEqual([size.dim_param for size in info["r"].type.tensor_type.shape.dim], wanted)
            self.assertEqual(self.converted(self.put("first.onnx", first)), first)


if __name__ == "__main__":
    main(__doc__)
