"""Runs the command in a scratch folder, for the scripts that test it."""

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import onnx

HEADER = '<ir_version: 10, opset_import: ["" : 17]>\n'
CAPS = {resource.RLIMIT_AS: 256 << 20, resource.RLIMIT_CPU: 5, resource.RLIMIT_CORE: 0}


class CommandCase(unittest.TestCase):
    tool: Path

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="regraft files ")))

    def put(self, name: str, content: str | bytes | onnx.ModelProto) -> str:
        if isinstance(content, onnx.ModelProto):
            content = content.SerializeToString()
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def call(
        self, *words: str, room: int = 1 << 30, fatal: bool = False, locale: str = "C"
    ) -> subprocess.CompletedProcess[str]:
        """Under `CAPS`. A write that takes a file past `room` fails, or if `fatal` kills the command."""

        def limit() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
            for kind, most in {**CAPS, resource.RLIMIT_FSIZE: room}.items():
                resource.setrlimit(kind, (most, most))

        return subprocess.run(
            [self.tool, *words],
            cwd=self.folder,
            env={**os.environ, "LC_ALL": locale},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            preexec_fn=limit,
        )

    def ok(self, *words: str, locale: str = "C") -> None:
        done = self.call(*words, locale=locale)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def converted(self, *words: str, locale: str = "C") -> bytes:
        self.ok(*words, "-o", "out.onnx", locale=locale)
        return (self.folder / "out.onnx").read_bytes()

    def refused(self, cause: str, *words: str, output: str = "out.onnx", room: int = 1 << 30) -> None:
        with self.subTest(cause=cause, words=words):
            before = self.contents()
            done = self.call(*words, "-o", output, room=room)
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)
            self.assertRegex(done.stderr, cause)
            self.assertTrue(self.contents() == before, "a file has changed")


def main(description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tool", required=True, type=Path, help="the command")
    args, rest = parser.parse_known_args()
    CommandCase.tool = args.tool.resolve()
    unittest.main(argv=[sys.argv[0], *rest])
