"""The states that the page can show: solutions, families of them, and cycles of settling."""

from base64 import b64encode
from collections.abc import Iterable
from itertools import groupby, islice
from typing import Any

import numpy as np

from csnc.analysis.explain import accounts
from csnc.analysis.families import Families
from csnc.analysis.forgone import Forgone, forgone
from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import plural
from csnc.model.evaluate import Instance
from csnc.model.network import Network
from csnc.solve.outcome import Outcome, Solution, solution_of
from csnc.views.figures.style import brief
from csnc.views.text.clusters import heading, percent
from csnc.views.text.families import family_notes
from csnc.views.text.layout import clip, share_of_runs
from csnc.views.text.result import conflict_title, describe_bindings, describe_merit, describe_search, spell_bindings
from csnc.views.text.terms import merit, merit_number, merit_sign
from csnc.views.text.values import spell_value
from csnc.views.web.entries import Entries
from csnc.views.web.graph_data import GraphView

MOST_SOLUTIONS, MOST_FAMILIES = 30, 12  # Each adds an overlay of the whole graph to the page.
MOST_STATEMENTS = 40  # In one list.
MOST_FORGONE = 12_000  # Rows of what was given up, over all the solutions.
MOST_BROKEN, MOST_BROKEN_IN_CYCLE = 100, 12  # Instances that are listed. A replay has many states.
MOST_BLAMED = 500  # Hypotheses of broken instances, to be marked in the tables.
MOST_MEMBERS = 500  # Of one family, by number.
LONGEST_STATEMENT = 200  # Characters. It is there to be recognised, and a click shows it whole.


