"""ART1's search and fast learning, on rows packed 64 bits to a word."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from csnc.arrays import Array, Ints
from csnc.jit import inlined, kernel

UNCOMMITTED = -1
REFUSED = -2


def _ones(typing: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


ones = intrinsic(_ones)


@inlined
def _overlap(a: Array, b: Array) -> Any:
    total = np.uint64(0)
    for word in range(len(a)):
        total += ones(a[word] & b[word])
    return np.int64(total)


@kernel
def search(row: Array, prototypes: Array, sizes: Ints, vigilance: float, gain: float, newcomer: float) -> int:
    """The cluster that resonates with a row.

    Trying clusters in falling order of input until one passes vigilance ends at the one with most input among
    those that pass. An uncommitted unit always passes; its input is the row's size over `newcomer`, or 0 for none.
    """
    size = _overlap(row, row)
    winner, most = REFUSED, -1.0
    for cluster in range(len(prototypes)):
        if size == 0 or sizes[cluster] == 0:  # Rows of all zeros share a cluster of their own.
            if size == sizes[cluster]:
                return cluster
            continue
        if sizes[cluster] / size < vigilance:
            continue
        shared = _overlap(row, prototypes[cluster])
        signal = gain * shared / (gain - 1 + sizes[cluster])
        if signal > most and shared / size >= vigilance:
            winner, most = cluster, signal
    return UNCOMMITTED if newcomer and size / newcomer > most else winner


@kernel
def learn(
    rows: Array,
    order: Ints,
    labels: Ints,
    prototypes: Array,
    sizes: Ints,
    used: int,
    rule: tuple[float, float, float, int],
) -> tuple[int, int, bool]:
    """Learns rows until one needs the caller: it is refused, or there is no room for its new cluster.

    `rule` is (vigilance, L, newcomer, most clusters). Gives rows learned, clusters used, and if weights changed.
    """
    vigilance, gain, newcomer, most = rule
    changed = False
    for done, index in enumerate(order):
        row = rows[index]
        winner = search(row, prototypes[:used], sizes, vigilance, gain, newcomer * (used < most))
        if winner == REFUSED or (winner == UNCOMMITTED and used == len(prototypes)):
            return done, used, changed
        if winner == UNCOMMITTED:
            winner, used = used, used + 1
            prototypes[winner, :], sizes[winner] = ~np.uint64(0), -1
        for word in range(len(row)):
            prototypes[winner, word] &= row[word]
        size = _overlap(prototypes[winner], row)
        changed |= size != sizes[winner]
        labels[index], sizes[winner] = winner, size
    return len(order), used, changed
