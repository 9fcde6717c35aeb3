"""How a solution differs from the start."""

from csnc.base.diagnostics import and_more, plural
from csnc.model.earlier import Change
from csnc.solve.outcome import Solution
from csnc.views.text.layout import indent, labelled, page_width
from csnc.views.text.shown import Shown
from csnc.views.text.values import spell_value

MOST_CHANGES = 100  # Of each kind, which is about a screen.


def describe_change(change: Change) -> str:
    return f"{change.name}: {spell_value(change.before)} -> {spell_value(change.after)}"


def changes_shown(solution: Solution, shown: Shown) -> list[Change]:
    return [each for each in solution.changed if shown.has_name(each.name)]


def describe_changes(solution: Solution, shown: Shown) -> list[str]:
    if solution.changes is None:
        return []
    if not solution.changes:
        return ["", "No changes from the start"]
    kinds: dict[str, list[str]] = {"now false": [], "now true": [], "moved": []}
    for change in changes_shown(solution, shown):
        if isinstance(change.after, bool):
            kinds[f"now {spell_value(change.after)}"].append(change.name)
        else:
            kinds["moved"].append(describe_change(change))
    rows = [(kind, own[:MOST_CHANGES] + and_more(len(own) - MOST_CHANGES)) for kind, own in kinds.items() if own]
    return ["", f"{plural(solution.changes, 'change')} from the start", *indent(labelled(rows, page_width() - 4))]
