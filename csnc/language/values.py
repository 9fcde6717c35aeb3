"""Numbers, symbols and tuples, a whole column at a time.

Each number or symbol is one int64 code, so that equal values have equal codes. A number's code is its
float64 bits. A symbol's code is its place in the symbol table, stored in the bits of a NaN, which no
number ever is. A column of tuples is a tuple of columns.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.diagnostics import printable
from csnc.language.parser import keywords

FIRST_SYMBOL = 0x7FF8_0000_0000_0000
LARGEST_EXACT = 2.0**53

Plain: TypeAlias = "int | float | str | tuple[Plain, ...]"


@dataclass(slots=True, eq=False)
class Column:
    """Numbers and symbols. `merged` describes table rows that were counted once on the way here."""

    codes: Ints
    merged: str = ""

    @staticmethod
    def of_numbers(numbers: Array, merged: str = "") -> "Column":
        return Column((numbers + 0.0).view(np.int64), merged)  # Adding 0.0 turns -0.0 into 0.0.

    @property
    def numbers(self) -> Floats:
        """The numbers, with NaN for each symbol."""
        return self.codes.view(np.float64)

    @property
    def is_symbol(self) -> Bools:
        return self.codes >= FIRST_SYMBOL


Values: TypeAlias = "Column | tuple[Values, ...]"


def leaves(values: Values) -> list[Column]:
    return [values] if isinstance(values, Column) else [leaf for part in values for leaf in leaves(part)]


def codes_of(values: Values) -> list[Ints]:
    return [leaf.codes for leaf in leaves(values)]


def length(values: Values) -> int:
    return len(values.codes) if isinstance(values, Column) else length(values[0])


def shape(values: Values) -> str:
    """How the values nest, written as a pattern: `_` or `(_, _)`."""
    return "_" if isinstance(values, Column) else f"({', '.join(map(shape, values))})"


def take(values: Values, rows: Array | slice) -> Values:
    if isinstance(values, Column):
        return Column(values.codes[rows], values.merged)
    return tuple(take(part, rows) for part in values)


def concatenate(blocks: Sequence[Any]) -> Values:
    """Blocks of one shape, end to end."""
    if isinstance(blocks[0], Column):
        merged = next((block.merged for block in blocks if block.merged), "")
        return Column(np.concatenate([block.codes for block in blocks]), merged)
    return tuple(concatenate(parts) for parts in zip(*blocks, strict=True))


def nothing() -> Column:
    return Column(np.zeros(0, np.int64))


def spell(value: Plain, comma: str = ", ") -> str:
    """A value as it can be typed."""
    if isinstance(value, tuple):
        return f"({comma.join(spell(part, comma) for part in value)})"
    if not isinstance(value, str):
        return repr(value)
    if value.isidentifier() and value != "_" and value not in keywords():
        return value
    return '"' + printable(value.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def plain_number(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) <= LARGEST_EXACT else number


class Symbols:
    """The symbol table of one problem: it turns Python values into codes and back."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._codes: dict[str, int] = {}
        self._ranks: Floats = np.zeros(0)
        self._admitted_until: Ints = np.zeros(0, np.int64)
        self.statement = 0

    def code(self, atom: float | str) -> int:
        if not isinstance(atom, str):
            return int.from_bytes(struct.pack("<d", atom + 0.0), "little", signed=True)
        code = self._codes.setdefault(atom, FIRST_SYMBOL + len(self.texts))
        if len(self._codes) > len(self.texts):
            self.texts.append(atom)
        return code

    def column(self, atoms: Sequence[float | str]) -> Column:
        return Column(np.fromiter(map(self.code, atoms), np.int64, len(atoms)))

    def decode(self, values: Values) -> list[Plain]:
        if not isinstance(values, Column):
            return list(zip(*map(self.decode, values), strict=True))
        return [
            self.texts[code - FIRST_SYMBOL] if code >= FIRST_SYMBOL else plain_number(number)
            for code, number in zip(values.codes.tolist(), values.numbers.tolist(), strict=True)
        ]

    def at(self, values: Values, row: int) -> Plain:
        return self.decode(take(values, slice(row, row + 1)))[0]

    def order(self, column: Column) -> Floats:
        """Keys that sort numbers by size and symbols by code point. The two kinds do not compare."""
        is_symbol = column.is_symbol
        if not is_symbol.any():
            return column.numbers
        if len(self._ranks) < len(self.texts):
            self._ranks = np.empty(len(self.texts))
            self._ranks[sorted(range(len(self.texts)), key=self.texts.__getitem__)] = range(len(self.texts))
        keys = column.numbers.copy()
        keys[is_symbol] = self._ranks[column.codes[is_symbol] - FIRST_SYMBOL]
        return keys

    def admit(self, values: Values, *, briefly: bool = False) -> None:
        """Records that these values are in a set, so that their symbols may be written bare.

        Those admitted `briefly`, by a set written inside a loop, lapse at the end of the statement.
        """
        if len(self._admitted_until) < len(self.texts):
            self._admitted_until = np.concatenate([self._admitted_until, np.full(len(self.texts), -1)])
        for leaf in leaves(values):
            places = leaf.codes[leaf.is_symbol] - FIRST_SYMBOL
            self._admitted_until[places] = np.maximum(
                self._admitted_until[places], self.statement if briefly else 2**62
            )

    def is_admitted(self, text: str) -> bool:
        place = self._codes.get(text, 2 * FIRST_SYMBOL) - FIRST_SYMBOL
        return place < len(self._admitted_until) and bool(self._admitted_until[place] >= self.statement)

    def admitted(self) -> Iterator[str]:
        return (self.texts[place] for place in np.flatnonzero(self._admitted_until >= self.statement))
