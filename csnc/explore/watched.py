"""A problem's file, compiled again whenever it or one of its tables is saved."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Lock
from time import sleep
from typing import NamedTuple

from csnc.api.problem import Problem
from csnc.base.diagnostics import Diagnostic, ProblemError

SETTLE_SECONDS = 0.05  # An editor may empty a file or move it away, and then write it.
MOST_BESIDE = 1000  # Files of a folder that are watched while there is an error.

Stamps = dict[Path, tuple[int, ...] | None]


class Compiled(NamedTuple):
    """The last problem that compiled, and what is wrong with the file if that is no longer it."""

    problem: Problem
    error: Diagnostic | None = None


class WatchedFile:
    """Every page shares one. Making it raises the file's error, if it has one."""

    def __init__(self, path: Path, load: Callable[[], Problem]) -> None:
        self.path, self._load, self._lock = path, load, Lock()
        before = _stamps([path])
        self._compiled = Compiled(load())
        self._stamps = _stamps(self._paths()) | before

    def latest(self) -> Compiled:
        """The same object for as long as nothing is saved."""
        with self._lock:
            if _stamps(self._stamps) != self._stamps:
                self._compile()
            return self._compiled

    def _compile(self) -> None:
        sleep(SETTLE_SECONDS)
        before = _stamps(self._stamps)  # What is saved during the compiling must count as a change.
        try:
            self._compiled = Compiled(self._load())
        except ProblemError as error:
            self._compiled = Compiled(self._compiled.problem, error.diagnostic)
        self._stamps = {path: before.get(path, stamp) for path, stamp in _stamps(self._paths()).items()}

    def _paths(self) -> set[Path]:
        """The cure for an error may be in a table that was never read, or that is not there yet."""
        paths = {self.path, *self._compiled.problem.inputs.paths}
        for folder in {path.parent for path in paths} if self._compiled.error else ():
            with suppress(OSError):
                paths |= {folder, *islice(folder.iterdir(), MOST_BESIDE)}
        return paths


def _stamps(paths: Iterable[Path]) -> Stamps:
    stamps: Stamps = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_ino, status.st_size, status.st_mtime_ns
    return stamps
