"""Annealing for units under rules: builds the walk kernel's model, and sets its climate from the problem."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, reduce_rows, runs
from csnc.base.jit import is_loaded
from csnc.lower.bounds import group_bound
from csnc.lower.flat import Flat
from csnc.solve.anneal import walk_kernel
from csnc.solve.anneal.part import PartJob, RunResults, cache_cost
from csnc.solve.anneal.structure import NONE, Choices, find_choices, find_sequence, swaps_suffice
from csnc.solve.anneal.walk_kernel import ABSENT, NOISE, STEP
from csnc.solve.anneal.walk_state import GAUGES, RULE, Climate, Model, Sparse, Walker
from csnc.solve.runtime.block import Block


class Regime(NamedTuple):
    """The parts of a climate that are the same for any problem. Activity is for each group in a sweep."""

    stiffness: tuple[float, float]
    focus: float
    bump: float
    decay: float
    activity: tuple[float, float] = (0.7, 0.015)


# No one regime is best everywhere, so runs take turns. Random problems want heat, and structured ones focus.
SATISFYING = Regime((4.0, 6.0), 0.5, 0.005, 0.9), Regime((2.5, 7.0), 0.9, 0.025, 0.85)
OPTIMISING = Regime((2.5, 6.0), 0.5, 0.05, 0.98), Regime((1.8, 5.0), 0.5, 0.07, 0.98, (0.7, 0.005))


class Walk:
    width = 1

    def __init__(self, flat: Flat, coordinates: Ints) -> None:
        self.flat = flat
        self.choices = choices = find_choices(flat, coordinates)
        self.bound = group_bound(flat, choices.starts, choices.units)
        self.closed = swaps_suffice(choices)
        self.model = _model(choices, self.closed)
        rules = choices.rules
        self.rules = np.zeros(len(rules), RULE)
        self.rules["low"], self.rules["high"] = rules.low, rules.high
        self.rules["weight"] = np.where(rules.hard, 0, rules.weights)
        sizes = reduce_rows(np.add, np.abs(rules.factors), rules.items.starts)
        self.rules["hardness"] = rules.hard * rules.items.lengths / sizes
        self.hottest, self.coldest, self.dearest = _temperatures(choices)
        options = len(choices.units)
        neighbours = (choices.weights.nnz + choices.conflicts.nnz) / options
        self.steps = max(1, len(self.model.visits) / STEP)
        self.work = (
            self.steps * STEP * (25 + 10 * len(rules.factors) / options + 0.1 * neighbours) * cache_cost(20 * options)
        )

    def load(self) -> None:
        if not is_loaded(walk_kernel.walk):
            self.anneal(PartJob(Block(0, 1, 1, 0), np.random.default_rng(0), 1, 1 / self.steps, inf, True, inf))

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        count, of_units, _ = self.flat.components
        if count == 1:
            return better
        pair = np.concatenate([better.states, other.states])
        goodness, broken = np.stack([self.flat.score(state) for state in pair], axis=1)
        wins = (broken[1] < broken[0]) | ((broken[1] == broken[0]) & (goodness[1] > goodness[0]))
        goodness, broken, state = (
            np.where(taken, a[1], a[0]) for taken, a in ((wins, goodness), (wins, broken), (wins[of_units], pair))
        )
        return RunResults(state[None], goodness.sum(keepdims=True), broken.sum(keepdims=True).astype(np.int64))

    def anneal(self, job: PartJob) -> RunResults:
        walker = self._walker(job.random, job.start)
        walk_kernel.begin(self.model, walker)
        gauges = walker.gauges[0]
        for steps, start, stop in job.stretches(self.work / self.steps, steps=self.steps):
            walk_kernel.walk(self.model, walker, self._climate(job, steps / (stop - start)), steps, start, stop)
            if gauges["fewest"] == 0 and gauges["best"] >= job.goal:
                break
        walk_kernel.polish(self.model, walker)
        state = np.zeros(self.flat.size + 1, bool)
        state[self.choices.units[walker.chosen]] = True  # NONE lands on the spare place at the end.
        return RunResults(state[None, :NONE], np.array([gauges["goodness"]]), np.array([gauges["broken"]]))

    def _climate(self, job: PartJob, steps: float) -> Climate:
        has_soft = self.hottest > self.coldest
        regime = (OPTIMISING if has_soft else SATISFYING)[job.block.variant % 2]
        groups = len(self.choices.starts) - 1
        alternatives = len(self.model.visits) / groups
        # A permutation has no broken states to escape through, so below a few moves a sweep it is merely stuck.
        calmest = min(max(regime.activity[1], 2.4 / groups * self.closed), regime.activity[0])
        # Among very few constraints, the common price is as good as one for each.
        share = min(1, (self.choices.conflicts.nnz / 2 + len(self.rules)) / 30) if has_soft else 1
        return Climate(
            activity=(regime.activity[0] / alternatives, calmest / alternatives),
            temperatures=(self.coldest, self.hottest),
            gain=min(0.2, 100 / steps),
            stiffness=regime.stiffness,
            prices=(self.dearest * self.closed, self.dearest),
            swaps=(0.3, 0.98 if self.closed else 0.8),
            focus=regime.focus,
            bump=regime.bump * share,
            decay=regime.decay,
            goal=job.goal,
        )

    def _walker(self, random: np.random.Generator, start: Bools | None = None) -> Walker:
        starts, options = self.choices.starts, len(self.choices.units)
        groups, constraints = len(starts) - 1, self.choices.conflicts.nnz + len(self.rules)
        gauges = np.zeros(1, GAUGES)
        gauges["temperature"], gauges["swap_share"] = self.hottest, 0.5 * bool(len(self.rules))
        gauges["markup"] = min(4 * self.hottest, self.dearest)
        gauges["seed"] = random.integers(2**64, dtype=np.uint64)
        chosen = random.integers(starts[:-1], starts[1:]).astype(np.uint32)
        if start is not None:
            # "None" comes first in its group, so a true unit after it takes its place.
            given = np.flatnonzero(np.append(start, True)[self.choices.units])
            chosen[self.model.groups[given]], gauges["markup"] = given, self.dearest
        return Walker(
            gauges=gauges,
            chosen=chosen,
            on=np.zeros(options, bool),
            field=self.choices.biases.copy(),
            clash=np.zeros(options),
            rules=self.rules.copy(),
            strain=np.ones(constraints, np.float32),
            strained=np.empty(constraints + 1, np.uint32),
            broken=np.empty(constraints, np.uint32),
            place=np.full(constraints, ABSENT, np.int32),
            best=chosen.copy(),
            changed=np.empty(groups, np.uint32),
            is_changed=np.zeros(groups, bool),
            move=np.empty(groups + 1, np.uint32),
            undo=np.empty(groups + 1, np.uint32),
        )


def _unsigned(numbers: Ints) -> Array:
    """numba tests a signed index for being negative on every use."""
    return numbers.astype(np.uint32)


def _model(choices: Choices, closed: bool) -> Model:
    weights, rules, conflicts, options = choices.weights, choices.rules, choices.conflicts, len(choices.units)
    twins = (
        csr_array((np.arange(conflicts.nnz, dtype=np.int32), conflicts.indices, conflicts.indptr), conflicts.shape)
        .tocsc()
        .data
    )
    uses = csr_array((rules.factors, rules.items.literals, rules.items.starts), (len(rules), options)).tocsc()
    alternatives = np.diff(choices.starts) - 1
    # Spread each group's visits evenly through the sweep.
    turns = (runs(np.zeros_like(alternatives), alternatives) + 0.5) / alternatives.repeat(alternatives)
    sequence, ring = find_sequence(choices) if weights.nnz and len(rules) else (np.zeros(0, np.int64), False)
    quantiles = (np.arange(NOISE) + 0.5) / NOISE
    return Model(
        starts=_unsigned(choices.starts),
        groups=_unsigned(choices.groups),
        labels=choices.labels.astype(np.int32),
        biases=choices.biases,
        weights=Sparse(_unsigned(weights.indptr), _unsigned(weights.indices), weights.data),
        dense=weights.toarray() if options**2 <= 8 * weights.nnz else np.zeros((0, 0)),
        conflicts=Sparse(_unsigned(conflicts.indptr), _unsigned(conflicts.indices), _unsigned(twins)),
        uses=Sparse(_unsigned(uses.indptr), _unsigned(uses.indices), uses.data),
        members=Sparse(_unsigned(rules.items.starts), _unsigned(rules.items.literals), rules.factors),
        visits=_unsigned(owners_of(alternatives)[np.argsort(turns, kind="stable")]),
        sequence=_unsigned(sequence),
        ring=ring,
        scans=bool(rules.hard.all()) and not closed,
        noise=-np.log(quantiles),
    )


def _temperatures(choices: Choices) -> tuple[float, float, float]:
    """The range that the temperature may take, and a price at which no rule is worth breaking."""
    weights, rules, starts = choices.weights, choices.rules, choices.starts
    chances = (1 / np.diff(starts))[choices.groups]
    soft = np.where(rules.hard, 0, np.abs(rules.weights))[rules.owners] * np.square(rules.factors, dtype=np.float64)
    from_rules = np.bincount(rules.items.literals, soft, len(chances))
    means = choices.biases + weights @ chances
    variances = weights.power(2) @ chances + from_rules**2
    centred = means - reduce_rows(np.add, means * chances, starts)[choices.groups]
    spreads: Floats = np.sqrt(reduce_rows(np.add, (centred**2 + variances) * chances, starts))
    amounts = np.abs(np.concatenate([weights.data[:: 1 + weights.nnz // 10_000], choices.biases, from_rules]))
    if not spreads.any():
        return 1.0, 1.0, 0.0
    spreads, amounts = (np.sort(a[a > 1e-13 * a.max()]) for a in (spreads, amounts))
    hottest = float(spreads[len(spreads) * 19 // 20])
    coldest = 0.02 * min(float(amounts[len(amounts) // 20]), hottest)
    return hottest, coldest, 10 * float(spreads[-1])
