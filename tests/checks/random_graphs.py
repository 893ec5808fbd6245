#!/usr/bin/env python3
"""Hunt for wrong rewrites and lowerings: convert seeded random graphs, and compare them with ONNX Runtime.

    tests/checks/random_graphs.py --tool build/release/regraft --count 400 --openvino 1500

Each of the --count graphs strings together what the stock middle passes match, and near misses. It is
optimized with and without --exact. Each result must pass ONNX's checker, give the original's outputs at each
binding of the symbols (bit for bit under --exact), come out as the same bytes twice, and stay as it is when
optimized again. With less declared of its inputs, it must still be optimized without an error.

Each of the --openvino graphs has one op with a lowering among such motifs. It is converted to IR, with or
without the middle passes, and must give the original's outputs under OpenVINO. A quantizer may round a value
halfway between two steps either way, so such a graph is also converted with --exact, where it may not.

A failure is shrunk and printed; `--first SEED` with a count of 1 repeats it. Every middle pass and every
lowering must fire, and some inputs must be an empty batch. Needs onnx, onnxruntime, openvino and numpy.
"""

import argparse
import functools
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import onnx
from random_graphs_parts import generate
from random_graphs_parts.isolation import Child, Crashed
from random_graphs_parts.judge import (
    Case,
    Fault,
    Judge,
    Trials,
    Unusable,
    has_empty_batch,
    modes,
    run_original,
)
from random_graphs_parts.openvino_judge import OpenVinoJudge, Refused
from random_graphs_parts.shrink import shrink

PASSES = Path(__file__).parents[2] / "include/regraft/passes"


@dataclass(frozen=True)
class Hunt:
    tool: Path
    scratch: Path
    keep: Path | None
    to_openvino: bool


@dataclass
class Finding:
    tally: Counter[str] = field(default_factory=Counter)
    fired: Counter[str] = field(default_factory=Counter)
    remark: str = ""


@functools.cache
def middle_passes(tool: Path) -> dict[str, bool]:
    """The name of each pass in `simplification_pipeline`, and whether it is on by default."""
    stock = re.findall(r"passes::(\w+)", (PASSES / "simplification_pipeline.hpp").read_text(encoding="utf-8"))
    listed = subprocess.run([tool, "--list-passes"], capture_output=True, text=True, check=True).stdout
    enabled = {line.split()[1]: "off by default" not in line for line in listed.splitlines()}
    return {name: enabled[name] for name in stock}


def simplifications(tool: Path) -> list[str]:
    """The middle passes that a conversion to IR can do without."""
    return [name for name in middle_passes(tool) if name != "remove_dead_nodes"]


def lowerings() -> list[str]:
    """The op of each row in the tables, and the passes for OpenVINO that have no table."""
    headers = "".join(path.read_text(encoding="utf-8") for path in sorted(PASSES.glob("back/openvino/*.hpp")))
    tags = re.findall(r"from::(\w+)", " ".join(re.findall(r"rule<[^>]*>", headers)))
    ops = {schema.name.lower(): schema.name for schema in onnx.defs.get_all_schemas()}
    rows = [ops[tag.replace("_", "")] for tag in tags]
    return [
        *rows,
        "pad_normalize",
        "fence_wrong_fusions",
        "enclose_bodies",
        "hide_sizes_from_bodies",
        "hold_body_outputs",
        "correct_quotients",
        "keep_nan",
        "confine_integer_kernels",
        "avoid_saturation",
        "separate_outputs",
        "lower_wrapping_pad",
    ]


@functools.cache
def judge_of(hunt: Hunt) -> Judge | OpenVinoJudge:
    """One for each process."""
    scratch = Path(tempfile.mkdtemp(dir=hunt.scratch))
    if hunt.to_openvino:
        return OpenVinoJudge(hunt.tool, scratch, frozenset(simplifications(hunt.tool)))
    return Judge(hunt.tool, scratch)


def described(hunt: Hunt, seed: int, case: Case, fault: Fault) -> str:
    case, fault = shrink(judge_of(hunt), case, fault)
    target = "openvino" if hunt.to_openvino else "onnx"
    if hunt.keep:
        hunt.keep.mkdir(parents=True, exist_ok=True)
        onnx.save(case.model, hunt.keep / f"{target}_{seed}.onnx")
    flags = ["without the middle passes" if flag.startswith("--disable") else flag for flag in case.flags]
    lines = [
        f"FAULT at seed {seed} for {target} {' '.join(flags)}: {fault}",
        onnx.printer.to_text(case.model),
    ]
    lines += [
        f"  fed { {v.name: feeds[v.name].shape for v in case.model.graph.input} }" for feeds in case.feeds
    ]
    return "\n".join(lines)


