"""Activations as panels: each family keeps one shape whatever they are, so that cycles can be compared."""

from math import prod

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.language.scope import Family
from csnc.views.figures import matrices, panels
from csnc.views.figures.panels import Panel
from csnc.views.figures.style import shorten, signed
from csnc.views.text.layout import word

MOST_CHIPS = 120  # Members that are each named.
MOST_LEADERS = 20  # Of a longer list, the most active, which are named beside its pixels.
FEW_WINNERS = 40  # With more true in a matrix, they are a pattern, and the first few say little.
MOST_STACKED = 40  # Rows, when a third index goes down the side too.


def graded_list(names: list[str], levels: Floats, on: Bools, *, numbered: bool) -> Panel:
    def chips(members: list[int]) -> Panel:
        texts = [shorten(names[i], 46) + (f"  {signed(levels[i])}" if numbered else "") for i in members]
        cells = [matrices.activation_cell(text, levels[i], bool(on[i])) for text, i in zip(texts, members, strict=True)]
        return panels.chips([("", cells)])

    if len(names) <= MOST_CHIPS:
        return chips(list(range(len(names))))
    leaders, every = np.argsort(-levels, kind="stable")[:MOST_LEADERS].tolist(), matrices.in_rows(names, levels)
    named = panels.labelled(f"the {MOST_LEADERS} most active", chips(leaders))
    return panels.stack([("", matrices.activations(every, every, numbered=False)), ("", named)])


def graded_family(family: Family, levels: Floats, on: Bools, *, numbered: bool) -> Panel:
    spread, true = matrices.spread_of(family, levels), matrices.spread_of(family, on)
    if spread is None or true is None:
        return graded_list([word(label) for label in family.axes[0].labels], levels, on, numbered=numbered)
    if not is_shaded(family):
        return matrices.truths(true, is_final=False)[1]
    panel = matrices.activations(spread, true, numbered=numbered)
    lacks_numbers = numbered and not matrices.has_room_for_numbers(spread)
    if not 0 < on.sum() <= FEW_WINNERS or not (lacks_numbers or max(spread.values.shape) > MOST_STACKED):
        return panel
    # A few bright cells in a large matrix could be taken for those whose names are near them.
    count = min(int(on.sum()), 9 if numbered else 3)
    leaders = np.argsort(-levels, kind="stable")[:count]
    names = [" ".join(word([index]) for index in family.indices_of(family.first + i)) for i in leaders.tolist()]
    named = graded_list(names, levels[leaders], on[leaders], numbered=True)
    return panels.stack([("", panel), ("", panels.labelled("most active", named))])


def is_shaded(family: Family) -> bool:
    """With a third index and many rows, a shade for each member would hide the map that the true ones make."""
    return len(family.axes) < 3 or prod(family.shape[:-1]) <= MOST_STACKED
