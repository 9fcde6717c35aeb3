"""Reduces a network's statements to the flat form."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, runs
from csnc.language.literals import Gate, Items, pair_counts
from csnc.language.variables import Definitions, Operation, name_gate
from csnc.lower.flat import Clique, Flat, absorb_short_rules
from csnc.lower.formulas import FormulaLowering
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import HARD, Rules, normalise
from csnc.lower.simplify import simplify
from csnc.model.circuit import Circuit
from csnc.model.network import Batch, Network
from csnc.model.statements import Bias, Body, Count, Formula, Objective, Pairs, items_in

MOST_PAIRS = 2_000_000  # A statement's larger groups are listed as pairs up to about this many, or 30 MB.
PAIRS_PER_ITEM = 8  # With no more, a group is quicker to search as its pairs than as a total.


def flatten(network: Network, *, computes: bool = False, keeps_rivals: bool = False) -> Flat:
    """If it `computes`, the parts of formulas are computed variables even where the network has no circuit.

    If it `keeps_rivals`, every group of three or more that inhibit each other is a clique.
    """
    flattener, whole = _Flattener(network, computes, keeps_rivals), network.weights
    weights = iter(whole.floats)
    for batch in network.batches:
        flattener.add(batch, batch.body if batch.body.weights is None else replace(batch.body, weights=next(weights)))
    flat = replace(flattener.finish(), scale=float(whole.scale), is_exact=whole.is_exact)
    return simplify(flat) if flat.circuit else flat


class _Flattener:
    def __init__(self, network: Network, computes: bool, keeps_rivals: bool) -> None:
        self.keeps_rivals = keeps_rivals
        self.units, circuit = network.size, network.circuit
        self.computes = computes or circuit is not None
        self.size = circuit.size if circuit else network.size
        self.objective = Quadratic(self.size)
        self.helpers: list[Ints] = [_first_users(network)]
        self.definitions = list(circuit.definitions) if circuit else []
        self.rules: list[Rules] = []
        self.cliques: list[Clique] = []

    def new_units(self, origins: Ints) -> Ints:
        """The literals of a new helper for each origin."""
        self.helpers.append(origins)
        self.size += len(origins)
        return 2 * np.arange(self.size - len(origins), self.size, dtype=np.int32)

    def add(self, batch: Batch, body: Body) -> None:
        if isinstance(body, Bias):
            self.objective.add_literals(body.items.literals, body.weights.repeat(body.items.lengths))
        elif isinstance(body, Objective):
            self.objective.add_literals(body.items.literals, body.weights.repeat(body.items.lengths) * body.factors)
            self.objective.offset += float(body.weights @ body.constants)
        elif isinstance(body, Pairs):
            self.objective.add_pairs(self._without_cliques(body, batch))
        else:
            weights = np.broadcast_to(HARD, batch.starts[-1]) if body.weights is None else body.weights
            labels = weights, batch.origins, _rows(batch)
            if isinstance(body, Count):
                ones = np.broadcast_to(np.int64(1), len(body.items.literals))
                self.rules.append(
                    Rules(body.items, ones if body.factors is None else body.factors, body.low, body.high, *labels)
                )
            elif isinstance(body, Formula):
                lowering = FormulaLowering(self.objective, self.rules, self.new_units, *labels)
                if not self.computes:
                    (lowering.require if body.weights is None else lowering.prefer)(body.gate)
                elif body.weights is None:
                    for gate in _conjuncts(body.gate):
                        lowering.require(self._shallow(gate, batch.origins))
                else:
                    lowering.prefer(self._shallow(body.gate, batch.origins))

    def _shallow(self, gate: Gate, origins: Ints) -> Gate:
        """A plain `and` or `or`, whose parts are computed variables. It then needs no helper that is searched."""

        def define(operation: Operation, items: Items, factors: Ints, constants: Ints) -> Ints:
            literals = self.new_units(origins)
            self.definitions.append(Definitions(operation, literals >> 1, items, factors, constants))
            self.objective.grow(self.size)
            return literals

        if gate.operator in ("xor", "even"):
            return Gate("and", Items.of_columns(name_gate(gate, define)))
        parts = (Items.of_columns(name_gate(inner, define)) for inner in gate.gates)
        return Gate(gate.operator, Items.side_by_side([gate.items, *parts]))

    def _without_cliques(self, body: Pairs, batch: Batch) -> Pairs:
        if body.partners is None and body.items.width == 2:
            return body
        counts = pair_counts(body.items, body.partners)
        sizes = body.items.lengths + (0 if body.partners is None else body.partners.lengths)
        large = (counts > sizes * (PAIRS_PER_ITEM if counts.sum() < 10 * MOST_PAIRS else 1)) & (body.weights != 0)
        large &= counts[large].sum() > MOST_PAIRS
        if self.keeps_rivals and body.partners is None:
            large |= (sizes > 2) & (body.weights < 0)
        if large.any():
            rows = np.flatnonzero(large)
            self.cliques.append(Clique(body.select(rows), batch.origins[rows], _rows(batch)[rows]))
            return body.select(np.flatnonzero(~large & (body.weights != 0)))
        return body if body.weights.all() else body.select(np.flatnonzero(body.weights))

    def finish(self) -> Flat:
        self.objective.grow(self.size)
        rules, self.rules = Rules.chain(self.rules), []
        rules = absorb_short_rules(normalise(rules.where(rules.weights != 0)), self.objective)
        circuit = Circuit.of(self.units, self.definitions) if self.definitions else None
        return Flat(self.objective, rules, np.concatenate(self.helpers), self.cliques, circuit=circuit)


def _conjuncts(gate: Gate) -> list[Gate]:
    if gate.operator != "and":
        return [gate]
    return [Gate("and", gate.items), *(part for inner in gate.gates for part in _conjuncts(inner))]


def _first_users(network: Network) -> Ints:
    """For each computed variable, the first statement that depends on it."""
    if network.circuit is None:
        return np.zeros(0, np.int32)
    users = np.full(network.circuit.size, len(network.statements) - 1, np.int32)
    for batch in network.batches:
        for items in items_in(batch.body):
            np.minimum.at(users, items.literals >> 1, batch.origins[items.owners])
    for block in reversed(network.circuit.definitions):
        np.minimum.at(users, block.items.literals >> 1, users[block.outputs].repeat(block.items.lengths))
    return users[network.size :]


def _rows(batch: Batch) -> Ints:
    """Each instance's row in its own statement's loop."""
    sizes = np.diff(batch.starts)
    return runs(np.zeros_like(sizes), sizes).astype(np.int32)
