"""Begins a move, and ends it by keeping it or by taking it back."""

from csnc.base.jit import inlined, subroutine
from csnc.solve.anneal.circuit.score import mark, pair_field
from csnc.solve.anneal.circuit.state import HARD, SOFT, Walker

SHRINKAGE = 1e4  # A running sum that has fallen so far from its peak is mostly the rounding of larger numbers.
ROUNDED = 2.0**50  # Below this, sums of whole numbers are exact.


@inlined
def open_move(walker: Walker) -> None:
    counters = walker.counters[0]
    counters.stamp += 1
    counters.touched = counters.moved = counters.fresh = 0
    counters.gain = counters.violation = 0.0


@subroutine
def accept(walker: Walker) -> None:
    """The best state breaks the fewest rules, and then gains most."""
    counters = walker.counters[0]
    counters.goodness += counters.gain
    counters.peak = max(counters.peak, abs(counters.goodness))
    if counters.peak > max(ROUNDED, SHRINKAGE * abs(counters.goodness)):
        recount(walker)
    for position in range(counters.moved):
        index = walker.moved[position]
        if not walker.slots[index].is_changed:
            walker.slots[index].is_changed, walker.changed[counters.changed] = True, index
            counters.changed += 1
    if counters.broken < counters.fewest_broken or (
        counters.broken == counters.fewest_broken and counters.goodness > counters.best_goodness
    ):
        counters.fewest_broken, counters.best_goodness = counters.broken, counters.goodness
        for position in range(counters.changed):
            slot = walker.slots[walker.changed[position]]
            slot.best, slot.is_changed = slot.setting, False
        counters.changed = 0


@inlined
def reject(walker: Walker) -> None:
    counters = walker.counters[0]
    for position in range(counters.touched):
        node = walker.nodes[walker.touched[position]]
        node.total, node.value, node.miss = node.old_total, node.old_value, node.old_miss
        if node.operation == HARD:
            mark(walker, walker.touched[position])
    for position in range(counters.moved):
        slot = walker.slots[walker.moved[position]]
        slot.setting = slot.old_setting


@subroutine
def recount(walker: Walker) -> None:
    counters, goodness = walker.counters[0], 0.0
    for index in range(len(walker.nodes)):
        node = walker.nodes[index]
        if node.operation == SOFT:
            goodness += node.gain * node.value * node.value
        else:
            goodness += node.value * (node.gain + pair_field(walker, node) / 2)
    counters.goodness, counters.peak = goodness, abs(goodness)
