"""Takes a fit back to the moment when one row was presented."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from csnc.art.estimator import Estimator
from csnc.art.trace import SearchStep
from csnc.base.arrays import Array, Floats

MOST_LOOKED_AT = 1000  # Presentations, in the look for a search that is worth showing.
ENOUGH_TRIALS = 4  # Three resets and a resonance show all that a search does.


class Moment(NamedTuple):
    """A search, and the top-down weights as they were before it, with an uncommitted unit's last."""

    step: SearchStep
    top_down: Floats


def next_moment(model: Estimator, pattern: Array) -> Moment:
    return Moment(model.search(pattern), model.unit_weights(1)[0])


def moment_of(model: Estimator, rows: Array, row: int, epoch: int) -> Moment:
    """The presentation of that row in that epoch of `model.fit(rows)`."""
    order = model.order_of(len(rows))
    before = order[: int(np.argmax(order == row))]
    moment = next_moment(_after_epochs(model, rows, epoch - 1).partial_fit(rows[before]), rows[row])
    return moment._replace(step=replace(moment.step, epoch=epoch, row=row))


def longest_search(model: Estimator, rows: Array, epochs: range) -> tuple[int, int]:
    """The row and the epoch of the first search that has the most resets, or enough of them."""
    order, pupil = model.order_of(len(rows)).tolist(), _after_epochs(model, rows, epochs[0] - 1)
    presentations = ((row, epoch) for epoch in epochs for row in order)
    best, most = (order[0], epochs[0]), 0
    for _, (row, epoch) in zip(range(MOST_LOOKED_AT), presentations, strict=False):
        step = pupil.search(rows[row])
        if step.pattern.any() and len(step.trials) > most:
            best, most = (row, epoch), len(step.trials)
        if most >= ENOUGH_TRIALS:
            break
        pupil.partial_fit(rows[row : row + 1])
    return best


def _after_epochs(model: Estimator, rows: Array, epochs: int) -> Estimator:
    """A new model that has had those epochs, and will take further rows in the order given."""
    pupil, ordered = replace(model, shuffle_seed=None).partial_fit(rows[:0]), rows[model.order_of(len(rows))]
    for _ in range(epochs):
        pupil.partial_fit(ordered)
    return pupil
