"""Grounds a soft or hard statement: first its instances, and then their weights, which can be redone alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from csnc.base import numbers
from csnc.base.diagnostics import Mistake, Span
from csnc.base.numbers import FEW, Numbers
from csnc.language import syntax
from csnc.language.expressions import Evaluator
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.language.literals import Items
from csnc.language.scope import Scope
from csnc.language.variables import FIRST_BIT
from csnc.model.comparisons import ground_objective, ground_requirement
from csnc.model.counts import ground_count
from csnc.model.statements import LARGEST_WEIGHT, Bias, Body, Count, Formula, Pairs, Statement, memory_for


def rows_of(evaluator: Evaluator, loop: syntax.Loop | None) -> Frame:
    if loop is None:
        return evaluator.outside
    frame, _ = evaluator.loop(loop, evaluator.outside)
    evaluator.scope.spend("ground instances", frame.size, loop)
    if loop.generators and not frame.size:
        evaluator.scope.warn(loop, "this loop yields nothing, so the statement has no effect")
    return frame


def has_plain_weight(node: syntax.Constraint) -> bool:
    """Whether its weight is a number that needs no working out and no check, as in most one-line statements."""
    if node.is_one_way:
        return False
    weight = node.weight
    is_plain = isinstance(weight, syntax.Number) and weight.exact is None and abs(weight.value) <= LARGEST_WEIGHT
    return node.keyword in ("bias", "support", "inhibit", "prefer") and (is_plain or weight is None)


def ground_constraint(grounder: ItemGrounder, node: syntax.Constraint) -> Statement:
    """A soft statement's weights are left empty, for `weigh`, unless they are plain."""
    scope, frame = grounder.scope, rows_of(grounder.evaluator, node.loop)
    if node.keyword in ("minimize", "maximize"):
        objective, weights = ground_objective(grounder, node, frame)
        _warn_of_merged_rows(node, frame, scope)
        scope.spend("bytes of memory", memory_for(objective), node)
        return Statement(node.keyword, scope.locate(node), frame, objective, None if weights.is_plain else weights)
    body = _body(grounder, node, frame)
    if node.keyword in ("support", "inhibit", "exclusive") and node.partners is None:
        _check_not_alone(grounder, node, frame)
    if has_plain_weight(node):
        weight = node.weight.value if isinstance(node.weight, syntax.Number) else 1.0
        body.weights = np.array([-weight if node.keyword == "inhibit" else weight]).repeat(frame.size)
    if body.weights is not None:
        _warn_of_merged_rows(node, frame, scope)
    scope.spend("bytes of memory", memory_for(body), node)
    return Statement(node.keyword, scope.locate(node), frame, body)


def _body(grounder: ItemGrounder, node: syntax.Constraint, frame: Frame) -> Body:
    unweighed = np.zeros(0)
    match node.keyword:
        case "bias":
            return Bias(grounder.items(node.subject, frame), unweighed)
        case "support" | "inhibit":
            items = grounder.items(node.subject, frame)
            if node.partners is None:
                return Pairs(items, None, unweighed)
            partners = grounder.items(node.partners, frame)
            if node.is_one_way:
                check_hypotheses(items, node.subject, "a one-way weight")
                check_hypotheses(partners, node.partners, "a one-way weight")
            return Pairs(items, partners, unweighed, node.is_one_way)
        case "prefer":
            return Formula(grounder.formula(node.subject[0], frame), unweighed)
        case "require":
            return ground_requirement(grounder, node.subject[0], frame)
    return replace(ground_count(grounder, node, frame), weights=None if node.weight is None else unweighed)


def weigh(evaluator: Evaluator, node: syntax.Constraint, statement: Statement) -> Statement:
    frame, body = replace(statement.loop, symbols=evaluator.scope.symbols), statement.body
    weights = Numbers(np.ones(frame.size)) if node.weight is None else evaluator.amount(node.weight, frame, "weight")
    place = node.weight or node
    frame.forbid(np.abs(weights.floats) > LARGEST_WEIGHT, place, f"this weight is past the limit of {LARGEST_WEIGHT:g}")
    if isinstance(body, Count):
        frame.forbid(weights.floats <= 0, place, "a penalty must be positive")
        if body.scales is not None:
            weights = numbers.calculate("/", numbers.calculate("/", weights, body.scales, FEW), body.scales, FEW)
    if node.is_one_way:
        weights = numbers.calculate("/", weights, Numbers(np.full(frame.size, 2.0)), FEW)
    if weights.is_rounded:
        evaluator.scope.round_off(place)
    weights = -weights if node.keyword == "inhibit" else weights
    exact = None if weights.is_plain else weights
    return Statement(statement.keyword, statement.location, frame, replace(body, weights=weights.floats), exact)


def check_hypotheses(items: Items, written: Sequence[syntax.Node], what: str) -> None:
    if (items.literals >= 2 * FIRST_BIT).any():
        raise Mistake(
            Span(written[0].start, written[-1].end),
            f"{what} needs hypotheses, since a formula or a definition has no activation of its own",
        )


def _warn_of_merged_rows(node: syntax.Constraint, frame: Frame, scope: Scope) -> None:
    """A soft statement over a table's rows earns once for rows that look alike, unless they name hypotheses."""
    for merged in filter(None, (binding.merged for binding in frame.bindings)):
        if not any(axis.members.merged == merged for family in scope.families.values() for axis in family.axes):
            scope.warn(
                node.loop or node,
                f"{merged} in this statement",
                "to count each row, also name a column that tells them apart in csv(), such as an id",
                "if once is right, loop over {row for row in ...}",
            )


def _check_not_alone(grounder: ItemGrounder, node: syntax.Constraint, frame: Frame) -> None:
    """`exclusive x[i] for i in S` makes a group of one for each i, which is never what was meant."""
    scope, item = grounder.scope, node.subject[0]
    plain = item.parts[0] if isinstance(item, syntax.Not) else item
    if (
        len(node.subject) == 1
        and isinstance(plain, syntax.Name | syntax.Subscript)
        and not grounder.referrer.is_slice(plain, frame)
    ):
        loop = scope.locate(node.loop).text if node.loop and node.loop.generators else "for ..."
        raise Mistake(
            item,
            f"'{node.keyword}' needs two or more items, and has one",
            f"to relate all the rows of a loop, put it in braces: {node.keyword} {{{scope.locate(item).text} {loop}}}",
        )
