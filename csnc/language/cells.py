"""Reads a table's cells as numbers or symbols, whichever decimal mark the table was saved with."""

import re
from collections.abc import Iterable, Sequence
from math import isfinite

PLAIN = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
GROUPED = r"[+-]?[1-9][0-9]{0,2}([%s][0-9]{3})+"
SPACES = " \u00a0\u202f'\u2019"
WITH_MARK = {
    ".": re.compile(rf"{PLAIN.pattern}|{GROUPED % (',' + SPACES)}(\.[0-9]+)?"),
    ",": re.compile(rf"[+-]?(0|[1-9][0-9]*)(,[0-9]+)?([eE][+-]?[0-9]+)?|{GROUPED % ('.' + SPACES)}(,[0-9]+)?"),
}
DIGITS_ONLY = re.compile(r"[+-]?[0-9]+")


class AmbiguousCell(Exception):
    def __init__(self, cell: str, message: str) -> None:
        self.cell, self.message = cell, message


def read_cells(columns: Sequence[Iterable[str]], separator: str) -> list[dict[str, float | str]]:
    """For each column of distinct cells, the value of each cell."""
    texts = [{cell: cell.strip().replace("\u2212", "-") for cell in column} for column in columns]
    # Marks are weighed only in columns of numbers, so that a label such as "1,2" among words stays one.
    readings = [_readings(column) for column in texts]
    mark = _decimal_mark({cell: marks for column in readings for cell, marks in (column or {}).items()}, separator)
    return [
        {cell: _value(cell, text, "" if marks is None else mark) for cell, text in column.items()}
        for column, marks in zip(texts, readings, strict=True)
    ]


def _readings(column: dict[str, str]) -> dict[str, str] | None:
    """The marks under which each punctuated cell is a number, or None if the column has words."""
    readings = {}
    for cell, text in column.items():
        if text and not DIGITS_ONLY.fullmatch(text):
            marks = "".join(mark for mark, pattern in WITH_MARK.items() if pattern.fullmatch(text))
            if not marks:
                return None
            if "." in text or "," in text:
                readings[cell] = marks
    return readings


def _decimal_mark(readings: dict[str, str], separator: str) -> str:
    certain = {marks: cell for cell, marks in readings.items() if len(marks) == 1}
    if len(certain) > 1:
        raise AmbiguousCell(certain[","], f"has a decimal comma, but '{certain['.'].strip()}' has a decimal point")
    if certain:
        return next(iter(certain))
    # What is left, such as 1,250 or 1.250, is read as the separator's own locale writes decimals.
    usual = "," if separator == ";" else "."
    for cell in readings:
        if usual not in cell:
            raise AmbiguousCell(cell, "could be a decimal or a number of thousands")
    return usual


def _value(cell: str, text: str, mark: str) -> float | str:
    """With no mark, only plain numbers count."""
    if not (WITH_MARK[mark] if mark else PLAIN).fullmatch(text):
        return cell.strip()
    if not text.isdigit():
        text = re.sub(f"[{SPACES}{'.' if mark == ',' else ','}]", "", text).replace(",", ".")
    number = float(text)
    # An identifier with more digits than a float holds would be merged with its neighbours.
    inexact = len(text) > 15 and text.isdigit() and text != f"{number:.0f}"
    return number if isfinite(number) and not inexact else cell.strip()
