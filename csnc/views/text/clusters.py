"""The wording that families of solutions and clusters of a table's rows share."""

import textwrap
from collections.abc import Sequence

import numpy as np

from csnc.art.art1 import ART1
from csnc.art.contrast import Mark
from csnc.art.estimator import Estimator
from csnc.art.separation import WEAK
from csnc.base.diagnostics import and_more, printable
from csnc.views.text.layout import indent, table

MOST_DESCRIBED = 12  # Each takes a paragraph, so more would be no summary.


def at_vigilance(vigilance: float) -> str:
    """With every digit that it takes to type the same number back."""
    return f"at vigilance {np.format_float_positional(vigilance, trim='-')}"


def learns_slowly(model: Estimator) -> bool:
    return isinstance(model, ART1) and model.learning_time is not None


def learning_notes(model: Estimator) -> list[str]:
    if learns_slowly(model):
        return [f"Learning was slow, to tolerate noise: {model!r}."]
    return []


def heading(what: str, vigilance: float, chosen: bool, separation: float | None) -> str:
    line = f"{what} {at_vigilance(vigilance)}"
    if chosen:
        line += " (chosen automatically)"
    if separation is not None:
        line += f", separation {round(separation, 2) + 0.0:.2f}"
        if separation < WEAK:
            line += " (weak: they overlap)"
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
        rows.append(
            (printable(f"mean {name}" if name in measured else name), f"{inside} here,", f"{outside} elsewhere")
        )
    return section("What sets it apart", table(rows, right=(1, 2)))


def describe_rest(count: int) -> list[str]:
    rest = and_more(count - MOST_DESCRIBED)
    return ["", f"{rest[0]} (--json lists them, and a lower --vigilance gives fewer)"] if rest else []
