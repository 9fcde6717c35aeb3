"""The rows of a loop, and the values that its variables take in each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from csnc.base.arrays import Array, Bools, Ints
from csnc.base.diagnostics import Mistake, Placed
from csnc.language.values import Plain, Symbols, Values, spell, take


@dataclass(slots=True, eq=False)
class Binding:
    """The variables of one `pattern in set`: columns of the set, and the member that each row takes."""

    variables: Mapping[str, Values]
    members: Ints


@dataclass(slots=True, eq=False)
class Frame:
    """One row for each instance. Outside any loop there is one row, with no variables."""

    symbols: Symbols
    size: int = 1
    bindings: tuple[Binding, ...] = ()

    def __contains__(self, name: str) -> bool:
        return any(name in binding.variables for binding in self.bindings)

    def __iter__(self) -> Iterator[str]:
        return (name for binding in self.bindings for name in binding.variables)

    def __getitem__(self, name: str) -> Values:
        binding = next(binding for binding in self.bindings if name in binding.variables)
        return take(binding.variables[name], binding.members)

    def select(self, rows: Array) -> "Frame":
        """The frame of these rows, given by number."""
        bindings = tuple(Binding(binding.variables, binding.members[rows]) for binding in self.bindings)
        return Frame(self.symbols, len(rows), bindings)

    def bind(self, variables: Mapping[str, Values], members: Ints) -> "Frame":
        return replace(self, bindings=(*self.bindings, Binding(variables, members)))

    def values_at(self, row: int) -> dict[str, Plain]:
        return {
            name: self.symbols.at(values, int(binding.members[row]))
            for binding in self.bindings
            for name, values in binding.variables.items()
        }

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
