"""What sets each cluster apart from the rest."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints

MOST_MARKS = 4  # Few enough to read at a glance.
LEAST_GAP = 0.15  # Of a feature's range. A smaller difference says little of a cluster.
LEAST_OF_WIDEST = 0.6  # Smaller gaps tend to restate the widest: where one colour is certain, the others are absent.


class Mark(NamedTuple):
    """A feature's mean in one cluster, and in all other rows. For a binary feature, these are shares."""

    name: str
    inside: float
    outside: float


def marks_of(rows: Array, groups: Sequence[Ints], names: Sequence[str]) -> Iterator[list[Mark]]:
    """For each group, the features that differ most, with what it has before what it lacks. NaN is unknown."""
    totals, counts = _sums(rows)
    for group in groups:
        own, known = _sums(rows[group])
        inside, outside = own / np.maximum(known, 1), (totals - own) / np.maximum(counts - known, 1)
        gaps = (np.abs(inside - outside) * ((known > 0) & (known < counts))).round(9)
        found = np.flatnonzero(gaps >= max(LEAST_GAP, LEAST_OF_WIDEST * gaps.max(initial=0)))
        best = found[np.lexsort([inside[found] < outside[found], -gaps[found]])][:MOST_MARKS]
        yield [Mark(names[i], float(inside[i]), float(outside[i])) for i in best]


def _sums(rows: Array) -> tuple[Floats, Ints]:
    """Each feature's total, and how many values it has."""
    if rows.dtype == bool:
        return rows.sum(axis=0, dtype=np.float64), np.full(rows.shape[1], len(rows))
    return np.nansum(rows, axis=0), np.count_nonzero(~np.isnan(rows), axis=0)
