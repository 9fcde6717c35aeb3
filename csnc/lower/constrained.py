"""The linear program for a target that also takes a quadratic objective and soft rows, and so needs fewer helpers."""

from collections import defaultdict
from dataclasses import dataclass

from csnc.lower.flat import Flat
from csnc.lower.linear import CONSTANT, Linear, Lineariser, Row, Sum
from csnc.lower.polarity import is_read


@dataclass(eq=False)
class Constrained:
    """Goodness is `linear`'s gains, plus those of the `pairs` of columns, less each `soft` row's cost.

    That is its weight times the square of its distance. Wherever the hard rows hold, every helper has its true value.
    """

    linear: Linear
    pairs: dict[tuple[int, int], float]
    soft: list[tuple[Row, float]]


def constrain(flat: Flat, hypotheses: int) -> Constrained:
    """The flat form's helpers must all be computed."""
    writer = _Constrainer(flat.with_cliques_as_pairs(), hypotheses)
    linear = writer.run()
    pairs = {pair: gain / flat.scale for pair, gain in writer.pairs.items() if gain}
    return Constrained(linear, pairs, [(row, weight / flat.scale) for row, weight in writer.soft])


class _Constrainer(Lineariser):
    def __init__(self, flat: Flat, hypotheses: int) -> None:
        super().__init__(flat, hypotheses)
        self.pairs: dict[tuple[int, int], float] = defaultdict(float)
        self.soft: list[tuple[Row, float]] = []
        self.is_read = is_read(flat)

    def _define(
        self, operation: str, output: int, items: list[tuple[int, Sum]], plus: int, up: bool, down: bool
    ) -> Sum:
        if operation == "product" and not self.is_read[output]:
            self._gain_pair(float(self.flat.biases[output]), items[0][1], items[1][1])
            return {}
        return super()._define(operation, output, items, plus, True, True)

    def _test(self, total: Sum, up: bool, down: bool) -> Sum:
        least, most = self._range(total)
        if least >= 0 or most < 0:
            return {CONSTANT: int(least >= 0)}
        return super()._test(total, True, True)

    def _prefer(self, total: Sum, low: int, high: int, weight: float) -> None:
        is_binary = all(self._range({column: 1}) == (0, 1) for column in total if column != CONSTANT)
        if weight > 0 and is_binary:  # dimod squares no other row.
            self.soft += [(row, weight) for row in self._as_rows(total, low, high)]
        elif weight > 0:
            below, above = {column: -factor for column, factor in _less(total, low).items()}, _less(total, high)
            distance = self._greatest([below, above, {}], True, True)
            self._gain_pair(-weight, distance, distance)
        elif low == high:
            excess = _less(total, low)
            self._gain_pair(-weight, excess, excess)
        else:
            super()._prefer(total, low, high, weight)

    def _gain_pair(self, gain: float, first: Sum, second: Sum) -> None:
        for one, factor in first.items():
            for other, times in second.items():
                lower, upper = sorted((one, other))
                is_own_square = lower == upper != CONSTANT and self._range({upper: 1}) == (0, 1)
                if lower == CONSTANT or is_own_square:
                    self._gain(gain * factor, {upper: times})
                else:
                    self.pairs[lower, upper] += gain * factor * times


def _less(total: Sum, amount: int) -> Sum:
    return total | {CONSTANT: total[CONSTANT] - amount}
