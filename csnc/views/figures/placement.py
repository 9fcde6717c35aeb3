"""Deterministic graph layout: stress majorisation for each component, then packing, then spacing."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from csnc.base.arrays import Bools, Floats, Ints


def lay_out(count: int, ends: Ints, lengths: Floats) -> Floats:
    """Positions at which each edge is about as long as asked."""
    shortest = np.full((count, count), np.inf)
    np.minimum.at(shortest, (ends[:, 0], ends[:, 1]), lengths)
    graph = csr_array(np.where(np.isfinite(shortest), shortest, 0))
    pieces, labels = connected_components(graph, directed=False)
    distances = shortest_path(graph, directed=False)
    members = sorted((np.flatnonzero(labels == piece) for piece in range(pieces)), key=len, reverse=True)
    shapes = [_stress(distances[np.ix_(nodes, nodes)]) for nodes in members]

    # Shelves, filled left to right and top to bottom.
    sizes = [np.ptp(shape, axis=0) + 1 for shape in shapes]
    width = max(1.3 * np.sqrt(sum(size.prod() for size in sizes)), *(size[0] + 1 for size in sizes), 0)
    positions, x, y, height = np.zeros((count, 2)), 0.0, 0.0, 0.0
    for nodes, shape, size in zip(members, shapes, sizes, strict=True):
        if x + size[0] > width + 1e-9:
            x, y, height = 0.0, y - height, 0.0
        positions[nodes] = shape - [shape[:, 0].min() - x, shape[:, 1].max() - y]
        x, height = x + size[0], max(height, size[1])
    return positions


def _stress(distances: Floats) -> Floats:
    count = len(distances)
    if count == 1:
        return np.zeros((1, 2))
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    random = np.random.default_rng(0)
    classical = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]))

    def settle(points: Floats) -> tuple[float, Floats]:
        for _ in range(150):
            gaps = np.maximum(cdist(points, points), 1e-9)
            pulls = weights * distances / gaps
            points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
        return float((weights * (gaps - distances) ** 2).sum()), points

    tries = [settle(classical + random.normal(0, noise, (count, 2))) for noise in (0.01, 0.5, 1, 2, 2, 4)]
    points = min(tries, key=lambda attempt: round(attempt[0], 6))[1]
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T  # Lay the long axis across the page.
    oriented: Floats = points * np.where(points[0] * [-1, 1] < 0, -1, 1)
    return oriented


def clear_overlaps(points: Floats, sizes: Floats, ends: Ints, gap: float, fixed: Bools | None = None) -> Floats:
    """Nudges boxes of the given sizes apart, and off the edges that merely pass them."""
    free = np.ones((len(points), 1)) if fixed is None else 1.0 - fixed[:, None]
    points = points + free * np.random.default_rng(0).normal(0, 1e-4 * gap, points.shape)
    needed = (sizes[:, None] + sizes) / 2 + gap
    ignored = 2 * (np.eye(len(points)) + (free + free.T == 0))
    passing = (np.arange(len(points))[:, None, None] != ends).all(axis=2)
    sidesteps = min(150, 3_000_000 // passing.size) if 0 < len(ends) <= 4 * len(points) else 0
    for step in range(sidesteps + 250):
        if step < sidesteps:
            first, along = points[ends[:, 0]], points[ends[:, 1]] - points[ends[:, 0]]
            share = ((points[:, None] - first) * along).sum(axis=2) / np.maximum((along**2).sum(axis=1), 1e-12)
            away = points[:, None] - first - share[..., None] * along
            room = np.maximum(np.linalg.norm(away / (sizes[:, None] / 2 + gap), axis=2), 1e-6)
            push = np.maximum(1 / room - 1, 0) * passing * (share > 0) * (share < 1)
            points = points + 0.2 * free * (away * push[..., None]).sum(axis=1)
        offsets = points[:, None] - points
        room = np.maximum(*np.abs(offsets / needed).transpose(2, 0, 1)) + ignored
        if step >= sidesteps and room.min(initial=1) > 0.98:
            break
        pushes = np.maximum(1 / np.maximum(room, 1e-9) - 1, 0)
        points = points + 0.3 * free * np.einsum("ijk,ij->ik", offsets, pushes)
    return points
