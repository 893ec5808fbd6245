"""Set the conversion to TFLite beside onnx2tf's, with each model pinned to its first input sizes.

    tflite_peers.py TOOL ONNX2TF CORPUS RESULTS

Each converter is timed as a process, in CPU seconds. onnx2tf runs at its defaults, which make images
channels-last at both ends, so regraft gets --channels-last for those. Since onnx2tf keeps neither names nor
layouts, its inputs and outputs may be in any order of axes that makes it right. Its files are kept in
RESULTS, and not made again. Inference is under LiteRT with its default delegate, on one thread.
"""

import itertools
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from ai_edge_litert.interpreter import Interpreter
from corpus import cases, load_judge

Arrays = dict[str, Any]
MOST_SECONDS = 300
# onnx2tf downloads these pictures unless it finds them. It only checks its own layouts on them.
PICTURES = "calibration_image_sample_data_20x128x128x3_float32.npy"


@dataclass
class Result:
    seconds: float
    verdict: str = "fails"
    ops: int = 0
    transposes: int = 0
    inference: float = 0

    def cells(self) -> str:
        if self.verdict != "right":
            return f"{self.verdict} | | | "
        return f"{self.ops} | {self.transposes} | {self.seconds:.3g} s | {1000 * self.inference:.3g} ms"


def cpu_seconds(command: list[Any], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with open(folder / "log.txt", "wb") as log:
        limited = ["timeout", str(MOST_SECONDS), *command]
        path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(
            limited, cwd=folder, stdout=log, stderr=log, env=os.environ | {"PATH": path}, check=False
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def convert_with_peer(peer: Path, model: Path, feeds: Arrays, folder: Path) -> float:
    note = folder / "seconds.json"
    if not note.exists():
        np.save(folder / PICTURES, np.random.default_rng(0).random((20, 128, 128, 3), np.float32))
        pins = [f"{name}:{','.join(map(str, array.shape))}" for name, array in feeds.items() if array.ndim]
        (folder / "model.onnx").write_bytes(model.read_bytes())  # It overwrites its input.
        seconds = cpu_seconds([peer, "-i", "model.onnx", "-o", ".", "-ois", *pins], folder)
        note.write_text(json.dumps(seconds), encoding="utf-8")
    return float(json.loads(note.read_text(encoding="utf-8")))


def convert_with_tool(tool: Path, model: Path, feeds: Arrays, wanted: Arrays, folder: Path) -> float:
    command: list[Any] = [tool, model, "-o", "regraft.tflite"]
    for name, array in feeds.items():
        command += ["--input-shape", f"{name}:{','.join(map(str, array.shape))}"] if array.ndim else []

    images = [name for name, array in feeds.items() if array.ndim == 4 and array.shape[1] == 3]
    if images:
        command += ["--channels-last", ",".join(images + [name for name in wanted if wanted[name].ndim == 4])]
    return min(cpu_seconds(command, folder) for _ in range(5))


def layouts(array: Any, shape: Any) -> Iterator[Any]:
    """Channels-last comes first, since that is what a square tensor more likely is."""
    orders = list(itertools.permutations(range(array.ndim)))
    orders.sort(key=lambda order: order != (0, *range(2, array.ndim), 1))
    return (array.transpose(order) for order in orders if array.transpose(order).shape == tuple(shape))


def is_close(want: Any, got: Any, most: float) -> bool:
    bound = most * np.abs(want).max(initial=0.1)
    return any(np.allclose(each, got, rtol=0, atol=bound) for each in layouts(want, got.shape))


def measure(file: Path, seconds: float, feeds: Arrays, wanted: list[Any], most: float) -> Result:
    runtime = Interpreter(str(file), num_threads=1)
    ops = Counter(op["op_name"] for op in runtime._get_ops_details())
    runtime.allocate_tensors()
    ports = runtime.get_input_details()
    names = [port["name"].removeprefix("serving_default_").removesuffix(":0") for port in ports]
    given = [feeds.get(name, array) for name, array in zip(names, feeds.values(), strict=False)]
    choices = (layouts(array, port["shape"]) for port, array in zip(ports, given, strict=True))
    for arrays in itertools.islice(itertools.product(*choices), 8):
        spent = []
        for port, array in zip(ports, arrays, strict=True):
            runtime.set_tensor(port["index"], array.astype(port["dtype"], order="C"))
        runtime.invoke()
        outputs = [runtime.get_tensor(port["index"]) for port in runtime.get_output_details()]
        if all(any(is_close(want, got, most) for got in outputs) for want in wanted):
            for _ in range(200):
                start = time.thread_time()
                runtime.invoke()
                spent.append(time.thread_time() - start)
            return Result(seconds, "right", ops.total(), ops["TRANSPOSE"], min(spent))
    return Result(seconds, "wrong")


def measure_apart(file: Path, seconds: float, *trial: Any) -> Result:
    if not file.exists():
        return Result(seconds)
    try:
        with ProcessPoolExecutor(1) as worker:
            return worker.submit(measure, file, seconds, *trial).result()
    except Exception:  # The runtime may fail in any way, or crash.
        return Result(seconds, "does not run")


def summarize(rows: list[tuple[Result, Result]]) -> None:
    for name, results in zip(("regraft", "onnx2tf"), zip(*rows, strict=True), strict=True):
        verdicts = Counter(result.verdict for result in results)
        print(f"{name}: {len(rows) - verdicts['fails']} of {len(rows)} converted, {verdicts['right']} right")
    both = [row for row in rows if row[0].verdict == row[1].verdict == "right"]
    for count in ("ops", "transposes"):
        print(count, *(sum(getattr(result, count) for result in side) for side in zip(*both, strict=True)))
    for span in ("seconds", "inference"):
        ratio = statistics.geometric_mean(
            getattr(theirs, span) / getattr(ours, span) for ours, theirs in both
        )
        print(f"{span}, onnx2tf's over regraft's: {ratio:.2f} (geometric mean of {len(both)})")


def main(tool: Path, peer: Path, corpus: Path, results: Path) -> None:
    check = load_judge(corpus)
    counts = "Transposes | Converts in | Runs in"
    print(f"| Model | regraft: ops | {counts} | onnx2tf: ops | {counts} |")
    print("|---|" + "--:|" * 8)
    rows = []
    for model, spec in cases(corpus):
        folder = results / "tflite" / model.stem
        folder.mkdir(parents=True, exist_ok=True)
        loaded = onnx.load(model)
        feeds = check.trials(loaded, spec)[0]
        wanted = check.session(model).run(None, feeds)
        outputs = {output.name: array for output, array in zip(loaded.graph.output, wanted, strict=True)}
        most = (
            0.06
            if check.op_counts(loaded)["QuantizeLinear"]
            else 1e-2
            if wanted[0].dtype == np.float16
            else 1e-3
        )
        spans = (
            convert_with_tool(tool, model, feeds, outputs, folder),
            convert_with_peer(peer, model, feeds, folder),
        )
        ours = measure_apart(folder / "regraft.tflite", spans[0], feeds, wanted, most)
        theirs = measure_apart(folder / "model_float32.tflite", spans[1], feeds, wanted, most)
        rows.append((ours, theirs))
        print(f"| {model.stem} | {ours.cells()} | {theirs.cells()} |", flush=True)
    summarize(rows)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:5]))
