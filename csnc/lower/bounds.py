"""Cheap upper bounds on goodness. A valid state that meets one is proved best."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, reduce_rows
from csnc.base.once import once_for_each
from csnc.lower.flat import Flat
from csnc.model.evaluate import ideal_measure
from csnc.model.network import Network
from csnc.model.statements import Formula, Objective


@once_for_each
def ideal_bound(network: Network) -> float:
    """The goodness if every soft instance had its way, times the weights' scale."""
    pairs = zip(network.soft, network.weights.floats, strict=True)
    return sum(float((weights * ideal_measure(batch.body)).sum()) for batch, weights in pairs)


@once_for_each
def rounding_slack(network: Network) -> float:
    """How far apart two goodnesses may be and still pass for equal, when choosing among states. No proof uses it."""
    if network.weights.is_exact:
        return 0.0
    total, smallest = 0.0, np.inf
    for batch, weights in zip(network.soft, network.weights.floats, strict=True):
        sizes = np.abs(weights)
        body = replace(batch.body, weights=sizes)
        most = 1 if isinstance(body, Formula) else body.reach if isinstance(body, Objective) else ideal_measure(body)
        total += float((sizes * np.maximum(1, most)).sum())
        smallest = min(smallest, float(sizes.min(initial=np.inf) or sizes.min(initial=np.inf, where=sizes > 0)))
    # Some rounding in each sum, but never as much as a whole weight unless floats cannot show one.
    return min(1e-14 * total, max(0.4 * smallest, 4e-16 * total))


def group_bound(flat: Flat, starts: Ints, units: Ints) -> float:
    """The goodness, less the offset, if each group took its best unit. -1 stands for none of them."""
    rules = flat.rules
    gains = flat.biases + reduce_rows(np.add, np.maximum(flat.weights.data, 0), flat.weights.indptr) / 2
    best = reduce_rows(np.maximum, np.append(gains, 0)[units], starts)
    rewards = rules.weights < 0
    furthest = np.maximum(rules.low, rules.totals - rules.high)[rewards].astype(np.float64)
    return float(best.sum() - (rules.weights[rewards] * furthest**2).sum())
