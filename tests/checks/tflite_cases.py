#!/usr/bin/env python3
"""Check under LiteRT what random graphs do not reach: tflite_cases.py --tool build/release/regraft

That is the files of other converters, quantized models, narrow weights and exact integers.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from litert_runs import ops_of, run_litert
from onnx import numpy_helper
from random_graphs_parts.judge import run_onnx
from tflite_files import CASES, Net, table

TOOL = Path()
NUMBERS = np.random.default_rng(0)


def normal(*shape: int) -> np.ndarray:
    return NUMBERS.normal(0, 1, shape).astype(np.float32)


class Conversion(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_tool(self, source: str, result: str, *flags: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [TOOL, source, "-o", result, *flags], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def convert(self, source: str, result: str, *flags: str) -> Path:
        done = self.run_tool(source, result, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / result


class Reading(Conversion):
    def test_each_file_gives_what_litert_does(self) -> None:
        for name, build in CASES.items():
            (self.folder / "in.tflite").write_bytes(build())
            for _ in range(2):
                with self.subTest(name):
                    self.compare_with_litert()

    def compare_with_litert(self) -> None:
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        runtime = Interpreter(str(self.folder / "in.tflite"), experimental_op_resolver_type=plain)
        runtime.allocate_tensors()
        feeds = {}
        for port in runtime.get_input_details():
            drawn = (
                normal(*port["shape"])
                if port["dtype"] == np.float32
                else NUMBERS.integers(-9, 9, port["shape"])
            )
            feeds[port["name"]] = (drawn > 0 if port["dtype"] == np.bool_ else drawn).astype(port["dtype"])
            runtime.set_tensor(port["index"], feeds[port["name"]])
        runtime.invoke()
        converted = self.convert("in.tflite", "out.onnx", "--verify").read_bytes()
        onnx.checker.check_model(converted, full_check=True)
        again = run_litert(self.convert("in.tflite", "again.tflite"), feeds)
        for port, got in zip(runtime.get_output_details(), run_onnx(converted, [feeds])[0], strict=True):
            want = runtime.get_tensor(port["index"])
            for found in (got, again[port["name"]]):
                self.assertEqual((found.dtype, found.shape), (want.dtype, want.shape), port["name"])
                most = 1 if want.dtype == np.uint8 else 1e-4
                np.testing.assert_allclose(found.astype(float), want, 0, most, err_msg=port["name"])

    def test_signatures_name_the_ports_and_choose_the_subgraph(self) -> None:
        first = Net()
        first.model.signatureDefs = []
        for net, key in ((first, "SIN"), (Net(first), "COS")):
            net.graph.outputs = [net.op(key, net.input(2))]
            ports = [[table("TensorMap", name=name, tensorIndex=index)] for index, name in enumerate("xy")]
            first.model.signatureDefs.append(
                table(
                    "SignatureDef",
                    inputs=ports[0],
                    outputs=ports[1],
                    signatureKey=key,
                    subgraphIndex=net.index,
                )
            )
        (self.folder / "in.tflite").write_bytes(first.encoded())
        self.assertIn("choose one with --signature", self.run_tool("in.tflite", "out.onnx").stderr)
        (node,) = onnx.load(self.convert("in.tflite", "out.onnx", "--signature", "COS")).graph.node
        self.assertEqual((node.op_type, list(node.input), list(node.output)), ("Cos", ["x"], ["y"]))

    def test_what_cannot_be_read_is_named(self) -> None:
        net = Net()
        net.op("CUSTOM", net.op("SVDF", net.input(2)))
        net.model.operatorCodes[-1].customCode = "Mine"
        (self.folder / "in.tflite").write_bytes(net.encoded())
        self.assertIn(
            "cannot read the custom op Mine, the op SVDF", self.run_tool("in.tflite", "out.onnx").stderr
        )

    def test_a_subgraph_that_calls_itself_is_refused(self) -> None:
        net = Net()
        net.op("IF", net.input(1, dtype=bool), kind="If")
        (self.folder / "in.tflite").write_bytes(net.encoded())
        self.assertIn("nest more than 16 deep", self.run_tool("in.tflite", "out.onnx").stderr)


class Writing(Conversion):
    def check(
        self, text: str, feeds: dict[str, Any], most: float, *flags: str, **weights: Any
    ) -> Counter[str]:
        """The ops of the file, which must give ONNX Runtime's outputs to within `most`."""
        model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 19]> {text}')
        model.graph.initializer.extend(
            numpy_helper.from_array(np.asarray(a), name) for name, a in weights.items()
        )
        onnx.save(model, self.folder / "in.onnx")
        written = self.convert("in.onnx", "out.tflite", "--verify", *flags)
        found = run_litert(written, feeds)
        for output, want in zip(
            model.graph.output, run_onnx(model.SerializeToString(), [feeds])[0], strict=True
        ):
            self.assertEqual(found[output.name].dtype, want.dtype)
            if most:
                np.testing.assert_allclose(found[output.name].astype(float), want, 0, most)
            else:
                np.testing.assert_array_equal(found[output.name], want)
        return ops_of(written)

    def test_quantized_layers_get_integer_kernels(self) -> None:
        layers = {
            "CONV_2D": ("Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(a, k, b)", (4, 4, 3, 3), 0),
            "DEPTHWISE_CONV_2D": ("Conv<group = 4>(a, k, b)", (4, 1, 3, 3), 0),
            "TRANSPOSE_CONV": (
                "ConvTranspose<pads = [1, 0, 0, 1], strides = [2, 2]>(a, k, b)",
                (4, 4, 3, 3),
                1,
            ),
            "FULLY_CONNECTED": ("MatMul(a, k)", (6, 4), 1),
        }
        for name, (layer, shape, axis) in layers.items():
            for zero, weight_zero in (
                (np.int8(-3), np.zeros(4, np.int8)),
                (np.uint8(120), np.zeros(4, np.int8)),
                (np.uint8(130), np.uint8(111)),
            ):
                text = f"""g (float[N,4,6,6] x) => (float[] y) {{
                    q = QuantizeLinear(x, s, z)  a = DequantizeLinear(q, s, z)
                    k = DequantizeLinear<axis = {axis}>(w, ws, wz)  c = {layer}  r = Relu(c)
                    p = QuantizeLinear(r, t, z)  y = DequantizeLinear(p, t, z) }}"""
                constants = {
                    "s": np.float32(0.03),
                    "t": np.float32(0.1),
                    "z": zero,
                    "wz": weight_zero,
                    "b": normal(4),
                }
                constants["ws"] = NUMBERS.uniform(0.002, 0.005, weight_zero.shape).astype(np.float32)
                constants["w"] = NUMBERS.integers(-127, 128, shape).astype(weight_zero.dtype)
                with self.subTest(name, zero=zero):
                    ops = self.check(text, {"x": normal(2, 4, 6, 6)}, 0.101, **constants)
                    self.assertEqual((ops[name], ops["DEQUANTIZE"], ops["RELU"]), (1, 1, 0))

    def test_ops_without_weights_get_integer_kernels_where_their_scales_allow(self) -> None:
        for layer, scale, zero, is_integer in (
            ("Sigmoid(a)", 1 / 256, -128, True),
            ("Sigmoid(a)", 1 / 255, -128, False),
            ("Softmax(a)", 1 / 256, -128, True),
            ("Tanh(a)", 1 / 128, 0, True),
            ("AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(a)", 0.03, 5, True),
            ("AveragePool<kernel_shape = [2, 2]>(a)", 0.02, 5, False),
            ('Resize<mode = "linear">(a, , twice)', 0.03, 5, True),
            ("Resize(a, , twice)", 0.02, 0, True),
            ("GlobalAveragePool(a)", 0.004, 0, True),
            ("Mul(a, a)", 0.05, -128, True),
            ("Relu(a)", 0.02, -128, True),
        ):
            text = f"""g (int8[2,3,4,6] x) => (int8[] y) <float[4] twice = {{1, 1, 2, 2}}> {{
                a = DequantizeLinear(x, s, z)  b = {layer}  y = QuantizeLinear(b, t, tz) }}"""
            feeds = {"x": NUMBERS.integers(-128, 128, (2, 3, 4, 6), np.int8)}
            steps = {"s": np.float32(0.03), "z": np.int8(5), "t": np.float32(scale), "tz": np.int8(zero)}
            with self.subTest(layer, scale=scale):
                self.assertEqual(self.check(text, feeds, 1, **steps)["DEQUANTIZE"] == 0, is_integer)

    def test_integers_stay_through_pools_joins_and_sums(self) -> None:
        text = """g (uint8[1,2,6,6] x) => (uint8[] y) {
            a = DequantizeLinear(x, s, z)  m = MaxPool<kernel_shape = [3, 3], pads = [2, 0, 0, 2]>(a)
            mq = QuantizeLinear(m, s, z)  md = DequantizeLinear(mq, s, z)  sum = Add(a, md)
            sq = QuantizeLinear(sum, t, z)  sd = DequantizeLinear(sq, t, z)
            c = Concat<axis = 1>(sd, a)  y = QuantizeLinear(c, t, z) }"""
        feeds = {"x": NUMBERS.integers(0, 256, (1, 2, 6, 6), np.uint8)}
        ops = self.check(text, feeds, 1, s=np.float32(0.03), t=np.float32(0.07), z=np.uint8(100))
        self.assertEqual(ops["DEQUANTIZE"], 0)

    def test_one_tensor_may_be_read_with_two_scales(self) -> None:
        text = """g (int8[2,3] x) => (float[] a, float[] b) {
            a = DequantizeLinear(x, s)  r = Transpose(x)  b = DequantizeLinear(r, t) }"""
        feeds = {"x": NUMBERS.integers(-128, 128, (2, 3), np.int8)}
        self.check(text, feeds, 0, s=np.float32(0.5), t=np.float32(2))

    def test_a_stored_weight_may_be_an_output(self) -> None:
        text = """g (float[2] x) => (float[] a, float[] b, float[] c) {
            a = DequantizeLinear(w, s)  b = Cast<to = 1>(h)  c = Add(x, x) }"""
        weights = {"w": np.array([3, -5], np.int8), "h": normal(4096).astype(np.float16)}
        self.check(text, {"x": normal(2)}, 0, s=np.float32(0.5), **weights)

    def test_a_branch_may_return_a_shape(self) -> None:
        text = """g (float[2,N] x, bool c) => (int64[] y) {
            y = If(c) <then_branch = t () => (int64[] a) { a = Shape(x) },
                       else_branch = e () => (int64[] b) { b = Constant<value_ints = [7, 8]>() }> }"""
        for taken in (True, False):
            self.check(text, {"x": normal(2, 3), "c": np.array(taken)}, 0)

    def test_float16_weights_are_dequantized(self) -> None:
        text = "g (float[1,16,5,5] x) => (float[] y) { c = Conv(x, w)  y = Relu(c) }"
        weights = normal(32, 16, 3, 3)
        ops = self.check(text, {"x": normal(1, 16, 5, 5)}, 0.05, "--fp16-weights", w=weights)
        self.assertEqual((ops["DEQUANTIZE"], ops["RELU"]), (1, 0))
        self.assertLess((self.folder / "out.tflite").stat().st_size, 0.6 * weights.nbytes)

    def test_int64_is_divided_exactly(self) -> None:
        limits = np.iinfo(np.int64)
        a = NUMBERS.integers(limits.min, limits.max, 4000) >> NUMBERS.integers(0, 63, 4000)
        b = NUMBERS.integers(limits.min, limits.max, 4000) >> NUMBERS.integers(0, 63, 4000)
        a[:4], b[:4] = [limits.max, limits.min, limits.max, limits.min], [1, 1, -1, limits.min]
        self.check(
            "g (int64[N] a, int64[N] b) => (int64[] y) { y = Div(a, b) }", {"a": a, "b": np.where(b, b, 3)}, 0
        )

    def test_a_loop_that_stops_early_stacks_what_it_made(self) -> None:
        text = """g (float[N] x, float[0] none) => (float[] last, float[] all, float[] steps)

            <bool yes = {1}, float most = {9}> {
            last, all, steps = Loop(, yes, x, none) <body = b (int64 i, bool c, float[] v, float[] seen)
                    => (bool on, float[] w, float[] more, float[] piece) {
                w = Add(v, v)  top = ReduceMax<keepdims = 1>(w)  more = Concat<axis = 0>(seen, top)
                peak = Squeeze(top)  on = Less(peak, most)  piece = Neg(w) }> }"""
        for x in ([1, 0.5], [20], [0.25, 0.5, 0]):
            feeds = {"x": np.array(x, np.float32), "none": np.zeros(0, np.float32)}
            self.assertEqual(self.check(text, feeds, 0)["WHILE"], 1)

    def test_windows_run_on_an_empty_batch(self) -> None:
        layers = "c = Conv(x, w)  p = MaxPool<kernel_shape = [2, 2]>(c)  y = Flatten(p)"
        steps = "q = QuantizeLinear(i, s)  x = DequantizeLinear(q, s)"
        for inputs, outputs, nodes in (
            ("x", "float[] y", layers),
            ("x", "float[] y, int64[] sizes", f"{layers}  sizes = Shape(p)"),
            ("x", "float[] t", f"{layers}  t = ReduceSum(y, first)"),
            (
                "i",
                "uint8[] t, int64[] n",
                f"{steps}  t = MaxPool<kernel_shape = [2, 2]>(q)  {layers}  n = Shape(y)",
            ),
        ):
            text = f"""g (float[N,2,6,6] {inputs}) => ({outputs})
                <int64[1] first = {{0}}, float s = {{0.1}}> {{ {nodes} }}"""
            for batch in (0, 2):
                with self.subTest(outputs, batch=batch):
                    self.check(text, {inputs: normal(batch, 2, 6, 6)}, 1e-4, w=normal(3, 2, 3, 3))

    def test_a_batch_that_is_never_empty_has_no_guard(self) -> None:
        text = "g (float[N,2,6,6] x) => (float[] y) { y = Conv(x, w) }"
        given = {"x": normal(1, 2, 6, 6)}
        for flags, pads in (((), 1), (("--dim", "N=1.."), 0)):
            self.assertEqual(self.check(text, given, 1e-4, *flags, w=normal(3, 2, 3, 3))["PAD"], pads)

    def test_an_output_may_be_empty(self) -> None:
        text = "g (float[N] x, int64[1] n) => (float[] y) <int64[1] z = {0}> { y = Slice(x, z, n) }"
        self.check(text, {"x": normal(3), "n": np.array([0])}, 0)

    def test_the_extremes_of_no_bytes_are_those_of_their_type(self) -> None:
        text = """g (int8[2,N] x) => (int8[] y, int8[] z) <int64[1] a = {1}> {
            y = ReduceMax(x, a)  z = ReduceMin(x, a) }"""
        self.check(text, {"x": np.zeros((2, 0), np.int8)}, 0)

    def test_nan_comes_through(self) -> None:
        x = normal(1, 2, 4, 4, 4)
        x[0, 1, 2, 2, 2] = np.nan
        text = "g (float[1,2,4,4,4] x) => (float[] y, float[] z) { y = Conv(x, w)  z = Max(x, k) }"
        self.check(text, {"x": x}, 1e-4, w=normal(2, 2, 2, 2, 2), k=np.ones((1,) * 5, np.float32))
        text = "g (float[1,2,4] x, float[2,1,1] w) => (float[] y) { y = Conv<group = 2>(x, w) }"
        self.check(text, {"x": x[:, :, 2, 2], "w": normal(2, 1, 1)}, 1e-4)

    def test_each_op_has_the_lowest_version_that_serves(self) -> None:
        text = """g (float[1,4,5,5] x) => (float[] a, float[] b, float[] c) {
            a = Conv(x, w)  b = Conv<group = 2>(x, v)  c = Conv<group = 4, dilations = [2, 2]>(x, u) }"""
        self.check(
            text,
            {"x": normal(1, 4, 5, 5)},
            1e-4,
            w=normal(2, 4, 1, 1),
            v=normal(2, 2, 1, 1),
            u=normal(4, 1, 2, 2),
        )
        model = schema.ModelT.InitFromPackedBuf((self.folder / "out.tflite").read_bytes())
        codes = schema.BuiltinOperator
        wanted = {(codes.TRANSPOSE, 1), (codes.CONV_2D, 1), (codes.CONV_2D, 6), (codes.DEPTHWISE_CONV_2D, 2)}
        self.assertEqual({(code.builtinCode, code.version) for code in model.operatorCodes}, wanted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True, type=Path)
    args, rest = parser.parse_known_args()
    TOOL = args.tool.resolve()
    unittest.main(argv=[sys.argv[0], *rest])
