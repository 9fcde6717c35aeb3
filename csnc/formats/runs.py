"""The runs of a settling rule as a table."""

from typing import Any

import numpy as np

from csnc.model.evaluate import evaluate
from csnc.model.network import Network
from csnc.solve.outcome import Endings


def run_columns(network: Network, endings: Endings, true_above: float) -> dict[str, Any]:
    """Goodness and validity are those of the rounded state, as in a solution."""
    goodness, broken = evaluate(network, endings.levels > true_above)
    columns = {"cycles": endings.cycles, "goodness": goodness, "valid": broken == 0, "settled": endings.settled}
    names = [f"{name} (activation)" if name in columns else name for name in network.names[: network.hypotheses]]
    return columns | dict(zip(names, np.transpose(endings.levels), strict=False))
