"""Runs csnc, CP-SAT and the two annealing peers on an instance. Every answer is scored by checks.py."""

from math import inf
from time import perf_counter
from typing import NamedTuple

import checks
import cpsat
import dimod
import openjij
from dwave.samplers import SimulatedAnnealingSampler

import csnc


class Attempt(NamedTuple):
    """A goodness of minus infinity means that there was no valid answer."""

    goodness: float
    seconds: float
    proved: bool = False


def attempt(instance, on, seconds, proved=False):
    goodness = None if on is None else checks.score(instance, on)
    if proved and goodness is None:
        raise RuntimeError(f"{instance.name}: an answer that was proved best breaks a rule, so a model is wrong")
    return Attempt(-inf if goodness is None else goodness, seconds, proved)


def merit(trial):
    """Orders attempts by their answers, then by proof, then by speed."""
    return trial.goodness, trial.proved, -trial.seconds


def middle(trials):
    """The median attempt, or the better of the middle two."""
    return sorted(trials, key=merit)[len(trials) // 2]


def run_csnc(instance, seed, method="anneal", **options):
    """The time is the whole `solve` call on a freshly compiled problem, so it includes all preparation."""
    problem = csnc.load(instance.model, instance.params)
    started = perf_counter()
    result = problem.solve(method, seed=seed, **options)
    seconds = perf_counter() - started
    # The answer is the true hypotheses' indices, or else each start's indices and its value.
    starts = {name: (value,) for name, value in result.best.values.items() if name.startswith("start[")}
    chosen = starts or dict.fromkeys(result.best.active, ())
    on = {(*map(int, name.partition("[")[2][:-1].split(",")), *value) for name, value in chosen.items()}
    return attempt(instance, on, seconds, result.status == "optimal")


def run_cpsat(instance, seconds, seeds):
    """The setting that does best, in hindsight, and its median attempt."""
    model, attempts = cpsat.Model(instance), {}
    for setting in cpsat.SETTINGS:
        attempts[setting] = middle([attempt(instance, *model.solve(setting, seconds, seed)) for seed in seeds])
        if attempts[setting].proved:
            # Only a quicker proof can beat this one.
            seconds = min(seconds, attempts[setting].seconds)
    return max(attempts.items(), key=lambda item: merit(item[1]))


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
