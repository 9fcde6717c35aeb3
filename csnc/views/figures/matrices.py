"""A family by row and column, at any size: shaded by a number, or coloured by the value of one more index."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Rectangle

from csnc.base.arrays import Floats
from csnc.language.scope import Family
from csnc.views.figures import panels
from csnc.views.figures.canvas import tint, write
from csnc.views.figures.panels import Cell, Panel
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import ABOVE, BELOW, FILLS, INK, MUTED, SUPPORT, brief, fills_for, shorten, signed
from csnc.views.text.layout import word

MOST_PIXELS = 4_000_000  # A sparse set of tuples can span far more cells than it has members.
MOST_NUMBERED, MOST_ACROSS = 200, 16  # Cells, and columns of them, that have room for a number each.
MOST_UNWRAPPED = 200  # Cells along one side of a strip. More would be slivers.
WIDTH, HEIGHT, CELL = 9.0, 7.0, 0.3  # Inches, at most.
FONT, NAME = 9, 0.17  # Points, and the inches of height that a name takes.
SEVERAL = "#757d86"  # Not magenta, since a cell with several values may break no rule.
KEY_STEPS = 5  # Swatches that explain a scale.


class Spread(NamedTuple):
    """A number for each member of a family, with a dimension for each index. NaN is where there is no member."""

    labels: list[list[str]]
    values: Floats

    def as_matrix(self) -> "Spread":
        """All the indices but the last go down the side."""
        rows = [" ".join(words) for words in product(*self.labels[:-1])]
        return Spread([rows, self.labels[-1]], self.values.reshape(len(rows), -1))


def spread_of(family: Family, values: Any) -> Spread | None:
    """None if it has one index, or is too sparse. A lone axis of tuples counts as an index for each position."""
    values = np.asarray(values, np.float64)
    if len(family.axes) > 1:
        return Spread([[word(label) for label in axis.labels] for axis in family.axes], values.reshape(family.shape))
    columns = list(zip(*family.axes[0].labels, strict=True))
    orders = [{value: place for place, value in enumerate(_in_order(column))} for column in columns]
    if len(orders) < 2 or prod(map(len, orders)) > MOST_PIXELS:
        return None
    cells = np.full([len(order) for order in orders], np.nan)
    cells[tuple([order[value] for value in column] for order, column in zip(orders, columns, strict=True))] = values
    return Spread([[word([value]) for value in order] for order in orders], cells)


def _in_order(column: Sequence[Any]) -> list[Any]:
    distinct = list(dict.fromkeys(column))
    return sorted(distinct) if all(isinstance(value, int) for value in distinct) else distinct


def activation_cell(text: str, level: float, is_true: bool) -> Cell:
    return Cell(text, ABOVE if level > 0 else BELOW, min(abs(level), 1), on=is_true or abs(level) > 0.4, bold=is_true)


def has_room_for_numbers(spread: Spread) -> bool:
    return spread.values.size <= MOST_NUMBERED and len(spread.labels[-1]) <= MOST_ACROSS


def activations(spread: Spread, is_true: Spread, *, numbered: bool) -> Panel:
    """Blue above 0 and red below, with the numbers if there is room."""
    (rows, columns), levels = spread.as_matrix()
    if numbered and has_room_for_numbers(spread):
        true = is_true.as_matrix().values
        places = [(int(i), int(j)) for i, j in np.argwhere(~np.isnan(levels))]
        return panels.table(
            rows, columns, {at: activation_cell(signed(levels[at]), levels[at], bool(true[at])) for at in places}
        )
    return _image(rows, columns, signed_colours(levels))


def signed_colours(levels: Floats) -> Floats:
    depths = np.clip(np.nan_to_num(levels), -1, 1)[..., None]
    return np.asarray(np.where(depths > 0, tint(ABOVE, depths), tint(BELOW, -depths)))


def activation_key(low: float) -> Panel:
    levels = (-1, -0.5, 0, 0.5, 1) if low < 0 else (0, 0.5, 1)
    return panels.chips([("activation", [activation_cell(f"{level:g}", level, False) for level in levels])])


def amounts(spread: Spread) -> Panel:
    """Shaded from the least value to the greatest."""
    (rows, columns), values = spread.as_matrix()
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    depths = np.nan_to_num(0.08 + 0.72 * (values - low) / (high - low or 1))
    steps = np.linspace(0, 1, KEY_STEPS if high > low else 1)
    key = [Cell(brief(float(f"{low + step * (high - low):.4g}")), SUPPORT, 0.08 + 0.72 * step) for step in steps]
    return panels.stack(
        [("", _image(rows, columns, tint(SUPPORT, depths[..., None]))), ("", panels.chips([("", key)]))]
    )


def truths(spread: Spread, *, is_final: bool = True) -> tuple[str, Panel]:
    """What the colours mean, and a map coloured by an index that the others determine, or else by the shortest.

    A state that is not final always gets the shortest, so that one cycle has the shape of the next.
    """
    on = np.nan_to_num(spread.values) > 0
    for long in range(2 if on.ndim == 2 else 0):  # A long list of choices among a few values is wrapped.
        if on.shape[long] > MOST_UNWRAPPED and on.shape[1 - long] <= len(FILLS) and on.sum(axis=1 - long).max() == 1:
            parts = [in_rows(spread.labels[long], column) for column in (on if long else on.T)]
            return truths(Spread([*parts[0].labels, spread.labels[1 - long]], np.dstack([p.values for p in parts])))
    if on.ndim == 2:
        return "dark where true", _image(spread.labels[0], spread.labels[1], np.where(on[..., None], to_rgb(INK), 1.0))
    is_open = [not is_final or on.sum(axis=index).max() > 1 for index in range(on.ndim)]
    inner = min(range(on.ndim), key=lambda index: (on.shape[index] if is_open[index] else 0, -index))
    names, counts = spread.labels[inner], on.sum(axis=inner)
    if len(names) <= len(FILLS):
        fills, listed = list(fills_for(names).values()), list(range(len(names)))
    else:
        fills = [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0.15, 0.85, len(names)))]
        listed = np.linspace(0, len(names) - 1, len(FILLS)).round().astype(int).tolist()
    key = [Cell(names[value], fills[value]) for value in listed]
    is_empty = (counts == 0) & ~np.isnan(spread.values).all(axis=inner)
    key += [cell for cell, where in ((Cell("none"), is_empty), (Cell("several", SEVERAL), counts > 1)) if where.any()]
    codes = np.select([counts == 0, counts > 1], [len(names), len(names) + 1], on.argmax(axis=inner))
    (rows, columns), cells = Spread([*spread.labels[:inner], *spread.labels[inner + 1 :]], codes).as_matrix()
    palette = np.array([to_rgb(fill) for fill in (*fills, "#ffffff", SEVERAL)])
    image = _image(rows, columns, palette[cells.astype(np.int64)])
    return "coloured by value", panels.stack([("", image), ("", panels.chips([("", key)]))])


def in_rows(names: Sequence[str], values: Any) -> Spread:
    """A long list, wrapped at a power of ten. Each row is labelled with its first member."""
    across = 10 ** max(1, round(np.log10(2 * len(values)) / 2))
    cells = np.pad(np.asarray(values, np.float64), (0, -len(values) % across), constant_values=np.nan)
    return Spread([list(names[::across]), [f"+{step}" for step in range(across)]], cells.reshape(-1, across))


def by_rows(family: Family, values: Any) -> Spread:
    """By its indices if it has several, and else wrapped."""
    return spread_of(family, values) or in_rows([word(label) for label in family.axes[0].labels], values)


def _image(rows: Sequence[str], columns: Sequence[str], colours: Floats) -> Panel:
    """Cells are square unless that would leave a sliver. Where names are skipped, ticks lead to those that are not."""
    if len(rows) > 10 * len(columns) and len(rows) * NAME > HEIGHT:
        rows, columns, colours = columns, rows, colours.swapaxes(0, 1)
    square = min(CELL, WIDTH / len(columns), HEIGHT / len(rows))
    across, down = max(square, min(CELL, 2 / len(columns))), max(square, min(0.25, 2 / len(rows)))
    width, height = across * len(columns), down * len(rows)
    rows, columns = [shorten(name, panels.LONGEST) for name in rows], [shorten(name, 14) for name in columns]
    widest = max(text_width(name, FONT) for name in columns)
    is_upright = across < widest + 0.04 and across >= NAME and not all(name.isdecimal() for name in columns)
    named_rows, named_columns = (
        _ticks(len(rows), down, NAME),
        _ticks(len(columns), across, NAME if is_upright else widest + 0.04),
    )
    margin, head = max(text_width(rows[i], FONT) for i in named_rows) + 0.15, widest + 0.12 if is_upright else 0.26

    def paint(axes: Axes, x: float, y: float) -> None:
        x, y = x + margin, y - head
        panels.paint_image(axes, colours, (x, x + width, y - height, y))
        axes.add_artist(Rectangle((x, y), width, -height, fill=False, edgecolor=MUTED, linewidth=0.8))
        ticks = []
        for i in named_rows:
            write(axes, x - 0.08, y - (i + 0.5) * down, rows[i], FONT, ha="right")
            ticks.append([(x - 0.05, y - (i + 0.5) * down), (x, y - (i + 0.5) * down)])
        for j in named_columns:
            middle = x + (j + 0.5) * across
            write(axes, middle, y + 0.07, columns[j], FONT, va="bottom", rotation=90 if is_upright else 0)
            ticks.append([(middle, y), (middle, y + 0.05)])
        axes.add_collection(LineCollection(ticks, colors=MUTED, linewidths=0.6), False)

    return Panel(margin + width, head + height, paint)


def _ticks(count: int, step: float, needed: float) -> range:
    """Every name if there is room, and else every second, fifth, tenth and so on."""
    strides = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    return range(0, count, next(stride for stride in strides if stride * step >= needed * (1 if stride == 1 else 1.4)))
