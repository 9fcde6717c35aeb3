"""Rewrites a flat form's computed variables as binary units under rules, which is what a weight matrix can hold.

A *spelling* is a sparse row of whole numbers: column 0 is a constant, and column u + 1 is the factor of unit u.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array

from csnc.base.arrays import Array, Ints, owners_of, reduce_rows, runs
from csnc.base.diagnostics import ProblemError
from csnc.language.literals import Items
from csnc.language.variables import Definitions, steps_for
from csnc.lower.flat import Flat, absorb_short_rules
from csnc.lower.polarity import is_read, polarity
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import HARD, Rules, normalise
from csnc.model.network import Network
from csnc.model.statements import UNBOUNDED


def in_binary(network: Network, flat: Flat) -> Flat:
    return _Speller(network, flat).spell()


class _Speller:
    def __init__(self, network: Network, flat: Flat) -> None:
        assert flat.circuit is not None
        self.network, self.flat, self.circuit, self.polarity = network, flat, flat.circuit, polarity(flat)
        self.size, units = self.circuit.units, np.arange(self.circuit.units)
        self.spellings = self._rows(units, units + 1, np.ones_like(units), flat.size)
        self.helpers, self.rules = [np.zeros(0, np.int32)], list[Rules]()
        self.products: list[tuple[Ints, Ints, Array]] = []  # Columns and gains of terms that need no unit.
        self.is_read = is_read(flat)

    def spell(self) -> Flat:
        flat, rules = self.flat, self.flat.rules
        for block in self.circuit.definitions:
            spelled = self._outputs(block).tocoo()
            rows = self._rows(block.outputs[spelled.row], spelled.col, spelled.data, flat.size)
            self.spellings = self._sum(self.spellings, rows)
        own = self._as_rules(self._totals(rules.items, rules.factors), rules.low, rules.high, rules.origins)
        own = replace(own, weights=rules.weights, rows=rules.rows)
        objective = self._objective()
        rules = absorb_short_rules(normalise(Rules.chain([own, *self.rules])), objective)
        return replace(flat, objective=objective, rules=rules, helpers=np.concatenate(self.helpers), circuit=None)

    def _outputs(self, block: Definitions) -> csr_array:
        origins = self.flat.helpers[block.outputs - self.circuit.units]
        if block.operation == "product":
            return self._product(block, origins)
        if block.operation == "max":
            return self._greatest(block, origins)
        totals = self._sum(self._totals(block.items, block.factors), self._constants(block.constants))
        if block.operation == "test":
            return self._test(block, totals, origins)
        if block.operation == "parity":
            zeros = np.zeros(len(block), np.int64)
            odd, halves = self._new(zeros, zeros + 1, origins), self._new(zeros, _range(totals)[1] // 2, origins)
            self.rules.append(self._as_rules(self._sum(totals, -odd, -2 * halves), 0, 0, origins))
            return odd
        return totals

    def _test(self, block: Definitions, totals: csr_array, origins: Ints) -> csr_array:
        """One that is required needs no unit."""
        is_clamp = np.zeros(2 * self.flat.size, bool)
        is_clamp[self.flat.hard.clamps] = True
        low = is_clamp[2 * block.outputs].astype(np.int64)
        holds = self._new(low, low | ~is_clamp[2 * block.outputs + 1], origins)
        up, down = (np.flatnonzero(side[block.outputs]) for side in self.polarity)
        ones = self._constants(np.ones(len(down), np.int64))
        self._imply(holds[up], totals[up], origins[up])
        self._imply(self._sum(ones, -holds[down]), self._sum(-ones, -totals[down]), origins[down])
        return holds

    def _greatest(self, block: Definitions, origins: Ints) -> csr_array:
        """Where a search would lower it, it is no less than each item; where raise it, no more than a chosen one."""
        greatest = self._new(self.circuit.low[block.outputs], self.circuit.high[block.outputs], origins)
        owners = block.items.owners
        excess = self._sum(greatest[owners], -self._each(block.items.literals))
        up, down = (np.flatnonzero(side[block.outputs[owners]]) for side in self.polarity)
        self.rules.append(self._as_rules(excess[down], 0, UNBOUNDED, origins[owners[down]]))
        chosen = self._new(np.zeros(len(up), np.int64), np.ones(len(up), np.int64), origins[owners[up]])
        self._imply(chosen, -excess[up], origins[owners[up]])
        raised, groups = np.unique(owners[up], return_inverse=True)
        choices = self._rows(groups, chosen.indices, chosen.data, len(raised))
        self.rules.append(self._as_rules(choices, 1, 1, origins[raised]))
        return greatest

    def _product(self, block: Definitions, origins: Ints) -> csr_array:
        """Multiplied out. A pair of units needs a unit of its own, unless only the objective reads the product."""
        left, right = self._each(block.items.literals[::2]), self._each(block.items.literals[1::2])
        owners = owners_of(np.diff(left.indptr))
        counts = np.diff(right.indptr)[owners]
        if (pairs := counts.sum(dtype=np.float64)) > self.network.limits["weights"]:
            message, note = self.network.limits.refusal("weights", pairs)
            raise ProblemError(message, self.network.statements[origins[owners[counts.argmax()]]].location, note)
        partners, owners = runs(right.indptr[owners].astype(np.int64), counts), owners.repeat(counts)
        first, second = left.indices.repeat(counts), right.indices[partners]
        factors, is_read = left.data.repeat(counts) * right.data[partners], self.is_read[block.outputs[owners]]
        gains = factors * self.flat.biases[block.outputs[owners]]
        self.products.append((first[~is_read], second[~is_read], gains[~is_read]))

        columns = np.maximum(first, second)
        named = np.flatnonzero(is_read & (first > 0) & (second > 0) & (first != second))
        zeros = np.zeros(len(named), np.int64)
        columns[named] = self._new(zeros, zeros + 1, origins[owners[named]]).indices
        trios = np.column_stack([first[named], second[named], columns[named]]).ravel()
        both = self._rows(np.arange(len(named)).repeat(3), trios, np.tile([1, 1, -2], len(named)), len(named))
        self.rules.append(self._as_rules(both, 0, 1, origins[owners[named]]))
        return self._rows(owners[is_read], columns[is_read], factors[is_read], len(block))

    def _objective(self) -> Quadratic:
        spellings = self.spellings.astype(np.float64)
        pairs, linear = coo_array(spellings.T @ self.flat.weights @ spellings), self.flat.biases @ spellings
        objective, columns = Quadratic(self.size), np.arange(self.size + 1)
        objective.offset = self.flat.offset
        for first, second, gains in [
            *self.products,
            (pairs.row, pairs.col, pairs.data / 2),
            (columns, columns, linear),
        ]:
            last = np.maximum(first, second)  # A unit times the constant's column is that unit times itself.
            other, is_term = np.where(first * np.int64(1) * second == 0, last, np.minimum(first, second)), last > 0
            objective.offset += float(gains[~is_term].sum())
            objective.add_products(2 * last[is_term] - 2, 2 * other[is_term] - 2, gains[is_term])
        return objective

    def _imply(self, conditions: csr_array, totals: csr_array, origins: Ints) -> None:
        """Each total is at least 0 if its condition is true."""
        least = np.minimum(_range(totals)[0], 0)
        lifted = self._sum(totals, csr_array(diags_array(least, dtype=np.int64) @ conditions))
        self.rules.append(self._as_rules(lifted, least, UNBOUNDED, origins))

    def _new(self, low: Ints, high: Ints, origins: Ints) -> csr_array:
        """Numbers in these ranges, spelled by new units."""
        steps, owners = steps_for(high - low)
        self.helpers.append(origins[owners])
        self.size += len(steps)
        bits = self._rows(owners, np.arange(self.size - len(steps), self.size) + 1, steps, len(low))
        return self._sum(bits, self._constants(low))

    def _each(self, literals: Ints) -> csr_array:
        return self._totals(Items.of_columns(literals), np.ones(len(literals), np.int64))

    def _totals(self, items: Items, factors: Ints) -> csr_array:
        negated = items.literals & 1
        signed = factors * (1 - 2 * negated)
        rows = csr_array((signed, items.literals >> 1, items.starts), shape=(len(items), self.flat.size))
        return self._sum(rows @ self.spellings, self._constants(reduce_rows(np.add, factors * negated, items.starts)))

    def _constants(self, constants: Ints) -> csr_array:
        return self._rows(np.arange(len(constants)), np.zeros(len(constants), np.int64), constants, len(constants))

    def _rows(self, rows: Ints, columns: Ints, factors: Ints, count: int) -> csr_array:
        return coo_array((factors.astype(np.int64), (rows, columns)), shape=(count, self.size + 1)).tocsr()

    def _sum(self, first: csr_array, *others: csr_array) -> csr_array:
        """Those that were made earlier have fewer columns."""
        shape = first.shape[0], self.size + 1
        first, *rest = (csr_array((part.data, part.indices, part.indptr), shape) for part in (first, *others))
        return sum(rest, first)

    def _as_rules(self, totals: csr_array, low: Ints | int, high: Ints | int, origins: Ints) -> Rules:
        constants, terms = _split(totals)
        items = Items(terms.indptr.astype(np.int64), 2 * terms.indices.astype(np.int32))
        labels = np.full(len(origins), HARD), origins, np.zeros(len(origins), np.int32)
        return Rules(items, terms.data, low - constants, high - constants, *labels)


def _split(totals: csr_array) -> tuple[Ints, csr_array]:
    return totals[:, :1].toarray()[:, 0], totals[:, 1:]


def _range(totals: csr_array) -> tuple[Ints, Ints]:
    constants, terms = _split(totals)
    least, most = (reduce_rows(np.add, pick(terms.data, 0), terms.indptr) for pick in (np.minimum, np.maximum))
    return constants + least, constants + most
