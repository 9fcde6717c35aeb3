"""The graph view: paints a sketch. Lengths are in inches, so that labels can be given the room they need."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from scipy.sparse.csgraph import minimum_spanning_tree

from csnc.arrays import Floats
from csnc.language.diagnostics import display_width
from csnc.network.graph import Network
from csnc.solve.outcome import Solution
from csnc.views.canvas import ALARM, AS_TYPED, FAINT, FILLS, INHIBIT, INK, SUPPORT, new_figure, shorten, write
from csnc.views.layout_text import number
from csnc.views.placement import clear_overlaps, lay_out
from csnc.views.sketch import Link, Node, Sketch, sketch

FONT = 10
MARGIN, HEADER, LEGEND_ROW = 0.45, 0.6, 0.27
LINES: dict[str, tuple[str, Any, str]] = {
    "support": (SUPPORT, "solid", "support"),
    "inhibit": (INHIBIT, (0, (3, 2)), "inhibition"),
    "excludes": (INK, (0, (1.2, 1.2)), "hard: not both"),
    "requires": (INK, (0, (6, 1.5, 1, 1.5)), "hard: required together"),
    "member": (FAINT, "solid", ""),
}


def draw_graph(network: Network, solution: Solution | None) -> Figure:
    drawn = sketch(network, solution)
    sizes = np.array([_size(node) for node in drawn.nodes]).reshape(-1, 2)
    points = _positions(drawn, sizes)
    fills = _fills(drawn)
    handles = list(_legend(drawn, fills))
    low = (points - sizes / 2).min(axis=0, initial=np.inf) - MARGIN if len(points) else np.zeros(2)
    high = (points + sizes / 2).max(axis=0, initial=-np.inf) + MARGIN if len(points) else np.ones(2)
    spare = max(0, 6.5 - (high - low)[0]) / 2
    low, high = low - [spare, 0], high + np.array([spare, 0])
    across = max(1, min(len(handles), int((high - low)[0] / 2.1)))
    low, high = low - [0, LEGEND_ROW * -(-len(handles) // across)], high + np.array([0, HEADER])

    figure = new_figure(*(high - low))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
    middle = (low[0] + high[0]) / 2
    caption = drawn.caption + (
        f"; {'a solution' if solution.valid else 'a near miss'} with goodness {number(solution.goodness)}"
        if solution
        else ""
    )
    write(axes, middle, high[1] - 0.27, shorten(Path(network.graph.name).name, 50), 13, weight="bold")
    write(axes, middle, high[1] - 0.52, caption, FONT, color=FAINT)
    _paint_bands(axes, drawn, points, sizes)
    _paint_links(axes, drawn, points, sizes)
    strongest = max((abs(node.bias) for node in drawn.nodes), default=0)
    for node, point, size in zip(drawn.nodes, points, sizes, strict=True):
        _paint_node(axes, node, point, size, fills.get(node.value or node.family, FILLS[-1]), strongest)
    if handles:
        legend = axes.legend(
            handles=handles,
            loc="lower center",
            ncols=across,
            frameon=False,
            fontsize=FONT - 1,
            handlelength=2.6,
        )
        for text in legend.get_texts():
            text.set(**AS_TYPED)
    return figure


def _text(node: Node) -> str:
    lines = [*node.label.split("\n"), *[node.value] * bool(node.value)]
    return "\n".join(shorten(line, 44 if node.kind in ("family", "statement") else 22) for line in lines)


def _size(node: Node) -> tuple[float, float]:
    if node.kind == "helper":
        return 0.12, 0.12
    lines, scale = _text(node).split("\n"), 0.75 if node.kind == "rule" else 1
    capitals = max(display_width(line) + 0.3 * sum(map(str.isupper, line)) for line in lines)
    return scale * max(0.36, 0.082 * capitals + 0.18), scale * (0.17 * len(lines) + 0.17)


def _positions(drawn: Sketch, sizes: Floats) -> Floats:
    count = len(drawn.nodes)
    if not count:
        return np.zeros((0, 2))
    links = np.array([link.ends for link in drawn.links], int).reshape(-1, 2)
    spacing = 0.5 + 1.25 * float(sizes[:, 0].mean()) + 0.5 * (count < 25)
    placed = np.zeros(count, bool) if drawn.positions is None else ~np.isnan(drawn.positions[:, 0])
    if drawn.positions is not None and placed.sum() > 1:
        return _around_placed(drawn.positions, placed, links, sizes)
    # A band's members stay close, and pull harder than the links that leave it.
    bands = np.array([(a, b) for band in drawn.bands for a in band.nodes for b in band.nodes if a < b], int).reshape(
        -1, 2
    )
    stretch = 2.2 if len(bands) else 1
    lengths = [stretch * (1.4 if link.kind == "inhibit" else 1) for link in drawn.links] + [0.6] * len(bands)
    points = lay_out(count, np.concatenate([links, bands]), np.array(lengths)) * spacing / np.sqrt(stretch)
    crowding = np.sqrt(4 * sizes.prod(axis=1).sum() / (np.ptp(points, axis=0) + spacing).prod())
    return clear_overlaps(points * max(1, crowding), sizes, links, 0.14)


def _around_placed(positions: Floats, placed: Any, links: Any, sizes: Floats) -> Floats:
    """Placed nodes keep their arrangement, scaled until they have room. The rest go beside their neighbours."""
    points = positions[placed]
    offsets = np.abs(points[:, None] - points) / ((sizes[placed][:, None] + sizes[placed]) / 2 + 0.25)
    nearest = offsets.max(axis=2)[offsets.max(axis=2) > 0].min(initial=np.inf)
    extent = float(np.ptp(points, axis=0).max()) or 1
    points = np.zeros_like(positions)
    points[placed] = (positions[placed] - positions[placed].min(axis=0)) * np.clip(1 / nearest, 9 / extent, 24 / extent)
    for _ in range(20):
        for node in np.flatnonzero(~placed):
            neighbours = links[:, ::-1][links == node]
            points[node] = points[neighbours].mean(axis=0) if len(neighbours) else (0, -1)
    for _ in range(0 if placed.all() else 5):
        points[~placed] = clear_overlaps(points, sizes, links[:0], 0.14)[~placed]
    return points


def _fills(drawn: Sketch) -> dict[str, str]:
    """A colour for each value if a few are shown, as on a map, and else for each family."""
    values = sorted({node.value for node in drawn.nodes if node.value})
    keys = values if 0 < len(values) < len(FILLS) else []
    named = {"blue": 0, "orange": 1, "green": 2, "red": 3, "purple": 4, "yellow": 5}
    fills = {key: FILLS[named[key]] for key in keys if key in named}
    spare = [fill for fill in FILLS[:-1] if fill not in fills.values()] or [FILLS[-1]]
    others = [key for key in keys if key not in fills] + [
        n.family for n in drawn.nodes if n.family and n.value not in keys
    ]
    return fills | {key: spare[i % len(spare)] for i, key in enumerate(dict.fromkeys(others))}


def _paint_bands(axes: Axes, drawn: Sketch, points: Floats, sizes: Floats) -> None:
    for band in drawn.bands:
        members = points[list(band.nodes)]
        tree = minimum_spanning_tree(np.linalg.norm(members[:, None] - members, axis=2) + 1e-9).tocoo()
        path = np.concatenate(
            [[members[a], members[b], (np.nan, np.nan)] for a, b in zip(tree.row, tree.col, strict=True)]
        )
        width = 72 * (sizes[list(band.nodes), 1].max() + 0.16)
        colour = ALARM if band.broken else FAINT
        axes.add_line(
            Line2D(path[:, 0], path[:, 1], lw=width, color=colour, alpha=0.25, solid_capstyle="round", zorder=0)
        )


def _route(link: Link, points: Floats, sizes: Floats, bend: float) -> Floats:
    """A straight line, or the gentlest arc that passes behind no other node."""
    a, b = points[list(link.ends)]
    share = np.linspace(0, 1, 25)[:, None]
    others = np.delete(np.arange(len(points)), link.ends)
    routes = []
    for height in (bend, 0.1, -0.1, 0.17, -0.17, 0.25, -0.25):
        route: Floats = a + share * (b - a) + 4 * height * share * (1 - share) * (b - a)[::-1] * [-1, 1]
        hits = int((np.abs(route[:, None] - points[others]) < sizes[others] / 2 + 0.03).all(axis=2).any(axis=0).sum())
        if not hits:
            return route
        routes.append((hits, route))
    return min(routes, key=lambda option: option[0])[1]


def _paint_links(axes: Axes, drawn: Sketch, points: Floats, sizes: Floats) -> None:
    heaviest = max((link.weight for link in drawn.links), default=0) or 1
    thinning = float(np.clip(np.sqrt(80 / max(len(drawn.links), 1)), 0.3, 1))
    seen: dict[tuple[int, int], int] = {}
    routes, styles = [], []
    for link in drawn.links:
        seen[link.ends] = twins = seen.get(link.ends, -1) + 1
        routes.append(_route(link, points, sizes, 0.07 * twins * (-1) ** twins))
        colour, dashes, _ = LINES[link.kind]
        width = 0.6 + 2 * link.weight / heaviest if link.weight else 1.0 if link.kind == "member" else 1.7
        styles.append((ALARM, dashes, 4.0) if link.broken else (colour, dashes, width * thinning))
    if routes:
        colours, patterns, widths = zip(*styles, strict=True)
        axes.add_collection(
            LineCollection(routes, colors=colours, linestyles=patterns, linewidths=widths, alpha=0.4 + 0.5 * thinning)
        )


def _paint_node(axes: Axes, node: Node, point: Floats, size: Floats, fill: str, strongest: float) -> None:
    rounding = min(size) / 2 if node.kind in ("unit", "helper") else 0.08 if node.kind in ("group", "family") else 0.01
    off = node.level is not None and node.level < 0.5
    box = FancyBboxPatch(
        tuple(point - size / 2),
        size[0],
        size[1],
        boxstyle=f"round,pad=0,rounding_size={rounding}",
        facecolor="white" if off or node.kind in ("rule", "statement") else fill,
        edgecolor=ALARM if node.broken else INK if node.hard or node.level else FAINT,
        linewidth=2.4 if node.broken or node.hard else 1.0,
        zorder=3,
    )
    axes.add_patch(box)
    write(
        axes,
        point[0],
        point[1],
        _text(node),
        FONT * (0.7 if node.kind == "rule" else 1),
        color=FAINT if off else INK,
        zorder=4,
    )
    if abs(node.bias) > 1e-12 * strongest:
        x, y = point + size / 2 - 0.03
        marker, colour = ("^", SUPPORT) if node.bias > 0 else ("v", INHIBIT)
        axes.plot(
            x,
            y,
            marker,
            color=colour,
            markersize=4 + 4 * abs(node.bias) / strongest,
            markeredgewidth=0,
            zorder=5,
        )


def _legend(drawn: Sketch, fills: dict[str, str]) -> Iterator[Line2D | Patch]:
    nodes = drawn.nodes
    for key, fill in list(fills.items())[: len(FILLS) - 1]:
        yield Patch(facecolor=fill, edgecolor=FAINT, label=f" {shorten(key, 22)}")  # A leading _ would hide it.
    for kind, (colour, dashes, label) in LINES.items():
        weights = [link.weight for link in drawn.links if link.kind == kind]
        if weights and label:
            span = " to ".join(dict.fromkeys(f"{weight:.3g}" for weight in (min(weights), max(weights)))) * any(weights)
            yield Line2D([], [], color=colour, linestyle=dashes, lw=1.8, label=f"{label} {span}")
    if drawn.bands:
        label = "hard: exactly one" if all(band.exact for band in drawn.bands) else "hard: at most one"
        yield Line2D([], [], color=FAINT, alpha=0.3, lw=9, solid_capstyle="round", label=label)
    for marker, colour, sign, label in (("^", SUPPORT, 1, "bias for"), ("v", INHIBIT, -1, "bias against")):
        if any(node.bias * sign > 0 for node in nodes):
            yield Line2D([], [], color=colour, marker=marker, linestyle="", label=label)
    if any(node.level == 0 for node in nodes):
        yield Patch(facecolor="white", edgecolor=FAINT, label="false")
    if any(node.hard for node in nodes):
        yield Patch(facecolor="white", edgecolor=INK, lw=2.4, label="hard, or clamped")
    if any(part.broken for parts in (nodes, drawn.links, drawn.bands) for part in parts):
        yield Line2D([], [], color=ALARM, lw=4, label="broken")
