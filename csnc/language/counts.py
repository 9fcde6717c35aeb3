"""Grounds counts. Factors and bounds are scaled to whole numbers, so that every later test is exact."""

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, reduce_rows
from csnc.base.index import Index
from csnc.language import syntax
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.language.scaling import LONG, finest_decimal, makes_whole, whole_scale
from csnc.language.statements import UNBOUNDED, Count, Items
from csnc.language.values import spell

LARGEST_TOTAL = 2.0**60
MOST_APART = 20_000  # Instances that are worth scaling one by one, if a long common scale would do.
TOO_WIDE = (
    "the factors of this count span more than the limit of 18 digits, so they cannot be added exactly",
    "round them, or rescale the largest and the smallest",
)


def ground_count(grounder: ItemGrounder, node: syntax.Constraint, frame: Frame) -> Count:
    evaluator = grounder.evaluator
    bound = np.ones(frame.size) if node.bound is None else evaluator.number(node.bound, frame).numbers
    items, factors = grounder.counted(node.subject, frame, factors=node.keyword != "exclusive")
    _check_no_repeats(grounder, items, None if factors is None else np.isnan(factors), node, frame)
    weights = None
    if node.weight is not None:
        weights = evaluator.amount(node.weight, frame, "weight")
        frame.forbid(weights <= 0, node.weight, "a penalty must be positive")

    factors = None if factors is None else np.nan_to_num(factors, nan=1)
    with np.errstate(over="ignore"):
        reach = items.lengths if factors is None else reduce_rows(np.add, np.abs(factors), items.starts)
        has_low, has_high = node.keyword in ("exactly", "at least"), node.keyword != "at least"
        # A bound that no total comes near would only waste digits.
        far = np.ceil(2.0 * reach + 1)
        bound = np.where((bound > far) & (weights is None or not has_low), far, bound)
        bound = np.where((bound < -far) & (weights is None or not has_high), -far, bound)
    scales = _scales(items, factors, bound, reach + np.abs(bound), node, frame)
    if factors is None and (scales != 1).any():
        factors = np.ones(len(items.literals))
    whole = np.rint(bound * scales).astype(np.int64)
    return Count(
        items,
        None if factors is None else np.rint(factors * scales.repeat(items.lengths)).astype(np.int64),
        whole if has_low else np.broadcast_to(-UNBOUNDED, frame.size),
        whole if has_high else np.broadcast_to(UNBOUNDED, frame.size),
        None if weights is None else weights / scales / scales,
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
        family = next(family for family in grounder.scope.families.values() if unit < family.units.stop)
        indices = list(map(spell, family.indices_of(unit)))
        name = "not " * negated + family.name + f"[{','.join(indices)}]" * bool(indices)
        raise frame.mistake(
            syntax.Node(node.subject[0].start, node.subject[-1].end),
            int(items.owners[repeats[0]]),
            f"{name} appears twice in one count",
            "leave such rows out with 'where', or to count an item twice, give it a factor, as in 2 * h",
        )


def _scales(
    items: Items, factors: Floats | None, bound: Floats, totals: Array, node: syntax.Constraint, frame: Frame
) -> Floats:
    """A multiplier for each instance that makes its numbers whole: one for all, if there is one."""
    frame.forbid(totals > 1e100, node, *TOO_WIDE)
    largest = LARGEST_TOTAL / np.maximum(totals, 1e-100)
    numbers = np.concatenate([bound, [1.0] if factors is None else factors])
    scale = whole_scale(numbers, largest.min(initial=1e100))
    if scale and (np.abs(numbers).max(initial=0) * scale < LONG or frame.size > MOST_APART):
        return np.broadcast_to(float(scale), frame.size)
    scales = np.empty(frame.size)
    for row in range(frame.size):
        numbers = np.append(1 if factors is None else factors[items.starts[row] : items.starts[row + 1]], bound[row])
        # What no scale makes whole, such as a square root, is rounded at the finest that fits.
        scales[row] = whole_scale(numbers, largest[row]) or finest_decimal(largest[row])
        if not makes_whole(numbers, scales[row], 1e-9):
            raise frame.mistake(node, row, *TOO_WIDE)
    return scales
