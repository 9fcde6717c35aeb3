"""Mean-field sweeps of a dense graph, with couplings and levels rounded to bytes.

The inputs of a panel of eight spins are summed at once, so that each level is loaded once for all of them.
Couplings within a panel are left to sparse rows, so that spins still move in turn, which a penalty's couplings need.
So are outliers, beside which the rest would round to nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal import tuning
from csnc.solve.anneal.simd import converted, load, shifted, spread, store
from csnc.solve.anneal.spins.byte_products import LARGEST_LEVEL, LARGEST_WEIGHT, QUADS, add_products
from csnc.solve.anneal.spins.graph import RowSums, SpinGraph
from csnc.solve.anneal.spins.mean_field_kernel import LANES, ONE, Rows, Swarm, U, moment_of, move
from csnc.solve.anneal.tuning import Motion

PANEL, STRIP = U(8), U(4 * QUADS)  # Spins that receive together, and that send together.
MIDDLE = LARGEST_LEVEL // 2  # The byte for a level of 0.


class Panels(NamedTuple):
    """`words` are by panel, strip and receiver. An input is `factors` times the sum of the products less `zeros`."""

    words: Array
    factors: Array
    zeros: Array


def split_off_panels(graph: SpinGraph, sums: RowSums, scales: Floats) -> tuple[Panels, SpinGraph]:
    """Also the graph of what is left to the rows, with idle spins that fill the last strip."""
    size = graph.size + -graph.size % int(STRIP)
    limits = np.minimum(sums.largest, tuning.OUTLIER * sums.sizes / np.maximum(np.diff(graph.starts), 1)) + 1e-300
    panels = Panels(np.zeros(size * size // 4, np.int32), np.zeros(size, np.float32), np.zeros(size, np.int32))
    panels.factors[: graph.size] = limits / scales / (LARGEST_WEIGHT * MIDDLE)
    rest = SpinGraph.with_room(size, len(graph.columns) // tuning.OUTLIER + int(PANEL) * size)
    _fill(graph, limits, panels.words.view(np.int8), panels.zeros, rest)
    rest.starts[graph.size :] = rest.starts[graph.size]
    return panels, rest.trimmed()


@kernel
def _fill(graph: SpinGraph, limits: Floats, weights: Array, zeros: Array, rest: SpinGraph) -> None:
    end = 0
    for spin in range(U(len(limits))):
        limit, factor, total = limits[spin], LARGEST_WEIGHT / limits[spin], 0
        first = spin // PANEL * PANEL * U(len(zeros)) + spin % PANEL * STRIP
        for entry in range(graph.starts[spin], graph.starts[spin + ONE]):
            sender, coupling = U(graph.columns[entry]), graph.couplings[entry]
            if abs(coupling) > limit or sender // PANEL == spin // PANEL:
                rest.columns[end], rest.couplings[end], end = sender, coupling, end + 1
            else:
                whole = int(np.rint(coupling * factor))
                weights[first + sender // STRIP * STRIP * PANEL + sender % STRIP], total = whole, total + whole
        rest.starts[spin + ONE], zeros[spin] = end, MIDDLE * total


@kernel
def relax_panels(
    panels: Panels, rows: Rows, swarm: Swarm, packed: Array, motion: Motion, sweeps: int, begin: float, end: float
) -> None:
    """As `relax`. `packed` is room for the levels as bytes, and then for the sums of one panel."""
    size, stride = U(len(rows.steps)), (end - begin) / sweeps
    sums = packed[size * U(4) :]
    for quad in range(size // U(4)):
        _pack(swarm.levels, quad, packed)
    for sweep in range(sweeps):
        moment = moment_of(swarm, motion, begin + stride * sweep, stride)
        for first in range(U(0), size, PANEL):
            _sum_panel(panels.words, first * size // U(4), size // STRIP, packed, sums)
            for spin in range(first, first + PANEL):
                whole = load(sums, spin % PANEL * LANES) - spread(panels.zeros[spin], sums)
                move(rows, swarm, moment, spin, converted(whole) * spread(panels.factors[spin], swarm.levels))
            for quad in range(first // U(4), (first + PANEL) // U(4)):
                _pack(swarm.levels, quad, packed)


@inlined
def _pack(levels: Array, quad: Any, packed: Array) -> None:
    word, reach, middle = spread(0, packed), spread(MIDDLE, levels), spread(MIDDLE + 0.5, levels)
    for byte in range(U(4)):
        level = load(levels, (quad * U(4) + byte) * LANES)
        word = word + shifted(converted(level * reach + middle), byte * U(8))
    store(packed, quad * LANES, word)


@inlined
def _sum_panel(words: Array, at: Any, strips: Any, packed: Array, sums: Array) -> None:
    """The sums are named, so that they stay in registers."""
    a = b = c = d = e = f = g = h = spread(0, packed)
    for strip in range(strips):
        x = strip * U(QUADS) * LANES
        sent = load(packed, x), load(packed, x + LANES), load(packed, x + U(32)), load(packed, x + U(48))
        a, b = add_products(a, sent, words, at), add_products(b, sent, words, at + U(QUADS))
        c, d = add_products(c, sent, words, at + U(2 * QUADS)), add_products(d, sent, words, at + U(3 * QUADS))
        e, f = add_products(e, sent, words, at + U(4 * QUADS)), add_products(f, sent, words, at + U(5 * QUADS))
        g, h = add_products(g, sent, words, at + U(6 * QUADS)), add_products(h, sent, words, at + U(7 * QUADS))
        at += PANEL * U(QUADS)
    for row, total in enumerate((a, b, c, d, e, f, g, h)):
        store(sums, U(row) * LANES, total)
