"""What a problem's names stand for: params, sets and families of hypotheses."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Diagnostic, Location, Mistake, Placed, Source, suggestion
from csnc.base.index import Index
from csnc.base.limits import Limits
from csnc.language import syntax
from csnc.language.symbols import Symbols
from csnc.language.values import Column, Plain, Values, leaves, length, spell

HIDDEN = "~"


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
        if not self.axes:
            return iter([self.name])
        if self.is_hidden:
            return (f"{HIDDEN}{number}" for (number,) in self.axes[0].labels)
        spelled = [[",".join(map(spell, label)) for label in axis.labels] for axis in self.axes]
        return (f"{self.name}[{','.join(indices)}]" for indices in product(*spelled))


@dataclass
class Scope:
    """The declarations so far, and what grounding needs to report on them."""

    source: Source
    limits: Limits
    symbols: Symbols = field(default_factory=Symbols)
    params: dict[str, Values] = field(default_factory=dict)
    sets: dict[str, Members] = field(default_factory=dict)
    families: dict[str, Family] = field(default_factory=dict)
    declared: dict[str, Location] = field(default_factory=dict)
    warnings: list[Diagnostic] = field(default_factory=list)
    references: dict[str, Ints] = field(default_factory=dict)
    spent: dict[str, float] = field(default_factory=dict)
    doubts: list[Location] = field(default_factory=list)
    roundings: list[Location] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)  # The files that were read, which no output may replace.

    def locate(self, place: Placed) -> Location:
        return Location(self.source, place.start, place.end)

    def declare(self, name: syntax.Name) -> None:
        if name.name in self.declared:
            first = self.declared[name.name]
            raise Mistake(name, f"'{name.name}' is already declared", f"it is {self.kind(name.name)}, from {first}")
        if name.name == "_":
            raise Mistake(name, "'_' cannot be declared, because in a pattern it means any value")
        self.declared[name.name] = self.locate(name)
        self.references.clear()  # The name may have been a symbol in one of them.

    def kind(self, name: str) -> str:
        return "a param" if name in self.params else "a set" if name in self.sets else "a hypothesis"

    def unknown(self, name: syntax.Name, wanted: str, candidates: Iterator[str], *notes: str) -> Mistake:
        if name.name in self.declared:
            return Mistake(name, f"'{name.name}' is {self.kind(name.name)}, but a {wanted} is needed here", *notes)
        hint = suggestion(name.name, candidates)
        return Mistake(name, f"unknown {wanted} '{name.name}'", *([hint] if hint else notes))

    def warn(self, place: Placed, message: str, *notes: str) -> None:
        """Once for a place, however many blocks of a loop's rows have cause."""
        location = self.locate(place)
        if not any(w.location == location and w.notes == notes != () for w in self.warnings[-3:]):
            self.warnings.append(Diagnostic(message, location, notes, "warning"))

    def doubt(self, place: Placed) -> None:
        """Records that rounding decided something here, so that the problem may not be quite the one written."""
        self.doubts.append(self.locate(place))

    def round_off(self, place: Placed) -> None:
        """Records a rounded weight or factor here, which leaves in doubt which state is best."""
        self.roundings.append(self.locate(place))

    def afford(self, what: str, amount: float, place: Placed) -> None:
        """Checks that this much more would stay inside a limit."""
        self.limits.check(what, self.spent.get(what, 0) + amount, place)

    def spend(self, what: str, amount: float, place: Placed) -> None:
        self.afford(what, amount, place)
        self.spent[what] = self.spent.get(what, 0) + amount
