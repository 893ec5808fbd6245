"""Layers that the runtime gets right alone, and wrong side by side."""

from .trap import Trap, number

QUANTIZED = (
    number("u", "float", 0.03)
    + number("o", "uint8", 150)
    + "q = QuantizeLinear (x, u, o)  d = DequantizeLinear (q, u, o)"
)


def doubled(*scales: float) -> str:
    return number("s", f"float[{len(scales)}]", *scales) + 't = Resize (x, "", s)'


def pointwise(nodes: str) -> Trap:
    return Trap(
        "float[N,8,8,8] x, uint8[8,8,1,1] w, float s",
        f"d = DequantizeLinear (w, s)  {nodes}",
        [{"N": 2}],
        "w s",
    )


def table(scales: str, settings: str) -> Trap:
    return Trap(
        f"int64[3] i, int8[32,4] w, float{scales} s",
        f"d = DequantizeLinear <{settings}> (w, s)  y = Gather (d, i)",
        [{"i": [1, 30, 0]}],
        "w s",
    )


TRAPS = {
    **{
        f"weights of {kind} that are read by rows and by columns": Trap(
            f"float[3,4] x, {kind}[4,4] w, float s",
            f"k = {unpacked}  y = MatMul (x, k)  z = Gemm <transB = 1> (x, k)",
            stored="w s",
        )
        for kind, unpacked in (("float", "Identity (w)"), ("int8", "DequantizeLinear (w, s)"))
    },
    "such weights in a branch": Trap(
        "float[3,4] x, float[4,4] w, bool c",
        """y = Gemm <transB = 1> (x, w)
           z = If (c) <then_branch = a () => (float[3,4] t) { t = MatMul (x, w) },
                       else_branch = b () => (float[3,4] e) { e = Neg (x) }>""",
        [{"c": True}],
        "w",
    ),
    "convolutions of two halves, joined the other way round": Trap(
        "float[2,4,4,3] x, float[2,2,1,1] w, float[2,2,1,1] v",
        """p, q = Split <axis = 1, num_outputs = 2> (x)  a = Conv (p, w)  b = Conv (q, v)
           y = Concat <axis = 1> (b, a)""",
        stored="w v",
    ),
    "channels that are rotated before a convolution": Trap(
        "float[2,3,4,4] x, float[2,3,1,1] w",
        "p, q, r = Split <axis = 1, num_outputs = 3> (x)  c = Concat <axis = 1> (q, r, p)  y = Conv (c, w)",
        stored="w",
    ),
    "negative factors before a quantizer": Trap(
        "float[N,3] v, float[3] c", f"x = Mul (v, c)  {QUANTIZED}", [{"N": 3, "c": [0.5, -0.7, 1.3]}], "c"
    ),
    "terms before a quantizer": Trap(
        "float[N,16] v, float[1,16] c", f"x = Add (c, v)  {QUANTIZED}  y = Identity (q)", [{"N": 2}], "c"
    ),
    "two quantizers behind a Concat": Trap(
        "float[2,16,3,4] v",
        number("s", "float", 0.012)
        + f"x = Concat <axis = 2> (v, v)  {QUANTIZED}  y = QuantizeLinear (d, s, o)",
    ),
    "a quantizer behind a reduction": Trap(
        "float[N,3,4,K] v",
        number("a", "int64[2]", 3, 0) + f"x = ReduceMax (v, a)  {QUANTIZED}  y = Identity (q)",
        [{"N": 3, "K": 2}],
    ),
    "strides and long pads on an empty batch": Trap(
        "float[N,1,1] x, float[1,1,1] w",
        "y = Conv <strides = [2], pads = [2, 1]> (x, w)",
        [{"N": 2}, {"N": 0}],
        "w",
    ),
    "a factor that makes the channels of a convolution": Trap(
        "float[4,1,4] x, float[4,1] f, float[2,2,2] w",
        "m = Mul (f, x)  y = Conv <group = 2> (m, w)",
        stored="f w",
    ),
    "a steady size beside one that starts alike and grows": Trap(
        "float[N,K] x",
        number("t", "bool", 1)
        + number("n", "int64", 2)
        + """kept, grown, w, y = Loop (n, t, x, x) <body = b (int64 i, bool c, float[?,?] p, float[?,?] q)
                 => (bool d, float[?,?] u, float[?,?] v, int64[2] r, float[?] s) {
                 d = Identity (c)  u = Tanh (p)  v = Concat <axis = 0> (q, p)  e = Shape (q)  r = Add (e, i)
                 a = Shape <end = 1> (p)  s = ConstantOfShape (a) }>""",
        [{"N": 3, "K": 4}],
    ),
    "the sizes of two carried values that start alike": Trap(
        "float[N,K] x",
        number("t", "bool", 1)
        + number("n", "int64", 3)
        + """kept, grown, y = Loop (n, t, x, x) <body = b (int64 i, bool c, float[?,?] p, float[?,?] q)
                 => (bool d, float[?,?] u, float[?,?] v, int64[2] s) <int64[1] z = {0}, int64[1] o = {1}> {
                 d = Identity (c)  u = Tanh (p)  w = Concat <axis = 0> (q, p)
                 e = Shape (q)  a = Shape (p)  f = Gather (a, z)  g = Gather (e, z)  k = Gather (e, o)
                 h = Add (g, f)  s = Concat <axis = 0> (h, k)  v = Reshape <allowzero = 1> (w, s) }>""",
        [{"N": 2, "K": 3}],
    ),
    "a Transpose behind quantized weights": pointwise("c = Conv (x, d)  y = Transpose (c)"),
    "a Transpose before them": pointwise("t = Transpose <perm = [0, 3, 2, 1]> (x)  y = Conv (t, d)"),
    "strides beside them": pointwise("c = Conv <strides = [2, 2]> (x, d)  y = Flatten (c)"),
    "a table with a scale for each column": table("[4]", "axis = 1"),
    "a table with blocks of rows": table("[16,4]", "axis = 0, block_size = 2"),
    "a single block of weights": Trap(
        "float[2,16] x, int8[16,1] w, float[1,1] s",
        "d = DequantizeLinear <axis = 0, block_size = 16> (w, s)  y = MatMul (x, d)",
        stored="w s",
    ),
    "a quotient of an Einsum": Trap(
        "int32[2,K] x",
        number("k", "int32", 5) + 'e = Einsum <equation = "ik,ik->i"> (x, x)  y = Div (e, k)',
        [{"K": 2, "x": [[2, 3], [3, 3]]}],
    ),
    "the same, past a Reshape that does nothing": Trap(
        "int32[2,2] x",
        number("k", "int32", 5)
        + number("s", "int64[1]", 2)
        + 'e = Einsum <equation = "ik,ik->i"> (x, x)  r = Reshape (e, s)  y = Div (r, k)',
        [{"x": [[2, 3], [3, 3]]}],
    ),
    "an Einsum of nothing and a vector": Trap(
        "float[N,N] x, float[K] v",
        'y = Einsum <equation = "ik,k"> (x, v)',
        [{"N": size, "K": size} for size in (3, 0)],
    ),
    "a pad's value as an input": Trap(
        "float[2,3] x, float v",
        number("p", "int64[4]", 0, 1, 1, 1) + "y = Pad (x, p, v)",
        [{"v": 2}, {"v": 3}],
    ),
    "a Transpose of two empty axes": Trap(
        "float[N,K,1] x", "y = Transpose <perm = [2, 0, 1]> (x)", [{"N": 2, "K": 3}, {"N": 0, "K": 3}]
    ),
    **{
        f"a convolution in a {op} that broadcasts": Trap(
            "float[1,8,4] x, float[3,8,1] w, float[N,3,K] v",
            f"c = Conv (x, w)  y = {op} (v, c)",
            [{"N": 1, "K": 1}, {"N": 2, "K": 4}],
            "w",
        )
        for op in ("Add", "Sub")
    },
    "a norm behind a product with a vector": Trap(
        "float[1,3,3] x, float[3] w, float[3] v",
        "p = MatMul (x, w)  y = BatchNormalization (p, w, w, w, v)",
        [{"v": [1, 2, 3]}],
        "w v",
    ),
    "two products with a single weight": Trap(
        "float[2,3] x, float[3,1] a, float[1,1] b", "p = MatMul (x, a)  y = MatMul (p, b)", stored="a b"
    ),
    "a factor behind a mean of three axes": Trap(
        "float[4,3,4] x, float[3,1] k",
        number("a", "int64[1]", 2) + "m = ReduceMean (x, a)  y = Mul (m, k)",
        stored="k",
    ),
    "a factor behind a Resize of rows": Trap(
        "float[N,4] x, float[8] k", doubled(1, 2) + "y = Mul (t, k)", [{"N": 3}], "k"
    ),
    "a Resize of the batch": Trap("float[N,3,2,2] x", doubled(2, 1, 1, 1), [{"N": 3}]),
    "a Resize whose axis becomes the batch": Trap(
        "float[N,3,2,2] x", doubled(1, 1, 2, 2) + "y = Transpose (t)", [{"N": 3}]
    ),
    "a factor for each place before a convolution": Trap(
        "float[1,3,3] x, float[3] k, float[3,3,3] w",
        "t = Mul (x, k)  y = Conv <pads = [1, 1]> (t, w)",
        stored="k w",
    ),
    "pads before strides": Trap(
        "float[2,4,5] x, float[3,4,1] w",
        number("p", "int64[6]", 0, 0, 1, 0, 0, 0)
        + "t = Tanh (x)  u = Pad (t, p)  y = Conv <strides = [2]> (u, w)",
    ),
    "pads before a deconvolution": Trap(
        "float[1,4,4,2] x, float[4,1,3,3] w",
        number("p", "int64[8]", 0, 0, 1, 1, 0, 0, 0, 1)
        + "t = Pad (x, p)  y = ConvTranspose <group = 4, pads = [1, 1, 1, 1], strides = [2, 2]> (t, w)",
        stored="w",
    ),
    "pads behind a deconvolution's one channel": Trap(
        "float[N,8,6,W] x, float[8,1,1,1] w",
        number("p", "int64[8]", 0, 1, 0, 0, 0, 0, 0, 0) + "t = ConvTranspose (x, w)  y = Pad (t, p)",
        [{"N": 4, "W": 6}, {"N": 4, "W": 1}],
        "w",
    ),
    "tied weights": Trap(
        "float[2,4,N,3] x, float[4,4,3,3] w",
        "t = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w)"
        + "y = ConvTranspose <pads = [1, 1, 1, 1], strides = [2, 2]> (t, w)",
        [{"N": 5}],
        "w",
    ),
    "a reduction behind an added axis": Trap(
        "float[2,3,4,3] x",
        number("a", "int64[1]", 4)
        + number("r", "int64[2]", 1, 3)
        + "t = Unsqueeze (x, a)  y = ReduceL2 (t, r)",
    ),
    "a Transpose that passes for a shuffle": Trap(
        "float[N,2,4,3] x",
        number("a", "int64[1]", 0)
        + "u = Unsqueeze (x, a)  t = Transpose <perm = [3, 4, 2, 1, 0]> (u)  y = Flatten <axis = 0> (t)",
        [{"N": 6}],
    ),
    "a value that each pass of a Loop reads": Trap(
        "float[3,3] x, float[3,3] v",
        number("n", "int64", 3)
        + """y, z = Loop (n, "", v) <body = b (int64 i, bool c, s) => (bool d, s2, p) {
             d = Identity (c)  t = Softmax <axis = 0> (x)  s2 = Add (s, t)  p = Tanh (s2) }>""",
    ),
    "a factor between a quantizer and a norm": Trap(
        "float[2,2,3] x, float[2,1] k, float[2] g",
        f"{QUANTIZED}  t = Div (d, k)  y = InstanceNormalization <epsilon = 0.1> (t, g, g)",
        [{"k": [[3], [5]]}],
        "k g",
    ),
    "a term that is no zero point": Trap(
        "float[2,16,N] x, int8[3,16,1] w",
        number("k", "float", 0.617)
        + f"{QUANTIZED}  t = Add (d, k)  v = DequantizeLinear (w, u)  y = Conv (t, v)",
        [{"N": 6}],
        "w",
    ),
    "float64 beside a quantizer": Trap("float[N] x, double[N] v", f"{QUANTIZED}  y = Neg (v)", [{"N": 3}]),
}
