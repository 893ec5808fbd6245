"""Run the in-process benchmarks, and print their ratios: engine.py engine|scaling PROGRAM RESULTS"""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

Times = dict[str, dict[int, float]]


def least_times(program: str, names: str, repetitions: int = 15) -> Times:
    """Milliseconds by benchmark and size. The repetitions of all benchmarks are shuffled together.

    The least counts, since a shared machine slows whole stretches of them by half.
    """
    flags = [
        f"filter={names}",
        f"repetitions={repetitions}",
        "enable_random_interleaving=true",
        "format=json",
    ]
    done = subprocess.run([program, *(f"--benchmark_{f}" for f in flags)], stdout=subprocess.PIPE, check=True)
    times: Times = {}
    for row in json.loads(done.stdout)["benchmarks"]:
        if row.get("error_occurred"):
            sys.exit(f"{row['name']}: {row['error_message']}")
        if row["run_type"] == "iteration":
            name, _, size = row["run_name"].partition("/iterations")[0].rpartition("/")
            by_size = times.setdefault(name, {})
            by_size[int(size)] = min(row["real_time"], by_size.get(int(size), row["real_time"]))
    return times


def beside_mlir(program: str, results: Path) -> None:
    times = least_times(program, "^ladder/plain|^mlir_ladder")
    print("| Nodes | regraft | MLIR, top-down | MLIR, bottom-up | Speed-up |\n|--:|--:|--:|--:|--:|")
    rows = {}
    for size, ours in sorted(times["ladder/plain"].items()):
        down, up = times["mlir_ladder/top_down"][size], times["mlir_ladder/bottom_up"][size]
        print(f"| {size:,} | {ours:.1f} ms | {down:.1f} ms | {up:.1f} ms | {min(down, up) / ours:.1f}× |")
        rows[f"{size:,} nodes"] = (ours, min(down, up))
    (results / "engine.json").write_text(json.dumps(rows), encoding="utf-8")
    print(f"speed-up over MLIR: {min(theirs / ours for ours, theirs in rows.values()):.2f}")


def beside_itself(program: str) -> None:
    times = least_times(program, "^ladder|^wide_pair|^chain|^growing_concat|^similar")
    times |= least_times(program, "^legalize|^layout", repetitions=3)
    print("| Graph | Size | Time | Ten times the size | Ratio |\n|---|--:|--:|--:|--:|")
    for name, by_size in sorted(times.items()):
        for (size, small), (_, large) in pairwise(sorted(by_size.items())):
            print(f"| {name} | {size:,} | {small:.2f} ms | {large:.1f} ms | {large / small:.1f}× |")
    for size, plain in sorted(times["ladder/plain"].items()):
        print(f"50 idle passes at {size:,} nodes: {times['ladder/idle_passes'][size] / plain:.2f}×")


if __name__ == "__main__":
    if sys.argv[1] == "engine":
        beside_mlir(sys.argv[2], Path(sys.argv[3]))
    else:
        beside_itself(sys.argv[2])
