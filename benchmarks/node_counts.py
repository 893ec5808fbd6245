#!/usr/bin/env python3
"""Print a Markdown table of the nodes that regraft and its peers leave, counting only right results."""

import argparse
import shlex
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib.metadata import version
from pathlib import Path
from typing import Any

import onnx
from corpus import cases, load_judge
from peers import PEERS


def nodes_left(check: Any, tool: str, model: Path, spec: dict[str, Any]) -> int | None:
    """None if the tool fails or changes the model. A peer may grow the file: only nodes count here."""
    try:
        with ProcessPoolExecutor(1) as worker:
            judged = worker.submit(check.judge, f"{tool} {{output}}", model, spec | {"max_bytes": 1 << 31})
            return int(judged.result()[1])
    except (check.Wrong, BrokenProcessPool) as fault:
        print(f"{model.stem}, {tool}: {' '.join(str(fault).split())[:200]}", file=sys.stderr)
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tool", default="build/release/regraft")
    args = parser.parse_args()
    check = load_judge(args.corpus)
    runner = shlex.join([sys.executable, str(Path(__file__).with_name("peers.py"))])

    print("| Model | Original | regraft |", " | ".join(f"{peer} {version(peer)}" for peer in PEERS), "|")
    print("|---|" + "--:|" * (2 + len(PEERS)))
    ratios = []
    for model, spec in cases(args.corpus):
        ours = nodes_left(check, f"{args.tool} {{input}} -o", model, spec)
        theirs = [nodes_left(check, f"{runner} {peer} {{input}}", model, spec) for peer in PEERS]
        counts = [ours, *theirs]
        least = min((count for count in counts if count is not None), default=None)
        cells = ["fault" if n is None else f"**{n}**" if n == least else str(n) for n in counts]
        print(
            f"| {model.stem} | {check.op_counts(onnx.load(model)).total()} |",
            " | ".join(cells),
            "|",
            flush=True,
        )
        if ours and any(theirs):
            ratios.append(ours / min(count for count in theirs if count))
    print(f"\nregraft over the best peer: {statistics.geometric_mean(ratios):.3f} (geometric mean)")


if __name__ == "__main__":
    main()
