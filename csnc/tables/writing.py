"""Writes rows as CSV or as a workbook, so that a spreadsheet runs none of their text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, NamedTuple

from csnc.base.diagnostics import ProblemError, display_width
from csnc.base.output import as_text
from csnc.tables.numbers import PLAIN
from csnc.tables.sheet import FORMULA_START

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT, LONGEST_TITLE = 1_048_576, 16_384, 32_767, 31  # Excel's limits.
LONGEST_NUMBER = 10**15  # A spreadsheet would round a longer whole number, so that goes in as text.
WIDEST_COLUMN = 80  # Characters, so that one long cell leaves its neighbours on the screen.
MEASURED_ROWS = 200  # Enough to choose a column's width by.

Cell = str | float  # "" is a blank.


class Page(NamedTuple):
    """A sheet to write. Its first row is its header."""

    title: str
    rows: Sequence[Sequence[Cell]]


def write_csv(stream: BinaryIO, rows: Iterable[Iterable[Cell]]) -> None:
    with as_text(stream) as text:
        csv.writer(text).writerows(map(_escaped, row) for row in rows)


def _escaped(cell: Cell) -> Cell:
    """A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(cell, str) and FORMULA_START.match(cell) and not (cell[0] == "-" and PLAIN.fullmatch(cell)):
        return f"'{cell}"
    return cell


def write_workbook(stream: BinaryIO, pages: Iterable[Page]) -> None:
    from xlsxwriter import Workbook

    draft = io.BytesIO()  # xlsxwriter would hide a full disk's error in one of its own.
    book = Workbook(draft, {"in_memory": True})
    text, heading = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
    bold = book.add_format({"bold": True, "align": "left"})
    for title, rows in pages:
        if len(rows) > MOST_ROWS:
            message = f"'{title}' has {len(rows):,} rows, and the limit for a sheet is {MOST_ROWS:,}"
            raise ProblemError(message, None, "write it as .csv or .json")
        sheet = book.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        for column, cells in enumerate(zip(*rows[:MEASURED_ROWS], strict=True)):
            sheet.set_column(column, column, min(WIDEST_COLUMN, 2 + max(display_width(str(cell)) for cell in cells)))
        for row, own in enumerate(rows):
            for column, cell in enumerate(own):
                if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < LONGEST_NUMBER):
                    sheet.write_number(row, column, cell, None if row else bold)
                elif cell != "":
                    _write_text(sheet, row, column, str(cell), text if row else heading)
    book.close()
    stream.write(draft.getbuffer())


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > LONGEST_TEXT:
        message = f"'{text[:20]}...' has {len(text):,} characters, and the limit for a cell is {LONGEST_TEXT:,}"
        raise ProblemError(message, None, "write it as .csv or .json")
    if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter takes such a string for its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
