"""Biases and pairs as their author wrote them. Compiling spreads `a xor b` over a weight and two biases."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Floats, Ints, sum_by
from csnc.language.literals import pairs_between
from csnc.model.network import Network
from csnc.model.statements import Bias, Formula, Objective, Pairs, Statement, items_in

NO_INPUT = "there is no input, so no unit became active"
FAINTEST = 0.02  # Activations closer than this look the same. `echo` starts its units at 0.01.


class Ties(NamedTuple):
    """Row i, column j has what joins unit i to unit j.

    `parities` are positive for agreeing, and `formulas` are the sizes of other soft rules on a pair. Each of these
    two is symmetric. `one_way` has what i sends to j.
    """

    parities: csr_array
    formulas: csr_array
    one_way: csr_array


def written_biases(network: Network) -> Floats:
    """From `bias`, a formula of one hypothesis, and the linear terms of `minimize` and `maximize`."""
    biases = np.zeros(network.size)
    for body in (batch.body for batch in network.soft):
        items = items_in(body)[0]
        assert body.weights is not None
        amounts = body.weights[items.owners] * (1 - 2 * (items.literals & 1))
        if isinstance(body, Objective):
            amounts = amounts * body.factors
        elif isinstance(body, Formula) and not body.gate.gates:
            amounts = amounts * (items.lengths == 1)[items.owners] * (-1 if body.gate.operator == "even" else 1)
        elif not isinstance(body, Bias):
            continue
        is_unit = items.literals < 2 * network.size
        biases += sum_by(items.literals[is_unit] >> 1, amounts[is_unit], network.size)
    return biases


def lacks_input(network: Network, levels: Floats | None) -> bool:
    """Whether the units are all idle alike, with nothing there to rouse any."""
    if levels is None or not levels.size:
        return False
    return bool(np.ptp(levels) < FAINTEST and levels.max() < FAINTEST) and not has_input(network)


def has_input(network: Network) -> bool:
    """Whether anything but other units could rouse a unit."""
    is_treated = any(treatment.keyword != "tune" for treatment in network.protocol)
    is_plain = all(isinstance(batch.body, Bias | Pairs) for batch in network.batches)
    negates = any((items.literals & 1).any() for batch in network.batches for items in items_in(batch.body))
    return is_treated or not is_plain or negates or bool(written_biases(network).any())


def without_rows(statement: Statement, rows: Ints | list[int]) -> Statement:
    assert statement.body.weights is not None
    weights = statement.body.weights.copy()
    weights[rows] = 0
    return replace(statement, body=replace(statement.body, weights=weights), exact_weights=None)


def take_ties(statements: list[Statement], size: int) -> tuple[Ties, list[Statement]]:
    """The ties among the first `size` units, and the statements without them."""
    found: dict[str, list[tuple[Ints, Ints, Floats]]] = {name: [] for name in Ties._fields}
    rest = []
    for statement in statements:
        body, rows = statement.body, np.zeros(0, np.int64)
        if isinstance(body, Pairs) and body.is_one_way and body.partners is not None:
            sources, targets, owners = pairs_between(body.items, body.partners)
            sent = 2 * body.weights[owners] * (1 - 2 * ((sources ^ targets) & 1))
            found["one_way"].append((sources >> 1, targets >> 1, sent))
            rows = np.arange(statement.instances)
        elif isinstance(body, Formula) and body.weights is not None and not body.gate.gates:
            rows = np.flatnonzero(body.gate.items.lengths == 2)
            first, second = body.gate.items.select(rows).literals.reshape(-1, 2).T
            is_tie = first >> 1 != second >> 1
            if body.gate.operator == "and":  # Of two plain hypotheses, that is just a weight.
                is_tie &= (first | second) & 1 == 1
            rows, first, second = rows[is_tie], first[is_tie], second[is_tie]
            name, weights = "formulas", np.abs(body.weights[rows])
            if body.gate.operator in ("xor", "even"):
                flips = (first ^ second ^ (body.gate.operator == "xor")) & 1
                name, weights = "parities", body.weights[rows] * (1 - 2 * flips)
            found[name] += [(first >> 1, second >> 1, weights), (second >> 1, first >> 1, weights)]
        rest.append(without_rows(statement, rows) if len(rows) else statement)
    return Ties(*(_matrix(parts, size) for parts in found.values())), rest


def _matrix(parts: list[tuple[Ints, Ints, Floats]], size: int) -> csr_array:
    if not parts:
        return csr_array((size, size))
    rows, columns, weights = map(np.concatenate, zip(*parts, strict=True))
    kept = (rows < size) & (columns < size)
    matrix = csr_array((weights[kept], (rows[kept], columns[kept])), shape=(size, size))
    matrix.eliminate_zeros()
    return matrix
