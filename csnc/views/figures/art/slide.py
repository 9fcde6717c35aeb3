"""Where an ART picture goes: a page of its own, or the user's axes. Lengths are inches, and y runs downward."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import printable
from csnc.base.output import Inputs
from csnc.views.figures.host import AS_TYPED, current_setting, entitle, fit_page
from csnc.views.figures.page import Page
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import FAINT, INHIBIT, INK, MUTED, shorten

WIDE, HIGH = 12.0, 5.6  # The room for a picture on a 16:9 slide, under its heading.
LARGE, SMALL = 15.0, 12.5  # Points, which can be read from the back of a room.
MARGIN, TITLE, CAPTION = 0.25, 0.45, 0.5
NARROWEST = 8.0  # So that the caption fits.
RULED = 0.06  # Smaller cells would be all grid.
LOST = "#f3b0b0"

Box = tuple[float, float, float, float]  # Left, top, width and height.


class Slide:
    def __init__(self, usual_title: str, inputs: Inputs) -> None:
        self._setting, self._inputs = current_setting(), inputs
        self.title = shorten(usual_title if self._setting.title is None else self._setting.title, 80)

    @property
    def figure(self) -> Figure:
        return self.axes.figure.figure

    def _page(self, width: float, height: float) -> Figure:
        page = Page(figsize=(width, height), dpi=130, facecolor="white")
        page.inputs = self._inputs
        page.set_layout_engine("none")
        FigureCanvasAgg(page)
        return page

    def open(self, caption: str, width: float, height: float) -> None:
        """Makes room from (0, 0) to (width, height), under the heading."""
        host = self._setting.host
        heading = "" if host else self.title
        across, top = max(width, NARROWEST) + 2 * MARGIN, CAPTION + (TITLE if heading else 0) + MARGIN / 2
        down = top + height + MARGIN
        self.axes = host or self._page(across, down).add_axes((0, 0, 1, 1))
        if host:
            fit_page(host, across, down)
            entitle(host, self.title)
        self.axes.set(xlim=((width - across) / 2, (width + across) / 2), ylim=(down - top, -top), aspect="equal")
        self.axes.set_axis_off()
        self.text(width / 2, -CAPTION - TITLE / 2, heading, 19, room=across, weight="bold")
        self.text(width / 2, -CAPTION * 0.65, caption, SMALL, room=across, color=MUTED)

    def open_plot(self, caption: str) -> Axes:
        """Ordinary axes. Those of the user keep the user's sizes of type."""
        if self._setting.host is None:
            self.open(caption, 10, 5)
            self.axes = self.figure.add_axes((0.1, 0.13, 0.86, 4.4 / self.figure.get_figheight()))
            self.axes.tick_params(labelsize=SMALL, color=FAINT)
            for label in (self.axes.xaxis.label, self.axes.yaxis.label):
                label.set_fontsize(LARGE)
        else:
            self.axes = self._setting.host
            entitle(self.axes, caption)
        self.axes.spines[["top", "right"]].set_visible(False)
        return self.axes

    def text(self, x: float, y: float, text: str, size: float = SMALL, room: float = np.inf, **style: Any) -> None:
        """The type shrinks until the longest line fits the room."""
        lines = list(map(printable, text.split("\n")))
        longest = max(text_width(line, size) for line in lines) * (1.12 if style.get("weight") else 1)
        if longest:
            style = {"ha": "center", "va": "center", "color": INK, "in_layout": False, **AS_TYPED, **style}
            self.axes.text(x, y, "\n".join(lines), fontsize=size * min(1, room / longest), **style)

    def cells(
        self,
        box: Box,
        levels: Floats,
        colour: str = INK,
        *,
        lost: Bools | None = None,
        numbers: Floats | None = None,
    ) -> None:
        """Fills the box, from white at 0 to the colour at 1. NaN is a gap."""
        (left, top, width, height), (high, wide) = box, levels.shape
        across, down, is_cell = width / wide, height / high, ~np.isnan(levels)
        colours = 1 - np.nan_to_num(levels).clip(0, 1)[..., None] * (1 - np.array(to_rgb(colour)))
        if lost is not None:
            colours[lost] = to_rgb(LOST)
        limits = self.axes.get_xlim(), self.axes.get_ylim()
        blend = "nearest" if across * self.figure.dpi * self._setting.scale >= 1 else "antialiased"
        self.axes.imshow(colours, extent=(left, left + width, top + height, top), interpolation=blend)
        self.axes.set(xlim=limits[0], ylim=limits[1])
        for first, last in np.flatnonzero(np.diff(is_cell[0], prepend=False, append=False)).reshape(-1, 2):
            start, end = left + first * across, left + last * across
            rules = [((x, top), (x, top + height)) for x in np.linspace(start, end, last - first + 1) if across > RULED]
            rules += [((start, y), (end, y)) for y in np.linspace(top, top + height, high + 1) if down > RULED]
            self.lines(rules, 0.5, "#c9ced3")
            self.frame((start, top, end - start, height), FAINT, 0.9)
        if lost is not None and min(across, down) > 2 * RULED:  # Colour alone would not do in print.
            centres = (np.argwhere(lost)[:, ::-1] + 0.5) * (across, down) + (left, top)
            arm = 0.22 * min(across, down)
            crosses = [((x - arm, y - up), (x + arm, y + up)) for x, y in centres for up in (arm, -arm)]
            self.lines(crosses, 1.2, INHIBIT)
        if numbers is not None and across > 0.36 and down > 0.2:
            for (row, column), value in np.ndenumerate(numbers):
                if is_cell[row, column]:
                    x, y = left + (column + 0.5) * across, top + (row + 0.5) * down
                    ink = "white" if levels[row, column] > 0.6 else INK
                    self.text(x, y, figure_of(value), room=0.85 * across, color=ink)

    def lines(self, segments: Sequence[Any], widths: Any, colour: str, **style: Any) -> None:
        lines = LineCollection(segments, linewidths=widths, colors=colour, **style)
        self.axes.add_collection(lines, autolim=False)

    def frame(self, box: Box, colour: str, width: float, **style: Any) -> None:
        style = {"fill": False, "edgecolor": colour, "linewidth": width, "zorder": 3, **style}
        self.axes.add_patch(Rectangle(box[:2], *box[2:], **style))

    def arrow(self, start: tuple[float, float], end: tuple[float, float], colour: str = MUTED) -> None:
        scale = self._setting.scale  # An annotation hides its arrow from the rescaling of the rest.
        style = {"arrowstyle": "-|>", "color": colour, "lw": 1.8 * scale, "mutation_scale": 16 * scale}
        self.axes.annotate("", end, start, arrowprops={**style, "shrinkA": 0, "shrinkB": 0})


class ColumnNames:
    """The inputs' names under a matrix of that width: level if they fit, and else upright."""

    def __init__(self, names: Sequence[str], width: float) -> None:
        self.step = width / len(names)
        self.shown = [shorten(name, 22) for name in names]
        longest = max(text_width(name, SMALL) for name in self.shown)
        self.is_level = longest < 0.95 * self.step
        self.size = SMALL if self.is_level else min(SMALL, 60 * self.step)
        self.height = 0.35 if self.is_level else longest * self.size / SMALL + 0.15

    def write(self, slide: Slide, left: float, top: float) -> None:
        for place, name in enumerate(self.shown):
            x = left + (place + 0.5) * self.step
            slide.text(x, top + 0.08, name, self.size, va="top", rotation=0 if self.is_level else 90)


def figure_of(value: float) -> str:
    return f"{round(value, 3):.{2 if value < 1 else 3}g}"


def shares(weights: Floats) -> Floats:
    """From 0 to 1, with the largest at 1."""
    levels: Floats = weights / (weights.max(initial=0) or 1)
    return levels
