"""Decides whether hard statements can hold together, and if not, finds a few instances that cannot."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from csnc.base.arrays import Bools, Ints, sum_by
from csnc.base.index import Index
from csnc.language.statements import Items
from csnc.lower.flatten import hard_rules
from csnc.lower.rules import Rules
from csnc.model.evaluate import Instance
from csnc.model.graph import Network
from csnc.solve.exact import highs
from csnc.solve.exact.enumeration import valid_states
from csnc.solve.exact.program import Program
from csnc.solve.outcome import Conflict
from csnc.solve.request import Clock

MOST_CHECKS = 2500
SEEDS = 24  # How many of a near miss's broken instances are searched around.
NEARBY = 4000  # The most instances in such a neighbourhood.
CHECK_NODES = 300
CHECK_SECONDS = 3  # Only a backstop: nodes do not bound the work at the root.


@dataclass
class Verdict:
    """A state that keeps the rules, or a conflict among them, or neither."""

    state: Bools | None = None
    conflict: Conflict | None = None


class HardInstances:
    """The hard instances that constrain anything, numbered from 0, with the rules that each became."""

    def __init__(self, network: Network, clock: Clock) -> None:
        self.network, self.clock = network, clock
        self.rules, self.size = hard_rules(network)
        rules = self.rules
        self.firsts, of_rules = np.unique(Index([rules.origins, rules.rows]).first, return_inverse=True)
        self.of_rules, self.count = of_rules, len(self.firsts)
        self.of_entries, self.units = of_rules[rules.owners], rules.items.literals >> 1
        self.checks = 0

    def decide(self, broken: list[Instance], nodes: float, seconds: float) -> Verdict:
        """A conflict is usually local, so the neighbourhoods of a near miss's `broken` instances go first."""
        seeds = self._numbers(broken[:: 1 + len(broken) // SEEDS])
        started = self.clock.spent
        for nearby in self._neighbourhoods(seeds):
            if self.check(nearby, CHECK_NODES, CHECK_SECONDS) is False:
                return Verdict(conflict=self._shrink(nearby))
            if self.clock.spent - started > seconds / 3:
                break
        state = self.check(np.arange(self.count), nodes, seconds - (self.clock.spent - started))
        if state is False:
            return Verdict(conflict=self._shrink(np.argsort(self._distances(seeds, self.count), kind="stable")))
        return Verdict(None if state is None else state[: self.network.size])

    def check(self, instances: Ints, nodes: float, seconds: float) -> Bools | Literal[False] | None:
        """A state that keeps these instances, or False if it is proved that there is none."""
        self.checks += 1
        wanted = np.zeros(self.count, bool)
        wanted[instances] = True
        rules = self.rules.where(wanted[self.of_rules])
        units, places = np.unique(rules.items.literals >> 1, return_inverse=True)
        rules = rules.over(Items(rules.items.starts, 2 * places + (rules.items.literals & 1)))
        found = _satisfy(rules, len(units), self.clock, nodes, seconds)
        if found is None or found is False:
            return found
        state = np.zeros(self.size, bool)
        state[units] = found
        return state

    def whole(self) -> Conflict:
        """Every instance, for a problem that is known to be infeasible."""
        return self._conflict(np.arange(self.count), minimal=False)

    def _numbers(self, instances: list[Instance]) -> Ints:
        positions = {id(statement): position for position, statement in enumerate(self.network.statements)}
        keys = np.array([(positions[id(i.statement)], i.row) for i in instances], np.int64).reshape(-1, 2).T
        found = Index([self.rules.origins[self.firsts], self.rules.rows[self.firsts]]).find(list(keys))
        return found[found >= 0]

    def _distances(self, seeds: Ints, most: int) -> Ints:
        """For each instance, how many steps from the seeds it takes to reach all its units."""
        distances, reached = np.full(self.count, self.count + 1), np.zeros(self.size, bool)
        touching = np.isin(np.arange(self.count), seeds)
        for radius in range(min(most, 50)):
            reached[self.units[touching[self.of_entries]]] = True
            outside = sum_by(self.of_entries, ~reached[self.units], self.count)
            distances[(outside == 0) & (distances > radius)] = radius
            touching = sum_by(self.of_entries, reached[self.units], self.count) > 0
        return distances

    def _neighbourhoods(self, seeds: Ints) -> Iterator[Ints]:
        """Small ones before large, each with its nearest instances first."""
        around = [self._distances(seed, 7) for seed in seeds[:, None]]
        for radius in (0, 1, 2, 3, 4, 6):
            balls = [np.flatnonzero(distances <= radius) for distances in around]
            for ball, distances in sorted(zip(balls, around, strict=True), key=lambda pair: len(pair[0])):
                if len(ball) <= min(NEARBY, self.count / 3) and (distances == radius).any():
                    yield ball[np.argsort(distances[ball], kind="stable")]

    def _shrink(self, conflict: Ints) -> Conflict:
        """Drops runs of instances, from the far end, for as long as the rest still cannot hold.

        An instance is kept only when dropping it alone was seen to leave a state that works, so what remains is
        minimal unless a check gave up.
        """
        needed, doubtful, minimal = conflict[:0], conflict, True
        stride, interrupted = max(1, len(conflict) // 2), False
        try:
            while len(doubtful) and self.checks < MOST_CHECKS and self.clock.left > 0:
                stride = min(stride, len(doubtful))
                found = self.check(np.concatenate([needed, doubtful[:-stride]]), CHECK_NODES, CHECK_SECONDS)
                if found is False:
                    doubtful, stride = doubtful[:-stride], stride + (stride + 1) // 2
                elif stride > 1:
                    stride //= 2
                else:
                    needed, doubtful = np.append(needed, doubtful[-1]), doubtful[:-1]
                    minimal &= found is not None
                    self.checks += 200 * (found is None)  # A check that gives up has cost that much.
        except KeyboardInterrupt:
            interrupted = True
        return self._conflict(np.concatenate([needed, doubtful]), minimal and not len(doubtful), interrupted)

    def _conflict(self, numbers: Ints, minimal: bool, interrupted: bool = False) -> Conflict:
        firsts = self.firsts[numbers]
        places = sorted(zip(self.rules.origins[firsts].tolist(), self.rules.rows[firsts].tolist(), strict=True))
        instances = [Instance(self.network.statements[position], row) for position, row in places]
        return Conflict(instances, minimal, interrupted)


def _satisfy(rules: Rules, size: int, clock: Clock, nodes: float, seconds: float) -> Bools | Literal[False] | None:
    program = Program(rules, size)
    if size <= 64 or not program.rows_are_exact or (rules.items.lengths == 0).any():
        states = valid_states(rules, size, 3e6 if program.rows_are_exact else 3e8, clock.deadline)
        if states is not None:
            return states[0] if len(states) else False
    answer = highs.solve(program, clock, nodes, seconds)
    if answer.state is None:
        return False if answer.verdict == "infeasible" and program.rows_are_exact else None
    return None if rules.distances(rules.totals_in(answer.state)).any() else answer.state
