"""The search that follows a change by hand, and how its answer differs from the one before."""

from dataclasses import dataclass, field
from itertools import count
from threading import Event
from typing import Any

import numpy as np

from csnc.api.problem import Problem, Result
from csnc.base.diagnostics import and_more, plural
from csnc.solve.methods import SETTLING
from csnc.solve.outcome import Solution, relative_gap, solution_of
from csnc.solve.runtime.watch import Listener
from csnc.views.figures.style import brief
from csnc.views.text.changes import MOST_CHANGES, describe_change
from csnc.views.text.layout import percent
from csnc.views.text.terms import merit, merit_sign, merit_word
from csnc.views.text.values import spell_value
from csnc.views.web.state_data import States

TIDY_SECONDS = 0.25, 5.0  # The search for fewer changes gets half as long as the first took, within these limits.
_serials = count()


@dataclass(eq=False)
class Answer:
    """`before` is the last valid answer before the change that led to this one."""

    result: Result
    before: Solution | None
    serial: int = field(default_factory=lambda: next(_serials))

    def data(self, states: States) -> dict[str, Any]:
        result = self.result
        data = states.answer(result, result.seed, result.request.listed)
        for state, solution in zip(data["solutions"], result.solutions, strict=False):
            if self.before and solution.valid and solution.earlier:
                state["change"] = _change(self.before, solution, states)
        return data | {"serial": self.serial}


def search(problem: Problem, start: Solution | None, stop: Event, progress: Listener, **options: Any) -> Result:
    """Of equally good answers, the first is one that changes little, so that what does change is to the point."""
    if problem.method.name in SETTLING:  # Its answer is where it settles from its own start.
        start = None
    result = problem.solve(start=start, stop=stop, progress=progress, **options)
    if start is None or result.earlier is None:
        return result
    network, best = problem.network, result.best
    if not best.valid:  # The nearest miss may well be the answer as it was.
        _include(result, solution_of(network, result.earlier.state))
    elif best.changes and best.changes > 2 and not stop.is_set():
        weights = np.abs(np.concatenate([[0], *(batch.body.weights for batch in network.soft)]))
        step = float(1 / network.weights.scale) if network.weights.is_exact else weights[weights > 0].min()
        # All the changes together then cost less than the least that goodness can fall.
        stay = float(f"{step / 2 / best.changes:.1g}")
        seconds = float(np.clip(result.seconds / 2, *TIDY_SECONDS))
        near = problem.solve(start=start, stay=stay, stop=stop, time=seconds, top=1, seed=result.seed)
        if near.best.valid:
            _include(result, solution_of(network, near.best.state))
    return result


def _include(result: Result, solution: Solution) -> None:
    if not any(np.array_equal(solution.bits, each.bits) for each in result.solutions):
        if solution.valid != result.best.valid:
            return
        solution.earlier, solution.count = result.earlier, int(result.runs <= 1)
        result.solutions.append(solution)
    result.solutions.sort(key=lambda each: (each.merit, each.changes))


def progress_data(problem: Problem, seconds: float, best: float | None, bound: float | None) -> dict[str, Any]:
    network = problem.network
    best_shown, bound_shown = (None if each is None else merit_sign(network) * each + 0 for each in (best, bound))
    facts = [f"searching for {seconds:.0f} s"]
    if best_shown is not None:
        facts.append(f"best {merit_word(network)} {brief(best_shown)}")
    else:
        facts.append("no valid state yet" if network.hard else "no answer yet")
    if bound_shown is not None:
        facts.append(f"bound {brief(bound_shown)}")
    if best is not None and bound is not None:
        facts.append(f"gap {percent(relative_gap(best, bound))}")
    return {"text": ", ".join(facts), "seconds": seconds, "best": best_shown, "bound": bound_shown}


def _change(before: Solution, solution: Solution, states: States) -> dict[str, Any]:
    network, loss, changes = solution.network, before.goodness - solution.goodness, solution.changed
    price = f"{'Costs' if loss > 0 else 'Gains'} {brief(abs(loss))}" if loss else "Costs nothing"
    title = f"{price}, with {plural(len(changes), 'change') if changes else 'no change'}"
    kinds: dict[str, list[str]] = {"now true": [], "now false": [], "moved": []}
    for change in changes:
        if isinstance(change.after, bool):
            kinds[f"now {spell_value(change.after)}"].append(change.name)
        else:
            kinds["moved"].append(describe_change(change))
    labels = network.labels_named(change.name for change in changes)
    lists = [(kind, own[:MOST_CHANGES] + and_more(len(own) - MOST_CHANGES, lead="")) for kind, own in kinds.items()]
    return {
        "title": title,
        "before": merit(before.network, before.goodness),
        "lists": [(kind, names) for kind, names in lists if names],
        "entries": states.entries.of_labels(network, labels),
    }
