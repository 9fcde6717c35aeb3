"""The functions that give a value, such as abs, round and sum."""

from collections.abc import Callable
from datetime import date

import numpy as np

from csnc.base import numbers
from csnc.base.arrays import Bools, Ints, max_by, owners_of, starts_of
from csnc.base.diagnostics import Mistake, suggestion
from csnc.base.moments import DAY
from csnc.base.numbers import Numbers
from csnc.language import matching, sets, syntax
from csnc.language.arithmetic import TOO_LARGE, as_numbers, calculate, to_add
from csnc.language.context import Context
from csnc.language.frames import Frame
from csnc.language.symbols import FIRST_DATE, FIRST_TIME
from csnc.language.values import WRITTEN, Column, Values, leaves, nothing, take

AGGREGATES = ("min", "max", "size", "sum")
EPOCH = date(1970, 1, 1).toordinal()  # days() counts from here, as numpy and pandas do.


def call(context: Context, node: syntax.Call, frame: Frame) -> Values:
    name = node.name.name
    if name in AGGREGATES:
        return _aggregate(context, node, frame)
    if name in sets.FUNCTIONS:
        raise Mistake(node, f"{name}() gives a set, but a value is needed")
    if name in ("any", "all"):
        raise Mistake(node, f"{name}() joins hypotheses, so it is not known before solving")
    if name not in FUNCTIONS:
        known = [*FUNCTIONS, *AGGREGATES]
        hint = suggestion(name, [*known, *sets.FUNCTIONS]) or f"the functions are {', '.join(known)}"
        raise Mistake(
            node.name, f"unknown function '{name}'", "to count a set, write size()" if name == "len" else hint
        )
    if name == "round" and len(node.parts) not in (1, 2):
        raise Mistake(node, "round() takes one number, and then how many decimals")
    if name != "round" and len(node.parts) != 1:
        raise Mistake(node, f"{name}() takes one value")
    return FUNCTIONS[name](context, node, frame)


def _abs(context: Context, node: syntax.Call, frame: Frame) -> Column:
    operand = context.number(node.parts[0], frame)
    return Column.of(abs(operand.numbers), operand.origin.computed(WRITTEN))


def _sqrt(context: Context, node: syntax.Call, frame: Frame) -> Column:
    operand = context.number(node.parts[0], frame.hurried())
    frame.forbid(operand.floats < 0, node, "a negative number has no square root")
    return Column.of(numbers.square_root(operand.numbers), operand.origin.computed(WRITTEN))


def _logarithm_or_power(context: Context, node: syntax.Call, frame: Frame) -> Column:
    operand = context.number(node.parts[0], frame.hurried())
    if node.name.name == "log":
        frame.forbid(operand.floats <= 0, node, "only a positive number has a logarithm")
    result = numbers.natural(node.name.name, operand.numbers)
    frame.forbid(~np.isfinite(result.floats), node, TOO_LARGE)
    return Column.of(result, operand.origin.computed(WRITTEN))


def _floor_or_ceil(context: Context, node: syntax.Call, frame: Frame) -> Column:
    operand, one = context.number(node.parts[0], frame), Column.of_floats(np.ones(frame.size))
    if node.name.name == "floor":
        return calculate("//", operand, one, node, frame)
    below = calculate("//", Column.of(-operand.numbers, operand.origin), one, node, frame)
    return Column.of(-below.numbers, below.origin)


def _round(context: Context, node: syntax.Call, frame: Frame) -> Column:
    def attempt(rows: Frame) -> tuple[Column, Bools]:
        operand = context.number(node.parts[0], rows)
        if len(node.parts) == 1:
            whole, unsure = numbers.rounded_to_whole(operand.numbers)
            return Column.of(whole, operand.origin.computed(WRITTEN)), unsure
        decimals = context.number(node.parts[1], rows).floats
        rows.forbid(~np.isin(decimals, range(-15, 16)), node.parts[1], "decimals must be whole, from -15 to 15")
        ten, power = Column.of_floats(np.full(rows.size, 10)), Column.of_floats(decimals)
        scale = calculate("**", ten, power, node, rows)
        whole, unsure = numbers.rounded_to_whole(calculate("*", operand, scale, node, rows).numbers)
        return calculate("/", Column.of(whole, operand.origin), scale, node, rows), unsure

    result, unsure = attempt(frame.hurried())
    if len(rows := np.flatnonzero(unsure)):
        exact, unsure = attempt(frame.select(rows).patient())
        result = Column.of(result.numbers.replacing(rows, exact.numbers), result.origin)
        if unsure.any():
            context.scope.doubt(node)
    return result


