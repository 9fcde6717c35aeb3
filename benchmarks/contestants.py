"""Runs csnc, CP-SAT and HiGHS on an instance. Every answer is scored by checks.py."""

from math import inf
from time import perf_counter
from typing import NamedTuple

import checks
import cpsat
import highs_peer
from linearise import Linear

import csnc


class Attempt(NamedTuple):
    """A goodness of minus infinity means that there was no valid answer. `history` has each (seconds, goodness)."""

    goodness: float
    seconds: float
    proved: bool = False
    history: tuple = ()
    bound: float | None = None

    def time_to(self, goodness):
        return next((seconds for seconds, own in self.history if own >= goodness), inf)


def attempt(instance, on, seconds, proved=False):
    goodness = None if on is None else checks.score(instance, on)
    if on is not None and proved and goodness is None:
        raise RuntimeError(f"{instance.name}: an answer that was proved best breaks a rule, so a model is wrong")
    return Attempt(-inf if goodness is None else goodness, seconds, proved)


def merit(trial):
    """Orders attempts by their answers, then by proof, then by speed."""
    return trial.goodness, trial.proved, -trial.seconds


def middle(trials):
    """The median attempt, or the worse of the middle two."""
    return sorted(trials, key=merit)[(len(trials) - 1) // 2]


def run_csnc(instance, seed, method="anneal", **options):
    """The time is the whole `solve` call on a freshly compiled problem, so it includes all preparation."""
    problem = csnc.load(instance.file) if instance.file else csnc.load(instance.model, instance.params)
    if "target" in options and problem.network.minimises:  # Its target is then a cost.
        options["target"] = -options["target"]
    started = perf_counter()
    result = problem.solve(method, seed=seed, **options)
    seconds = perf_counter() - started
    on = None if result.status == "infeasible" else _answer(instance, result.best)
    trial = attempt(instance, on, seconds, result.status in ("optimal", "infeasible"))
    if result.best.valid and abs(trial.goodness - result.best.goodness) > 1e-9 * abs(result.best.goodness):
        raise RuntimeError(f"{instance.name}: csnc says {result.best.goodness}, and the check {trial.goodness}")
    if result.bound is not None and result.bound < max(trial.goodness, instance.record or -inf):
        raise RuntimeError(f"{instance.name}: csnc's bound of {result.bound} is false")
    # Any time that the search's own clock left out is counted as if it had all come first.
    history = tuple((moment + max(seconds - result.seconds, 0), value) for moment, value in result.history)
    return trial._replace(history=(*history, (seconds, trial.goodness)), bound=result.bound)


def _answer(instance, solution):
    if instance.kind == "program":
        return {*((name,) for name in solution.active), *solution.values.items()}
    starts = {name: (value,) for name, value in solution.values.items() if name.startswith("start[")}
    chosen = starts or dict.fromkeys(solution.active, ())
    return {(*map(int, name.partition("[")[2][:-1].split(",")), *value) for name, value in chosen.items()}


def run_solvers(instance, seconds, seeds, settings=(*cpsat.SETTINGS, "HiGHS")):
    """The median attempt of each of CP-SAT's settings, and of HiGHS."""
    model, attempts = cpsat.Model(instance), {}
    arrays = Linear(model.model.proto).arrays() if "HiGHS" in settings else None

    def run(setting, seed):
        solve = (highs_peer.call, "solve", *arrays) if setting == "HiGHS" else (model.solve, setting)
        values, found, spent, proved = solve[0](*solve[1:], seconds, seed)
        trial = attempt(instance, values and model.answer(values), spent, proved)
        return trial._replace(history=((found, trial.goodness),))

    for setting in settings:
        attempts[setting] = middle([run(setting, seed) for seed in seeds])
        if attempts[setting].proved:  # Nothing can find a better answer, so only a quicker one counts.
            seconds = min(seconds, attempts[setting].seconds)
    return attempts
