"""The way that a link takes between two boxes, so as to touch no others."""

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from csnc.base.arrays import Bools, Floats
from csnc.views.figures.outlines import CORNERS

CLEARANCE = 0.04  # Inches between a link and a box that it passes.
ARCS = (0.06, -0.06, 0.12, -0.12, 0.2, -0.2)  # Heights to try, as shares of the link's length.
# Inches between a detour and a box. Links take turns at these, so that two do not merge at a corner.
MARGINS, LEAST_MARGIN = (0.06, 0.1, 0.14), 0.015
SHARES = np.linspace(0, 1, 25)[:, None]
HEAD, BARB = 0.13, 0.048  # Inches: an arrowhead's length, and half its width.


def crossed(starts: Floats, ends: Floats, points: Floats, sizes: Floats) -> Bools:
    """For each segment and each box, whether the one passes through the other."""
    along = (ends - starts)[:, None]
    along = np.where(np.abs(along) < 1e-12, 1e-12, along)
    near, far = ((points + side * sizes / 2 - starts[:, None]) / along for side in (-1, 1))
    entering, leaving = np.minimum(near, far).max(axis=2), np.maximum(near, far).min(axis=2)
    return np.asarray(np.maximum(entering, 0) < np.minimum(leaving, 1))


def route(a: Floats, b: Floats, bend: float, points: Floats, sizes: Floats, turn: int) -> Floats:
    """A straight line, else the gentlest clear arc on the emptier side, else the shortest way round the boxes."""
    normal = (b - a)[::-1] * [-1, 1]
    across = (points - a) @ normal / max(float(normal @ normal), 1e-12)
    side = -1 if np.sign(across[(np.abs(across) > 0.01) & (np.abs(across) < 0.25)]).sum() > 0 else 1
    for height in (bend, *(bend + side * step for step in ARCS)):
        line = a + SHARES * (b - a) + 4 * height * SHARES * (1 - SHARES) * normal if height else np.array([a, b])
        if not crossed(line[:-1], line[1:], points, sizes + 2 * CLEARANCE).any():
            return line
    for margin in (*MARGINS[turn % len(MARGINS) :: -1], LEAST_MARGIN):
        found = _detour(a, b, points, sizes + 2 * margin)
        if found is not None and (margin == LEAST_MARGIN or _length(found) < 1.5 * _length(np.array([a, b])) + 0.5):
            return _rounded(found, points, sizes + margin)
    return np.array([a, b])


def _length(line: Floats) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def _detour(a: Floats, b: Floats, points: Floats, sizes: Floats) -> Floats | None:
    """A shortest path over the corners of the boxes. Only those that have got in the way are considered."""
    line, is_near = np.array([a, b]), np.zeros(len(points), bool)
    while (in_the_way := crossed(line[:-1], line[1:], points, sizes).any(axis=0)).any():
        is_near |= in_the_way
        corners = points[is_near, None] + (sizes[is_near, None] + 1e-4) * CORNERS
        stops = np.concatenate([[a, b], corners.reshape(-1, 2)])
        first, second = np.triu_indices(len(stops), 1)
        is_open = ~crossed(stops[first], stops[second], points[is_near], sizes[is_near]).any(axis=1)
        lengths = np.zeros((len(stops), len(stops)))
        lengths[first[is_open], second[is_open]] = cdist(stops, stops)[first[is_open], second[is_open]]
        before, path = dijkstra(lengths, directed=False, indices=[1], return_predecessors=True)[1][0], [0]
        if before[0] < 0:
            return None
        while path[-1] != 1:
            path.append(before[path[-1]])
        line = stops[path]
    return line


def _rounded(line: Floats, points: Floats, sizes: Floats) -> Floats:
    """Each corner becomes the widest curve that stays clear."""
    parts = [line[:1]]
    for before, corner, after in zip(line, line[1:], line[2:], strict=False):
        for reach in (0.5, 0.25, 0.1, 0.03, 0):
            curve = corner + reach * ((1 - SHARES[::3]) ** 2 * (before - corner) + SHARES[::3] ** 2 * (after - corner))
            if not crossed(curve[:-1], curve[1:], points, sizes).any():
                break
        parts.append(curve)
    return np.concatenate([*parts, line[-1:]])


def bracket(a: Floats, b: Floats) -> Floats:
    """From the left side of one box in a column to the left side of another."""
    depth = 0.2 + 0.22 * np.sqrt(abs(a[1] - b[1]))
    angles = np.pi * SHARES
    return np.asarray(a + (1 - np.cos(angles)) / 2 * (b - a) - np.sin(angles) * [depth, 0])


def loop(point: Floats, size: Floats) -> Floats:
    """From a box back to itself, at its upper left."""
    angles = np.linspace(-0.5, 1.5 * np.pi + 0.3, len(SHARES))
    return np.asarray(point + size * [-0.5, 0.5] + [0.04, 0] + 0.12 * np.column_stack([np.cos(angles), np.sin(angles)]))


def arrowhead(line: Floats, point: Floats, size: Floats) -> Floats:
    """A triangle whose tip is where the line last enters the box."""
    run = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
    steps = np.arange(0, run[-1], 0.01)
    fine = np.column_stack([np.interp(steps, run, column) for column in line.T])
    radius = min(size.min() / 2, 0.1)
    is_outside = np.linalg.norm(np.maximum(np.abs(fine - point) - size / 2 + radius, 0), axis=1) > radius
    last = np.flatnonzero(is_outside).max(initial=1)
    tip, back = fine[last], fine[max(0, last - round(HEAD / 0.01))] - fine[last]
    back /= np.linalg.norm(back) or 1
    return np.array([tip, *(tip + HEAD * back + side * BARB * back[::-1] * [-1, 1] for side in (-1, 1))])


def crossings(starts: Floats, ends: Floats) -> int:
    """How many pairs of these segments cross. Those that only share an end do not."""
    along = ends - starts

    def sides(others: Floats) -> Floats:
        offsets = others - starts[:, None]
        return np.asarray(along[:, None, 0] * offsets[..., 1] - along[:, None, 1] * offsets[..., 0])

    straddles = sides(starts) * sides(ends) < -1e-9
    return int((straddles & straddles.T).sum()) // 2