def _moment(context: Context, node: syntax.Call, frame: Frame) -> Column:
    """A clock time as minutes from midnight, or a date as a count of days."""
    column, wants_date = context.value(node.parts[0], frame), node.name.name == "days"
    wanted = 'a date, such as "2025-01-31"' if wants_date else 'a clock time, such as "9:30"'
    if not isinstance(column, Column):
        raise Mistake(node, f"{node.name.name}() takes {wanted}")
    order = column.origin.day_first
    keys = frame.symbols.keys(column, day_first=order)
    if (wrong := keys < (FIRST_DATE if wants_date else FIRST_TIME)).any():
        row = int(wrong.argmax())
        raise frame.mistake(node, row, f"{node.name.name}() takes {wanted}, but this is {frame.show(column, row)}")
    if not wants_date:
        seconds = np.where(keys < FIRST_DATE, keys - FIRST_TIME, (keys - FIRST_DATE) % DAY)
        return calculate("/", Column.of_floats(seconds), Column.of_floats(np.full(frame.size, 60)), node, frame)
    if order is None:
        frame.forbid(
            keys != frame.symbols.keys(column, day_first=True),
            node,
            "this date is ambiguous: either the day or the month could come first",
            "write dates with the year first, as in 2025-01-31",
        )
    return Column.of_floats((keys - FIRST_DATE) // DAY - EPOCH)


def _aggregate(context: Context, node: syntax.Call, frame: Frame) -> Values:
    name = node.name.name
    if frame.bindings and frame.size > 0 and not sets.depends_on(node, frame):
        return take(_aggregate(context, node, context.outside), np.zeros(frame.size, np.int64))
    if len(node.parts) == 1:
        if isinstance(node.parts[0], syntax.Subscript):
            context.value(node.parts[0], frame)  # A slip in the name of a family is the likelier cause.
        members = context.members(node.parts[0], frame)
    elif name == "size" or not node.parts:
        raise Mistake(node, f"{name}() takes one set" + ("" if name == "size" else ", or several values"))
    else:
        members = sets.listed([context.value(part, frame) for part in node.parts], node.parts, frame)
    if not frame.size:
        return nothing()
    owners = owners_of(np.array([len(members)])) if members.owners is None else members.owners
    counts = np.bincount(owners, minlength=frame.size)
    if name == "size":
        return Column.of_floats(counts)
    if name == "sum":
        terms = to_add(as_numbers(members.values, node.parts[0], frame, owners), node, "sum")
        totals = numbers.totals(terms, starts_of(counts), frame.most_long)
        frame.forbid(~np.isfinite(totals.floats), node, TOO_LARGE)
        return Column.of(totals)
    frame.forbid(counts == 0, node, f"{name}() of nothing has no value")
    extreme = _extreme(context, node, members.values, owners, frame)
    if isinstance(extreme, Column) and extreme.origin.clashes:  # It is a number, and so equal to every spelling of it.
        extreme.origin = extreme.origin._replace(is_typed=False)
    if len(node.parts) == 1:
        for column in leaves(extreme):
            column.origin = column.origin._replace(merged="")  # Repeats make no difference to an extreme.
    return extreme


def _extreme(context: Context, node: syntax.Call, values: Values, owners: Ints, frame: Frame) -> Values:
    """The least or the greatest of each row's values."""
    symbols, columns = frame.symbols, [frame.symbols.as_numbers(column) for column in leaves(values)]
    order = np.lexsort([*(symbols.order(column, column.origin.day_first) for column in reversed(columns)), owners])
    starts, direction = starts_of(np.bincount(owners)), -1 if node.name.name == "min" else 1
    chosen = order[starts[:-1] if direction < 0 else starts[1:] - 1]
    if all(column.is_plain and not column.is_symbol.any() for column in columns):
        return take(values, chosen)
    # Sorting has only the nearest floats to go by, and cannot tell what is ambiguous.
    while True:
        signs, unsure = matching.ordering(
            context.scope, values, take(values, chosen[owners]), node, frame.select(owners)
        )
        if not (beyond := (signs == direction) & ~unsure).any():
            break
        chosen[owners[beyond]] = np.flatnonzero(beyond)
    unsure[chosen] = False
    if not unsure.any():
        return take(values, chosen)
    if not isinstance(values, Column):
        context.scope.doubt(node)
        return take(values, chosen)
    found, blur = columns[0].numbers[chosen], max_by(owners[unsure], columns[0].numbers.blur[unsure], frame.size)
    errors = np.where(blur > 0, blur + found.blur, 0 if found.errors is None else found.errors)
    return Column.of(Numbers(found.floats, found.fractions, errors), values.origin)


FUNCTIONS: dict[str, Callable[[Context, syntax.Call, Frame], Column]] = {
    "abs": _abs,
    "sqrt": _sqrt,
    "round": _round,
    "floor": _floor_or_ceil,
    "ceil": _floor_or_ceil,
    "log": _logarithm_or_power,
    "exp": _logarithm_or_power,
    "minutes": _moment,
    "days": _moment,
}
