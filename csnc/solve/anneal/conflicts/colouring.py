"""Gives each group an option with no conflict. It weights the groups that stay left out, and then breeds colourings."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Ints
from csnc.solve.anneal import tuning
from csnc.solve.anneal.conflicts import kernel
from csnc.solve.anneal.conflicts.kernel import NOBODY, Search
from csnc.solve.anneal.conflicts.tabu import Tabu
from csnc.solve.anneal.part import PartJob
from csnc.solve.anneal.structure import Choices


class Partial(NamedTuple):
    """Each group's colour, which is an option's place in its group, or NOBODY."""

    coloured: int
    colours: Ints


class Colouring:
    def __init__(self, choices: Choices) -> None:
        self.choices, self.groups, self.sizes = choices, choices.groups, np.diff(choices.starts)
        values = np.full(len(self.groups), tuning.GROUP_WORTH)
        self.tabu = Tabu(self.sizes, choices.conflicts, values, one_each=True)
        self.can_breed = _has_alike_colours(choices)

    def chosen(self, job: PartJob, sweep_work: float) -> Ints:
        """An option for each group. One that was left out has the option with fewest conflicts."""
        search, goal = self.tabu.search(job.random), float(len(self.sizes) * tuning.GROUP_WORTH)
        best, breeding, left = self._random(job.random), None, 0
        self._begin(search, best.colours, job.random)
        for moves, position, _ in self.tabu.stretches(job, sweep_work):
            if position < tuning.WEIGHTED_SHARE or not self.can_breed:
                style = tuning.WEIGHTED if position < max(tuning.WEIGHTED_SHARE, 0.5) else tuning.PLAIN
                kernel.step(self.tabu.options, search, style, moves, goal)
                moves = 0
            while moves and search.counters["best_value"][0] < goal:
                if not left:
                    best = _better(best, found := self._best_of(search))
                    child = breeding.send(found) if breeding else next(breeding := self._breed(job.random))
                    self._begin(search, child, job.random)
                    left = tuning.GENERATION * len(self.sizes)
                kernel.step(self.tabu.options, search, tuning.PLAIN, made := min(moves, left), goal)
                moves, left = moves - made, left - made
            if search.counters["best_value"][0] >= goal:
                break
        return self._completed(_better(best, self._best_of(search)).colours)

    def _breed(self, random: np.random.Generator) -> Generator[Ints, Partial, None]:
        """Moalic and Gondran's scheme. It yields a child, and is sent what tabu search made of that.

        Two parents are replaced by their two children. To keep them apart, the best of an earlier cycle comes back.
        """
        first, second, elder = (self._random(random) for _ in range(3))
        while True:
            best = self._random(random)
            for _ in range(tuning.CYCLE):
                children = self._child(first, second, random), self._child(second, first, random)
                first, second = (yield children[0]), (yield children[1])
                best = _better(best, _better(first, second))
                if self._are_alike(first, second):
                    first = self._random(random)
            first, elder = elder, best

    def _child(self, first: Partial, second: Partial, random: np.random.Generator) -> Ints:
        child, colours = np.empty(len(self.sizes), np.int64), self.sizes[0]
        sizes = np.zeros((2, colours + 1), np.int64)  # NOBODY lands on the spare place at the end.
        kernel.cross(np.array([first.colours, second.colours]), random.permutation(colours), sizes, child)
        return child

    def _are_alike(self, first: Partial, second: Partial) -> bool:
        pairs = (first.colours * self.sizes[0] + second.colours)[np.minimum(first.colours, second.colours) != NOBODY]
        return bool(np.count_nonzero(np.bincount(pairs)) < self.sizes[0] + tuning.ALIKE * len(self.sizes))

    def _random(self, random: np.random.Generator) -> Partial:
        return Partial(0, random.integers(self.sizes))

    def _begin(self, search: Search, colours: Ints, random: np.random.Generator) -> None:
        groups = random.permutation(np.flatnonzero(colours != NOBODY))
        self.tabu.begin(search, self.choices.starts[groups] + colours[groups])

    def _best_of(self, search: Search) -> Partial:
        options, colours = self.tabu.best_of(search), np.full(len(self.sizes), NOBODY)
        colours[self.groups[options]] = options - self.choices.starts[self.groups[options]]
        return Partial(len(options), colours)

    def _completed(self, colours: Ints) -> Ints:
        starts, is_out = self.choices.starts[:-1], colours == NOBODY
        chosen: Ints = starts + colours
        if is_out.any():
            conflicts = self.choices.conflicts @ np.bincount(chosen[~is_out], minlength=len(self.groups))
            chosen[is_out] = np.lexsort([conflicts, self.groups])[starts[is_out]]
        return chosen


def _better(one: Partial, other: Partial) -> Partial:
    return one if one.coloured > other.coloured else other


def _has_alike_colours(choices: Choices) -> bool:
    """Whether colours could be renamed, as far as shows in which conflict and how often."""
    sizes, conflicts, counts = np.diff(choices.starts), choices.conflicts, np.diff(choices.conflicts.indptr)
    if np.ptp(sizes) or np.ptp(counts.reshape(len(sizes), -1), axis=1).any():
        return False
    return bool(np.array_equal(conflicts.indices % sizes[0], (np.arange(len(counts)) % sizes[0]).repeat(counts)))
