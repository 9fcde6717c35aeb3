"""Gathers what a start says of each member, and what it names that the problem no longer has."""

import re
from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np

from csnc.base.diagnostics import ProblemError, listing, plural
from csnc.language.scope import HIDDEN, Computed, Family
from csnc.language.values import Plain, spell
from csnc.model.answers import families_by_name, is_definition
from csnc.model.declarations import LARGEST_INTEGER
from csnc.model.earlier import Earlier
from csnc.model.integers import Integers
from csnc.model.network import Network

STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
NOT_AS_PRINTED = re.compile(r"[\s*{]|\.\.|\],")  # Only such names are worth parsing, at a millisecond each.


class StartValues:
    """`values` has a number for each of the network's labels, or NaN. Those of definitions are never used."""

    def __init__(self, network: Network, file: str | None = None) -> None:
        self.network, self.file, self.families = network, file, families_by_name(network)
        self.values = np.full(network.size + sum(family.size for family in network.computed), np.nan)
        self.listed: set[str] = set()
        self.gone: list[str] = []
        self._positions: dict[str, int] = {}
        self._places: dict[Family, list[dict[tuple[Plain, ...], int]]] = {}

    def add_family(self, name: str) -> Family | None:
        """Its members are now false, unless they are given."""
        if name not in self.families:
            self.gone.append(name)
        self.listed.add(name)
        return self.families.get(name)

    def add_name(self, name: object, value: object) -> None:
        if not isinstance(name, str):
            raise ProblemError(f"a hypothesis is named by a string such as 'x[1]', not by {name!r}", self.file)
        if not self._positions:
            # In reverse, so that a definition never hides a variable that prints the same.
            self._positions = {label: at for at, label in reversed(list(enumerate(self.network.labels)))}
        self.listed.add(name.partition("[")[0].strip())
        if labels := [self._positions[name]] if name in self._positions else self._items(name):
            for label in labels:
                self._put(label, value)
        elif not name.startswith(HIDDEN):
            self.gone.append(name)

    def _items(self, text: str) -> list[int]:
        if not NOT_AS_PRINTED.search(STRING.sub("", text)):
            return []
        try:
            return self.network.labels_named(text)
        except ProblemError:
            return []

    def label_of(self, family: Family, indices: Sequence[Plain]) -> int | None:
        if family not in self._places:
            self._places[family] = [{label: at for at, label in enumerate(axis.labels)} for axis in family.axes]
        member, rest = 0, tuple(indices)
        for axis, places in zip(family.axes, self._places[family], strict=True):
            if (place := places.get(rest[: axis.width])) is None:
                return None
            member, rest = member * len(axis) + place, rest[axis.width :]
        first = self.network.first_labels[family.name] if isinstance(family, Computed) else family.first
        return None if rest else first + member

    def add_member(self, family: Family, indices: Sequence[Plain], value: object) -> None:
        if is_definition(family):
            return
        if (label := self.label_of(family, indices)) is None:
            if family.has_own_names and len(indices) == 1:  # Its name may be in the file's other family.
                self.add_name(str(indices[0]), value)
            else:
                self.gone.append(f"{family.name}[{','.join(map(spell, indices))}]")
            return
        before = self.values[label]
        self._put(label, value)
        if not np.isnan(before) and before != self.values[label]:
            name = self.network.labels[label]
            raise ProblemError(f"the start gives {name} as both {before:.15g} and {self.values[label]:.15g}", self.file)

    def _put(self, label: int, value: object) -> None:
        number = float(value) if isinstance(value, Real | np.bool_) and -1e300 < value < 1e300 else np.nan  # type: ignore[operator]
        if label < self.network.size:
            wanted, is_right, number = "true or false, as 1 or 0", number in (1, 0, -1), max(number, 0)
        elif is_definition(self.network.member_at(label)[0]):
            return
        else:
            wanted, is_right = "a whole number of at most 12 digits", number % 1 == 0 and abs(number) <= LARGEST_INTEGER
        if not is_right:
            name = self.network.labels[label]
            raise ProblemError(f"in the start, {name} must be {wanted}, not {value!r:.60}", self.file)
        self.values[label] = number

    def finish(self) -> tuple[Earlier, list[str]]:
        """And notes on what could not be used."""
        network, integers = self.network, Integers(self.network)
        is_given, state = np.zeros(network.hypotheses, bool), self.values[: network.size] > 0
        for family in network.hypothesis_families:
            if not family.is_hidden:
                is_given[family.units] = family.name in self.listed or not np.isnan(self.values[family.units]).all()
        named = [self.values[network.first_labels[each.name] :][: each.size] for each in integers.families]
        amounts = np.concatenate([[], *named])
        by_bits = integers.bits.owners[~np.isnan(self.values[integers.bits.literals >> 1])]
        by_bits = by_bits[np.isnan(amounts[by_bits])]
        amounts[by_bits] = integers.amounts(state[None])[0, by_bits]
        units, given = np.flatnonzero(is_given), np.flatnonzero(~np.isnan(amounts))
        outside = np.flatnonzero((amounts < integers.low) | (amounts > integers.high)).tolist()
        notes = _note("that the problem does not have, skipped", "name", dict.fromkeys(self.gone))
        notes += _note("out of range, which must change", "value", (integers.names[each] for each in outside))
        if not len(units) and not len(given):
            notes.append("The start gives no hypothesis or integer, so all are free.")
        return Earlier(network, units, state[units], given, amounts[given].astype(np.int64)), notes


def _note(fault: str, noun: str, names: Iterable[str]) -> list[str]:
    every = list(names)
    return [f"The start has {plural(len(every), noun)} {fault}: {listing(every)}"] if every else []
