"""Chooses the vigilance that gives a few well-separated clusters."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, log2, log10

import numpy as np

from csnc.art.art1 import ART1
from csnc.art.estimator import Estimator
from csnc.art.layer import OUTLIER
from csnc.base.arrays import Array, Ints

MOST_CLUSTERS = 150
DOUBLING_COST = 0.04  # The separation that twice as many clusters must gain.
RUNGS = 50
MOST_REFINED = 40  # Clusters.
CLEAR_GAIN = 0.05  # In separation.
SAMPLE_CELLS = 4_000_000
WEAK = 0.15  # Below this separation, clusters are only a way of cutting up one cloud.
# ART2's match is 0.75 for unrelated rows, and near 1 for most others.
ART2_LADDER = [0.8, 0.85, 0.88, 0.9, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.975, 0.98, 0.985, 0.99, 0.993]
ART2_LADDER += [0.995, 0.997, 0.998, 0.999, 0.9995, 0.9998, 0.9999]


def choose_vigilance(model: Estimator, rows: Array) -> float:
    """Climbs a ladder of vigilances on a sample, and takes the middle of the rungs that score best."""
    binary = isinstance(model, ART1)
    rows = rows[_sample(rows, 20_000 if binary else 600)]
    distinct = _distinct(rows)
    ladder = _art1_ladder(rows) if binary else ART2_LADDER
    if len(distinct) < 2:
        return ladder[-1]
    units = model.max_clusters or 2 * MOST_CLUSTERS  # A high rung would otherwise take quadratic time.
    epochs = min(model.max_epochs, 100 if binary else 10)
    scores: list[float] = []
    for rung in ladder:
        labels = replace(model, vigilance=rung, max_clusters=units, max_epochs=epochs).fit(rows).labels_
        if _count(labels) > MOST_CLUSTERS and scores:
            break
        labels = refined(model, rows, labels)
        count = _count(labels)
        score = _silhouette(rows[distinct], labels[distinct], np.ones(len(distinct)))
        scores.append(round(score - DOUBLING_COST * log2(count), 6) if count > 1 else -np.inf)
    best = np.flatnonzero(np.array(scores) == max(scores))
    return ladder[int(best[len(best) // 2])]


def refined(model: Estimator, rows: Array, labels: Ints) -> Ints:
    """Moves rows to the nearest cluster's mean, if that makes clearly better clusters.

    Noise wears an ART1 prototype away until it takes in other kinds of row, and then no vigilance is right.
    """
    if not isinstance(model, ART1) or model.max_clusters:
        return labels
    sample = _sample(rows, 2000)
    points, moved, ones = rows[sample].astype(np.float32), labels[sample], np.ones(len(sample))
    if (labels == OUTLIER).any() or not 1 < _count(moved) <= MOST_REFINED:
        return labels

    def nearest(block: Array) -> Ints:
        found: Ints = ((centres * centres).sum(axis=1) - 2 * block.astype(np.float32) @ centres.T).argmin(axis=1)
        return found

    for turn in range(4):
        groups = sorted(groups_of(moved), key=len, reverse=True)
        centres = np.array([points[group].mean(axis=0) for group in groups])
        if turn == 2:  # A mean that is as near a larger cluster's as that one's own rows are is a piece of it.
            spreads = np.array([points[group].var(axis=0).sum() for group in groups])
            gaps = np.array([np.square(centres - centre).sum(axis=1) for centre in centres])
            centres = centres[~np.tril(gaps < spreads, -1).any(axis=1)]
        moved = nearest(points)
    if _silhouette(points, moved, ones) < max(_silhouette(points, labels[sample], ones) + CLEAR_GAIN, 2 * WEAK):
        return labels
    return np.concatenate([nearest(rows[start : start + 4096]) for start in range(0, len(rows), 4096)])


def separation(rows: Array, labels: Ints, counts: Ints | None = None) -> float | None:
    """The mean silhouette, from -1 to 1, of rows that each occur `counts` times. None with no cluster to compare."""
    sample = _sample(rows, 20_000)
    weights = np.ones(len(sample)) if counts is None else counts[sample]
    if not 1 < _count(labels[sample]) < min(weights.sum(), 10 * MOST_CLUSTERS):
        return None
    return _silhouette(rows[sample], labels[sample], weights)


def groups_of(labels: Ints) -> list[Ints]:
    """The rows of each cluster that has any. Outliers are in none."""
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] != OUTLIER]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []


def _count(labels: Ints) -> int:
    return len(set(labels.tolist()) - {OUTLIER})


def _silhouette(rows: Array, labels: Ints, weights: Array) -> float:
    """By squared distance, which counts the differences between binary rows. Rows on their own score 0."""
    groups = groups_of(labels)
    if len(groups) < 2:
        return 0.0
    points = rows.astype(np.float64)
    squares, total = np.einsum("ij,ij->i", points, points), 0.0
    # The mean squared distance to a cluster needs only the cluster's centre and its mean square.
    centres = np.array([weights[group] @ points[group] / weights[group].sum() for group in groups])
    spreads = np.array([weights[group] @ squares[group] / weights[group].sum() for group in groups])
    for own, group in enumerate(groups):
        if (size := weights[group].sum()) > 1:
            distances = squares[group, None] - 2 * points[group] @ centres.T + spreads
            inside, outside = distances[:, own] * size / (size - 1), np.delete(distances, own, axis=1).min(axis=1)
            total += weights[group] @ ((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12))
    return float(total / weights.sum())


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


def _sample(rows: Array, most: int) -> Ints:
    """Drawn at random, since every k-th row of a sorted table may miss a kind; but always the same draw."""
    size = min(most, max(500, SAMPLE_CELLS // max(rows.shape[1], 1)))
    if len(rows) <= size:
        return np.arange(len(rows))
    return np.sort(np.random.default_rng(0).choice(len(rows), size, replace=False))


def _distinct(rows: Array) -> Ints:
    """Copies would make a cluster of one repeated row look perfectly tight."""
    return np.array(list({row.tobytes(): position for position, row in enumerate(rows)}.values()), np.int64)
