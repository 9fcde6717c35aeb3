"""Closes the gaps that grounding leaves between hypotheses, the bits of integers and computed variables."""

from dataclasses import dataclass, replace

import numpy as np

from csnc.base.arrays import Ints
from csnc.language.literals import Gate, Items
from csnc.language.scope import Computed
from csnc.language.variables import FIRST_BIT, FIRST_COMPUTED, Definitions
from csnc.model.statements import Formula, Pairs, Statement


@dataclass(frozen=True)
class Numbering:
    hypotheses: int
    units: int

    def literals(self, literals: Ints) -> Ints:
        gaps = np.array([0, FIRST_BIT - self.hypotheses, FIRST_COMPUTED - self.units], np.int32)
        closed: Ints = literals - 2 * gaps[np.searchsorted([2 * FIRST_BIT, 2 * FIRST_COMPUTED], literals, side="right")]
        return closed

    def definitions(self, block: Definitions) -> Definitions:
        return block.over(self.literals(block.items.literals), block.outputs - FIRST_COMPUTED + self.units)

    def family(self, family: Computed) -> Computed:
        literals, quantity, bits = family.literals, family.quantity, family.bits
        return replace(
            family,
            literals=None if literals is None else self.literals(literals),
            quantity=quantity and replace(quantity, first=self.literals(quantity.first)),
            bits=bits and replace(bits, first=bits.first - FIRST_BIT + self.hypotheses),
        )

    def statement(self, statement: Statement) -> Statement:
        body = statement.body
        if isinstance(body, Formula):
            return replace(statement, body=replace(body, gate=self._gate(body.gate)))
        if isinstance(body, Pairs) and body.partners is not None:
            body = replace(body, partners=self._items(body.partners))
        return replace(statement, body=replace(body, items=self._items(body.items)))

    def _items(self, items: Items) -> Items:
        return Items(items.starts, self.literals(items.literals))

    def _gate(self, gate: Gate) -> Gate:
        return Gate(gate.operator, self._items(gate.items), [self._gate(inner) for inner in gate.gates])
