"""Grounds the statements that take quantities: `minimize`, `maximize`, and `require` of a comparison."""

from dataclasses import replace

import numpy as np

from csnc.base import numbers
from csnc.base.arrays import sum_by
from csnc.base.numbers import FEW, Numbers
from csnc.language import syntax
from csnc.language.expressions import is_quantity
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.language.naming import as_rows
from csnc.language.polynomials import Polynomial
from csnc.language.scaling import scale_rows
from csnc.language.variables import total_range
from csnc.model.statements import LARGEST_WEIGHT, UNBOUNDED, Count, Formula, Objective

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}


def ground_objective(grounder: ItemGrounder, node: syntax.Constraint, frame: Frame) -> tuple[Objective, Numbers]:
    """And its exact weights, which undo the scaling that made each instance's factors whole."""
    grounder.may_multiply, (place,) = True, node.subject
    quantity = grounder.namer.linear(grounder.quantities.ground(place, frame), place)
    if not is_quantity(place, grounder.scope, frame):
        grounder.scope.warn(place, f"this is the same in every state, so there is nothing to {node.keyword}")
    sizes = grounder.namer.sizes(quantity)
    reaches = sum_by(quantity.owners, np.abs(quantity.coefficients.floats) * sizes, frame.size)
    frame.forbid(reaches > LARGEST_WEIGHT, place, f"this quantity can pass the limit of {LARGEST_WEIGHT:g}")
    scaled = scale_rows(quantity.coefficients, quantity.owners, frame.size, sizes)
    if scaled.slack is not None:
        grounder.scope.round_off(place)
        grounder.namer.check_rounding(quantity, quantity.owners, scaled, place)
    items, factors, constants = as_rows(quantity, scaled.whole)
    weights = Numbers(np.full(frame.size, 1.0 if node.keyword == "maximize" else -1.0))
    if scaled.scales is not None:
        weights = numbers.calculate("/", weights, scaled.scales, 10 * FEW)
    low, high = total_range(items, factors, constants, *grounder.scope.variables.range_of(items.literals))
    reaches = sum_by(quantity.owners, np.abs(scaled.whole) * sizes, frame.size)
    return Objective(items, factors, constants, low, high, reaches, weights.floats), weights


def ground_requirement(grounder: ItemGrounder, node: syntax.Node, frame: Frame) -> Count | Formula:
    if not (isinstance(node, syntax.Comparison) and is_quantity(node, grounder.scope, frame)):
        return Formula(grounder.formula(node, frame), None)
    sides = grounder.sides(node, frame)
    return _as_count(grounder, node, sides) or Formula(grounder.compared(node, sides), None)


def _as_count(grounder: ItemGrounder, node: syntax.Comparison, sides: list[Polynomial]) -> Count | None:
    """A sum of things that are true or false, between numbers, is a count, which the solvers know best."""
    rows = sides[0].rows
    if not set(node.operators) <= MIRRORED.keys():
        return None
    if len(sides) == 2:
        total = Polynomial.total([sides[0], -sides[1]])
        bounds = [(node.operators[0], Numbers(np.zeros(rows)))]
    elif len(sides) == 3 and not (sides[0].degree or sides[2].degree):
        total = sides[1]
        bounds = [(MIRRORED[node.operators[0]], sides[0].split()[1]), (node.operators[1], sides[2].split()[1])]
    else:
        return None
    least, most = grounder.scope.variables.range_of(total.first)
    if not total.is_linear or (least < 0).any() or (most > 1).any():
        return None

    entries = Numbers.chain([total.coefficients, *(bound for _, bound in bounds)])
    scaled = scale_rows(entries, np.concatenate([total.owners, np.tile(np.arange(rows), len(bounds))]), rows)
    if scaled.slack is not None:
        return None
    terms = len(total.owners)
    items, factors, constants = as_rows(total, scaled.whole[:terms])
    count = Count(items, factors, np.full(rows, -UNBOUNDED), np.full(rows, UNBOUNDED), None, scaled.scales)
    for (operator, _), bound in zip(bounds, scaled.whole[terms:].reshape(len(bounds), rows), strict=True):
        if "<" not in operator:
            count.low = np.maximum(count.low, bound - constants + (operator == ">"))
        if ">" not in operator:
            count.high = np.minimum(count.high, bound - constants - (operator == "<"))
    return replace(count, factors=None) if (factors == 1).all() else count
