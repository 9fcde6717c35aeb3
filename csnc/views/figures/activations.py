"""Activations against cycles, on given axes: as named lines, or as a raster with a row for each unit."""

import re
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from csnc.base.arrays import Floats, Ints
from csnc.views.figures.canvas import AS_TYPED, write
from csnc.views.figures.host import inches_of
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import FAINT, INHIBIT, INK, NAMED_STRONG, PALE, STRONG, SUPPORT, colour_in, shorten

MOST_LINES = 100  # More curves are a tangle, so the units become rows of a raster.
MOST_NAMED = 18  # Lines, when there are too many to name them all.
MOST_WINNERS = 90  # Named rows that fit on a tall page.
BAND = 8  # Named rows whose height the unnamed ones share.
MOST_OTHERS = 240  # Unnamed rows: about what the chart has pixels for.
LINE_NAME, ROW_NAME = 0.165, 0.125  # Inches of height that a name takes.
LONGEST = 32  # Characters of a name.
SIGNED = LinearSegmentedColormap.from_list("signed", [INHIBIT, "#ffffff", SUPPORT], 255)


def style_chart(axes: Axes, label: str) -> None:
    axes.set_ylabel(label, fontsize=10, color=INK)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=PALE)
    axes.set_axisbelow(True)


def mark_cycles(axes: Axes, last: int) -> None:
    ticks = np.asarray(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]).tick_values(0, max(last, 1)))
    axes.set_xticks(ticks[(ticks >= 0) & (ticks <= max(last, 1))])


def is_binary(levels: Floats) -> bool:
    return bool(np.isin(levels, (0, 1)).all())


def room_for(names: Sequence[str]) -> float:
    """Inches."""
    return max((text_width(shorten(name, LONGEST), 9) for name in names), default=0)


def _by_activity(levels: Floats, true_above: float) -> Ints:
    """The units that end highest come first. Among equals, those that changed, and then the highest on the way."""
    is_still, final = np.ptp(levels, axis=0) == 0, levels[-1]
    return np.lexsort([-levels.mean(axis=0).round(3), is_still, -final.round(2), final <= true_above])


def raster_height(levels: Floats, true_above: float) -> float:
    """Inches that would name all the units that end true, if a page has room for that."""
    winners = int((levels[-1] > true_above).sum())
    return ROW_NAME * min(levels.shape[1], winners + BAND) if winners <= MOST_WINNERS else 0


