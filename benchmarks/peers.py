"""Today's ONNX optimizers at their defaults. Each library is imported only when its peer runs.

peers.py PEER in.onnx out.onnx
"""

import os
import sys
from collections.abc import Callable

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and read when the runtime loads.


def run_onnxsim(source: str, target: str) -> None:
    import onnx
    import onnxsim

    onnx.save(onnxsim.simplify(source)[0], target)


def run_onnxslim(source: str, target: str) -> None:
    import onnxslim

    onnxslim.slim(source, target)


def run_onnxscript(source: str, target: str) -> None:
    import onnx_ir
    import onnxscript.optimizer

    onnx_ir.save(onnxscript.optimizer.optimize(onnx_ir.load(source)), target)


def run_onnxruntime(source: str, target: str) -> None:
    """The basic level is the highest that writes standard ops alone."""
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = target
    ort.InferenceSession(source, options, providers=["CPUExecutionProvider"])


PEERS: dict[str, Callable[[str, str], None]] = {
    "onnxsim": run_onnxsim,
    "onnxslim": run_onnxslim,
    "onnxscript": run_onnxscript,
    "onnxruntime": run_onnxruntime,
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](*sys.argv[2:4])
