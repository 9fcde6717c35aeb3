"""Runs Markov chains in blocks: pilot runs find how far apart samples must be, and a last run takes them."""

from concurrent.futures import ThreadPoolExecutor
from math import ceil
from threading import Event

import numpy as np

from csnc.analysis.sampling.draws import Draws
from csnc.analysis.sampling.engine import Engine, Record, aligned
from csnc.analysis.sampling.fairness import fair_moves
from csnc.analysis.sampling.mixing import Mixing, measure_mixing
from csnc.base.arrays import Bools
from csnc.lower.flat import Flat
from csnc.lower.flatten import flatten
from csnc.model.network import Network
from csnc.pipeline import flat_form

# Each chain starts with this bias on every unit and no weights: mostly off, at random, or mostly on. Chains that
# start far apart disagree if they cannot cross between modes.
TILTS = (-3.0, 0.0, 0.0, 3.0)
CHAINS = 64
PILOT = 16  # Samples in each half of a pilot run: enough to tell a lag of 2 from a longer one.
FEWEST = 32  # Samples in each half of the last run, however few are wanted. With fewer, R-hat raises false alarms.
GOOD_LAG = 2.0  # The worst of many units reads about 1.5 when samples are independent.
GOOD_MEMORY = 0.3
EFFORT = 5e9  # Nanoseconds of one core, roughly, that the last run may take to spread its samples out.
CHUNK = 3e7  # Nanoseconds in one call of a kernel, which Ctrl-C has to wait for.


def sample_chains(
    network: Network, count: int, temperature: float, seed: int, sweeps: int | None, threads: int
) -> Draws:
    engine = _engine(network, temperature)
    states = np.empty((ceil(count / CHAINS), CHAINS, network.size), bool)
    half = max(FEWEST, ceil(len(states) / 2))
    with ThreadPoolExecutor(threads) as pool:
        chains = _Chains(engine, seed, pool, network.size)
        if sweeps is None:
            sweeps = chains.spacing(max(1, int(EFFORT / (2 * half * CHAINS / engine.width * engine.work))), half)
        else:
            chains.run(half // 2, sweeps)
        mixing = chains.run(half, sweeps, states)
    return Draws(network, states.reshape(len(states) * CHAINS, network.size)[:count], temperature, seed, mixing=mixing)


def computed_form(network: Network) -> Flat:
    """A helper that is searched may be true or false in one state, which would then count twice."""
    flat = flat_form(network)
    if flat.circuit is None and len(flat.helpers):
        flat = flatten(network, computes=True)
    return flat.with_cliques_as_squares()


def _engine(network: Network, temperature: float) -> Engine:
    flat = computed_form(network)
    moves = fair_moves(network, flat)
    if flat.circuit is None and not len(moves.rules):
        from csnc.analysis.sampling.lanes import lanes_for

        if lanes := lanes_for(flat, moves, temperature):
            return lanes
    from csnc.analysis.sampling.walk import Walk

    return Walk(flat, moves, temperature)


class _Chains:
    """A block's random numbers depend on its number alone, so threads cannot change the samples."""

    def __init__(self, engine: Engine, seed: int, pool: ThreadPoolExecutor, size: int) -> None:
        self.engine, self.pool, self.size, self.stopped = engine, pool, size, Event()
        tilts = np.resize(TILTS, engine.width)
        self.blocks = [
            engine.start(np.random.default_rng([seed, number]), tilts) for number in range(CHAINS // engine.width)
        ]

    def spacing(self, most: int, half: int) -> int:
        """The sweeps between samples that make them nearly independent. Finding it also warms the chains up."""
        sweeps = 1
        self.run(PILOT // 2, sweeps)
        while sweeps < most:
            mixing = self.run(PILOT, sweeps)
            if mixing.lag <= GOOD_LAG and mixing.memory <= GOOD_MEMORY:
                return sweeps
            sweeps = min(most, ceil(sweeps * max(1.5, mixing.lag / GOOD_LAG)))
        self.run(half // 2, sweeps)
        return sweeps

    def run(self, half: int, sweeps: int, states: Bools | None = None) -> Mixing:
        """Takes twice `half` samples from each chain, and keeps the last of them in `states`."""
        kept = np.empty((0, CHAINS, self.size), bool) if states is None else states
        counts = aligned(np.zeros((len(self.blocks), 2, self.size, self.engine.width), np.int32))
        step = max(1, int(CHUNK / self.engine.work))

        def advance(number: int) -> None:
            for part in (0, 1):
                record = Record(sweeps, counts[number, part], kept, 2 * half - len(kept), number * self.engine.width)
                end = (part + 1) * half * sweeps
                for begin in range(part * half * sweeps, end, step):
                    if self.stopped.is_set():
                        return
                    self.engine.advance(self.blocks[number], begin, min(begin + step, end), record)

        try:
            list(self.pool.map(advance, range(len(self.blocks))))
        except BaseException:  # Ctrl-C, above all.
            self.stopped.set()
            raise
        return measure_mixing(np.concatenate(counts, axis=2), half, sweeps)
