"""Recognises a permutation, and finds the flows and the distances that its weights are products of."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import depth_first_order

from csnc.base.arrays import Floats, Ints
from csnc.lower.flat import Flat
from csnc.solve.anneal import tuning
from csnc.solve.anneal.permutations.table_kernel import largest_rest

TOLERANCE = 1e-11  # Of the largest weight. Products are only a guide, since every state is scored again.


class Table(NamedTuple):
    """Each row takes a column of its own, which turns on `units[row, column]`. There may be columns to spare.

    Row i in column k earns `biases[i, k]`, and with row j in column l, `flows[:, i, j] @ distances[:, k, l]`.
    """

    units: Ints
    biases: Floats
    flows: Floats
    distances: Floats

    @property
    def transposed(self) -> "Table":
        return Table(self.units.T, self.biases.T, self.distances, self.flows)


def find_table(flat: Flat) -> Table | None:
    units = _grid(flat)
    if units is None or (products := _as_products(flat.weights, units)) is None:
        return None
    return Table(units, flat.biases[units], *products)


def _grid(flat: Flat) -> Ints | None:
    """The units, if the rules are just that each row has one of them, and each column at most one."""
    rules, units = flat.rules, flat.rules.items.literals >> 1
    if flat.size < 2 or len(units) != 2 * flat.size or not (rules.hard & rules.plain & (rules.high == 1)).all():
        return None
    if (np.bincount(units, minlength=flat.size) != 2).any():
        return None
    both = rules.owners[np.argsort(units, kind="stable")].reshape(-1, 2)
    first = np.lexsort([rules.items.lengths, rules.low])[-1]
    is_column = np.zeros(len(rules), bool)
    is_column[both[(both == first).any(axis=1)]] = True
    is_column[first] = False
    sides = is_column[both]
    rows, columns = np.flatnonzero(~is_column), np.flatnonzero(is_column)
    if (sides[:, 0] == sides[:, 1]).any() or len(rows) * len(columns) != flat.size or len(rows) > len(columns):
        return None
    if not rules.low[rows].all() or (len(rows) < len(columns) and rules.low[columns].any()):
        return None
    grid = np.full((len(rows), len(columns)), -1)
    grid[np.searchsorted(rows, both[~sides]), np.searchsorted(columns, both[sides])] = np.arange(flat.size)
    return grid if grid.min() >= 0 else None


def _as_products(weights: csr_array, units: Ints) -> tuple[Floats, Floats] | None:
    """Gaussian elimination, with pairs of rows one way and pairs of columns the other, if a few steps leave nothing."""
    (height, width), (rows, columns) = units.shape, np.divmod(np.argsort(units, axis=None), units.shape[1])
    flows, distances, least = np.zeros((0, height, height)), np.zeros((0, width, width)), 0.0
    sparse = weights.indptr, weights.indices, weights.data
    while True:
        rest, unit, other, squares = largest_rest(sparse, rows, columns, flows, distances)
        if abs(rest) <= (least := least or TOLERANCE * abs(rest)):
            break
        if len(flows) == tuning.MOST_PRODUCTS:
            return None
        (i, j), (k, m) = rows[[unit, other]], columns[[unit, other]]
        flow = weights[units[:, k]][:, units[:, m]].toarray() - np.tensordot(distances[:, k, m], flows, 1)
        distance = weights[units[i]][:, units[j]].toarray() - np.tensordot(flows[:, i, j], distances, 1)
        np.fill_diagonal(flow, 0)
        np.fill_diagonal(distance, 0)
        flows, distances = np.concatenate([flows, flow[None] / rest]), np.concatenate([distances, distance[None]])
    # The weights that are there all match, so any excess is in products where there is no weight.
    own = (np.einsum("sij,tij->st", flows, flows) * np.einsum("skl,tkl->st", distances, distances)).sum()
    return (flows, distances) if own <= squares * (1 + 1e3 * TOLERANCE) else None


class Route(NamedTuple):
    """`units[stop, city]`, and what each leg earns. A path has one more city, the last, which joins its two ends."""

    units: Ints
    legs: Floats


def find_route(table: Table) -> Route | None:
    """If the rows or the columns are the stops of a ring or a path, with the same distances at every leg."""
    height, width = table.units.shape
    if height != width or height < tuning.FEWEST_STOPS:
        return None
    return _route_by_rows(table) or _route_by_rows(table.transposed)


def _route_by_rows(table: Table) -> Route | None:
    sizes = np.tensordot(np.abs(table.distances).max(axis=(1, 2), initial=0), np.abs(table.flows), 1)
    least = TOLERANCE * sizes.max()
    degrees = (sizes > least).sum(axis=1)
    if degrees.max() != 2:
        return None
    stops = depth_first_order(csr_array(sizes > least), degrees.argmin(), return_predecessors=False)
    is_ring = degrees.min() == 2
    links = table.flows[:, stops, np.roll(stops, -1)][:, : len(stops) - (not is_ring)]
    biases = table.biases[stops] - table.biases[stops[len(stops) // 2]]  # What a city earns anywhere decides nothing.
    if (
        len(stops) < len(sizes)
        or np.ptp(links, axis=1).max() > TOLERANCE
        or (biases if is_ring else biases[1:-1]).any()
    ):
        return None
    legs = np.tensordot(links[:, 0], table.distances, 1)
    if not is_ring:
        legs = np.block([[legs, biases[-1:].T], [biases[:1], 0]])
    return Route(table.units[stops], legs)
