"""What would a hypothesis cost the other way? The answer must not owe anything to the luck of a second search.

Two searches that are not proved differ all over, for no reason. So an alternative keeps only the changes that are
tied to the hypothesis, is improved nearby, and is tried the first way again. Whatever beats the answer replaces it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, cmp_to_key
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.language.literals import Gate, Items
from csnc.model.network import Network
from csnc.model.statements import Bias, Formula, MethodChoice, items_in
from csnc.solve.backend import Budget
from csnc.solve.methods import Solver
from csnc.solve.outcome import Conflict, Outcome, Solution, Status, difference, solution_of
from csnc.solve.runtime.request import Request

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBOURHOODS = (30, 300)  # Hypotheses left free around the one in question. Annealing settles so few reliably.
MOST_ROUNDS = 4  # Of searching nearby again, because the answer has improved.
NO_CHANCE = ("iac", "echo")  # These have no luck to remove, and their answer is where they settle, good or not.


class Alternative(NamedTuple):
    """The search with a hypothesis forced the other way. If it found a valid state, that is its one solution."""

    unit: int
    search: Outcome


class Alternatives:
    """`answer` is the best state seen so far."""

    def __init__(self, result: Outcome, choice: MethodChoice, request: Request) -> None:
        self.answer, self.network = result.solutions[0], result.solutions[0].network
        self.is_proved, self.is_interrupted = result.status == "optimal", False
        self.choice, self.request = choice, replace(request, target=None, top=5, within=None)
        self.watch = request.watch()
        self.seen = [self.answer]

    def find(self, units: Sequence[int]) -> list[Alternative]:
        """After Ctrl-C, only those that had been searched for."""
        searches: dict[int, Outcome] = {}
        for position, unit in enumerate(units):
            if not self.is_interrupted:  # Half of each one's time is kept for the nearby searches.
                searches[unit] = self._force(unit, share=0.5 / (len(units) - position))
        unsure = [unit for unit, search in searches.items() if not self._is_settled(search)]
        for _ in range(MOST_ROUNDS):
            before = self.answer
            for unit in unsure:
                self._refine(unit, share=0.2 / len(unsure))
            if self.answer is before:
                break
        while any(self._take_apart(unit) for unit in unsure):
            continue
        return [self._alternative(unit, search) for unit, search in searches.items()]

    def _is_settled(self, search: Outcome) -> bool:
        is_proved = self.is_proved and search.status == "optimal"
        return is_proved or search.conflict is not None or self.choice.name in NO_CHANCE

    def _force(self, unit: int, share: float) -> Outcome:
        """Searches by the problem's own method. What the hypothesis has no tie to stays as it is."""
        flipped = self._flipped(self.answer, unit)
        held = np.arange(self.network.size) == unit
        if not self.is_proved and self.choice.name not in NO_CHANCE:
            held |= ~self._region(unit, np.ones(self.network.size, bool))
        forced = _holding(self.network, flipped, held)
        search = self._searched(Solver(forced).solve(self.choice, self._share_of_time(share)))
        if search.conflict:
            own = [each for each in search.conflict.instances if each.statement is not forced.statements[-1]]
            search.conflict = Conflict(own, search.conflict.minimal)
        elif search.solutions[0].valid and self._is_settled(search):
            self._prefer_few_changes(forced, search.solutions[0], share)
        return search

    def _prefer_few_changes(self, forced: Network, found: Solution, share: float) -> None:
        """Searches again with a slight reward for each hypothesis that stays, so that what changes is to the point."""
        state = self.answer.state
        if (found.state != state).sum() > 2 and not self.is_interrupted:
            sizes = np.abs(np.concatenate([[0], *(batch.body.weights for batch in self.network.soft)]))
            nudge = sizes[sizes > 0].min() / 10 ** len(str(2 * len(state))) if sizes.any() else 1.0
            nudged = forced.assuming("bias", Bias(_items_true_in(state, np.ones_like(state)), np.array([nudge])))
            self._searched(Solver(nudged).solve(self.choice, self._share_of_time(share)))

    def _refine(self, unit: int, share: float) -> None:
        self._take_apart(unit)
        self._search_near(self.answer, unit, share)
        if other := self._best_other(unit):
            self._search_near(other, unit, share)

    def _search_near(self, solution: Solution, unit: int, share: float) -> None:
        """For the best state that differs from this one at the unit, and otherwise only nearby."""
        flipped = self._flipped(solution, unit)
        self._see(flipped)
        nearest = self._nearest(unit, max(NEIGHBOURHOODS))
        for size in sorted({min(size, len(nearest)) for size in NEIGHBOURHOODS} - {0}):
            if self.is_interrupted or self.watch.left <= 0:
                return
            held = np.ones(self.network.size, bool)
            held[nearest[:size]] = False
            solver, request = Solver(_holding(self.network, flipped, held)), self._share_of_time(share)
            self._searched(solver.run(solver.back_ends.annealer, flipped, Budget(share=0.9), request))

    def _take_apart(self, unit: int) -> bool:
        """Splits each rival's changes into those tied to the unit and the rest. Says whether the answer improved."""
        answer, state = self.answer, self.answer.state
        for rival in [each for each in self.seen if each.state[unit] != state[unit]]:
            changes = rival.state != state
            tied = self._region(unit, changes)
            if (tied != changes).any():
                self.seen.remove(rival)
                self._see(state ^ tied)
                self._see(state ^ changes ^ tied)
        return self.answer is not answer

    def _alternative(self, unit: int, search: Outcome) -> Alternative:
        if search.conflict or (other := self._best_other(unit)) is None:
            return Alternative(unit, search)
        status: Status = "optimal" if self.is_proved and search.status == "optimal" else "valid"
        return Alternative(unit, replace(search, solutions=[other], status=status))

    def _best_other(self, unit: int) -> Solution | None:
        """Of the best states with the unit the other way, the one that changes least."""
        state = self.answer.state
        others = [each for each in self.seen if each.state[unit] != state[unit]]
        others.sort(key=lambda each: (each.state != state).sum())
        return max(others, key=cmp_to_key(_comparison), default=None)

    def _searched(self, search: Outcome) -> Outcome:
        self.is_interrupted |= search.interrupted
        for solution in search.solutions[:5]:
            if solution.valid:
                self._see(solution.state)
        return search

    def _see(self, state: Bools) -> None:
        if (solution := solution_of(self.network, state)).valid:
            self.seen.append(solution)
            if self.choice.name not in NO_CHANCE and difference(solution, self.answer) > 0:
                self.answer, self.is_proved = solution, False

    def _share_of_time(self, share: float) -> Request:
        if self.request.time is None:
            return self.request
        return replace(self.request, time=max(share * self.watch.left, 1e-3))

    def _flipped(self, solution: Solution, unit: int) -> Bools:
        flipped: Bools = solution.state ^ (np.arange(self.network.size) == unit)
        return flipped

    @cached_property
    def _ties(self) -> "csr_array":
        """A row for each instance that ties hypotheses together, with a column for each hypothesis."""
        from scipy.sparse import csr_array

        tying = (batch.body for batch in self.network.batches if not isinstance(batch.body, Bias))
        items = Items.chain([Items.side_by_side(items_in(body)) for body in tying])
        entries = np.ones(len(items.literals), bool), items.literals >> 1, items.starts
        return csr_array(entries, shape=(len(items), self.network.size))

    def _region(self, unit: int, among: Bools) -> Bools:
        """The hypotheses that instances tie to the unit, passing only through those `among`."""
        from scipy.sparse import block_array
        from scipy.sparse.csgraph import connected_components

        units = np.flatnonzero(among)
        ties = self._ties if among.all() else self._ties[:, units]
        blocks: list[list[Any]] = [[None, ties.T], [ties, None]]
        pieces = connected_components(block_array(blocks), directed=False)[1][: len(units)]
        region = np.zeros(self.network.size, bool)
        region[units] = pieces == pieces[np.searchsorted(units, unit)]
        return region

    def _nearest(self, unit: int, most: int) -> Ints:
        """Other hypotheses, in order of how many instances lie between."""
        reached, rings = np.arange(self.network.size) == unit, [np.zeros(0, np.int64)]
        while reached.sum() <= most and len(ring := np.flatnonzero(self._ties.T @ (self._ties @ reached) & ~reached)):
            reached[ring] = True
            rings.append(ring)
        return np.concatenate(rings)[:most]


def _comparison(solution: Solution, other: Solution) -> int:
    return int(np.sign(difference(solution, other)))


def _items_true_in(state: Bools, chosen: Bools) -> Items:
    units = np.flatnonzero(chosen)
    return Items(np.array([0, len(units)]), (2 * units + ~state[units]).astype(np.int32))


def _holding(network: Network, state: Bools, held: Bools) -> Network:
    return network.assuming("require", Formula(Gate("and", _items_true_in(state, held)), None))
