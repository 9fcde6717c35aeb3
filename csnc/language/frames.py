"""The rows of a loop, and the values that its variables take in each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import inf

from csnc.base.arrays import Array, Bools, Ints
from csnc.base.diagnostics import Mistake, Placed
from csnc.base.numbers import FEW
from csnc.base.numerals import Numeral
from csnc.language.symbols import Symbols
from csnc.language.values import DECIMAL, Column, Plain, Values, spell, take

MOST_LONG = 50_000  # Fractions too long for int64 that one operation works out. Each takes a few microseconds.


@dataclass(slots=True, eq=False)
class Binding:
    """The variables of one `pattern in set`: columns of the set, and the member that each row takes."""

    variables: Mapping[str, Values]
    members: Ints
    merged: str = ""  # As in `Members`.


@dataclass(slots=True, eq=False)
class Frame:
    """One row for each instance. Outside any loop there is one row, with no variables."""

    symbols: Symbols
    size: int = 1
    bindings: tuple[Binding, ...] = ()
    most_long: float = MOST_LONG

    def __contains__(self, name: str) -> bool:
        return any(name in binding.variables for binding in self.bindings)

    def __iter__(self) -> Iterator[str]:
        return (name for binding in self.bindings for name in binding.variables)

    def __getitem__(self, name: str) -> Values:
        binding = next(binding for binding in self.bindings if name in binding.variables)
        return take(binding.variables[name], binding.members)

    def select(self, rows: Array) -> "Frame":
        """The frame of these rows, given by number."""
        bindings = tuple(Binding(each.variables, each.members[rows], each.merged) for each in self.bindings)
        return Frame(self.symbols, len(rows), bindings)

    def bind(self, variables: Mapping[str, Values], members: Ints, merged: str = "") -> "Frame":
        return Frame(self.symbols, self.size, (*self.bindings, Binding(variables, members, merged)))

    def hurried(self) -> "Frame":
        """The same rows, for numbers whose last digits will rarely matter."""
        return replace(self, most_long=FEW) if self.size > FEW and self.most_long < inf else self

    def patient(self) -> "Frame":
        """The same rows, for numbers that must be exact at any cost."""
        return replace(self, most_long=inf)

    def values_at(self, row: int) -> dict[str, Plain]:
        return {
            name: self.symbols.at(values, int(binding.members[row]))
            for binding in self.bindings
            for name, values in binding.variables.items()
        }

    def data_at(self, row: int) -> dict[str, Plain]:
        """For programs: an amount such as 2.50 is its number, unless its spelling is what tells it from another."""
        return {
            name: self._datum(take(values, binding.members[row : row + 1]))
            for binding in self.bindings
            for name, values in binding.variables.items()
        }

    def _datum(self, values: Values) -> Plain:
        if not isinstance(values, Column):
            return tuple(map(self._datum, values))
        typed = self.symbols.at(values, 0)
        is_amount = isinstance(typed, Numeral) and DECIMAL.fullmatch(typed) and not typed.isalnum()
        if is_amount and int(self.symbols.keys(values)[0]) not in values.origin.clashes:
            return self.symbols.at(self.symbols.as_numbers(values), 0)
        return typed

    def show(self, values: Values, row: int) -> str:
        return spell(self.symbols.at(values, row))

    def mistake(self, place: Placed, row: int, message: str, *notes: str) -> Mistake:
        """An error in one row, with the loop's values there."""
        values = ", ".join(f"{name} = {spell(value)}" for name, value in self.values_at(row).items())
        return Mistake(place, message, values and f"where {values}", *notes)

    def forbid(self, wrong: Bools, place: Placed, message: str, *notes: str) -> None:
        """Reports the first row that is wrong, if any is."""
        if wrong.any():
            raise self.mistake(place, int(wrong.argmax()), message, *notes)
