"""Each step takes the best of the moves that would mend a few broken rows, even if that makes things worse.

When none gains, every broken row gains weight. Weights never fall, which is what gets it through tight timetables
that annealing cannot. Once a state is valid, the objective is one more row, which asks for better.
"""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.splitmix import next_bits

NONE = -1
COUNTERS = np.dtype(
    [(name, "i8") for name in ("step", "broken", "fewest", "objective", "best", "variable", "change", "work")]
    + [("seed", "u8"), ("score", "f8"), ("objective_weight", "f8")]
)
LEAST_TENURE, TENURE_SPREAD = 2, 3  # Steps for which a variable that has moved stays. Longer ones did no better.


class Sparse(NamedTuple):
    starts: Ints
    places: Ints
    factors: Ints


class Landscape(NamedTuple):
    """The objective is the last of the `rows`, and in none of the `columns`. `steps` are what weights rise by."""

    rows: Sparse
    columns: Sparse
    low: Ints
    high: Ints
    steps: Floats
    lowest: Ints
    highest: Ints
    gains: Ints


class Climber(NamedTuple):
    """`places` has each row's place among the `broken`. `best` has the fewest of those, and then the most objective."""

    counters: Array
    values: Ints
    best: Ints
    totals: Ints
    weights: Floats
    tabu: Ints
    broken: Ints
    places: Ints


class Style(NamedTuple):
    """How many rows a step looks at, and moves in each. The objective's first weight, and the share of a rise that it
    gets while any row is broken, are in its own steps."""

    rows: int
    moves: int
    first_weight: float
    greed: float


@kernel
def climb(land: Landscape, climber: Climber, style: Style, work: int) -> bool:
    """Goes on for so many visits to a factor. Says whether there is any point in going on."""
    counters, objective = climber.counters[0], len(land.low)
    has_objective = land.rows.starts[objective] < land.rows.starts[objective + 1]
    counters.work = 0
    while counters.work < work:
        is_record = counters.broken == 0 and counters.objective > counters.best
        if is_record or counters.broken < counters.fewest:
            counters.fewest, counters.work = counters.broken, counters.work + len(climber.values) // 8
            counters.best = counters.objective if is_record else counters.best
            for variable in range(len(climber.values)):
                climber.best[variable] = climber.values[variable]
        if counters.broken == 0 and not has_objective:
            return False
        counters.step, counters.variable, counters.score = counters.step + 1, NONE, -np.inf
        wants_more = has_objective and counters.objective <= counters.best
        looks = min(style.rows, counters.broken)
        for look in range(looks + wants_more):
            row = climber.broken[_below(climber, counters.broken)] if look < looks else objective
            _look_at(land, climber, row, style.moves)
        if counters.score <= 0:
            for place in range(counters.broken):
                climber.weights[climber.broken[place]] += land.steps[climber.broken[place]]
            counters.objective_weight += wants_more * land.steps[objective] * (style.greed if counters.broken else 1)
        counters.work += 8 + counters.broken * (counters.score <= 0)
        if counters.variable != NONE:
            _move(land, climber, counters.variable, counters.change)
    return True


@inlined
def _look_at(land: Landscape, climber: Climber, row: int, moves: int) -> None:
    """Keeps the best move so far in the counters. Of equals, that is the variable that has stood longest."""
    counters, first, end = climber.counters[0], land.rows.starts[row], land.rows.starts[row + 1]
    miss, entry = 1, first + _below(climber, end - first)
    if row < len(land.low):
        miss = min(max(climber.totals[row], land.low[row]), land.high[row]) - climber.totals[row]
    for _ in range(end - first):
        entry = entry + 1 if entry + 1 < end else first
        variable, factor, value = (
            land.rows.places[entry],
            land.rows.factors[entry],
            climber.values[land.rows.places[entry]],
        )
        room = land.highest[variable] - value if (factor > 0) == (miss > 0) else land.lowest[variable] - value
        counters.work += 1
        if room == 0 or climber.tabu[variable] > counters.step:
            continue
        change = room if abs(room) == 1 else np.sign(room) * min(abs(room), -(-abs(miss) // abs(factor)))
        score = score_of(land, climber, variable, change)
        if score > counters.score or (
            score == counters.score and climber.tabu[variable] < climber.tabu[counters.variable]
        ):
            counters.score, counters.variable, counters.change = score, variable, change
        moves -= 1
        if moves == 0:
            break


@inlined
def score_of(land: Landscape, climber: Climber, variable: int, change: int) -> Any:
    counters, first, end = climber.counters[0], land.columns.starts[variable], land.columns.starts[variable + 1]
    score = counters.objective_weight * land.gains[variable] * change
    for entry in range(np.uint64(first), np.uint64(end)):
        row = np.uint64(land.columns.places[entry])
        low, high, before = land.low[row], land.high[row], climber.totals[row]
        after = before + land.columns.factors[entry] * change
        score += climber.weights[row] * (max(0, low - before, before - high) - max(0, low - after, after - high))
    counters.work += 2 + end - first
    return score


@inlined
def _move(land: Landscape, climber: Climber, variable: int, change: int) -> None:
    counters = climber.counters[0]
    climber.values[variable] += change
    counters.objective += land.gains[variable] * change
    climber.tabu[variable] = counters.step + LEAST_TENURE + _below(climber, TENURE_SPREAD)
    for entry in range(land.columns.starts[variable], land.columns.starts[variable + 1]):
        row = land.columns.places[entry]
        climber.totals[row] += land.columns.factors[entry] * change
        is_broken = climber.totals[row] < land.low[row] or climber.totals[row] > land.high[row]
        if is_broken and climber.places[row] == NONE:
            climber.broken[counters.broken], climber.places[row] = row, counters.broken
            counters.broken += 1
        elif not is_broken and climber.places[row] != NONE:
            counters.broken -= 1
            last = climber.broken[counters.broken]
            climber.broken[climber.places[row]], climber.places[last] = last, climber.places[row]
            climber.places[row] = NONE


@inlined
def _below(climber: Climber, limit: int) -> Any:
    counters = climber.counters[0]
    counters.seed, bits = next_bits(counters.seed)
    return np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))
