"""Operators on columns, each refusing what has no right answer."""

import numpy as np

from csnc.base import numbers
from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import Mistake, Placed
from csnc.language import matching
from csnc.language.frames import Frame
from csnc.language.scope import Scope
from csnc.language.values import Column, Values, length, nothing, shape

ORDERINGS: dict[str, np.ufunc] = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
TOO_LARGE = "overflow: the result is too large"


def calculate(operator: str, left: Column, right: Column, place: Placed, frame: Frame) -> Column:
    a, b = left.numbers, right.numbers
    if operator in ("/", "//", "%"):
        frame.forbid(b.floats == 0, place, "division by zero")
    elif operator == "**":
        frame.forbid((a.floats == 0) & (b.floats < 0), place, "division by zero")
        frame.forbid((a.floats < 0) & ~b.whole, place, "a negative number has no fractional power")
    result = numbers.calculate(operator, a, b, frame.most_long)
    frame.forbid(~np.isfinite(result.floats), place, TOO_LARGE)
    if result.fractions:
        frame.forbid((result.floats == 0) & (result.fractions.top != 0), place, "underflow: the result is too small")
    return Column.of(result, left.origin.computed(right.origin))


def compare(
    scope: Scope, operator: str, left: Values, right: Values, place: Placed, frame: Frame
) -> tuple[Bools, Bools]:
    """Where it holds, and where rounding leaves that unsure."""
    if not frame.size:
        return np.zeros(0, bool), np.zeros(0, bool)
    if shape(left) != shape(right):
        message = f"cannot compare {frame.show(left, 0)} with {frame.show(right, 0)}, which has another shape"
        raise frame.mistake(place, 0, message)
    if operator in ("==", "!="):
        same, unsure = matching.equal(scope, left, right, place, frame)
        return same if operator == "==" else ~same, unsure
    signs, unsure = matching.ordering(scope, left, right, place, frame)
    return ORDERINGS[operator](signs, 0), unsure


def as_numbers(values: Values, place: Placed, frame: Frame, rows: Ints | None = None) -> Column:
    """The values, which must be numbers. `rows` gives each one's row of the frame, if not its own."""
    if isinstance(values, Column):
        values = frame.symbols.as_numbers(values)
        if not values.is_symbol.any():
            return values
    if not length(values):
        return nothing()
    wrong = int(values.is_symbol.argmax()) if isinstance(values, Column) else 0
    found = f"the {'symbol' if isinstance(values, Column) else 'tuple'} {frame.show(values, wrong)}"
    is_moment = isinstance(values, Column) and frame.symbols.is_moment(values)[wrong]
    raise frame.mistake(
        place,
        wrong if rows is None else int(rows[wrong]),
        f"expected a number, but this is {found}",
        "minutes() gives the number for a clock time, and days() for a date" if is_moment else "",
    )


def to_add(column: Column, place: Placed, role: str) -> numbers.Numbers:
    """Numbers that will be added up, so that a table row lost on the way would change the answer."""
    if column.origin.merged:
        raise Mistake(
            place,
            f"this {role} would miss rows: {column.origin.merged}",
            "in csv(), also name a column that tells the rows apart",
        )
    return column.numbers
