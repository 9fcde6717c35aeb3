"""What a problem's names stand for: params, sets and families of hypotheses."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Diagnostic, Location, Mistake, Placed, Source, suggestion
from csnc.base.index import Index
from csnc.base.limits import Limits
from csnc.language import syntax
from csnc.language.polynomials import Polynomial
from csnc.language.symbols import Symbols
from csnc.language.values import Column, Plain, Values, leaves, length, spell
from csnc.language.variables import Definitions, Variables

HIDDEN = "~"
HELPER = f"{HIDDEN}h"  # With a number, it names a helper in a constrained model.
NOUNS = {
    "param": "a param",
    "set": "a set",
    "family": "a hypothesis",
    "integer": "an integer",
    "definition": "a definition",
}


@dataclass(eq=False)
class Members:
    """An ordered set. One that depends on a loop has `owners`: the loop's row for each member, ascending.

    `merged` describes rows of its table that were counted once. `indexes` are kept for the next statement.
    """

    values: Values
    owners: Ints | None = None
    merged: str = ""
    indexes: dict[Hashable, Index] = field(default_factory=dict)

    def __len__(self) -> int:
        return length(self.values)

    @cached_property
    def columns(self) -> list[Column]:
        return leaves(self.values)


@dataclass(eq=False)
class Axis:
    """One index set of a family. A set of tuples spreads over `width` indices."""

    name: str
    members: Members
    symbols: Symbols

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def width(self) -> int:
        return len(self.members.columns)

    @cached_property
    def labels(self) -> list[tuple[Plain, ...]]:
        """Each member as its indices."""
        return list(zip(*map(self.symbols.decode, leaves(self.members.values)), strict=True))


@dataclass(eq=False)
class Family:
    """Hypotheses declared together: units `first` onward, with the last axis running fastest."""

    name: str
    first: int
    axes: tuple[Axis, ...] = ()
    description: str = ""
    has_own_names: bool = field(default=False, kw_only=True)  # Its first index is another tool's name for a member.

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @cached_property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def units(self) -> slice:
        return slice(self.first, self.first + self.size)

    @property
    def is_hidden(self) -> bool:
        """Whether these are the hidden units of a matrix that was read back in."""
        return self.name == HIDDEN

    def indices_of(self, unit: int) -> list[Plain]:
        indices: list[Plain] = []
        rest = unit - self.first
        for axis in reversed(self.axes):
            rest, place = divmod(rest, len(axis))
            indices[:0] = (axis.symbols.at(leaf, place) for leaf in leaves(axis.members.values))
        return indices

    def unit_names(self) -> Iterator[str]:
        if self.has_own_names:
            return (f"{name}[{rest[0]}]" if rest else str(name) for name, *rest in self.axes[0].labels)
        return self.typed_names()

    def typed_names(self) -> Iterator[str]:
        """As a statement names them."""
        if not self.axes:
            return iter([self.name])
        if self.is_hidden:
            return (f"{HIDDEN}{number}" for (number,) in self.axes[0].labels)
        spelled = [[",".join(map(spell, label)) for label in axis.labels] for axis in self.axes]
        return (f"{self.name}[{','.join(indices)}]" for indices in product(*spelled))


@dataclass(eq=False)
class Computed(Family):
    """A family of integers or of definitions. Its members are not units, so `first` is 0.

    Those that are true or false have `literals`. Others have a `quantity`, with a row for each member.
    Integers also have the `bits` that spell them.
    """

    literals: Ints | None = None
    quantity: Polynomial | None = None
    bits: Family | None = None


class Declared(NamedTuple):
    kind: str
    location: Location

    @property
    def noun(self) -> str:
        return NOUNS[self.kind]


@dataclass(slots=True)
class Log:
    """What came of grounding one step, besides its value."""

    warnings: list[Diagnostic] = field(default_factory=list)
    doubts: list[Location] = field(default_factory=list)
    roundings: list[Location] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)
    symbols_from: dict[Hashable, None] = field(default_factory=dict)  # The sets whose symbols it wrote bare.
    spent: dict[str, float] = field(default_factory=dict)
    definitions: list[Definitions] = field(default_factory=list)


@dataclass(slots=True)
class Scope:
    """One step's view. It has the values of just what the step uses, but knows every name `declared` so far."""

    source: Source
    limits: Limits
    symbols: Symbols = field(default_factory=Symbols)
    declared: dict[str, Declared] = field(default_factory=dict)
    spent: defaultdict[str, float] = field(default_factory=lambda: defaultdict(int))
    references: dict[str, Ints] = field(default_factory=dict)
    variables: Variables = field(default_factory=Variables)
    params: dict[str, Values] = field(default_factory=dict)
    sets: dict[str, Members] = field(default_factory=dict)
    families: dict[str, Family] = field(default_factory=dict)
    log: Log = field(default_factory=Log)

    def within(self, source: Source) -> "Scope":
        """The scope for another step, with no values yet."""
        return Scope(source, self.limits, self.symbols, self.declared, self.spent, self.references, self.variables)

    def give(self, name: str, value: "Values | Members | Family") -> None:
        if isinstance(value, Family):
            self.families[name] = value
        elif isinstance(value, Members):
            self.sets[name] = value
        else:
            self.params[name] = value

    def locate(self, place: Placed) -> Location:
        return Location(self.source, place.start, place.end)

    def names(self, *kinds: str) -> Iterator[str]:
        return (name for name, declared in self.declared.items() if declared.kind in kinds)

    def unknown(self, name: syntax.Name, wanted: str, candidates: Iterator[str], *notes: str) -> Mistake:
        if name.name in self.declared:
            noun = self.declared[name.name].noun
            return Mistake(name, f"'{name.name}' is {noun}, but a {wanted} is needed here", *notes)
        hint = suggestion(name.name, candidates)
        return Mistake(name, f"unknown {wanted} '{name.name}'", *([hint] if hint else notes))

    def warn(self, place: Placed, message: str, *notes: str) -> None:
        """Once for a place, however many blocks of a loop's rows have cause."""
        location = self.locate(place)
        if not any(each.location == location and each.notes == notes != () for each in self.log.warnings):
            self.log.warnings.append(Diagnostic(message, location, notes, "warning"))

    def doubt(self, place: Placed) -> None:
        """Records that rounding decided something here, so that the problem may not be quite the one written."""
        self.log.doubts.append(self.locate(place))

    def round_off(self, place: Placed) -> None:
        """Records a rounded weight or factor here, which leaves in doubt which state is best."""
        self.log.roundings.append(self.locate(place))

    def afford(self, what: str, amount: float, place: Placed) -> None:
        """Checks that this much more would stay inside a limit."""
        self.limits.check(what, self.spent[what] + amount, place)

    def spend(self, what: str, amount: float, place: Placed) -> None:
        self.afford(what, amount, place)
        self.spent[what] += amount
        self.log.spent[what] = self.log.spent.get(what, 0) + amount

    def spend_again(self, log: Log) -> None:
        """For a step whose value is kept from an earlier grounding."""
        for what, amount in log.spent.items():
            self.spent[what] += amount
        for definitions in log.definitions:
            self.variables.add(definitions)
