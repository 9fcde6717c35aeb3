"""The matrix's goodness with its hidden units at their best, for more of them than can be enumerated."""

import naive
import numpy as np

MOST_CELLS = 1 << 21  # In one table, which keeps a problem to a small part of a second.


class TooEntangled(Exception):
    pass


def matrix_goodness(problem):
    """G for every state of the hypotheses and bits, by variable elimination.

    A table has an axis for those states, and one for each of its hidden units in ascending order.
    """
    weights, biases, size = problem.weights.toarray(), problem.biases, problem.network.size
    states = naive.all_states(size)
    total = naive.goodness(weights[:size, :size], biases[:size], states) + problem.offset
    inputs, among = states @ weights[:size, size:] + biases[size:], weights[size:, size:]
    tables = [({unit}, inputs[:, unit, None] * [0, 1]) for unit in range(len(among))]
    tables += [({a, b}, np.array([[[0, 0], [0, among[a, b]]]])) for a, b in np.argwhere(np.triu(among)).tolist()]
    for unit, units in _order(among, len(states)):
        own = (table.reshape(-1, *(1 + (u in over) for u in units)) for over, table in tables if unit in over)
        best = sum(sorted(own, key=np.size)).max(axis=1 + units.index(unit))
        tables = [(over, table) for over, table in tables if unit not in over] + [(set(units) - {unit}, best)]
    return total + sum(table for _, table in tables)


def _order(weights, states):
    """Each unit with its neighbours when its turn comes. The one with fewest goes first."""
    near, order = {unit: {unit, *np.flatnonzero(row).tolist()} for unit, row in enumerate(weights)}, []
    while near:
        units = near.pop(unit := min(near, key=lambda unit: len(near[unit])))
        if states << len(units) > MOST_CELLS:
            raise TooEntangled
        for other in units - {unit}:
            near[other] = (near[other] | units) - {unit}
        order.append((unit, sorted(units)))
    return order
