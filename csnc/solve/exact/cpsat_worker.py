"""The child process that runs CP-SAT."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import floor, isfinite
from typing import Any

import numpy as np

from csnc.solve.exact.serve import Job, serve


def _load() -> Callable[[Job], None]:
    from ortools.sat.python import cp_model

    return partial(_solve, cp_model)


def _solve(cp_model: Any, job: Job) -> None:
    """Replies with each state and bound as it is found, and then with the verdict and the work that it took."""
    model, solver, gains = cp_model.CpModel(), cp_model.CpSolver(), job["gains"]
    _write(model.proto, job)
    for name, value in job["parameters"].items():
        if isinstance(value, list):
            getattr(solver.parameters, name).extend(value)
        else:
            setattr(solver.parameters, name, value)
    seen: set[bytes] = set()

    class Reporter(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
        calls = 0

        def on_solution_callback(self) -> None:
            self.calls += 1
            report(self.response_proto)
            if len(seen) >= job["most_states"] or self.calls >= job["most_calls"] or job.is_stopped:
                self.stop_search()

    def report(response: Any) -> None:
        values = np.fromiter(response.solution, np.int64)
        shown = values[job["shown"]]
        if gains.any():
            job.reply("state", shown, int(values @ gains))
        elif (key := shown.astype(job["type"]).tobytes()) not in seen:
            job.reply("state", shown, 0)
            seen.add(key)

    def report_bound(bound: float) -> None:
        if isfinite(bound) and abs(bound) < 2**53:  # Such a float is the whole number that CP-SAT holds.
            job.reply("bound", -floor(bound))

    if gains.any():
        solver.best_bound_callback = report_bound
    job.stop = solver.stop_search
    if job.is_stopped:
        return job.reply("done", "open", 0.0)
    status = solver.solve(model, Reporter())
    if status == cp_model.MODEL_INVALID:
        raise ValueError(model.validate() or solver.solution_info())
    response = solver.response_proto
    if gains.any() and status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        report(response)
        job.reply("bound", -response.inner_objective_lower_bound)
    if status == cp_model.INFEASIBLE and job["assumed"]:
        job.reply("core", list(response.sufficient_assumptions_for_infeasibility))
    verdict = {cp_model.OPTIMAL: "finished", cp_model.INFEASIBLE: "infeasible"}.get(status, "open")
    job.reply("done", verdict, response.deterministic_time)


def _write(proto: Any, job: Job) -> None:
    add_variable, add = proto.variables.add, proto.constraints.add
    for ends in zip(job["lowest"].tolist(), job["highest"].tolist(), strict=True):
        add_variable().domain.extend(ends)
    for kind, starts, literals in job["logic"]:
        flat = literals.tolist()
        for begin, end in pairwise(starts.tolist()):
            getattr(add(), kind).literals.extend(flat[begin:end])
    starts, variables, factors, low, high, is_conditional, conditions = (part.tolist() for part in job["linear"])
    for row, (begin, end) in enumerate(pairwise(starts)):
        constraint = add()
        linear = constraint.linear
        linear.vars.extend(variables[begin:end])
        linear.coeffs.extend(factors[begin:end])
        linear.domain.extend((low[row], high[row]))
        if is_conditional[row]:
            constraint.enforcement_literal.append(conditions[row])
    for kind, starts, literals in job["functions"]:
        flat = literals.tolist()
        for begin, end in pairwise(starts.tolist()):
            function = getattr(add(), kind)
            _write_literal(function.target, flat[begin])
            for literal in flat[begin + 1 : end]:
                _write_literal(function.exprs.add(), literal)
    for group in job["apart"]:
        first = len(proto.constraints)
        for start, length in group.tolist():
            interval = add().interval
            _write_literal(interval.start, 2 * start)
            _write_literal(interval.end, 2 * start)
            interval.size.offset = interval.end.offset = length
        add().no_overlap.intervals.extend(range(first, first + len(group)))
    if len(used := np.flatnonzero(job["gains"])):
        proto.objective.vars.extend(used.tolist())
        proto.objective.coeffs.extend((-job["gains"][used]).tolist())
        proto.objective.domain.extend((-job["objective"][1], -job["objective"][0]))
    proto.assumptions.extend(job["assumed"])
    if job["hint"] is not None:
        proto.solution_hint.vars.extend(range(len(job["hint"])))
        proto.solution_hint.values.extend(job["hint"].astype(np.int64).tolist())


def _write_literal(expression: Any, literal: int) -> None:
    variable, negated = divmod(literal, 2)
    expression.vars.append(variable)
    expression.coeffs.append(1 - 2 * negated)
    expression.offset = negated


if __name__ == "__main__":
    serve(_load)
