"""Grounds a timed `bias`, a `clamp` or a `tune`."""

import numpy as np

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import Mistake
from csnc.language import syntax
from csnc.language.expressions import Evaluator
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.model.constraints import check_hypotheses, rows_of
from csnc.model.protocol import LAST_CYCLE, Treatment
from csnc.model.statements import LARGEST_WEIGHT

ITEM_BYTES = 80  # A settling rule keeps a unit, a value and two cycles for each, and copies them at each change.


def ground_treatment(evaluator: Evaluator, node: syntax.Treatment) -> Treatment:
    frame, scope = rows_of(evaluator, node.loop), evaluator.scope
    items = ItemGrounder(evaluator).items(node.subject, frame)
    check_hypotheses(items, node.subject, "timed input" if node.keyword == "bias" else f"'{node.keyword}'")
    if node.keyword != "bias" and (items.literals & 1).any():
        raise Mistake(node.subject[0], f"'{node.keyword}' takes the hypothesis itself, without 'not'")
    scope.spend("bytes of memory", ITEM_BYTES * len(items.literals), node)
    values: dict[str, Floats] = {}
    for option in node.values:
        if option.name.name in values:
            raise Mistake(option.name, f"the option '{option.name.name}' is given twice")
        values[option.name.name] = amounts = evaluator.number(option.parts[0], frame).floats
        frame.forbid(np.abs(amounts) > LARGEST_WEIGHT, option, f"this number is past the limit of {LARGEST_WEIGHT:g}")
    first, last = _cycles(evaluator, node.during, frame)
    return Treatment(node.keyword, scope.locate(node), frame, items, values, first, last)


def _cycles(evaluator: Evaluator, during: syntax.Node | None, frame: Frame) -> tuple[Ints, Ints]:
    """A range that is empty has no cycles, so a param can switch a statement off."""
    if during is None:
        return np.ones(frame.size, np.int64), np.full(frame.size, LAST_CYCLE)
    is_set = isinstance(during, syntax.Name) and during.name in evaluator.scope.sets
    if is_set or isinstance(during, syntax.Braces | syntax.Comprehension):
        raise Mistake(during, "'during' takes a range or one cycle", "for a set, loop over it: during c for c in ...")
    ends = during.parts if isinstance(during, syntax.Range) else [during, during]
    first, last = (evaluator.number(end, frame).floats for end in ends)
    frame.forbid((first % 1 != 0) | (last % 1 != 0), during, "cycles are whole numbers")
    frame.forbid((first < 1) & (first <= last), during, "cycles are counted from 1")
    return np.clip(first, 1, LAST_CYCLE).astype(np.int64), np.where(
        first <= last, np.minimum(last, LAST_CYCLE), 0
    ).astype(np.int64)
