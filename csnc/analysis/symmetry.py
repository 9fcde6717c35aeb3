"""Finds interchangeable values: members of an index set that can be renamed without changing the problem.

Only a set that things choose from counts, such as colours or tables. The two readings of a Necker cube mirror
each other too, but nothing chooses between them by a rule, and they are different answers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

import numpy as np

from csnc.base.arrays import Array, Ints, reduce_rows
from csnc.language.literals import Gate, Items
from csnc.language.scope import Axis, Family
from csnc.language.values import Plain
from csnc.language.variables import Definitions, Operation
from csnc.model.network import Network
from csnc.model.statements import Bias, Body, Count, Formula, Objective, Pairs, items_in

EFFORT = 60_000_000  # Items hashed in trying pairs of members. A pair left untried is taken to differ.
OVERHEAD = 10_000  # What a batch of statements costs to hash, however small, in items.
OPERATORS = ("and", "or", "xor", "even", *get_args(Operation))


class Use(NamedTuple):
    """An index of a family."""

    family: Family
    position: int

    @property
    def axis(self) -> Axis:
        return self.family.axes[self.position]

    @property
    def units(self) -> Ints:
        """The family's hypotheses, with a row for each member of the index set."""
        units = np.arange(self.family.first, self.family.units.stop).reshape(self.family.shape)
        return np.moveaxis(units, self.position, 0).reshape(len(self.axis), -1)


@dataclass(eq=False)
class Interchangeable:
    """Any permutation of these members of the set `name` keeps every state's goodness and validity."""

    name: str
    values: list[Plain]
    members: Ints = field(repr=False)
    uses: Sequence[Use] = field(repr=False)


def rename(values: Array, tables: Sequence[Ints], sources: Ints) -> None:
    """Gives member i what member `sources[i]` had. `values` is by hypothesis, and `tables` are `Use.units`."""
    for units in tables:
        values[units] = values[units[sources]]


def find_interchangeable(network: Network) -> list[Interchangeable]:
    by_set: defaultdict[tuple[str, int], list[Use]] = defaultdict(list)
    for family in network.families:
        axes = family.axes if family.first < network.hypotheses else family.axes[:-1]  # The last is an integer's bits.
        for position, axis in enumerate(axes if family.size else ()):
            by_set[axis.name, len(axis)].append(Use(family, position))
    tester, found = _Tester(network), []
    for uses in by_set.values():
        choices = [use for use in uses if _is_chosen_from(network, use)]
        together = tester.classes(uses) if choices else []
        # One set may number two unrelated things, which are then renamed separately.
        apart = [each for use in choices if len(uses) > 1 for each in tester.classes([use])]
        found += max(together, apart, key=lambda classes: sum(len(each.members) - 1 for each in classes))
    return found


def _variables(network: Network) -> int:
    return network.circuit.size if network.circuit else network.size


def _is_chosen_from(network: Network, use: Use) -> bool:
    """Whether several things each have a rule over hypotheses that differ only in this index."""
    units = use.units
    if min(units.shape) < 2:
        return False
    thing_of, things = np.full(_variables(network), -1), set()
    thing_of[units] = np.arange(units.shape[1])
    for batch in network.batches:
        body, items = batch.body, items_in(batch.body)[0]
        if isinstance(body, Pairs) and body.partners is None:
            rules = (body.weights < 0) & (items.lengths > 2)
        else:
            rules = (items.lengths > 1) & (isinstance(body, Count) or body.weights is None)
        items = items.where(rules)
        owners = thing_of[items.literals >> 1]
        low, high = (reduce_rows(extreme, owners, items.starts) for extreme in (np.minimum, np.maximum))
        things.update(low[(low == high) & (low >= 0)].tolist())
    return len(things) > 1


