"""Numbers, symbols and tuples, a whole column at a time.

Each number or symbol is one int64 code. A number's code is the bits of its nearest float. A symbol's code is its
place in the symbol table, stored in the bits of a NaN, which no number ever is. A column of tuples is a tuple of
columns.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.diagnostics import printable
from csnc.base.numbers import Numbers
from csnc.base.numerals import Numeral
from csnc.base.ratios import LARGEST_EXACT, Ratios
from csnc.language.parser import keywords

FIRST_SYMBOL = 0x7FF8_0000_0000_0000
DECIMAL = re.compile(
    r"-?(0|[1-9][0-9]*)(\.[0-9]+([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)"
)  # A numeral that needs no quotes.

Plain: TypeAlias = "int | float | str | tuple[Plain, ...]"


class Quoted(str):
    """A symbol that must be typed in quotes, because a param has the same name."""


class Origin(NamedTuple):
    """What is known of the table column that some values came from.

    `merged` describes rows that were counted once. `clashes` has the code of each number that the column spells in
    two ways. `day_first` is how its dates are written, if that shows. `lists` are cells that look like lists.
    """

    is_table: bool = False
    is_typed: bool = False  # Cells and strings have a spelling of their own; other numbers do not.
    merged: str = ""
    clashes: frozenset[int] = frozenset()
    day_first: bool | None = None
    lists: tuple[str, ...] = ()

    def computed(self, other: "Origin") -> "Origin":
        """The origin of a number worked out from two others."""
        return Origin(merged=self.merged or other.merged) if self.merged or other.merged else WRITTEN

    @staticmethod
    def common(origins: Sequence["Origin"]) -> "Origin":
        if len(origins := list(dict.fromkeys(origins))) == 1:
            return origins[0]
        orders = {origin.day_first for origin in origins} - {None}
        return Origin(
            any(origin.is_table for origin in origins),
            any(origin.is_typed for origin in origins),
            next((origin.merged for origin in origins if origin.merged), ""),
            frozenset().union(*(origin.clashes for origin in origins)),
            orders.pop() if len(orders) == 1 else None,
            tuple(cell for origin in origins for cell in origin.lists),
        )


WRITTEN, STRING = Origin(), Origin(is_typed=True)


@dataclass(slots=True, eq=False)
class Column:
    """Numbers and symbols. `fractions` and `errors` are as in `Numbers`."""

    codes: Ints
    origin: Origin = WRITTEN
    fractions: Ratios | None = None
    errors: Floats | None = None

    @staticmethod
    def of_floats(floats: Array) -> "Column":
        return Column((floats + 0.0).view(np.int64))  # Adding 0.0 turns -0.0 into 0.0.

    @staticmethod
    def of(numbers: Numbers, origin: Origin = WRITTEN) -> "Column":
        return Column((numbers.floats + 0.0).view(np.int64), origin, numbers.fractions, numbers.errors)

    @property
    def floats(self) -> Floats:
        """With NaN for each symbol."""
        return self.codes.view(np.float64)

    @property
    def numbers(self) -> Numbers:
        return Numbers(self.floats, self.fractions, self.errors)

    @property
    def is_plain(self) -> bool:
        """Whether equal codes mean equal values."""
        return self.fractions is None and self.errors is None

    @property
    def is_symbol(self) -> Bools:
        return self.codes >= FIRST_SYMBOL

    def __getitem__(self, rows: Array | slice) -> "Column":
        if self.is_plain:
            return Column(self.codes[rows], self.origin)
        numbers = self.numbers[rows]
        return Column(self.codes[rows], self.origin, numbers.fractions, numbers.errors)


Values: TypeAlias = "Column | tuple[Values, ...]"


def leaves(values: Values) -> list[Column]:
    return [values] if isinstance(values, Column) else [leaf for part in values for leaf in leaves(part)]


def length(values: Values) -> int:
    return len(values.codes) if isinstance(values, Column) else length(values[0])


def shape(values: Values) -> str:
    """How the values nest, written as a pattern: `_` or `(_, _)`."""
    return "_" if isinstance(values, Column) else f"({', '.join(map(shape, values))})"


def take(values: Values, rows: Array | slice) -> Values:
    return values[rows] if isinstance(values, Column) else tuple(take(part, rows) for part in values)


def concatenate(blocks: Sequence[Any]) -> Values:
    """Blocks of one shape, end to end."""
    if not isinstance(blocks[0], Column):
        return tuple(concatenate(parts) for parts in zip(*blocks, strict=True))
    numbers, origin = Numbers.chain([block.numbers for block in blocks]), Origin.common([b.origin for b in blocks])
    return Column(numbers.floats.view(np.int64), origin, numbers.fractions, numbers.errors)


def nothing() -> Column:
    return Column(np.zeros(0, np.int64))


def spell(value: Plain, comma: str = ", ") -> str:
    """A value as it can be typed."""
    if isinstance(value, tuple):
        return f"({comma.join(spell(part, comma) for part in value)})"
    if not isinstance(value, str):
        return repr(value)
    if value.isidentifier() and value != "_" and value not in keywords() and not isinstance(value, Quoted):
        return value
    if isinstance(value, Numeral) and DECIMAL.fullmatch(value):
        return value
    return '"' + printable(value.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def plain_number(number: float) -> int | float:
    return int(number) if abs(number) <= LARGEST_EXACT and float(number).is_integer() else number
