"""Tells a run that goes round and round from one that is merely slow, by making more cycles on a copy."""

import numpy as np

from csnc.base.arrays import Ints
from csnc.solve.settle.engine import Engine, Runs
from csnc.solve.settle.rules import DEFAULT_TOLERANCE

LONGEST_PERIOD = 200
SHORTEST_LOOK = 4  # Cycles, however large the network: updating all at once gives a period of 2.
WORK = 1e8  # For each block: about a tenth of a second.
RETURN = 0.1  # A run is back when it is within this share of the furthest that it went. Periods need not be whole.


def periods(engine: Engine, runs: Runs) -> Ints:
    """For each run, the cycles that it takes to come back to where it is, or 0. A rule with chance has no period."""
    found, rows = np.zeros(len(runs.levels), np.int64), np.flatnonzero(~runs.settled)
    if engine.has_chance or not len(rows):
        return found
    trial, rule = runs.trial(rows), engine.rule._replace(stops=False)
    origin, distances = trial.levels.copy(), [np.zeros(len(rows))]
    furthest, is_open = distances[0], np.ones(len(rows), bool)
    for cycle in range(int(np.clip(WORK / (engine.work * len(rows)), SHORTEST_LOOK, LONGEST_PERIOD + 1))):
        engine.update(trial, rule, 1)
        distances.append(np.abs(trial.levels - origin).max(axis=1, initial=0))
        is_back = (distances[-2] <= np.minimum(RETURN * furthest, distances[-1])) & (furthest > DEFAULT_TOLERANCE)
        found[rows[is_open & is_back]] = cycle
        furthest, is_open = np.maximum(furthest, distances[-1]), is_open & ~is_back
        if not is_open.any():
            break
    return found
