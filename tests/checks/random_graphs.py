#!/usr/bin/env python3
"""Hunt for wrong rewrites: optimize seeded random graphs, and compare them under ONNX Runtime.

    tests/checks/random_graphs.py --tool build/release/regraft --count 400

Each graph strings together what the stock middle passes match, and near misses. It is optimized with and
without --exact. Each result must pass ONNX's checker, give the original's outputs at each binding of the
symbols (bit for bit under --exact), come out as the same bytes twice, and stay as it is when optimized again.
With less declared of its inputs, it must still be optimized without an error.
A failure is shrunk and printed; `--first SEED --count 1` repeats it. Every middle pass must fire.
Needs onnx, onnxruntime and numpy.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from random_graphs_parts.builder import Builder
from random_graphs_parts.control import add_motif
from random_graphs_parts.judge import Case, Fault, Judge, Unusable, modes, run_original
from random_graphs_parts.shrink import shrink

PIPELINE = Path(__file__).parents[2] / "include/regraft/passes/onnx_pipeline.hpp"


def middle_passes(tool: Path) -> dict[str, bool]:
    """The name of each pass in `onnx_pipeline`, and whether it is on by default."""
    stock = re.findall(r"passes::(\w+)", PIPELINE.read_text(encoding="utf-8"))
    listed = subprocess.run([tool, "--list-passes"], capture_output=True, text=True, check=True).stdout
    enabled = {line.split()[1]: "off by default" not in line for line in listed.splitlines()}
    return {name: enabled[name] for name in stock}


def generate(seed: int, optional_passes: list[str]) -> Case:
    b = Builder(seed)
    # The error of a long chain of float16 ops would hide a wrong one.
    for _ in range(1 if b.real == np.float16 else b.randint(1, 6)):
        add_motif(b)
    feeds = [feeds for index, feeds in enumerate(b.feeds) if index not in b.excluded]
    data = {value.name for value in b.scopes[0].values if value.dtype.kind == "f"}
    model = b.model()
    # Zeros of either sign show up a dropped epsilon or a lost sign. But ONNX Runtime's own Where loses the
    # sign, and a division by that zero would make the loss a large one.
    ops = model.SerializeToString()
    if b"Where" not in ops or not (b"Div" in ops or b"Reciprocal" in ops):
        feeds += [{k: np.asarray(a * 0) if k in data else a for k, a in f.items()} for f in feeds[:1]]
    flags = tuple(f"--enable={name}" for name in optional_passes if b.chance())
    return Case(model, feeds, flags)


def report(seed: int, judge: Judge, case: Case, fault: Fault, keep: Path | None) -> None:
    case, fault = shrink(judge, case, fault)
    print(f"FAULT at seed {seed} {' '.join(case.flags)}: {fault}\n{onnx.printer.to_text(case.model)}")
    for feeds in case.feeds:
        print("  fed", {value.name: feeds[value.name].shape for value in case.model.graph.input}, flush=True)
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        onnx.save(case.model, keep / f"{seed}.onnx")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    parser.add_argument("--count", type=int, default=400, help="graphs to compare")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--most-faults", type=int, default=10, help="stop after this many")
    parser.add_argument("--keep", type=Path, help="a folder for the shrunk failures")
    args = parser.parse_args()
    passes = middle_passes(args.tool)

    fired: Counter[str] = Counter()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(args.tool.resolve(), Path(scratch))
        for seed in itertools.count(args.first):
            if tally["graphs"] == args.count or tally["faults"] == args.most_faults:
                break
            case = generate(seed, [name for name, enabled in passes.items() if not enabled])
            try:
                trials = run_original(case)
            except Unusable as reason:
                tally["unusable"] += 1
                if tally["unusable"] > 100 + tally["graphs"]:
                    sys.exit(f"ONNX Runtime refuses most graphs, the last with: {reason}")
                continue
            tally.update(graphs=1, trials=len(trials))
            for mode in modes(case):
                try:
                    rewrites = judge.check(mode, trials)
                except Fault as fault:
                    tally["faults"] += 1
                    report(seed, judge, mode, fault, args.keep)
                    break
                if mode is case:
                    fired += rewrites

    for name in passes:
        print(f"{name:36}{fired[name]:8}")
    print(f"{tally['graphs']} graphs compared on {tally['trials']} sets of inputs, {tally['faults']} faults")
    print(f"{tally['unusable']} more were skipped, since ONNX's checker or ONNX Runtime refuses the original")
    if idle := [name for name in passes if not fired[name]]:
        print("never fired:", ", ".join(idle))
    return int(bool(tally["faults"] or idle))


if __name__ == "__main__":
    sys.exit(main())
