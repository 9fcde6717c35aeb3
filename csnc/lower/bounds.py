"""Cheap upper bounds on goodness. A valid state that meets one is proved best."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Floats, Ints, reduce_rows
from csnc.language.statements import Bias, Body, Count, Pairs
from csnc.lower.flatten import Flat
from csnc.lower.quadratic import pair_counts
from csnc.model.graph import Network


def ideals(body: Body) -> Floats:
    """The most that each instance of a soft statement can earn."""
    assert body.weights is not None
    gains = np.maximum(body.weights, 0)
    if isinstance(body, Bias):
        gains *= body.items.lengths
    elif isinstance(body, Count):
        gains[:] = 0
    elif isinstance(body, Pairs) and (body.items.width != 2 or body.partners is not None):
        gains *= pair_counts(body.items, body.partners)
    return gains


def statement_bound(network: Network) -> float:
    """The goodness if every soft instance had its way."""
    return sum(float(ideals(batch.body).sum()) for batch in network.batches if batch.body.weights is not None)


def rounding_slack(network: Network) -> float:
    """How far apart two goodnesses may be and still count as equal: a little rounding, but no whole weight."""
    total, smallest = 0.0, np.inf
    for batch in network.batches:
        if batch.body.weights is not None:
            sizes = np.abs(batch.body.weights)
            total += float(np.maximum(sizes, ideals(replace(batch.body, weights=sizes))).sum())
            smallest = min(smallest, float(sizes.min(initial=np.inf, where=sizes > 0)))
    return min(1e-14 * total, max(0.4 * smallest, 4e-16 * total))


def group_bound(flat: Flat, starts: Ints, units: Ints) -> float:
    """The goodness, less the offset, if each group took its best unit. -1 stands for none of them."""
    rules = flat.rules
    gains = flat.biases + reduce_rows(np.add, np.maximum(flat.weights.data, 0), flat.weights.indptr) / 2
    best = reduce_rows(np.maximum, np.append(gains, 0)[units], starts)
    rewards = rules.weights < 0
    furthest = np.maximum(rules.low, rules.totals - rules.high)[rewards].astype(np.float64)
    return float(best.sum() - (rules.weights[rewards] * furthest**2).sum())
