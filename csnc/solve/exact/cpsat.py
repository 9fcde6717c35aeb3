"""Gives an integer program to CP-SAT, which reasons in whole numbers. It is the only solver whose word is a proof."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np

from csnc.base.arrays import Ints, reduce_rows
from csnc.language.literals import Items
from csnc.solve.exact import child
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, IntegerProgram
from csnc.solve.runtime.watch import Watch

SAFE = {
    "presolve_inclusion_work_limit": 0,  # With its default, factors near 10 ** 9 give false proofs (or-tools #5293).
    "absolute_gap_limit": 0.0,
    "catch_sigint_signal": False,
}
MOST_CONFLICTS = 2**62
CALLS_PER_STATE = 20  # When states are listed, each may come up this often with other values of its helpers.


class Answer(NamedTuple):
    """`finished` means that the `values` are best, or that a list is whole. `bound` is on the program's objective.

    `work` is in the solver's own steps, and `failure` says why it gave up, if something went wrong.
    """

    verdict: Literal["finished", "infeasible", "open"]
    values: Ints | None = None
    objective: int = 0
    bound: int | None = None
    work: float = 0
    failure: str | None = None
    core: Sequence[int] = ()  # Assumed variables that are said to be enough to leave no answer.


class Effort(NamedTuple):
    """A call ends when it `is_late`, or after so many `conflicts` or so much `work`, in CP-SAT's deterministic time.

    With one thread, a call that is not late is repeatable.
    """

    is_late: Callable[[], bool]
    seed: int
    conflicts: int | None = None
    threads: int = 1
    relaxation: int = 2  # CP-SAT's linearization_level. At 2 its linear relaxation has the clauses too.
    work: float = inf
    settings: Mapping[str, Any] = {}
    memory: float | None = None  # Bytes that it may grow by.


def until(watch: Watch, deadline: float = inf) -> Callable[[], bool]:
    return lambda: watch.is_cancelled or watch.clock() >= min(deadline, watch.deadline)


def solve(
    program: IntegerProgram,
    effort: Effort,
    *,
    shown: Ints | None = None,
    hint: Ints | None = None,
    objective: tuple[int, int] = (-NO_LIMIT, NO_LIMIT),
    assumed: Sequence[int] = (),
    most_states: int | None = None,
    found: Callable[[Answer], None] | None = None,
) -> Answer:
    """Maximises within the range `objective`, or with `most_states` lists values of the variables `shown`.

    `found` is called with the answer so far, at each new state or bound.
    """
    answer = Answer("open")
    if effort.is_late():
        return answer
    parameters: dict[str, Any] = {
        **effort.settings,
        **SAFE,
        "max_number_of_conflicts": min(effort.conflicts or MOST_CONFLICTS, MOST_CONFLICTS),
        "max_deterministic_time": effort.work,
        "random_seed": effort.seed % 2**31,
        "linearization_level": effort.relaxation,
        "num_workers": 1 if most_states else effort.threads,
        "enumerate_all_solutions": bool(most_states),
    }
    if parameters["num_workers"] > 1 and effort.relaxation == 2:  # With few threads, this one would be left out.
        parameters["extra_subsolvers"] = ["max_lp"]
    job = _job(program) | {"parameters": parameters, "hint": hint, "objective": objective, "assumed": assumed}
    job |= {"most_states": most_states or inf, "most_calls": CALLS_PER_STATE * (most_states or inf)}
    job["most_memory"] = effort.memory
    job["shown"] = slice(None) if shown is None else shown
    job["type"] = bool if program.lowest.min(initial=0) >= 0 and program.highest.max(initial=0) <= 1 else np.int64
    for kind, *details in child.call("cpsat", job, effort.is_late):
        if kind == "failed":
            answer = answer._replace(failure=f"The exact solver stopped early: {details[0]}.")
        elif kind == "done":
            answer = answer._replace(verdict=details[0], work=details[1])
        elif kind == "core":
            answer = answer._replace(core=details[0])
        elif kind == "bound":
            answer = answer._replace(bound=details[0])
        else:
            answer = answer._replace(values=details[0], objective=details[1])
        if found and kind in ("bound", "state"):
            found(answer)
    return answer


def _job(program: IntegerProgram) -> dict[str, Any]:
    """Rows that only count literals go as logic, which CP-SAT takes in several times as fast."""
    rows, matrix = program.rows, program.rows.matrix
    is_binary = (program.lowest >= 0) & (program.highest <= 1)
    counts = reduce_rows(np.logical_and, (np.abs(matrix.data) == 1) & is_binary[matrix.indices], matrix.indptr)
    counts &= rows.conditions == ALWAYS
    items = Items(matrix.indptr, 2 * matrix.indices + (matrix.data < 0))
    negations = reduce_rows(np.add, items.literals & 1, items.starts)
    low, high = (rows.low + negations).clip(0), np.minimum(rows.high + negations, items.lengths)
    logic = []
    for literals, least, most in ((items, low, high), (items.negated(), items.lengths - high, items.lengths - low)):
        for kind, ends in (("exactly_one", (1, 1)), ("at_most_one", (0, 1)), ("bool_or", (1, items.lengths))):
            chosen = counts & (least == ends[0]) & (most == ends[1])
            own, counts = literals.where(chosen), counts & ~chosen
            logic.append((kind, own.starts, _written(own.literals), chosen))
    others = rows.where(~np.logical_or.reduce([chosen for *_, chosen in logic]))
    linear = others.matrix.indptr, others.matrix.indices, others.matrix.data, others.low, others.high
    parities = [(kind, own.starts, _written(own.literals)) for kind, own in program.functions if kind == "bool_xor"]
    return {
        "lowest": program.lowest,
        "highest": program.highest,
        "logic": [each[:3] for each in logic] + parities,
        "linear": (*linear, others.conditions != ALWAYS, _written(others.conditions)),
        "functions": [(kind, own.starts, own.literals) for kind, own in program.functions if kind != "bool_xor"],
        "apart": program.apart,
        "gains": program.gains,
    }


def _written(literals: Ints) -> Ints:
    """CP-SAT writes the negation of variable v as -v - 1."""
    return np.where(literals & 1, ~(literals >> 1), literals >> 1)
