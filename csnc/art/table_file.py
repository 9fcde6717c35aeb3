"""Reads a table whose columns nobody has named: finds its separator, any title, and whether it has a header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import ProblemError, listing, suggestion
from csnc.base.limits import Limits
from csnc.base.text import read_text, tidy
from csnc.language.sheet import Body, Cells, Sheet, heading_key, width_of

PAIRS = [("1", "0"), ("yes", "no"), ("true", "false"), ("y", "n"), ("t", "f")]
TRUTH = {word: word == pair[0] for pair in PAIRS for word in pair}
SAMPLE = 1000  # Rows that the first is compared with.
UNKNOWN = ("", "?")
NOT_A_VALUE = (*UNKNOWN, "-", "na", "n/a", "#n/a", "nan", "null")  # Among categories, NA may be North America.


@dataclass(eq=False)
class Column:
    """`codes` has each row's place in `texts`, which are the distinct cells."""

    name: str
    position: int
    texts: list[str]
    codes: Ints


class TableFile(Sheet):
    """`rows` numbers the data's rows as a spreadsheet does. Columns with nothing in them are dropped."""

    def __init__(self, name: str, text: str | None, header: bool | None, limits: Limits) -> None:
        self.name, self.limits = name, limits
        self.text = tidy(read_text(Path(name), limits) if text is None else text)
        separator, widths = self.guess_separator()
        if not any(widths):
            raise self.mistake("is empty")
        usual = Counter(filter(None, widths)).most_common(1)[0][0]
        top = self._top(separator, widths, usual)
        self.titles = sum(map(bool, widths[:top]))
        body = self.read_body(separator, top, len(self.opening[separator][top]), whole=True)
        self.has_header = _has_header(body.columns) if header is None else header
        headings = [column.texts[column.codes[0]] * self.has_header for column in body.columns]
        if self.has_header:
            body.rows = body.rows[1:]
            for cells in body.columns:
                cells.codes, cells.blank = cells.codes[1:], cells.blank[1:]
            again = np.logical_and.reduce([c.equals(h) for c, h in zip(body.columns, headings, strict=True)])
            if again.any() and len(headings) > 1:
                raise self.mistake(f"repeats its header in row {body.rows[again.argmax()]}", "delete that row")
        self._body: Body = body
        if repeated := [heading for heading, times in Counter(headings).items() if heading and times > 1]:
            raise self.mistake(f"has more than one column named '{repeated[0]}'", "give each its own name")
        self.rows, self.width = body.rows, len(headings)
        self.columns = [
            Column(heading or f"column {position + 1}", position, cells.texts, cells.codes)
            for position, (heading, cells) in enumerate(zip(headings, body.columns, strict=True))
            if heading or not cells.blank.all()
        ]
        if self.width == 1 and sum(len(text.split()) > 2 for text in body.columns[0].texts) > 1:
            raise self.mistake("has only one column", "columns are separated by commas, semicolons or tabs")

    def _top(self, separator: str, widths: Sequence[int], usual: int) -> int:
        """The first row that is no title. A title is short, where a row of data at least has its separators."""
        rows = self.opening[separator]
        for row, width in enumerate(widths):
            if width and (2 * width > usual or (len(rows[row]) >= usual and not _is_prose(rows[row]))):
                return row
        raise self.mistake("is empty")

    def mistake(self, message: str, *notes: str) -> ProblemError:
        return ProblemError(f"the table {message}", self.name, *notes)

    def afford(self, cells: int) -> None:
        self.limits.check_file("cells in a table", cells, self.name)

    def values_of(self, columns: Sequence[Column]) -> list[list[float | str]]:
        return self.values(self._body, [column.position for column in columns])

    def select(self, wanted: Sequence[str]) -> list[Column]:
        """Columns by heading or by number from 1. Several may be given at once, with commas."""
        found = []
        for entry in wanted:
            for name in [entry] if self._find(entry) else entry.split(","):
                if not (columns := self._find(name)):
                    names = [column.name for column in self.columns]
                    known = f"it has: {listing(names, 12)}" if self.has_header else f"they are 1 to {self.width}"
                    raise self.mistake(f"has no column '{name}'", suggestion(name, names), known)
                found += columns
        return found

    def _find(self, name: str) -> list[Column]:
        named = [column for column in self.columns if heading_key(column.name) == heading_key(tidy(name))]
        return named or [column for column in self.columns if str(column.position + 1) == name.strip()]


def _is_prose(row: Sequence[str]) -> bool:
    return any(
        len(cell) > 1 and cell.strip().casefold() not in TRUTH and not _is_number(cell) for cell in row[: width_of(row)]
    )


def _is_number(text: str) -> bool:
    return any(map(str.isdigit, text)) and not text.lower().strip("0123456789+-.,e ")


def _has_header(columns: Sequence[Cells]) -> bool:
    """Each column says whether its first cell is like the rest. A tie means a header."""
    votes = 0
    for column in columns:
        first = column.texts[column.codes[0]].casefold()
        if first in NOT_A_VALUE:
            continue
        below = {column.texts[code].casefold() for code in column.codes[1:SAMPLE].tolist()}
        others = below.difference(NOT_A_VALUE, [first])
        pair = next((pair for pair in PAIRS if others <= set(pair)), None)
        if first in below and (first in TRUTH or not others):
            votes -= 1
        elif pair:  # Headings such as y and t are told from flags by what is under them.
            votes += -1 if first in pair or (first in below and len(others) == 1) else 1
        elif 2 * sum(map(_is_number, others)) > len(others):
            votes += -1 if _is_number(first) else 2
        elif first in below:
            votes -= 1
        elif 2 * len(others) < min(len(column.codes), SAMPLE):
            votes += 1
    return votes >= 0
