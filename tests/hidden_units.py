"""The matrix's goodness with its hidden units at their best, for more of them than can be enumerated."""

import naive
import numpy as np
from scipy.sparse.csgraph import connected_components


def matrix_goodness(problem):
    """G for every state of the hypotheses."""
    weights, biases, size = problem.weights.toarray(), problem.biases, len(problem.hypotheses)
    states = naive.all_states(size)
    visible = naive.goodness(weights[:size, :size], biases[:size], states)
    return visible + _best(weights[size:, size:], states @ weights[:size, size:] + biases[size:]) + problem.offset


def _best(weights, inputs):
    """For each row of inputs, the most that these units can add. Groups that do not touch are taken one by one."""
    total = np.zeros(len(inputs))
    count, labels = connected_components(weights != 0)
    for label in range(count):
        group = np.flatnonzero(labels == label)
        unit = group[np.count_nonzero(weights[group], axis=1).argmax()]  # Fixing the busiest splits the group soonest.
        rest = group[group != unit]
        among = weights[np.ix_(rest, rest)]
        off, on = _best(among, inputs[:, rest]), _best(among, inputs[:, rest] + weights[unit, rest])
        total += np.maximum(off, on + inputs[:, unit])
    return total
