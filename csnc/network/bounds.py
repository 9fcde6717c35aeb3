"""Cheap upper bounds on goodness. A valid state that meets one is proved best."""

import numpy as np

from csnc.arrays import Ints, reduce_rows
from csnc.language.statements import Bias, Formula, Pairs
from csnc.network.flatten import Flat
from csnc.network.graph import Network
from csnc.network.quadratic import pair_counts


def statement_bound(network: Network) -> float:
    """The goodness if every soft instance had its way."""
    bound = 0.0
    for batch in network.batches:
        body = batch.body
        if isinstance(body, Bias | Pairs | Formula) and body.weights is not None:
            gains = np.maximum(body.weights, 0)
            if isinstance(body, Bias):
                gains *= body.items.lengths
            elif isinstance(body, Pairs) and (body.items.width != 2 or body.partners is not None):
                gains *= pair_counts(body.items, body.partners)
            bound += float(gains.sum())
    return bound


def group_bound(flat: Flat, starts: Ints, units: Ints) -> float:
    """The goodness, less the offset, if each group took its best unit. -1 stands for none of them."""
    rules = flat.rules
    gains = flat.biases + reduce_rows(np.add, np.maximum(flat.weights.data, 0), flat.weights.indptr) / 2
    best = reduce_rows(np.maximum, np.append(gains, 0)[units], starts)
    rewards = rules.weights < 0
    furthest = np.maximum(rules.low, rules.totals - rules.high)[rewards].astype(np.float64)
    return float(best.sum() - (rules.weights[rewards] * furthest**2).sum())
