#!/usr/bin/env python3
"""Seeded random graphs through layout, preprocessing and float16, compared with ONNX Runtime.

    tests/checks/random_layouts.py --tool build/release/regraft --count 600

The seeds take these by turns:
layout        Ops between Transposes, judged as in random_graphs.py. At fixed sizes no more elements may move.
edges         --channels-last, --mean, --scale and --reverse-channels, on inputs that are changed to match.
float16       --fp16 or --fp16-weights, where the original is steady enough to compare to within 3%.

A failure is shrunk and printed; `--first SEED` with a count of 1 repeats it.
"""

import argparse
import itertools
import math
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from random_graphs_parts import arithmetic, control, generate, layouts
from random_graphs_parts.builder import Builder, Feeds, Value
from random_graphs_parts.isolation import Child, Crashed
from random_graphs_parts.judge import (
    Case,
    Fault,
    Judge,
    Trials,
    Unusable,
    difference,
    modes,
    run_onnx,
    run_original,
)
from random_graphs_parts.shrink import shrink

KINDS = ["layout", "layout", "edges", "float16", "float16"]
EXPECTED = ["choose_layouts", "fold_preprocessing", "compute_in_float16", "store_weights_in_float16"]
FLOAT16_ERROR = 3e-2


def elements_moved(encoded: bytes) -> float:
    """By the main graph's Transposes; not a number unless all their sizes are fixed."""
    graph = onnx.load_from_string(encoded).graph
    stated = {value.name: value.type.tensor_type.shape.dim for value in [*graph.value_info, *graph.output]}
    total = 0.0
    for node in (node for node in graph.node if node.op_type == "Transpose"):
        sizes = [d.dim_value if d.HasField("dim_value") else math.nan for d in stated.get(node.output[0], [])]
        order = next((a.ints for a in node.attribute), range(len(sizes))[::-1])
        moved = [axis for axis, size in zip(order, sizes, strict=False) if size != 1]
        total += math.prod(sizes) * (moved != sorted(moved)) if sizes else math.nan
    return total


class LayoutJudge(Judge):
    def check(self, case: Case, trials: Trials) -> Counter[str]:
        fired = super().check(case, trials)
        if fired["choose_layouts"]:
            source = case.model.SerializeToString()
            chosen, plain = (
                elements_moved(self.optimize(source, (*case.flags, *more))[0])
                for more in ([], ["--disable=choose_layouts"])
            )
            if chosen > plain:
                raise Fault("moves more elements", f"{chosen}, not {plain}")
        return fired


class FlagJudge(Judge):
    def produced(self, case: Case, inputs: list[Feeds]) -> tuple[list[list[np.ndarray]], Counter[str]]:
        result, fired = self.optimize(case.model.SerializeToString(), case.flags)
        try:
            onnx.checker.check_model(result, full_check=True)
            return self.runtime.call(run_onnx, result, inputs), fired
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise Fault("invalid", error) from error
        except (RuntimeError, Crashed) as error:
            raise Fault("does not run", error) from error


def numbers_of(flags: dict[str, str], flag: str, default: float, rank: int) -> np.ndarray:
    listed = flags.get(flag, f":{default}").partition(":")[2].split(",")
    return np.array(list(map(float, listed))).reshape([-1] + [1] * (rank - 2))


class EdgeJudge(FlagJudge):
    def check(self, case: Case, trials: Trials) -> Counter[str]:
        flags = dict(flag.partition("=")[::2] for flag in case.flags)
        name, last = flags["--channel-axis"].partition(":")[0], flags.get("--channels-last", "").split(",")
        names = {value.name for value in [*case.model.graph.input, *case.model.graph.output]}
        if not names >= {name, *last} - {""}:
            raise Unusable("a name is gone")

        def laid_out(named: str, array: np.ndarray) -> np.ndarray:
            return np.array(np.moveaxis(array, 1, -1) if named in last else array, order="C")

        def raw(image: np.ndarray) -> np.ndarray:
            given = image * numbers_of(flags, "--scale", 1, image.ndim) + numbers_of(
                flags, "--mean", 0, image.ndim
            )
            return laid_out(
                name, (given[:, ::-1] if "--reverse-channels" in flags else given).astype(image.dtype)
            )

        produced, fired = self.produced(case, [feeds | {name: raw(feeds[name])} for feeds, _ in trials])
        for (_, wanted), outputs in zip(trials, produced, strict=True):
            for output, want, got in zip(case.model.graph.output, wanted, outputs, strict=True):
                if found := difference(laid_out(output.name, want), got, 1e-4, signed_zeros=False):
                    raise Fault("differs", f"{output.name} is {found}")
        return fired


class Float16Judge(FlagJudge):
    def is_steady(self, case: Case, feeds: Feeds, index: int, want: np.ndarray) -> bool:
        """Whether the original keeps an output when its inputs and weights move by float16's rounding."""
        for seed in range(8):
            numbers = np.random.default_rng(seed)

            def shaken(array: np.ndarray, numbers: np.random.Generator = numbers) -> np.ndarray:
                factors = numbers.uniform(0.999, 1.001, array.shape)
                return np.asarray(array * factors, array.dtype) if array.dtype == np.float32 else array

            try:
                inputs = [{name: shaken(array) for name, array in feeds.items()}]
                got = self.runtime.call(run_onnx, case.model.SerializeToString(), inputs)[0][index]
            except (RuntimeError, Crashed):
                return False
            if difference(want, got, FLOAT16_ERROR / 5, signed_zeros=False):
                return False
        return True

    def check(self, case: Case, trials: Trials) -> Counter[str]:
        produced, fired = self.produced(case, [feeds for feeds, _ in trials])
        for (feeds, wanted), outputs in zip(trials, produced, strict=True):
            for index, (want, got) in enumerate(zip(wanted, outputs, strict=True)):
                found = difference(want, got, FLOAT16_ERROR, signed_zeros=False)
                if found and self.is_steady(case, feeds, index, want):
                    raise Fault("differs", f"{case.model.graph.output[index].name} is {found}")
        return fired


