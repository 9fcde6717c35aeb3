"""Annealing for units under rules: builds the walk's search space, and fits its schedule to the problem."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, reduce_rows, runs, sum_by, unsigned
from csnc.base.jit import is_loaded, load_for
from csnc.lower.bounds import group_bound
from csnc.lower.flat import Flat
from csnc.solve.anneal import tuning
from csnc.solve.anneal.crossover import crossed
from csnc.solve.anneal.part import PartJob, RunResults, cache_cost
from csnc.solve.anneal.structure import NONE, Choices, find_choices, find_sequence, is_one_piece, swaps_suffice
from csnc.solve.anneal.walk_kernel import EXPONENTIAL_BITS, walk
from csnc.solve.anneal.walk_phases import DONE, begin, climb, exchange, restore
from csnc.solve.anneal.walk_state import ABSENT, COUNTERS, MOVES, RULE, SearchSpace, Sparse, Walker, WalkSchedule

PIECE = 2_000_000  # Entries that a phase visits between looks at the clock, which takes a few milliseconds.


class Walk:
    width = 1

    def __init__(self, flat: Flat, coordinates: Ints) -> None:
        self.flat = flat
        self.choices = choices = find_choices(flat, coordinates)
        self.bound = group_bound(flat, choices.starts, choices.units)
        self.is_permutation = swaps_suffice(choices)
        self.space = _search_space(choices, self.is_permutation)
        rules = choices.rules
        self.rules = np.zeros(len(rules), RULE)
        self.rules["low"], self.rules["high"] = rules.low, rules.high
        self.rules["soft_weight"] = np.where(rules.hard, 0, rules.weights)
        sizes = reduce_rows(np.add, np.abs(rules.factors), rules.items.starts)
        self.rules["hard_weight"] = np.where(rules.hard, rules.items.lengths / sizes, 0)
        self.hottest, self.coldest, self.largest_scale = _temperatures(choices)
        options = len(choices.units)
        neighbours = (choices.weights.nnz + choices.conflicts.nnz) / options
        self.rounds = max(1, len(self.space.visits) / tuning.ROUND)  # In a sweep.
        proposal = 25 + 10 * len(rules.factors) / options + 0.1 * neighbours
        self.work = self.rounds * tuning.ROUND * proposal * cache_cost(20 * options)

    @cached_property
    def _is_one_piece(self) -> bool:
        return is_one_piece(self.flat)

    def load(self) -> None:
        if not is_loaded(walk):
            walker = self._walker(np.random.default_rng(0))
            for phase in (begin, restore, exchange, climb):
                load_for(phase, self.space, walker, 0, PIECE)
            load_for(walk, self.space, walker, self._schedule(0, 1, inf), 1, 0.0, 1.0)

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        """It is worth trying where they have much in common, or where the problem itself is in pieces."""
        first, second = better.states[0], other.states[0]
        are_alike = np.count_nonzero(first != second) < tuning.MOST_DIFFERENT * np.count_nonzero(first & second)
        if (are_alike and not better.broken[0]) or not self._is_one_piece:
            return crossed(self.flat, better, second)
        return better

    def anneal(self, job: PartJob) -> RunResults:
        walker = self._walker(job.random, job.start)
        counters = walker.counters[0]
        if not self._completes(begin, walker, job):  # The state has no score, so it ranks below any that has.
            return self._results(walker.chosen, -inf, len(walker.place))
        self._walk(walker, job)
        if not self._completes(restore, walker, job):
            return self._results(walker.best, counters["best_goodness"], counters["fewest_broken"])
        self._polish(walker, job)
        return self._results(walker.chosen, counters["goodness"], counters["broken"])

    def finish(self, job: PartJob, chosen: Ints) -> RunResults:
        """Scores and polishes options that were chosen in some other way."""
        walker = self._walker(job.random)
        walker.chosen[:] = chosen
        begin(self.space, walker, 0, sys.maxsize)
        self._polish(walker, job)
        return self._results(walker.chosen, walker.counters[0]["goodness"], walker.counters[0]["broken"])

    def _completes(self, phase: Callable[[SearchSpace, Walker, int, int], int], walker: Walker, job: PartJob) -> bool:
        """Runs a phase until it is done or late. A small problem's is one piece, and so is never cut short."""
        position = 0
        while (position := phase(self.space, walker, position, PIECE)) != DONE:
            if job.is_late:
                return False
        return True

    def _walk(self, walker: Walker, job: PartJob) -> None:
        counters, left = walker.counters[0], job.deadline - job.block.clock()
        reserve = min(tuning.POLISH_COST * self.work * 1e-9, tuning.POLISH_SHARE * max(left, 0))
        share, next_count = 1.0, 0.0
        for rounds, start, stop in job.stretches(self.work / self.rounds, per_sweep=self.rounds, reserve=reserve):
            length = rounds / (stop - start)  # Of the whole run, at this pace.
            schedule = self._schedule(job.variant, length, job.goal)
            if job.variant % 2 and self.hottest > self.coldest:
                if start >= next_count:
                    share, next_count = self._share_in_use(walker), start + 1 / tuning.RECOUNTS
                first, last = schedule.downhill_rate
                schedule = schedule._replace(downhill_rate=(share * first, share * last))
            is_squeezed, proposals_left = length < job.sweeps * self.rounds - 1, (1 - stop) * length * tuning.ROUND
            if is_squeezed and proposals_left < tuning.RESCUE_PROPOSALS * counters["fewest_broken"]:
                counters["penalty_scale"] = max(counters["penalty_scale"], self.largest_scale)
                schedule = schedule._replace(repair_share=1.0)
            walk(self.space, walker, schedule, rounds, start, stop)
            if counters["fewest_broken"] == 0 and counters["best_goodness"] >= job.goal:
                break

    def _share_in_use(self, walker: Walker) -> float:
        """Where few of many are chosen, the groups that stay empty should not ask for more heat."""
        in_use = np.count_nonzero(self.choices.units[walker.chosen] != NONE) + 1
        return min(1.0, tuning.SPARSE_CHOICE * in_use / len(walker.chosen))

    def _polish(self, walker: Walker, job: PartJob) -> None:
        """Climbs to a local maximum. It never breaks more or gains less, so it may end at any point."""
        if not self._completes(exchange, walker, job):
            return
        for _ in range(tuning.POLISH_SWEEPS):
            before = walker.counters[0]["goodness"]
            if not self._completes(climb, walker, job) or walker.counters[0]["goodness"] <= before:
                return

    def _results(self, options: Array, goodness: float, broken: int) -> RunResults:
        state = np.zeros(self.flat.size + 1, bool)
        state[self.choices.units[options]] = True  # NONE lands on the spare place at the end.
        return RunResults(state[None, :NONE], np.array([goodness]), np.array([broken]))

    def _schedule(self, turn: int, rounds: float, goal: float) -> WalkSchedule:
        has_soft, groups = self.hottest > self.coldest, len(self.choices.starts) - 1
        variant = (tuning.OPTIMISING if has_soft else tuning.SATISFYING)[turn % 2]
        (first_rate, last_rate), alternatives = variant.downhill_rate, len(self.space.visits) / groups
        least_scale, swap_shares, growth = 0.0, tuning.SWAP_SHARES, variant.weight_growth
        if self.is_permutation:
            last_rate = min(max(last_rate, tuning.PERMUTATION_RATE / groups), first_rate)
            least_scale, swap_shares = self.largest_scale, (swap_shares[0], tuning.PERMUTATION_SWAPS)
        if has_soft:
            growth *= min(1, (self.choices.conflicts.nnz / 2 + len(self.rules)) / tuning.FEW_CONSTRAINTS)
        return WalkSchedule(
            *variant._replace(
                weight_growth=growth, downhill_rate=(first_rate / alternatives, last_rate / alternatives)
            ),
            response=min(tuning.RESPONSE, tuning.RESPONSE_PER_RUN / rounds),
            temperatures=(self.coldest, self.hottest),
            penalty_scales=(least_scale, self.largest_scale),
            swap_shares=swap_shares,
            goal=goal,
        )

    def _walker(self, random: np.random.Generator, start: Bools | None = None) -> Walker:
        starts, options = self.choices.starts, len(self.choices.units)
        groups, constraints = len(starts) - 1, self.choices.conflicts.nnz + len(self.rules)
        counters = np.zeros(1, COUNTERS)
        counters["temperature"], counters["swap_share"] = self.hottest, 0.5 if len(self.rules) else 0
        counters["penalty_scale"] = min(tuning.FIRST_SCALE * self.hottest, self.largest_scale)
        counters["seed"] = counters["bits"] = random.integers(2**64, dtype=np.uint64)
        chosen = random.integers(starts[:-1], starts[1:]).astype(np.uint32)
        if start is not None:
            # "None" comes first in its group, so a true unit after it takes its place.
            given = np.flatnonzero(np.append(start, True)[self.choices.units])
            chosen[self.space.groups[given]], counters["penalty_scale"] = given, self.largest_scale
        return Walker(
            counters=counters,
            chosen=chosen,
            on=np.zeros(options, bool),
            field=self.choices.biases.copy(),
            conflict_field=np.zeros(options),
            rules=self.rules.copy(),
            constraint_weights=np.ones(constraints, np.float32),
            weighted=np.empty(constraints + 1, np.uint32),
            broken=np.empty(constraints, np.uint32),
            place=np.full(constraints, ABSENT, np.int32),
            best=chosen.copy(),
            changed=np.empty(groups, np.uint32),
            is_changed=np.zeros(groups, bool),
            move=np.empty(groups + 1, np.uint32),
            undo=np.empty(groups + 1, np.uint32),
            accepted=np.zeros(len(MOVES), np.int64),
        )


