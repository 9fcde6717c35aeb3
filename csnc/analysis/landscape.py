"""Every state of a small network, with its goodness, and the local maxima among them."""

from dataclasses import dataclass, field

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.base.diagnostics import ProblemError
from csnc.lower.bounds import rounding_slack
from csnc.model.evaluate import evaluate
from csnc.model.network import Network
from csnc.solve.outcome import Solution, Tally

MOST_HYPOTHESES = 24  # Every state is kept: 16 million, and 128 MB of goodness.
BLOCK = 1 << 16  # States scored at once, to bound the evaluator's memory.


@dataclass(eq=False)
class Landscape:
    """In state number s, hypothesis i is true if bit i of s is set."""

    network: Network = field(repr=False)
    goodness: Floats
    valid: Bools

    @property
    def states(self) -> Bools:
        return _states(np.arange(len(self.goodness)), self.network.size)

    def maxima(self, *, strict: bool = True) -> list[Solution]:
        """The valid states that every single flip makes worse or invalid, best first.

        Without `strict`, a flip may also leave the goodness as it is.
        """
        heights, slack = np.where(self.valid, self.goodness, -np.inf), rounding_slack(self.network)
        peaks = self.valid.copy()
        for unit in range(self.network.size):
            flipped = heights.reshape(-1, 2, 1 << unit)[:, ::-1].ravel()
            peaks &= flipped < heights - slack if strict else flipped <= heights + slack
        tally = Tally(self.network)
        tally.add(0, _states(np.flatnonzero(peaks), self.network.size))
        return tally.solutions()


def survey(network: Network) -> Landscape:
    if network.size > MOST_HYPOTHESES:
        message = f"this has {network.size:,} hypotheses, and the limit for a landscape is {MOST_HYPOTHESES}"
        raise ProblemError(message, network.name)
    numbers = np.arange(1 << network.size)
    blocks = [evaluate(network, _states(numbers[i : i + BLOCK], network.size)) for i in range(0, len(numbers), BLOCK)]
    goodness, broken = map(np.concatenate, zip(*blocks, strict=True))
    return Landscape(network, goodness, broken == 0)


def _states(numbers: Ints, size: int) -> Bools:
    return np.unpackbits(
        numbers.astype("<u4").view(np.uint8).reshape(-1, 4), axis=1, count=size, bitorder="little"
    ).view(bool)
