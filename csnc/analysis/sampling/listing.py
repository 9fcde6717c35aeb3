"""Exact samples, drawn from a list of every valid state. It needs numpy alone."""

import numpy as np

from csnc.analysis.sampling.draws import Draws
from csnc.base.diagnostics import ProblemError
from csnc.model.evaluate import evaluate
from csnc.model.network import Network
from csnc.pipeline import flat_form
from csnc.solve.exact.enumeration import COMPUTING, MOST_UNITS, direct_rules, unruled, valid_states

LISTING_SHARE = 0.25  # Of the effort. A problem that is too large then loses little time before its chains.


class NoValidState(ProblemError):
    def __init__(self, name: str) -> None:
        super().__init__("no state is valid, so there is nothing to sample", name, "solving it shows the conflict")

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return NoValidState, (self.diagnostic.location,)


def sample_listed(network: Network, count: int, temperature: float, seed: int, effort: float) -> Draws | None:
    """None if scoring every valid state would take more than `effort` items."""
    if network.size > MOST_UNITS:
        return None
    rules = direct_rules(flat_form(network).hard, network.size)
    most = effort / (network.items + network.size + 1) / (COMPUTING if network.circuit else 1)
    if 2.0 ** min(unruled(rules, network.size), 99) > most:
        return None
    states = valid_states(rules, network.size, LISTING_SHARE * effort)
    if states is None or len(states) > most:
        return None
    if network.size > network.hypotheses:  # Each value of an integer counts once.
        states = states[(network.respelled(states) == states).all(axis=1)]
    goodness, broken = evaluate(network, states)
    if broken.all():
        raise NoValidState(network.name)
    states, goodness = states[broken == 0], goodness[broken == 0]
    with np.errstate(over="ignore"):
        chances = np.exp((goodness - goodness.max()) / temperature)
    chances /= chances.sum()
    random = np.random.default_rng(seed)
    chosen = random.permutation(np.arange(len(states)).repeat(random.multinomial(count, chances)))
    exact = np.einsum("s,su->u", chances, states).clip(0, 1)
    return Draws(network, states.take(chosen, axis=0), temperature, seed, len(states), exact)
