"""Solutions as rows of true or false features, for ART1."""

import numpy as np

from csnc.base.arrays import Bools
from csnc.model.integers import Integers
from csnc.model.network import Network

MOST_LEVELS = 8  # For one integer. Finer steps than an eighth of its spread hardly change how alike two solutions are.


def features_of(network: Network, states: Bools) -> tuple[Bools, list[str]]:
    """The hypotheses, and then a thermometer code for each integer, with their names.

    Bits would make 7 and 8 opposites. Each level has its complement too, since ART1 counts only what is true.
    """
    integers, count = Integers(network), network.hypotheses
    if not (len(integers) and len(states)):
        return states[:, :count], network.names[:count]
    columns, names = [states[:, :count]], network.names[:count]
    for name, values in zip(integers.names, integers.amounts(states).T, strict=True):
        low, spread = values.min(), np.ptp(values)
        steps = min(spread, MOST_LEVELS)
        levels = low + 1 + spread * (2 * np.arange(steps) + 1) // max(2 * steps, 1)
        # With no levels, a feature that all share keeps a row from being empty.
        columns += [values[:, None] >= levels, values[:, None] < levels] if steps else [values[:, None] == low]
        names += [f"{name} >= {level}" for level in levels] + [f"{name} <= {level - 1}" for level in levels]
        names += [] if steps else [f"{name} = {low}"]
    return np.hstack(columns), names


def ranges_of(network: Network, states: Bools) -> dict[str, tuple[int, int]]:
    """Each integer's least and greatest value in these states."""
    integers = Integers(network)
    if not len(states):
        return {}
    amounts = integers.amounts(states)
    ends = zip(amounts.min(axis=0).tolist(), amounts.max(axis=0).tolist(), strict=True)
    return dict(zip(integers.names, ends, strict=True))
