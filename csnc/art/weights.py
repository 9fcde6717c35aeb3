"""The constants and the weights that each layer hands to its kernel."""

from typing import NamedTuple

from csnc.base.arrays import Array, Floats, Ints


class BinaryRule(NamedTuple):
    """The initial weight is a fraction, so that an exact tie with the uncommitted unit stays one."""

    gain: float
    numerator: float
    denominator: float
    time: float
    fast_commit: bool


class BinaryWeights(NamedTuple):
    """`prototypes[word, cluster]` has a bit for each top-down weight above one half, and `sizes` counts them.

    They determine all the weights under fast learning, so `top_down` and `bottom_up` then have no columns.
    """

    prototypes: Array
    sizes: Ints
    top_down: Floats
    bottom_up: Floats


class GradedRule(NamedTuple):
    a: float
    b: float
    c: float
    d: float
    e: float
    theta: float
    rate: float
    updates: int
    start: float


class GradedWeights(NamedTuple):
    top_down: Floats
    bottom_up: Floats
