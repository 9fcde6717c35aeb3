"""What every back end is given, and where it reports. Findings alone decide what counts as proved."""

from dataclasses import replace
from math import inf
from typing import NamedTuple, Protocol

import numpy as np

from csnc.base.arrays import Bools
from csnc.lower.bounds import ideal_bound, rounding_slack
from csnc.model.evaluate import is_ideal, keeps
from csnc.model.network import Network
from csnc.solve.outcome import Conflict, Engine, Outcome, Solution, Status, solution_of
from csnc.solve.runtime.request import Request
from csnc.solve.runtime.watch import Watch

WITHDRAWN = "A proof was withdrawn, because a state that was found contradicts it. That is a fault in a solver."
LARGE = 1_000_000  # Items. From here on, scoring a state takes long enough to count against a time limit.
EVALUATED = 100_000  # Beyond those asked for, solutions are kept while they have about this many items to score.
NEARLY = 1e6  # Times the slack. No sum rounds by so much, so a state that is further from the ideal is not it.
SCORINGS = 3  # The states' worth of scoring that is kept back from the limit.


class Budget(NamedTuple):
    """`share` is of the time that is left once the back end is ready. With no time limit, only `effort` counts."""

    share: float = 1
    effort: int | None = None  # In the back end's own steps, which do not depend on the clock. None is its default.
    runs: int | None = None  # Independent runs, if those are wanted in place of one search.
    patience: float | None = None  # The share after which to give up, if no state is valid by then.
    stop_at_first_valid: bool = False


class BackEnd(Protocol):
    """A way of searching a flat form, which it is given when it is made."""

    def search(self, start: Bools | None, budget: Budget, findings: "Findings") -> None:
        """Reports to `findings` as it goes, and returns soon after their watch has no time `left`."""


