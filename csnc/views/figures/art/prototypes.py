"""The prototypes view: each cluster's top-down weights, as a bitmap over its rows, or as a row of a matrix."""

import numpy as np
from matplotlib.figure import Figure

from csnc.art.layer import OUTLIER
from csnc.base.arrays import Floats
from csnc.base.diagnostics import plural
from csnc.views.figures.art.lesson import Lesson, settings
from csnc.views.figures.art.slide import HIGH, LARGE, SMALL, WIDE, ColumnNames, Slide, figure_of, shares
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import MUTED, SUPPORT, shorten

MOST_BITMAPS, MOST_ROWS = 48, 20  # Clusters that a slide can hold, in a grid and in a matrix.
MOST_BESIDE = 10  # Clusters side by side, with room for their rows below.
MOST_MEMBERS = 6  # Under each prototype, in two columns.
HEAD, GAP = 0.55, 0.3  # Inches: a cluster's two lines of text, and between clusters.


def draw_prototypes(slide: Slide, lesson: Lesson) -> Figure:
    model, sizes = lesson.model, {unit: len(lesson.members(unit)) for unit in lesson.units}
    units = sorted(sorted(sizes, key=lambda unit: -sizes[unit])[: MOST_BITMAPS if lesson.shape else MOST_ROWS])
    caption = f"{settings(model)}: the prototypes of "
    if len(units) < len(sizes):
        caption += f"the {len(units)} largest of "
    caption += plural(len(sizes), "cluster")
    if outliers := len(lesson.members(OUTLIER)):
        caption += f", which leave {plural(outliers, 'outlier')}"
    weights = model.top_down_[units]
    levels = shares(weights)
    if not np.isin(weights, (0, 1)).all():
        caption += f", shaded from 0 to {figure_of(weights.max())}"
    caption += lesson.about_bitmaps
    if not units:
        slide.open(caption, 0, 0)
    elif lesson.shape is None:
        _matrix(slide, lesson, caption, units, levels)
    elif lesson.rows is not None and len(units) * max(lesson.aspect, 1) <= MOST_BESIDE:
        _with_members(slide, lesson, caption, units, levels)
    else:
        _grid(slide, lesson, caption, units, levels)
    return slide.figure


def _tile(slide: Slide, lesson: Lesson, unit: int, levels: Floats, corner: tuple[float, float], width: float) -> None:
    (left, top), room = corner, width + GAP * 0.8
    slide.text(left + width / 2, top + 0.12, lesson.unit_name(unit), LARGE, room, weight="bold")
    slide.text(left + width / 2, top + 0.38, plural(len(lesson.members(unit)), "row"), SMALL, room, color=MUTED)
    slide.cells((left, top + HEAD, width, width / lesson.aspect), lesson.bitmap(levels), SUPPORT)


def _grid(slide: Slide, lesson: Lesson, caption: str, units: list[int], levels: Floats) -> None:
    def width_with(across: int) -> float:
        return min(WIDE / across - GAP, (HIGH / -(-len(units) // across) - HEAD - GAP) * lesson.aspect, 2.6)

    across = max(range(len(units), 0, -1), key=width_with)
    width = width_with(across)
    step, drop = max(width + GAP, min(WIDE / across, 1.0)), width / lesson.aspect + HEAD + GAP
    slide.open(caption, across * step, -(-len(units) // across) * drop - GAP)
    for place, unit in enumerate(units):
        corner = place % across * step + (step - width) / 2, place // across * drop
        _tile(slide, lesson, unit, levels[place], corner, width)


def _with_members(slide: Slide, lesson: Lesson, caption: str, units: list[int], levels: Floats) -> None:
    assert lesson.rows is not None
    members = [lesson.members(unit) for unit in units]
    patterns = [lesson.model.coded(lesson.rows[own[:MOST_MEMBERS]]) for own in members]
    darkest = max(pattern.max(initial=0) for pattern in patterns) or 1
    tiers, label, gap = -(-max(map(len, patterns)) // 2), 0.3, 0.07
    fitting = (HIGH - HEAD - GAP - tiers * label) / (1 + tiers / 2) * lesson.aspect
    width = min(WIDE / len(units) - GAP, fitting, 2.4)
    small = (width - gap) / 2
    first, drop = HEAD + width / lesson.aspect + GAP, small / lesson.aspect + label
    is_cut = any(len(own) > MOST_MEMBERS for own in members)
    slide.open(
        f"{caption}; their rows are below", len(units) * (width + GAP) - GAP, first + tiers * drop + 0.2 * is_cut
    )
    for place, (unit, own) in enumerate(zip(units, members, strict=True)):
        left = place * (width + GAP)
        _tile(slide, lesson, unit, levels[place], (left, 0), width)
        for turn, pattern in enumerate(patterns[place]):
            x, y = left + turn % 2 * (small + gap), first + turn // 2 * drop
            slide.cells((x, y, small, small / lesson.aspect), lesson.bitmap(pattern / darkest))
            name = shorten(lesson.row_name(int(own[turn])), 12)
            slide.text(x + small / 2, y + drop - label + 0.13, name, SMALL - 1.5, small + gap / 2)
        if len(own) > MOST_MEMBERS:
            more = f"and {len(own) - MOST_MEMBERS:,} more"
            slide.text(left + width / 2, first + tiers * drop + 0.1, more, room=width + gap, color=MUTED)


def _matrix(slide: Slide, lesson: Lesson, caption: str, units: list[int], levels: Floats) -> None:
    labels = [f"{lesson.unit_name(unit)}: {plural(len(lesson.members(unit)), 'row')}" for unit in units]
    left = max(text_width(label, SMALL) for label in labels) + 0.15
    columns, shown, note = lesson.columns(levels.std(axis=0) + levels.max(axis=0))
    width = min(WIDE - left, 0.8 * len(columns))
    names, weights = ColumnNames(shown, width), lesson.model.top_down_[units][:, columns]
    drop = min(0.6, (HIGH - names.height) / len(units))
    slide.open(caption + note, left + width, drop * len(units) + names.height)
    slide.cells((left, 0, width, drop * len(units)), levels[:, columns], SUPPORT, numbers=weights)
    for place, label in enumerate(labels):
        slide.text(left - 0.12, (place + 0.5) * drop, label, min(SMALL, 60 * drop), ha="right")
    names.write(slide, left, drop * len(units))
