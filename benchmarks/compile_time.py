"""Time g++ on a file with one pass, beside a file that includes adjacency_list.hpp alone. Least of five."""

import os
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).parent
SOURCES = [(HERE / "one_pass.cpp").read_bytes(), b"#include <boost/graph/adjacency_list.hpp>\n"]


def seconds(source: bytes, level: str) -> float:
    command = ["g++", "-std=c++20", level, f"-I{HERE.parent}/include", "-xc++", "-c", "-", "-o", os.devnull]
    start = time.perf_counter()
    subprocess.run(command, input=source, check=True)
    return time.perf_counter() - start


def main() -> None:
    print("| Level | One pass | adjacency_list.hpp | Ratio |\n|---|--:|--:|--:|")
    for level in ("-O0", "-O2"):
        turns = [[seconds(source, level) for source in SOURCES] for _ in range(5)]
        ours, boost = map(min, zip(*turns, strict=True))
        print(f"| {level} | {ours:.1f} s | {boost:.1f} s | {ours / boost:.1f}× |")


if __name__ == "__main__":
    main()
