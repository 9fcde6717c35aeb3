"""Families of solutions as text. Each true hypothesis is said once, at the widest level where it holds."""

import numpy as np

from csnc.analysis.families import Families, SolutionFamily
from csnc.art.separation import WEAK
from csnc.base.arrays import Bools
from csnc.base.diagnostics import listing, plural
from csnc.language.values import spell
from csnc.views.text.clusters import (
    MOST_DESCRIBED,
    describe_marks,
    describe_rest,
    heading,
    learning_notes,
    percent,
    section,
    sentence,
)
from csnc.views.text.layout import indent, number, share_of_runs
from csnc.views.text.shapes import describe_state
from csnc.views.text.terms import merit
from csnc.views.text.values import describe_ranges


def describe_families(families: Families, runs: int, width: int) -> list[str]:
    title = plural(len(families), "family", "families")
    lines = [heading(title, families.vigilance, families.chosen, families.separation)]
    lines += [line for note in family_notes(families) for line in sentence(note, width)]
    if len(families.states) > 1 and (common := _true(families, families.common, width)):
        lines += ["", *section("True in every solution", common)]
    for position, family in enumerate(families.families[:MOST_DESCRIBED], 1):
        size, share = plural(len(family.members), "solution"), share_of_runs(family.count, runs)
        best = merit(families.network, family.best.goodness)
        facts = f"{size}, {share} ({percent(family.count / max(runs, 1))}), best {best}"
        lines += ["", f"Family {position}: {facts}", *indent(_family(families, family, width - 2))]
    return lines + describe_rest(len(families))


def family_notes(families: Families) -> list[str]:
    notes = learning_notes(families.model)
    if families.within is not None:
        kept = f"Clustered {plural(len(families.states), 'solution')} within {number(families.within)} of the best"
        notes.append(f"{kept}, and left out {families.left_out:,}." if families.left_out else f"{kept}.")
    if families.interchangeable:
        sets = "; ".join(f"{listing(map(spell, each.values))} in {each.name}" for each in families.interchangeable[:5])
        if len(families.interchangeable) > 5:
            sets += "; and others"
        note = f"Interchangeable: {sets}. They are renamed below so that the solutions are aligned"
        if (distinct := len({state.tobytes() for state in families.states})) < len(families.states):
            note += f", which leaves {plural(distinct, 'different solution')} of {len(families.states):,}"
        notes.append(f"{note}.")
    if _is_shapeless(families):
        notes.append("The solutions vary in many independent ways, so these families are not distinct kinds.")
    return notes


def _family(families: Families, family: SolutionFamily, width: int) -> list[str]:
    best, states = family.members[0], families.states
    common = families.common if len(states) > 1 else np.zeros_like(family.shared)
    shared, rest = (_true(families, state, width) for state in (family.shared & ~common, states[best] & ~family.shared))
    whom = "it" if len(family.members) == 1 else "all of them"
    lines = section(f"{'Also true' if common.any() else 'True'} in {whom}", shared)
    if not shared and len(families) > 1 and families.network.hypotheses:
        lines = [f"{'Nothing else' if common.any() else 'Nothing'} is true in {whom}."]
    lines += section(f"Values in {whom}", describe_ranges(families.network, family.ranges, width - 2))
    lines += describe_marks(family.marks)
    title = f"Its best is solution {best + 1}"
    if not rest or (_is_shapeless(families) and len(rest) > 5):  # It would be long, and typical of nothing.
        return [*lines, f"{title}."]
    return lines + section(f"{title}, which adds", rest)


def _is_shapeless(families: Families) -> bool:
    return families.chosen and families.separation is not None and families.separation < WEAK


def _true(families: Families, state: Bools, width: int) -> list[str]:
    return describe_state(families.network, state, width - 2, partial=True)
