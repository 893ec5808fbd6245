"""Ops whose kernels err at some sizes, types or settings."""

import numpy as np

from .trap import INF, LOWEST, Trap, number


def resize(settings: str, *scales: float) -> str:
    return number("s", f"float[{len(scales)}]", *scales) + f'y = Resize <{settings}> (x, "", s)'


def rms(keepdims: int, exponent: str = "float") -> str:
    constants = number("two", exponent, 2) + number("eps", "float", 0.1) + number("a", "int64[1]", -1)
    return f"""{constants} s = Pow (x, two)  v = ReduceMean <keepdims = {keepdims}> (s, a)
               e = Add (v, eps)  r = Sqrt (e)  n = Div (x, r)  y = Mul (n, g)"""


def recurrent(op: str, gates: int, outputs: str) -> Trap:
    return Trap(
        f"float[T,N,3] x, int32[N] l, float[2,N,2] h0, float[2,{2 * gates},3] w, float[2,{2 * gates},2] r",
        f'{outputs} = {op} <hidden_size = 2, direction = "bidirectional"> (x, w, r, "", l, h0)',
        [{"T": 4, "N": 3, "l": [4, 1, 2]}, {"T": 6, "N": 2, "l": [0, 5]}],
        stored="w r",
    )


def quantized(weights: str, scales: str, settings: str, reader: str = "y = MatMul (x, d)") -> Trap:
    return Trap(
        f"float[N,32] x, {weights} w, float{scales} s, {weights.partition('[')[0]}{scales} z",
        f"d = DequantizeLinear <{settings}> (w, s, z)  {reader}",
        [{"N": 2}],
        stored="w s z",
    )


