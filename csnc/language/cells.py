"""Reads a table's cells as numbers or symbols, whichever decimal mark the table was saved with."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, filterfalse
from math import isfinite

SAMPLE = 1000
ADDRESS = r"[0-9]{1,3}(\.[0-9]{1,3}){3}"  # Such as 192.168.100.200, which is no number of billions.
PLAIN = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
GROUPED = r"[+-]?[1-9][0-9]{0,2}([%s][0-9]{3})+"
SPACES = " \u00a0\u202f'\u2019"
WITH_MARK = {
    ".": re.compile(rf"{PLAIN.pattern}|{GROUPED % (',' + SPACES)}(\.[0-9]+)?"),
    ",": re.compile(
        rf"[+-]?(0|[1-9][0-9]*)(,[0-9]+)?([eE][+-]?[0-9]+)?|(?!{ADDRESS}$){GROUPED % ('.' + SPACES)}(,[0-9]+)?"
    ),
}
UNGROUPED = {".": str.maketrans("", "", SPACES + ","), ",": str.maketrans(",", ".", SPACES + ".")}
LOOKALIKES = "\u2212\uff0d\uff0e" + "".join(map(chr, range(0xFF10, 0xFF1A)))  # A true minus, and full-width forms.
TO_ASCII = str.maketrans(LOOKALIKES, "--.0123456789")
NUMBER_STARTS = frozenset("0123456789+-." + LOOKALIKES)


class AmbiguousCell(Exception):
    def __init__(self, cell: str, message: str) -> None:
        self.cell, self.message = cell, message


def read_cells(
    columns: Sequence[Sequence[str]], separator: str, others: Iterable[Sequence[str]] = ()
) -> list[list[float | str]]:
    """The value of each trimmed cell. The file's `others` columns are consulted only where a column is ambiguous."""
    readings = [_readings(column) for column in columns]

    @cache
    def elsewhere() -> set[str]:
        sampled = (_readings(column[:SAMPLE]) for column in others)
        return {marks for column in chain(readings, sampled) for marks in (column or {}).values() if len(marks) == 1}

    marks = ["" if own is None else _decimal_mark(own, separator, elsewhere) for own in readings]
    return [
        [_value(cell, mark) if cell[:1] in NUMBER_STARTS else cell for cell in column]
        for column, mark in zip(columns, marks, strict=True)
    ]


def _readings(column: Sequence[str]) -> dict[str, str] | None:
    """The marks under which each punctuated cell is a number.

    None if most of the column is words, so that a label such as "1,2" among them stays one.
    """
    readings, words = {}, 0
    for cell in filterfalse(str.isdigit, filter(None, column)):
        text = cell if cell.isascii() else cell.translate(TO_ASCII)
        marks = "".join(mark for mark in ".," if cell[0] in NUMBER_STARTS and WITH_MARK[mark].fullmatch(text))
        words += not marks
        if 2 * words > len(column):
            return None
        if marks and ("." in text or "," in text):
            readings[cell] = marks
    return readings


def _decimal_mark(readings: dict[str, str], separator: str, elsewhere: Callable[[], set[str]]) -> str:
    certain = {marks: cell for cell, marks in readings.items() if len(marks) == 1}
    if len(certain) > 1:
        raise AmbiguousCell(certain[","], f"has a decimal comma, but '{certain['.']}' has a decimal point")
    if certain or not readings:
        return next(iter(certain), ".")
    # What is left is like 1,250 or 1.250. Between commas, a cell such as "1,2" elsewhere may be only a label.
    shown, usual = elsewhere(), "," if separator == ";" else "."
    if len(shown) == 1 and (separator != "," or shown == {"."}):
        return next(iter(shown))
    for cell in readings:
        if shown or usual not in cell:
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
    inexact = len(text) > 15 and text.lstrip("+-").isdigit() and int(text[:400]) != number
    return number if isfinite(number) and not inexact else cell
