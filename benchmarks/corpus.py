"""A folder of NAME.onnx beside NAME.json, with the judge that knows how to feed and compare them."""

import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def load_judge(folder: Path) -> Any:
    """The module check.py, from the folder `tools` beside the corpus."""
    sys.path.insert(0, str(folder.resolve().parent / "tools"))
    return importlib.import_module("check")


def cases(folder: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for model in sorted(folder.glob("*.onnx")):
        yield model, json.loads(model.with_suffix(".json").read_text(encoding="utf-8"))
