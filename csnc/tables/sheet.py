"""A grid of cells as text, and the ways that a CSV file's text splits into one."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from csnc.base.diagnostics import ProblemError
from csnc.base.text import tidy

HEADER_ROWS = 100  # How far down the header may be: more than any title, and quick to split every way.
OPENING = 1 << 22  # And how many characters, for a file with very long lines.
LINE = re.compile(r".*\n|.+")
R_HEADER = re.compile(r'"[^"\n]*"( "[^"\n]*")+\n')  # R's write.table puts spaces between quoted names.
FORMULA_START = re.compile(r"[' ]*[-=+@\t\r\n]")  # In CSV, such text is written after one more apostrophe.
ESCAPED = re.compile(f"'(?={FORMULA_START.pattern})")

Rows = Sequence[Sequence[str]]


@dataclass(eq=False)
class Sheet:
    """`opening` is the first of the `rows`. `typed` are decimals that came as numbers, and `faults` have no value."""

    file: str
    opening: Rows
    rows: Callable[[int], Iterator[Sequence[str]]]  # From a given row on.
    separator: str = ""
    quoted: bool = False  # Whether its very first cell is.
    name: str = ""
    typed: Collection[str] = ()
    faults: Collection[str] = ()

    def mistake(self, message: str, *notes: str) -> ProblemError:
        return ProblemError(f"the table {message}", self.file, self.name and f"in the sheet '{self.name}'", *notes)


def width_of(row: Sequence[str]) -> int:
    """The row's length without its trailing blanks."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


def split_text(file: str, text: str) -> list[Sheet]:
    """A sheet for each separator. Commas come last, since decimal commas and titles also split rows."""
    text, sheets = tidy(text), []
    lines = [line[0] for line in islice(LINE.finditer(text, 0, OPENING), HEADER_ROWS)]
    separators = " " if R_HEADER.match(text) else "\t;,"
    for separator in separators:
        opening: list[list[str]] = []
        with suppress(csv.Error):
            opening.extend(csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "))
        sheets.append(Sheet(file, opening, partial(_rows, file, text, separator), separator, text.startswith('"')))
    return sheets


def _rows(file: str, text: str, separator: str, first: int) -> Iterator[list[str]]:
    """Read strictly, so that a stray quote cannot swallow rows. Spaces after a closing quote are no fault."""
    lines = io.StringIO(re.sub(f'" +(?=[{separator}\\n]|$)', '"', text))
    reader = partial(csv.reader, lines, delimiter=separator, skipinitialspace=separator != " ")
    has_escapes = bool(ESCAPED.search(text))
    number = len(list(islice(reader(), first)))
    try:
        for row in reader(strict=True):
            number += 1
            yield [cell[1:] if ESCAPED.match(cell) else cell for cell in row] if has_escapes else row
    except csv.Error:
        message = f"the table has a quote in row {number + 1} that is never closed, or has text after it"
        limit = f"the limit for a cell is {csv.field_size_limit():,} characters"
        raise ProblemError(message, file, "a quote inside a quoted cell is doubled", limit) from None
