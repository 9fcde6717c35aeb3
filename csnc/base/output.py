"""Writes a file whole or not at all."""

import io
import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from csnc.base.diagnostics import ProblemError


def format_of(path: Path, formats: Collection[str]) -> str:
    if (suffix := path.suffix.lower()) not in formats:
        raise ProblemError("the extension names no format that can be written", str(path), f"use {', '.join(formats)}")
    return suffix


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path` only if the block ends without an error."""
    target = path.resolve()
    draft = target.with_name(f".csnc-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as stream:
            try:
                if target.is_file():
                    shutil.copymode(target, draft)
                yield stream
                stream.close()
                os.replace(draft, target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise ProblemError(f"cannot write the file: {error.strerror}", str(path)) from None


@contextmanager
def as_text(stream: BinaryIO) -> Iterator[TextIO]:
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    try:
        yield text
    finally:
        text.detach()
