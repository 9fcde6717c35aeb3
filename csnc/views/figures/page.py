"""The figure that every view is drawn on, which a user's matplotlibrc cannot break."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import style
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from csnc.base.output import Inputs

# Only the user knows which font has the characters of their names.
FONTS = ("font.family", "font.serif", "font.sans-serif", "font.monospace", "font.cursive", "font.fantasy")
# These shape the file and not the picture, so they hold when the user saves a figure.
SAVING = ("savefig.", "svg.", "pgf.", "pdf.fonttype", "ps.fonttype")


@contextmanager
def own_style(*kept: str) -> Iterator[None]:
    """Matplotlib's defaults, but for the fonts and the settings whose names start with one of `kept`."""
    users = {name: matplotlib.rcParams[name] for name in matplotlib.rcParams if name.startswith((*FONTS, *kept))}
    with style.context("default"), matplotlib.rc_context(users):
        yield


class Page(Figure):
    """Matplotlib makes ticks, and reads many settings, only as it renders, so the style must hold then too."""

    inputs: Inputs

    def draw(self, renderer: RendererBase) -> None:
        with own_style(*SAVING):
            super().draw(renderer)

    def get_tightbbox(self, *arguments: Any, **options: Any) -> Bbox:
        with own_style(*SAVING):
            return super().get_tightbbox(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Jupyter knows how to show a plain figure only once pyplot has drawn something."""
        image = BytesIO()
        with own_style():
            self.savefig(image, format="png", dpi=110)
        return image.getvalue(), {"width": round(72 * self.get_figwidth())}

    def savefig(self, fname: Any, **options: Any) -> None:
        if isinstance(fname, str | PathLike):
            self.inputs.protect(Path(fname))
        with own_style(*SAVING):
            super().savefig(fname, **options)
