"""Families of solutions as text."""

from csnc.art.families import Families
from csnc.language.diagnostics import plural
from csnc.views.layout_text import indent, number, share_of_runs
from csnc.views.shapes import describe_state

MOST_FAMILIES = 12


def describe_families(families: Families, runs: int, width: int) -> list[str]:
    lines = [f"{plural(len(families), 'family', 'families')} at vigilance {number(families.vigilance)}"]
    for position, family in enumerate(families.families[:MOST_FAMILIES], 1):
        facts = (
            plural(len(family.members), "solution"),
            share_of_runs(family.count, runs),
            f"best goodness {number(family.best.goodness)}",
        )
        shared = describe_state(families.network, family.shared, width, partial=True)
        lines += [
            "",
            f"Family {position}: {', '.join(facts)}",
            *indent(shared or ["nothing is true in all of them"]),
        ]
    if len(families) > MOST_FAMILIES:
        lines += ["", f"... and {len(families) - MOST_FAMILIES:,} more (a lower --vigilance gives fewer)"]
    return lines
