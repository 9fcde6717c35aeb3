"""Gives every integer of another tool's model a range, or refuses it."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import ProblemError, Source, listing
from csnc.formats.dominated import bound_dominated
from csnc.formats.implied import Sides, imply_bounds
from csnc.formats.names import STRING, words_in
from csnc.formats.program import Rows
from csnc.language.parser import unquote
from csnc.language.values import spell
from csnc.model.declarations import LARGEST_INTEGER


def require_bounds(
    names: Sequence[str],
    low: Floats,
    high: Floats,
    rows: Rows,
    forbid: Callable[[Bools, str, str], None],
    costs: Floats | None = None,
) -> tuple[str, list[str]]:
    """Fills in the infinite bounds. Gives what a conflict then takes for granted, and the names that `costs` bounded.

    `forbid` is given the variables that are left out of range, what is wrong, and a note.
    """
    limit = f"within the limit of {LARGEST_INTEGER:,}"
    forbid((low > LARGEST_INTEGER) | (high < -LARGEST_INTEGER), f"has no value {limit}", "use larger units")
    low[low < -LARGEST_INTEGER], high[high > LARGEST_INTEGER] = -np.inf, np.inf
    if np.isfinite(high - low).all():
        return "", []
    sides = Sides.of(rows)
    with np.errstate(over="ignore", invalid="ignore"):
        implied = imply_bounds(sides, low, high)
        dominated = [] if costs is None else [names[each] for each in bound_dominated(sides, low, high, costs)]
    for ends, side in ((high, "upper"), (low, "lower")):
        forbid(np.isinf(ends), f"has no {side} bound, and no row implies one", f"give it a bound {limit}")
    # Rows that conflict within the bounds from the objective also do without them.
    bounds = (f"{spell(names[each])} {side} {end} (from {spell(rows.names[row])})" for each, side, end, row in implied)
    return f", given that {listing(bounds, 4)}" if implied else "", dominated


def refuse_dominated(dominated: Collection[str], added: Sequence[Source]) -> None:
    """A statement about such an integer might want it beyond its bound."""
    for source in added if dominated else ():
        named = words_in(source) | set(map(unquote, re.findall(STRING, source.text)))
        takes_several = re.search(r'\bgeneral\b(?!\s*\[\s*""\s*])', re.sub(STRING, '""', source.text))
        if name := next((name for name in dominated if takes_several or name in named), None):
            message = (
                f"the variable '{name}' lacks a bound, and the one that its cost gives may not suit this statement"
            )
            raise ProblemError(message, source.name, "give it both bounds in the file")
