"""Judge onnxscript's converter as the corpus judges regraft's: onnxscript_opsets.py CORPUS"""

import importlib
import sys
from pathlib import Path

import onnx
from onnxscript import version_converter

corpus = Path(sys.argv[1])
sys.path.insert(0, str(corpus / "tools"))
judge = importlib.import_module("check_target")


def convert(_tool: str, source: Path, result: Path, flags: str) -> None:
    model, wanted = onnx.load(source), int(flags.split()[1])
    try:
        version_converter.convert_version(model, wanted, fallback=False)
    except Exception as error:  # Its errors share no base class.
        raise judge.Refused(str(error)[-120:]) from error
    if judge.opset_of(model) != wanted:
        raise judge.Refused("it leaves the model as it was")
    onnx.save(model, result)
    if complaint := judge.checker_complaint(result):
        raise judge.Wrong(f"invalid: {complaint}")


vars(judge)["convert"] = convert
sys.argv[1:] = ["--tool", "onnxscript", "opsets", str(corpus / "models")]
judge.main()
