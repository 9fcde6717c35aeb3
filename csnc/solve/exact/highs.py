"""Gives a linear program to HiGHS. It works to tolerances, so what it says is only ever a lead, and never a proof."""

from collections.abc import Callable
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np

from csnc.base.arrays import Floats, Ints
from csnc.solve.exact import child
from csnc.solve.exact.cpsat import Answer
from csnc.solve.exact.program import NO_LIMIT, IntegerProgram

OPTIONS = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "large_matrix_value": 1e20}
LARGEST_GAIN = 2.0**20  # Larger gains are scaled down to this, for HiGHS's tolerances to suit them.
MOST_ITERATIONS = 2**31 - 1
ITERATIONS_PER_STEP = 10  # Setting up to solve again costs about this many.

Method = Literal["simplex", "ipm", "pdlp"]
METHODS: dict[Method, dict[str, Any]] = {
    "simplex": {"solver": "simplex", "presolve": "off"},  # It has only a moment, which presolve could use up.
    "ipm": {"solver": "ipx"},
    "pdlp": {"solver": "hipdlp", "kkt_tolerance": 1e-4},  # Looser prices lose a little of the bound, and no more.
}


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
    seconds: float = inf  # For the steps that HiGHS does not let be interrupted.


def relax(program: IntegerProgram, call: Call, method: Method) -> tuple[Relaxation | None, Answer]:
    """Its steps are iterations. If it is stopped short, its prices still give a bound."""
    options = METHODS[method] | {f"{method}_iteration_limit": int(min(call.steps, MOST_ITERATIONS))}
    found: list[Relaxation] = []
    answer = _ask(program, call, {"action": "relax"}, options, found.append)
    return (found[0] if found else None), answer


def dive(program: IntegerProgram, call: Call, *, share: float, noise: float, floor: float) -> Answer:
    """Rounds a `share` of the variables at a time, and gives up if the objective sinks below the `floor`."""
    job = {"action": "dive", "share": share, "noise": noise, "seed": call.seed}
    job |= {"iterations": int(min(call.steps, MOST_ITERATIONS)), "iterations_per_step": ITERATIONS_PER_STEP}
    return _ask(program, call, job | {"floor": floor * _scale(program)}, {})


def branch(
    program: IntegerProgram,
    call: Call,
    hint: Ints | None,
    found: Callable[[Answer], None] | None = None,
) -> Answer:
    """Branch and cut. HiGHS has no measure of that work, so only time ends it."""
    job = {"action": "branch", "hint": None if hint is None else hint.astype(np.float64)}
    return _ask(program, call, job, {}, found=found)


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
        "options": OPTIONS | options | {"time_limit": float(call.seconds), "random_seed": call.seed % 2**31},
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
