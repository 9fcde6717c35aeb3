"""A process that runs CP-SAT for its parent. It is run as a script, and imports none of csnc.

Here it can be killed at a deadline, and OR-Tools never meets a user's highspy, beside which it cannot be loaded.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    jobs: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The parent has gone, so stop even in the middle of a solve.

    def reply(*message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    threading.Thread(target=listen, daemon=True).start()
    try:
        from ortools.sat.python import cp_model

        while True:
            _solve(cp_model, jobs.get(), reply)
    except Exception as error:
        reply("failed", f"{type(error).__name__}: {error}")
        os._exit(1)


def _solve(cp_model: Any, job: dict[str, Any], reply: Callable[..., None]) -> None:
    """Replies with each state as it is found, and then with the verdict and the bound."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    _write(model.proto, job)
    for name, value in job["parameters"].items():
        if isinstance(value, list):
            getattr(solver.parameters, name).extend(value)
        else:
            setattr(solver.parameters, name, value)
    seen: set[tuple[bytes, bytes]] = set()

    class Reporter(cp_model.CpSolverSolutionCallback):  # type: ignore[misc]
        calls = 0

        def on_solution_callback(self) -> None:
            self.calls += 1
            report(self.response_proto)
            if len(seen) >= job["most_states"] or self.calls >= job["most_calls"]:
                self.stop_search()

    def report(response: Any) -> None:
        values = np.fromiter(response.solution, np.int64)
        state = np.packbits(values[: job["shown"]] > 0).tobytes(), values[job["integers"]].tobytes()
        if job["gains"] is not None:
            reply("state", state, int(values[: len(job["gains"])] @ job["gains"]))
        elif state not in seen:
            reply("state", state, 0)
        seen.add(state)

    status = solver.solve(model, Reporter())
    if status == cp_model.MODEL_INVALID:
        raise ValueError(model.validate() or solver.solution_info())
    verdict = {cp_model.OPTIMAL: "finished", cp_model.INFEASIBLE: "infeasible"}.get(status, "open")
    response = solver.response_proto
    if status == cp_model.OPTIMAL and job["gains"] is not None:
        report(response)
    has_bound = job["gains"] is not None and status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    reply("done", verdict, -response.inner_objective_lower_bound if has_bound else None)


def _write(proto: Any, job: dict[str, Any]) -> None:
    for ends in zip(job["lowest"].tolist(), job["highest"].tolist(), strict=True):
        proto.variables.add().domain.extend(ends)
    for kind, starts, literals in job["logic"]:
        flat = literals.tolist()
        for begin, end in pairwise(starts.tolist()):
            getattr(proto.constraints.add(), kind).literals.extend(flat[begin:end])
    for starts, variables, factors, low, high, conditions in job["linear"]:
        variables, factors = variables.tolist(), factors.tolist()
        for row, (begin, end) in enumerate(pairwise(starts.tolist())):
            constraint = proto.constraints.add()
            constraint.linear.vars.extend(variables[begin:end])
            constraint.linear.coeffs.extend(factors[begin:end])
            constraint.linear.domain.extend((int(low[row]), int(high[row])))
            if conditions is not None:
                constraint.enforcement_literal.append(int(conditions[row]))
    for kind, outputs, starts, literals in job["functions"]:
        flat = literals.tolist()
        for output, (begin, end) in zip(outputs.tolist(), pairwise(starts.tolist()), strict=True):
            function = getattr(proto.constraints.add(), kind)
            _write_literal(function.target, 2 * output)
            for literal in flat[begin:end]:
                _write_literal(function.exprs.add(), literal)
    for group in job["apart"]:
        first = len(proto.constraints)
        for start, length in group:
            interval = proto.constraints.add().interval
            _write_literal(interval.start, 2 * start)
            _write_literal(interval.end, 2 * start)
            interval.size.offset = interval.end.offset = length
        proto.constraints.add().no_overlap.intervals.extend(range(first, first + len(group)))
    if job["gains"] is not None:
        used = np.flatnonzero(job["gains"])
        proto.objective.vars.extend(used.tolist())
        proto.objective.coeffs.extend((-job["gains"][used]).tolist())
        if job["ceiling"] is not None:
            proto.objective.domain.extend((-job["ceiling"], 2**62))
    if job["hint"] is not None:
        proto.solution_hint.vars.extend(range(len(job["hint"])))
        proto.solution_hint.values.extend(job["hint"].astype(np.int64).tolist())


def _write_literal(expression: Any, literal: int) -> None:
    variable, negated = divmod(literal, 2)
    expression.vars.append(variable)
    expression.coeffs.append(1 - 2 * negated)
    expression.offset = negated


if __name__ == "__main__":
    serve()
