"""The rounded outline of a set of boxes."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from csnc.base.arrays import Floats

CIRCLE = np.column_stack([np.cos(angles := np.linspace(0, 2 * np.pi, 24, endpoint=False)), np.sin(angles)])
CORNERS = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)])


def _hull(points: Floats, sizes: Floats, radius: float) -> ConvexHull:
    corners = (points[:, None] + sizes[:, None] * CORNERS).reshape(-1, 1, 2)
    return ConvexHull((corners + radius * CIRCLE).reshape(-1, 2))


def outline(points: Floats, sizes: Floats, radius: float) -> Floats:
    hull = _hull(points, sizes, radius)
    return np.asarray(hull.points[hull.vertices])


def encloses_others(points: Floats, members: Sequence[int]) -> bool:
    """Whether the members' outline would take in another point, or might, because one has no place yet."""
    if np.isnan(points[list(members)]).any():
        return True
    points = points - np.nanmin(points, axis=0)
    points = points / (np.nanmax(points) or 1)
    own, others = points[list(members)], np.delete(points, list(members), axis=0)
    sides = _hull(own, np.zeros_like(own), 1e-3).equations
    return bool((others @ sides[:, :2].T + sides[:, 2] < 0).all(axis=1).any())