def _search_space(choices: Choices, is_permutation: bool) -> SearchSpace:
    weights, rules, conflicts, options = choices.weights, choices.rules, choices.conflicts, len(choices.units)
    twins = (
        csr_array((np.arange(conflicts.nnz, dtype=np.int32), conflicts.indices, conflicts.indptr), conflicts.shape)
        .tocsc()
        .data
    )
    factors = np.require(rules.factors, requirements=["C", "W"])  # A broadcast would need its own kernels.
    firsts = rules.items.starts.astype(np.int32)  # Or else scipy widens every index to match.
    uses = csr_array((factors, rules.items.literals, firsts), (len(rules), options)).tocsc()
    alternatives = np.diff(choices.starts) - 1
    # Spread each group's visits evenly through the sweep.
    turns = (runs(np.zeros_like(alternatives), alternatives) + 0.5) / alternatives.repeat(alternatives)
    sequence, ring = find_sequence(choices) if weights.nnz and len(rules) else (np.zeros(0, np.int64), False)
    quantiles = (np.arange(2**EXPONENTIAL_BITS) + 0.5) / 2**EXPONENTIAL_BITS
    return SearchSpace(
        starts=unsigned(choices.starts),
        groups=unsigned(choices.groups),
        labels=choices.labels.astype(np.int32),
        biases=choices.biases,
        weights=Sparse(unsigned(weights.indptr), unsigned(weights.indices), weights.data),
        dense=weights.toarray() if options**2 <= 8 * weights.nnz else np.zeros((0, 0)),
        conflicts=Sparse(unsigned(conflicts.indptr), unsigned(conflicts.indices), unsigned(twins)),
        uses=Sparse(unsigned(uses.indptr), unsigned(uses.indices), uses.data),
        members=Sparse(unsigned(firsts), unsigned(rules.items.literals), factors),
        visits=unsigned(owners_of(alternatives)[np.argsort(turns, kind="stable")]),
        sequence=unsigned(sequence),
        ring=ring,
        scans=bool(rules.hard.all()) and not is_permutation,
        exponentials=-np.log(quantiles),
    )


