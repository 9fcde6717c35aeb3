"""Splits a table's text into rows and cells. Problems' tables and `csnc cluster` are both read this way."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import plural
from csnc.base.index import Index
from csnc.language.cells import AmbiguousCell, read_cells

SEPARATORS = ",;\t"
HEADER_ROWS = 100  # How far down the header may be.
OPENING = 1 << 22  # And how many characters.
BLOCK = 1024
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def heading_key(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def width_of(row: Sequence[str]) -> int:
    """The row's length without its trailing blanks."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


class Cells:
    """A column of trimmed cells, as its distinct `texts` and the number of each row's text."""

    def __init__(self, cells: list[str]) -> None:
        # Hashing here and matching in numpy stays linear, where one large dict would outgrow the cache.
        first = Index([np.fromiter(map(hash, cells), np.int64, len(cells))]).first
        texts, own = np.array(cells, object), np.arange(len(cells))
        is_first = (first == own) | (texts != texts[first])
        self.texts: list[str] = texts[is_first].tolist()
        self.codes: Ints = (is_first.cumsum() - 1)[np.where(is_first, own, first)]
        self.blank: Bools = (texts[is_first] == "")[self.codes]

    def equals(self, text: str) -> Bools:
        equal: Bools = self.codes == (self.texts.index(text) if text in self.texts else -1)
        return equal


@dataclass
class Body:
    """The rows under a header, by column, and each row's number in the file."""

    columns: list[Cells]
    rows: Ints
    separator: str


def _ends_in_totals(body: Body) -> bool:
    """Whether the last row says that it is a total, and one of its cells is."""
    if len(body.rows) < 3 or not any(TOTAL.fullmatch(column.texts[column.codes[-1]]) for column in body.columns):
        return False
    for column in body.columns:
        with suppress(AmbiguousCell):
            (atoms,) = read_cells([column.texts], body.separator)
            numbers = np.array([0 if isinstance(atom, str) else atom for atom in atoms])[column.codes]
            if numbers[-1] and np.isclose(numbers[:-1].sum(), numbers[-1], rtol=1e-3):
                return True
    return False


class Sheet(ABC):
    """A table's text. Each reader finds its own header, and says where its errors point."""

    text: str

    @abstractmethod
    def mistake(self, message: str, *notes: str) -> Exception:
        """The message continues a sentence that starts with the file."""

    @abstractmethod
    def afford(self, cells: int) -> None:
        """Raises an error if this many cells are past the limit."""

    @cached_property
    def opening(self) -> dict[str, list[list[str]]]:
        """The first rows under each separator, as far as they can be read with it."""
        lines = list(islice(io.StringIO(self.text[:OPENING]), HEADER_ROWS))
        rows: dict[str, list[list[str]]] = {separator: [] for separator in SEPARATORS}
        for separator, found in rows.items():
            with suppress(csv.Error):
                found.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return rows

    def _rows_after(self, separator: str, header_row: int) -> Iterator[list[str]]:
        """Read strictly, so that a stray quote cannot swallow rows. Spaces after a closing quote are no fault."""
        lines = io.StringIO(re.sub(f'" +(?=[{separator}\\n]|$)', '"', self.text))
        options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
        number = len(list(islice(csv.reader(lines, **options), header_row + 1)))
        try:
            for row in csv.reader(lines, strict=True, **options):
                number += 1
                yield row
        except csv.Error:
            raise self.mistake(
                f"has a quote in row {number + 1} that is never closed, or has text after it",
                "a quote inside a quoted cell is doubled",
                f"the limit for a cell is {csv.field_size_limit():,} characters",
            ) from None

    def guess_separator(self) -> tuple[str, list[int]]:
        """For a table whose column names are not known: the separator, and the width of each opening row."""
        # Commas come last, since decimal commas and titles also split rows.
        splits = {separator: [width_of(row) for row in self.opening[separator]] for separator in "\t;,"}
        separator = next((s for s, w in splits.items() if 2 * sum(n > 1 for n in w) >= sum(map(bool, w)) > 0), ",")
        return separator, splits[separator]

    def read_body(self, separator: str, header_row: int, width: int, *, whole: bool = False) -> Body:
        """With `whole`, the top row may be data: it is kept, and no row may have fewer cells than it fills."""
        top, above = ("top row", header_row - 1) if whole else ("header", header_row)
        least = width_of(self.opening[separator][header_row]) * whole
        rows = self._rows_after(separator, above)
        cells: list[list[str]] = [[] for _ in range(width)]
        first = above + 2
        while block := list(islice(rows, BLOCK)):
            for number, row in enumerate(block if set(map(len, block)) != {width} else (), first):
                if width_of(row) > width:
                    raise self.mistake(
                        f"has {width_of(row)} cells in row {number}, but its {top}, row {header_row + 1}, has {width}",
                        f"give every column a heading, and put quotes around a cell that contains {separator!r}",
                        "a decimal comma needs them too" * (separator == ","),
                        f"if row {header_row + 1} is a title, delete it",
                    )
                if len(row) < least and width_of(row):
                    raise self.mistake(
                        f"has {plural(len(row), 'cell')} in row {number}, but its {top} has {least}",
                        "write ? for an unknown cell, and delete any row that is not data",
                    )
                row[:] = (row + [""] * width)[:width]
            for column, more in zip(cells, zip(*block, strict=True), strict=True):
                column += map(str.strip, more)
            first += len(block)
            self.afford((first - above - 2) * width)
        columns = [Cells(cells.pop(0)) for _ in range(width)]
        filled = ~np.logical_and.reduce([column.blank for column in columns])
        for kept in columns:
            kept.codes, kept.blank = kept.codes[filled], kept.blank[filled]
        body = Body(columns, np.arange(above + 2, first)[filled], separator)
        if _ends_in_totals(body):
            raise self.mistake(
                f"ends with totals, in row {body.rows[-1]}, which would be read as data", "delete that row"
            )
        return body

    def values(self, body: Body, positions: Sequence[int]) -> list[list[float | str]]:
        """The number or symbol for each of these columns' distinct texts."""
        columns = [body.columns[position] for position in positions]
        try:
            return read_cells([column.texts for column in columns], body.separator, (c.texts for c in body.columns))
        except AmbiguousCell as error:
            column = next(column for column in columns if error.cell in column.texts)
            row = body.rows[column.equals(error.cell).argmax()]
            raise self.mistake(
                f"is ambiguous in row {row}: '{error.cell}' {error.message}",
                "save the numbers with one decimal mark throughout, and no thousands separator",
            ) from None
