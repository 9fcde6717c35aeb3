"""A result as text: status and goodness first, then the solutions and their families."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from csnc.base.diagnostics import and_more, listing, plural, printable
from csnc.language.values import Plain, spell
from csnc.model.evaluate import Instance
from csnc.solve.outcome import Conflict, Outcome, Solution
from csnc.views.text.changes import describe_changes
from csnc.views.text.layout import columns, indent, number, page_width, percent, share_of_runs
from csnc.views.text.settling import describe_activations, describe_attractors, describe_settling
from csnc.views.text.shown import ALL, Shown
from csnc.views.text.terms import merit, merit_number
from csnc.views.text.values import describe_solution

if TYPE_CHECKING:
    from csnc.analysis.families import Families

MEANINGS = {
    "optimal": "proved best",
    "valid": "the best found",
    "infeasible": "the hard statements cannot all hold",
    "unknown": "no valid state was found, though there may be one",
}
ENGINES = {"start": "the start itself", "relaxation": "found through the relaxation"}


def _headline(outcome: Outcome) -> str:
    best, meaning = outcome.solutions[0], MEANINGS[outcome.status]
    own = merit(best.network, best.goodness)
    if (terms := best.network.terms) and best.figure is not None and not best.network.minimises:
        own += f", {terms.name} {number(best.figure)}"
    if best.changes is not None:
        own += f", {plural(best.changes, 'change')}"
    return f"{outcome.status}: " + (f"{own} ({meaning})" if best.valid else meaning)


def _describe_gap(outcome: Outcome) -> str:
    best, bound, gap = outcome.solutions[0], outcome.bound, outcome.gap
    if bound is None or gap is None:
        return "no bound is proved, so more --time may find better"
    network, gain = best.network, number(float(f"{bound - best.goodness:.12g}"))
    return f"bound {merit_number(network, bound)}, gap {percent(gap)}: more --time could gain at most {gain}"


def describe_search(outcome: Outcome, seed: int) -> list[str]:
    """The status and goodness, and then how they were found."""
    facts = [outcome.method]
    if outcome.method == "auto":
        facts += [ENGINES.get(outcome.found_by, f"found by {outcome.found_by}")] if outcome.solutions[0].valid else []
    elif outcome.method != "exact":
        facts.append(plural(outcome.runs, "run"))
    if outcome.solutions[0].valid:
        facts.append(plural(len(outcome.solutions), "distinct solution"))
    facts += [f"seed {seed}", f"{outcome.seconds:.2f} s"]
    lines = [_headline(outcome), ", ".join(facts) + (", interrupted" if outcome.interrupted else "")]
    if outcome.status == "valid" and not outcome.settling:
        lines.append(_describe_gap(outcome))
    if outcome.settling:
        lines.append(describe_settling(outcome.settling, outcome.runs))
    return [*lines, *map(printable, outcome.notes)]


def describe(outcome: Outcome, seed: int, top: int, families: "Families | None", shown: Shown = ALL) -> str:
    solutions, lines = outcome.solutions, describe_search(outcome, seed)
    if not solutions[0].valid:
        return "\n".join(lines + describe_misses(outcome, shown))
    if outcome.settling and outcome.runs > 1:
        lines += ["", *describe_attractors(outcome, top, shown)]
    # The table of attractors has shown the others.
    listed = solutions[: 1 if outcome.settling else top]
    for position, solution in enumerate(listed, 1):
        lines += ["", f"Solution {position}: {describe_merit(solution, outcome.runs)}"]
        lines += _describe_solution(solution, shown)
    if not outcome.settling and (rest := and_more(len(solutions) - len(listed))):
        lines += ["", f"{rest[0]} (--top lists more)"]
    if outcome.truncated:
        lines += ["", f"The list stopped short at {plural(len(solutions), 'solution')}: there may be more."]
    if families:
        from csnc.views.text.families import describe_families

        runs = max(outcome.runs, sum(solution.count for solution in solutions))
        lines += ["", *describe_families(families, runs, page_width() - 2)]
    return "\n".join(lines)


def describe_merit(solution: Solution, runs: int) -> str:
    goodness = merit(solution.network, solution.goodness)
    return f"{goodness}, {share_of_runs(solution.count, runs)}" if runs > 1 else goodness


def describe_misses(outcome: Outcome, shown: Shown = ALL) -> list[str]:
    """The conflict if there is one, and else the nearest miss."""
    if outcome.conflict:
        return ["", *describe_conflict(outcome.conflict, "can never hold", "cannot hold together")]
    miss = outcome.solutions[0]
    title = f"Nearest miss: {merit(miss.network, miss.goodness)}, breaking {plural(miss.faults, 'hard instance')}"
    return ["", title, *indent(_describe_instances(miss.broken, 10)), "", *_describe_solution(miss, shown)]


def conflict_title(conflict: Conflict, of_one: str, of_many: str) -> str:
    if len(conflict.instances) == 1:
        return f"This instance {of_one}:"
    ending = ", and each is needed for that:" if conflict.minimal else ". The effort ran out, so fewer may do:"
    return f"These {len(conflict.instances):,} instances {of_many}{ending}"


def describe_conflict(conflict: Conflict, of_one: str, of_many: str) -> list[str]:
    return [conflict_title(conflict, of_one, of_many), *indent(_describe_instances(conflict.instances, 100))]


def describe_bindings(instance: Instance) -> str:
    return spell_bindings(instance.as_typed)


def spell_bindings(values: Mapping[str, Plain]) -> str:
    return ", ".join(f"{name} = {spell(value)}" for name, value in values.items())


def _describe_solution(solution: Solution, shown: Shown) -> list[str]:
    if solution.levels is not None:
        lines = describe_activations(solution, shown)
    else:
        lines = describe_solution(solution.network, solution.state, page_width() - 2, shown) or ["(no hypotheses)"]
    return [line and f"  {line}" for line in lines + describe_changes(solution, shown)]


def _describe_instances(instances: Iterable[Instance], most: int) -> list[str]:
    """Each statement once, with its loop's values. Rows that differ only in their last value share a line."""
    lines = []
    for statement, group in groupby(instances, lambda instance: instance.statement):
        rows = []
        for first, alike in groupby(filter(None, (i.as_typed for i in group)), lambda values: [*values.items()][:-1]):
            lasts = [[*values.items()][-1] for values in alike]
            spelled = listing((spell(value) for _, value in lasts), most)
            last = f"= {spelled}" if len(lasts) == 1 else f"in {{{spelled}}}"
            rows.append(", ".join([*(f"{name} = {spell(value)}" for name, value in first), f"{lasts[0][0]} {last}"]))
        lines.append(f"{statement.location.place}: {statement.location.text}")
        if rows:
            lines += indent(columns(rows[:most], page_width() - 8) + and_more(len(rows) - most), 4)
    return lines
