"""Time g++ on a file with one pass, beside a file that includes adjacency_list.hpp alone. Least of five."""

import os
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).parent
ONE_PASS = (HERE / "one_pass.cpp").read_bytes()
WITH_DRIVER = b'#include "regraft/rewrite/pipeline.hpp"\n' + ONE_PASS
BOOST = b"#include <boost/graph/adjacency_list.hpp>\n"


def seconds(source: bytes, level: str) -> float:
    command = ["g++", "-std=c++20", level, f"-I{HERE.parent}/include", "-xc++", "-c", "-", "-o", os.devnull]
    start = time.perf_counter()
    subprocess.run(command, input=source, check=True)
    return time.perf_counter() - start


def main() -> None:
    print("| Level | adjacency_list.hpp | One pass | Ratio | With pipeline.hpp | Ratio |\n|---|" + "--:|" * 5)
    for level in ("-O0", "-O2"):
        turns = [[seconds(source, level) for source in (BOOST, ONE_PASS, WITH_DRIVER)] for _ in range(5)]
        boost, *ours = map(min, zip(*turns, strict=True))
        print(f"| {level} | {boost:.1f} s |", *(f"{taken:.1f} s | {taken / boost:.1f}× |" for taken in ours))


if __name__ == "__main__":
    main()
