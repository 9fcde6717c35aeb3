"""The tasks of the engines that make small moves: annealing, weighting, and tabu search over an order."""

import numpy as np

from csnc.base.clock import loading
from csnc.solve.hybrid import tuning
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.task import Report, Task

NANOSECOND = 1e-9


def anneal(form: int, from_centre: bool, forms: Forms, task: Task) -> Report:
    annealer = forms.annealers[form]().annealer
    task.begin()
    task.sweeps = max(1, np.floor(task.steps(annealer.work * NANOSECOND)))
    start = task.known.centre if from_centre else None
    whole = annealer.assemble(annealer.anneal(task, False, annealer.bound, start), 1)
    bound = annealer.bound if forms.is_exact and not annealer.reduction.contradiction else None
    return Report(list(whole.states[:, : forms.units]), task.seconds, bound=bound)


def reheat(form: int, from_centre: bool, forms: Forms, task: Task) -> Report:
    """A run that begins part of the way down, so that it keeps the outline of the centre."""
    task.first = task.generator().uniform(*tuning.REHEATS)
    return anneal(form, from_centre, forms, task)


def weigh(from_centre: bool, forms: Forms, task: Task) -> Report:
    with loading():
        from csnc.solve.weighting import search

    program, centre = forms.linear, task.known.centre
    if (part := program.within(program.lowest, program.highest)) is None:
        return Report(is_finished=True)
    start = forms.encoding.values_for(centre)[part.kept] if from_centre and centre is not None else None
    usual, other = search.OPTIMISING if program.gains.any() else search.SATISFYING
    is_hard_to_satisfy = program.gains.any() and not task.known.is_valid and task.seconds > tuning.MOMENT
    style = other if is_hard_to_satisfy or task.variant % 2 else usual
    task.begin()
    task.sweeps = np.ceil(task.steps(search.VISIT * NANOSECOND))
    return Report([forms.state_of(part.whole(search.search(part.program, start, style, task)))], task.seconds)


def sequence(from_centre: bool, forms: Forms, task: Task) -> Report:
    with loading():
        from csnc.solve.sequencing import tabu

    shop, known, integers = forms.shop, task.known, forms.decisions
    assert shop is not None
    task.begin()
    task.sweeps = np.ceil(task.steps(tabu.work_of(shop) * NANOSECOND))
    start = None
    if from_centre and known.centre is not None and known.is_valid:
        start = forms.encoding.values_for(known.centre)[integers]
    if (times := tabu.shorten(shop, start, task)) is None:
        return Report(is_finished=True)
    within = np.minimum(times[: len(integers)], forms.program.highest[integers])
    return Report([forms.encoding.state_from(within)], task.seconds)
