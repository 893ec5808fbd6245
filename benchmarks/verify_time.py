"""Time --verify at two sizes, and take its memory on many fusions into one weight: verify_time.py TOOL"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

WIDTH = 16
LAYER = """
  m# = ReduceMean<axes=[-1]>(x#)  d# = Sub(x#, m#)  p# = Pow(d#, two)  v# = ReduceMean<axes=[-1]>(p#)
  e# = Add(v#, epsilon)  s# = Sqrt(e#)  n# = Div(d#, s#)  g# = Mul(n#, gain#)  h# = Add(g#, shift#)
  z# = Shape<end=2>(h#)  t# = Concat<axis=0>(z#, heads)  u# = Concat<axis=0>(z#, width)
  qm# = MatMul(h#, wq#)  qs# = Div(qm#, two)  qr# = Reshape(qs#, t#)  q# = Transpose<perm=[0,2,1,3]>(qr#)
  km# = MatMul(h#, wk#)  kr# = Reshape(km#, t#)  kt# = Transpose<perm=[0,2,1,3]>(kr#)
  k# = Transpose<perm=[0,1,3,2]>(kt#)  a# = MatMul(q#, k#)  b# = Softmax(a#)  c# = MatMul(b#, kt#)
  j# = Transpose<perm=[0,2,1,3]>(c#)  r# = Reshape(j#, u#)  i# = Identity(r#)  x@ = Add(x#, i#)"""
STEP = """
  a# = MatMul(x#, wq0)  i# = Identity(a#)  b# = Add(i#, shift0)  c# = Cast<to=1>(b#)  x@ = Tanh(c#)"""


def model_of(shape: str, block: str, count: int, weights: dict[str, np.ndarray]) -> onnx.ModelProto:
    nodes = "".join(block.replace("#", str(index)).replace("@", str(index + 1)) for index in range(count))
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": 17]>
        g (float[{shape}] x0) => (float[{shape}] x{count}) <float two = {{2}}, float epsilon = {{1e-5}},
        int64[2] heads = {{2, {WIDTH // 2}}}, int64[1] width = {{{WIDTH}}}> {{{nodes}}}""")
    model.graph.initializer.extend(
        numpy_helper.from_array(a.astype(np.float32), n) for n, a in weights.items()
    )
    return model


def layer_weights(count: int) -> dict[str, np.ndarray]:
    numbers = np.random.default_rng(0)
    shapes = {"wq": (WIDTH, WIDTH), "wk": (WIDTH, WIDTH), "gain": (WIDTH,), "shift": (WIDTH,)}
    return {
        f"{name}{i}": numbers.normal(0, 0.2, shape) for i in range(count) for name, shape in shapes.items()
    }


def transformer(layers: int) -> onnx.ModelProto:
    return model_of(f"batch,seq,{WIDTH}", LAYER, layers, layer_weights(layers))


def unrolled(steps: int) -> onnx.ModelProto:
    return model_of(f"batch,{WIDTH}", STEP, steps, layer_weights(1))


def factors(count: int) -> onnx.ModelProto:
    weights = {f"f{index}": np.array(1 + 0.01 * (index + 1)) for index in range(count)}
    weights["w"] = np.random.default_rng(0).normal(0, 0.02, (4096, 4096))
    model = model_of("1,4096", " x@ = Mul(x#, f#)", count, weights)
    model.graph.node[0].input[0] = "product"
    model.graph.node.insert(0, onnx.helper.make_node("MatMul", ["x0", "w"], ["product"]))
    return model


def verified(tool: str, model: onnx.ModelProto, runs: int) -> tuple[float, int]:
    """The least seconds, and the peak resident bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, path := Path(scratch, "model.onnx"))
        spent = []
        for _ in range(runs):
            start = time.perf_counter()
            done = subprocess.run(
                ["/usr/bin/time", "--format=%M", tool, path, "--verify"], capture_output=True, check=True
            )
            spent.append(time.perf_counter() - start)
    return min(spent), 1024 * int(done.stderr)


def main(tool: str) -> None:
    print("| Graph | Size | Time | Ten times the size | Ratio |\n|---|--:|--:|--:|--:|")
    makers: dict[Callable[[int], onnx.ModelProto], int] = {transformer: 30, unrolled: 500}
    for make, size in makers.items():
        small, large = (verified(tool, make(count), 5)[0] for count in (size, 10 * size))
        print(
            f"| {make.__name__} | {size} | {small:.2f} s | {large:.2f} s | {large / small:.1f}× |", flush=True
        )
    seconds, peak = verified(tool, factors(60), 1)
    print(f"60 factors into a weight of 4096 × 4096: {seconds:.0f} s, {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
