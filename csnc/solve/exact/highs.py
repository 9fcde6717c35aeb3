"""Gives a linear program to HiGHS. It works to tolerances, so what it says is only ever a lead, and never a proof."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Floats, Ints
from csnc.solve.exact import child
from csnc.solve.exact.cpsat import Answer
from csnc.solve.exact.program import NO_LIMIT, IntegerProgram

OPTIONS = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "large_matrix_value": 1e20}
LARGEST_GAIN = 2.0**20  # Larger gains are scaled down to this, for HiGHS's tolerances to suit them.
MOST_ITERATIONS = 2**31 - 1
ITERATIONS_PER_STEP = 10  # Setting up to solve again costs about this many.


class Relaxation(NamedTuple):
    """The best values when they need not be whole, and the price of each row. If it `is_solved`, they agree."""

    values: Floats
    prices: Floats
    is_solved: bool


class Call(NamedTuple):
    """It ends when it `is_late`, or after so many of its own `steps`."""

    is_late: Callable[[], bool]
    seed: int
    steps: float


def relax(program: IntegerProgram, call: Call, solver: str = "simplex") -> tuple[Relaxation | None, Answer]:
    """By the dual simplex method, whose steps are iterations. If it is stopped, its prices still give a bound."""
    options = {"simplex_iteration_limit": int(min(call.steps, MOST_ITERATIONS)), "solver": solver}
    found: list[Relaxation] = []
    answer = _ask(program, call, {"action": "relax"}, options, found.append)
    return (found[0] if found else None), answer


def dive(
    program: IntegerProgram, call: Call, *, share: float, noise: float, priorities: Floats, floor: float
) -> Answer:
    """Rounds a `share` of the variables at a time, and gives up if the objective sinks below the `floor`."""
    job = {"action": "dive", "share": share, "noise": noise, "priorities": priorities, "seed": call.seed}
    job |= {"iterations": int(min(call.steps, MOST_ITERATIONS)), "iterations_per_step": ITERATIONS_PER_STEP}
    return _ask(program, call, job | {"floor": floor * _scale(program)}, {})


def branch(
    program: IntegerProgram,
    call: Call,
    hint: Ints | None,
    found: Callable[[Answer], None] | None = None,
    options: dict[str, Any] | None = None,
) -> Answer:
    """Branch and cut. A step is one of HiGHS's looks at whether to stop."""
    job = {"action": "branch", "looks": call.steps, "hint": None if hint is None else hint.astype(np.float64)}
    return _ask(program, call, job, options or {}, found=found)


def _scale(program: IntegerProgram) -> float:
    return min(1, LARGEST_GAIN / max(1, int(np.abs(program.gains).max(initial=0))))


def _ask(
    program: IntegerProgram,
    call: Call,
    job: dict[str, Any],
    options: dict[str, Any],
    relaxed: Callable[[Relaxation], None] | None = None,
    found: Callable[[Answer], None] | None = None,
) -> Answer:
    rows, matrix, scale, answer = program.rows, program.rows.matrix, _scale(program), Answer("open")
    if call.is_late():
        return answer
    job = job | {
        "options": OPTIONS | options | {"random_seed": call.seed % 2**31},
        "matrix": (matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data.astype(np.float64)),
        "low": np.where(rows.low <= -NO_LIMIT, -np.inf, rows.low),
        "high": np.where(rows.high >= NO_LIMIT, np.inf, rows.high),
        "lowest": program.lowest.astype(np.float64),
        "highest": program.highest.astype(np.float64),
        "gains": program.gains * float(scale),
    }
    for kind, *details in child.call("highs", job, call.is_late):
        if kind == "failed":
            answer = answer._replace(failure=f"The linear solver stopped early: {details[0]}.")
        elif kind == "done":
            answer = answer._replace(verdict=details[0], work=details[1])
        elif kind == "state":
            answer = answer._replace(values=details[0], objective=int(details[0] @ program.gains))
            if found:
                found(answer)
        elif relaxed:
            relaxed(Relaxation(details[0], details[1] / scale, details[2]))
    return answer
