"""How well labels separate rows: the silhouette, on a sample if the rows are many."""

import numpy as np

from csnc.art.layer import OUTLIER
from csnc.base.arrays import Array, Ints

WEAK = 0.15  # Below this separation, clusters are only a way of cutting up one cloud.
MOST_COMPARED = 1500  # Clusters. The silhouette takes time for each row and each cluster.
SAMPLE_ROWS = 20_000  # Enough to hold a kind that one row in a thousand has.
SAMPLE_CELLS = 4_000_000  # 32 MB as floats.
FEWEST_SAMPLED = 500  # However wide the rows are, since fewer would miss whole kinds.


def separation(rows: Array, labels: Ints, counts: Ints | None = None) -> float | None:
    """The mean silhouette, from -1 to 1, of rows that each occur `counts` times. None with no cluster to compare."""
    sample = sample_of(rows)
    weights = np.ones(len(sample)) if counts is None else counts[sample]
    if not 1 < cluster_count(labels[sample]) < min(weights.sum(), MOST_COMPARED):
        return None
    return silhouette(rows[sample], labels[sample], weights)


def groups_of(labels: Ints) -> list[Ints]:
    """The rows of each cluster that has any. Outliers are in none."""
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] != OUTLIER]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []


def cluster_count(labels: Ints) -> int:
    return len(set(labels.tolist()) - {OUTLIER})


def silhouette(rows: Array, labels: Ints, weights: Array) -> float:
    """By squared distance, which counts the differences between binary rows. Rows on their own score 0."""
    groups = groups_of(labels)
    if len(groups) < 2:
        return 0.0
    points = np.asarray(rows, np.float64)
    squares, total = np.einsum("ij,ij->i", points, points), 0.0
    # The mean squared distance to a cluster needs only the cluster's centre and its mean square.
    centres = np.array([weights[group] @ points[group] / weights[group].sum() for group in groups])
    spreads = np.array([weights[group] @ squares[group] / weights[group].sum() for group in groups])
    for own, group in enumerate(groups):
        if (size := weights[group].sum()) > 1:
            distances = squares[group, None] - 2 * (points[group] @ centres.T) + spreads
            inside, outside = distances[:, own] * size / (size - 1), np.delete(distances, own, axis=1).min(axis=1)
            total += weights[group] @ ((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12))
    return float(total / weights.sum())


def sample_of(rows: Array, most: int = SAMPLE_ROWS) -> Ints:
    """Drawn at random, since every k-th row of a sorted table may miss a kind; but always the same draw."""
    size = min(most, max(FEWEST_SAMPLED, SAMPLE_CELLS // max(rows.shape[1], 1)))
    if len(rows) <= size:
        return np.arange(len(rows))
    return np.sort(np.random.default_rng(0).choice(len(rows), size, replace=False))
