"""What every figure shares: colours, safe text, and saving. No figure touches pyplot or its settings."""

import warnings
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from csnc.formats.output import format_of, whole_file
from csnc.language.diagnostics import printable

FORMATS = (".png", ".svg", ".pdf")
INK, FAINT, SUPPORT, INHIBIT, ALARM = "#22262b", "#8a929b", "#1f6fb2", "#c8452c", "#e0009a"
FILLS = ("#bcd9f2", "#fbd9a5", "#bfe3c0", "#f3c1cf", "#d7c9ee", "#f4ee9f", "#b5e6e3", "#e0cdb8", "#d9dde1")
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def new_figure(width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), dpi=130, facecolor="white")
    FigureCanvasAgg(figure)
    return figure


def shorten(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "\u2026"


def write(axes: Axes, x: float, y: float, text: str, size: float, **style: Any) -> Text:
    """Centred text, which a dollar sign does not turn into mathematics."""
    return axes.text(x, y, text, fontsize=size, **{"ha": "center", "va": "center", "color": INK, **AS_TYPED, **style})


def save_figure(figure: Figure, path: Path) -> None:
    suffix = format_of(path, FORMATS)
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(suffix)
    with whole_file(path) as stream, warnings.catch_warnings():
        warnings.filterwarnings("once", "Glyph .* missing from")
        figure.savefig(stream, format=suffix[1:], metadata=undated)
