"""Which variables of a program share rows. A neighbourhood grows along those."""

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.language.literals import Items
from csnc.solve.exact.program import ALWAYS, IntegerProgram


class RowGraph:
    def __init__(self, program: IntegerProgram) -> None:
        rows = program.rows
        is_conditional = rows.conditions != ALWAYS
        conditions = Items.of_owners(np.flatnonzero(is_conditional), rows.conditions[is_conditional] >> 1, len(rows))
        self.members = Items.chain(
            [
                Items.side_by_side([Items(rows.matrix.indptr, rows.matrix.indices), conditions]),
                *(Items(items.starts, items.literals >> 1) for _, items in program.functions),
                *(Items(np.array([0, len(group)]), group[:, 0]) for group in program.apart),
            ]
        )
        variables, self.lengths = self.members.literals, self.members.lengths
        self.uses = Items.of_owners(variables, self.members.owners[np.argsort(variables, kind="stable")], program.size)
        self.is_equation = np.pad(rows.low == rows.high, (0, len(self.members) - len(rows)))

    def spread(self, seeds: Ints, counted: Bools, wanted: int, random: np.random.Generator, drag: float = 1) -> Bools:
        """The variables that are reached from the first seed, and then from others, until `wanted` are `counted`.

        Crossing a row takes a random time, which is longer for a long row, and `drag` times so for an inequality.
        """
        is_reached, is_met = np.zeros(len(self.uses), bool), np.zeros(len(self.members), bool)
        waiting, times, found, unused = np.zeros(0, np.int64), np.zeros(0), 0, iter(seeds[:, None])
        haste = 1  # Rows in reach have ever fewer new members, so ever more are taken at a time.
        while found < wanted:
            if len(waiting):
                soon = np.flatnonzero(times < times.min() + 1)
                soon = soon[np.argsort(times[soon])]
                taken = soon[: 1 + np.searchsorted(self.lengths[waiting[soon]].cumsum(), haste * (wanted - found))]
                fresh, now = np.unique(self.members.select(waiting[taken]).literals), times[taken[-1]]
                waiting, times = np.delete(waiting, taken), np.delete(times, taken)
            else:
                fresh, now = next(unused, seeds[:0]), 0
                if not len(fresh):
                    break
            fresh = fresh[~is_reached[fresh]]
            if counted[fresh].sum() > 2 * (wanted - found):  # One long row should not be the whole neighbourhood.
                fresh = random.permutation(fresh)[: max(wanted - found, wanted // 4)]
            gained = int(counted[fresh].sum())
            haste = 1 if 2 * gained >= min(wanted - found, len(waiting)) else min(2 * haste, len(is_met))
            is_reached[fresh], found = True, found + gained
            was_met, is_met = is_met, is_met.copy()
            is_met[self.uses.select(fresh).literals] = True
            rows = np.flatnonzero(is_met & ~was_met)
            crossings = random.exponential(np.log2(self.lengths[rows] + 1) / 2)
            crossings[~self.is_equation[rows]] *= drag
            waiting, times = np.append(waiting, rows), np.append(times, now + crossings)
        return is_reached
