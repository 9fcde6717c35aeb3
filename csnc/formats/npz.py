"""The weight matrix as numpy arrays."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from csnc.base.diagnostics import ProblemError
from csnc.base.numbers import Numbers
from csnc.formats.builder import GraphBuilder
from csnc.formats.names import declare_labels
from csnc.language.scope import HIDDEN
from csnc.lower.matrix import Matrix

VERSION = 1
KINDS = {"row": "iu", "col": "iu", "weight": "iuf", "bias": "iuf", "offset": "iuf", "units": "U", "visible": "iu"}


def write_npz(stream: BinaryIO, matrix: Matrix, units: Sequence[str], visible: int) -> None:
    row, col, weight = matrix.pairs()
    names = np.array(units, str)
    np.savez(
        stream,
        version=VERSION,
        row=row,
        col=col,
        weight=weight,
        bias=matrix.biases,
        offset=matrix.offset,
        units=names,
        visible=visible,
    )


def read_npz(builder: GraphBuilder, stream: BinaryIO) -> None:
    def damaged(reason: str) -> ProblemError:
        return ProblemError(f"this is not a csnc .npz file: {reason}", builder.name)

    seekable = stream if stream.seekable() else io.BytesIO(stream.read())
    try:
        with np.lib.npyio.NpzFile(seekable) as saved:
            assert saved.zip
            builder.afford("weights", sum(entry.file_size for entry in saved.zip.infolist()) / 64)
            if broken := saved.zip.testzip():  # numpy may stop reading before a member's checksum.
                raise damaged(f"'{broken}' is damaged")
            arrays = {name: np.asarray(saved[name]) for name in [*KINDS, "version"] if name in saved}
    except ProblemError:
        raise
    except (
        ValueError,
        EOFError,
        RuntimeError,
        SyntaxError,
        tokenize.TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise damaged(str(error)) from None
    if (version := arrays.get("version", np.array(VERSION)).tolist()) != VERSION:
        raise ProblemError(f"this file has format version {version}, and this csnc reads {VERSION}", builder.name)
    for name, kinds in KINDS.items():
        if (
            name not in arrays
            or arrays[name].dtype.kind not in kinds
            or arrays[name].ndim != (name not in ("offset", "visible"))
        ):
            raise damaged(f"'{name}' is missing, or is of the wrong type or shape")
    row, col, weight, bias, offset, units, visible = (arrays[name] for name in KINDS)
    if not (len(row) == len(col) == len(weight) and len(bias) == len(units)):
        raise damaged("its arrays differ in length")
    if not all(((index >= 0) & (index < len(units))).all() for index in (row, col)):
        raise damaged("a weight names a unit that is not there")
    if visible != np.count_nonzero(~np.strings.startswith(units, HIDDEN)):
        raise damaged(f"'visible' must count the units whose names do not start with {HIDDEN}")
    declare_labels(builder, units.tolist())
    weights, biases, constant = map(Numbers.given, (weight, bias, offset[None]))
    builder.quadratic(row.astype(np.int64), col.astype(np.int64), weights, biases, constant)
