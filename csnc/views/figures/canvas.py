"""What every figure shares: a page measured in inches, safe text, and saving. No figure touches pyplot."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text

from csnc.base.diagnostics import display_width
from csnc.base.output import format_of, whole_file
from csnc.model.network import Network
from csnc.views.figures import FORMATS
from csnc.views.figures.host import AS_TYPED as AS_TYPED
from csnc.views.figures.host import current_setting, entitle, fit_page
from csnc.views.figures.page import Page, own_style
from csnc.views.figures.style import FAINT, INK, MUTED, title_of

TITLE, CAPTION, LEGEND_ROW = 0.32, 0.53, 0.27  # Inches, for a line of each.
SLIDE = 13.5  # Inches. A wider page is shown shrunk, so its heading and legend grow to make up for that.


def new_page(network: Network, caption: str, width: float, height: float) -> Figure:
    """A figure with that much room below its heading. If there are host axes, it only measures what goes in those."""
    setting, zoom = current_setting(), zoom_for(width)
    title = usual_title(network) if setting.title is None else setting.title
    lines = [(line, 14 * zoom, INK, "bold") for line in title.split("\n") if title and not setting.host]
    top = height + zoom * (TITLE * len(lines) + CAPTION)
    figure = Page(figsize=(width, top), dpi=130, facecolor="white")
    figure.inputs = network.inputs
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    if setting.host:
        fit_page(setting.host, width, top)
        entitle(setting.host, title)
    for row, (text, size, colour, weight) in enumerate([*lines, (caption, 10.5 * zoom, MUTED, "normal")]):
        fitting = min(size, (105 if weight == "bold" else 125) * width / max(display_width(text), 1))
        _centred(figure, 1 - zoom * (0.28 + TITLE * row) / top, text, size=fitting, color=colour, weight=weight)
    return figure


def usual_title(network: Network) -> str:
    """A problem that came from no file has a name such as `<text>`, which is no title."""
    return "" if network.name.startswith("<") else title_of(network)


def zoom_for(width: float) -> float:
    return max(1.0, width / SLIDE)


def _centred(figure: Figure, y: float, text: str, **style: Any) -> None:
    style |= {"ha": "center", "va": "center", **AS_TYPED}
    if host := current_setting().host:
        host.text(0.5, y, text, transform=host.transAxes, **style)
    else:
        figure.text(0.5, y, text, **style)


def notice(network: Network, caption: str, message: str) -> Figure:
    """The page for a view that has nothing to show."""
    figure = new_page(network, caption, 6.5, 1.2)
    _centred(figure, 0.7 / figure.get_figheight(), message, size=11, color=INK, linespacing=1.6)
    return figure


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float, **options: Any) -> Any:
    across, up = figure.get_size_inches()
    box, host = (left / across, bottom / up, width / across, height / up), current_setting().host
    axes = host.inset_axes(box, **options) if host else figure.add_axes(box, **options)
    axes.set_in_layout(host is None)  # The host has room for it already.
    axes.tick_params(labelsize=9, color=FAINT, labelcolor=INK)
    axes.spines[:].set_color(FAINT)
    return axes


def add_sheet(figure: Figure, left: float, bottom: float) -> Axes:
    """Bare axes over the whole page, whose unit is the inch and whose lower left corner is at the given point."""
    across, up = figure.get_size_inches()
    axes = current_setting().host or figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(left, left + across), ylim=(bottom, bottom + up))
    axes.set_axis_off()
    return axes


def write(axes: Axes, x: float, y: float, text: str, size: float, **style: Any) -> Text:
    """Centred text, which a dollar sign does not turn into mathematics."""
    return axes.text(x, y, text, fontsize=size, **{"ha": "center", "va": "center", "color": INK, **AS_TYPED, **style})


def tint(colour: str, level: Any) -> Any:
    """The colour at level 1, fading to white at 0."""
    return 1 - level * (1 - np.array(to_rgb(colour)))


def legend_shape(labels: Sequence[str], width: float) -> tuple[int, float]:
    """How many columns a legend gets on a page that wide, and its height."""
    zoom = zoom_for(width)
    for across in range(max(len(labels), 1), 0, -1):
        rows = -(-len(labels) // across)
        widest = sorted(map(display_width, labels), reverse=True)[:across]
        if sum(0.07 * letters + 0.7 for letters in widest) < width / zoom:
            break
    return -(-len(labels) // max(rows, 1)), (zoom * (LEGEND_ROW * rows + 0.1) if rows else 0.0)


def add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    if entries:
        handles, labels = zip(*entries, strict=True)
        across = legend_shape(labels, figure.get_figwidth())[0]
        blanks = [" "] * len(labels)  # Matplotlib would hide a label that starts with an underscore.
        setting = current_setting()
        size = 9 * zoom_for(figure.get_figwidth()) * setting.scale
        legend = (setting.host or figure).legend(
            handles, blanks, loc="lower center", ncols=across, frameon=False, fontsize=size, handlelength=2.6
        )
        setting.scaled += legend.get_texts()
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, color=INK, **AS_TYPED)


def save_figure(figure: Figure, path: Path) -> bool:
    """Writes the same bytes every time, with names as text. Says whether the font had every character."""
    suffix = format_of(path, FORMATS)
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(suffix)
    with (
        whole_file(path, cast(Page, figure).inputs) as stream,
        own_style(),
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "csnc", "pdf.fonttype": 42}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph .* missing from")
        figure.savefig(stream, format=suffix[1:], metadata=undated)
    return suffix == ".svg" or not any("missing from" in str(warning.message) for warning in caught)
