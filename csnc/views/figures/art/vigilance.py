"""The vigilance view: how many clusters the same rows make as the vigilance rises."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from csnc.art.art1 import ART1
from csnc.art.estimator import Estimator
from csnc.art.vigilance import Sweep
from csnc.base.diagnostics import plural
from csnc.views.figures.art.slide import Slide
from csnc.views.figures.style import INHIBIT, MUTED, PALE, STRONG, SUPPORT
from csnc.views.text.clusters import at_vigilance, learns_slowly

ART2_TICKS = (0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999, 0.9999)
LEAST_ROOM = 1e-5  # Below a vigilance of 1, which would lie at infinity on ART2's scale.


def draw_vigilance(slide: Slide, model: Estimator, found: Sweep, rows: int) -> Figure:
    caption = f"{type(model).__name__}{', learning slowly,' if learns_slowly(model) else ''} on "
    caption += plural(rows, "row") if found.rows == rows else f"a sample of {found.rows:,} of {rows:,} rows"
    if model.max_clusters is not None:
        caption += f", with {plural(model.max_clusters, 'unit')}"
    axes, places = slide.open_plot(caption), np.array(found.vigilances)
    own = found.vigilances.index(model.vigilance)
    if isinstance(model, ART1):
        axes.set_xlim(0, 1.02)
    else:  # All that matters happens just below 1.
        places, ticks = (-np.log10(np.maximum(1 - np.array(each), LEAST_ROOM)) for each in (places, ART2_TICKS))
        axes.set_xticks(ticks, list(map(str, ART2_TICKS)))
        axes.set_xlim(places[0] - 0.05, places[-1] + 0.05)
    axes.plot(places, found.clusters, "o-", color=SUPPORT, linewidth=2.2, markersize=4, label="clusters")
    if any(found.outliers):
        axes.plot(places, found.outliers, "s--", color=INHIBIT, markersize=4, label="outliers: rows that no unit takes")
    label = f"{plural(found.clusters[own], 'cluster')} {at_vigilance(model.vigilance)}"
    axes.vlines(places[own], 0, found.clusters[own], color=MUTED, linestyle=":", linewidth=1)
    axes.plot(places[own], found.clusters[own], "o", color=STRONG[1], markersize=12, label=label)
    axes.set(xlabel="vigilance", ylabel="clusters and outliers" if any(found.outliers) else "clusters")
    headroom = 1.4 if any(found.outliers) else 1.27  # For the legend.
    axes.set_ylim(0, headroom * max(*found.clusters, *found.outliers))
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y", color=PALE)
    axes.legend(loc="upper left", frameon=False, fontsize=axes.xaxis.label.get_fontsize())
    return slide.figure
