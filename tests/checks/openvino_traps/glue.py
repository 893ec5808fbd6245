"""The ops between layers, which the runtime drops or merges by their look, and empty tensors among them."""

from .trap import Trap, number


def ints(name: str, *elements: int) -> str:
    return number(name, f"int64[{len(elements)}]", *elements)


SIZES = [{"N": 2, "K": 3}, {"N": 0, "K": 3}, {"N": 2, "K": 0}, {"N": 0, "K": 0}, {"N": 1, "K": 1}]
FULL = [{"N": 5, "K": 1}]
THIRD = number("k", "int64", 3)
TRAPS = {
    "an Abs beside a Concat's other reader": Trap(
        "float[3] x, float[3] v", "t = Concat <axis = 0> (x, v)  y = Abs (t)  z = Neg (t)"
    ),
    "a Cast before a NonZero": Trap("float[6] x", "c = Cast <to = 6> (x)  y = NonZero (c)"),
    "an Expand that only adds axes": Trap(
        "float[N,3] x", ints("s", 1, 1, 1) + "t = Transpose (x)  y = Expand (t, s)", FULL
    ),
    "a Tile of one channel at dynamic sizes": Trap(
        "float[N,1,1,4] x", ints("r", 1, 2, 2, 1) + "y = Tile (x, r)", FULL
    ),
    "a Gather that only adds an axis": Trap(
        "float[N,8,K] x",
        ints("a", 3) + number("i", "int64[1,1]", 0) + "u = Unsqueeze (x, a)  y = Gather <axis = 3> (u, i)",
        FULL,
    ),
    "a Gather from the swapped parts of a Split": Trap(
        "float[2] x",
        ints("s", 1, 1)
        + number("i", "int64", 0)
        + "a, b = Split (x, s)  c = Concat <axis = 0> (b, a)  y = Gather (c, i)",
    ),
    "a Reshape that passes for adding axes": Trap(
        "float[6,1] x",
        ints("s", 1, 1, 1, 6) + ints("a", 3) + "r = Reshape (x, s)  y = ReduceL2 <keepdims = 0> (r, a)",
    ),
    "a quotient of a sum of integers": Trap(
        "int64[2] x", THIRD + "s = ReduceSum <keepdims = 0> (x)  y = Div (s, k)", [{"x": [2, 3]}]
    ),
    "a quotient of a reshaped product of integers": Trap(
        "int64[1,N,N] x, int64[3,1,N,2] v, int64[5] s",
        THIRD + "p = MatMul (x, v)  r = Reshape (p, s)  y = Div (r, k)",
        [{"x": [[[4]]], "v": [[[[2, -2]]]] * 3, "s": [1, 3, 1, 1, 2]}],
    ),
    **{
        f"data of the sizes {sizes} along a stack of weights": Trap(
            f"float[{sizes}] x, float[4,2,3] w", "y = MatMul (x, w)", FULL, "w"
        )
        for sizes in ("N,2", "K,3,2")
    },
    "a term behind a sign, in a quantized model": Trap(
        "float[8,4,1] x, float[1,4,1] c",
        number("u", "float", 0.025)
        + ints("a", 2)
        + """q = QuantizeLinear (x, u)  d = DequantizeLinear (q, u)  n = Neg (d)  s = Add (n, c)
             y = ReduceMean <keepdims = 0> (s, a)""",
        stored="c",
    ),
    "a constant that adds an axis, in a quantized model": Trap(
        "float[4] x, double[N,K,4] v, double[1,1,1,1] c",
        number("u", "float", 0.025)
        + """q = QuantizeLinear (x, u)  z = DequantizeLinear (q, u)
             s = Sub (c, v)  y = Transpose <perm = [3, 0, 1, 2]> (s)""",
        FULL,
        "c",
    ),
    "an integer constant that adds an axis": Trap(
        "int64[4,1] x",
        number("c", "int64[1,1,1]", -1)
        + ints("a", 0, 2)
        + "d = Div (x, c)  t = Transpose <perm = [2, 1, 0]> (d)  y = Squeeze (t, a)",
    ),
    "a pool without a window": Trap("float[N,2,K] x", "y = MaxPool <kernel_shape = [2]> (x)", SIZES[::4]),
    "a pool of an empty batch of empty rows": Trap(
        "float[N,2,K] x", "y = MaxPool <kernel_shape = [2], pads = [1, 0]> (x)", SIZES[::3]
    ),
    "two Transposes that only move an axis of 1": Trap(
        "float[1,N,K] x", "t = Transpose <perm = [0, 2, 1]> (x)  y = Transpose <perm = [2, 1, 0]> (t)", SIZES
    ),
    **{
        f"a product with weights of the sizes {rows},{columns}": Trap(
            f"float[N,{rows}] x, float[{rows},{columns}] w", "y = MatMul (x, w)", FULL, "w"
        )
        for rows, columns in ((0, 1), (1, 0))
    },
    "a part that only the runtime knows to be empty": Trap(
        "float[N,1,1] x, int64[1] s",
        ints("z", 0)
        + ints("e", -1)
        + ints("a", 2)
        + "t = Slice (x, s, a, a)  u = Slice (t, z, e, a)  y = Concat <axis = 1> (t, u)",
        [{"N": 2, "s": [1]}],
    ),
    "an empty batch into a norm with a mean that varies": Trap(
        "float[N,4,3] x, float[1,4,3] w, float[1] b, float[1] m",
        number("v", "float[1]", 2) + "c = Conv (x, w, b)  y = BatchNormalization (c, v, b, m, v)",
        SIZES,
        "w b",
    ),
    "a Loop that stacks empty slices": Trap(
        "float[2,K] x, int64 n",
        number("t", "bool", 1)
        + """last_, all_, y = Loop (n, t, x, x) <body = b (int64 i, bool c, float[?,?] s, float[?,?] q)
                 => (bool d, float[?,?] u, float[?,?] v, float[?,?] p) <int64[1] z = {0}, int64[1] o = {1}> {
                 d = Identity (c)  u = Neg (s)  v = Concat <axis = 0> (q, s)  p = Slice (s, o, o, z) }>""",
        [{"K": 4, "n": 2}],
    ),
    "a Loop's empty pieces of dynamic size": Trap(
        "float[0,3,K] x, int64 n",
        number("t", "bool", 1)
        + """last, y = Loop (n, t, x) <body = b (int64 i, bool c, float[0,3,K] s)
                 => (bool d, float[0,3,K] u, float[0,3,K] p) {
                 d = Identity (c)  u = Neg (s)  p = Tanh (x) }>""",
        [{"K": 4, "n": 2}],
    ),
}