class _Tester:
    """Compares the statements before and after a renaming, by a 64-bit hash that ignores their order."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.keys = _mix(np.arange(network.size))
        self.trials = max(8, EFFORT // (1 + network.items + network.size + OVERHEAD * len(network.batches)))

    def classes(self, uses: Sequence[Use]) -> list[Interchangeable]:
        tables, axis = [use.units for use in uses], uses[0].axis
        original = self._digest(self.keys)

        def survives_rotating(members: list[int]) -> bool:
            self.trials -= 1
            keys, sources = self.keys.copy(), np.arange(len(axis))
            sources[members] = np.roll(members, 1)
            rename(keys, tables, sources)
            return self._digest(keys) == original

        classes = []
        for alike in self._lookalikes(tables):
            # A swap and a full rotation generate every permutation.
            while len(alike) > 1 and self.trials > 0:
                first, *others = same = alike
                if not (survives_rotating(alike[:2]) and survives_rotating(alike)):
                    same = [first, *(m for m in others if self.trials > 0 and survives_rotating([first, m]))]
                if len(same) > 1:
                    classes.append(same)
                alike = sorted(set(alike) - set(same))
        labels = [label[0] if len(label) == 1 else label for label in axis.labels]
        return [Interchangeable(axis.name, [labels[m] for m in same], np.array(same), uses) for same in sorted(classes)]

    def _lookalikes(self, tables: Sequence[Ints]) -> list[list[int]]:
        """Groups the members whose statements are the same when all members are given one name."""
        keys, marks = self.keys.copy(), np.zeros(_variables(self.network), np.uint64)
        rename(keys, tables, np.zeros(len(tables[0]), np.int64))
        for items, hashes in self._hashes(keys):
            np.add.at(marks, items.literals >> 1, hashes.repeat(items.lengths))
        groups = defaultdict(list)
        for member, mark in enumerate(np.hstack([marks[units] for units in tables]).sum(axis=1).tolist()):
            groups[mark].append(member)
        return list(groups.values())

    def _digest(self, keys: Array) -> int:
        return sum(int(hashes.sum()) for _, hashes in self._hashes(keys)) % 2**64

    def _hashes(self, keys: Array) -> Iterator[tuple[Items, Array]]:
        of_literals = np.zeros(2 * _variables(self.network), np.uint64)
        of_literals[: 2 * len(keys)] = np.column_stack([keys, _mix(keys)]).ravel()
        # A computed variable is known by how it is computed, so a renaming reaches it through its inputs.
        for block in self.network.circuit.definitions if self.network.circuit else ():
            hashes = _hash(block, of_literals)
            of_literals[2 * block.outputs], of_literals[2 * block.outputs + 1] = hashes, _mix(hashes)
        for batch in self.network.batches:
            body = batch.body
            if isinstance(body, Bias):  # How biases are grouped into statements makes no difference.
                body = Bias(Items.of_columns(body.items.literals), body.weights.repeat(body.items.lengths))
            hashes = _hash(body, of_literals)
            if body.weights is not None:
                hashes = _mix(hashes + _mix(body.weights)) * (body.weights != 0)
            yield from ((items, hashes) for items in items_in(body))
        for position, treatment in enumerate(self.network.protocol):  # A later one overrides, so order matters.
            items = treatment.items
            hashes = _mix(of_literals[items.literals] + _mix(np.array([position])))
            for values in (*treatment.values.values(), treatment.first, treatment.last):
                hashes = _mix(hashes + _mix(values)[items.owners])
            yield Items.of_columns(items.literals), hashes


def _hash(body: Body | Gate | Definitions, keys: Array) -> Array:
    """A hash for each instance, of all but its weight."""

    def total(items: Items, factors: Ints | None = None) -> Array:
        terms = keys[items.literals] if factors is None else keys[items.literals] * factors.astype(np.uint64)
        return _mix(reduce_rows(np.add, terms, items.starts))

    match body:
        case Bias():
            return total(body.items)
        case Pairs(is_one_way=True, partners=Items() as partners):
            return _mix(_mix(total(body.items)) + total(partners))
        case Pairs():
            return _mix(total(body.items) + (1 if body.partners is None else total(body.partners)))
        case Count():
            return _mix(_mix(total(body.items, body.factors) + _mix(body.low)) + _mix(body.high))
        case Objective():
            return _mix(total(body.items, body.factors) + _mix(body.constants))
        case Definitions():
            return _mix(_mix(total(body.items, body.factors) + _mix(body.constants)) + OPERATORS.index(body.operation))
        case Formula():
            return _hash(body.gate, keys)
        case Gate():
            inner = sum(_hash(gate, keys) for gate in body.gates)
            return _mix(total(body.items) + inner + (2 + OPERATORS.index(body.operator)))


def _mix(values: Array) -> Array:
    """The splitmix64 scrambler."""
    bits = values.view(np.uint64) if values.dtype == np.float64 else values.astype(np.uint64)
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits
