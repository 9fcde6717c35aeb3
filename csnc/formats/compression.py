"""Expands .gz, .xz and .bz2 files."""

import zlib
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from csnc.base.diagnostics import ProblemError
from csnc.base.limits import Limits
from csnc.base.text import read_bytes

MODULES = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}


def inner_suffix(name: str) -> str:
    """The extension that names the format: `.lp` for both a.lp and a.lp.gz."""
    path = Path(name.lower())
    return Path(path.stem).suffix if path.suffix in MODULES else path.suffix


def expanded(stream: BinaryIO, name: str, limits: Limits) -> BinaryIO:
    """The size limit is checked a block at a time. A file with any other extension is passed through."""
    if (suffix := Path(name).suffix.lower()) not in MODULES:
        return stream
    from lzma import LZMAError

    try:
        with import_module(MODULES[suffix]).open(stream) as contents:
            return BytesIO(read_bytes(contents, name, limits))
    except EOFError:
        raise ProblemError(f"the {suffix} data ends too soon", name, "is the file cut short?") from None
    except (OSError, LZMAError, zlib.error) as error:
        raise ProblemError(f"the file is damaged, or is not {suffix} data", name, str(error)) from None