def paint_lines(axes: Axes, names: Sequence[str], cycles: Ints, levels: Floats, *, inside: bool) -> None:
    """The units that rise highest are coloured and named, beyond the last cycle or `inside` a widened chart."""
    style_chart(axes, "activation")
    (width, height), end = inches_of(axes), max(int(cycles[-1]), 1)
    low, high = levels.min(initial=0), max(levels.max(initial=0), 0.1)
    axes.set_ylim(low - 0.03 * (high - low), high + 0.03 * (high - low))
    room = max(2, int(height / LINE_NAME))
    # A unit that rose and was then masked matters as much as one that stayed.
    prominent = np.argsort(-(levels[-1] + levels[len(levels) // 10 :].max(axis=0)).round(3), kind="stable")
    named = prominent if len(names) <= room else prominent[: min(room, MOST_NAMED)]
    rest = [np.column_stack([cycles, levels[:, unit]]) for unit in prominent[len(named) :]]
    axes.add_collection(LineCollection(rest, colors=FAINT, linewidths=0.7, alpha=0.6), False)
    # Colours follow the order declared, so that a unit keeps its colour from one chart to the next.
    pens = dict(zip(sorted(named), _pens([names[unit] for unit in sorted(named)]), strict=True))
    named = named[np.argsort(-levels[-1, named], kind="stable")]
    for unit, y in zip(named, _spread(levels[-1, named], low, high, (high - low) / room), strict=True):
        colour, dashes = pens[unit]
        twins = [other for other in named if np.allclose(levels[:, other], levels[:, unit], atol=0.002 * (high - low))]
        if len(twins) > 1:  # Curves that coincide take turns, so that none hides another.
            dashes = (3 * twins.index(unit), (3, 3 * (len(twins) - 1)))
        axes.plot(cycles, levels[:, unit], color=colour, linestyle=dashes, linewidth=1.8)
        axes.plot([end, 1.035 * end], [levels[-1, unit], y], color=colour, linewidth=0.5, clip_on=False)
        write(axes, 1.04 * end, y, shorten(names[unit], LONGEST), 9, ha="left", color=colour)
    share = min(0.5, room_for([names[unit] for unit in named]) / width)
    axes.set_xlim(0, 1.04 * end / (1 - share) if inside else end)
    axes.spines["bottom"].set_bounds(0, end)


def _pens(names: Sequence[str]) -> list[tuple[str, Any]]:
    """A colour and a dash pattern for each name. A name with a colour in it has that colour."""
    own = [NAMED_STRONG.get(colour_in(re.findall(r"\w+", name))) for name in names]
    spare = cycle([colour for colour in STRONG if colour not in own] or [INK])
    colours = [colour or next(spare) for colour in own]
    patterns = ("solid", "dashed", "dotted", "dashdot")
    return [(colour, patterns[colours[:i].count(colour) % len(patterns)]) for i, colour in enumerate(colours)]


def _spread(wanted: Floats, low: float, high: float, gap: float) -> Floats:
    """Descending heights, at least `gap` apart and within the bounds, near those wanted."""
    steps = gap * np.arange(len(wanted))
    heights = np.minimum.accumulate(np.minimum(wanted + steps, high)) - steps
    return np.asarray(np.maximum(heights, low + steps[::-1]))


def paint_raster(axes: Axes, names: Sequence[str], last: int, levels: Floats, true_above: float) -> str:
    """Each named row is as tall as its name. If some cannot be, they share a band below, and it says which."""
    room, order = max(4, int(inches_of(axes)[1] / ROW_NAME + 0.01)), _by_activity(levels, true_above)
    count = len(names) if len(names) <= room else room - min(BAND, room // 3)
    winners = int((levels[-1] > true_above).sum())
    leading = len(names) if count == len(names) else min(winners, count)  # These are in the order declared.
    named, others = np.concatenate([np.sort(order[:leading]), order[leading:count]]), order[count:]
    shades = Normalize(-(most := max(np.abs(levels).max(), 1e-9)), most)

    def paint(units: Ints, top: float, bottom: float) -> None:
        extent = (-0.5, last + 0.5, bottom, top)
        axes.imshow(levels[:, units].T, SIGNED, shades, aspect="auto", interpolation="nearest", extent=extent)

    paint(named, -0.5, count - 0.5)
    ticks, labels, bottom = list(map(float, range(count))), [shorten(names[u], LONGEST) for u in named], count - 0.5
    if len(others):
        paint(others[np.unique(np.linspace(0, len(others) - 1, MOST_OTHERS).astype(int))], count, room)
        axes.axhline(count - 0.25, color=FAINT, linewidth=0.8)
        ticks, labels, bottom = [*ticks, (count + room) / 2], [*labels, f"the other {len(others):,}"], room
    axes.hlines(np.arange(count - 1) + 0.5, -0.5, last + 0.5, color="#ffffff", linewidth=0.8)
    axes.set_yticks(ticks, labels, fontsize=9 if count < 0.8 * room else 8, **AS_TYPED)
    for label, unit in zip(axes.get_yticklabels(), named, strict=False):
        label.set_fontweight("bold" if levels[-1, unit] > true_above else "normal")
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(-0.5, last + 0.5), ylim=(bottom, -0.5))
    if is_binary(levels):
        key = "filled is true; "
    else:
        key, scale = "", axes.inset_axes((1.02, 0, 0.025, 1))
        axes.figure.colorbar(axes.images[0], cax=scale).set_label("activation", fontsize=10, color=INK)
        scale.set_ylim(min(levels.min(), 0), max(levels.max(), 0.1 * most))
        scale.tick_params(labelsize=9)
    return key + (f"{count} of the {winners:,} that end true are named" if winners > count else "bold names end true")