class States:
    """Writes states as the page reads them, each with its overlay of the graph."""

    def __init__(self, graph: GraphView, entries: Entries) -> None:
        self.graph, self.entries = graph, entries

    def answer(self, outcome: Outcome, seed: int, top: int) -> dict[str, Any]:
        best, conflict = outcome.solutions[0], outcome.conflict
        listed = outcome.solutions[: min(top, MOST_SOLUTIONS) if best.valid else 1]
        headline, *search = describe_search(outcome, seed)
        data: dict[str, Any] = {"status": outcome.status, "headline": headline, "search": search, "conflict": None}
        if conflict:
            title = conflict_title(conflict, "can never hold", "cannot hold together")
            data["conflict"] = {"title": title, "rules": _rules(best.network, conflict.instances, MOST_BROKEN)}
        data["solutions"] = [
            self._state(solution, MOST_BROKEN)
            | self.graph.solution(solution)
            | {"title": f"Solution {position}" if solution.valid else "Nearest miss"}
            | {"facts": describe_merit(solution, outcome.runs if solution.valid and solution.count else 1)}
            | {"accounts": _accounts(solution, MOST_FORGONE // len(listed)) if solution.valid else None}
            for position, solution in enumerate(listed, 1)
        ]
        return data

    def families(self, families: Families, runs: int) -> dict[str, Any]:
        network, title = families.network, plural(len(families), "family", "families")
        states = []
        for position, family in enumerate(families.families[:MOST_FAMILIES], 1):
            shares, members = families.states[family.members].mean(axis=0), family.members
            ranges = {name: "..".join(map(str, dict.fromkeys(ends))) for name, ends in family.ranges.items()}
            facts = [plural(len(members), "solution"), f"best {merit(network, family.best.goodness)}"]
            if runs > 1:
                facts.insert(1, share_of_runs(family.count, max(runs, family.count)))
            states.append(
                self.graph.family(family.shared, shares)
                | {"title": f"Family {position}", "facts": ", ".join(facts), "bits": self._bits(family.shared)}
                | {"shares": [int(percent(share)[:-1]) for share in shares[: self.entries.hypotheses].tolist()]}
                | {"values": [ranges.get(name, "") for name in network.labels[network.size :][: self.entries.values]]}
                | {"members": members[:MOST_MEMBERS], "size": len(members)}
                | {"marks": [(name, *map(percent, means)) for name, *means in family.marks]}
            )
        return {
            "heading": heading(title, families.vigilance, families.chosen, families.separation),
            "notes": family_notes(families),
            "vigilance": families.vigilance,
            "more": len(families) - len(states),
            "states": states,
        }

    def cycle(
        self, network: Network, number: int, goodness: float, levels: Floats, true_above: float
    ) -> dict[str, Any]:
        """`goodness` is G at these activations."""
        solution, height = solution_of(network, levels > true_above), merit_sign(network) * goodness + 0
        solution.levels = levels
        facts = f"{'cost' if network.minimises else 'G'} = {height:.5g}"
        return (
            self._state(solution, MOST_BROKEN_IN_CYCLE)
            | self.graph.solution(solution)
            | {"title": f"cycle {number}", "facts": facts, "cycle": number, "height": height}
        )

    def rounded(self, numbers: Floats) -> list[float]:
        """A number for each hypothesis, to the two places that the page shows."""
        rounded: list[float] = (np.round(np.nan_to_num(numbers[: self.entries.hypotheses]), 2) + 0).tolist()
        return rounded

    def _bits(self, state: Bools) -> str:
        return b64encode(np.packbits(state[: self.entries.hypotheses]).tobytes()).decode()

    def _state(self, solution: Solution, most_broken: int) -> dict[str, Any]:
        data: dict[str, Any] = {
            "bits": self._bits(solution.state),
            "values": list(map(spell_value, islice(solution.values.values(), self.entries.values))),
        }
        if solution.levels is not None:
            data["activations"] = self.rounded(solution.levels)
        if not solution.valid:
            data["faults"] = {
                "title": f"This state breaks {plural(solution.faults, 'hard instance')}:",
                "count": plural(solution.faults, "hard instance"),
                "rules": _rules(solution.network, solution.broken, most_broken),
                "entries": self._blamed(solution),
            }
        return data

    def _blamed(self, solution: Solution) -> list[int]:
        """Of each broken instance, its true hypotheses, or all of them if none is true."""
        blamed: dict[int, None] = {}
        state = solution.state
        for instance in solution.broken[:MOST_BLAMED]:
            units = instance.variables
            units = units[units < self.entries.hypotheses]
            blamed |= dict.fromkeys((units[state[units]] if state[units].any() else units).tolist())
        return list(blamed)[:MOST_BLAMED]


def _statement(network: Network, position: int) -> dict[str, Any]:
    location = network.statements[position].location
    return {"origin": position, "place": location.place, "text": clip(location.text, LONGEST_STATEMENT)}


def _rules(network: Network, instances: Iterable[Instance], most: int) -> list[dict[str, Any]]:
    """Each statement once, with its loop's values in the first few instances."""
    rules = []
    for statement, group in islice(groupby(instances, lambda instance: instance.statement), MOST_STATEMENTS):
        own = list(group)
        rows = [*filter(None, map(describe_bindings, own[:most]))]
        more = len(own) - len(rows) if rows else 0
        rules.append(_statement(network, network.statements.index(statement)) | {"rows": rows, "more": more})
    return rules


def _accounts(solution: Solution, most_rows: int) -> dict[str, Any]:
    network = solution.network
    found = forgone(network, accounts(solution))
    shown = found
    if len(found) > MOST_STATEMENTS:
        shown = sorted(found, key=lambda each: -each.lost)[:MOST_STATEMENTS]
    return {
        "statements": [_account(network, each, most_rows // len(shown)) for each in shown],
        "more": len(found) - len(shown),
    }


def _account(network: Network, found: Forgone, most_rows: int) -> dict[str, Any]:
    statement = found.account.statement
    rows = [
        (brief(loss), spell_bindings(bindings))
        for bindings, loss in islice(found, most_rows if statement.loop.bindings else 0)
    ]
    return _statement(network, network.statements.index(statement)) | {
        "earned": merit_number(network, found.account.earned),
        "lost": brief(found.lost) if len(found.rows) else "",
        "rows": rows,
        "more": len(found.rows) - len(rows) if rows else 0,
    }
