"""The tasks of the engines that give a program to a solver: relaxing it, diving, and solving all of it or a part."""

from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Ints
from csnc.solve.exact import child, cpsat, highs
from csnc.solve.exact.duality import Pricing
from csnc.solve.exact.program import NO_LIMIT, Restriction
from csnc.solve.hybrid import pace, tuning
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.neighbourhoods import Restrict, everything
from csnc.solve.hybrid.task import Report, Task


class Setup(NamedTuple):
    """A solver, and for CP-SAT how much of a linear relaxation it keeps and its other settings."""

    solver: child.Solver
    relaxation: int = 2
    settings: Mapping[str, Any] = {}


def relax(method: highs.Method, forms: Forms, task: Task) -> Report:
    program = forms.tight
    task.begin("highs")
    each, setup = pace.iteration(program, method), pace.loading(program)
    relaxation, answer = highs.relax(program, _call(task, each, setup), method)
    report = Report((), setup + each * answer.work, answer.verdict != "open", failure=answer.failure)
    if relaxation is None or (pricing := Pricing.of(program, relaxation.prices)) is None:
        return report
    report = report._replace(bound=forms.flat_bound(pricing.bound))
    if not relaxation.is_solved and not (method == "pdlp" and answer.work > tuning.ENOUGH_ITERATIONS):
        return report
    rounded = np.rint(relaxation.values).clip(program.lowest, program.highest).astype(np.int64)
    is_whole = np.abs(rounded - relaxation.values).max() < tuning.NEARLY_WHOLE
    states = [forms.state_of(rounded)] if is_whole else []
    return report._replace(states=states, relaxation=relaxation.values, pricing=pricing)


def dive(noise: float, forms: Forms, task: Task) -> Report:
    values = _centre(forms, task)
    if (part := everything(forms, task, forms.tight, values)) is None or not len(part.program.rows):
        return Report((), pace.cutting(forms.tight), is_finished=True)
    program = part.program
    task.begin("highs")
    each, setup = pace.iteration(program, "simplex"), pace.loading(program)
    floor = -inf if values is None else int(values[part.kept] @ program.gains)
    answer = highs.dive(program, _call(task, each, setup), share=tuning.DIVE_SHARE, noise=noise, floor=floor)
    return _report(answer, part, forms)._replace(seconds=setup + each * answer.work)


def solve(restrict: Restrict, setup: Setup, forms: Forms, task: Task) -> Report:
    """`everything` leaves out nothing that is better than the centre, so what CP-SAT proves of it holds for all."""
    whole, values = forms.program if setup.solver == "cpsat" else forms.tight, _centre(forms, task)
    is_proof, cutting = restrict is everything and setup.solver == "cpsat", pace.cutting(whole)
    part = restrict(forms, task, whole, values)
    if is_proof and part is None:  # It cannot be done, but that is for CP-SAT to say.
        part = Restriction(whole, np.arange(whole.size), whole.lowest)
    if part is None:
        return Report((), cutting, is_finished=True)
    program = part.program
    hint = None if values is None else values[part.kept].clip(program.lowest, program.highest)
    outside = int(part.values @ whole.gains) - int(part.values[part.kept] @ program.gains)
    each, loading = pace.deterministic_time(program, setup.relaxation), pace.loading(program)
    if is_proof:
        loading *= tuning.FULL_PRESOLVE

    def report_of(answer: cpsat.Answer) -> Report:
        report = _report(answer, part, forms)._replace(seconds=cutting + loading + each * answer.work)
        if not is_proof:
            return report
        bound = answer.bound if program.gains.any() else 0
        is_final = answer.verdict == "finished" or (answer.verdict == "infeasible" and values is None)
        return report._replace(bound=None if bound is None else forms.flat_bound(bound + outside), is_final=is_final)

    if not len(program.rows) and program.is_linear:
        best = np.where(program.gains > 0, program.highest, program.lowest)
        return report_of(cpsat.Answer("finished", best, bound=int(best @ program.gains)))
    task.begin(setup.solver)
    tell = task.tell
    found = None if tell is None else lambda answer: tell(report_of(answer))
    if setup.solver == "highs":
        return report_of(highs.branch(program, _call(task, each, loading), hint, found))
    effort = cpsat.Effort(
        lambda: task.is_late,
        task.own_seed,
        relaxation=setup.relaxation,
        work=task.steps(each, loading),
        settings=setup.settings,
        memory=tuning.STUCK_BYTES + tuning.BYTES_PER_ITEM * pace.size(program),
    )
    least = -NO_LIMIT if hint is None else int(hint @ program.gains)
    return report_of(cpsat.solve(program, effort, hint=hint, objective=(least, NO_LIMIT), found=found))


def _report(answer: cpsat.Answer, part: Restriction, forms: Forms) -> Report:
    states = [] if answer.values is None else [forms.state_of(part.whole(answer.values))]
    return Report(states, is_finished=answer.verdict != "open", failure=answer.failure)


def _centre(forms: Forms, task: Task) -> Ints | None:
    known = task.known
    return forms.encoding.values_for(known.centre) if known.centre is not None and known.is_valid else None


def _call(task: Task, each: float, setup: float) -> highs.Call:
    seconds = max(task.deadline - task.clock(), 0) if task.is_timed else inf
    return highs.Call(lambda: task.is_late, task.own_seed, task.steps(each, setup), seconds)
