"""What the walk kernel reads and writes. numba keys its cache on these types, so they may live apart from it."""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats

RULE = np.dtype([("total", "i8"), ("low", "i8"), ("high", "i8"), ("weight", "f8"), ("hardness", "f8")], align=True)
GAUGES = np.dtype(
    [
        *((name, "f8") for name in ("temperature", "price", "markup", "goodness", "best", "swap_share", "usual")),
        *((name, "i8") for name in ("broken", "fewest", "strained", "changed", "cursor", "steps", "stuck")),
        ("seed", "u8"),
    ],
    align=True,
)


class Sparse(NamedTuple):
    starts: Array
    columns: Array
    values: Array


class Model(NamedTuple):
    """Constraints are numbered: a conflict by the first of its two entries, and the rules after all of those."""

    starts: Array
    groups: Array
    labels: Array
    biases: Floats
    weights: Sparse
    dense: Floats  # The weights again, if they are dense enough to be worth it, or else empty.
    conflicts: Sparse  # Each is listed from both ends. Values give the entry at the other end.
    uses: Sparse  # For each option, its rules and its factors in them.
    members: Sparse  # For each rule, its options and their factors.
    visits: Array  # Groups, each as often as it has alternatives.
    sequence: Array
    ring: bool
    scans: bool  # Whether a shift may look along its group for an option that the field and the clash allow.
    noise: Floats


class Walker(NamedTuple):
    gauges: Array
    chosen: Array
    on: Bools
    field: Floats  # Each option's bias, plus its weights to the chosen options.
    clash: Floats  # The strain of each option's conflicts with the chosen options.
    rules: Array
    strain: Array  # Each constraint's own multiple of the price: 1 at rest.
    strained: Array
    broken: Array
    place: Array  # Where each constraint is in `broken`.
    best: Array
    changed: Array  # The groups that may differ from `best`.
    is_changed: Bools
    move: Array
    undo: Array


class Climate(NamedTuple):
    """How one run sets its temperature and its prices. A pair is a value at the start, and at the end."""

    activity: tuple[float, float]  # The share of rule-neutral proposals that should go downhill.
    temperatures: tuple[float, float]  # The range allowed. It is a point if nothing is soft.
    gain: float  # How quickly the temperature follows the activity.
    stiffness: tuple[float, float]  # The least price, in temperatures.
    prices: tuple[float, float]  # The range allowed.
    swaps: tuple[float, float]  # The range of the share of moves that are swaps.
    focus: float  # The share of proposals that try to mend a broken constraint.
    bump: float  # How much its strain grows when all its repairs have failed.
    decay: float
    goal: float
