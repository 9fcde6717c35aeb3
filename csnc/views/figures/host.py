"""What a caller may choose for any view: its title, and their own axes to host it in place of a new figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from csnc.base.diagnostics import ProblemError, printable

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
TICK = 3.5  # Points: matplotlib's own length for a tick, and its gap to the label.
GAPS_3D = 8, 21  # Points that mplot3d adds to the gaps of tick labels and of axis labels.


@dataclass
class Setting:
    """`scale` is how many of the host's inches stand for one of the page's."""

    title: str | None = None
    host: Axes | None = None
    scale: float = 1.0
    scaled: list[Artist] = field(default_factory=list)  # Those that were made at that scale already.


_CURRENT = ContextVar[Setting]("setting")


def current_setting() -> Setting:
    return _CURRENT.get(Setting())


@contextmanager
def set_in(title: str | None, host: Axes | None) -> Iterator[None]:
    """Any page that is made meanwhile takes this title, and lies in these axes."""
    if title is not None and not isinstance(title, str):
        raise ProblemError(f"a title must be text, not a {type(title).__name__}")
    if host is not None and (not isinstance(host, Axes) or host.name != "rectilinear"):
        raise ProblemError(f"ax must be one plain matplotlib Axes, not a {type(host).__name__}")
    setting = Setting(title and "\n".join(map(printable, title.split("\n"))), host)
    if host and (engine := host.figure.figure.get_layout_engine()):
        engine.execute(host.figure.figure)  # Only then do the axes have the size that they will be drawn at.
    earlier = host.findobj() if host else []
    token = _CURRENT.set(setting)
    try:
        yield
    finally:
        _CURRENT.reset(token)
    if host and setting.scale != 1:
        for artist in set(host.findobj()).difference(earlier, setting.scaled):
            _rescale(artist, setting.scale)


def entitle(host: Axes, usual: str) -> None:
    """A title that the axes already have stays, unless another was asked for."""
    title = current_setting().title
    if title is not None or not host.get_title():
        host.set_title(usual if title is None else title, **AS_TYPED)


def inches_of(host: Axes) -> tuple[float, float]:
    box = host.get_position(original=True).transformed(host.figure.transSubfigure)
    return box.width / host.figure.dpi, box.height / host.figure.dpi


def fit_page(host: Axes, width: float, height: float) -> None:
    """Makes the axes a bare page of that shape, as large as fits."""
    across, up = inches_of(host)
    current_setting().scale = min(across / width, up / height)
    host.set(xlim=(0, width), ylim=(0, height), aspect="equal", anchor="N")
    host.set_axis_off()


def _rescale(artist: Artist, scale: float) -> None:
    """Type and lines are measured in points, so they do not shrink with the page by themselves."""
    if isinstance(artist, Text):
        artist.set_fontsize(float(artist.get_fontsize()) * scale)
    elif isinstance(artist, Line2D):
        artist.set(linewidth=artist.get_linewidth() * scale, markersize=artist.get_markersize() * scale)
    elif isinstance(artist, Patch):
        artist.set_linewidth(artist.get_linewidth() * scale)
    elif isinstance(artist, Collection):
        widths: Any = artist.get_linewidth()
        artist.set_linewidth([width * scale for width in widths])
    elif isinstance(artist, Axes):
        tick_gap, label_gap = GAPS_3D if artist.name == "3d" else (0, 0)
        for axis in (child for child in artist.get_children() if isinstance(child, Axis)):
            axis.set_tick_params(pad=(TICK + tick_gap) * scale - tick_gap)
            axis.labelpad = (axis.labelpad + label_gap) * scale - label_gap
