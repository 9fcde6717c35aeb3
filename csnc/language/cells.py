"""Reads a table's cells as numbers or symbols, whichever decimal mark the table was saved with."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from math import isfinite

PLAIN = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
GROUPED = r"[+-]?[1-9][0-9]{0,2}([%s][0-9]{3})+"
SPACES = " \u00a0\u202f'\u2019"
WITH_MARK = {
    ".": re.compile(rf"{PLAIN.pattern}|{GROUPED % (',' + SPACES)}(\.[0-9]+)?"),
    ",": re.compile(rf"[+-]?(0|[1-9][0-9]*)(,[0-9]+)?([eE][+-]?[0-9]+)?|{GROUPED % ('.' + SPACES)}(,[0-9]+)?"),
}
UNGROUPED = {".": str.maketrans("", "", SPACES + ","), ",": str.maketrans(",", ".", SPACES + ".")}
LOOKALIKES = "\u2212\uff0d\uff0e" + "".join(map(chr, range(0xFF10, 0xFF1A)))  # A true minus, and full-width forms.
TO_ASCII = str.maketrans(LOOKALIKES, "--.0123456789")
NUMBER_STARTS = frozenset("0123456789+-." + LOOKALIKES)


class AmbiguousCell(Exception):
    def __init__(self, cell: str, message: str) -> None:
        self.cell, self.message = cell, message


def read_cells(columns: Sequence[Sequence[str]], separator: str) -> list[list[float | str]]:
    """The value of each trimmed cell."""
    # Marks are weighed only in columns of numbers, so that a label such as "1,2" among words stays one.
    readings = [_readings(column) for column in columns]
    mark = _decimal_mark({cell: marks for column in readings for cell, marks in (column or {}).items()}, separator)
    return [
        [_value(cell, "" if marks is None else mark) if cell[:1] in NUMBER_STARTS else cell for cell in column]
        for column, marks in zip(columns, readings, strict=True)
    ]


def _readings(column: Sequence[str]) -> dict[str, str] | None:
    """The marks under which each punctuated cell is a number, or None if the column has words."""
    readings = {}
    for cell in filterfalse(str.isdigit, filter(None, column)):
        text = cell if cell.isascii() else cell.translate(TO_ASCII)
        marks = "." * bool(WITH_MARK["."].fullmatch(text)) + "," * bool(WITH_MARK[","].fullmatch(text))
        if not marks:
            return None
        if "." in text or "," in text:
            readings[cell] = marks
    return readings


def _decimal_mark(readings: dict[str, str], separator: str) -> str:
    certain = {marks: cell for cell, marks in readings.items() if len(marks) == 1}
    if len(certain) > 1:
        raise AmbiguousCell(certain[","], f"has a decimal comma, but '{certain['.']}' has a decimal point")
    if certain:
        return next(iter(certain))
    # What is left, such as 1,250 or 1.250, is read as the separator's own locale writes decimals.
    usual = "," if separator == ";" else "."
    for cell in readings:
        if usual not in cell:
            raise AmbiguousCell(cell, "could be a decimal or a number of thousands")
    return usual


def _value(cell: str, mark: str) -> float | str:
    """With no mark, only plain numbers count."""
    text = cell if cell.isascii() else cell.translate(TO_ASCII)
    if mark == "," or not PLAIN.fullmatch(text):
        if not (mark and WITH_MARK[mark].fullmatch(text)):
            return cell
        text = text.translate(UNGROUPED[mark])
    number = float(text)
    # An identifier with more digits than a float holds would be merged with its neighbours.
    inexact = len(text) > 15 and text.isdigit() and text != f"{number:.0f}"
    return number if isfinite(number) and not inexact else cell
