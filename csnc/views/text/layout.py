"""Lays out plain text: numbers, tables, columns and wrapped lists."""

import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from decimal import ROUND_CEILING, Context, Decimal

from csnc.base.diagnostics import display_width, plural, printable
from csnc.base.numerals import Numeral
from csnc.language.values import Plain, spell

MISREAD = re.compile(r",|^\s*$|^-?(0|[1-9][0-9]*)(\.[0-9]+)?$")
LONG = 1e12  # From here on, fifteen digits would leave out thousandths.
HUGE = 1e30  # From here on, a number written out in full is mostly zeros.


def page_width() -> int:
    return max(40, min(shutil.get_terminal_size((100, 24)).columns, 140))


def number(value: float) -> str:
    """Every digit of a whole number or a large one. Fifteen of any other, since more would show only rounding."""
    if isinstance(value, int):
        return str(value)
    if LONG <= abs(value) < HUGE:
        return f"{Decimal(repr(float(value))).normalize():f}"
    return f"{value + 0.0:.15g}"


def span(ends: Iterable[str]) -> str:
    """Both ends of a range, or one if they read the same."""
    return " to ".join(dict.fromkeys(ends))


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value) if value else ""


def word(label: Sequence[Plain]) -> str:
    """Indices as a person would say them. A symbol keeps its quotes only if it could be misread without."""
    parts = [
        spell(part)
        if isinstance(part, str) and not isinstance(part, Numeral) and MISREAD.search(part)
        else printable(str(part))
        for part in label
    ]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def pad(text: str, width: int, *, right: bool = False) -> str:
    gap = " " * (width - display_width(text))
    return gap + text if right else text + gap


def table(rows: Sequence[Sequence[str]], *, right: Collection[int] = (), gap: str = "  ") -> list[str]:
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    return [gap.join(pad(cell, widths[i], right=i in right) for i, cell in enumerate(row)).rstrip() for row in rows]


def columns(lines: Sequence[str], width: int) -> list[str]:
    """Short lines in as many columns as fit, read downward. A few stay in one column."""
    across = max(1, min((width + 4) // (max(map(display_width, lines), default=0) + 4), -(-len(lines) // 10)))
    height = -(-len(lines) // across)
    cells = [*lines, *[""] * (height * across - len(lines))]
    return table([cells[row::height] for row in range(height)], gap="    ")


def wrap(words: Iterable[str], width: int) -> list[str]:
    """A list with commas, broken only between its members."""
    lines: list[str] = []
    for item in words:
        if lines and display_width(lines[-1]) + display_width(item) + 2 < width:
            lines[-1] += f", {item}"
        else:
            lines[-1:] = [*(f"{line}," for line in lines[-1:]), item]
    return lines


def labelled(rows: Sequence[tuple[str, Sequence[str]]], width: int) -> list[str]:
    """Each label, with its list wrapped beside it."""
    room = max(20, width - 2 - max((display_width(label) for label, _ in rows), default=0))
    wrapped = ((label, wrap(words, room) or ["-"]) for label, words in rows)
    return table([("" if i else label, line) for label, lines in wrapped for i, line in enumerate(lines)])


def indent(lines: Iterable[str], by: int = 2) -> list[str]:
    return [" " * by + line for line in lines]


def share_of_runs(count: int, runs: int) -> str:
    return f"{count:,} of {plural(runs, 'run')}"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def percent(share: float) -> str:
    """Rounded up to two figures, so that a gap never looks smaller than it is."""
    return f"{Context(2, ROUND_CEILING).create_decimal(f'{100 * share:.12g}').normalize():f}%"
