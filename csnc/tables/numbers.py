"""Reads a column's cells as numbers or text, whichever decimal mark the table was saved with."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import filterfalse
from math import isfinite

from csnc.base.numerals import Numeral

SPACES = " \u00a0\u202f'\u2019"
SIGN, POINT, EXPONENT = "[-+\u2212\uff0d]?", "[.\uff0e]", r"(?:[eE][-+]?\d{1,3})?"
GROUPED = SIGN + r"(?!0)\d{1,3}(?P<gap>[%s])\d{3}(?:(?P=gap)\d{3})*"
ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}$"  # Such as 192.168.100.200, which is no number of billions.
PLAIN = re.compile(rf"{SIGN}(?:\d+(?:{POINT}\d*)?|{POINT}\d+){EXPONENT}")
WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")  # The commonest cells, which print as typed under either mark.
WITH_POINT = re.compile(rf"{PLAIN.pattern}|{GROUPED % (',' + SPACES)}(?:{POINT}\d+)?")
WITH_COMMA = re.compile(rf"{SIGN}\d+(?:,\d+)?{EXPONENT}|(?!{ADDRESS}){GROUPED % ('.' + SPACES)}(?:,\d+)?")
ASCII = str.maketrans("\u2212\uff0d\uff0e" + "".join(map(chr, range(0xFF10, 0xFF1A))), "--.0123456789")  # Full width.
TO_PLAIN = {".": ASCII | str.maketrans("", "", SPACES + ","), ",": ASCII | str.maketrans(",", ".", SPACES + ".")}
SYMBOLS = "$€£¥₹₩₽₺₪"
CODES = r"(?<![^\s(])(?:USD|EUR|GBP|CHF|JPY|kr|zł)(?!\w)"  # Others, such as CAD 101, are as likely to be ids.
UNIT, CURRENCY = re.compile(f"(?:[{SYMBOLS}%]|{CODES})"), re.compile(rf"[A-Z]{{1,2}}\$|[{SYMBOLS}]|{CODES}")
WITH_UNIT = re.compile(rf"(\(?{SIGN})(?:{CURRENCY.pattern}|%)\s*(.+)|(.*\d)\s*{UNIT.pattern}(\)?)")
NUMBER_START = re.compile(rf"[-+.(\d\u2212\uff0d\uff0e]|[A-Z]{{0,2}}{UNIT.pattern}")  # A quick way past words.


def printed(number: float) -> str:
    return repr(int(number) if number.is_integer() and abs(number) <= 2**53 else number)


def bare(cell: str) -> str:
    """The cell without its currency or percent sign, and with an accountant's brackets as a minus."""
    if not (UNIT.search(cell) and (match := WITH_UNIT.fullmatch(cell))):
        return cell
    return re.sub(r"^\((.*)\)$", r"-\1", "".join(match.groups("")))


def is_number(cell: str) -> bool:
    digits = bare(cell)
    return bool(WITH_POINT.fullmatch(digits) or WITH_COMMA.fullmatch(digits))


def marks_shown(numbers: Sequence[str]) -> dict[str, str]:
    """For each decimal mark, the first of the numbers that can be read only with it."""
    point = (cell for cell in numbers if not WITH_COMMA.fullmatch(bare(cell)))
    comma = (cell for cell in filterfalse(WITH_POINT.fullmatch, numbers) if not WITH_POINT.fullmatch(bare(cell)))
    return {mark: cell for mark, cells in ((".", point), (",", comma)) if (cell := next(cells, ""))}


def usual_mark(cell: str, separator: str) -> str:
    """The mark that custom gives a number which both marks can read, or "" if custom does not say."""
    if (
        "%" not in cell and bare(cell) != cell and not re.search(CODES, cell)
    ):  # $1,200 and 1.200 € are each in their own countries' form.
        mark, gap = (".", ",") if cell.rstrip(")")[-1].isdigit() else (",", ".")
        if gap in cell:
            return mark
    return "." if "," not in cell and (separator in (",", " ") or "." not in cell) else ""


def atom(cell: str, mark: str) -> float | str:
    """A float if the cell is how that float prints, a Numeral for any other number, and otherwise the text."""
    if WHOLE.fullmatch(cell):
        return float(cell)
    digits = text = cell
    if not (mark == "." and cell.isascii() and PLAIN.fullmatch(cell)):
        digits = bare(cell)
        if not (WITH_POINT if mark == "." else WITH_COMMA).fullmatch(digits):
            return cell
        text = digits.translate(TO_PLAIN[mark])
    if not isfinite(number := float(text)):
        return cell
    if digits != cell:
        sign, figures, exponent = Decimal(text).as_tuple()  # Dividing would round to the context's precision.
        return Numeral(cell, Decimal((sign, figures, int(exponent) - 2 * cell.count("%"))))
    return number if text == printed(number) else Numeral(text, Decimal(text))
