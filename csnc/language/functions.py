"""The functions that give a value: abs, round, sqrt, min, max, size and sum."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Floats, Ints, owners_of, starts_of, sum_by
from csnc.base.diagnostics import Mistake, Placed, suggestion
from csnc.language import sets, syntax
from csnc.language.arithmetic import INEXACT, is_whole
from csnc.language.frames import Frame
from csnc.language.scaling import whole_scale
from csnc.language.values import LARGEST_EXACT, Column, Values, leaves, length, nothing, take

if TYPE_CHECKING:
    from csnc.language.expressions import Evaluator

ARGUMENTS = {"abs": (1,), "sqrt": (1,), "round": (1, 2)}
AGGREGATES = ("min", "max", "size", "sum")


def call(evaluator: Evaluator, node: syntax.Call, frame: Frame) -> Values:
    name = node.name.name
    if name in AGGREGATES:
        return _aggregate(evaluator, node, frame)
    if name in sets.FUNCTIONS:
        raise Mistake(node, f"{name}() gives a set, but a value is needed")
    if name in ("any", "all"):
        raise Mistake(node, f"{name}() joins hypotheses, and stands only in 'prefer' and 'require'")
    if name not in ARGUMENTS:
        known = [*ARGUMENTS, *AGGREGATES]
        hint = suggestion(name, [*known, *sets.FUNCTIONS]) or f"the functions are {', '.join(known)}"
        raise Mistake(
            node.name, f"unknown function '{name}'", "to count a set, write size()" if name == "len" else hint
        )
    if len(node.parts) not in ARGUMENTS[name]:
        raise Mistake(node, f"{name}() takes one number" + ", and then how many decimals" * (name == "round"))
    operand = evaluator.number(node.parts[0], frame)
    if name == "sqrt":
        frame.forbid(operand.numbers < 0, node, "a negative number has no square root")
    if len(node.parts) == 2:
        decimals = evaluator.number(node.parts[1], frame).numbers
        frame.forbid(~np.isin(decimals, range(-15, 16)), node.parts[1], "decimals must be whole, from -15 to 15")
        rounded = map(round, operand.numbers.tolist(), decimals.astype(int).tolist())
        return Column.of_numbers(np.fromiter(rounded, float), operand.merged)
    function = {"abs": np.abs, "sqrt": np.sqrt, "round": np.rint}[name]
    return Column.of_numbers(function(operand.numbers), operand.merged)


def as_numbers(values: Values, place: Placed, frame: Frame, rows: Ints | None = None) -> Column:
    """The values, which must be numbers. `rows` gives each one's row of the frame, if not its own."""
    if isinstance(values, Column) and not values.is_symbol.any():
        return values
    if not length(values):
        return nothing()
    wrong = int(values.is_symbol.argmax()) if isinstance(values, Column) else 0
    found = f"the {'symbol' if isinstance(values, Column) else 'tuple'} {frame.show(values, wrong)}"
    raise frame.mistake(place, wrong if rows is None else int(rows[wrong]), f"expected a number, but this is {found}")


def to_add(column: Column, place: Placed, role: str) -> Floats:
    if column.merged:
        raise Mistake(
            place,
            f"this {role} would miss rows: {column.merged}",
            "in csv(), also name a column that tells the rows apart",
        )
    return column.numbers


def _aggregate(evaluator: Evaluator, node: syntax.Call, frame: Frame) -> Values:
    name = node.name.name
    if frame.bindings and frame.size > 0 and not sets.depends_on(node, frame):
        return take(_aggregate(evaluator, node, evaluator.outside), np.zeros(frame.size, np.int64))
    if len(node.parts) == 1:
        members = evaluator.members(node.parts[0], frame)
    elif name == "size" or not node.parts:
        raise Mistake(node, f"{name}() takes one set" + ", or several values" * (name != "size"))
    else:
        members = sets.listed([evaluator.value(part, frame) for part in node.parts], node.parts, frame)
    if not frame.size:
        return nothing()
    owners = owners_of(np.array([len(members)])) if members.owners is None else members.owners
    counts = np.bincount(owners, minlength=frame.size)
    if name == "size":
        return Column.of_numbers(counts)
    if name == "sum":
        terms = to_add(as_numbers(members.values, node.parts[0], frame, owners), node, "sum")
        reach = float(sum_by(owners, np.abs(terms), frame.size).max())
        if reach >= LARGEST_EXACT and (reach > 1e300 or is_whole(terms).all()):
            raise Mistake(node, INEXACT)
        # Decimals are added as whole numbers, so that no rounding builds up.
        scale = whole_scale(terms, 1e14 / max(reach, 1e-100))
        totals = sum_by(owners, terms if scale is None else np.rint(terms * scale), frame.size) / (scale or 1)
        return Column.of_numbers(totals)

    frame.forbid(counts == 0, node, f"{name}() of nothing has no value")
    columns = leaves(members.values)
    for column in columns:
        symbols = sum_by(owners, column.is_symbol, frame.size)
        frame.forbid((symbols > 0) & (symbols < counts), node, "cannot order a number against a symbol")
    order = np.lexsort([*(frame.symbols.order(column) for column in reversed(columns)), owners])
    starts = starts_of(counts)
    extreme = take(members.values, order[starts[:-1] if name == "min" else starts[1:] - 1])
    for column in leaves(extreme) if len(node.parts) == 1 else ():
        column.merged = ""  # Repeats make no difference to an extreme.
    return extreme
