"""Each row's cluster, as CSV."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import BinaryIO

from csnc.tables.writing import write_csv


def write_labels(
    stream: BinaryIO, rows: Iterable[int], names: Sequence[tuple[str, Iterable[str]]], labels: Iterable[int]
) -> None:
    """`names` has the heading and the cells of each column that names the rows."""
    header = ["row", *(heading for heading, _ in names), "cluster"]
    write_csv(stream, chain([header], zip(rows, *(cells for _, cells in names), labels, strict=True)))
