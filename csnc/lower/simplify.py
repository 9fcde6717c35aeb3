"""Takes out of a flat form the computed variables that it can do without."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, reduce_rows
from csnc.language.literals import Items
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat, absorb_short_rules
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules, normalise
from csnc.model.circuit import Circuit

CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1]])


def simplify(flat: Flat) -> Flat:
    """A term of the objective becomes a weight or a soft rule if it can, and then what nothing reads is dropped.

    A QUBO that is written as a quantity so comes out as plain weights.
    """
    flat = flat.with_cliques_as_squares()
    circuit = flat.circuit
    assert circuit is not None
    terms, rules = Quadratic(flat.size), [flat.rules]
    terms.biases = flat.biases.copy()
    is_read = np.diff(flat.weights.indptr) > 0
    is_read[flat.rules.items.literals >> 1] = True
    for block in reversed(circuit.definitions):
        gains = np.where(is_read[block.outputs], 0, terms.biases[block.outputs])
        if len(rows := np.flatnonzero((gains != 0) & (block.items.lengths == 2) & _is_over_binary(circuit, block))):
            _add_as_weights(terms, block.select(rows), gains[rows])
            terms.biases[block.outputs[rows]], gains[rows] = 0, 0
            is_read[block.items.select(rows).literals >> 1] = True
        if block.operation == "product":
            rules += (squares := _as_squares(flat, circuit, block, gains, terms))
            for each in squares:
                is_read[each.items.literals >> 1] = True
        is_live = is_read[block.outputs] | (terms.biases[block.outputs] != 0)
        is_read[block.items.where(is_live).literals >> 1] = True
    whole = absorb_short_rules(normalise(Rules.chain(rules)), terms)
    objective = Quadratic.of(flat.weights + terms.matrix(), terms.biases, flat.offset + terms.offset)
    return pruned(replace(flat, objective=objective, rules=whole))


def pruned(flat: Flat) -> Flat:
    """Without the computed variables that nothing reads. Integers always stay."""
    circuit = flat.circuit
    assert circuit is not None
    in_objective = np.flatnonzero((flat.biases != 0) | (np.diff(flat.weights.indptr) > 0))
    is_kept = circuit.inputs_of(np.concatenate([in_objective, flat.rules.items.literals >> 1]))
    is_kept[: circuit.units] = True
    if circuit.integers is not None:
        is_kept[circuit.integers.outputs] = True
    kept, places = np.flatnonzero(is_kept), (is_kept.cumsum() - 1).astype(np.int32)

    def renumbered(literals: Ints) -> Ints:
        closed: Ints = 2 * places[literals >> 1] + (literals & 1)
        return closed

    blocks = [block.select(np.flatnonzero(is_kept[block.outputs])) for block in circuit.definitions]
    blocks = [block.over(renumbered(block.items.literals), places[block.outputs]) for block in blocks]
    return replace(
        flat,
        objective=Quadratic.of(flat.weights[kept][:, kept], flat.biases[kept], flat.offset),
        rules=flat.rules.over(Items(flat.rules.items.starts, renumbered(flat.rules.items.literals))),
        helpers=flat.helpers[is_kept[circuit.units :]],
        circuit=Circuit.of(circuit.units, blocks) if len(kept) > circuit.units else None,
    )


def _is_over_binary(circuit: Circuit, block: Definitions) -> Bools:
    """The rows whose items are all true or false. An integer's do not count, since its bits are not searched."""
    others = reduce_rows(np.add, (~circuit.is_binary(block.items.literals)).astype(np.int64), block.items.starts)
    is_over_binary: Bools = (others == 0) & (block.operation != "integer")
    return is_over_binary


def _add_as_weights(terms: Quadratic, block: Definitions, gains: Floats) -> None:
    """Any function of two things that are true or false is quadratic in them."""
    neither, left, right, both = block.compute(np.tile(CORNERS, (len(block), 1))).T
    first, second = block.items.literals[::2], block.items.literals[1::2]
    terms.offset += float(gains @ neither)
    terms.add_literals(first, gains * (left - neither))
    terms.add_literals(second, gains * (right - neither))
    terms.add_products(first, second, gains * (both - left - right + neither))


def _as_squares(flat: Flat, circuit: Circuit, products: Definitions, gains: Floats, terms: Quadratic) -> list[Rules]:
    """A cost on the square of a sum of things that are true or false is a soft rule. It takes those out of `terms`."""
    first, second = products.items.literals[::2], products.items.literals[1::2]
    squares, found = np.flatnonzero((first == second) & (first & 1 == 0) & (gains < 0)), []
    for sums in (block for block in circuit.definitions if block.operation == "sum"):
        row_of = np.full(circuit.size, -1)
        row_of[sums.outputs] = np.where(_is_over_binary(circuit, sums), np.arange(len(sums)), -1)
        own = squares[row_of[first[squares] >> 1] >= 0]
        roots, outputs = sums.select(row_of[first[own] >> 1]), products.outputs[own]
        labels = flat.helpers[outputs - circuit.units], np.zeros(len(own), np.int32)
        found.append(Rules(roots.items, roots.factors, -roots.constants, -roots.constants, -gains[own], *labels))
        terms.biases[outputs] = 0
    return found
