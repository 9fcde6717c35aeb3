"""What the settling rules found, as text: whether they settled, their attractors, and graded activations."""

from collections.abc import Sequence

import numpy as np

from csnc.base.arrays import Floats
from csnc.base.diagnostics import plural
from csnc.model.integers import Integers
from csnc.solve.outcome import Outcome, Settling, Solution
from csnc.views.text.layout import clip, columns, indent, page_width, share_of_runs, span, table, word
from csnc.views.text.shown import ALL, Shown
from csnc.views.text.terms import merit_number, merit_word
from csnc.views.text.values import describe_values

BAR = 20  # Characters for an activation of 1, so that each is 0.05.
SMALL_POOL = 16  # A larger pool shows only its most active units.
MOST_BARS = 30  # About a screen.


def describe_settling(settling: Settling, runs: int) -> str:
    cycles = plural(settling.cycles, "cycle")
    if settling.cut_short:
        return (
            f"{share_of_runs(settling.cut_short, runs)} stopped before the last cycle, so these are not final states."
        )
    if not settling.unsettled:
        return f"Settled within {cycles}." if runs == 1 else f"Every run settled within {cycles}."
    if settling.is_noisy:
        return f"With noise, activations were still moving after {cycles}."
    if oscillating := settling.periods.total():
        who = "It oscillates" if runs == 1 else f"{oscillating:,} of {runs:,} runs oscillate"
        period = span(f"{each:,}" for each in (min(settling.periods), max(settling.periods)))
        text = f"{who}, with a period of {period} cycles, and so did not settle in {cycles}."
        if others := settling.unsettled - oscillating:
            text += f" {others:,} more did not settle either."
        if 2 in settling.periods:
            text += "\nUnits that update all at once can overshoot: try smaller weights, or order = shuffled."
        return text
    who = "It did not settle" if runs == 1 else f"{settling.unsettled:,} of {runs:,} runs did not settle"
    return f"{who}: activations were still changing after {cycles}."


def describe_attractors(outcome: Outcome, top: int, shown: Shown = ALL) -> list[str]:
    """Each final state, its goodness, and how often it was reached."""
    solutions, network = outcome.solutions, outcome.solutions[0].network
    rows = [["", merit_word(network), "runs", "share", "true"]]

    def counted(count: int) -> list[str]:
        return [f"{count:,}", f"{100 * count / outcome.runs:.1f}%"]

    for position, solution in enumerate(solutions[:top], 1):
        goodness = merit_number(network, solution.goodness)
        rows.append([str(position), goodness, *counted(solution.count), _in_brief(solution, shown)])
    if rest := solutions[top:]:
        goodness = span(merit_number(network, solution.goodness) for solution in (rest[0], rest[-1]))
        others = f"{plural(len(rest), 'other')} (--top lists more)"
        rows.append(["", goodness, *counted(sum(solution.count for solution in rest)), others])
    if invalid := outcome.runs - sum(solution.count for solution in solutions):
        rows.append(["", "", *counted(invalid), "states that break a hard statement"])
    return ["Attractors", *indent(clip(line, page_width() - 2) for line in table(rows, right=range(4)))]


def _in_brief(solution: Solution, shown: Shown) -> str:
    """The true hypotheses and the integers on one line, with leading indices that are shared written once."""
    state = solution.state
    families = [family for family in solution.network.hypothesis_families if shown.has_family(family)]
    parts: dict[str, list[str]] = {}
    for family in families:
        for unit in np.flatnonzero(state[family.units])[:100].tolist():
            indices = [word([index]) for index in family.indices_of(family.first + unit)]
            *head, last = [family.name, *indices] if len(families) > 1 or not indices else indices
            parts.setdefault(" ".join(head), []).append(last)
    integers = Integers(solution.network)
    for name, value in zip(integers.names[:100], integers.amounts(state[None])[0].tolist(), strict=False):
        if shown.has_name(name):
            parts.setdefault("", []).append(f"{name}={value}")
    return "; ".join((f"{head}: " if head else "") + " ".join(lasts) for head, lasts in parts.items()) or "none"


def describe_activations(solution: Solution, shown: Shown = ALL) -> list[str]:
    """Pool by pool: a family is a pool, and so are the single hypotheses together."""
    assert solution.levels is not None
    levels = solution.levels
    families = [family for family in solution.network.hypothesis_families if shown.has_family(family)]
    singles = [family for family in families if not family.axes]
    lines = _bars([family.name for family in singles], levels[[family.first for family in singles]])
    for family in (family for family in families if family.axes and family.size):
        own = levels[family.units]
        members = _most_active(own)
        places = zip(*np.unravel_index(members, family.shape), strict=True)
        names = [" ".join(word(axis.labels[i]) for axis, i in zip(family.axes, place, strict=True)) for place in places]
        lines += [family.name, *indent(_bars(names, own[members]))]
        if len(rest := np.delete(own, members)):
            lines.append(f"  {plural(len(rest), 'other')} at {rest.max():.3f} or less")
    return lines + describe_values(solution.network, solution.state, page_width() - 2, shown)


def _most_active(levels: Floats) -> Sequence[int]:
    """All of a small pool, in order. Of a large one, those above 0, most active first."""
    if len(levels) <= SMALL_POOL:
        return range(len(levels))
    order: list[int] = np.argsort(-levels, kind="stable")[: min(MOST_BARS, max(1, int((levels > 0).sum())))].tolist()
    return order


def _bars(names: list[str], levels: Floats) -> list[str]:
    bars = (("#" if level > 0 else "-") * round(min(abs(level), 1) * BAR) for level in levels)
    rows = [(name, f"{round(level, 3) + 0.0:6.3f}", bar) for name, level, bar in zip(names, levels, bars, strict=True)]
    return columns(table(rows), page_width() - 4) if rows else []
