"""Reads users' text files."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.base.limits import Limits


@contextmanager
def opened(path: str | PathLike[str] | BinaryIO) -> Iterator[BinaryIO]:
    """A stream is passed through, and left open."""
    if not isinstance(path, str | PathLike):
        yield path
        return
    if "\0" in str(path):
        raise ProblemError("cannot read the file: its name has a null character", str(path))
    try:
        with open(path, "rb") as stream:
            yield stream
    except OSError as error:
        raise ProblemError(f"cannot read the file: {error.strerror}", str(path)) from None


def read_text(path: Path, limits: Limits) -> str:
    with opened(path) as stream:
        return read_stream(stream, str(path), limits)


def read_bytes(stream: BinaryIO, name: str, limits: Limits) -> bytearray:
    data = bytearray()
    while block := stream.read(1 << 20):
        data += block
        limits.check_file("bytes in a file", len(data), name)
    return data


def read_stream(stream: BinaryIO, name: str, limits: Limits) -> str:
    try:
        text = read_bytes(stream, name, limits).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        readable = tidy(error.object[: error.start].decode())
    else:
        if "\0" not in text:  # UTF-16 without a byte order mark decodes, but into nulls.
            return text
        readable = tidy(text.partition("\0")[0])
    location = Location(Source(name, readable), len(readable), len(readable))
    raise ProblemError("the file is not UTF-8 text", location, "save it as UTF-8")


def tidy(text: str) -> str:
    """One spelling for each character and for the end of a line."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
