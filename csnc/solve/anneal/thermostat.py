"""Sets a temperature by how often moves go downhill, so that it needs no scale, and finds each tier of the weights."""

from functools import cache
from math import exp
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Floats
from csnc.base.jit import inlined
from csnc.solve.anneal import tuning

DRAWS = np.uint64(4096)


class Thermostat(NamedTuple):
    rates: tuple[float, float]  # The share of proposals that should go downhill, at the start of a run and at its end.
    temperatures: tuple[float, float]  # The range allowed.
    response: float

    @staticmethod
    def of(rates: tuple[float, float], temperatures: tuple[float, float], rounds: float) -> "Thermostat":
        """A long run responds slowly, to be steady."""
        return Thermostat(rates, temperatures, float(np.clip(tuning.RESPONSE_PER_RUN / rounds, *tuning.RESPONSES)))

    @property
    def cold(self) -> "Thermostat":
        return self._replace(temperatures=(self.temperatures[0], self.temperatures[0]))


@inlined
def adjusted(thermostat: Thermostat, temperature: float, position: float, proposals: Any, downhill: Any) -> Any:
    """After a round: warmer if too few moves went downhill, and colder if too many."""
    (first, last), (coldest, hottest) = thermostat.rates, thermostat.temperatures
    wanted = proposals * first * (last / first) ** position
    error = max((wanted - downhill) / max(wanted, tuning.STEADY_COUNT), -tuning.MAX_ERROR)
    return min(max(temperature * exp(thermostat.response * error), coldest), hottest)


@cache
def exponentials() -> Floats:
    """Evenly spaced quantiles of the exponential distribution, shuffled, with room to read a vector past the end."""
    quantiles = (np.random.default_rng(0).permutation(int(DRAWS)) + 0.5) / int(DRAWS)
    return np.resize(-np.log(quantiles), int(DRAWS) + 64)
