"""Renames interchangeable values in each solution, so that solutions that are alike look alike."""

import numpy as np

from csnc.analysis.symmetry import Interchangeable, rename
from csnc.base.arrays import Bools, Ints

EXEMPLARS = 16  # Enough for one near each kind of solution. Each costs an assignment for every solution.
MATCHINGS = 200_000  # Many solutions get fewer exemplars, so as to need no more assignments than this.


def plain_tables(symmetry: Interchangeable) -> list[Ints]:
    """The units of each family that the set indexes just once, with a row for each member."""
    families = [use.family for use in symmetry.uses]
    return [use.units for use in symmetry.uses if families.count(use.family) == 1]


def align(states: Bools, symmetry: Interchangeable) -> None:
    """Changes every state but the first in place. States that are renamings of each other become equal."""
    tables = [use.units for use in symmetry.uses]
    held = np.hstack(plain_tables(symmetry))[symmetry.members]

    def reorder(state: Bools, order: Ints | list[int]) -> None:
        sources = np.arange(len(tables[0]))
        sources[symmetry.members] = symmetry.members[order]
        rename(state, tables, sources)

    first = states[0].copy()
    for state in states:  # A standard order first, so that ties in the matching fall the same way for renamings.
        keys = [row.tobytes() for row in state[held]]
        reorder(state, sorted(range(len(keys)), key=keys.__getitem__))
    for state, order in zip(states, _orders(states[:, held], first[held]), strict=True):
        reorder(state, order)


def _orders(profiles: Bools, first: Bools) -> Ints:
    """For each solution, the order of its members that brings it closest to its nearest exemplar.

    `profiles[solution, member]` is what that member holds. One reference would not do: solutions far from it would
    be matched to it almost at random, and so not to each other. Each new exemplar is the solution furthest so far.
    """
    from scipy.optimize import linear_sum_assignment

    count, members, _ = profiles.shape
    orders, nearest = np.zeros((count, members), np.int64), np.full(count, np.inf)
    sizes, exemplar = profiles.sum(axis=(1, 2)), first
    for _ in range(max(1, min(EXEMPLARS, MATCHINGS // count))):
        reference, size = exemplar.astype(np.float32), exemplar.sum()
        for solution in np.flatnonzero(nearest):
            overlaps = reference @ profiles[solution].T
            rows, order = linear_sum_assignment(overlaps, maximize=True)
            distance = size + sizes[solution] - 2 * overlaps[rows, order].sum()
            if distance < nearest[solution]:
                orders[solution], nearest[solution] = order, distance
        furthest = nearest.argmax()
        exemplar = profiles[furthest, orders[furthest]]
    return orders
