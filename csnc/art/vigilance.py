"""Chooses the vigilance, and ART1's speed of learning, that give a few well-separated clusters.

A given vigilance has the textbook's fast learning, unless it is the very one that would be chosen: then it learns
as that choice does, so that giving a printed vigilance repeats its clusters.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, log2, log10
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from csnc.art.art1 import ART1
from csnc.art.estimator import Estimator, check_vigilance
from csnc.art.layer import OUTLIER
from csnc.art.separation import cluster_count, sample_of, silhouette
from csnc.base.arrays import Array, Ints
from csnc.base.diagnostics import ProblemError

Learning = Literal["auto", "fast", "slow"]
SomeART = TypeVar("SomeART", bound=Estimator)

MOST_CLUSTERS = 150  # More are no summary of the rows.
DOUBLING_COST = 0.04  # The separation that twice as many clusters must gain.
RUNGS = 50  # Steps of 0.02 at most: one bit in a row that has fifty 1s.
# ART2's match is 0.75 for unrelated rows, and near 1 for most others.
ART2_LADDER = [0.8, 0.85, 0.88, 0.9, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.975, 0.98, 0.985, 0.99, 0.993]
ART2_LADDER += [0.995, 0.997, 0.998, 0.999, 0.9995, 0.9998, 0.9999]
ART1_ROWS = 10_000  # For a trial. A kind that one row in a thousand has still has ten.
ART2_ROWS, ART2_EPOCHS = 600, 10  # For a trial. Each of ART2's resonances makes a hundred updates.

# A prototype loses a 1 once 14 rows running lack it. At twice this, 15% noise wears down a cluster of 4,000 rows.
LEARNING_TIME = 0.05
SLOW_EPOCHS = 2  # The second relabels the rows that came before their cluster did. More only wear prototypes away.
FEWEST_SLOW = 30  # Distinct rows. Examples that are worked by hand have fewer, and keep the textbook's learning.
MOST_SLOW = 40  # Clusters. Slow learning costs a sum over the row for each, where fast learning counts bits.
CLEAR_GAIN = 0.05  # In separation. For less, fast learning stays: all of a cluster's rows then have its prototype.
LEAST_SEPARATION = 0.2  # Below this there are no kinds for slow learning to rescue from noise.


def tuned(model: SomeART, rows: Array, vigilance: float | None, learning: Learning = "auto") -> SomeART:
    """An unfitted copy of the model, with the vigilance, or else the best one, and with its speed of learning."""
    model.check_options()
    if learning not in get_args(Learning):
        raise ProblemError(f"learning must be one of {', '.join(get_args(Learning))}, not {learning!r}")
    if learning != "auto" and not isinstance(model, ART1):
        raise ProblemError(f"{learning} learning is a choice for ART1, and columns of numbers need ART2")
    if learning == "slow":
        model = _slowed(model)
    may_slow = learning == "auto" and isinstance(model, ART1) and model.max_clusters is None
    if vigilance is None:
        trials = _Trials(model, rows, may_slow)
        vigilance = trials.best_vigilance()
        slow = trials.may_slow and trials.at(vigilance).slow
    else:
        vigilance = check_vigilance(vigilance)
        slow = may_slow and _Trials(model, rows, may_slow).chooses_slow_at(vigilance)
    model = replace(model, vigilance=vigilance)
    return _slowed(model) if slow else model


class Sweep(NamedTuple):
    """The clusters and the outliers at each vigilance, among that many `rows`."""

    vigilances: list[float]
    clusters: list[int]
    outliers: list[int]
    rows: int


def sweep(model: Estimator, rows: Array) -> Sweep:
    """Fits the model afresh at rising vigilances, its own among them, until the clusters are no summary."""
    binary, own = isinstance(model, ART1), check_vigilance(model.vigilance)
    rows = rows[sample_of(rows, ART1_ROWS if binary else ART2_ROWS)]
    ladder = [rung / RUNGS for rung in range(1, RUNGS + 1)] if binary else ART2_LADDER
    found = Sweep([], [], [], len(rows))
    for vigilance in sorted({*ladder, own}):
        if found.clusters and found.clusters[-1] > MOST_CLUSTERS and vigilance > own:
            break
        labels = replace(model, vigilance=vigilance).fit_predict(rows)
        found.vigilances.append(vigilance)
        found.clusters.append(cluster_count(labels))
        found.outliers.append(int((labels == OUTLIER).sum()))
    return found


def fit_any(model: Estimator, rows: Array) -> Ints:
    """The labels of a fresh model, even for no rows or no columns, which `fit` refuses."""
    return (model.fit(rows) if rows.size else model.partial_fit(rows)).labels_


def _slowed(model: SomeART) -> SomeART:
    epochs = min(model.max_epochs, SLOW_EPOCHS)
    return replace(model).set_params(learning_time=LEARNING_TIME, fast_commit=True, max_epochs=epochs)


class _Rung(NamedTuple):
    """The score at a vigilance, of slow learning if that is clearly better. If `crowded`, both make too many."""

    score: float
    slow: bool
    crowded: bool


class _Trials:
    """Fits of one model to one sample of the rows."""

    def __init__(self, model: Estimator, rows: Array, may_slow: bool) -> None:
        binary = isinstance(model, ART1)
        self.model = model if binary else replace(model, max_epochs=min(model.max_epochs, ART2_EPOCHS))
        self.rows = rows[sample_of(rows, ART1_ROWS if binary else ART2_ROWS)]
        # Copies would make a cluster of one repeated row look perfectly tight.
        self.distinct = list({row.tobytes(): position for position, row in enumerate(self.rows)}.values())
        self.points = self.rows[self.distinct].astype(np.float64)
        self.may_slow = may_slow and len(self.distinct) >= FEWEST_SLOW
        self.ladder = _art1_ladder(self.rows) if binary else ART2_LADDER
        self.separations: dict[bytes, float] = {}  # Neighbouring rungs often give the same labels.

    def best_vigilance(self) -> float:
        """Climbs a ladder of vigilances, and takes the middle of the rungs that score best."""
        if len(self.distinct) < 2:
            return self.ladder[-1]
        scores: list[float] = []
        for vigilance in self.ladder:
            rung = self.at(vigilance)
            if rung.crowded and scores:
                break
            scores.append(rung.score)
        best = np.flatnonzero(np.array(scores) == max(scores))
        return self.ladder[int(best[len(best) // 2])]

    def chooses_slow_at(self, vigilance: float) -> bool:
        """The cheap tests come first, so that most vigilances need no climb."""
        could = self.may_slow and vigilance in self.ladder and self.at(vigilance).slow
        return could and vigilance == self.best_vigilance()

    def at(self, vigilance: float) -> _Rung:
        model = replace(self.model, vigilance=vigilance)
        labels = self._labels(model, 2 * MOST_CLUSTERS)
        crowded = cluster_count(labels) > MOST_CLUSTERS
        if self.may_slow:
            slow = self._labels(_slowed(model), MOST_SLOW)
            if OUTLIER not in slow:
                to_beat = 0.0 if crowded else self._separation(labels)
                if self._separation(slow) >= max(to_beat + CLEAR_GAIN, LEAST_SEPARATION):
                    return _Rung(self._score(slow), slow=True, crowded=False)
                return _Rung(self._score(labels), slow=False, crowded=False)
        return _Rung(self._score(labels), slow=False, crowded=crowded)

    def _labels(self, model: Estimator, units: int) -> Ints:
        if model.max_clusters is None:  # A high rung would otherwise take quadratic time.
            model = replace(model, max_clusters=units, when_full="outlier")
        return model.fit_predict(self.rows)

    def _separation(self, labels: Ints) -> float:
        key = labels.tobytes()
        if key not in self.separations:
            self.separations[key] = silhouette(self.points, labels[self.distinct], np.ones(len(self.points)))
        return self.separations[key]

    def _score(self, labels: Ints) -> float:
        count = cluster_count(labels)
        if not 1 < count <= MOST_CLUSTERS:
            return -np.inf
        return round(self._separation(labels) - DOUBLING_COST * log2(count), 6)


def _art1_ladder(rows: Array) -> Sequence[float]:
    """The 1s that all rows share match anyway, so the rungs start above their share. They are short decimals."""
    size = max(int(rows.sum(axis=1).max(initial=0)), 1)
    floor = min(int(rows.all(axis=0).sum()), size - 1) / size
    step = (1 - floor) / RUNGS
    # Wide rows with little in common need lower rungs still, down to a single shared 1.
    heights = [step * rung for rung in range(1, RUNGS + 1)] + [
        step / 2**k for k in range(1, ceil(log2(step * size)) + 1)
    ]
    return sorted({round(floor + height, ceil(-log10(min(height, step)))) for height in heights})
