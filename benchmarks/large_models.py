"""Time the command on large models beside cp, and take its peak memory: large_models.py TOOL FOLDER RESULTS

The two take turns, with the source in the page cache and a fresh output each time. The least of eight
counts, since a virtual machine can take several times as long to hand out the output's pages.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OUTPUTS = {"ONNX": ["out.onnx"], "ONNX, `--fp16`": ["out.onnx", "--fp16"], "IR": ["out.xml"]}


def measure(command: list[str | Path], scratch: Path) -> tuple[float, int]:
    """Milliseconds, and the peak resident bytes, which include mapped pages."""
    os.sync()
    timed = ["/usr/bin/time", "--format=%M", *command]
    start = time.perf_counter()
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    spent = time.perf_counter() - start
    for file in scratch.iterdir():
        file.unlink()
    return 1000 * spent, 1024 * int(done.stderr)


def main(tool: str, folder: Path, results: Path) -> None:
    print("| Model | To | Size | regraft | cp | Ratio | Peak memory | Share |\n|---|---|" + "--:|" * 6)
    rows: dict[str, tuple[float, float]] = {}
    for model, (label, words) in itertools.product(sorted(folder.glob("*.onnx")), OUTPUTS.items()):
        files = list(folder.glob(f"{model.name}*"))
        with tempfile.TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)
            convert: list[str | Path] = [tool, model, "-o", scratch / words[0], *words[1:]]
            turns = [(measure(convert, scratch), measure(["cp", *files, name], scratch)) for _ in range(8)]
        ours, copy = (min(turn[side][0] for turn in turns) for side in (0, 1))
        size, peak = sum(file.stat().st_size for file in files), max(turn[0][1] for turn in turns)
        times = f"{ours / 1000:.2f} s | {copy / 1000:.2f} s | {ours / copy:.1f}×"
        memory = f"{peak / 1e6:.0f} MB | {peak / size:.0%}"
        print(f"| {model.stem} | {label} | {size / 1e6:,.0f} MB | {times} | {memory} |", flush=True)
        rows.setdefault(model.stem, (ours, copy))
    (results / "large.json").write_text(json.dumps(rows), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
