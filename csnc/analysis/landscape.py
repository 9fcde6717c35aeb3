"""Every state of a small network, with its goodness, and the local maxima among them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.base.diagnostics import ProblemError
from csnc.lower.bounds import rounding_slack
from csnc.model.evaluate import evaluate
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.solve.outcome import Solution, Tally

MOST_HYPOTHESES = 24  # Every state is kept: 16 million, and 128 MB of goodness.
BLOCK = 1 << 16  # States scored at once, to bound the evaluator's memory.


@dataclass(eq=False)
class Landscape:
    """In state number s, unit i is true if bit i of s is set. The hypotheses come first, and then integers' bits."""

    network: Network = field(repr=False)
    goodness: Floats
    valid: Bools

    @property
    def states(self) -> Bools:
        return _states(np.arange(len(self.goodness)), self.network.size)

    def maxima(self, *, strict: bool = True) -> list[Solution]:
        """The valid states that every single flip makes worse or invalid, best first. An integer moves by 1 instead.

        Without `strict`, a flip may also leave the goodness as it is.
        """
        heights, slack = np.where(self.valid, self.goodness, -np.inf), rounding_slack(self.network)
        peaks = self.valid.copy()
        for nearby in self._neighbours(heights):
            peaks &= nearby < heights - slack if strict else nearby <= heights + slack
        tally, states = Tally(self.network), _states(np.flatnonzero(peaks), self.network.size)
        tally.add(0, states[(self.network.respelled(states) == states).all(axis=1)])
        return tally.solutions()

    def _neighbours(self, heights: Floats) -> Iterator[Floats]:
        """For each move, the height that it leads to from every state."""
        for unit in range(self.network.hypotheses):
            yield heights.reshape(-1, 2, 1 << unit)[:, ::-1].ravel()
        integers = Integers(self.network)
        for integer in np.flatnonzero(integers.bits.lengths).tolist():
            units = integers.units_of(integer)
            steps = integers.steps[integers.bits.owners == integer]
            values = sum(step * (np.arange(1 << len(units)) >> place & 1) for place, step in enumerate(steps))
            table = heights.reshape(-1, 1 << len(units), 1 << int(units[0]))
            by_value = table[:, np.unique(values, return_index=True)[1]]
            padded = np.pad(by_value, ((0, 0), (1, 1), (0, 0)), constant_values=-np.inf)
            yield from (padded[:, values + shift].ravel() for shift in (0, 2))


def survey(network: Network) -> Landscape:
    if network.size > MOST_HYPOTHESES:
        units = "hypotheses" if network.size == network.hypotheses else "units for its hypotheses and integers"
        message = f"this has {network.size:,} {units}, and the limit for a landscape is {MOST_HYPOTHESES}"
        raise ProblemError(message, network.name)
    numbers = np.arange(1 << network.size)
    blocks = [evaluate(network, _states(numbers[i : i + BLOCK], network.size)) for i in range(0, len(numbers), BLOCK)]
    goodness, broken = map(np.concatenate, zip(*blocks, strict=True))
    return Landscape(network, goodness, broken == 0)


def _states(numbers: Ints, size: int) -> Bools:
    return np.unpackbits(
        numbers.astype("<u4").view(np.uint8).reshape(-1, 4), axis=1, count=size, bitorder="little"
    ).view(bool)