def _temperatures(choices: Choices) -> tuple[float, float, float]:
    """The range that the temperature may take, and a penalty scale at which no rule is worth breaking."""
    weights, rules, starts = choices.weights, choices.rules.where(~choices.rules.hard), choices.starts
    chances = (1 / np.diff(starts))[choices.groups]
    soft = np.abs(rules.weights)[rules.owners] * np.square(rules.factors, dtype=np.float64)
    from_rules = sum_by(rules.items.literals, soft, len(chances))
    means = choices.biases + weights @ chances
    variances = weights.power(2) @ chances + from_rules**2
    centred = means - reduce_rows(np.add, means * chances, starts)[choices.groups]
    spreads: Floats = np.sqrt(reduce_rows(np.add, (centred**2 + variances) * chances, starts))
    amounts = np.abs(np.concatenate([weights.data[:: 1 + weights.nnz // 10_000], choices.biases, from_rules]))
    if not spreads.any():
        return 1.0, 1.0, 0.0
    spreads, amounts = (np.sort(a[a > 1e-13 * a.max()]) for a in (spreads, amounts))
    hottest = float(spreads[int(len(spreads) * tuning.HOTTEST_QUANTILE)])
    coldest = tuning.COLDEST_SHARE * min(float(amounts[int(len(amounts) * tuning.COLDEST_QUANTILE)]), hottest)
    return hottest, coldest, tuning.LARGEST_SCALE * float(spreads[-1])
