"""Time the whole command beside the peers, on the models with over 500 nodes.

    command_time.py TOOL CORPUS RESULTS

regraft is timed as a process, from start to exit. A peer is timed inside a process that has already run it
once, from reading the file to writing it. Each figure is the least of its runs. A shared machine slows
whole stretches of them, so regraft and the fastest peer take turns for some more rounds.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import onnx
from corpus import cases, load_judge
from peers import PEERS

ROUNDS = 5


def least_milliseconds(work: Callable[[], object], result: Path) -> float:
    """After one run to warm up: up to 20 runs, each to a new file, while they take under two seconds."""
    work()
    spent: list[float] = []
    while len(spent) < 20 and sum(spent) < 2:
        result.unlink()
        start = time.perf_counter()
        work()
        spent.append(time.perf_counter() - start)
    return 1000 * min(spent)


def time_peer(peer: str, model: Path, result: Path) -> float:
    with open(os.devnull, "w", encoding="utf-8") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere.fileno(), stream.fileno())
    return least_milliseconds(lambda: PEERS[peer](str(model), str(result)), result)


def time_peer_apart(peer: str, model: Path, result: Path) -> float:
    try:
        with ProcessPoolExecutor(1) as worker:
            return worker.submit(time_peer, peer, model, result).result()
    except Exception:  # A peer may fail in any way, or crash.
        return math.inf


def time_tool(tool: str, model: Path, result: Path) -> float:
    command = [tool, str(model), "-o", str(result)]
    return least_milliseconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), result)


def main(tool: str, corpus: Path, results: Path) -> None:
    check = load_judge(corpus)
    print("| Model | Nodes | regraft |", " | ".join(PEERS), "| Speed-up |")
    print("|---|" + "--:|" * (3 + len(PEERS)))
    rows = {}
    for model, _ in cases(corpus):
        nodes = check.op_counts(onnx.load(model)).total()
        if nodes <= 500:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            result = Path(scratch, "out.onnx")
            ours = time_tool(tool, model, result)
            theirs = {peer: time_peer_apart(peer, model, result) for peer in PEERS}
            fastest = min(theirs, key=theirs.__getitem__)
            for _ in range(ROUNDS):
                ours = min(ours, time_tool(tool, model, result))
                theirs[fastest] = min(theirs[fastest], time_peer_apart(fastest, model, result))
        best = theirs[fastest]
        cells = " | ".join(f"{spent:,.0f} ms" if spent < math.inf else "fails" for spent in theirs.values())
        print(f"| {model.stem} | {nodes:,} | {ours:.1f} ms | {cells} | {best / ours:.1f}× |", flush=True)
        rows[model.stem] = (ours, best)
    (results / "command.json").write_text(json.dumps(rows), encoding="utf-8")
    mean = statistics.geometric_mean(best / ours for ours, best in rows.values())
    print(f"speed-up over the fastest peer: {mean:.1f} (geometric mean)")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
