"""The layers view: the input layer F1, the cluster layer F2, and the weights each way, unused units included."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from csnc.base.arrays import Floats
from csnc.base.diagnostics import plural
from csnc.views.figures.art.lesson import Lesson, settings
from csnc.views.figures.art.slide import HIGH, LARGE, SMALL, WIDE, Box, ColumnNames, Slide, figure_of, shares
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import FAINT, INK, MUTED, PALE, STRONG, SUPPORT

MOST_UNITS = 12  # Of F2. More would leave no room for their weights.
MOST_UNUSED = 3  # When units have to be left out. All unused ones are alike.
WIRED_INPUTS, WIRED_UNITS = 10, 6  # With more, a line for each weight is a tangle.
UP, DOWN = STRONG[1], SUPPORT


class Weights(NamedTuple):
    """One direction's weights, with a row for each unit that is drawn."""

    name: str
    values: Floats
    colour: str
    is_upward: bool


def draw_layers(slide: Slide, lesson: Lesson) -> Figure:
    model, used = lesson.model, lesson.model.n_clusters_
    # With no limit, one unused unit competes at a time.
    unused = 1 if model.max_clusters is None else max(model.max_clusters - used, 0)
    spare = min(unused, max(MOST_UNUSED, MOST_UNITS - used))
    units = [*range(min(used, MOST_UNITS - spare)), *range(used, used + spare)]
    top_down, bottom_up = (weights[units] for weights in model.unit_weights(spare))
    both = Weights("bottom-up weights b", bottom_up, UP, True), Weights("top-down weights t", top_down, DOWN, False)
    caption = f"{settings(model)}: {plural(used, 'unit')} in use and "
    caption += "a spare one" if model.max_clusters is None else f"{unused:,} unused"
    if len(units) < used + unused:
        caption += f", of which {len(units)} are drawn"
    if lesson.shape:
        _bitmaps(slide, lesson, caption + lesson.about_bitmaps, units, both)
    elif len(lesson.names) <= WIRED_INPUTS and len(units) <= WIRED_UNITS:
        _wired(slide, lesson, caption, units, both)
    else:
        _matrices(slide, lesson, caption, units, both)
    return slide.figure


def _name(lesson: Lesson, unit: int) -> str:
    return lesson.unit_name(unit) if unit < lesson.model.n_clusters_ else f"unit {unit}, unused"


def _node(slide: Slide, x: float, y: float, radius: float, text: str, fill: str, *, is_unused: bool = False) -> None:
    line = {"linestyle": "--" if is_unused else "-", "linewidth": 1.5, "edgecolor": INK}
    slide.axes.add_patch(Circle((x, y), radius, facecolor="white" if is_unused else fill, zorder=2.5, **line))
    slide.text(x, y, text, LARGE, 1.7 * radius)


def _table(slide: Slide, box: Box, weights: Weights) -> None:
    slide.cells(box, shares(weights.values), weights.colour, numbers=weights.values)


def _wired(slide: Slide, lesson: Lesson, caption: str, units: list[int], both: tuple[Weights, Weights]) -> None:
    """A line for each weight, over a table of their values. F1's units stand over their columns."""
    labels, count = [_name(lesson, unit) for unit in units], len(lesson.names)
    margin, gap, radius = max(text_width(label, SMALL) for label in [*labels, "F2: clusters"]) + 0.2, 0.7, 0.22
    width = min((WIDE - margin - gap) / 2, 1.0 * max(count, len(units), 4))
    names, upper, lower = ColumnNames(lesson.names, width), 0.75, 2.75
    drop, top = min(0.45, 2.0 / len(units)), lower + radius + names.height + 0.05
    slide.open(caption, margin + 2 * width + gap, top + drop * len(units))
    for y, label in ((upper, "F2: clusters"), (lower, "F1: inputs")):
        slide.text(margin - 0.15, y, label, ha="right", weight="bold", room=margin)
    for place, label in enumerate(labels):
        slide.text(margin - 0.15, top + (place + 0.5) * drop, label, ha="right")
    for left, weights in zip((margin, margin + width + gap), both, strict=True):
        inputs, clusters = (left + (np.arange(n) + 0.5) * width / n for n in (count, len(units)))
        slide.text(left + width / 2, 0.2, weights.name, LARGE, width, color=weights.colour, weight="bold")
        ends = (left - 0.05, lower - 0.45), (left - 0.05, upper + 0.45)
        slide.arrow(*(ends if weights.is_upward else ends[::-1]), weights.colour)
        for unit, x, levels in zip(units, clusters, shares(weights.values), strict=True):
            is_unused, linked = unit >= lesson.model.n_clusters_, levels > 0.005
            links = [((start, lower), (x, upper)) for start in inputs[linked]]
            colour, dashes = (FAINT, (0, (3, 1.5))) if is_unused else (weights.colour, "-")
            slide.lines(links, 0.5 + 3.5 * levels[linked], colour, linestyles=dashes, zorder=1 if is_unused else 2)
            _node(slide, x, upper, 0.28, str(unit), PALE, is_unused=is_unused)
        for x in inputs:
            _node(slide, x, lower, radius * min(1, 2 * names.step), "", PALE)
        names.write(slide, left, lower + radius)
        _table(slide, (left, top, width, drop * len(units)), weights)