class Findings:
    """The states and bounds of one search, from all its back ends. Each state is scored from the statements."""

    def __init__(self, network: Network, request: Request, watch: Watch, method: str) -> None:
        self.network, self.request, self.watch = network, request, watch
        self.slack = rounding_slack(network)
        self.bound = inf
        self.conflict: Conflict | None = None
        self.is_exhausted = False  # Whether every valid state has been seen.
        self.notes: list[str] = []
        self._listed = Outcome("unknown", method, 1, [], 0)
        self._unlisted: tuple[str, Engine, Bools] | None = None
        self._start: Solution | None = None  # If it is valid.
        self.ideal = float(network.weights.unscaled(np.array([ideal_bound(network)]))[0])
        watch.bound = self.proved_bound

    def begin(self) -> None:
        """A valid start is the first state. Under a time limit, a large problem first learns what scoring costs."""
        if self.watch.limit < inf and self.network.items > LARGE:
            before = self.watch.spent
            self._listed.solutions = [self._blank()]
            self._listed.runs = 0
            self.watch.reserve = min(SCORINGS * (self.watch.spent - before), self.watch.limit / 4)
        if self.request.start and (start := solution_of(self.network, self.request.start.state)).valid:
            self._start, self._listed.solutions, self._listed.runs = start, [start], 1
            self.watch.note_best(start.goodness)

    def report_state(self, method: str, engine: Engine, state: Bools, goodness: float) -> None:
        """A valid state, by the back end's own reckoning. It is scored only if the back end never hands in a list."""
        if self._unlisted is None or not self.watch.history or goodness > self.watch.history[-1][1]:
            self._unlisted = method, engine, state
        self.watch.note_best(goodness)

    def report_list(self, found: Outcome) -> None:
        """What a back end ends with. It replaces the last list, except that a better state is never given up."""
        earlier, self._unlisted = self._listed.solutions[:1], None
        if earlier and found.solutions and self.beats(earlier[0], found.solutions[0]) and self._listed.runs:
            if not found.solutions[0].valid:
                return
            found.solutions.insert(0, earlier[0])
            found.found_by = self.found_by
            earlier[0].count = int(found.runs <= 1)
        elif earlier and (not found.solutions or (earlier[0].valid and not found.solutions[0].valid)):
            return
        self._listed = found

    def report_beside_runs(self, found: Outcome) -> None:
        """Adds to a list of runs the valid states that are better than all of them. No run ended in those."""
        best, listed = self.best, self._listed
        if better := [each for each in found.solutions if each.valid and (best is None or self.beats(each, best))]:
            runs = [each for each in listed.solutions if each.valid]
            for solution in better:
                solution.count = 0 if runs else 1
            self._listed = replace(found, runs=listed.runs if runs else len(better), solutions=better + runs)
        self._unlisted = None

    def report_flat_bound(self, value: float) -> None:
        self.report_bound(self.network.weights.unscaled(np.array([value], np.float64))[0])

    def report_bound(self, bound: float) -> None:
        """A goodness that whole-number reasoning shows no valid state to pass."""
        self.bound = min(self.bound, float(bound))
        self.watch.bound = self.proved_bound

    @property
    def proved_bound(self) -> float | None:
        network = self.network
        bound = min(self.bound, self.ideal) if network.weights.is_exact else self.bound
        return None if bound == inf or network.doubts or network.roundings else bound + 0.0

    @property
    def target(self) -> float:
        """The least goodness that ends the search: one that was asked for, or one within the gap of the bound."""
        gap, bound = self.request.gap, self.proved_bound
        target = inf if self.request.target is None else self.request.target
        if gap is None or bound is None:
            return target
        return min(target, bound * (1 - gap) if bound > 0 else bound / (1 - gap))

    @property
    def is_close_enough(self) -> bool:
        """By the back ends' own reckoning."""
        return bool(self.watch.history) and self.watch.history[-1][1] >= self.target - self.slack

    @property
    def most_kept(self) -> int:
        return max(self.request.listed, 5, min(1000, EVALUATED // (self.network.items + 1)))

    @property
    def found_by(self) -> Engine:
        return self._listed.found_by

    def note(self, text: str | None) -> None:
        if text and text not in self.notes:
            self.notes.append(text)

    @property
    def best(self) -> Solution | None:
        return self._listed.solutions[0] if self._listed.solutions else None

    @property
    def valid_state(self) -> Bools | None:
        return self.best.state if self.best and self.best.valid else None

    @property
    def is_proved(self) -> bool:
        return self.best is not None and self.best.valid and self.best.goodness >= min(self.bound, self.ideal)

    @property
    def runs_agree(self) -> bool:
        """Whether more than one run has ended as well as the best, which is then seldom far from the best there is."""
        best, solutions = self.best, self._listed.solutions
        return (
            best is not None and best.valid and sum(each.count for each in solutions if not self.beats(best, each)) > 1
        )

    @property
    def is_over(self) -> bool:
        """Whether there is no point in going on, short of a proof."""
        best, target = self.best, self.target
        is_on_target = best is not None and best.valid and best.goodness >= target - self.slack
        return is_on_target or self.conflict is not None or self.watch.left <= 0

    def beats(self, solution: Solution, other: Solution) -> bool:
        if solution.faults != other.faults:
            return solution.faults < other.faults
        return solution.goodness > other.goodness + self.slack

    def outcome(self) -> Outcome:
        if (unlisted := self._unlisted) is not None:
            solution = solution_of(self.network, unlisted[2][: self.network.size])
            if self.best is None or self.beats(solution, self.best):
                self.report_list(Outcome("unknown", unlisted[0], 1, [solution], 0, found_by=unlisted[1]))
        found = Outcome(**vars(self._listed))  # A search that was left behind may go on reporting.
        found.solutions, found.notes = found.solutions or [self._blank()], list(self.notes)
        if not (self._listed.solutions and found.runs) and not self.watch.is_interrupted and not self.conflict:
            found.notes.append("The time ran out before the search had found anything better than this blank state.")
        if self._start and self._start.merit <= found.solutions[0].merit:
            found.solutions = _led_by(self._start, found)  # A change that gains nothing is not worth making.
            found.found_by = "start"
        found.status = self._status(found)
        if found.status != "infeasible":
            found.bound = found.solutions[0].goodness if found.status == "optimal" else self.proved_bound
        found.interrupted, found.history, found.seconds = (
            self.watch.is_interrupted,
            self.watch.history[:],
            self.watch.spent,
        )
        return found

    def _blank(self) -> Solution:
        return solution_of(self.network, np.zeros(self.network.size, bool))

    def _status(self, found: Outcome) -> Status:
        best, network, conflict = found.solutions[0], self.network, self.conflict
        unproved: Status = "valid" if best.valid else "unknown"
        bound = min(self.bound, self.ideal) if network.weights.is_exact else self.bound
        if best.valid and float(best.goodness) > bound + self.slack:
            found.notes.append(WITHDRAWN)
            self.bound, bound = inf, self.ideal if network.weights.is_exact else inf
        if conflict and keeps(network, conflict.instances, best.state):
            found.notes.append(WITHDRAWN)
            conflict = None
        if rounded := network.doubts or ([] if conflict else network.roundings):
            if conflict or found.method == "exact":
                found.notes.append(
                    f"Nothing is called proved, because a number had to be rounded ({rounded[0].place})."
                )
            return unproved
        if conflict:
            found.method, found.conflict = "exact", conflict
            return "infeasible"
        if not best.valid or self.watch.is_interrupted:
            return unproved
        may_be_ideal = not network.weights.is_exact and best.goodness >= self.ideal - NEARLY * self.slack
        if float(best.goodness) >= bound or (may_be_ideal and is_ideal(network, best.state)):
            return "optimal"
        return unproved


def _led_by(first: Solution, found: Outcome) -> list[Solution]:
    same = [each for each in found.solutions if np.array_equal(each.bits, first.bits)]
    first.count = same[0].count if same else int(found.runs <= 1)
    return [first, *(each for each in found.solutions if each.valid and each not in same)]
