"""Finds where a table starts: in which sheet, with which separator, under which titles, and with what header."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import median_high
from typing import NamedTuple

from csnc.base.diagnostics import ProblemError, listing
from csnc.tables.numbers import is_number
from csnc.tables.sheet import Rows, Sheet, width_of

PAIRS = [("1", "0"), ("yes", "no"), ("true", "false"), ("y", "n"), ("t", "f")]
TRUTH = {word: word == pair[0] for pair in PAIRS for word in pair}
NOT_A_VALUE = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null")


class Start(NamedTuple):
    sheet: Sheet
    row: int
    headings: list[str]
    has_header: bool


def heading_key(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def find_start(file: str, sheets: Sequence[Sheet], names: Sequence[str] = (), header: bool | None = True) -> Start:
    """The sheet and row that have most of the names, or else the first row that is no title."""
    wanted = set(map(heading_key, names))
    tops = {sheet: _top(sheet, wanted, header) for sheet in sheets if any(map(width_of, sheet.opening))}
    if not tops:
        raise ProblemError("the table is empty", file)
    sheet = max(tops, key=lambda sheet: tops[sheet][0])
    merit, top = tops[sheet]
    tied = [other.name for other in tops if tops[other][0][0] == merit[0] >= len(wanted)]
    if sheet.name and len(tied) > 1:
        advice = f'keep only one, or choose in csv() or matrix(), as with sheet = "{sheet.name}"'
        raise ProblemError(f"the table could be any of the sheets {listing(tied)}", sheet.file, advice)
    headings = [cell.strip() for cell in sheet.opening[top]]
    rows = [row for row in sheet.opening[top + 1 :] if width_of(row)]
    if header is not False and _lacks_corner(sheet, len(headings), rows, wanted, header):
        return Start(sheet, top, ["", *headings], True)
    if header is None:
        header = _is_header([headings, *([cell.strip() for cell in row] for row in rows)])
    if wanted and sheet.separator:
        headings = headings[: width_of(headings)]  # A cell past the last heading may be a split one.
    return Start(sheet, top, headings if header else [""] * len(headings), header)


def _top(sheet: Sheet, wanted: set[str], header: bool | None) -> tuple[tuple[int, ...], int]:
    """How well the sheet fits, and its top row."""
    widths = list(map(width_of, sheet.opening))
    filled, split = [row for row, width in enumerate(widths) if width], [width for width in widths if width > 1]
    if wanted:
        counts = [len(wanted.intersection(map(heading_key, cells))) for cells in sheet.opening]
        # A title may be one of the names, but it is a lone cell, and often has a gap under it.
        top = max(filled, key=lambda row: (counts[row], widths[row] > 1, row + 1 in filled))
        return (counts[top], widths[top] > 1, -top, widths[top], sheet.separator == ","), top
    is_grid = 2 * len(split) >= len(filled)
    usual = median_high(split) if is_grid or (header and split) else 1
    # A title is short, where a row of data at least has its separators.
    top = next(r for r in filled if 2 * widths[r] > usual or (not header and _is_data(sheet.opening[r], usual)))
    return (is_grid, not is_grid and sheet.separator == ","), top


def _is_data(row: Sequence[str], width: int) -> bool:
    return len(row) >= width and all(len(key) < 2 or key in TRUTH or is_number(key) for key in map(heading_key, row))


def _lacks_corner(sheet: Sheet, width: int, rows: Rows, wanted: set[str], header: bool | None) -> bool:
    """Whether the header is one cell short because the rows have names, as R's write.table saves them."""
    if set(map(width_of, rows)) != {width + 1} or len({row[0] for row in rows}) < len(rows):
        return False
    # A forgotten heading has the same shape, and so has an unquoted decimal comma.
    is_split = sheet.separator == "," and any(re.search(r",-?\d+,\d*[2-9]", ",".join(row)) for row in rows)
    return sheet.quoted and not is_split if wanted else sheet.quoted or bool(header) or not is_split


def _is_header(rows: Rows) -> bool:
    """Whether the first row is unlike the rest. A tie means a header."""
    columns = list(zip_longest(*rows, fillvalue=""))
    if _is_series(rows[0]) and 2 * sum(map(_is_series, rows[1:])) < len(rows) - 1:
        recurs = [cells[0] in cells[1:] for cells in columns if cells[0].isdecimal()]
        if 2 * sum(recurs) < len(recurs):
            return True
    return sum(_vote(*map(str.casefold, cells)) for cells in columns) >= 0


def _is_series(row: Sequence[str]) -> bool:
    """Whether its whole numbers are years in order, or four or more in even steps, which is seldom chance."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) <= 4]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if not steps or min(steps) <= 0 <= max(steps) or len(numbers) < sum(map(is_number, row)):
        return False
    return all(1800 <= number <= 2100 for number in numbers) or (len(numbers) >= 4 and len(steps) == 1)


def _vote(first: str, *below: str) -> int:
    """Above 0 if the first cell is a heading, and below 0 if it is like the cells under it."""
    others = set(below).difference(NOT_A_VALUE, [first])
    if first in NOT_A_VALUE:
        return 0
    if first in below and (first in TRUTH or not others):
        return -1
    if pair := next((pair for pair in PAIRS if others <= set(pair)), None):  # Tells headings such as y from flags.
        return -1 if first in pair or (first in below and len(others) == 1) else 1
    if 2 * sum(map(is_number, others)) > len(others):
        return -1 if is_number(first) else 2
    return -1 if first in below else int(2 * len(others) <= len(below))