SIDES = [{"H": 6, "W": 9}, {"H": 20, "W": 4}, {"H": 90, "W": 110}]
BATCHES = [{"N": 2}, {"N": 0}, {"N": 1}]
SUMS = [{"K": 3}, {"K": 0}]
TIES = 'y = Resize <nearest_mode = "round_prefer_ceil"> (x, "", "", s)'
PADDED_POOL = "AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1>"
TRAPS = {
    "blocks along the sum": quantized("int4[32,4]", "[2,4]", "axis = 0, block_size = 16"),
    "a last block that is short": quantized("uint4[32,4]", "[2,4]", "axis = 0, block_size = 20"),
    "blocks along the outputs": quantized("int4[32,4]", "[32,2]", "axis = 1, block_size = 2"),
    "a scale for each summed row": quantized("int8[32,4]", "[32]", "axis = 0"),
    "the same, transposed": quantized("uint8[4,32]", "[32]", "axis = 1", "y = Gemm <transB = 1> (x, d)"),
    "the same, spelled out": Trap(
        "float[2,32] x, int8[32,64] w, float[32,1] s",
        "c = Cast <to = 1> (w)  d = Mul (c, s)  y = MatMul (x, d)",
        stored="w s",
    ),
    **{
        f"{kind} arithmetic wraps": Trap(
            f"{kind}[N] a, {kind}[N] b",
            "s = Add (a, b)  d = Sub (a, b)  p = Mul (a, b)  n = BitwiseNot (a)  y = Cast <to = 1> (p)",
            [{"N": 40}],
        )
        for kind in ("uint8", "int8", "uint16", "int16")
    },
    "a byte's quotient": Trap(
        "int8[N] a, int8[N] b", "y = Div (a, b)", [{"a": [7, -7, 127], "b": [2, 2, -4], "N": 3}]
    ),
    "a narrowing cast": Trap("int32[40] x", "b = Cast <to = 5> (x)  y = Cast <to = 1> (b)"),
    "an odd exponent": Trap("float16[2] x, int64 e", "y = Pow (x, e)", [{"x": [-1, 1], "e": 2049}], "e"),
    "a fine exponent": Trap("float16[1] x, float e", "y = Pow (x, e)", [{"x": [-1], "e": 4097}], "e"),
    "wide statistics": Trap(
        "float16[2,1,3] x, float16[1] g, float[1] m, float[1] v",
        "y = BatchNormalization (x, g, g, m, v)",
        [{"g": [1], "m": [900], "v": [1e6]}],
        stored="g m v",
    ),
    "a growing value that a Loop keeps to itself": Trap(
        "float[6,2,K] x",
        number("n", "int64", 3)
        + """y, g_ = Loop (n, "", x, x) <body = b (int64 i, bool c, s, g) => (bool d, s2, g2) {
             d = Identity (c)  s2 = Tanh (s)  g2 = Concat <axis = 0> (g, s) }>""",
        [{"K": 3}, {"K": 1}],
    ),
    "a Loop's pieces beside other work": Trap(
        "float[3,4,2] x, int64 n, float[3,M,1] a, float[1,4] w, float[3,1,4] b",
        """u_, y, z = Loop (n, "", x, x) <body = b (int64 i, bool c, s, g) => (bool d, s2, g2, int64[3] p) {
             d = Identity (c)  s2 = Tanh (s)  g2 = Concat <axis = 0> (g, s)  p = Shape (g) }>
           m = MatMul (a, w)  v = Add (m, b)""",
        [{"n": 2, "M": 4}, {"n": 3, "M": 40}],
        "w b",
    ),
    "a branch's output beside other work": Trap(
        "bool c, double[1,K,8] x, int64[N,N] i, float[1,64] w",
        """y = If (c) <then_branch = a () => (double[1,K,8] t) { t = Neg (x) },
                       else_branch = b () => (double[1,K,8] e) { e = Identity (x) }>
           z = Gather (w, i)""",
        [{"c": n == 5, "K": 2, "N": n, "i": np.zeros((n, n))} for n in (5, 50)],
    ),
    "a Loop that grows an empty tensor": Trap(
        "float[6,0,1] x",
        number("n", "int64", 3)
        + """u_, y, z = Loop (n, "", x, x) <body = b (int64 i, bool c, s, g) => (bool d, s2, g2, p) {
             d = Identity (c)  s2 = Tanh (s)  g2 = Concat <axis = 0> (g, s)  p = Identity (s) }>""",
    ),
    "the same, with pieces straight from it": Trap(
        "float[6,0,1] x",
        number("n", "int64", 3)
        + number("t", "int64[3]", 1, 0, 1)
        + """u_, y, z = Loop (n, "", x, x) <body = b (int64 i, bool c, s, g) => (bool d, s2, g2, p) {
             d = Identity (c)  p = Expand (s, t)  s2 = Tanh (p)  g2 = Concat <axis = 0> (g, s) }>""",
    ),
    "rows without elements": Trap(
        "float[N,K] x, float[2,0] w", "y = Concat <axis = 0> (x, w)", [{"N": 3, "K": 0}]
    ),
    "an empty Transpose": Trap("float[1,N,0] x", "y = Transpose <perm = [1, 2, 0]> (x)", BATCHES),
    **{
        f"bytes into {name}": Trap(
            "float[N,2,4,4] x, int8[4,3] v, float[2] s, uint8[2] z",
            number("u", "float", 0.023)
            + number("c", "uint8", 121)
            + number("top", "float", 1)
            + f"q = QuantizeLinear (x, u, c)  d = DequantizeLinear (q, u, c)  {nodes}",
            [{"N": 2, "s": [0.02, 0.03], "z": [128, 100]}],
            "v s z",
        )
        for name, nodes in {
            "a Clip": "y = Clip (d, u, top)",
            "a padded pool": f"y = {PADDED_POOL} (d)",
            "the same, by channel": "y = Relu (d)  r = QuantizeLinear (x, s, z)"
            f"e = DequantizeLinear (r, s, z)  p = {PADDED_POOL} (e)",
            "a norm": "y = InstanceNormalization <epsilon = 0.1> (d, s, s)",
            "a product with a factor for each row": number("t", "int64[3]", -1, 2, 4)
            + number("k", "float[2,1]", 2, 3)
            + "r = Reshape (d, t)  e = DequantizeLinear (v, u)  p = MatMul (r, e)  y = Mul (p, k)",
        }.items()
    },
    "a factor that passes for a scale": Trap(
        "float[6,3,8] x, float[3,1] k",
        number("u", "float", 0.023)
        + number("i", "int64", 1)
        + "q = QuantizeLinear (x, u)  d = DequantizeLinear (q, u)  t = Tanh (d)  p = Mul (k, t)"
        + "y = Gather <axis = 2> (p, i)",
        stored="k",
    ),
    "a subsampled empty batch": Trap(
        "float[N,3,4,4] x, float[2,3,1,1] w", "t = Tanh (x)  y = Conv <strides = [2, 2]> (t, w)", BATCHES, "w"
    ),
    "a pad longer than the window": Trap(
        "float[2,1,3,2] x, float[1,1,2,2] w", "y = Conv <pads = [0, 4, 1, 3]> (x, w)", stored="w"
    ),
    "the same, in two parts": Trap(
        "float[6,1,3,1] x, float[1,1,2,2] w",
        number("p", "int64[8]", 0, 0, 2, 0, 0, 0, 2, 2)
        + "t = Pad (x, p)  y = Conv <pads = [0, 1, 0, 1]> (t, w)",
        stored="w",
    ),
    "a computed 0 that copies": Trap(
        "float[N,N,6] x",
        number("a", "int64[2]", 0, 1)
        + number("c", "int64[1]", 6)
        + "b = Shape <end = 1> (x)  t = Concat <axis = 0> (a, b, c)  y = Reshape (x, t)",
        BATCHES,
    ),
    "two masks with one number": Trap(
        "float[N,2,4,4] q, float[N,2,4,4] k, float[N,2,4,4] v, bool[4,1] m",
        number("z", "float", 0)
        + "s = MatMul (q, k)  p = Softmax (s)  w = Where (m, z, p)  t = MatMul (w, v)  y = Where (m, t, z)",
        [{"N": 2, "m": [[True], [False], [False], [True]]}],
    ),
    "whole quotients": Trap(
        "float[5] x, float[5] d",
        number("c", "float", 41) + "p = Div (x, d)  y = Floor (p)  q = Div (x, c)  z = Floor (q)",
        [{"x": [41, 94, 55, INF, 3], "d": [41, 47, 55, 2, INF]}, {"x": [3e37] * 5, "d": [55] * 5}],
    ),
    "a dynamic scale beside a tie": Trap(
        "float[6] x", "y, s, z = DynamicQuantizeLinear (x)", [{"x": [0, 2, -3, -2.5, 1.34, 0.5]}]
    ),
    "numbers in place of NaN and infinity": Trap(
        "float[9] x, float[9] a, float[9] b",
        "e = Mul (x, a)  n = IsNaN (e)  y = Where (n, b, e)  i = IsInf (e)  z = Where (i, b, e)",
        [{"x": [1, float("nan"), 2, -3, INF, 0, -INF, 1, 1]}],
    ),
    "comparisons with NaN": Trap(
        "float[3] x, float[3] a",
        "y = Greater (x, a)  z = GreaterOrEqual (x, a)",
        [{"x": [float("nan"), 1, 2], "a": [0, float("nan"), 2]}],
    ),
    "a search for minus infinity in a quantized model": Trap(
        "float[2,3] a, float[3,3] w, float[1,1,4,4] x",
        number("s", "float", 0.05)
        + number("o", "int8", 0)
        + """q = QuantizeLinear (a, s, o)  d = DequantizeLinear (q, s, o)  m = MatMul (d, w)
             y = ReduceMax (x)  z = MaxPool <kernel_shape = [3, 3]> (x)""",
        [{"x": np.full((1, 1, 4, 4), -INF)}],
    ),
    "the exponential of NaN": Trap(
        "float[2,2] x",
        number("a", "int64[1]", 1) + "y = Exp (x)  z = ReduceLogSumExp (x, a)",
        [{"x": [[0, float("nan")], [-INF, 1]]}],
    ),
    "a sum of empty tensors": Trap(
        "float[3,K,0,K] x, float[1,1,1] a, float[1,0,1] b", "y = Sum (a, b, x)", SUMS
    ),
    "a transposed scalar": Trap("float x", "y = Transpose (x)"),
    "a scaled product with a vector": Trap(
        "float[3,K,6] x, float[6] w, float k", "p = MatMul (x, w)  y = Mul (k, p)", SUMS, "w k"
    ),
    "an empty product": Trap("float[2,K] x, float[K,3] w, float[3] b", "y = Gemm (x, w, b)", SUMS, "b"),
    "an empty batched product": Trap("float[2,2,3,K] x, float[2,2,K,3] w", "y = MatMul (x, w)", SUMS),
    "an empty Einsum": Trap(
        "float[2,3,K] x, float[2,K,3] w", 'y = Einsum <equation = "bik,bkj->bij"> (x, w)', SUMS
    ),
    "a convolution of pads": Trap(
        "float[1,2,K] x, float[3,2,2] w", "y = Conv <pads = [2, 2]> (x, w)", SUMS, "w"
    ),
    "an empty deconvolution": Trap("float[1,2,K] x, float[2,3,3] w", "y = ConvTranspose (x, w)", SUMS, "w"),
    "pools of an empty batch": Trap(
        "float[N,3,4,4] x",
        "y, i = MaxPool <kernel_shape = [2, 2]> (x)  z = AveragePool <kernel_shape = [2, 2]> (x)",
        BATCHES,
    ),
    "blocks of an empty plane": Trap(
        "float[1,2,K,4] x", "y = SpaceToDepth <blocksize = 2> (x)", [{"K": 4}, {"K": 0}]
    ),
    "an empty Expand": Trap(
        "float[N,4] x, int64[1] s", "e = Expand (x, s)  y = Sub (e, x)", [run | {"s": [1]} for run in BATCHES]
    ),
    "an axis beside an empty one": Trap(
        "float[0,N] x", number("a", "int64[1]", 0) + "e = Exp (x)  y = Unsqueeze (e, a)", BATCHES
    ),
    "a Range backwards": Trap("int64 a, int64 b, int64 c", "y = Range (a, b, c)", [{"a": 5, "b": 1, "c": 2}]),
    "infinite extremes": Trap(
        "float[3,K] x",
        number("a", "int64[1]", 1) + "y = ReduceMax (x, a)  z = ReduceMin (x, a)",
        [{"K": 1, "x": [[-INF], [INF], [1]]}, {"K": 0}],
    ),
    "the lowest float is finite": Trap(
        "float[2] x", "m = ReduceMax (x)  y = IsInf (m)", [{"x": [LOWEST, -INF]}, {"x": [-INF, -INF]}]
    ),
    "a pool of minus infinity": Trap(
        "float[1,1,4,4] x", "y = MaxPool <kernel_shape = [3, 3]> (x)", [{"x": np.full((1, 1, 4, 4), -INF)}]
    ),
    "lengths of an LSTM": recurrent("LSTM", 4, "y, h, c"),
    "lengths of a GRU": recurrent("GRU", 3, "y, h"),
    "lengths of an RNN": recurrent("RNN", 1, "y, h"),
    "a mean that drops its axis": Trap("float[4,4] x, float[4] g", rms(0), stored="g"),
    "a scale that widens": Trap("float[3,1] x, float[5] g", rms(1), stored="g"),
    "a scale along the rows": Trap("float[4,4] x, float[4,1] g", rms(1), stored="g"),
    "an exponent that adds an axis": Trap("float[3,4] x, float[4] g", rms(1, "float[1,1,1]"), stored="g"),
    "a bias along axis 1": Trap(
        "int32[3,3,2,6] x, int32[6,6] w, int32[3,1,1] b",
        "m = MatMul (x, w)  y = Add (m, b)",
        [{"w": np.eye(6)}],
        "w b",
    ),
    "a tie at static sizes": Trap("float[1,1,2,20] x, int64[4] s", TIES, [{"s": [1, 1, 2, 6]}], "s"),
    "ties at dynamic sizes": Trap(
        "float[1,1,H,W] x, int64[4] s", TIES, [run | {"s": [1, 1, 6, 33]} for run in SIDES]
    ),
    "a size that is almost whole": Trap(
        "float[1,1,H,W] x", resize('mode = "linear"', 1, 1, 0.333333, 0.333333), SIDES
    ),
    "a scale that changes no size": Trap(
        "float[1,1,H,W] x", resize('nearest_mode = "floor"', 1, 1, 1.1, 1.7), SIDES
    ),
    "cubic on channels last": Trap(
        "float[1,H,W,3] x, float[4] s",
        'y = Resize <mode = "cubic"> (x, "", s)',
        [run | {"s": [1, 2, 1.5, 1]} for run in SIDES],
    ),
    "regions without area": Trap(
        "float[1,2,5,6] x, float[4,4] r, int64[4] b",
        "y = RoiAlign <output_height = 2, output_width = 2> (x, r, b)",
        [{"r": [[0, 0, 4, 4], [0, 0, 0, 0], [1, 1, 3, 1], [4, 4, 1, 1]], "b": [0] * 4}],
    ),
    "a Slice's axes as an input": Trap(
        "float[4,3] x, int64[1] a",
        number("s", "int64[1]", 1) + number("e", "int64[1]", 3) + "y = Slice (x, s, e, a)",
        [{"a": [0]}, {"a": [-1]}],
    ),
    "arithmetic after a sum of integers": Trap(
        "int32[3,4,5] x",
        number("a", "int64[1]", 1) + number("k", "int32", 3) + "s = ReduceSum (x, a)  y = Sub (s, k)",
    ),
    "bounds from opposite ends": Trap(
        "float[3,K] x",
        "".join(number(n, "int64[1]", v) for n, v in {"a": 1, "b": -1, "c": -9, "d": 3, "e": -3}.items())
        + "t = Slice (x, c, b, a)  y = Slice (t, b, d, a)  z = Slice (t, a, e, a, b)",
        [{"K": size} for size in (2, 3, 4, 12, 0)],
    ),
    "a computed target beside an empty batch": Trap(
        "float[N,K,2] x, float[M] m",
        number("c", "int64[1]", 4)
        + "a = Shape <end = 1> (x)  b = Shape (m)  t = Concat <axis = 0> (a, c, b)  y = Reshape (x, t)",
        [{"N": 2, "K": 6, "M": 3}, {"N": 0, "K": 12, "M": 3}],
    ),
    "a computed 0 that is a size": Trap(
        "float[N,2,K] x",
        number("c", "int64[1]", 2)
        + "a = Shape <end = 1> (x)  b = Shape <start = 2> (x)  t = Concat <axis = 0> (a, b, c)"
        + "y = Reshape <allowzero = 1> (x, t)",
        [{"N": 2, "K": 3}, {"N": 0, "K": 0}, {"N": 2, "K": 0}],
    ),
    "an Expand to no axes": Trap("float x, int64[0] s", "y = Expand (x, s)", stored="s"),
    "the magnitude of a difference of sizes": Trap(
        "float[K] x",
        number("c", "int64[1]", -2) + "s = Shape (x)  d = Add (s, c)  y = Abs (d)",
        [{"K": 3}, {"K": 1}],
    ),
    "quantized weights with an axis more": Trap(
        "float[3,32] x, uint8[1,32,4] w",
        number("s", "float", 0.1) + "d = DequantizeLinear (w, s)  y = MatMul (x, d)",
        stored="w",
    ),
    "a Transpose like an LSTM's own": Trap(
        "float[T,N,3] x, float[1,8,3] w, float[1,8,2] r",
        "y = LSTM <hidden_size = 2> (x, w, r)  z = Transpose <perm = [1, 0, 2]> (x)",
        [{"T": 4, "N": 4}, {"T": 2, "N": 3}],
        "w r",
    ),
    "pads that wrap": Trap(
        "float[2,W] x, int64[4] p",
        'y = Pad <mode = "wrap"> (x, p)',
        [{"W": 3, "p": [1, 2, 0, 1]}, {"W": 5, "p": [0, -1, 0, 2]}],
    ),
    "a SAME deconvolution with more output": Trap(
        "float[1,2,H,W] x, float[2,1,3,2] w",
        'y = ConvTranspose <auto_pad = "SAME_LOWER", strides = [2, 2], output_padding = [1, 1]> (x, w)',
        SIDES,
        "w",
    ),
    "a shuffle before a convolution": Trap(
        "float[N,6,3,3] x, float[2,6,1,1] w",
        number("i", "int64[6]", 0, 3, 1, 4, 2, 5) + "g = Gather <axis = 1> (x, i)  y = Conv (g, w)",
        BATCHES,
        "w",
    ),
    "floats of 8 bits that saturate": Trap(
        "float[6] x",
        "a = Cast <to = 17> (x)  y = Cast <to = 1> (a)  b = Cast <to = 19> (x)  z = Cast <to = 1> (b)",
        [{"x": [0.3, -9, 470, -1e4, 7e4, -1e9]}],
    ),
    "indices in a corner": Trap(
        "float[4,3] x, int64[1,2] i", "y = GatherElements <axis = 1> (x, i)", [{"i": [[2, 0]]}]
    ),
}
