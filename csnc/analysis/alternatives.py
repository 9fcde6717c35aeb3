"""What would a hypothesis cost the other way? The answer must not owe anything to the luck of a second search.

Two searches that are not proved differ all over, for no reason. So an alternative keeps only the changes that are
tied to the hypothesis, is improved nearby, and is tried the first way again. Whatever beats the answer replaces it.

The `unit` in question may also be a computed variable that is true or false.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, cmp_to_key
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from csnc.base.arrays import Array, Bools, Ints
from csnc.language.literals import Gate, Items
from csnc.model.evaluate import values_in
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.model.statements import Bias, Formula, MethodChoice, Objective, items_in
from csnc.solve.backend import Budget
from csnc.solve.methods import SETTLING, Solver
from csnc.solve.outcome import Conflict, Outcome, Solution, Status, difference, solution_of
from csnc.solve.runtime.request import Request

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBOURHOODS = (30, 300)  # Hypotheses left free around the one in question. Annealing settles so few reliably.
MOST_ROUNDS = 4  # Of searching nearby again, because the answer has improved.
MOST_RESTORED = 300  # Tries at putting an integer back. Each scores a whole state.
EFFORT = 0.25  # Of the usual, for each search. There may be two for each name.


class Alternatives:
    """`answer` is the best state seen so far."""

    def __init__(self, result: Outcome, choice: MethodChoice, request: Request) -> None:
        self.answer, self.network = result.solutions[0], result.solutions[0].network
        self.is_proved, self.is_interrupted = result.status == "optimal", False
        self.choice, self.request = choice, replace(request, target=None, gap=None, top=5, within=None, effort=EFFORT)
        self.is_settling = choice.name in SETTLING  # Then the answer is where the network ends, good or not.
        self.watch = request.watch()
        self.seen, self.integers = [self.answer], Integers(self.network)
        self._computed: WeakKeyDictionary[Solution, Array] = WeakKeyDictionary()

    def find(self, units: Sequence[int]) -> dict[int, Outcome]:
        """For each, the search with it forced the other way. If that found a valid state, it is the one solution.

        After Ctrl-C, only those that had been searched for.
        """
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
        return {unit: self._alternative(unit, search) for unit, search in searches.items()}

    def _is_settled(self, search: Outcome) -> bool:
        is_proved = self.is_proved and search.status == "optimal"
        return is_proved or search.conflict is not None or self.is_settling

    def _force(self, unit: int, share: float) -> Outcome:
        """Searches by the problem's own method. What the hypothesis has no tie to stays as it is."""
        held = np.zeros(self.network.size, bool)
        if not self.is_proved and not self.is_settling:
            held = ~self._region(unit, np.ones(self._ties.shape[1], bool))
        forced = self._holding(self.answer, unit, held)
        search = self._searched(Solver(forced).solve(self.choice, self._share_of_time(share)))
        if search.conflict:
            own = [each for each in search.conflict.instances if each.statement is not forced.statements[-1]]
            search.conflict = Conflict(own, search.conflict.minimal)
        elif search.solutions[0].valid and self._is_settled(search) and not self.is_settling:
            self._prefer_few_changes(forced, search.solutions[0], share)
        return search

    def _prefer_few_changes(self, forced: Network, found: Solution, share: float) -> None:
        """Searches again with a slight reward for each hypothesis that stays, so that what changes is to the point."""
        state = self.answer.state
        hypotheses = np.arange(len(state)) < self.network.hypotheses
        if ((found.state != state) & hypotheses).sum() > 2 and not self.is_interrupted:
            sizes = np.abs(np.concatenate([[0], *(batch.body.weights for batch in self.network.soft)]))
            nudge = sizes[sizes > 0].min() / 10 ** len(str(2 * len(state))) if sizes.any() else 1.0
            nudged = forced.assuming("bias", Bias(_items_true_in(state, hypotheses), np.array([nudge])))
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
            free = self.integers.whole(np.isin(np.arange(self.network.size), nearest[:size]))
            solver, request = Solver(self._holding(solution, unit, ~free)), self._share_of_time(share)
            self._searched(solver.run(solver.back_ends.annealer, flipped, Budget(share=0.9), request))

    def _take_apart(self, unit: int) -> bool:
        """Splits each rival's changes into those tied to the unit and the rest. Says whether the answer improved."""
        answer, state = self.answer, self.answer.state
        for rival in self._rivals(unit):
            changes = rival.state != state
            tied = self._region(unit, self._values(rival) != self._values(answer))
            if (tied != changes).any():
                self.seen.remove(rival)
                self._see(state ^ tied)
                self._see(state ^ changes ^ tied)
        return self.answer is not answer

    def _alternative(self, unit: int, search: Outcome) -> Outcome:
        if search.conflict or (other := self._best_other(unit)) is None:
            return search
        status: Status = "optimal" if self.is_proved and search.status == "optimal" else "valid"
        return replace(search, solutions=[self._with_integers_restored(other, unit)], status=status)

    def _with_integers_restored(self, other: Solution, unit: int) -> Solution:
        """An integer with room to move ends anywhere, so each goes back to the answer's value if that is as good."""
        wanted, amounts = self.integers.amounts(np.array([self.answer.state, other.state]))
        changed = np.flatnonzero(wanted != amounts).tolist()
        for integer in (changed + changed[::-1])[:MOST_RESTORED]:  # One going back may make room for another.
            back = solution_of(self.network, self.integers.moved(other.state, integer, wanted[integer]))
            if back.valid and not difference(back, other) and self._values(back)[unit] == self._values(other)[unit]:
                other = back
        return other

    def _values(self, solution: Solution) -> Array:
        """Of the units, and then of the computed variables."""
        if self.network.circuit is None:
            return solution.state
        if solution not in self._computed:
            self._computed[solution] = values_in(self.network, solution.state[None])[::2, 0].copy()
        return self._computed[solution]

    def _rivals(self, unit: int) -> list[Solution]:
        return [each for each in self.seen if self._values(each)[unit] != self._values(self.answer)[unit]]

    def _holding(self, solution: Solution, unit: int, held: Bools) -> Network:
        """With the unit the other way, and the `held` units as they are."""
        values = self._values(solution) > 0
        chosen = np.pad(held, (0, len(values) - len(held)))
        values[unit], chosen[unit] = not values[unit], True
        return self.network.assuming("require", Formula(Gate("and", _items_true_in(values, chosen)), None))

    def _best_other(self, unit: int) -> Solution | None:
        """Of the best states with the unit the other way, the one that changes least."""
        state, others = self.answer.state, self._rivals(unit)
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
            if not self.is_settling and difference(solution, self.answer) > 0:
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
        """A row for each instance or definition that ties variables together, with a column for each variable."""
        from scipy.sparse import csr_array

        tying = (batch.body for batch in self.network.batches if not isinstance(batch.body, Bias | Objective))
        rows, circuit = [Items.side_by_side(items_in(body)) for body in tying], self.network.circuit
        for block in circuit.definitions if circuit else ():
            rows.append(Items.side_by_side([block.items, Items.of_columns(2 * block.outputs)]))
        items = Items.chain(rows)
        entries = np.ones(len(items.literals), bool), items.literals >> 1, items.starts
        return csr_array(entries, shape=(len(items), circuit.size if circuit else self.network.size))

    def _region(self, unit: int, among: Bools) -> Bools:
        """The units that instances tie to this one, passing only through the variables `among`."""
        from scipy.sparse import block_array
        from scipy.sparse.csgraph import connected_components

        units = np.flatnonzero(among)
        ties = self._ties if among.all() else self._ties[:, units]
        blocks: list[list[Any]] = [[None, ties.T], [ties, None]]
        pieces = connected_components(block_array(blocks), directed=False)[1][: len(units)]
        region = np.zeros(len(among), bool)
        region[units] = pieces == pieces[np.searchsorted(units, unit)]
        return region[: self.network.size]

    def _nearest(self, unit: int, most: int) -> Ints:
        """Other hypotheses, in order of how many instances lie between."""
        ties, size = self._ties, self.network.size
        reached, rings = np.arange(ties.shape[1]) == unit, [np.zeros(0, np.int64)]
        while reached[:size].sum() <= most and len(ring := np.flatnonzero(ties.T @ (ties @ reached) & ~reached)):
            reached[ring] = True
            rings.append(ring[ring < size])
        return np.concatenate(rings)[:most]


def _comparison(solution: Solution, other: Solution) -> int:
    return int(np.sign(difference(solution, other)))


def _items_true_in(state: Bools, chosen: Bools) -> Items:
    units = np.flatnonzero(chosen)
    return Items(np.array([0, len(units)]), (2 * units + ~state[units]).astype(np.int32))
