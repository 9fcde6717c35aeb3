"""ART1: adaptive resonance clustering of binary rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from csnc.arrays import Array, Floats, Ints
from csnc.language.diagnostics import ProblemError

OUTLIER = -1
BLOCK = 1 << 14


@dataclass(eq=False)
class ART1:
    """Clusters rows of 0s and 1s by fast learning, until no weight changes or `max_epochs` have passed.

    A row that every one of `max_clusters` refuses is labelled -1.
    """

    vigilance: float = 0.7
    max_clusters: int | None = None
    max_epochs: int = 100
    L: float = 2.0

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        from csnc.art.fast_kernel import learn

        if not 0 < self.vigilance <= 1:
            raise ProblemError(f"vigilance must be above 0 and at most 1, not {self.vigilance!r}")
        rows, self.n_features_in_ = _packed(X)
        rule = float(self.vigilance), float(self.L), 1.0 + self.n_features_in_, self.max_clusters or 2**62
        self.labels_: Ints = np.full(len(rows), OUTLIER)
        prototypes, sizes, used = np.zeros((16, rows.shape[1]), np.uint64), np.zeros(16, np.int64), 0
        for _ in range(self.max_epochs):
            order, settled = np.arange(len(rows)), True
            while len(order):
                done, used, changed = learn(rows, order[:BLOCK], self.labels_, prototypes, sizes, used, rule)
                settled &= not changed
                if used == len(sizes):
                    prototypes, sizes = (
                        np.concatenate([prototypes, prototypes]),
                        np.concatenate([sizes, sizes]),
                    )
                elif done < min(BLOCK, len(order)):
                    self.labels_[order[done]] = OUTLIER
                    done += 1
                order = order[done:]
            if settled:
                break
        bits = np.unpackbits(prototypes[:used].view(np.uint8), axis=1, count=self.n_features_in_)
        self.top_down_: Floats = bits.astype(np.float64)
        self.bottom_up_: Floats = self.L * self.top_down_ / (self.L - 1 + sizes[:used, None])
        return self


def _packed(X: ArrayLike) -> tuple[Array, int]:
    table = np.asarray(X)
    table = table.reshape(0, 0) if table.shape == (0,) else table
    if table.ndim != 2 or not np.isin(table, (0, 1)).all():
        raise ProblemError("ART1 takes a table of 0s and 1s, with one row for each example")
    packed = np.packbits(table.astype(bool), axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64), table.shape[1]
