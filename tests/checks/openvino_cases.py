#!/usr/bin/env python3
"""Graphs that OpenVINO gets wrong unless they are lowered with care. Each must give ONNX Runtime's outputs.

    tests/checks/openvino_cases.py --tool build/release/regraft

Each is converted with and without the middle passes. Needs onnx, onnxruntime, openvino and numpy.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from openvino_traps import glue, neighbours, single_ops, special_floats
from openvino_traps.trap import case_of
from random_graphs import simplifications
from random_graphs_parts.judge import Fault, Unusable, run_original
from random_graphs_parts.openvino_judge import OpenVinoJudge

TRAPS = single_ops.TRAPS | neighbours.TRAPS | glue.TRAPS | special_floats.TRAPS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the regraft command")
    tool = parser.parse_args().tool.resolve()
    middle = simplifications(tool)
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        judge = OpenVinoJudge(tool, Path(scratch), frozenset(middle), excuses_precision=False)
        for name, trap in TRAPS.items():
            case = case_of(trap)
            try:
                trials = run_original(case)
                if len(trials) != len(trap.runs):
                    raise Unusable("ONNX Runtime fails on a run")
                for flags in ((), ("--disable=" + ",".join(middle),)):
                    judge.check(replace(case, flags=flags), trials)
            except (Fault, Unusable) as fault:
                wrong += 1
                print(f"WRONG {name}: {fault}")
    print(f"{len(TRAPS) - wrong} ok, {wrong} wrong")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
