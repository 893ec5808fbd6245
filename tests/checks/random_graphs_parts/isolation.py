"""Calls functions in a child process, since a model can take a runtime down or hang it."""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

T = TypeVar("T")
MOST_SECONDS = 120


class Crashed(Exception):
    """The child died, or gave no answer in time."""


def serve(line: Connection, callers_end: Connection) -> None:
    callers_end.close()
    with suppress(EOFError):
        while True:
            function, arguments = line.recv()
            try:
                line.send((function(*arguments), None))
            except Exception as error:
                line.send((None, error))


class Child:
    """It serves call after call, which saves loading a runtime for each, and is replaced when it dies."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.line, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=serve, args=(theirs, self.line), daemon=True)
        self.process.start()
        theirs.close()

    def restart(self) -> None:
        self.process.kill()
        self.process.join()
        self.start()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        with suppress(EOFError, ConnectionError):
            self.line.send((function, arguments))
            if self.line.poll(MOST_SECONDS):
                result: T
                result, error = self.line.recv()
                if error:
                    raise error
                return result
        self.restart()
        raise Crashed("the runtime crashes or hangs")