def prepared(hunt: Hunt, seed: int) -> tuple[Case, Trials]:
    if hunt.to_openvino:
        case = generate.for_openvino(seed, simplifications(hunt.tool))
    else:
        case = generate.for_onnx(seed, [name for name, on in middle_passes(hunt.tool).items() if not on])
    return case, run_original(case)


@functools.cache
def oracle() -> Child:
    """ONNX Runtime crashes on some empty tensors."""
    return Child()


def try_seed(hunt: Hunt, seed: int) -> Finding:
    try:
        case, trials = oracle().call(prepared, hunt, seed)
    except (Unusable, Crashed) as reason:
        return Finding(Counter(unusable=1), remark=str(reason))
    empty = sum(has_empty_batch(case.model, feeds) for feeds, _ in trials)
    found = Finding(Counter(graphs=1, trials=len(trials), empty=empty))
    quantizes = any(node.op_type == "QuantizeLinear" for node in case.model.graph.node)
    for mode in [case] if hunt.to_openvino and not quantizes else modes(case):
        try:
            fired = judge_of(hunt).check(mode, trials)
        except Refused as reason:
            return Finding(Counter(refused=1), remark=str(reason))
        except Fault as fault:
            return Finding(found.tally + Counter(faults=1), remark=described(hunt, seed, mode, fault))
        if mode is case:
            found.fired = fired
    return found


def findings(hunt: Hunt, first: int, jobs: int) -> Iterator[Finding]:
    """In the order of the seeds, so that the number of jobs does not change the result."""
    with ProcessPoolExecutor(jobs) as workers:
        started = (workers.submit(try_seed, hunt, seed) for seed in itertools.count(first))
        pending = deque(itertools.islice(started, 8 * jobs))
        try:
            for following in started:
                pending.append(following)
                yield pending.popleft().result()
        finally:
            workers.shutdown(cancel_futures=True)


def run(hunt: Hunt, count: int, expected: list[str], args: argparse.Namespace) -> bool:
    """Whether all is well."""
    fired: Counter[str] = Counter()
    tally: Counter[str] = Counter()
    for found in findings(hunt, args.first, args.jobs):
        tally += found.tally
        fired += found.fired
        if found.tally["faults"]:
            print(found.remark, flush=True)
        if tally["unusable"] + tally["refused"] > 100 + tally["graphs"]:
            sys.exit(f"most graphs are unusable or refused, the last with: {found.remark}")
        if tally["graphs"] == count or tally["faults"] == args.most_faults:
            break
    for name in expected:
        print(f"{name:36}{fired[name]:8}")
    print(f"{tally['graphs']} graphs compared on {tally['trials']} sets of inputs, {tally['faults']} faults")
    print(f"{tally['empty']} of the sets are an empty batch")
    print(f"{tally['unusable']} more were skipped, since ONNX's checker or ONNX Runtime refuses the original")
    if hunt.to_openvino:
        print(f"{tally['refused']} more were refused, for lack of a lowering")
    if idle := [name for name in expected if not fired[name]]:
        print("never fired:", ", ".join(idle))
    return bool(tally["empty"]) and not tally["faults"] and not idle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    parser.add_argument("--count", type=int, default=0, help="graphs to optimize as ONNX")
    parser.add_argument("--openvino", type=int, default=0, metavar="COUNT", help="graphs to convert to IR")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes; one a core by default")
    parser.add_argument("--most-faults", type=int, default=10, help="stop after this many")
    parser.add_argument("--keep", type=Path, help="a folder for the shrunk failures")
    args = parser.parse_args()
    if args.count <= 0 and args.openvino <= 0:
        parser.error("give --count or --openvino")
    tool = args.tool.resolve()

    with tempfile.TemporaryDirectory() as scratch:
        parts = [(False, args.count, list(middle_passes(tool))), (True, args.openvino, lowerings())]
        verdicts = [
            run(Hunt(tool, Path(scratch), args.keep, to_openvino), count, expected, args)
            for to_openvino, count, expected in parts
            if count > 0
        ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
