"""What the circuit's kernels read and write.

A node is a variable or a rule. A slot is one thing to choose: an option from a group, or the value of an integer.
"""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import inlined
from csnc.solve.anneal.tuning import CircuitVariant
from csnc.solve.splitmix import next_bits

# numba compiles a function afresh for each width of number that it is given, and for each plain constant.
wide: Any = np.int64
ABSENT: Any = wide(-1)
YES: Any = np.True_
NO: Any = np.False_

INPUT, SUM, TEST, PARITY, MAX, PRODUCT, HARD, SOFT = range(8)
MOVES = SHIFT, FILL, SWAP, STEP, JUMP, TRANSFER, MEND, IMPROVE = range(8)
STYLES = PLAIN, PUSH, PULL = range(3)  # What follows a move: nothing, repairs, or repairs and then slides.


def _record(**fields: str) -> np.dtype[Any]:
    return np.dtype([(name, kind) for kind, names in fields.items() for name in names.split()], align=True)


# A rule's `value` is its distance from the range `low` to `high`, and `miss` grades that for a hard one.
# `gain` is a variable's bias, or minus a soft rule's weight. `unit` is one over the mean size of its factors.
# A node's `stamp` is the last move to touch it, and the `old` fields are what that move found there.
NODE = _record(
    u1="operation is_queued is_graded reads_integers",
    i4="level next place slot option lean",
    i8="stamp total value old_total old_value low high",
    u4="first_reader end_reader first_item end_item first_pair end_pair",
    f8="gain miss old_miss weight unit",
)
EDGE = _record(u4="node", i8="factor")  # Into a max or a product, a factor of -1 stands for `not`.
PAIR = _record(u4="node", f8="weight")
OPTION = _record(i4="node label")
# An integer has a `node`, and a group has options. `direction` is the way that the current move has pushed it.
SLOT = _record(i8="setting old_setting best stamp", i4="node first end direction", u1="is_changed is_waiting")
LINE = _record(i4="first end next")  # A group's line along one axis, as a range of `members`, and its next in that.
ARM = _record(i8="move style", f8="share credit")
COUNTERS = _record(
    f8="temperature penalty_scale goodness peak best_goodness gain violation",
    i8="stamp work rounds groups style fewest_broken queued lowest",
    u8="seed",
    i4="broken touched moved changed fresh first_waiting waiting",  # How much of each of those lists is in use.
)


class Walker(NamedTuple):
    """The fields up to `terms` never change, and runs share them."""

    items: Array
    readers: Array
    pairs: Array
    options: Array
    lines: Array  # A row for each axis, and a column for each group.
    members: Ints
    terms: Ints  # The nodes that have a gain.
    counters: Array
    nodes: Array
    slots: Array  # The groups, and then the integers.
    heads: Ints  # For each level, the first of the nodes that wait to be computed.
    broken: Ints
    touched: Ints  # The nodes that the current move has touched.
    moved: Ints  # The slots that it has changed.
    fresh: Ints  # The rules that it has broken, in order.
    waiting: Ints  # A ring of the integers that it may have given room to slide.
    changed: Ints  # The slots that may differ from their best.


class Schedule(NamedTuple):
    arms: Array  # Each pairs a move with a style, and has a share of the work.
    losses: Floats  # The recent work on moves that lost about each power of two times `least_loss`.
    least_loss: float
    variant: CircuitVariant
    goal: float


@inlined
def below(counters: Any, limit: Any) -> Any:
    """A random whole number from 0 up to the limit."""
    counters.seed, bits = next_bits(counters.seed)
    return wide(wide(bits >> np.uint64(11)) * 2.0**-53 * limit)
