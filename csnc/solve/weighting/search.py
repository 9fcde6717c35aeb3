"""Runs the weighting kernel on a linear program."""

import numpy as np
from scipy.sparse import csr_array, vstack

from csnc.base.arrays import Ints
from csnc.base.jit import load_for
from csnc.solve.exact.program import NO_LIMIT, IntegerProgram
from csnc.solve.runtime.block import Block
from csnc.solve.weighting.kernel import COUNTERS, NONE, Climber, Landscape, Sparse, Style, climb

# Runs take turns. Covering likes a light and quick step, flows a wide look and a costly objective, and timetables that
# are hard to satisfy at all a single row.
OPTIMISING = Style(2, 20, 0.0, 0.03), Style(8, 20, 10.0, 0.001)
SATISFYING = Style(2, 20, 0.0, 0.0), Style(1, 50, 0.0, 0.0)
VISIT = 2.5  # Rough nanoseconds.


def landscape_of(program: IntegerProgram) -> Landscape:
    """A weight rises in steps of one over its row's mean factor, so that scaling a row changes nothing."""
    matrix = program.rows.matrix
    rows = vstack([matrix, csr_array(program.gains[None])], format="csr")
    steps = np.diff(rows.indptr) / abs(rows).sum(axis=1).clip(1)
    sparse = (Sparse(*(a.astype(np.int64) for a in (m.indptr, m.indices, m.data))) for m in (rows, matrix.tocsc()))
    ends = program.rows.low, program.rows.high
    return Landscape(next(sparse), next(sparse), *ends, steps, program.lowest, program.highest, program.gains)


def climber_at(program: IntegerProgram, land: Landscape, values: Ints, seed: int) -> Climber:
    totals = program.rows.matrix @ values
    found = np.flatnonzero((totals < land.low) | (totals > land.high))
    broken, places = np.zeros(len(totals), np.int64), np.full(len(totals), NONE)
    broken[: len(found)], places[found] = found, np.arange(len(found))
    counters = np.zeros(1, COUNTERS)
    counters["broken"], counters["fewest"], counters["seed"] = len(found), len(found), seed
    counters["objective"], counters["best"] = values @ program.gains, -NO_LIMIT
    tabu = np.zeros(program.size, np.int64)
    return Climber(counters, values.copy(), values.copy(), totals, land.steps.copy(), tabu, broken, places)


def search(program: IntegerProgram, start: Ints | None, style: Style, block: Block) -> Ints:
    """The best values that it meets in the block's sweeps, each of which is one visit to a factor."""
    land = landscape_of(program)
    values = (np.zeros_like(program.lowest) if start is None else start).clip(program.lowest, program.highest)
    climber = climber_at(program, land, values, int(block.generator().integers(2**63)))
    climber.counters["objective_weight"] = style.first_weight * land.steps[-1]
    load_for(climb, land, climber, style, 0)
    for visits, _, _ in block.stretches(block.sweeps, VISIT, block.deadline):
        if not climb(land, climber, style, visits):
            break
    return climber.best
