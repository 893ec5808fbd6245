#!/usr/bin/env python3
"""Compile the code in the README and docs/, and run the complete programs.

The README's first cpp block is a program, and must shrink the shipped model. The tutorial's blocks start with
a comment that names their file; they are built against an installed regraft, and its tests must pass. On any
other page the cpp blocks, joined, must compile. The list of passes must be the command's own, and the
listed attribute keys must exist.
CXX names the compiler.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODEL = ROOT / "examples/models/tiny_vit.onnx"
COMPILE = [os.environ.get("CXX", "g++"), "-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
if "clang" in COMPILE[0]:
    COMPILE += ["-fno-relaxed-template-template-args", "-Wno-deprecated"]  # as in .cmake/dependencies.cmake


def run(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    return done.stdout


def blocks(page: Path, language: str = "cpp") -> list[str]:
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def nodes_in(tool: Path, model: Path) -> int:
    return int(re.findall(r"^total +(\d+)", run(tool, model), re.MULTILINE)[0])


def check_program(program: Path, tool: Path) -> None:
    result = program.with_suffix(".onnx")
    run(program, MODEL, result)
    if nodes_in(tool, result) >= nodes_in(tool, MODEL):
        sys.exit(f"{program.name} did not shrink the model")


def check_readme(scratch: Path, tool: Path) -> None:
    (scratch / "readme.cpp").write_text(blocks(ROOT / "README.md")[0], encoding="utf-8")
    run(*COMPILE, scratch / "readme.cpp", "-o", scratch / "readme")
    check_program(scratch / "readme", tool)


def check_tutorial(scratch: Path, tool: Path) -> None:
    project, page = scratch / "tutorial", ROOT / "docs/tutorial.md"
    project.mkdir()
    for block in blocks(page) + blocks(page, "cmake"):
        (project / block.split()[1]).write_text(block, encoding="utf-8")
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        scratch / "library",
        "-DREGRAFT_BUILD_TESTS=0",
        "-DREGRAFT_BUILD_EXAMPLES=0",
    )
    run("cmake", "--install", scratch / "library", "--prefix", scratch / "prefix")
    run("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={scratch}/prefix")
    run("cmake", "--build", project / "build")
    run(project / "build/pass_test")
    check_program(project / "build/convert", tool)


def check_keys(scratch: Path) -> None:
    headers = "".join(
        path.read_text("utf-8") for path in (ROOT / "include/regraft/dialects/onnx/ops").iterdir()
    )
    tags = {name: tag for tag, name in re.findall(r'^struct (\w+)\s*:[^"{]*"(\w+)"', headers, re.MULTILINE)}
    rows = re.findall(
        r"^\| (\w+) \| \d.* \| ([^|]*) \|$", (ROOT / "docs/ops.md").read_text("utf-8"), re.MULTILINE
    )
    keys = [f"{tags[op]}::{key}" for op, listed in rows for key in listed.split(", ") if key.strip()]
    lines = [f"static_assert(!regraft::onnx_ops::{key}.name.empty());" for key in keys]
    (scratch / "keys.cpp").write_text(
        "\n".join(["#include <regraft/dialects/onnx/ops.hpp>", *lines]), "utf-8"
    )
    run(*COMPILE, "-fsyntax-only", scratch / "keys.cpp")


def check_pages(scratch: Path, tool: Path) -> None:
    check_keys(scratch)
    for page in sorted((ROOT / "docs").glob("*.md")):
        if page.name != "tutorial.md" and blocks(page):
            source = scratch / f"{page.stem}.cpp"
            source.write_text("\n".join(blocks(page)), encoding="utf-8")
            run(*COMPILE, "-fsyntax-only", "-Wno-unused-const-variable", source)  # patterns are only shown
    listed = {line.split()[1] for line in run(tool, "--list-passes").splitlines()}
    page_text = (ROOT / "docs/passes.md").read_text(encoding="utf-8")
    described = set(re.findall(r"^\| `(\w+)`", page_text, re.MULTILINE))
    families = {name for name in listed if name.startswith("lower_")}
    if listed - families != described:
        sys.exit(f"docs/passes.md and --list-passes differ in {sorted((listed - families) ^ described)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path)
    parser.add_argument("--only", choices=["pages", "readme", "tutorial"])
    args = parser.parse_args()
    for name, check in {"pages": check_pages, "readme": check_readme, "tutorial": check_tutorial}.items():
        if args.only in (None, name):
            with tempfile.TemporaryDirectory() as scratch:
                check(Path(scratch), args.tool.resolve())
            print(f"ok    {name}", flush=True)


if __name__ == "__main__":
    main()
