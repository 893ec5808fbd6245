#!/usr/bin/env python3
"""Each mistake in compile_errors.cpp must give one error that names the fix: compile_errors.py [CXX]"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).with_suffix(".cpp")


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        return check(sys.argv[1] if len(sys.argv) > 1 else "g++", Path(scratch, "includes.hpp"))


def check(compiler: str, includes: Path) -> int:
    text = SOURCE.read_text(encoding="utf-8")
    mistakes = re.findall(r"MISTAKE == (\d+) +// (.*)", text)
    common = [compiler, "-std=c++20", f"-I{SOURCE.parents[2]}/include"]
    # The headers are compiled once.
    includes.write_text("".join(re.findall(r"#include .*\n", text)), encoding="utf-8")
    subprocess.run([*common, includes, "-o", f"{includes}.gch"], check=True)
    wrong = 0
    for number, words in mistakes:
        flags = ["-fsyntax-only", "-include", str(includes), f"-DMISTAKE={number}"]
        output = subprocess.run([*common, *flags, SOURCE], capture_output=True, text=True, check=False).stderr
        errors = [line for line in output.splitlines() if "error: " in line]
        ok = len(errors) == 1 and words in errors[0]
        print(f"{'ok' if ok else 'WRONG':6}{words} ({len(output.splitlines())} lines)")
        if not ok:
            print(output)
            wrong += 1
    return int(wrong > 0 or not mistakes)


if __name__ == "__main__":
    sys.exit(main())
