"""Reads the rows under a sheet's header into columns, and their cells into values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice, product

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import plural
from csnc.base.index import Index
from csnc.base.limits import Limits
from csnc.tables.header import NOT_A_VALUE, Start, heading_key
from csnc.tables.numbers import CURRENCY, NUMBER_START, PLAIN, atom, bare, is_number, marks_shown, usual_mark
from csnc.tables.sheet import width_of

BLOCK = 1024  # Rows turned into columns at once, so that they stay in the cache.
SAMPLE = 1000  # Cells of each column that are searched for the table's decimal mark, to keep that quick.
ROUNDING = 1e-3  # A total may have been added up before its cells were rounded.
TOTAL = re.compile(r"(?:\w++ )?(?:sub-?)?(?:total[es]?|totaal|sum|summe|gesamt)\b:?", re.IGNORECASE)
TOTAL_STEMS = "tota", "sum", "gesamt"  # A table with none of these need not be matched cell by cell.
NO_EVIDENCE = re.compile(r"\d+\.[0-5]?\d?|\d\d?\.\d{4}")  # 9.30, 24.12, 1.1 and 10.2024 may be times, dates or ids.


@dataclass(eq=False)
class TableColumn:
    """`texts` are the distinct trimmed cells. For each of the `rows`, `codes` has its place among them."""

    name: str
    position: int
    texts: list[str]
    codes: Ints
    rows: Ints

    def where(self, text: str) -> Bools:
        equal: Bools = self.codes == (self.texts.index(text) if text in self.texts else -1)
        return equal

    def place_of(self, text: str) -> str:
        return f"row {self.rows[self.where(text).argmax()]}, column '{self.name}'"


def _distinct(cells: list[str]) -> tuple[list[str], Ints]:
    # Hashing here and matching in numpy stays linear, where one large dict would outgrow the cache.
    first = Index([np.fromiter(map(hash, cells), np.int64, len(cells))]).first
    texts, own = np.array(cells, object), np.arange(len(cells))
    is_first = (first == own) | (texts != texts[first])
    return texts[is_first].tolist(), (is_first.cumsum() - 1)[np.where(is_first, own, first)]


class Table:
    """`rows` numbers the data's rows as a spreadsheet does. With `ragged`, a row may leave off its last cells.

    One that `is_plain` has only rows of data, however like totals or a header they look.
    """

    def __init__(self, start: Start, limits: Limits, *, ragged: bool = True, is_plain: bool = False) -> None:
        self.sheet, self.mistake, headings = start.sheet, start.sheet.mistake, start.headings
        first, width = start.row + start.has_header, len(headings)
        least = 0 if ragged else width_of(self.sheet.opening[start.row])
        rows, count = self.sheet.rows(first), 0
        cells: list[list[str]] = [[] for _ in headings]
        while block := list(islice(rows, BLOCK)):
            if set(map(len, block)) != {width}:
                block = [self._fit(row, number, start, least) for number, row in enumerate(block, first + count + 1)]
            for column, more in zip(cells, zip(*block, strict=True), strict=True):
                column += map(str.strip, more)
            count += len(block)
            limits.check_file("cells in a table", count * width, self.sheet.file)
        coded = [_distinct(cells.pop(0)) for _ in headings]
        filled = np.logical_or.reduce([np.fromiter(map(bool, texts), bool)[codes] for texts, codes in coded])
        self.rows = np.flatnonzero(filled) + first + 1
        self.columns = [
            TableColumn(headings[place] or f"column {place + 1}", place, texts, codes[filled], self.rows)
            for place, (texts, codes) in enumerate(coded)
        ]
        if is_plain:
            return
        again = np.logical_and.reduce([column.where(headings[column.position]) for column in self.columns])
        if start.has_header and width > 1 and again.any():
            raise self.mistake(f"repeats its header in row {self.rows[again.argmax()]}", "delete that row")
        self._refuse_totals()

    def _fit(self, row: Sequence[str], number: int, start: Start, least: int) -> list[str]:
        width, top = len(start.headings), "top row" if least else "header"
        if width_of(row) > width:
            raise self.mistake(
                f"has {width_of(row)} cells in row {number}, but its {top}, row {start.row + 1}, has {width}",
                "give every column a heading, and put quotes around a cell that has a separator or a decimal comma",
                f"if row {start.row + 1} is a title, delete it",
            )
        if len(row) < least and width_of(row):
            advice = "write ? for an unknown cell, and delete any row that is not data"
            raise self.mistake(f"has {plural(len(row), 'cell')} in row {number}, but its {top} has {least}", advice)
        return [*row, *[""] * width][:width]

    def named(self, name: str) -> list[TableColumn]:
        return [column for column in self.columns if heading_key(column.name) == heading_key(name)]

    def _refuse_totals(self) -> None:
        """Rows that say they are totals, and in some column add up all the others, or those just above or below."""
        everything = "".join("".join(column.texts) for column in self.columns).casefold()
        if not any(stem in everything for stem in TOTAL_STEMS):
            return
        says = [np.fromiter(map(TOTAL.match, column.texts), bool)[column.codes] for column in self.columns]
        totals = np.logical_or.reduce(says)
        if not totals.any() or (~totals).sum() < 2:
            return
        for column, mark in product(self.columns, ".,"):
            values = (getattr(value, "value", value) for value in (atom(text, mark) for text in column.texts))
            cells = np.array([0 if isinstance(value, str) else float(value) for value in values])[column.codes]
            groups = np.bincount(totals.cumsum(), np.where(totals, 0, cells))
            sums = [groups.sum(), groups[:-1], groups[1:]] if totals.sum() > 1 else [groups.sum()]
            agrees = sum(np.isclose(cells[totals], each, rtol=ROUNDING, atol=0) for each in sums)
            if np.all(agrees) and cells[totals].any():
                row = self.rows[totals.argmax()]
                raise self.mistake(f"has totals, in row {row}, which would be read as data", "delete that row")

    def values(self, column: TableColumn) -> list[float | str]:
        """The number or text that each of the column's `texts` stands for."""
        if fault := min((fault for fault in self.sheet.faults if fault in column.texts), default=""):
            advice = "correct it; a spreadsheet calculates formulas when it opens and saves the file"
            raise self.mistake(f"has no value in {column.place_of(fault)}, but {fault}", advice)
        texts, typed = column.texts, self.sheet.typed
        others = [text for text in filterfalse(str.isdecimal, texts) if text and text not in typed]
        numbers = list(filter(is_number, filter(NUMBER_START.match, others)))
        if len(currencies := list(dict.fromkeys(CURRENCY.findall(" ".join(numbers))))) > 1:
            one, other = (next(cell for cell in numbers if sign in CURRENCY.findall(cell)) for sign in currencies[:2])
            advice = "convert the amounts to one currency, since each is read as a plain number"
            raise self.mistake(f"mixes currencies in {column.place_of(other)}: '{other}' after '{one}'", advice)
        if 2 * (len(others) - len(numbers)) <= len(texts):
            mark = self._decimal_mark(column, numbers)
            return [atom(text, "." if text in typed else mark) for text in texts]
        # Among words, each number speaks for itself, and a cell such as "1,2" is a label.
        marks = {text: "." for text in texts if text.isdecimal() or text in typed}
        for cell in numbers:
            if PLAIN.fullmatch(cell) or bare(cell) != cell:
                marks[cell] = next(iter(marks_shown([cell])), usual_mark(cell, self.sheet.separator))
        return [atom(text, marks[text]) if marks.get(text) else text for text in texts]

    def _decimal_mark(self, column: TableColumn, numbers: Sequence[str]) -> str:
        shown = marks_shown(numbers)
        if len(shown) > 1:
            cell, fault = shown[","], f"has a decimal comma, but '{shown['.']}' has a decimal point"
        elif shown or not (doubtful := [cell for cell in numbers if "." in cell or "," in cell]):
            return next(iter(shown), ".")
        else:  # What is left is like 1,250 or 1.250. Between commas, "1,2" elsewhere may be only a label.
            separator = self.sheet.separator if len(self.columns) > 1 else ""
            marks = self._marks_shown or {usual_mark(cell, separator) for cell in doubtful}
            if marks == {"."} or (marks == {","} and not (self._marks_shown and separator == ",")):
                return next(iter(marks))
            cell, fault = doubtful[0], "could be a decimal or a number of thousands"
        raise self.mistake(
            f"is ambiguous in {column.place_of(cell)}: '{cell}' {fault}",
            "use one decimal mark and no thousands separator, as in 1250, 1.25 or 1.2500, or a workbook's number cells",
        )

    @cached_property
    def _marks_shown(self) -> set[str]:
        """The decimal marks that the table's columns of numbers show."""
        marks: set[str] = set()
        for column in self.columns:
            cells = [cell for cell in column.texts[:SAMPLE] if cell.casefold() not in NOT_A_VALUE]
            if all(map(is_number, cells)) and not any(cell in self.sheet.typed for cell in cells):
                if self.sheet.separator != ",":
                    cells = list(filterfalse(NO_EVIDENCE.fullmatch, cells))
                marks.update(marks_shown(cells))
        return marks
