"""Each natural shape as a panel: its size in inches, and how to paint it below and right of a corner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from csnc.base.arrays import Bools, Floats
from csnc.views.figures.canvas import tint, write
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import FAINT, INK, MUTED, PALE, SUPPORT, shorten

WIDTH, ROW, FONT, LONGEST = 10.0, 0.32, 10, 28  # Inches, inches, points and characters: a page's worth.
TITLE, SPACE = 0.36, 0.2  # Inches above and below a panel.


@dataclass
class Panel:
    width: float
    height: float
    paint: Callable[[Axes, float, float], None]


@dataclass
class Cell:
    """`level` thins the fill towards white."""

    text: str
    fill: str = "#ffffff"
    level: float = 1.0
    on: bool = True
    bold: bool = False


def _room(texts: Sequence[str], most: int) -> float:
    return max((text_width(shorten(text, most), FONT) for text in texts), default=0) + 0.22


def _paint_cell(axes: Axes, x: float, y: float, size: tuple[float, float], cell: Cell, font: float = FONT) -> None:
    face = tint(cell.fill, cell.level)
    axes.add_artist(Rectangle((x, y), size[0], -size[1], facecolor=face, edgecolor=FAINT, linewidth=0.6))
    if cell.text:
        style = {"color": INK if cell.on else MUTED, "weight": "bold" if cell.bold else "normal"}
        write(axes, x + size[0] / 2, y - size[1] / 2, shorten(cell.text, 2 * LONGEST), font, **style)


def paint_image(axes: Axes, colours: Floats, extent: tuple[float, float, float, float]) -> None:
    """Where cells are smaller than pixels they are blended, since picking some would lose the rest."""
    kept = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim(), "aspect": axes.get_aspect()}
    is_fine = min((extent[1] - extent[0]) / colours.shape[1], (extent[3] - extent[2]) / colours.shape[0]) < 0.012
    axes.imshow(colours, extent=extent, interpolation="antialiased" if is_fine else "nearest")
    axes.set(**kept)


def stack(parts: Sequence[tuple[str, Panel]]) -> Panel:
    """One below another, each under its title if it has one."""
    titles = [shorten(title, 2 * LONGEST + 20) for title, _ in parts]
    heights = [(TITLE if title else 0) + panel.height + SPACE for title, panel in parts]

    def paint(axes: Axes, x: float, y: float) -> None:
        for title, (_, panel), height in zip(titles, parts, heights, strict=True):
            if title:
                write(axes, x, y - TITLE / 2, title, 11, ha="left", weight="bold")
            panel.paint(axes, x, y - (TITLE if title else 0))
            y -= height

    widths = [*(panel.width for _, panel in parts), *(text_width(title, 11.5) for title in titles)]
    return Panel(max(widths, default=0), max(0, sum(heights) - SPACE), paint)


def labelled(label: str, panel: Panel) -> Panel:
    """With a line of small type above."""

    def paint(axes: Axes, x: float, y: float) -> None:
        write(axes, x, y - 0.08, label, 9, ha="left", color=MUTED)
        panel.paint(axes, x, y - 0.22)

    return Panel(max(panel.width, text_width(label, 9)), panel.height + 0.22, paint)


def chips(rows: Sequence[tuple[str, Sequence[Cell]]]) -> Panel:
    """Each label, with its cells wrapped beside it."""
    margin = _room([label for label, _ in rows], 2 * LONGEST) if any(label for label, _ in rows) else 0
    step = _room([cell.text for _, cells in rows for cell in cells], 2 * LONGEST) + 0.05
    step *= 1.08 if any(cell.bold for _, cells in rows for cell in cells) else 1
    across = max(1, min(int((WIDTH - margin) / step), max(len(cells) for _, cells in rows)))
    if across > 10 and any(len(cells) > across for _, cells in rows):
        across -= across % 5  # Rows that wrap at a round number are easier to count.
    heights = [(ROW + 0.05) * max(1, -(-len(cells) // across)) + 0.05 for _, cells in rows]

    def paint(axes: Axes, x: float, y: float) -> None:
        for (label, cells), height in zip(rows, heights, strict=True):
            if label:
                write(axes, x + margin - 0.12, y - ROW / 2, shorten(label, 2 * LONGEST), FONT, ha="right")
            for i, cell in enumerate(cells):
                down, along = divmod(i, across)
                _paint_cell(axes, x + margin + along * step, y - down * (ROW + 0.05), (step - 0.05, ROW), cell)
            y -= height

    return Panel(margin + across * step, sum(heights), paint)


def table(rows: Sequence[str], columns: Sequence[str], cells: Mapping[tuple[int, int], Cell]) -> Panel:
    """A timetable, with headings."""
    margin, step = _room(rows, 2 * LONGEST), _room([*columns, *(cell.text for cell in cells.values())], 2 * LONGEST)

    def paint(axes: Axes, x: float, y: float) -> None:
        for j, name in enumerate(columns):
            write(axes, x + margin + (j + 0.5) * step, y - ROW / 2, shorten(name, LONGEST), FONT, color=MUTED)
        for i, name in enumerate(rows):
            write(axes, x + margin - 0.12, y - (i + 1.5) * ROW, shorten(name, 2 * LONGEST), FONT, ha="right")
            for j in range(len(columns)):
                _paint_cell(axes, x + margin + j * step, y - (i + 1) * ROW, (step, ROW), cells.get((i, j), Cell("")))

    return Panel(margin + step * len(columns), ROW * (len(rows) + 1), paint)


def puzzle(count: int, cells: Mapping[tuple[int, int], Cell], box: tuple[int, int]) -> Panel:
    """A square board of values, with heavy lines round each box of that many rows and columns."""
    step = max(_room([cell.text for cell in cells.values()], 2 * LONGEST), min(0.6, 8 / count))
    side = count * step

    def paint(axes: Axes, x: float, y: float) -> None:
        for i, j in np.ndindex(count, count):
            font = FONT * (1.6 if step == 0.6 else 1)
            _paint_cell(axes, x + j * step, y - i * step, (step, step), cells.get((i, j), Cell("")), font)
        lines = [[(x, y - i * step), (x + side, y - i * step)] for i in (*range(0, count, box[0]), count)]
        lines += [[(x + j * step, y), (x + j * step, y - side)] for j in (*range(0, count, box[1]), count)]
        axes.add_collection(LineCollection(lines, colors=INK, linewidths=2, capstyle="projecting"), False)

    return Panel(side, side, paint)


def board(cells: Bools) -> Panel:
    """Pieces on a chequered board if they are few, and else pixels."""
    step = min(0.55, 8 / max(cells.shape))
    height, width = step * cells.shape[0], step * cells.shape[1]
    has_pieces = cells.sum() <= max(cells.shape) <= 120

    def paint(axes: Axes, x: float, y: float) -> None:
        shades = np.indices(cells.shape).sum(axis=0) % 2 if has_pieces else 2 * cells
        paint_image(axes, to_rgba_array(["#ffffff", PALE, INK])[shades], (x, x + width, y - height, y))
        axes.add_artist(Rectangle((x, y), width, -height, fill=False, edgecolor=MUTED))
        if has_pieces:
            centres = (x, y) + (np.argwhere(cells)[:, ::-1] + 0.5) * (step, -step)
            size = max(0.64 * step, 0.07)
            pieces = EllipseCollection(
                size, size, 0, units="xy", offsets=centres, offset_transform=axes.transData, color=SUPPORT
            )
            axes.add_collection(pieces, False)

    return Panel(width, height, paint)


def route(names: Sequence[str], places: Floats) -> Panel:
    """Placed stops, joined in order. The way back to the start is dashed, since it may not be part of the trip."""
    points = places - (places[:, 0].min(), places[:, 1].max())
    points = points * 7.5 / (np.abs(points).max() or 1) + (0.3, -0.3)

    def paint(axes: Axes, x: float, y: float) -> None:
        across, up = (points + np.array([x, y])).T
        axes.add_line(Line2D(across[[-1, 0]], up[[-1, 0]], color=SUPPORT, linestyle="dashed", linewidth=1.2))
        axes.add_line(Line2D(across, up, color=SUPPORT, linewidth=1.6, marker="o", markersize=4, mfc=INK, mew=0))
        written: list[tuple[float, float, float]] = []
        for name, a, b in zip((shorten(name, 14) for name in names), across, up, strict=True):
            half = text_width(name, 8) / 2
            if all(abs(a - c) > half + other or abs(b - d) > 0.13 for c, d, other in written):
                written.append((a, b, half))
                write(axes, a, b + 0.11, name, 8)

    return Panel(points[:, 0].max() + 0.3, 0.3 - points[:, 1].min(), paint)
