"""The trace view: goodness and activations over the cycles of settling, or the best goodness over an anneal."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from csnc.base.arrays import Floats, Ints, reduce_rows
from csnc.base.diagnostics import ProblemError, plural
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.solve.settle.trace import Trace
from csnc.views.figures import activations as chart
from csnc.views.figures.canvas import add_axes, new_page, notice, usual_title
from csnc.views.figures.host import current_setting, entitle
from csnc.views.figures.style import FAINT, INK, SUPPORT, brief
from csnc.views.figures.written import NO_INPUT, lacks_input
from csnc.views.text.terms import merit_sign, merit_word

MOST_CYCLES = 1000  # About what the chart has pixels for.
MOST_FOCUSED = 22  # Lines that can all be named. A larger focus is a raster.
MOST_CHANGES = 12  # Marks for timed input. More would be a fence.
WIDTH, HEIGHT = 6.8, 3.85  # Inches, of the activations.


def draw_settling(network: Network, trace: Trace, method: str, true_above: float, focus: Ints | None = None) -> Figure:
    """Host axes get just the activations, in their own coordinates, so that the caller can add to them."""
    last = len(trace.goodness) - 1
    cycles = np.unique(np.linspace(0, last, MOST_CYCLES).round().astype(int))
    names, levels = _traced(network, trace.activations[cycles])
    if focus is not None:
        kept = _focused(network, names, focus)
        names, levels = [names[i] for i in kept], levels[:, kept]
    if not names:
        return notice(network, f"one run of {method}", "There are no hypotheses.")
    is_raster = chart.is_binary(levels) or len(names) > (chart.MOST_LINES if focus is None else MOST_FOCUSED)
    axes = host = current_setting().host
    if axes:
        entitle(axes, usual_title(network))
    else:
        room = chart.room_for(names) + 0.5
        left, right = (max(1.2, room), 1.2) if is_raster else (1.1, max(1.2, room))
        height = max(HEIGHT, chart.raster_height(levels, true_above)) if is_raster else HEIGHT
        figure = new_page(network, describe_run(network, trace, method), left + WIDTH + right, height + 2.55)
        limits = (-0.5, last + 0.5) if is_raster else (0, max(last, 1))
        _goodness(add_axes(figure, left, height + 0.9, WIDTH, 1.55), network, trace, cycles, limits)
        axes = add_axes(figure, left, 0.6, WIDTH, height)
    chart.mark_cycles(axes, last)
    label = "cycle"
    if is_raster:
        label += f"  ({chart.paint_raster(axes, names, last, levels, true_above)})"
    else:
        chart.paint_lines(axes, names, cycles, levels, inside=host is not None)
    if 0 < len(changes := _changes_of_input(network, last)) <= MOST_CHANGES:
        axes.vlines(changes + is_raster / 2, 0, 1, FAINT, "dashed", linewidth=1, transform=axes.get_xaxis_transform())
        label += "  (input or a clamp changes at a dashed line)"
    axes.set_xlabel(label, fontsize=10, color=INK)
    return cast(Figure, axes.figure)


def describe_run(network: Network, trace: Trace, method: str) -> str:
    is_idle = lacks_input(network, trace.activations)
    return f"one run of {method}, over {plural(len(trace.goodness) - 1, 'cycle')}" + (
        f"; {NO_INPUT}" if is_idle else ""
    )


def _changes_of_input(network: Network, last: int) -> Ints:
    """The cycles after which a timed statement begins or ends."""
    ends = [end for treatment in network.protocol for end in (treatment.first - 1, treatment.last)]
    cycles = np.unique(np.concatenate([np.zeros(0, np.int64), *ends]))
    return cycles[(cycles > 0) & (cycles < last)]


def _goodness(axes: Axes, network: Network, trace: Trace, cycles: Ints, limits: tuple[float, float]) -> None:
    heights = merit_sign(network) * trace.goodness
    axes.plot(cycles, heights[cycles], color=INK, linewidth=2, clip_on=False)
    end = (cycles[-1], heights[-1])
    axes.annotate(_rounded(heights), end, (6, 0), textcoords="offset points", va="center", size=9)
    chart.style_chart(axes, "cost, with penalties" if network.minimises else "goodness G")
    chart.mark_cycles(axes, cycles[-1])
    axes.tick_params(labelbottom=False)
    axes.set_xlim(limits)


def _focused(network: Network, names: list[str], focus: Ints) -> list[int]:
    """Where each label of the focus is among the traced names."""
    positions, wanted = {name: i for i, name in enumerate(names)}, [network.labels[label] for label in focus]
    if not wanted:
        raise ProblemError("the focus names no hypotheses")
    for name in wanted:
        if name not in positions:
            raise ProblemError(f"{name} has no activation to trace", None, "name hypotheses or integers")
    return [positions[name] for name in wanted]


def _traced(network: Network, activations: Floats) -> tuple[list[str], Floats]:
    """An integer's activation is how far up its range its bits put it."""
    integers, count = Integers(network), network.hypotheses
    bits = activations.T[integers.bits.literals >> 1] * integers.steps[:, None]
    shares = reduce_rows(np.add, bits, integers.bits.starts).T / np.maximum(integers.high - integers.low, 1)
    return network.names[:count] + integers.names, np.hstack([activations[:, :count], shares])


def _rounded(goodness: Floats) -> str:
    """The last value, to the precision that the whole curve gives it."""
    return brief(round(goodness[-1], 4 - int(np.log10(np.abs(goodness).max() or 1))))


def draw_history(network: Network, history: Sequence[tuple[float, float]], seconds: float) -> Figure:
    caption = f"the best {merit_word(network)} over an anneal of {seconds:.2g} s"
    if not history:
        return notice(network, caption, "Annealing found no valid state.")
    if axes := current_setting().host:
        entitle(axes, usual_title(network))
    else:
        axes = add_axes(new_page(network, caption, 9, 4.6), 1.2, 0.65, 7.3, 3.75)
    times, heights = (np.array(history) * (1, merit_sign(network))).T
    end = max(seconds, times[-1], 1e-6)
    axes.step([*times, end], [*heights, heights[-1]], where="post", color=SUPPORT, linewidth=2)
    axes.plot(times, heights, "o", color=SUPPORT, markersize=5)
    axes.annotate(brief(heights[-1]), (end, heights[-1]), (0, 7), textcoords="offset points", ha="right", size=10)
    axes.set_xlim(0, 1.02 * end)
    axes.margins(y=0.1)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set_xlabel("seconds", fontsize=10, color=INK)
    chart.style_chart(axes, f"best {merit_word(network)}")
    return cast(Figure, axes.figure)
