"""Runs csnc and the two annealing peers on an instance. Every answer is scored by checks.py."""

from math import inf
from time import perf_counter
from typing import NamedTuple

import checks
import dimod
import openjij
from dwave.samplers import SimulatedAnnealingSampler

import csnc


class Attempt(NamedTuple):
    """A goodness of minus infinity means that there was no valid answer."""

    goodness: float
    seconds: float


def attempt(instance, on, seconds):
    goodness = None if on is None else checks.score(instance, on)
    return Attempt(-inf if goodness is None else goodness, seconds)


def run_csnc(instance, seed, **options):
    """The time is the whole `solve` call on a freshly compiled problem, so it includes all preparation."""
    problem = csnc.load(instance.model, instance.params)
    started = perf_counter()
    result = problem.solve("anneal", seed=seed, **options)
    seconds = perf_counter() - started
    on = {tuple(map(int, name[name.index("[") + 1 : -1].split(","))) for name in result.best.active}
    return attempt(instance, on, seconds)


class Annealer:
    """A peer, given a cut as the Ising model that it is, and timed on its `sample` call alone."""

    def __init__(self, name, instance):
        self.name, self.instance = name, instance
        self.sampler = SimulatedAnnealingSampler() if name == "dwave-samplers" else openjij.SASampler()
        self.model = dimod.BinaryQuadraticModel("SPIN" if instance.kind == "maxcut" else "BINARY")
        self.model.add_quadratic_from(instance.params.get("Edge", ()))
        for a, b, weight in instance.params.get("Term", ()):
            self.model.add_linear(a, -weight) if a == b else self.model.add_quadratic(a, b, -weight)

    def run(self, sweeps, reads):
        """One attempt for each read, each with an equal share of the call's time. No seed is given, because
        OpenJij would then repeat one read."""
        started = perf_counter()
        samples = self.sampler.sample(self.model, num_sweeps=sweeps, num_reads=reads)
        each = (perf_counter() - started) / reads
        answers = (
            {(v,) for v, x in zip(samples.variables, row, strict=True) if x == 1} for row in samples.record.sample
        )
        return [attempt(self.instance, on, each) for on in answers]
