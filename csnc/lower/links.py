"""Takes the matrix apart again for the settling rules, to which a weight's direction and origin matter.

A *link* is a weight or a bias on plain hypotheses, as `support`, `inhibit` and `bias` give it. All the rest of the
matrix comes from *formulas*, in a wide sense: anything that speaks of true and false, such as a count or a `not`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Bools, Floats, reduce_rows, sum_by
from csnc.language.literals import Items, pairs_between
from csnc.lower.matrix import Lowering, Matrix
from csnc.lower.quadratic import Quadratic
from csnc.model.network import Network
from csnc.model.statements import Bias, Body, Formula, Pairs, items_in

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RESIDUE = 1e-13  # A difference this small beside its terms is only their rounding.


@dataclass(eq=False)
class Part:
    """Some terms of goodness, and the `inflow` that they give: its row i has the weights into unit i.

    The two differ only if some of the weights are one-way.
    """

    goodness: Matrix
    inflow: Matrix


def without_clamps(lowering: Lowering) -> Matrix:
    """A settling rule holds what is required, so it has no use for the penalty."""
    rules, matrix = lowering.flat.rules, lowering.matrix
    if not len(rules.clamps):
        return matrix
    penalties, terms = lowering.strengths[rules.hard & (rules.items.lengths == 1)], Quadratic(len(matrix.biases))
    terms.add_literals(rules.clamps ^ 1, -penalties)
    return Matrix(matrix.weights, _less(matrix.biases, terms.biases), matrix.offset - terms.offset)


def inflow(network: Network, whole: Matrix) -> Matrix:
    """The whole matrix with its one-way weights in their own directions."""
    return total(*(part.inflow for part in links_and_formulas(network, whole))) if network.has_one_way else whole


def links_and_formulas(network: Network, whole: Matrix) -> tuple[Part, Part]:
    """Two parts that add up to the `whole`."""
    size, scale = len(whole.biases), float(network.weights.scale)
    pairs = zip(network.soft, network.weights.floats, strict=True)
    bodies = [replace(batch.body, weights=weights) for batch, weights in pairs]
    if not network.hard and not network.has_one_way and all(_are_links(network, body).all() for body in bodies):
        return Part(whole, whole), part_of([], size)
    links = part_of([link for body in bodies for link in links_in(network, body)], size, scale)
    return links, formulas_in(network, difference(whole, links.goodness), bodies, scale)


def formulas_in(network: Network, rest: Matrix, bodies: Iterable[Body], scale: float = 1) -> Part:
    """`rest` is what the bodies come to, apart from their links."""
    negating = [
        body.select(np.flatnonzero(~_are_links(network, body)))
        for body in bodies
        if isinstance(body, Pairs) and body.is_one_way
    ]
    if not any(len(body.items) for body in negating):
        return Part(rest, rest)
    one_way = part_of(negating, len(rest.biases), scale)
    return Part(rest, total(difference(rest, one_way.goodness), one_way.inflow))


def links_in(network: Network, body: Body) -> Iterator[Bias | Pairs]:
    """The instances that are links, if there are any."""
    if len(rows := np.flatnonzero(_are_links(network, body))):
        assert body.weights is not None
        yield body.select(rows) if isinstance(body, Pairs) else Bias(items_in(body)[0].select(rows), body.weights[rows])


def _are_links(network: Network, body: Body) -> Bools:
    """For each instance. `prefer h` is a bias too."""
    blocks = items_in(body)
    is_link = np.full(len(blocks[0]), body.weights is not None and isinstance(body, Bias | Pairs | Formula))
    if isinstance(body, Formula):
        is_link &= body.gate.operator in ("and", "or") and not body.gate.gates and body.gate.items.width == 1
    for items in blocks:
        is_formula = items.literals >= 2 * network.size
        if isinstance(body, Pairs):
            is_formula |= items.literals & 1 == 1
        is_link &= reduce_rows(np.add, is_formula.astype(np.int32), items.starts) == 0
    return is_link


def part_of(bodies: Iterable[Bias | Pairs], size: int, scale: float = 1) -> Part:
    """The bodies' weights have been multiplied by `scale`, so that they add up exactly."""
    mutual, halved, one_way = Quadratic(size), Quadratic(size), list[Pairs]()
    for body in bodies:
        if isinstance(body, Bias):
            mutual.add_literals(body.items.literals, body.weights.repeat(body.items.lengths))
        elif body.is_one_way:
            halved.add_pairs(body)
            one_way.append(body)
        else:
            mutual.add_pairs(body)
    both_ways = Matrix(mutual.matrix(), mutual.biases, mutual.offset)
    if not one_way:
        return Part(*[_divided(both_ways, scale)] * 2)
    goodness = total(both_ways, Matrix(halved.matrix(), halved.biases, halved.offset))
    return Part(_divided(goodness, scale), _divided(total(both_ways, _sent(one_way, size)), scale))


def _sent(bodies: list[Pairs], size: int) -> Matrix:
    """`not a` sends 1 - a, and what is sent to `not b` counts against b."""
    from scipy.sparse import csr_array

    senders = Items.chain([body.items for body in bodies])
    receivers = Items.chain([body.partners for body in bodies if body.partners is not None])
    sources, targets, rows = pairs_between(senders, receivers)
    weights = 2 * np.concatenate([body.weights for body in bodies])[rows] * (1 - 2 * (targets & 1))
    entries = weights * (1 - 2 * (sources & 1)), (targets >> 1, sources >> 1)
    return Matrix(csr_array(entries, shape=(size, size)), sum_by(targets >> 1, weights * (sources & 1), size), 0.0)


def _divided(matrix: Matrix, scale: float) -> Matrix:
    matrix.weights.data /= scale
    return Matrix(matrix.weights, matrix.biases / scale, matrix.offset / scale)


def total(one: Matrix, other: Matrix) -> Matrix:
    return Matrix(one.weights + other.weights, one.biases + other.biases, one.offset + other.offset)


def difference(whole: Matrix, part: Matrix) -> Matrix:
    rest = whole.weights - part.weights
    weights: csr_array = rest.multiply(abs(rest) > RESIDUE * abs(part.weights)).tocsr()
    return Matrix(weights, _less(whole.biases, part.biases), whole.offset - part.offset)


def _less(whole: Floats, part: Floats) -> Floats:
    return np.where(np.abs(whole - part) > RESIDUE * np.abs(part), whole - part, 0.0)
