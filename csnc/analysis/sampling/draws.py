"""Samples, and the figures that are read from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from csnc.analysis.sampling.mixing import Mixing
from csnc.base.arrays import Bools, Floats, sum_by
from csnc.language.scope import HIDDEN
from csnc.model.evaluate import evaluate, values_in
from csnc.model.network import Network

CELLS = 1 << 22  # Of the states, taken at once, so that they are never all held as numbers.


@dataclass(eq=False, repr=False)
class Draws:
    """`states` has a row for each sample, and a column for each hypothesis and then each bit of an integer.

    Samples from a list of all the `valid_states` have `exact` marginals too. Those from chains have `mixing`.
    """

    network: Network
    states: Bools
    temperature: float
    seed: int
    valid_states: int | None = None
    exact: Floats | None = None
    mixing: Mixing | None = None

    def __len__(self) -> int:
        return len(self.states)

    @property
    def method(self) -> str:
        return "chains" if self.mixing else "exact"

    @property
    def mixed(self) -> bool:
        return self.mixing is None or self.mixing.is_mixed

    @property
    def r_hat(self) -> float | None:
        """The largest split R-hat of any unit."""
        return self.mixing.r_hat if self.mixing else None

    @property
    def effective_size(self) -> float:
        """How many independent samples these are worth, for the unit that mixes worst."""
        return len(self) / max(self.mixing.lag if self.mixing else 1, 1)

    @property
    def sweeps(self) -> int | None:
        """Between one sample of a chain and its next."""
        return self.mixing.sweeps if self.mixing else None

    @cached_property
    def marginals(self) -> dict[str, float]:
        """The share of the samples in which each hypothesis is true."""
        return self._by_name(self._shares)

    @cached_property
    def probabilities(self) -> dict[str, float] | None:
        """The exact marginals, if every valid state was listed."""
        return None if self.exact is None else self._by_name(self.exact)

    @cached_property
    def correlations(self) -> Floats:
        """Pearson's, between hypotheses. One that never varies has 0 with the others."""
        size, shares = self.network.hypotheses, self._shares
        self.network.limits.check_file("bytes of memory", 20 * size * size, "the matrix of correlations")
        together = np.zeros((size, size))
        for block in self._blocks(size):
            ones = block[:, :size].astype(np.float32)  # It holds a block's counts exactly.
            together += ones.T @ ones
        spreads = np.sqrt(shares * (1 - shares))
        scales = np.divide(1, spreads, out=np.zeros(size), where=spreads > 0)
        correlations: Floats = ((together / len(self) - np.outer(shares, shares)) * np.outer(scales, scales)).clip(
            -1, 1
        )
        np.fill_diagonal(correlations, 1)
        return correlations

    @cached_property
    def goodness(self) -> Floats:
        return evaluate(self.network, self.states).goodness

    @cached_property
    def means(self) -> dict[str, float]:
        """Of each integer and definition. That of a formula is the share of the samples in which it holds."""
        network = self.network
        means: dict[str, float] = {}
        if network.computed:
            blocks = self._blocks(16 * (network.items + network.size))
            values = np.sum([values_in(network, block).sum(axis=1, dtype=float) for block in blocks], axis=0) / len(
                self
            )
        for family in network.computed:
            if family.literals is not None:
                own = values[family.literals]
            elif (quantity := family.quantity) is not None:
                amounts = np.ones(len(quantity.first))
                amounts[quantity.is_variable] = values[quantity.first[quantity.is_variable]]
                own = sum_by(quantity.owners, quantity.coefficients.floats * amounts, quantity.rows)
            means.update(zip(family.unit_names(), own.tolist(), strict=True))
        return {name: mean for name, mean in means.items() if name[0] != HIDDEN}

    def to_dict(self) -> dict[str, Any]:
        """What `csnc sample --json` prints. JSON has no infinity, so R-hat is null if chains never moved."""
        figures = ("method", "temperature", "seed", "valid_states", "mixed", "effective_size", "sweeps")
        return {
            "count": len(self),
            **{name: getattr(self, name) for name in figures},
            "r_hat": None if self.r_hat == np.inf else self.r_hat,
            **{name: getattr(self, name) for name in ("marginals", "probabilities", "means")},
        }

    @cached_property
    def _shares(self) -> Floats:
        shares: Floats = self.states[:, : self.network.hypotheses].mean(axis=0)
        return shares

    def _by_name(self, figures: Floats) -> dict[str, float]:
        named = zip(self.network.names[: self.network.hypotheses], figures.tolist(), strict=False)
        return {name: figure for name, figure in named if name[0] != HIDDEN}

    def _blocks(self, width: int) -> list[Bools]:
        step = max(1, CELLS // max(width, 1))
        return [self.states[first : first + step] for first in range(0, len(self), step)]
