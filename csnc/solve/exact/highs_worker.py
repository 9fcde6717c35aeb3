"""The child process that runs HiGHS, on a linear program whose variables are to be whole numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from csnc.solve.exact.serve import Job, serve

WHOLE = 1e-6  # HiGHS's own tolerance for a whole number.


def _load() -> Callable[[Job], None]:
    import highspy

    return partial(_solve, highspy)


def _solve(highspy: Any, job: Job) -> None:
    highs, size = highspy.Highs(), len(job["gains"])
    for name, value in job["options"].items():
        highs.setOptionValue(name, value)
    starts, variables, factors = job["matrix"]
    counts = size, len(job["low"]), len(factors)
    form = int(highspy.MatrixFormat.kRowwise), int(highspy.ObjSense.kMinimize), 0.0
    limits = job["lowest"], job["highest"], job["low"], job["high"]
    kinds = np.full(size, job["action"] == "branch", np.int32)
    highs.passModel(*counts, *form, -job["gains"], *limits, starts, variables, factors, kinds)
    is_branching = job["action"] == "branch"
    for callback in [highs.cbMipInterrupt] if is_branching else [highs.cbSimplexInterrupt, highs.cbIpmInterrupt]:
        callback.subscribe(lambda event: event.interrupt(job.is_stopped))
    {"relax": _relax, "dive": _dive, "branch": _branch}[job["action"]](highspy, highs, job)


def _relax(highspy: Any, highs: Any, job: Job) -> None:
    highs.run()
    solution, info = highs.getSolution(), highs.getInfo()
    is_optimal = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    if len(solution.col_value) == len(job["gains"]) and len(solution.row_dual) == len(job["low"]):
        job.reply("relaxation", np.array(solution.col_value), -np.array(solution.row_dual), is_optimal)
    is_infeasible = highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible
    work = max(getattr(info, f"{method}_iteration_count") for method in ("simplex", "ipm", "pdlp"))
    job.reply("done", "infeasible" if is_infeasible else "finished" if is_optimal else "open", work)


def _dive(highspy: Any, highs: Any, job: Job) -> None:
    """Rounds up the variables that are nearest to it, and solves again, until all are whole.

    A step that leaves no answer is taken back and halved, and a single variable is then rounded down instead.
    """
    lowest, highest, random = job["lowest"].copy(), job["highest"].copy(), np.random.default_rng(job["seed"])
    iterations = 0

    def solve(changed: NDArray[np.intp]) -> bool:
        nonlocal iterations
        highs.changeColsBounds(len(changed), changed.astype(np.int32), lowest[changed], highest[changed])
        highs.setOptionValue("simplex_iteration_limit", max(0, job["iterations"] - iterations))
        highs.run()
        highs.setOptionValue("solver", "simplex")
        iterations += highs.getInfo().simplex_iteration_count + job["iterations_per_step"]
        return bool(highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    is_solved = solve(np.zeros(0, np.intp))
    while is_solved and not job.is_stopped and iterations < job["iterations"]:
        values = np.array(highs.getSolution().col_value)
        if not len(open_ := np.flatnonzero(np.abs(values - np.rint(values)) > WHOLE)):
            job.reply("state", np.rint(values).astype(np.int64))
            break
        if (-highs.getInfo().objective_function_value) < job["floor"]:
            break
        scores = values[open_] % 1 + job["noise"] * random.random(len(open_))
        step = open_[np.argsort(-scores)[: max(1, int(job["share"] * len(open_)))]]
        while True:
            before = lowest[step]
            lowest[step] = np.ceil(values[step])
            if is_solved := solve(step):
                break
            lowest[step] = before
            if len(step) == 1:
                highest[step] = np.floor(values[step])
                is_solved = solve(step)
                break
            highs.changeColsBounds(len(step), step.astype(np.int32), lowest[step], highest[step])
            step = step[: len(step) // 2]
    job.reply("done", "finished" if iterations < job["iterations"] and not job.is_stopped else "open", iterations)


def _branch(highspy: Any, highs: Any, job: Job) -> None:
    if job["hint"] is not None:
        highs.setSolution(len(job["hint"]), np.arange(len(job["hint"]), dtype=np.int32), job["hint"])
    highs.cbMipImprovingSolution.subscribe(
        lambda event: job.reply("state", np.rint(event.data_out.mip_solution).astype(np.int64))
    )
    highs.run()
    status, statuses = highs.getModelStatus(), highspy.HighsModelStatus
    if status == statuses.kOptimal:
        job.reply("state", np.rint(highs.getSolution().col_value).astype(np.int64))
    job.reply("done", {statuses.kOptimal: "finished", statuses.kInfeasible: "infeasible"}.get(status, "open"), 0)


if __name__ == "__main__":
    serve(_load)
