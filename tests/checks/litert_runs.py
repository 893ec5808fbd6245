"""Runs and inspects TFLite files with LiteRT, as their users do: with its default delegate."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType


@contextmanager
def silenced() -> Iterator[None]:
    """LiteRT logs to standard error what it does not raise."""
    kept = os.dup(sys.stderr.fileno())
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stderr.fileno())
    try:
        yield
    finally:
        os.dup2(kept, sys.stderr.fileno())
        os.close(kept)


def run_litert(model: Path, feeds: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    with silenced():
        runner = Interpreter(str(model), num_threads=1).get_signature_runner("serving_default")
        outputs: dict[str, np.ndarray] = runner(**feeds)
        return outputs


def ops_of(model: Path) -> Counter[str]:
    """Those of the main subgraph."""
    plain = Interpreter(
        str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    )
    return Counter(op["op_name"] for op in plain._get_ops_details())
