"""Gives each node of a sketch its position in inches: on a grid, as placed, in columns, or by stress."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from csnc.base.arrays import Floats, Ints
from csnc.views.figures.placement import clear_overlaps, lay_out
from csnc.views.figures.sketch import Sketch

GAP = 0.14  # Inches between nodes: room for a band's outline.
HUDDLE_ROOM = 1.2  # Many links run between huddles, and need room to be told apart.
LONGEST_COLUMN = 45  # Nodes. More make a page too tall to take in.


def arrange(drawn: Sketch, sizes: Floats, columns: list[list[list[int]]], *, compact: bool = False) -> Floats:
    if not drawn.nodes:
        return np.zeros((0, 2))
    if columns:
        return _in_columns(drawn, sizes, columns, 1.3 if compact else 7)
    if drawn.positions is None:
        return _by_stress(drawn, sizes)
    if drawn.on_grid:
        return np.asarray(drawn.positions * (sizes.max() + 0.3))
    return _around_placed(drawn.positions, drawn.ends, sizes, 0 if not drawn.links else 6 if compact else 9)


def _blocks(drawn: Sketch) -> tuple[list[list[int]], Ints]:
    """Each band and each node outside the bands, and the block of each node."""
    blocks = [list(band.nodes) for band in drawn.bands]
    blocks += [[node] for node in sorted(set(range(len(drawn.nodes))).difference(*blocks))]
    owner = np.zeros(len(drawn.nodes), np.int64)
    for position, block in enumerate(blocks):
        owner[block] = position
    return blocks, owner


def columns_of(drawn: Sketch) -> list[list[list[int]]]:
    """Pools that are all linked to one large pool stand on either side of it, as in a memory of instances."""
    if drawn.columns or drawn.positions is not None or len(drawn.bands) < 2 or not drawn.links:
        return drawn.columns
    blocks, owner = _blocks(drawn)
    ends = owner[drawn.ends]
    hub = int(np.bincount(ends.ravel()).argmax())
    if not ((ends == hub).sum(axis=1) == 1).all() or len(blocks[hub]) < 5 or len(drawn.nodes) > 3 * LONGEST_COLUMN:
        return []
    sides: tuple[list[list[int]], ...] = ([], [])
    for block in sorted((block for block in blocks if block is not blocks[hub]), key=len, reverse=True):
        min(sides, key=lambda side: sum(map(len, side))).append(block)
    return [column for column in (sorted(sides[0]), [blocks[hub]], sorted(sides[1])) if column]


def _in_columns(drawn: Sketch, sizes: Floats, columns: list[list[list[int]]], widest_gap: float) -> Floats:
    """Every column is spread to the height of the tallest, and sorted towards its partners to save crossings."""
    points, ends = np.zeros_like(sizes), drawn.ends
    between = 0.55 if drawn.bands else 0.2
    heights = [sum((sizes[block, 1] + 0.04).sum() + between for block in column) for column in columns]
    for sweep in range(5 if drawn.bands else 1):
        x = 0.0
        for column, height in zip(columns, heights, strict=True):
            nodes, spare = [node for block in column for node in block], (max(heights) - height) / len(column)
            width, y = sizes[nodes, 0].max(), -spare / 2
            for block in column:
                partners = [ends[:, ::-1][ends == node] for node in block]
                pulls = [-points[some, 1].mean() if sweep and len(some) else 0 for some in partners]
                if sweep > 2 and column is columns[1]:  # The middle holds still, for the sides to line up with it.
                    pulls = list(-points[block, 1])
                order = np.array(block)[np.argsort(pulls, kind="stable")]
                steps = sizes[order, 1] + 0.04
                points[order, 0], points[order, 1] = x + width / 2, y - steps.cumsum() + steps / 2
                y -= steps.sum() + between + spare
            leaving = (np.isin(ends, nodes).any(axis=1) & ~np.isin(ends, _before(columns, column)).any(axis=1)).sum()
            x += width + np.clip(0.6 * np.sqrt(leaving), 1.3, widest_gap)
    return points


def _before(columns: list[list[list[int]]], column: list[list[int]]) -> list[int]:
    return [node for earlier in columns[: columns.index(column)] for block in earlier for node in block]


def _by_stress(drawn: Sketch, sizes: Floats) -> Floats:
    """Each band is laid out as one box, so that no other node can fall inside it."""
    blocks, owner = _blocks(drawn)
    offsets, boxes = np.zeros_like(sizes), np.zeros((len(blocks), 2))
    for position, block in enumerate(blocks):
        offsets[block] = _huddle(sizes[block])
        boxes[position] = _box(offsets[block], sizes[block])
    ends = owner[drawn.ends]
    lengths = np.array([1.3 if link.kind == "inhibit" else 1 for link in drawn.links])
    apart = ends[:, 0] != ends[:, 1]
    spacing = 0.45 + 1.15 * float(boxes[:, 0].mean()) + (0.4 if len(sizes) < 25 else 0)
    spacing *= np.clip(np.sqrt(apart.sum() / len(sizes) / 2), 1, 1.8)  # Many links need room to be told apart.
    points = lay_out(len(blocks), ends[apart], lengths[apart]) * spacing
    crowding = np.sqrt(4 * boxes.prod(axis=1).sum() / (np.ptp(points, axis=0) + spacing).prod())
    points = clear_overlaps(points * max(1, crowding), boxes, np.unique(ends[apart], axis=0), GAP)
    return _facing_partners(points[owner] + offsets, drawn)


def _facing_partners(points: Floats, drawn: Sketch) -> Floats:
    """Members of a band change seats to shorten their links. Choices among the same values keep one order."""
    ends = drawn.ends
    lasts = [tuple(tuple(drawn.nodes[node].label.split()[-1:]) for node in band.nodes) for band in drawn.bands]
    free = [
        band for band, last in zip(drawn.bands, lasts, strict=True) if band.kind == "pool" or lasts.count(last) == 1
    ]
    for _ in range(3):
        for block in (list(band.nodes) for band in free):
            partners = [points[np.setdiff1d(ends[:, ::-1][ends == node], block)] for node in block]
            lengths = np.array([cdist(points[block], some).sum(axis=1) for some in partners])
            points[block] = points[block][linear_sum_assignment(lengths)[1]]
    return points


def _box(offsets: Floats, sizes: Floats) -> Floats:
    """The size of a huddle, with room for its outline."""
    return np.asarray(2 * (np.abs(offsets) + sizes / 2).max(axis=0) + (0.3 if len(sizes) > 1 else 0))


def _huddle(sizes: Floats) -> Floats:
    """A band's members about its centre: a few in a ring, and more in rows."""
    count, cell = len(sizes), sizes.max(axis=0) + 1.6 * GAP  # Links must pass between them.
    if count <= 6:
        angles = np.pi / 2 + 2 * np.pi * np.arange(count) / count
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
        gaps = np.abs(ring[:, None] - ring).max(axis=2)[np.triu_indices(count, 1)]
        offsets = ring / gaps.min(initial=2) * cell
    else:
        across = int(np.ceil(np.sqrt(count * cell[1] / cell[0])))
        offsets = np.column_stack([np.arange(count) % across, -(np.arange(count) // across)]) * cell
    return np.asarray(offsets - (offsets.min(axis=0) + offsets.max(axis=0)) / 2)


def _around_placed(positions: Floats, links: Ints, sizes: Floats, roomy: float) -> Floats:
    """Placed nodes keep their arrangement, scaled until they have room. The rest go beside their neighbours."""
    placed, offsets = ~np.isnan(positions[:, 0]), np.zeros_like(sizes)
    _, firsts, spot_of = np.unique(positions[placed], axis=0, return_index=True, return_inverse=True)
    spots = [np.flatnonzero(placed)[spot_of.ravel() == spot] for spot in np.argsort(firsts)]
    if len(spots) < placed.sum():  # Nodes with one place, such as a region's colours, huddle round it.
        blocks = [*spots, *np.flatnonzero(~placed)[:, None]]
        owner, boxes = np.zeros(len(sizes), np.int64), np.zeros((len(blocks), 2))
        for position, block in enumerate(blocks):
            offsets[block], owner[block] = _huddle(sizes[block]), position
            boxes[position] = _box(offsets[block], sizes[block])
        centres = _around_placed(positions[[block[0] for block in blocks]], owner[links], HUDDLE_ROOM * boxes, roomy)
        return np.asarray(centres[owner] + offsets)
    points = positions[placed]
    rooms = (np.abs(points[:, None] - points) / ((sizes[placed][:, None] + sizes[placed]) / 2 + 0.2)).max(axis=2)
    np.fill_diagonal(rooms, np.inf)
    nearest, extent = rooms[rooms > 0].min(initial=np.inf), float(np.ptp(points, axis=0).max()) or 1
    scale = np.clip(1 / nearest, min(roomy, 2.5 * np.sqrt(len(points))) / extent, 22 / extent)
    points = np.zeros_like(positions)
    points[placed] = (positions[placed] - positions[placed].min(axis=0)) * scale
    for _ in range(20):
        for node in np.flatnonzero(~placed):
            neighbours = links[:, ::-1][links == node]
            points[node] = points[neighbours].mean(axis=0) if len(neighbours) else (0, -1)
    # Nodes placed too close to read are nudged apart.
    is_crowded = rooms.min() * scale < 0.7
    return clear_overlaps(points, sizes, links[:0], GAP / 2, fixed=placed & ~is_crowded)
