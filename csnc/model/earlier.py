"""An earlier answer in this problem's terms: what has changed since, and a statement that charges for each change."""

from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import Source, Span, located
from csnc.language.frames import Frame
from csnc.language.literals import Items
from csnc.language.naming import Namer
from csnc.language.scope import Scope
from csnc.language.values import plain_number
from csnc.language.variables import FIRST_COMPUTED
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.model.statements import Objective, Statement

STAY = "--stay"  # What messages call the added statement's place.


class Change(NamedTuple):
    """Of a hypothesis, an integer or a definition."""

    name: str
    before: float
    after: float


@dataclass(eq=False)
class Earlier:
    """The hypotheses `units` were as in `were_true`, and the `integers` had `amounts`. The rest are free.

    An amount may be outside its integer's present range, and that integer then changes in every state.
    """

    network: Network
    units: Ints
    were_true: Bools
    integers: Ints
    amounts: Ints

    @property
    def state(self) -> Bools:
        """With each integer as near as its range allows, and what is free at its lowest."""
        state, integers = np.zeros(self.network.size, bool), Integers(self.network)
        amounts = integers.low.copy()
        state[self.units], amounts[self.integers] = self.were_true, self.amounts
        return integers.spelled(state, amounts.clip(integers.low, integers.high))

    @property
    def is_given(self) -> Bools:
        given, bits = np.zeros(self.network.size, bool), Integers(self.network).bits
        given[self.units] = given[bits.select(self.integers).literals >> 1] = True
        return given

    def count_changes(self, state: Bools) -> int:
        return int((state[self.units] != self.were_true).sum() + (self._amounts_in(state) != self.amounts).sum())

    def changes(self, state: Bools) -> list[Change]:
        turned, now = self.units[state[self.units] != self.were_true].tolist(), self._amounts_in(state)
        changes = [Change(self.network.names[unit], not state[unit], bool(state[unit])) for unit in turned]
        names = Integers(self.network).names
        for place in np.flatnonzero(now != self.amounts):
            changes.append(Change(names[self.integers[place]], int(self.amounts[place]), int(now[place])))
        return changes

    def _amounts_in(self, state: Bools) -> Ints:
        amounts: Ints = Integers(self.network).amounts(state[None])[0, self.integers]
        return amounts

    def staying(self, weight: float) -> Network:
        """The network with one more `minimize`, of the weight times the number of changes."""
        graph, position = self.network.graph.copy(), len(self.network.statements)
        text = f"minimize {plain_number(weight)} * (changes from the start)"
        scope, place = Scope(Source(STAY, text, label=STAY), self.network.limits), Span(0, len(text))
        scope.variables = graph.graph["variables"] = deepcopy(graph.graph["variables"])
        with located(scope.source):
            literals = np.concatenate([2 * self.units + self.were_true, *self._moved(scope, place)]).astype(np.int32)
        count, none = np.array([len(literals)]), np.zeros(1, np.int64)
        items, ones = Items(np.array([0, len(literals)]), literals), np.ones(len(literals), np.int64)
        body = Objective(items, ones, none, none, count, count.astype(np.float64), np.array([-weight]))
        statement = Statement("minimize", scope.locate(place), Frame(graph.graph["symbols"]), body)
        graph.add_node(position, kind="statement", statement=statement, log=scope.log)
        given = self.is_given
        for family in self.network.families:
            # An integer with one value has no bits.
            if given[family.units].any() or (len(self.integers) and not family.size):
                graph.add_edge(family.name, position, is_for_weight=False)
        return Network(graph)

    def _moved(self, scope: Scope, place: Span) -> list[Ints]:
        """Literals for whether each integer is above its amount, and for whether it is below."""
        # The graph numbers its variables as grounding does.
        variables = Integers(self.network).variables[self.integers] - self.network.size + FIRST_COMPUTED
        items = Items.of_columns((2 * variables).astype(np.int32))
        return [
            Namer(scope).define("test", items, np.full(len(items), sign), -sign * self.amounts - 1, place)
            for sign in (1, -1)
        ]
