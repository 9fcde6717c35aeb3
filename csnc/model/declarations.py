"""Grounds the declarations of hypotheses, integers and definitions."""

from dataclasses import replace

import numpy as np

from csnc.base.diagnostics import Mistake
from csnc.base.index import Index
from csnc.language import syntax
from csnc.language.expressions import Evaluator, is_quantity
from csnc.language.items import ItemGrounder
from csnc.language.literals import Items
from csnc.language.naming import Namer
from csnc.language.polynomials import Polynomial
from csnc.language.quantities import is_formula
from csnc.language.scope import Axis, Computed, Family, Members, Scope
from csnc.language.values import leaves
from csnc.language.variables import FIRST_BIT, steps_for
from csnc.model.constraints import rows_of

LARGEST_INTEGER = 10**12  # Sums of thousands of them then stay exact.


def declare_hypotheses(evaluator: Evaluator, node: syntax.Hypothesis) -> Family:
    scope = evaluator.scope
    family = Family(node.name.name, int(scope.spent["hypotheses"]), _axes(evaluator, node), node.description)
    scope.spend("hypotheses", min(family.size, 10**300), node)
    return family


def declare_integers(evaluator: Evaluator, node: syntax.Hypothesis) -> Computed:
    """Each is its lower end plus the steps of its true bits."""
    scope, (low, high) = evaluator.scope, _ends(evaluator, node)
    family, (steps, _) = Computed(node.name.name, 0, _axes(evaluator, node)), steps_for(np.array([high - low]))
    labels = Members(scope.symbols.column([f"bit{place}" for place in range(len(steps))]))
    axes = (*family.axes, Axis("bit", labels, scope.symbols))
    family.description = node.description
    family.bits = Family(family.name, FIRST_BIT + int(scope.spent["bits of integers"]), axes, node.description)
    scope.afford("computed variables", min(family.size, 10**300), node)
    scope.spend("bits of integers", family.bits.size, node)
    units = np.arange(family.bits.first, family.bits.units.stop, dtype=np.int32)
    bits, lows = Items(np.arange(family.size + 1) * len(steps), 2 * units), np.full(family.size, low)
    literals = Namer(scope).define("integer", bits, np.tile(steps, family.size), lows, node)
    family.quantity = Polynomial.of_literals(literals)
    return family


def _ends(evaluator: Evaluator, node: syntax.Hypothesis) -> tuple[int, int]:
    place, outside = node.ends or node, evaluator.outside
    if isinstance(place, syntax.Range):
        ends = [evaluator.number(part, outside).numbers for part in place.parts]
        if any(end.is_rounded for end in ends):
            evaluator.scope.doubt(place)
        is_run = all(end.whole.all() for end in ends)
        low, high = (float(end.floats[0]) for end in ends)
    else:
        members = evaluator.members(place, outside)
        values = np.sort(evaluator.scope.symbols.as_numbers(members.columns[0]).floats)
        is_run = len(members.columns) == 1 and bool((values % 1 == 0).all() and (np.diff(values) == 1).all())
        low, high = (float(values[0]), float(values[-1])) if len(values) else (1, 0)
    if not is_run:
        raise Mistake(
            place, "an integer takes all the whole numbers between two ends", "give it a range, such as 0..100"
        )
    if low > high:
        raise Mistake(place, "this range is empty, so the integer has no value to take")
    if max(-low, high) > LARGEST_INTEGER:
        raise Mistake(place, f"an end of this range is past the limit of {LARGEST_INTEGER:,}")
    return int(low), int(high)


def _axes(evaluator: Evaluator, node: syntax.Hypothesis) -> tuple[Axis, ...]:
    scope, axes = evaluator.scope, []
    scope.limits.check("values in a tuple", len(node.indices), node)
    for index in node.indices:
        members = evaluator.members(index, evaluator.outside)
        if not isinstance(index, syntax.Name):
            scope.spend("set members", len(members), index)
            scope.symbols.admit(members.values)
        axes.append(Axis(scope.locate(index).text, members, scope.symbols))
    return tuple(axes)


def define(grounder: ItemGrounder, node: syntax.Define) -> Computed:
    """Its one index set has a member for each row of its loop."""
    evaluator, scope = grounder.evaluator, grounder.scope
    frame, family = rows_of(evaluator, node.loop), Computed(node.name.name, 0)
    _check_form(scope, node)
    indices = [leaf for index in node.indices for leaf in leaves(evaluator.value(index, frame))]
    scope.limits.check("values in a tuple", len(indices), node)
    keys = [scope.symbols.keys(column, column.origin.clashes) for column in indices] or [np.zeros(frame.size, np.int64)]
    advice = "give it an index for each loop variable, or add the rows up with sum()"
    frame.forbid(
        Index(keys).first != np.arange(frame.size), node.name, f"this defines a member of '{family.name}' twice", advice
    )
    if indices:
        members = Members(indices[0] if len(indices) == 1 else tuple(indices))
        family.axes = (Axis(", ".join(scope.locate(index).text for index in node.indices), members, scope.symbols),)
        scope.symbols.admit(members.values)
    elif not frame.size:
        raise Mistake(node, f"the loop yields nothing, so '{family.name}' has no value")
    if _is_true_or_false(grounder, node.value) and is_quantity(node.value, scope, frame):
        family.literals = grounder.literal(node.value, frame)
    else:
        quantity = grounder.namer.linear(grounder.quantities.ground(node.value, frame), node.value)
        family.quantity = replace(quantity, degree=1)
    return family


def _check_form(scope: Scope, node: syntax.Define) -> None:
    name = node.name.name
    for index in node.indices:
        is_named = isinstance(index, syntax.Name) and index.name in scope.sets
        if is_named or isinstance(index, syntax.Range | syntax.Braces):
            advice = f"write: define {name}[i] = ... for i in {scope.locate(index).text}"
            raise Mistake(index, "a definition takes its indices from a loop", advice)
    waiting = [node.value]
    while waiting:
        part = waiting.pop()
        is_bare = isinstance(part, syntax.Name) and part.name == name and not node.indices
        if (is_bare and scope.symbols.admitted_by(name) is None) or (
            isinstance(part, syntax.Subscript) and part.name.name == name
        ):
            advice = "for a running total, use sum() over a range; or declare an integer, and require its equation"
            raise Mistake(part, f"'{name}' cannot be defined from itself", advice)
        if isinstance(part, syntax.Branch) and not isinstance(part, syntax.Subscript | syntax.Loop):
            waiting += part.parts[:1] if isinstance(part, syntax.Comprehension) else part.parts


def _is_true_or_false(grounder: ItemGrounder, node: syntax.Node) -> bool:
    if isinstance(node, syntax.Conditional):
        return all(_is_true_or_false(grounder, side) for side in node.parts[::2])
    if isinstance(node, syntax.Name | syntax.Subscript):
        family = grounder.scope.families.get(node.name if isinstance(node, syntax.Name) else node.name.name)
        return family is not None and not (isinstance(family, Computed) and family.literals is None)
    return is_formula(node)
