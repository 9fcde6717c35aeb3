"""Each row's cluster, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from csnc.base.output import as_text

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_labels(
    stream: BinaryIO, rows: Iterable[int], names: Sequence[tuple[str, Iterable[str]]], labels: Iterable[int]
) -> None:
    """`names` has the heading and the cells of each column that names the rows."""
    with as_text(stream) as text:
        writer = csv.writer(text)
        writer.writerow(["row", *(_as_text(heading) for heading, _ in names), "cluster"])
        writer.writerows(zip(rows, *(map(_as_text, cells) for _, cells in names), labels, strict=True))


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
