#!/usr/bin/env python3
"""Print ONNX Runtime's inference time after regraft, as a share of the time before.

Both models run in turn on one thread, and the median ratio of that thread's CPU times counts. The first
column is with the runtime's own graph optimizations, as it is deployed; the second is without them. Arguments
that this script does not know go to regraft, so `--baseline` with `--enable PASS` measures one pass.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import onnx
from corpus import cases, load_judge

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and read when the runtime loads.
import onnxruntime as ort  # noqa: E402

LEVELS = [ort.GraphOptimizationLevel.ORT_ENABLE_ALL, ort.GraphOptimizationLevel.ORT_DISABLE_ALL]


def run_time(session: ort.InferenceSession, feeds: dict[str, Any]) -> float:
    """Of a second run, since the first finds the other model's weights in the caches."""
    session.run(None, feeds)
    start = time.thread_time()
    session.run(None, feeds)
    return time.thread_time() - start


def time_ratio(before: Path, after: Path, feeds: dict[str, Any], level: Any, seconds: float) -> float:
    options = ort.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    ratios = []
    # Where a session's memory happens to lie is worth a few percent, so the sessions are made afresh.
    for order in [(before, after), (after, before)] * 2:
        sessions = {path: ort.InferenceSession(path, options, ["CPUExecutionProvider"]) for path in order}
        end = time.thread_time() + seconds / 4
        while True:
            spent = {path: run_time(session, feeds) for path, session in sessions.items()}
            ratios.append(spent[after] / spent[before])
            if time.thread_time() > end:
                break
    return statistics.median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tool", default="build/release/regraft")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each model and column")
    parser.add_argument("--baseline", action="store_true", help="compare with regraft's default output")
    args, flags = parser.parse_known_args()
    check = load_judge(args.corpus)

    print("| Model | Optimizing runtime | Plain runtime |\n|---|--:|--:|")
    rows = []
    for model, spec in cases(args.corpus):
        with tempfile.TemporaryDirectory() as scratch:
            before, after = (
                Path(scratch, "before.onnx") if args.baseline else model,
                Path(scratch, "after.onnx"),
            )
            subprocess.run([args.tool, model, "-o", after, *flags], check=True, capture_output=True)
            if args.baseline:
                subprocess.run([args.tool, model, "-o", before], check=True, capture_output=True)
                if before.read_bytes() == after.read_bytes():
                    continue
            trials = check.trials(onnx.load(model), spec)
            feeds = max(trials, key=lambda trial: sum(array.size for array in trial.values()))
            rows.append([time_ratio(before, after, feeds, level, args.seconds) for level in LEVELS])
        print(f"| {model.stem} | {rows[-1][0]:.2f} | {rows[-1][1]:.2f} |", flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    print("| geometric mean |", " | ".join(f"{mean:.2f}" for mean in means), "|")


if __name__ == "__main__":
    main()
