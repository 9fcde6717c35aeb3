"""The trace view: goodness and activations over the cycles of settling, or the best goodness over an anneal."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from csnc.base.arrays import Floats, Ints, reduce_rows
from csnc.base.diagnostics import plural
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.solve.settle.trace import Trace
from csnc.views.figures.canvas import AS_TYPED, add_axes, new_page, notice, write
from csnc.views.figures.style import FAINT, INK, MUTED, PALE, STRONG, SUPPORT, brief, shorten
from csnc.views.text.terms import merit_sign, merit_word

MOST_LINES = 100  # More curves are a tangle, so the units become rows of a raster.
MOST_NAMED = 18  # Names that fit beside the chart, one above another.
MOST_ROWS, MOST_CYCLES = 240, 1000  # About what the chart has pixels for.


def _chart(axes: Axes, label: str) -> None:
    axes.set_ylabel(label, fontsize=10, color=INK)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=PALE)
    axes.set_axisbelow(True)


def draw_settling(network: Network, trace: Trace, method: str) -> Figure:
    last = len(trace.goodness) - 1
    figure = new_page(network, f"one run of {method}, over {plural(last, 'cycle')}", 10, 6.4)
    cycles = np.unique(np.linspace(0, last, MOST_CYCLES).round().astype(int))
    names, levels = _traced(network, trace.activations[cycles])
    is_small = len(names) <= MOST_LINES
    left, limits = 1.1 if is_small else 1.7, {"xlim": (0, max(last, 1))}
    top, bottom = add_axes(figure, left, 4.75, 6.8, 1.55, **limits), add_axes(figure, left, 0.6, 6.8, 3.85, **limits)
    heights = merit_sign(network) * trace.goodness
    top.plot(cycles, heights[cycles], color=INK, linewidth=2, clip_on=False)
    top.annotate(_rounded(heights), (last, heights[-1]), (6, 0), textcoords="offset points", va="center", size=9)
    _chart(top, "cost, with penalties" if network.minimises else "goodness G")
    top.tick_params(labelbottom=False)
    for axes in (top, bottom):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    bottom.set_xlabel("cycle", fontsize=10, color=INK)
    if is_small:
        _lines(bottom, names, cycles, levels)
    else:
        _raster(bottom, add_axes(figure, left + 7, 0.6, 0.16, 3.85), names, levels, last)
    return figure


def _traced(network: Network, activations: Floats) -> tuple[list[str], Floats]:
    """An integer's activation is how far up its range its bits put it."""
    integers, count = Integers(network), network.hypotheses
    bits = activations.T[integers.bits.literals >> 1] * integers.steps[:, None]
    shares = reduce_rows(np.add, bits, integers.bits.starts).T / np.maximum(integers.high - integers.low, 1)
    return network.names[:count] + integers.names, np.hstack([activations[:, :count], shares])


def _rounded(goodness: Floats) -> str:
    """The last value, to the precision that the whole curve gives it."""
    return brief(round(goodness[-1], 4 - int(np.log10(np.abs(goodness).max() or 1))))


def _lines(axes: Axes, names: Sequence[str], cycles: Ints, levels: Floats) -> None:
    """The units that end highest are coloured and named, with their names spread so that none overlap."""
    _chart(axes, "activation")
    low, high = levels.min(initial=0), max(levels.max(initial=0), 0.1)
    axes.set_ylim(low - 0.03 * (high - low), high + 0.03 * (high - low))
    order = np.argsort(-levels[-1].round(3), kind="stable")
    named = order if len(order) <= MOST_NAMED + 4 else order[:MOST_NAMED]
    rest = [np.column_stack([cycles, levels[:, unit]]) for unit in order[len(named) :]]
    axes.add_collection(LineCollection(rest, colors=FAINT, linewidths=0.7, alpha=0.6), False)
    heights = _spread(levels[-1, named], low, high, (high - low) / 23)
    for rank, (unit, height) in enumerate(zip(named, heights, strict=True)):
        colour, end = STRONG[rank % len(STRONG)], max(cycles[-1], 1)
        axes.plot(cycles, levels[:, unit], color=colour, linewidth=1.5)
        axes.plot([end, 1.035 * end], [levels[-1, unit], height], color=colour, linewidth=0.5, clip_on=False)
        write(axes, 1.04 * end, height, shorten(names[unit], 24), 9, ha="left", color=colour)


def _spread(wanted: Floats, low: float, high: float, gap: float) -> Floats:
    """Descending heights, at least `gap` apart and within the bounds, near those wanted."""
    steps = gap * np.arange(len(wanted))
    heights = np.minimum.accumulate(np.minimum(wanted + steps, high)) - steps
    return np.asarray(np.maximum(heights, low + steps[::-1]))


def _raster(axes: Axes, scale: Axes, names: Sequence[str], levels: Floats, last: int) -> None:
    """A row for each unit. If there are too many, for those that are most active at the end or on the way."""
    activity = levels[-1] + levels[len(levels) // 4 :].mean(axis=0)
    units = np.sort(np.argsort(-activity, kind="stable")[:MOST_ROWS])
    extent = (-0.5, last + 0.5, len(units) - 0.5, -0.5)
    image = axes.imshow(levels[:, units].T, "Blues", aspect="auto", interpolation="nearest", extent=extent)
    ticks = range(0, len(units), -(-len(units) // 20))
    axes.set_yticks(ticks, [shorten(names[units[tick]], 20) for tick in ticks], fontsize=8, **AS_TYPED)
    axes.figure.colorbar(image, cax=scale).set_label("activation", fontsize=10, color=INK)
    if len(units) < len(names):
        axes.set_title(f"the {len(units)} most active of {len(names):,} hypotheses", fontsize=9, color=MUTED, pad=3)


def draw_history(network: Network, history: Sequence[tuple[float, float]], seconds: float) -> Figure:
    caption = f"the best {merit_word(network)} over an anneal of {seconds:.2g} s"
    if not history:
        return notice(network, caption, "Annealing found no valid state.")
    figure = new_page(network, caption, 9, 4.6)
    axes = add_axes(figure, 1.2, 0.65, 7.3, 3.75)
    times, heights = (np.array(history) * (1, merit_sign(network))).T
    end = max(seconds, times[-1], 1e-6)
    axes.step([*times, end], [*heights, heights[-1]], where="post", color=SUPPORT, linewidth=2)
    axes.plot(times, heights, "o", color=SUPPORT, markersize=5)
    axes.annotate(brief(heights[-1]), (end, heights[-1]), (0, 7), textcoords="offset points", ha="right", size=10)
    axes.set_xlim(0, 1.02 * end)
    axes.margins(y=0.1)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set_xlabel("seconds", fontsize=10, color=INK)
    _chart(axes, f"best {merit_word(network)}")
    return figure
