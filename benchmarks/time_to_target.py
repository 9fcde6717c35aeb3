"""The time for repeated attempts to reach a target with 99% confidence, at the best of several settings."""

from dataclasses import dataclass, field
from math import inf, log
from time import perf_counter

import numpy as np

BATCH = 100  # Reads in a call, when the dimod samplers are compared.
PILOT_SECONDS = 0.3  # A setting's first reads are as many as fit in the time.
LONGEST_CALL = 12  # Seconds. A length is left out if even the fewest reads of it would take longer.
HITS = 6  # With so many, a chance is known to about 40%.


def repeats(chance):
    return inf if not chance else 1 if chance >= 0.99 else log(0.01) / log(1 - chance)


@dataclass
class Attempts:
    """`seconds` is for each, and leaves out the `setup` of a call."""

    goodness: np.ndarray = field(default_factory=lambda: np.zeros(0))
    seconds: float = 0
    setup: float = inf

    def hits(self, target):
        return np.count_nonzero(self.goodness >= target)

    def chance(self, target, more=0):
        """One miss is added, so that a few hits are not taken for certainty."""
        return (self.hits(target) + more) / (len(self.goodness) + more + 1)

    def time_to(self, target, more=0):
        return self.seconds * repeats(self.chance(target, more))

    def is_measured(self, target):
        """Whether it has enough hits, and also enough misses or so many hits that misses do not matter."""
        hits = self.hits(target)
        return hits >= HITS and (len(self.goodness) - hits >= HITS or len(self.goodness) >= 100)

    def hope(self, target):
        """The time to the target if its next attempt hit, or if it has never missed, if it never did."""
        if self.is_measured(target):
            return self.time_to(target)
        return self.time_to(target, more=100 if self.hits(target) == len(self.goodness) else 1)

    def time_in_batches(self, target):
        return (self.setup + BATCH * self.seconds) * repeats(1 - (1 - self.chance(target)) ** BATCH)


class Setting(Attempts):
    """A peer's reads of one length."""

    def __init__(self, peer, sweeps):
        super().__init__()
        self.peer, self.sweeps, self.name = peer, sweeps, f"{peer.name}, {sweeps:,}"

    def read(self, count):
        reads = self.peer.run(self.sweeps, int(np.clip(count, self.peer.fewest, self.peer.most)))
        before = len(self.goodness)
        self.goodness = np.append(self.goodness, reads.goodness)
        self.seconds = (self.seconds * before + reads.sweeping) / len(self.goodness)
        self.setup = min(self.setup, reads.seconds - reads.sweeping)


def settings_of(peer, lengths):
    """The cost of a sweep at one length plans the reads at the next."""
    found, each = [], 0
    for sweeps in sorted(lengths):
        if each * sweeps * peer.fewest < LONGEST_CALL:
            found.append(setting := Setting(peer, sweeps))
            setting.read(PILOT_SECONDS / (each * sweeps) if each else 16)
            each = setting.seconds / sweeps
    return found


def best_of(settings, target, seconds):
    """A setting that could be the best gets more reads, until it has enough to tell."""
    deadline = perf_counter() + seconds
    while perf_counter() < deadline:
        hopeful = min(settings, key=lambda setting: setting.hope(target))
        if hopeful.is_measured(target):
            break
        hopeful.read(len(hopeful.goodness) / 2)
    return min(settings, key=lambda setting: setting.time_to(target))
