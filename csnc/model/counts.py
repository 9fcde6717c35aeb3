"""Grounds counts. Factors and bounds are scaled to whole numbers, so that every later test is exact."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Ints, owners_of, reduce_rows
from csnc.base.index import Index
from csnc.base.numbers import FEW, Numbers
from csnc.base.ratios import Ratios, TooLong, largest, over_common_bottoms
from csnc.language import syntax
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.language.literals import Items
from csnc.language.values import spell
from csnc.model.statements import UNBOUNDED, Count

LARGEST_TOTAL = 2**60  # Sums and differences of totals then fit in int64.
KEPT = 1e-9  # Rounding a count must keep each of its numbers to within this share.
TOO_WIDE = (
    "the factors of this count span more than the limit of 18 digits, so they cannot be added exactly",
    "round them, or rescale the largest and the smallest",
)


class Scaled(NamedTuple):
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
        scaled = Scaled(None, np.broadcast_to(np.int64(1), frame.size))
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
    if len(repeats):
        unit, negated = divmod(int(items.literals[repeats[0]]), 2)
        family = next(family for family in grounder.scope.families.values() if family.first <= unit < family.units.stop)
        indices = list(map(spell, family.indices_of(unit)))
        name = f"{family.name}[{','.join(indices)}]" if indices else family.name
        raise frame.mistake(
            syntax.Node(node.subject[0].start, node.subject[-1].end),
            int(items.owners[repeats[0]]),
            f"{'not ' if negated else ''}{name} appears twice in one count",
            "leave such rows out with 'where', or to count an item twice, give it a factor, as in 2 * h",
        )


def _scaled(items: Items, factors: Numbers | None, bound: Numbers, node: syntax.Constraint, frame: Frame) -> Scaled:
    given = [bound] if factors is None else [factors, bound]
    if all(part.is_plain and largest(part.floats) < 2**32 and part.whole.all() for part in given):
        return Scaled(None if factors is None else factors.floats.astype(np.int64), bound.floats.astype(np.int64))

    # Each instance becomes a ragged row of its factors and then its bound.
    starts = items.starts + np.arange(frame.size + 1)
    is_bound = np.zeros(starts[-1], bool)
    is_bound[starts[1:] - 1] = True
    order = np.where(is_bound, len(items.literals) + is_bound.cumsum(), (~is_bound).cumsum()) - 1
    entries = Numbers.chain([Numbers(np.ones(len(items.literals))) if factors is None else factors, bound])[order]

    whole, scales, is_exact = np.zeros(starts[-1], np.int64), Numbers(np.ones(frame.size)), np.zeros(frame.size, bool)
    with suppress(TooLong, OverflowError):
        whole, scales, is_exact = _exactly(entries, starts)
    if is_exact.all():
        return Scaled(whole[~is_bound], whole[is_bound], scales)

    sizes = reduce_rows(np.add, np.abs(entries.floats), starts)
    finest = 10.0 ** np.floor(np.log10(LARGEST_TOTAL / 2 / np.maximum(sizes, 1e-100)))
    owners = owners_of(np.diff(starts))
    stretched, kept = entries.floats * finest[owners], is_exact[owners]
    blur = np.where(kept, 0, (2 * entries.blur) * finest[owners] + 1)
    lost = ~kept & (np.abs(stretched - np.rint(stretched)) > KEPT * np.abs(stretched))
    slack = reduce_rows(np.add, blur, starts)
    frame.forbid(reduce_rows(np.logical_or, lost, starts) | ~(slack < LARGEST_TOTAL / 2), node, *TOO_WIDE)
    whole = np.where(kept, whole, np.rint(stretched).astype(np.int64))
    scales = scales.replacing(np.flatnonzero(~is_exact), Numbers(finest[~is_exact]))
    return Scaled(whole[~is_bound], whole[is_bound], scales, np.ceil(slack).astype(np.int64))


def _exactly(entries: Numbers, starts: Ints) -> tuple[Ints, Numbers, Bools]:
    """The entries as whole numbers, each row's multiplier, and the rows for which that is exact and fits."""
    lengths = np.diff(starts)
    unrounded = Numbers(np.where(entries.rounded, 0, entries.floats), entries.fractions)
    top, bottom = over_common_bottoms(unrounded.ratios(allow_long=len(entries) <= 10 * FEW), starts)
    divisors: Array = np.maximum(reduce_rows(np.gcd, np.abs(top), starts), 1)
    top = top // divisors.repeat(lengths)
    fits = reduce_rows(np.add, np.abs(top), starts) <= LARGEST_TOTAL
    is_exact: Bools = fits & ~reduce_rows(np.logical_or, entries.rounded, starts)
    scales = Ratios(np.where(is_exact, bottom, 1), np.where(is_exact, divisors, 1)).reduced()
    return np.where(is_exact.repeat(lengths), top, 0).astype(np.int64), Numbers.of_ratios(scales), is_exact
