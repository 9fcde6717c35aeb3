"""A result as text: status and goodness first, then the solutions and their families."""

from collections.abc import Iterable
from itertools import groupby

from csnc.art.families import Families
from csnc.language.diagnostics import plural
from csnc.language.values import spell
from csnc.network.evaluate import Instance
from csnc.solve.outcome import Outcome, Solution
from csnc.views.families_text import describe_families
from csnc.views.layout_text import indent, number, page_width, share_of_runs
from csnc.views.shapes import describe_state

MEANINGS = {
    "optimal": "proved best",
    "valid": "the best found",
    "infeasible": "the hard statements cannot all hold",
    "unknown": "no valid state was found",
}


def describe(outcome: Outcome, seed: int, top: int, families: Families | None) -> str:
    solutions, width = outcome.solutions, page_width() - 2
    valid = bool(solutions) and solutions[0].valid
    head = (
        f"goodness {number(solutions[0].goodness)} ({MEANINGS[outcome.status]})" if valid else MEANINGS[outcome.status]
    )
    facts = [outcome.method, plural(outcome.runs, "run"), f"seed {seed}", f"{outcome.seconds:.2f} s"]
    facts[2:2] = [plural(len(solutions), "distinct solution")] * valid
    lines = [f"{outcome.status}: {head}", ", ".join(facts) + ", interrupted" * outcome.interrupted]
    shown = solutions[: top if valid else 1]
    for position, solution in enumerate(shown, 1):
        title = f"Solution {position}" if valid else "Nearest miss"
        lines += [
            "",
            f"{title}: goodness {number(solution.goodness)}, {share_of_runs(solution.count, outcome.runs)}",
        ]
        lines += indent(describe_solution(solution, width))
    if valid and len(solutions) > len(shown):
        lines += ["", f"... and {len(solutions) - len(shown):,} more (--top lists more)"]
    if families:
        lines += ["", *describe_families(families, outcome.runs, width)]
    return "\n".join(lines)


def describe_solution(solution: Solution, width: int) -> list[str]:
    lines = describe_state(solution.network, solution.state, width) or ["(no hypotheses)"]
    if solution.broken:
        lines += [
            f"It breaks {plural(len(solution.broken), 'hard instance')}:",
            *indent(describe_instances(solution.broken)),
        ]
    return lines


def describe_instances(instances: Iterable[Instance], most: int = 10) -> list[str]:
    """Each statement once, with its loop's values for each instance."""
    lines = []
    for statement, group in groupby(instances, lambda instance: instance.statement):
        rows = list(group)
        lines.append(f"{statement.location.place}: {statement.location.text}")
        values = (", ".join(f"{name} = {spell(value)}" for name, value in row.bindings.items()) for row in rows[:most])
        lines += indent([*filter(None, values), *[f"... and {len(rows) - most:,} more"] * (len(rows) > most)], 4)
    return lines
