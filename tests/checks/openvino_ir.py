#!/usr/bin/env python3
"""Run the corpus's check_ir.py with an oracle that is exact on every CPU.

    openvino_ir.py ../shared/tools --tool 'build/release/regraft {input} -o {output}' ../shared/models

On x86 without VNNI, ONNX Runtime's products of 8-bit integers saturate at 16 bits. A model with such an op is
therefore compared with ONNX's reference implementation. The other arguments are those of check_ir.py.
"""

import importlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx

INTEGER_PRODUCTS = {"ConvInteger", "MatMulInteger", "QLinearConv", "QLinearMatMul"}


def main() -> int:
    sys.path.insert(0, sys.argv.pop(1))
    check: Any = importlib.import_module("check")
    judge: Any = importlib.import_module("check_ir")

    def cases_in(folder: Path, only: str) -> Iterator[tuple[Path, dict[str, Any]]]:
        for case, spec in check.cases_in(folder, only):
            with tempfile.TemporaryDirectory() as scratch:
                model = onnx.load(check.binary_form(case, scratch), load_external_data=False)
            saturates = any(node.op_type in INTEGER_PRODUCTS for node in check.nodes_of(model.graph.node))
            yield case, spec | ({"oracle": "reference"} if saturates else {})

    judge.cases_in = cases_in
    return int(judge.main())


if __name__ == "__main__":
    sys.exit(main())
