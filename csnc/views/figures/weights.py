"""The weights view: a Hinton diagram, or a heat map when there are many units, in blocks by family."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import FuncNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.sparse import csr_array

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import plural
from csnc.model.network import Network
from csnc.views.figures.canvas import AS_TYPED, add_axes, add_legend, new_page, notice, write
from csnc.views.figures.scene import text_width
from csnc.views.figures.style import FAINT, INHIBIT, INK, MUTED, SUPPORT, shorten

MOST_SQUARES = 80  # Units. With more, the squares are too small to compare by area.
MOST_PIXELS = 800  # Cells along a side, so that each has at least a pixel.
MOST_TICKS = 30  # More labels would crowd each other.
SQUARE = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) / 2
SIGNED = LinearSegmentedColormap.from_list("signed", ["#6e1a0a", INHIBIT, "#ffffff", SUPPORT, "#0b3255"])


def draw_weights(network: Network, units: Sequence[str], weights: csr_array, biases: Floats) -> Figure:
    count = len(units)
    caption = f"{plural(weights.nnz // 2, 'weight')} among {plural(count, 'unit')}"
    if not count:
        return notice(network, caption, "There are no hypotheses.")
    if network.has_one_way:
        caption = f"weights among {plural(count, 'unit')}, each from its column to its row"
    is_small, block = count <= MOST_SQUARES, -(-count // MOST_PIXELS)
    row = _row_length(network)
    block = row if 1 < block <= row <= 10 * block else block  # Blocks that cut across rows would show only stripes.
    if block > 1:
        caption += f"; a cell is the mean weight in a block of {block} by {block}"
    side = float(np.clip(0.3 * count, 2.4, max(6, 0.14 * count))) if is_small else 8.0
    ticks = range(0, count, 1 if is_small else row * -(-count // (row * MOST_TICKS)))
    names, font = [shorten(units[tick], 26) for tick in ticks], min(9, 58 * side / len(ticks))
    margin = max(text_width(name, font) for name in names) + 0.3
    left, bottom = max(margin, (6.5 - side) / 2), margin + (0.4 if is_small else 0)
    figure = new_page(network, caption, left + side + (1.3 if is_small else 2.0), bottom + side + 0.45)
    limits = {"ylim": (count - 0.5, -0.5)}
    axes = add_axes(figure, left, bottom, side, side, xlim=(-0.5, count - 0.5), **limits)
    strip = add_axes(figure, left + side + 0.2, bottom, min(side / count, 0.6) if is_small else 0.25, side, **limits)
    axes.set_xticks(ticks, names, rotation=90, fontsize=font, **AS_TYPED)
    axes.set_yticks(ticks, names, fontsize=font, **AS_TYPED)
    strip.set(xlim=(-0.5, 0.5), xticks=[], yticks=[])
    strip.set_title("bias", fontsize=9, color=INK)
    if is_small:
        add_legend(figure, _hinton(axes, strip, weights.toarray(), biases))
    else:
        scale = add_axes(figure, left + side + 0.85, bottom + side / 4, 0.18, side / 2)
        _heat_map(axes, strip, scale, weights, biases, block)
    _mark_families(axes, network, count, side)
    return figure


def _row_length(network: Network) -> int:
    """How many hypotheses of the largest family share a first index."""
    largest = max(network.families, key=lambda family: family.size)
    return largest.size // largest.shape[0] if largest.size and largest.axes and largest.shape[0] > 3 else 1


def _hinton(axes: Axes, strip: Axes, weights: Floats, biases: Floats) -> list[tuple[Artist, str]]:
    """A square's area is its weight's size. Hollow squares are negative, so the sign survives a grey print."""
    largest, entries = max(np.abs(weights).max(), np.abs(biases).max()), list[tuple[Artist, str]]()
    for sign, name, face, edge in ((1, "positive", SUPPORT, SUPPORT), (-1, "negative", "#fdf0ec", INHIBIT)):
        for target, values in ((axes, sign * weights), (strip, sign * biases[:, None])):
            rows, columns = np.nonzero(values > 0)
            sides = 0.8 * np.sqrt(values[rows, columns] / largest)
            squares = np.column_stack([columns, rows])[:, None] + sides[:, None, None] * SQUARE
            target.add_collection(
                PolyCollection(list(squares), facecolors=face, edgecolors=edge, linewidths=0.9), False
            )
        if (most := max((sign * weights).max(), (sign * biases).max())) > 0:
            entries.append((Patch(facecolor=face, edgecolor=edge), f"{name}, by area, up to {most:.4g}"))
    return entries


def _means(keys: Ints, values: Floats, length: int) -> Floats:
    return np.asarray(np.bincount(keys, values, length) / np.maximum(np.bincount(keys, minlength=length), 1))


def _block_means(weights: csr_array, block: int) -> Floats:
    """The mean of the weights that each block has, a strip at a time to save memory."""
    starts = [*weights.indptr[:-1:block], weights.nnz]
    strips = (slice(start, stop) for start, stop in pairwise(starts))
    return np.array([_means(weights.indices[s] // block, weights.data[s], len(starts) - 1) for s in strips])


def _heat_map(axes: Axes, strip: Axes, scale: Axes, weights: csr_array, biases: Floats, block: int) -> None:
    means, bias_means = _block_means(weights, block), _means(np.arange(len(biases)) // block, biases, 0)
    sizes = np.abs(np.concatenate([means.ravel(), bias_means]))
    sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
    # Penalties dwarf the soft weights, so the shades follow the quantiles of the sizes.
    knots = np.unique(np.quantile(sizes, [0, 0.25, 0.5, 0.75, 0.97, 1], method="nearest"))
    shades = np.linspace(1, 0.2 if len(knots) > 2 else 0.5, len(knots))[::-1]
    knots, shades = (np.concatenate([-side[::-1], [0], side]) for side in (knots, shades))
    ways = (lambda value: np.interp(value, knots, shades), lambda shade: np.interp(shade, shades, knots))
    norm = FuncNorm(ways, knots[0], knots[-1])
    end = len(means) * block - 0.5
    for target, values, right in ((strip, bias_means[:, None], 0.5), (axes, means, end)):
        image = target.imshow(
            values, SIGNED, norm, aspect="auto", interpolation="nearest", extent=(-0.5, right, end, -0.5)
        )
    bar = axes.figure.colorbar(image, cax=scale, ticks=knots, format="%.4g")
    bar.minorticks_off()


def _mark_families(axes: Axes, network: Network, count: int, side: float) -> None:
    """Single hypotheses that are declared together make one block."""
    blocks: list[tuple[str, int]] = []
    for family in network.families:
        name = family.name if family.axes else ""
        if family.size and not family.is_hidden and (name or not blocks or blocks[-1][0]):
            blocks.append((name, family.first))
    if count > network.visible:
        blocks.append(("hidden", network.visible))
    for (name, start), stop in zip(blocks, [*(start for _, start in blocks[1:]), count], strict=True):
        room, name = side * (stop - start) / count, shorten(name, 20)
        if start and room > 0.1:
            axes.axhline(start - 0.5, color=FAINT, linewidth=0.7)
            axes.axvline(start - 0.5, color=FAINT, linewidth=0.7)
        if room > 0.2:
            slant = {} if text_width(name, 9) < room else {"rotation": 35, "ha": "left", "rotation_mode": "anchor"}
            y = -0.5 - 0.05 * count / side
            write(axes, (start + stop - 1) / 2, y, name, 9, va="bottom", color=MUTED, weight="bold", **slant)
