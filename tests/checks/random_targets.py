#!/usr/bin/env python3
"""Fit seeded random graphs to random targets, and compare them with ONNX Runtime.

    tests/checks/random_targets.py --tool build/release/regraft --count 500

Each graph gets some of --opset, --without or --ops, --max-rank and --partition. A refusal is allowed, if it
writes nothing. A result must pass ONNX's checker, keep to its target, and give the original's outputs.
A failure is shrunk and printed; `--first SEED` with a count of 1 repeats it.
"""

import argparse
import itertools
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import onnx
from random_graphs_parts import generate
from random_graphs_parts.isolation import Child, Crashed
from random_graphs_parts.judge import (
    Case,
    Fault,
    Trials,
    Unusable,
    difference,
    ops_in,
    rewrites_in,
    run_onnx,
    run_original,
    run_tool,
    tolerance_of,
)
from random_graphs_parts.openvino_judge import exceeds_precision
from random_graphs_parts.shrink import shrink

PLAIN = (
    "Add,Sub,Mul,Div,Max,Exp,Log,Sqrt,Floor,Equal,Greater,Not,And,Where,Cast,Conv,MatMul,MaxPool,Pad,ReduceSum,"
    "ReduceMax,Reshape,Transpose,Concat,Slice,Gather,Expand,Shape,Range,If,Loop"
)
NEWEST_IN_RUNTIME = 24
EXPECTED = ["restate_at_opset", "restate_as_other_op", "decompose_ranks", "copy_outputs", "regions"]


def highest_rank(values: Iterable[onnx.ValueInfoProto]) -> int:
    return max((len(value.type.tensor_type.shape.dim) for value in values), default=0)


def flags_for(model: onnx.ModelProto, chance: random.Random) -> tuple[str, ...]:
    used = sorted(ops_in(model) | {"Identity"})
    choices = [
        f"--opset={chance.randint(7, NEWEST_IN_RUNTIME)}",
        chance.choice(
            [f"--ops={PLAIN}", *["--without=" + ",".join(chance.sample(used, min(2, len(used))))] * 2]
        ),
        f"--max-rank={max(3, highest_rank([*model.graph.input, *model.graph.output]))}",
        "--partition",
    ]
    return tuple(chance.sample(choices, chance.choice([1, 1, 2, 3])))


def check_limits(model: onnx.ModelProto, flags: tuple[str, ...]) -> None:
    asked = dict(flag.partition("=")[::2] for flag in flags)
    opset = next(entry.version for entry in model.opset_import if entry.domain == "")
    if int(asked.get("--opset", opset)) != opset:
        raise Fault("has another opset", opset)
    used = ops_in(model)
    if "--partition" in asked:  # The writer's copies lie at the regions' borders.
        used = {n.op_type for f in model.functions if f.domain == "regions" for n in f.node if not n.domain}
        used -= {"Constant", "Identity"}
    elif highest_rank(model.graph.value_info) > int(asked.get("--max-rank", sys.maxsize)):
        raise Fault("has a higher rank")
    left = (
        used - set(PLAIN.split(","))
        if "--ops" in asked
        else used & set(asked.get("--without", "").split(","))
    )
    if left:
        raise Fault("has illegal ops", sorted(left))


@dataclass
class TargetJudge:
    tool: Path
    scratch: Path
    runtime: Child = field(default_factory=Child)

    def check(self, case: Case, trials: Trials) -> Counter[str]:
        """How often each pass fired; raises Fault, or Unusable if the command or the runtime refuses."""
        source, result = self.scratch / "in.onnx", self.scratch / "out.onnx"
        onnx.save(case.model, source)
        result.unlink(missing_ok=True)
        done = run_tool([self.tool, source, "-o", result, *case.flags])
        if done.returncode == 1 and "cannot run" in done.stderr and not result.exists():
            raise Unusable("refused")
        if done.returncode != 0:
            raise Fault("fails", f"exit {done.returncode}: {done.stderr}")
        try:
            onnx.checker.check_model(result, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise Fault("invalid", error) from error
        check_limits(onnx.load(result), case.flags)
        try:
            produced = self.runtime.call(run_onnx, result.read_bytes(), [feeds for feeds, _ in trials])
        except (RuntimeError, Crashed) as error:
            if "NOT_IMPLEMENTED" in str(error):
                raise Unusable("without a kernel in the runtime") from error
            raise Fault("does not run", error) from error
        for (feeds, wanted), outputs in zip(trials, produced, strict=True):
            for output, want, got in zip(case.model.graph.output, wanted, outputs, strict=True):
                found = difference(want, got, tolerance_of(case, trials), signed_zeros=False)
                if found and not exceeds_precision(case.model, feeds):
                    raise Fault("differs", f"{output.name} is {found}")
        return rewrites_in(done.stdout) + Counter(regions=done.stdout.count("\nregion_"))


def prepared(seed: int) -> tuple[Case, Trials]:
    case = generate.for_onnx(seed, []) if seed % 2 else generate.for_openvino(seed // 2, [])
    return replace(case, flags=flags_for(case.model, random.Random(seed))), run_original(case)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    parser.add_argument("--count", required=True, type=int, help="graphs to compare")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--most-faults", type=int, default=10, help="stop after this many")
    parser.add_argument("--keep", type=Path, help="a folder for the shrunk failures")
    args = parser.parse_args()
    fired: Counter[str] = Counter()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        judge, oracle = TargetJudge(args.tool.resolve(), Path(scratch)), Child()
        for seed in itertools.count(args.first):
            if tally["compared"] >= args.count or tally["faults"] >= args.most_faults:
                break
            if tally["refused"] > 100 + tally["compared"]:
                sys.exit("most graphs are refused")
            try:
                case, trials = oracle.call(prepared, seed)
            except (Unusable, Crashed):
                continue
            try:
                fired += judge.check(case, trials)
                tally["compared"] += 1
            except Unusable as reason:
                tally[str(reason)] += 1
            except Fault as found:
                tally.update(["compared", "faults"])
                case, fault = shrink(judge, case, found)
                print(f"FAULT at seed {seed} {' '.join(case.flags)}: {fault}")
                print(onnx.printer.to_text(case.model), flush=True)
                if args.keep:
                    args.keep.mkdir(parents=True, exist_ok=True)
                    onnx.save(case.model, args.keep / f"target_{seed}.onnx")
    print(
        ", ".join(f"{count} {what}" for what, count in tally.most_common()),
        f"; {tally['faults']} faults",
        sep="",
    )
    if idle := [name for name in EXPECTED if not fired[name]]:
        print("never fired:", ", ".join(idle))
    return int(bool(tally["faults"] or idle))


if __name__ == "__main__":
    sys.exit(main())
