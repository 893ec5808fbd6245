"""NaN, which the runtime would drop, and last digits that decide a step."""

import numpy as np

from .trap import INF, NAN, Trap, number

SPECIALS = [NAN, INF, -INF, 0, 1, -1, 7, NAN, 0.5]
ROWS = [{"N": 9, "x": SPECIALS, "v": SPECIALS[::-1]}]
BOUNDS = number("z", "float", 0) + number("k", "float", 0.25) + number("six", "float", 6)
WHOLE = [{"x": [41, 94, 55, 61], "d": [41, 47, 55, 61]}]


def image(*places: tuple[int, int, float]) -> np.ndarray:
    pixels = np.random.default_rng(0).standard_normal((2, 3, 16, 16))
    for row, column, special in places:
        pixels[0, 1, row, column] = special
    return pixels


def stack(batch: str) -> Trap:
    """MobileNet's blocks, of which all but the first leave their NaN to a mask."""
    return Trap(
        f"float[{batch},3,16,16] x, float[8,3,1,1] a, float[8,8,1,1] p, float[8,1,3,3] d, float[8] b",
        BOUNDS
        + """c1 = Conv (x, a, b)  r1 = Clip (c1, z, six)  c2 = Conv (r1, p, b)  r2 = Clip (c2, z, six)
             c3 = Conv <group = 8, pads = [1, 0, 1, 2]> (r2, d, b)  r3 = Clip (c3, z, six)
             c4 = Conv (r3, p)  s = Add (c4, c2)  r4 = Relu (s)  t = Tanh (r4)
             c5 = Conv <group = 8, strides = [2, 2], dilations = [1, 2]> (r4, d)  y = Clip (c5, z, six)""",
        [{"N": 2, "x": image((3, 9, NAN), (15, 0, NAN))}, {"N": 2, "x": image((5, 5, INF))}],
        "a p d b",
    )


TRAPS = {
    **{
        f"NaN into {call}, behind {before}": Trap(
            "float[N] x, float[N] v", f"{BOUNDS} t = {before} (x)  y = {call}", ROWS
        )
        for before in ("Identity", "Neg")
        for call in (
            *("Relu (t)", "Clip (t, z, six)", "Clip (t, k, six)", "HardSigmoid (t)", "Celu (t)", "Selu (t)"),
            *("Max (t, k)", "Min (k, t)", "Max (v, t)", "Min (t, v)"),
        )
    },
    "the zero of a Relu": Trap("float[N] x, float[N] v", "r = Relu (x)  y = Reciprocal (r)", ROWS),
    "NaN through a stack of convolutions": stack("2"),
    "NaN through such a stack, at dynamic sizes": stack("N"),
    "NaN beside the strides of a convolution": Trap(
        "float[2,3,16,16] x, float[4,3,1,1] w",
        "t = Tanh (x)  y = Conv <strides = [2, 2]> (t, w)",
        [{"x": image((4, 6, NAN))}],
        "w",
    ),
    "NaN in a row of a softmax": Trap(
        "float[2,3] x",
        "y = Softmax (x)  z = LogSoftmax (x)  c = Softmax <axis = 0> (x)",
        [{"x": [[1, NAN, 2], [0, -INF, 3]]}],
    ),
    "the GELU of infinity, also spelled out": Trap(
        "float[3] x",
        "".join(number(name, "float", n) for name, n in (("root", 2**0.5), ("one", 1), ("half", 0.5)))
        + """y = Gelu (x)  t = Gelu <approximate = "tanh"> (x)
             d = Div (x, root)  e = Erf (d)  a = Add (e, one)  m = Mul (x, a)  z = Mul (m, half)""",
        [{"x": [INF, NAN, 1]}],
    ),
    "a factor behind the least of nothing": Trap(
        "float[2,N] x",
        number("k", "float", 0.4) + "m = ReduceMin (x)  y = Mul (k, m)",
        [{"N": 3}, {"N": 0}],
    ),
    "the index of minus infinity in a pool": Trap(
        "float[1,1,4] x",
        "y, i = MaxPool <kernel_shape = [2], strides = [2]> (x)",
        [{"x": [[[1, 2, -INF, -INF]]]}],
    ),
    "a sum of float64 over a number": Trap(
        "double[6,3,2] x",
        number("a", "int64[1]", 2) + number("k", "double", 0.927) + "s = ReduceSum (x, a)  y = Div (s, k)",
    ),
    "a remainder of infinity": Trap(
        "float[3] x, float[3] d", "y = Mod <fmod = 1> (x, d)", [{"x": [5, -5, 5], "d": [INF, -INF, 3]}]
    ),
    "quotients that are compared, or rounded later": Trap(
        "float[4] x, float[4] d",
        number("one", "float", 1)
        + "q = Div (x, d)  y = GreaterOrEqual (q, one)  p = Div (d, x)  m = Sub (p, one)  z = Sign (m)",
        WHOLE,
    ),
    "a row of rounded quotients": Trap(
        "float[4] x, float[4] d",
        "a = Div (x, d)  b = Floor (a)  c = Div (d, b)  e = Floor (c)  f = Div (x, e)  y = Floor (f)",
        WHOLE,
    ),
    "a quotient that a branch rounds": Trap(
        "float[4] x, float[4] d, bool c",
        """q = Div (x, d)
           y = If (c) <then_branch = a () => (float[4] t) { t = Floor (q) },
                       else_branch = b () => (float[4] e) { e = Neg (x) }>""",
        [run | {"c": True} for run in WHOLE],
    ),
}
