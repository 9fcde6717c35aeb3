"""Grounds counts. Factors and bounds are scaled to whole numbers, so that every later test is exact."""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints, reduce_rows
from csnc.base.index import Index
from csnc.base.numbers import Numbers
from csnc.base.ratios import largest
from csnc.language import syntax
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.language.literals import Items
from csnc.language.scaling import scale_rows
from csnc.language.scope import Computed
from csnc.language.values import spell
from csnc.language.variables import FIRST_BIT
from csnc.model.statements import UNBOUNDED, Count

TOO_WIDE = (
    "the factors of this count span more than the limit of 18 digits, so they cannot be added exactly",
    "round them, or rescale the largest and the smallest",
)


class WholeCount(NamedTuple):
    """A count's numbers, times each instance's `scales`. Where they had to be rounded, a total may be `slack` out."""

    factors: Ints | None
    bound: Ints
    scales: Numbers | None = None
    slack: Ints | None = None


def ground_count(grounder: ItemGrounder, node: syntax.Constraint, frame: Frame) -> Count:
    evaluator = grounder.evaluator
    items, factors, bare = grounder.counted(node.subject, frame, factors=node.keyword != "exclusive")
    _check_no_repeats(grounder, items, bare, node, frame)
    has_low, has_high = node.keyword in ("exactly", "at least"), node.keyword != "at least"
    is_hard = node.weight is None
    if node.bound is None:
        scaled = WholeCount(None, np.broadcast_to(np.int64(1), frame.size))
    else:
        bound = evaluator.number(node.bound, frame).numbers
        with np.errstate(over="ignore"):
            reach = items.lengths if factors is None else reduce_rows(np.add, np.abs(factors.floats), items.starts)
            far = np.ceil(2.0 * reach + 1)
        # A bound that no total comes near would only waste digits.
        too_high = (bound.floats > far) & (is_hard or not has_low)
        too_low = (bound.floats < -far) & (is_hard or not has_high)
        if len(rows := np.flatnonzero(too_high | too_low)):
            bound = bound.replacing(rows, Numbers(np.where(too_high, far, -far)[rows]))
        frame.forbid(reach + np.abs(bound.floats) > 1e100, node, *TOO_WIDE)
        scaled = _scaled(items, factors, bound, node, frame)

    low = high = scaled.bound
    if scaled.slack is not None:
        evaluator.scope.round_off(node)
        if is_hard:  # Widened, it allows every state that the true count does, so a conflict is still one.
            low, high = low - scaled.slack, high + scaled.slack
    return Count(
        items,
        scaled.factors,
        low if has_low else np.broadcast_to(-UNBOUNDED, frame.size),
        high if has_high else np.broadcast_to(UNBOUNDED, frame.size),
        None,
        scaled.scales,
    )


def _check_no_repeats(
    grounder: ItemGrounder, items: Items, bare: Bools | None, node: syntax.Constraint, frame: Frame
) -> None:
    if bare is not None:
        items = Items.of_owners(items.owners[bare], items.literals[bare], len(items))
    if items.width == 2:
        repeats = 2 * np.flatnonzero(items.literals[::2] == items.literals[1::2])
    elif (np.diff(keys := items.owners << 32 | items.literals) > 0).all():
        return
    else:
        repeats = np.flatnonzero(Index([keys]).first != np.arange(len(keys)))
    repeats = repeats[items.literals[repeats] < 2 * FIRST_BIT]  # Two definitions may come to the same thing.
    if len(repeats):
        unit, negated = divmod(int(items.literals[repeats[0]]), 2)
        families = (family for family in grounder.scope.families.values() if not isinstance(family, Computed))
        if (family := next((each for each in families if each.first <= unit < each.units.stop), None)) is None:
            return
        indices = list(map(spell, family.indices_of(unit)))
        name = f"{family.name}[{','.join(indices)}]" if indices else family.name
        raise frame.mistake(
            syntax.Node(node.subject[0].start, node.subject[-1].end),
            int(items.owners[repeats[0]]),
            f"{'not ' if negated else ''}{name} appears twice in one count",
            "leave such rows out with 'where', or to count an item twice, give it a factor, as in 2 * h",
        )


def _scaled(items: Items, factors: Numbers | None, bound: Numbers, node: syntax.Constraint, frame: Frame) -> WholeCount:
    given = [bound] if factors is None else [factors, bound]
    if all(part.is_plain and largest(part.floats) < 2**32 and part.whole.all() for part in given):
        return WholeCount(None if factors is None else factors.floats.astype(np.int64), bound.floats.astype(np.int64))
    entries = Numbers.chain([Numbers(np.ones(len(items.literals))) if factors is None else factors, bound])
    scaled = scale_rows(entries, np.concatenate([items.owners, np.arange(frame.size)]), frame.size)
    if scaled.spoilt is not None:
        frame.forbid(scaled.spoilt, node, *TOO_WIDE)
    whole, bounds = np.split(scaled.whole, [len(items.literals)])
    return WholeCount(
        whole, bounds, scaled.scales, None if scaled.slack is None else np.ceil(scaled.slack).astype(np.int64)
    )
