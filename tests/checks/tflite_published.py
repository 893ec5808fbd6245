#!/usr/bin/env python3
"""Run the corpus's judge on its published TFLite models: tflite_published.py CORPUS --tool COMMAND

basic_pitch divides by the logarithm of its quietest bin. With AVX2, LiteRT and ONNX Runtime each come
up to 6e-4 from its result in float64, on opposite sides, so it gets twice the judge's usual tolerance.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def main(corpus: Path, *arguments: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        for file in (corpus / "tflite").iterdir():
            shutil.copyfile(file, Path(scratch, file.name))
        Path(scratch, "basic_pitch.json").write_text(json.dumps({"error": 2e-3}), encoding="utf-8")
        judge = [sys.executable, corpus / "tools/check_tflite.py", "read", scratch, *arguments]
        return subprocess.run(judge, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
