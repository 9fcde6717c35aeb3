"""Ways to cut a program down to a part that can be solved exactly. Each frees about a given share of the decisions."""

from collections.abc import Callable

import numpy as np

from csnc.base.arrays import Array, Bools, Ints
from csnc.language.literals import Items
from csnc.solve.exact.program import NO_LIMIT, IntegerProgram, Restriction, Rows
from csnc.solve.hybrid import tuning
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.index_sets import NO_MEMBER
from csnc.solve.hybrid.task import Task

Restrict = Callable[[Forms, Task, IntegerProgram, Ints | None], Restriction | None]
"""Cuts a program down, given the values of the centre if that is valid."""

Choice = Callable[[Forms, Task, Ints, float], Bools]
"""The decisions to free, given the centre's values and the share."""


def everything(forms: Forms, task: Task, program: IntegerProgram, values: Ints | None) -> Restriction | None:
    """All that may be as good as the centre."""
    return program.within(*_limits(task, program, values))


def core(share: float, forms: Forms, task: Task, program: IntegerProgram, values: Ints | None) -> Restriction | None:
    """The decisions that the relaxation is least sure of. The rest are as it has them, unless the centre differs."""
    pricing, relaxation, decisions = task.known.pricing, task.known.relaxation, forms.decisions
    assert pricing is not None and relaxation is not None
    rounded = np.rint(relaxation).astype(np.int64)
    is_doubtful = _least(np.abs(pricing.reduced[decisions]) + task.generator().random(len(decisions)), share)
    fixed = decisions[~is_doubtful & (np.abs(relaxation - rounded)[decisions] < tuning.NEARLY_WHOLE)]
    if values is not None:
        fixed = fixed[values[fixed] == rounded[fixed]]
    lowest, highest = (limits.copy() for limits in _limits(task, program, values))
    lowest[fixed] = highest[fixed] = rounded[fixed].clip(lowest[fixed], highest[fixed])
    return program.within(lowest, highest)


def around_centre(
    choose: Choice,
    keeps_order: bool,
    share: float,
    forms: Forms,
    task: Task,
    program: IntegerProgram,
    values: Ints | None,
) -> Restriction | None:
    assert values is not None
    freed = choose(forms, task, values, share)
    is_free = forms.free_with(freed, keeps_order=keeps_order)
    lowest, highest = (np.where(is_free, limits, values) for limits in _limits(task, program, values))
    if keeps_order and program.apart:
        program = _in_order(program, values, forms.decisions[freed])
    return program.within(lowest, highest)


def members(number: int, forms: Forms, task: Task, values: Ints, share: float) -> Bools:
    """Some members of an index set, such as three nurses or a week. If two are too many, part of a second set too."""
    random, freed, sets = task.generator(), np.ones(len(forms.decisions), bool), forms.index_sets
    others = [other for other in random.permutation(len(sets)) if other != number]
    for places in (sets[each] for each in (number, *others[:1])):
        count = int(places.max()) + 1
        wanted = int(np.clip(share * count + random.random(), 2, count))
        first = np.clip(random.integers(-wanted // 2, count - wanted // 2), 0, count - wanted)
        chosen = np.zeros(count + 1, bool)
        chosen[np.arange(first, first + wanted) if random.random() < 0.5 else random.permutation(count)[:wanted]] = True
        chosen[NO_MEMBER] = True
        freed, share = freed & chosen[places], share * count / wanted
        if share > tuning.NEAR_ENOUGH:
            break
    return freed


def nearby(drag: float, forms: Forms, task: Task, values: Ints, share: float) -> Bools:
    """What shares rows with one true decision, and so on outwards."""
    random, decisions = task.generator(), forms.decisions
    seeds = decisions[np.argsort((values[decisions] == 0) + random.random(len(decisions)))]
    wanted = max(2, round(share * len(decisions)))
    return forms.graph.spread(seeds, _among(decisions, len(values)), wanted, random, drag)[decisions]


def released(forms: Forms, task: Task, values: Ints, share: float) -> Bools:
    """Some related true decisions, and every false one. The true ones that stay then shut out most of those."""
    random, decisions = task.generator(), forms.decisions
    seeds = random.permutation(decisions[values[decisions] != 0])
    is_true = _among(seeds, len(values))
    return (forms.graph.spread(seeds, is_true, max(2, round(share * len(seeds))), random) | ~is_true)[decisions]


def scattered(forms: Forms, task: Task, values: Ints, share: float) -> Bools:
    return task.generator().random(len(forms.decisions)) < share


def window(forms: Forms, task: Task, values: Ints, share: float) -> Bools:
    """Integers whose values are close, such as the tasks of one afternoon."""
    random, amounts = task.generator(), values[forms.encoding.integers]
    is_close = _least(np.abs(amounts - random.choice(amounts)) + random.random(len(amounts)), share)
    return np.concatenate([random.random(forms.encoding.shown) < share, is_close])


def disputed(forms: Forms, task: Task, values: Ints, share: float) -> Bools:
    """Mostly where the centre and the relaxation differ, and then what the relaxation is least sure of."""
    known, decisions = task.known, forms.decisions
    assert known.relaxation is not None and known.pricing is not None
    apart, noise = np.abs(known.relaxation - values)[decisions], task.generator().exponential(size=len(decisions))
    sureness = np.abs(known.pricing.reduced[decisions]) + 1.0
    return _least(np.where(apart > tuning.NEARLY_WHOLE, -apart / noise, sureness * noise), share)


def _limits(task: Task, program: IntegerProgram, values: Ints | None) -> tuple[Ints, Ints]:
    """Reduced gains show some values to be worse than the centre."""
    if values is None or task.known.pricing is None:
        return program.lowest, program.highest
    return task.known.pricing.limits(program, int(values @ program.gains))


def _in_order(program: IntegerProgram, values: Ints, freed: Ints) -> IntegerProgram:
    """Tasks that may not overlap keep their order, except those that are freed."""
    blocks = []
    for group in program.apart:
        held = group[~np.isin(group[:, 0], freed)]
        starts, lengths = held[np.argsort(values[held[:, 0]])].T
        pairs = Items.of_columns(2 * starts[1:], 2 * starts[:-1])
        blocks.append(Rows.of(pairs, np.tile([1, -1], len(pairs)), lengths[:-1], NO_LIMIT))
    return program.with_rows(*blocks)


def _least(keys: Array, share: float) -> Bools:
    return _among(np.argsort(keys)[: max(1, round(share * len(keys)))], len(keys))


def _among(chosen: Ints, size: int) -> Bools:
    is_chosen = np.zeros(size, bool)
    is_chosen[chosen] = True
    return is_chosen
