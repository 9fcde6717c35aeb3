"""The surface view: goodness over two axes, in relief and from above, with settling paths on it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy.interpolate import RegularGridInterpolator

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import listing
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.views.figures.canvas import AS_TYPED, add_axes, add_legend, new_page, notice, write
from csnc.views.figures.style import INK, brief, shorten
from csnc.views.figures.terrain import Terrain
from csnc.views.text.terms import merit_sign, merit_word

RELIEF = LinearSegmentedColormap.from_list("relief", ["#3b6ea5", "#86b9d8", "#dcebdc", "#f6dc8c", "#ee9b4a"])
PATH = "#8a1230"
FINE = 41  # Mesh points along an axis: two to each of a sampled terrain's steps.


def draw_surface(network: Network, terrain: Terrain, runs: Sequence[Floats], method: str) -> Figure:
    """Each run has a row of activations for each cycle."""
    word, sign = merit_word(network), merit_sign(network)
    caption = f"the best {word} {'' if terrain.is_exact else 'sampled '}for each number of true hypotheses in two sets"
    if terrain.by_value:
        caption = f"the {word} at each value, with all else as in the best state"
    if terrain.penalty:
        caption += f", {'less' if sign > 0 else 'plus'} {terrain.penalty:.4g} for each broken rule"
    if not network.size:
        return notice(network, caption, "There are no hypotheses.")
    # An empty axis is drawn one step long, with the same heights at both ends.
    steps = [counts if len(counts) > 1 else counts + np.arange(2) for counts in terrain.counts]
    heights = np.broadcast_to(sign * terrain.heights, (len(steps[0]), len(steps[1])))
    height_at = RegularGridInterpolator(steps, heights.astype(np.float64), bounds_error=False, fill_value=None)
    mesh = np.stack(np.meshgrid(*(np.linspace(s[0], s[-1], FINE) for s in steps), indexing="ij"), axis=-1)
    x, y, z = mesh[..., 0], mesh[..., 1], height_at(mesh)
    low, high = heights.min(), heights.max()
    high = max(high, low + 1e-12 * abs(low)) if high > low else low + (abs(low) or 1)

    figure = new_page(network, caption, 12, 5.9)
    relief = add_axes(figure, 0.35, 0.55, 6.0, 5.7, projection="3d", computed_zorder=False)
    relief.view_init(elev=15, azim=-131)
    relief.set_box_aspect((1, 1, 0.85))
    relief.plot_surface(x, y, z, cmap=RELIEF, vmin=low, vmax=high, rcount=FINE, ccount=FINE, ec="#22262b22", lw=0.3)
    relief.set(zlim=(low, high + 0.12 * (high - low)), facecolor="none")
    relief.zaxis.set_major_locator(MaxNLocator(4))
    relief.tick_params(axis="z", pad=len(f"{low:.0f}"))
    relief.text2D(0.0, 0.84, word, transform=relief.transAxes, fontsize=10, color=INK)
    plan = add_axes(figure, 7.0, 1.2, 3.9, 3.9)
    filled = plan.contourf(x, y, z, np.linspace(low - 1e-9 * (high - low), high + 1e-9 * (high - low), 17), cmap=RELIEF)
    plan.figure.colorbar(filled, cax=add_axes(figure, 11.1, 1.2, 0.15, 3.9), ticks=MaxNLocator(6))
    for axes in (relief, plan):
        for axis, units in zip((axes.xaxis, axes.yaxis), terrain.axes, strict=True):
            label = (
                "".join(Integers(network).names[i] for i in units) if terrain.by_value else _describe(network, units)
            )
            axis.set_label_text(label, fontsize=9.5, color=INK, **AS_TYPED)
            axis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(xlim=steps[0][[0, -1]], ylim=steps[1][[0, -1]])

    for run in runs:
        path = np.column_stack([np.clip(run[:, units], 0, 1).sum(axis=1) for units in terrain.axes])
        _paint_path(relief, plan, path, height_at)
    for i, j in _peaks(sign * heights):
        point, label = (steps[0][i], steps[1][j]), brief(heights[i, j])
        relief.text(
            *point, heights[i, j] + 0.05 * (high - low), label, ha="right" if i > j else "left", weight="bold", zorder=9
        )
        margin = 0.08 * (mesh[-1, -1] - mesh[0, 0])
        inward = np.clip(point, mesh[0, 0] + margin, mesh[-1, -1] - margin)
        tag = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}
        write(plan, inward[0], inward[1], label, 9.5, weight="bold", bbox=tag, zorder=9)
    marks: list[tuple[dict[str, Any], str]] = [
        ({"linewidth": 1.5}, f"a run of {method}, by total activation"),
        ({"marker": "o", "mfc": "white", "linewidth": 0}, "start"),
        ({"marker": "o", "linewidth": 0}, "end"),
    ]
    add_legend(figure, [(Line2D([], [], color=PATH, **style), label) for style, label in marks if runs])
    return figure


def _paint_path(relief: Any, plan: Any, path: Floats, height_at: Any) -> None:
    """Extra points between the cycles keep the path on the surface."""
    cycles = np.arange(len(path))
    between = np.linspace(0, len(path) - 1, min(8 * len(path), 2000))
    points = np.column_stack([np.interp(between, cycles, column) for column in path.T])
    for axes, line in ((relief, np.column_stack([points, height_at(points)])), (plan, points)):
        axes.plot(*line.T, color=PATH, linewidth=1.4, zorder=5, clip_on=False)
        for end, face in ((line[:1], "white"), (line[-1:], PATH)):
            axes.plot(*end.T, "o", color=PATH, markerfacecolor=face, markersize=5.5, zorder=6, clip_on=False)


def _peaks(heights: Floats) -> list[tuple[int, int]]:
    """The highest two cells that stand above the eight around them."""
    padded, (rows, columns) = np.pad(heights, 1, constant_values=-np.inf), heights.shape
    around = [
        padded[i : i + rows, j : j + columns]
        for i, j in np.ndindex(3, 3)
        if (i, j) != (1, 1) and (1 in (i, j) or heights.shape != (2, 2))
    ]
    cells = [(int(i), int(j)) for i, j in np.argwhere(heights > np.max(around, axis=0))]
    return sorted(cells, key=lambda cell: -heights[cell])[:2]


def _describe(network: Network, units: Ints) -> str:
    """A slice if the set is one, such as `see[A,*]`, and else its first few names."""
    names = [network.names[unit] for unit in units]
    prefix = "".join(same[0] for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False)))
    prefix = prefix[: max(prefix.rfind("["), prefix.rfind(",")) + 1]
    if (
        len(names) > 1
        and prefix
        and '"' not in names[0]
        and sum(name.startswith(prefix) for name in network.names) == len(names)
    ):
        return f"true in {shorten(prefix, 30)}{','.join('*' * (names[0][len(prefix) :].count(',') + 1))}]"
    return f"true of {len(names):,}: {shorten(listing(names, 2), 40)}" if names else "(no hypotheses)"
