"""Writes a file whole or not at all, and never over an input."""

import errno
import io
import os
import secrets
import shutil
import signal
import stat
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Self, TextIO

from csnc.base.diagnostics import ProblemError

ENDING_SIGNALS = [member for member in signal.Signals if member.name in ("SIGTERM", "SIGHUP")]


class Inputs:
    """The files that something was read from. Make it as they are read, before the current folder can change.

    Each is known by its path, which outlasts an editor's saving it anew, and by a stamp, which outlasts a renaming
    and is all that standard input has.
    """

    def __init__(self, *files: str | PathLike[str] | BinaryIO) -> None:
        self.paths: set[Path] = set()
        self.stamps: set[tuple[int, ...]] = set()
        for file in files:
            with suppress(OSError, ValueError, AttributeError):  # A stream in memory has no file behind it.
                if isinstance(file, str | PathLike):
                    name, status = os.fspath(file), os.stat(file)
                else:
                    name, status = str(getattr(file, "name", "")), os.fstat(file.fileno())
                self.stamps.add(_stamp(status))
                if os.path.samestat(status, os.stat(name)):  # A stream's name may no longer lead to it.
                    self.paths.add(Path(name).resolve())

    def along_with(self, *files: Path) -> Self:
        both = type(self)(*files)
        both.stamps |= self.stamps
        both.paths |= self.paths
        return both

    def protect(self, path: Path) -> None:
        if path in self or Path(os.path.realpath(path)) in self:  # The second drops steps such as absent/..
            message = "the output would replace the table or problem that it comes from"
            raise ProblemError(message, str(path), "give it another name")

    def __contains__(self, path: Path) -> bool:
        if not path.is_file():  # Writing to a terminal or a pipe destroys nothing.
            return False
        return _stamp(path.stat()) in self.stamps or any(own.exists() and own.samefile(path) for own in self.paths)


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """The inode alone would not do: a new file may be given that of a deleted one."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def format_of(path: Path, formats: Collection[str]) -> str:
    if (suffix := path.suffix.lower()) not in formats:
        raise ProblemError("the extension names no format that can be written", str(path), f"use {', '.join(formats)}")
    return suffix


def check_output(path: Path, inputs: Inputs) -> None:
    """Refuses what `whole_file` would. Call it before long work, so that the refusal does not wait."""
    if "\0" in str(path):
        raise ProblemError("cannot write the file: its name has a null character", str(path))
    with _reported(path):
        target = Path(os.path.realpath(path))
        inputs.protect(path)
        if path.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if _is_stream(path):
            return
        # Renaming a draft needs only the folder's permission, so it would override the file's.
        if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "it is read-only")
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, "its folder does not exist")
        if not os.access(target.parent, os.W_OK):
            raise OSError(errno.EACCES, "its folder is read-only")


@contextmanager
def whole_file(path: Path, inputs: Inputs) -> Iterator[BinaryIO]:
    """What is written reaches `path` only if the block ends without an error."""
    check_output(path, inputs)
    with _reported(path), (_sent if _is_stream(path) else _replaced)(path) as stream:
        yield stream


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ProblemError(f"cannot write the file: {error.strerror or error}", str(path)) from None


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or a file that the process holds open."""
    try:
        return not stat.S_ISREG(path.stat().st_mode) or _descriptor(path) is not None
    except FileNotFoundError:
        return False


def _descriptor(path: Path) -> int | None:
    """The number that a name such as /dev/stdout or /dev/fd/3 stands for."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None


@contextmanager
def _sent(path: Path) -> Iterator[BinaryIO]:
    """Some writers seek, which a pipe cannot, so the draft is a nameless file."""
    descriptor = _descriptor(path)  # Opening it anew would wipe what a redirected standard output holds.
    with open(path if descriptor is None else os.dup(descriptor), "wb") as stream, tempfile.TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        sys.stdout.flush()
        shutil.copyfileobj(draft, stream)


@contextmanager
def _replaced(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()
    draft = target.with_name(f".csnc-{secrets.token_hex(8)}")
    with _unwinding_on_signals():
        try:
            with draft.open("xb") as stream:  # Windows can neither rename nor unlink it until it is closed.
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A signal that would end the process at once lets the block clean up, and then ends it."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second must not break into the cleaning.
            raise SystemExit(128 + number)

    fatal = []
    if threading.current_thread() is threading.main_thread():  # No other may set a handler.
        fatal = [number for number in ENDING_SIGNALS if signal.getsignal(number) is signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def as_text(stream: BinaryIO) -> Iterator[TextIO]:
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    try:
        yield text
    finally:
        text.detach()
