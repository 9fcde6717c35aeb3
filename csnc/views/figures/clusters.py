"""The clusters view: solutions against hypotheses, sorted by family, each family under its prototype."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from csnc.analysis.families import Families
from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import plural
from csnc.views.figures.canvas import AS_TYPED, add_axes, add_legend, new_page, notice, write
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import FILLS, INK, MUTED, PALE, STRONG, shorten
from csnc.views.text.clusters import at_vigilance
from csnc.views.text.terms import merit_number

MOST_FAMILIES, MOST_ROWS = 10, 160  # A colour for each family, and a few pixels for each row.
MOST_NAMED, MOST_COLUMNS = 80, 1200  # Room for a label each, and for a pixel each.
LEFT, PROTOTYPE, GAP = 2.3, 0.2, 0.16  # Inches: the labels, a prototype's row, and between families.


def draw_clusters(families: Families) -> Figure:
    network, shown = families.network, list(families)[:MOST_FAMILIES]
    caption = f"{plural(sum(len(family.members) for family in families), 'solution')} in "
    caption += f"{plural(len(families), 'family', 'families')} {at_vigilance(families.vigilance)}"
    if len(shown) < len(families):
        caption += f"; the best {len(shown)} families"
    if families.interchangeable:
        caption += "; interchangeable values are renamed to match"
    if not shown or not families.feature_names:
        return notice(network, caption, "There are no hypotheses." if shown else "No valid state was found.")
    blocks = [np.array([families.features[i] for i in family.members[: MOST_ROWS // len(shown)]]) for family in shown]
    prototypes = np.array([families.features[family.members].all(axis=0) for family in shown])
    units = _columns(blocks, prototypes)
    if len(units) < (count := len(families.feature_names)):
        caption += f"; {len(units):,} of {count:,} {'hypotheses' if count == network.hypotheses else 'features'}"

    width = float(np.clip(0.32 * len(units), 3.5, 10.5))
    ticks = range(0, len(units), 1 if len(units) <= MOST_NAMED else -(-len(units) // 50))
    names, font = [shorten(families.feature_names[units[tick]], 26) for tick in ticks], min(9, 58 * width / len(ticks))
    row = min(0.26, 4.5 / sum(map(len, blocks)))
    heights = [max(row * len(block), 0.36) for block in blocks]
    bottom = max(text_width(name, font) for name in names) + 0.65
    top = bottom + sum(heights) + len(shown) * (PROTOTYPE + 0.04 + GAP) - GAP
    figure = new_page(network, caption, LEFT + width + 0.4, top + 0.1)

    for position, (family, block, height) in enumerate(zip(shown, blocks, heights, strict=True)):
        for cells, depth, palette in ((prototypes[position][None], PROTOTYPE, STRONG), (block, height, FILLS)):
            axes = add_axes(figure, LEFT, top - depth, width, depth, xticks=[], yticks=[])
            colours = np.array([(1, 1, 1), to_rgb(palette[position % len(palette)])])
            axes.imshow(colours[cells[:, units].astype(int)], aspect="auto", interpolation="nearest")
            if len(units) <= MOST_NAMED:
                axes.vlines(np.arange(len(units) - 1) + 0.5, -0.5, len(cells) - 0.5, color=PALE, linewidth=0.6)
            if depth / len(cells) > 0.08:
                axes.hlines(np.arange(len(cells) - 1) + 0.5, -0.5, len(units) - 0.5, color=PALE, linewidth=0.6)
            size = plural(len(family.members), "solution")
            if len(block) < len(family.members):
                size += f" ({len(block)} drawn)"
            facts = f"{size}\n{plural(family.count, 'run')}, best {merit_number(network, family.best.goodness)}"
            beside = {"transform": axes.transAxes, "ha": "right"}
            if cells is block:
                write(axes, -0.1 / width, 1, facts, 9, va="top", color=MUTED, **beside)
            else:
                write(axes, -0.1 / width, 0.5, f"Family {position + 1}", 10, weight="bold", **beside)
            top -= depth + (GAP if cells is block else 0.04)
    axes.set_xticks(ticks, names, rotation=90, fontsize=font, color=INK, **AS_TYPED)
    keys = (STRONG[0], "prototype: true in all of a family"), (FILLS[0], "true in a solution")
    add_legend(figure, [(Patch(facecolor=colour), label) for colour, label in keys])
    return figure


def _columns(blocks: Sequence[Bools], prototypes: Bools) -> Ints:
    """All the hypotheses if they are few. Otherwise those that are ever true, under the first family that has them."""
    states = np.concatenate(blocks)
    if states.shape[1] <= (MOST_COLUMNS if len(states) == 1 else MOST_NAMED) or not states.any():
        return np.arange(min(states.shape[1], MOST_COLUMNS))
    shares = np.array([block.mean(axis=0) for block in blocks])
    units = np.flatnonzero(states.any(axis=0))
    telling = prototypes.any(axis=0) + shares.std(axis=0) + states.std(axis=0) - states.all(axis=0)
    units = np.sort(units[np.argsort(-telling[units], kind="stable")[:MOST_COLUMNS]])
    shares = shares[:, units]
    return units[np.lexsort([-shares.max(axis=0), shares.argmax(axis=0), ~prototypes[:, units].all(axis=0)])]
