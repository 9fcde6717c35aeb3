"""The wording that families of solutions and clusters of a table's rows share."""

import textwrap
from collections.abc import Sequence

from csnc.art.contrast import Mark
from csnc.art.vigilance import WEAK
from csnc.base.diagnostics import printable
from csnc.views.layout_text import indent, number, table

MOST_DESCRIBED = 12


def heading(what: str, vigilance: float, chosen: bool, separation: float | None) -> str:
    line = f"{what} at vigilance {number(vigilance)}" + " (chosen automatically)" * chosen
    if separation is not None:
        line += f", separation {round(separation, 2) + 0.0:.2f}" + " (weak: they overlap)" * (separation < WEAK)
    return line


def sentence(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_on_hyphens=False)


def section(title: str, lines: Sequence[str]) -> list[str]:
    return [f"{title}:", *indent(lines)] if lines else []


def percent(share: float) -> str:
    """Never rounds to all or none."""
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def describe_marks(marks: Sequence[Mark], measured: Sequence[str] = ()) -> list[str]:
    """The `measured` features are numbers, and the others are true or false."""
    rows = []
    for name, *means in marks:
        inside, outside = (f"{mean:.4g}" if name in measured else percent(mean) for mean in means)
        rows.append(("mean " * (name in measured) + printable(name), f"{inside} here,", f"{outside} elsewhere"))
    return section("What sets it apart", table(rows, right=(1, 2)))


def describe_rest(count: int) -> list[str]:
    more = count - MOST_DESCRIBED
    return ["", f"... and {more:,} more (--json lists them, and a lower --vigilance gives fewer)"] * (more > 0)
