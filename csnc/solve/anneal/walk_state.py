"""What the walk's kernels read and write. structure.py explains groups, options and conflicts."""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats

U, ONE = np.uint32, np.uint32(1)  # Indices are unsigned, since numba tests a signed one on every use.
ABSENT = -1
MOVES = SHIFT, SWAP, REVERSAL, ROTATION, REPAIR = range(5)

RULE = np.dtype([("total", "i8"), ("low", "i8"), ("high", "i8"), ("soft_weight", "f8"), ("hard_weight", "f8")])
COUNTERS = np.dtype(
    [
        *((name, "f8") for name in ("temperature", "penalty_scale", "swap_share", "recent_rate")),
        *((name, "f8") for name in ("goodness", "best_goodness")),
        *((name, "i8") for name in ("broken", "weighted", "changed")),  # How much of each of those lists is in use.
        *((name, "i8") for name in ("fewest_broken", "rounds", "cursor", "is_stuck")),
        *((name, "i8") for name in ("repairing", "tries")),  # A repair's constraint, and how many options it tried.
        *((name, "i8") for name in ("neutral", "downhill")),  # This round's proposals that left the violation alone.
        *((name, "u8") for name in ("seed", "bits")),
    ]
)


class Sparse(NamedTuple):
    starts: Array
    columns: Array
    values: Array


class SearchSpace(NamedTuple):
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
    scans: bool  # Whether a shift may look along its group for an option that the weights and conflicts allow.
    exponentials: Floats  # Evenly spaced quantiles, to draw from in place of taking a logarithm.


class Walker(NamedTuple):
    counters: Array
    chosen: Array
    on: Bools
    field: Floats  # Each option's bias, plus its weights to the chosen options.
    conflict_field: Floats  # The weights of each option's conflicts with the chosen options.
    rules: Array
    constraint_weights: Array  # 1 at rest.
    weighted: Array  # The constraints whose weights are more.
    broken: Array
    place: Array  # Where each constraint is in `broken`.
    best: Array
    changed: Array  # The groups that may differ from `best`.
    is_changed: Bools
    move: Array  # The options proposed, each of another group.
    undo: Array  # The options that they replace.
    accepted: Array  # This round's moves of each kind.


class WalkSchedule(NamedTuple):
    """How one run sets its temperature and its penalties. The first five are a `Variant`, fitted to the problem."""

    least_scale: tuple[float, float]
    repair_share: float
    weight_growth: float
    weight_decay: float
    downhill_rate: tuple[float, float]  # Here a share of the neutral proposals.
    response: float  # How quickly the temperature follows that rate.
    temperatures: tuple[float, float]  # The range allowed, as are the next two. It is a point if nothing is soft.
    penalty_scales: tuple[float, float]
    swap_shares: tuple[float, float]
    goal: float
