#!/usr/bin/env python3
"""Each mistake in compile_errors.cpp must give one error that names the fix: compile_errors.py [CXX]"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_suffix(".cpp")


def main() -> int:
    compiler = sys.argv[1] if len(sys.argv) > 1 else "g++"
    mistakes = re.findall(r"MISTAKE == (\d+) +// (.*)", SOURCE.read_text(encoding="utf-8"))
    wrong = 0
    for number, words in mistakes:
        flags = ["-std=c++20", "-fsyntax-only", f"-I{SOURCE.parents[2]}/include", f"-DMISTAKE={number}"]
        output = subprocess.run(
            [compiler, *flags, SOURCE], capture_output=True, text=True, check=False
        ).stderr
        errors = [line for line in output.splitlines() if "error: " in line]
        ok = len(errors) == 1 and words in errors[0]
        print(f"{'ok' if ok else 'WRONG':6}{words} ({len(output.splitlines())} lines)")
        if not ok:
            print(output)
            wrong += 1
    return int(wrong > 0 or not mistakes)


if __name__ == "__main__":
    sys.exit(main())
