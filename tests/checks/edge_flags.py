#!/usr/bin/env python3
"""The flags for layout, preprocessing and precision: edge_flags.py --tool build/release/regraft

Needs onnx. Other arguments go to unittest. random_layouts.py compares the numbers.
"""

import numpy as np
import onnx
from command_case import HEADER, CommandCase, main

CONV = """g (float[N,3,4,4] x) => (float[N,1,H,W] y) <float[1,3,1,1] w = {1, 2, 4}> {
  [stem] c = Conv<pads = [%s]>(x, w)  [squash] y = Sigmoid(c) }"""
MODELS = {
    "conv": CONV % "0,0,0,0",
    "padded": CONV % "1,1,1,1",
    "nhwc": """g (float[1,4,H,C] x) => (float[1,1,4,H] y) <float[1,3,1,1] w = {1, 2, 4}> {
  t = Transpose<perm = [0,3,1,2]>(x)  y = Conv(t, w) }""",
    "square": "g (float[N,3,8,3] x) => (float[N,3,8,3] y) { y = Relu(x) }",
    "open": "g (float[N,C,H,W] x) => (float[N,C,H,W] y) { y = Relu(x) }",
    "two": "g (float[N,8,8,3] x, uint8[N,3] k) => (float[N,8,8,3] y, uint8[N,3] z)"
    "{ y = Relu(x)  z = Abs(k) }",
}


def sizes(value: onnx.ValueInfoProto) -> list[int | str]:
    return [size.dim_param or size.dim_value for size in value.type.tensor_type.shape.dim]