def for_layout(b: Builder) -> Case:
    b.real = np.dtype(np.float32)
    for _ in range(b.randint(1, 3)):
        # Before opset 11, branches must give equal shapes.
        b.choice([layouts.between_transposes] * 4 + [control.add_motif] + [in_branches] * (b.opset > 10))(b)
    return generate.case_of(b, [])


def in_branches(b: Builder) -> Value:
    bodies = {}
    for name in ("then_branch", "else_branch"):
        with b.nested() as scope:
            y = layouts.between_transposes(b)
            flat = b.op("Reshape", y, b.const([-1]), shape=[1])
            bodies[name] = control.body_of(b, scope, [], [flat])
    either = b.op("If", b.input([], bool, [True, False, True]), shape=[1], dtype=b.real, **bodies)
    b.scopes[-1].values[:] = [value for value in b.scopes[-1].values if value is not either]
    b.scopes[-1].values.insert(0, either)
    return b.op("Neg", b.pick(range(2, 5), real=True))


def for_edges(b: Builder) -> Case:
    b.real = np.dtype(np.float32)
    channels, axes = b.choice([2, 3, 3, 4]), b.randint(1, 3)
    image = x = b.input([b.choice([1, b.symbols["N"]]), channels, *b.choices([3, 4, 5], k=axes)])
    for _ in range(b.near(0, 1, 2)):
        x = b.binary(b.choice(["Mul", "Sub", "Add"]), x, b.weight(b.operand_shape(x)[-x.rank :], x.dtype))
    for _ in range(b.near(1, 0, 2) if x.shape == image.shape else 0):
        groups, pad = b.near(1, channels), b.choice([0, 1])
        weights = b.weight([2 * groups, channels // groups, *[2] * axes], x.dtype)
        shape = [x.shape[0], 2 * groups, *(size + (2 * pad - 1) for size in x.shape[2:])]
        bias = b.weight([2 * groups], x.dtype) if b.chance() else None
        b.compute("Conv", x, weights, bias, shape=shape, group=groups, pads=[pad] * 2 * axes)
    b.choice([layouts.measured, layouts.reduced, layouts.padded])(b, b.choice(b.scopes[0].values[-2:]))

    def listed(least: float) -> str:
        return ",".join(f"{b.uniform(least, 3):.2f}" for _ in range(b.near(channels, 1)))

    steps = [f"--mean={image.name}:{listed(-3)}", f"--scale={image.name}:{listed(0.3)}"]
    flags = b.sample([*steps, f"--reverse-channels={image.name}"], b.randint(1, 3))
    case = generate.case_of(b, [*flags, f"--channel-axis={image.name}:1"])
    images = [v.name for v in case.model.graph.output if len(v.type.tensor_type.shape.dim) > 2]
    last = [name for name in [image.name, *images] if b.chance(0.4)]
    return replace(case, flags=(*case.flags, *["--channels-last=" + ",".join(last)] * bool(last)))


def for_float16(b: Builder, seed: int) -> Case:
    if b.chance(0.1):
        b.real = np.dtype(np.float32)
        arithmetic.matmul(b, b.input([b.size(), 40]), b.weight([40, 40], b.real))
        b.compute("MatMul", b.input([3, 40]), b.weight([40, 40], b.real), shape=[3, 40])
        return generate.case_of(b, b.choice([["--fp16-weights"], ["--fp16-weights", "--fp16"]]))
    case = generate.for_onnx(seed, []) if b.chance() else generate.for_openvino(seed // len(KINDS), [])
    return replace(case, flags=("--fp16",))


def prepared(seed: int) -> tuple[Case, Trials]:
    kind, b = KINDS[seed % len(KINDS)], Builder(seed)
    case = for_layout(b) if kind == "layout" else for_edges(b) if kind == "edges" else for_float16(b, seed)
    return case, run_original(case)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    parser.add_argument("--count", required=True, type=int, help="graphs to compare")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--most-faults", type=int, default=10, help="stop after this many")
    args = parser.parse_args()
    fired: Counter[str] = Counter()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        oracle, place = Child(), (args.tool.resolve(), Path(scratch))
        judges = {"layout": LayoutJudge(*place), "edges": EdgeJudge(*place), "float16": Float16Judge(*place)}
        for seed in itertools.count(args.first):
            if tally["compared"] >= args.count or tally["faults"] >= args.most_faults:
                break
            if tally["unusable"] > 100 + tally["compared"]:
                sys.exit("most graphs are unusable")
            kind = KINDS[seed % len(KINDS)]
            try:
                case, trials = oracle.call(prepared, seed)
                for mode in modes(case) if kind == "layout" else [case]:
                    fired += judges[kind].check(mode, trials)
                tally.update(["compared", kind])
            except (Unusable, Crashed):
                tally["unusable"] += 1
            except Fault as found:
                tally.update(["compared", "faults"])
                case, fault = shrink(judges[kind], mode, found)
                print(f"FAULT at seed {seed} {' '.join(case.flags)}: {fault}")
                print(onnx.printer.to_text(case.model), flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.most_common()))
    print(", ".join(f"{name} fired {fired[name]} times" for name in EXPECTED))
    return int(bool(tally["faults"]) or not all(fired[name] for name in EXPECTED))


if __name__ == "__main__":
    sys.exit(main())