def _matrices(slide: Slide, lesson: Lesson, caption: str, units: list[int], both: tuple[Weights, Weights]) -> None:
    """F2's units are the rows, and F1's the columns."""
    labels = [_name(lesson, unit) for unit in units]
    margin, head = max(text_width(label, SMALL) for label in labels) + 0.2, 0.45
    columns, shown, note = lesson.columns(both[0].values.std(axis=0) + both[0].values.max(axis=0))
    width = min(WIDE - margin, max(0.7 * len(columns), 6))
    names = ColumnNames(shown, width)
    drop = float(np.clip((HIGH - names.height - 2 * head) / 2 / len(units), 0.17, 0.45))
    height = drop * len(units)
    slide.open(caption + note, margin + width, 2 * (head + height) + names.height)
    for top, weights, way in zip((head, 2 * head + height), both, ("F1 to F2", "F2 to F1"), strict=True):
        heading = f"{weights.name}, from {way}: {_span(weights.values)}"
        slide.text(margin, top - 0.18, heading, LARGE, width, ha="left", color=weights.colour, weight="bold")
        slide.text(margin - 0.15, top - 0.18, "F2: clusters", ha="right", weight="bold", room=margin)
        _table(slide, (margin, top, width, height), weights._replace(values=weights.values[:, columns]))
        for place, label in enumerate(labels):
            slide.text(margin - 0.15, top + (place + 0.5) * drop, label, min(SMALL, 62 * drop), ha="right")
    names.write(slide, margin, 2 * (head + height))
    slide.text(margin - 0.15, 2 * (head + height) + 0.25, "F1: inputs", ha="right", weight="bold", room=margin)


def _bitmaps(slide: Slide, lesson: Lesson, caption: str, units: list[int], both: tuple[Weights, Weights]) -> None:
    """Each unit of F2 stands over its weights, which lie as the units of F1 do."""
    margin, gap, head, note = 1.5, 0.25, 1.05, 0.4
    width = min((WIDE - margin) / len(units) - gap, 1.25 * lesson.aspect, 2.4)
    height, step = width / lesson.aspect, max(width + gap, min((WIDE - margin) / len(units), 1.2))
    bottom, middle = head + 2 * (height + note) + 0.35, margin + step * len(units) / 2
    slide.open(caption, margin + step * len(units), bottom + height)
    for place, unit in enumerate(units):
        x, is_unused = margin + (place + 0.5) * step, unit >= lesson.model.n_clusters_
        slide.text(x, 0.12, "unused" if is_unused else lesson.unit_name(unit), room=step - 0.08)
        _node(slide, x, 0.6, 0.28, str(unit), PALE, is_unused=is_unused)
        slide.lines([((x, 0.88), (x, head)), ((x, bottom - 0.38), (middle, bottom))], 1, FAINT)
        for tier, weights in enumerate(both):
            top = head + tier * (height + note)
            slide.cells(
                (x - width / 2, top, width, height), lesson.bitmap(shares(weights.values)[place]), weights.colour
            )
            slide.text(x, top + height + 0.17, _span(weights.values[place]), room=step - 0.08, color=MUTED)
    for tier, weights in enumerate(both):
        y, label = head + tier * (height + note) + height / 2, weights.name.replace(" ", "\n", 1)
        slide.text(margin - 0.35, y, label, ha="right", color=weights.colour, weight="bold")
        ends = (margin - 0.18, y + 0.3), (margin - 0.18, y - 0.3)
        slide.arrow(*(ends if weights.is_upward else ends[::-1]), weights.colour)
    slide.cells((middle - width / 2, bottom, width, height), lesson.bitmap(np.zeros(len(lesson.names))))
    for y, label in ((0.6, "F2: clusters"), (bottom + height / 2, "F1: inputs")):
        slide.text(margin - 0.2, y, label, ha="right", weight="bold")


def _span(values: Floats) -> str:
    distinct = list(dict.fromkeys(map(figure_of, np.unique(values.round(3)))))
    if len(distinct) == 1:
        return f"all {distinct[0]}"
    return f"{distinct[0]} {'or' if len(distinct) == 2 else 'to'} {distinct[-1]}"