class EdgeFlags(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        for name, text in MODELS.items():
            self.put(f"{name}.onnxtxt", HEADER + text)

    def graph(self, name: str, *words: str) -> onnx.GraphProto:
        model = onnx.load_from_string(self.converted(f"{name}.onnxtxt", *words))
        onnx.checker.check_model(model, full_check=True)
        return model.graph

    def ops(self, name: str, *words: str) -> str:
        return " ".join(node.op_type for node in self.graph(name, *words).node)

    def test_all_folds_unless_the_convolution_pads(self) -> None:
        flags = ["--mean", "1,2,3", "--scale", "2,4,8", "--reverse-channels"]
        weights, bias = (
            onnx.numpy_helper.to_array(t).ravel() for t in self.graph("conv", *flags).initializer
        )
        self.assertEqual((list(weights), list(bias)), ([0.5, 0.5, 0.5], [-3]))
        self.assertEqual(self.ops("padded", *flags), "Sub Conv Sigmoid")
        self.assertEqual(self.ops("conv", *flags, "--exact"), "Gather Sub Div Conv Sigmoid")

    def test_values_as_people_type_them(self) -> None:
        wanted = self.converted("conv.onnxtxt", "--mean", "-1,2.5,3", "--reverse-channels", "x")
        for mean in ("x:-1,2.5,3", "[-1, 2.5, 3]", "x[-1,2.5,3]", "(-1.0,+2.5,3e0,)", "x=-1 2.5 3"):
            self.assertEqual(
                self.converted("--reverse-channels", "conv.onnxtxt", "--mean", mean), wanted, mean
            )

    def test_the_axis_of_the_channels(self) -> None:
        def mean_shape(name: str, *words: str) -> list[int]:
            return list(self.graph(name, *words).initializer[0].dims)

        self.assertEqual(mean_shape("two", "--mean", "x:1,2,3"), [3])
        self.assertEqual(mean_shape("square", "--mean", "1,2,3", "--channel-axis", "1"), [3, 1, 1])
        self.assertEqual(mean_shape("square", "--mean", "1,2,3", "--channel-axis", "x:-1"), [3])
        self.assertEqual(mean_shape("open", "--mean", "7"), [])
        self.assertEqual(self.ops("two", "--scale", "x:1,2,3", "--reverse-channels"), "Gather Div Relu Abs")
        self.refused(r"axes \[1, ?3\].*--channel-axis x:AXIS", "square.onnxtxt", "--mean", "1,2,3")
        self.refused("mean has 4 values.* 3 channels on axis 3", "nhwc.onnxtxt", "--mean", "1,2,3,4")
        self.refused("once for each input", "two.onnxtxt", "--mean", "x[1,2,3],k[1,2,3]")
        self.refused("--channel-axis x:AXIS", "open.onnxtxt", "--reverse-channels")

    def test_bad_preprocessing(self) -> None:
        self.refused("mean has 2 values.* 3 channels", "conv.onnxtxt", "--mean", "1,2")
        self.refused("4 channels: check the number of values", "two.onnxtxt", "--mean", "x:1,2,3,4")
        self.refused("scale of 0", "conv.onnxtxt", "--scale", "1,0,3")
        self.refused("scale of 0", "conv.onnxtxt", "--scale", "1e-60")
        self.refused("'nan' is not a number", "conv.onnxtxt", "--mean", "1,nan,3")
        self.refused("'' is not a number", "conv.onnxtxt", "--mean", "1,,3")
        self.refused("no input named 'z'", "conv.onnxtxt", "--mean", "z:1,2,3")
        self.refused("no input named 'y'", "conv.onnxtxt", "--reverse-channels", "y")
        self.refused("NAME:VALUE.*2 inputs", "two.onnxtxt", "--mean", "1,2,3")
        self.refused("needs an input of floats", "two.onnxtxt", "--mean", "k:1,2,3")
        self.refused("has one already", "conv.onnxtxt", "--mean", "1", "--mean", "2")
        self.refused("has no axis 4", "conv.onnxtxt", "--mean", "1,2,3", "--channel-axis", "4")
        self.refused("no --mean, --scale", "conv.onnxtxt", "--channel-axis", "1")

    def test_layouts_of_inputs_and_outputs(self) -> None:
        graph = self.graph("square", "--channels-last", "x, y")
        self.assertEqual([node.op_type for node in graph.node], ["Relu"])
        self.assertEqual([sizes(graph.input[0]), sizes(graph.output[0])], [["N", 8, 3, 3]] * 2)
        self.assertEqual(sizes(self.graph("two", "--channels-first", "x").input[0]), ["N", 3, 8, 8])
        self.refused("no input or output named 'c'", "conv.onnxtxt", "--channels-last", "c")
        self.refused("'k' is u8.*needs a batch", "two.onnxtxt", "--channels-last", "k")
        self.refused("layout twice", "conv.onnxtxt", "--channels-last", "x", "--channels-first", "x")

    def test_what_is_kept_in_float32(self) -> None:
        self.assertEqual(self.ops("conv", "--fp16", "--verify"), "Cast Conv Sigmoid Cast")
        for name in ("Sigmoid", "squash", "y"):
            self.assertEqual(self.ops("conv", "--fp16", "--keep-fp32", name), "Cast Conv Cast Sigmoid")
        self.refused(
            "'sigmoid'; the nearest op is Sigmoid", "conv.onnxtxt", "--fp16", "--keep-fp32", "sigmoid"
        )
        self.refused("--keep-fp32 requires --fp16", "conv.onnxtxt", "--keep-fp32", "Conv")
        self.refused("--exact", "conv.onnxtxt", "--fp16", "--exact")

    def test_weights_are_converted_as_they_are_written(self) -> None:
        """Beside the mapped file, `CAPS` leaves no room for a narrow copy."""
        model = onnx.parser.parse_model(
            HEADER + "g (float[1,8192] x) => (float[1,5600] y) { y = MatMul(x, w) }"
        )
        weight = np.tile(np.linspace(-2, 2, 5600, dtype=np.float32), (8192, 1))
        model.graph.initializer.append(onnx.numpy_helper.from_array(weight, "w"))
        self.put("large.onnx", model)
        for flag in ("--fp16", "--fp16-weights"):
            stored = onnx.load_from_string(self.converted("large.onnx", flag)).graph.initializer[0]
            self.assertTrue(np.array_equal(onnx.numpy_helper.to_array(stored), weight.astype(np.float16)))


if __name__ == "__main__":
    main(__doc__)
