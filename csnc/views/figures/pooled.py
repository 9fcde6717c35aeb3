"""A network as the graph view needs it: pools kept whole, and a way back from units and weights to statements."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Bools, Floats, Ints
from csnc.language.literals import Items
from csnc.model.network import Network
from csnc.model.statements import Bias, Body, Formula, Objective, Pairs, items_in
from csnc.pipeline import binary_form
from csnc.views.figures.written import take_ties, without_rows, written_biases
from csnc.views.text.layout import word


@dataclass
class Pool:
    """Hypotheses that one instance of `inhibit` sets all against each other."""

    units: Ints
    weight: float
    origin: int


class PooledNetwork:
    """`flat` has everything but the pools and the `ties`. Its biases are compiled ones, unlike `biases`."""

    def __init__(self, network: Network) -> None:
        self.network, self.places = network, places_of(network)
        self.pools: list[Pool] = []
        self._pool_rows: dict[int, list[int]] = {}
        statements = list(network.statements)
        for position, statement in enumerate(statements):
            body = statement.body
            if isinstance(body, Pairs) and (rows := self._take_pools(body, position)):
                statements[position], self._pool_rows[position] = without_rows(statement, rows), rows
        self.ties, statements = take_ties(statements, network.size)
        self.biases = written_biases(network)
        rest = network if statements == network.statements else Network(network.graph, statements)
        self.flat = binary_form(rest).with_cliques_as_squares().unscaled()

    def _take_pools(self, body: Pairs, origin: int) -> list[int]:
        """A pair is a pool only if it is a whole family, like the others beside it."""
        if body.partners is not None or (body.items.width == 2 and len(body.items) > 1):
            return []
        rows = []
        for row in np.flatnonzero((body.weights < 0) & (body.items.lengths > 1)).tolist():
            literals = body.items.literals_of(row)
            units = np.unique(literals >> 1)
            family = self.network.family_of(units[0])
            is_large = len(units) > 2 or units.tolist() == [family.first, family.units.stop - 1]
            if is_large and len(units) == len(literals) and not (literals & 1).any():
                rows.append(row)
                self.pools.append(Pool(units, -float(body.weights[row]), origin))
        return rows

    def strengths(self, units: Ints) -> csr_array:
        """A row for each of these units, with the size of all that joins it softly to each other unit."""
        tied = abs(self.ties.parities) + self.ties.formulas + abs(self.ties.one_way) + abs(self.ties.one_way.T)
        tied.resize((self.flat.size, self.flat.size))
        return csr_array(abs(self.flat.weights[units]) + tied[units])

    def words_of(self, unit: int) -> list[str]:
        """The family's name, and then each index."""
        family = self.network.family_of(unit)
        if not family.axes:
            return [family.name]
        places = zip(family.axes, np.unravel_index(unit - family.first, family.shape), strict=True)
        return [family.name, *(word([index]) for axis, place in places for index in axis.labels[place])]

    def weighing(self, owner: Ints, ends: Ints) -> list[set[int]]:
        """For each pair of nodes, the statements that put a weight between them. `owner` is each unit's node."""
        if not len(ends):
            return []
        found: list[set[int]] = [set() for _ in ends]
        for batch in self.network.batches:
            body = batch.body
            wanted = _makes_weights(body)
            for position, start in zip(batch.statements.tolist(), batch.starts.tolist(), strict=False):
                if position in self._pool_rows:
                    wanted[start + np.array(self._pool_rows[position])] = False
            if wanted.any():
                sides = [_incidence(items, owner, wanted) for items in items_in(body)]
                left = sides[0] if isinstance(body, Pairs) else sum(sides[1:], sides[0])
                right = sides[-1] if isinstance(body, Pairs) else left
                first, second = ends.T
                shared = (left[first].multiply(right[second]) + left[second].multiply(right[first])).tocoo()
                for link, origin in zip(shared.row.tolist(), batch.origins[shared.col].tolist(), strict=True):
                    found[link].add(origin)
        return found


def places_of(network: Network) -> Floats:
    """Where `place` puts each hypothesis, or NaN."""
    places = np.full((network.size, 2), np.nan)
    for units, coordinates in network.places:
        places[units] = coordinates
    return places


def mentions(network: Network) -> csr_array:
    """A row for each variable, with an entry for each statement that depends on it. The graph knows only families."""
    pairs = [(items.literals >> 1, b.origins[items.owners]) for b in network.batches for items in items_in(b.body)]
    units, origins = np.concatenate([np.zeros((2, 0), np.int32), *pairs], axis=1)
    size = network.circuit.size if network.circuit else network.size
    table = csr_array((np.ones(len(units), bool), (units, origins)), shape=(size, len(network.statements)))
    for block in reversed(network.circuit.definitions) if network.circuit else ():
        ends = block.items.literals >> 1, block.outputs[block.items.owners]
        table = table + csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size)) @ table
    table.sort_indices()
    return table


def _makes_weights(body: Body) -> Bools:
    """The instances that give weights. A longer count or clause is drawn as a rule."""
    lengths = items_in(body)[0].lengths
    if body.weights is None or isinstance(body, Bias | Objective):
        return np.zeros(len(lengths), bool)
    is_nested = isinstance(body, Formula) and (bool(body.gate.gates) or body.gate.operator in ("xor", "even"))
    wanted: Bools = (body.weights != 0) & ((lengths <= 2) | isinstance(body, Pairs) | is_nested)
    return wanted


def _incidence(items: Items, owner: Ints, wanted: Bools) -> csr_array:
    nodes, rows = owner[items.literals >> 1], items.owners
    kept = (nodes >= 0) & wanted[rows]
    return csr_array((np.ones(kept.sum()), (nodes[kept], rows[kept])), shape=(owner.max() + 1, len(items)))
