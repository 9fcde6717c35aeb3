"""Runs a settling rule: many runs for their attractors, or one run a cycle at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from csnc.base.arrays import Array, Bools, Floats
from csnc.base.clock import loading
from csnc.base.diagnostics import ProblemError
from csnc.lower.matrix import Lowering
from csnc.model.evaluate import evaluate
from csnc.solve.backend import Budget, Findings
from csnc.solve.outcome import Outcome, Settling, Tally
from csnc.solve.runtime.block import CHUNK, Block
from csnc.solve.runtime.request import MOST_RUNS
from csnc.solve.runtime.workers import Workers
from csnc.solve.settle.rules import Dynamics, Sequential

RUNS = 100  # For a rule with any chance in it, unless the network is large.
MOST_TRACED = 200_000_000  # Cycles times hypotheses.


@dataclass(eq=False)
class Step:
    """The hypotheses' activations after some cycles, and G at the activations of all the units."""

    cycle: int
    activations: Floats = field(repr=False)
    goodness: float
    settled: bool


@dataclass(eq=False)
class Trace:
    """Row c of `activations`, and entry c of `goodness`, are after c cycles."""

    hypotheses: list[str] = field(repr=False)
    activations: Floats
    goodness: Floats


class _RunArrays:
    """The working arrays of some runs."""

    def __init__(self, levels: Floats, free: Array, seeds: Array) -> None:
        self.levels, self.seeds = levels, seeds
        self.orders, self.scratch = np.tile(free, (len(levels), 1)), np.empty(levels.shape[1])
        self.cycles, self.settled = np.zeros(len(levels), np.int64), np.zeros(len(levels), bool)


class Settler:
    """`start`, if given, has an activation for each hypothesis, or NaN to start it as usual."""

    def __init__(self, name: str, lowering: Lowering, dynamics: Dynamics, start: Floats | None) -> None:
        self.name = name
        self.network, self.matrix, self.dynamics, self.start = lowering.network, lowering.matrix, dynamics, start
        weights, self.size = self.matrix.weights, len(self.matrix.biases)
        self.couplings = weights.indptr, weights.indices, weights.data, self.matrix.biases
        rules = lowering.flat.rules
        self.clamps, self.clamp_penalties = rules.clamps, lowering.strengths[rules.hard & (rules.items.lengths == 1)]
        self.free = np.setdiff1d(np.arange(self.size), self.clamps >> 1).astype(np.uint32)
        self.work = 1.5 * weights.nnz + 10 * self.size + 20  # For one cycle of one run.
        self.width = int(np.clip(CHUNK / (self.work * min(dynamics.cycles, 30)), 1, 1024))
        low, high = dynamics.bounds
        given = dynamics.start if start is None else start[~np.isnan(start)]
        if not isinstance(given, str) and not np.all((low <= given) & (given <= high)):
            raise ProblemError(f"a starting activation must be from {low:g} to {high:g}")

    def _begin(self, seed: int, block: int, runs: slice) -> _RunArrays:
        """Some of a block's runs. Each is the same however many of the others are made."""
        dynamics, (low, high) = self.dynamics, self.dynamics.bounds
        seeding, starting = Block(block, runs.stop, 0, seed).generator().spawn(2)
        usual = dynamics.rest if isinstance(dynamics.start, str) else dynamics.start
        levels = np.full((runs.stop, self.size), usual)
        if self.start is not None:
            levels[:, : len(self.start)] = np.nan_to_num(self.start, nan=usual)
        elif dynamics.start == "random":
            levels = low + (high - low) * starting.random((runs.stop, self.size))
        levels = levels if dynamics.is_graded else np.rint(levels)
        levels[:, self.clamps >> 1] = np.where(self.clamps & 1, low, high)
        return _RunArrays(levels[runs], self.free, seeding.integers(2**64, size=runs.stop, dtype=np.uint64)[runs])

    def _advance(self, runs: _RunArrays, done: int, count: int) -> None:
        from csnc.solve.descent import Couplings
        from csnc.solve.settle.kernels import settle_in_turn, settle_together

        rule, couplings, progress = self.dynamics.rule, Couplings(*self.couplings), (runs.cycles, runs.settled)
        if isinstance(rule, Sequential):
            gains = self.dynamics.gains(np.arange(done + 1.0, done + count + 1))
            settle_in_turn(rule, couplings, runs.levels, runs.orders, runs.seeds, gains, *progress)
        else:
            settle_together(rule, couplings, runs.levels, self.free, runs.scratch, count, *progress)

    def _work(self, block: Block) -> _RunArrays:
        dynamics, runs = self.dynamics, self._begin(block.seed, block.number, slice(0, block.runs))
        stride = max(1, int(CHUNK / self.work / block.runs))
        for done in range(0, dynamics.cycles, stride):
            self._advance(runs, done, min(stride, dynamics.cycles - done))
            block.done = done / dynamics.cycles
            if block.is_late or (dynamics.rule.stops and runs.settled.all()):
                break
        return runs

    def __getstate__(self) -> dict[str, object]:
        """A distant worker needs only the arrays."""
        return {**vars(self), "network": None}

    def steps(self, seed: int, run: int = 0, cycles: int | None = None) -> Iterator[Step]:
        """The starting state, and then the state after each cycle."""
        block, row = divmod(run, self.width)
        runs = self._begin(seed, block, slice(row, row + 1))
        levels, matrix = runs.levels[0], self.matrix
        # A clamp's penalty is 0 only at exactly 0 or 1, and is no part of the network's own goodness.
        held = levels[self.clamps >> 1]
        refund = float((self.clamp_penalties * np.where(self.clamps & 1, held, 1 - held)).sum())
        for cycle in range(1 + (self.dynamics.cycles if cycles is None else cycles)):
            if cycle:
                self._advance(runs, cycle - 1, 1)
            goodness = float((levels * (matrix.biases + matrix.weights @ levels / 2)).sum()) + matrix.offset + refund
            yield Step(cycle, levels[: self.network.size].copy(), goodness, bool(runs.settled[0]))
            if self.dynamics.rule.stops and runs.settled[0]:
                return

    def trace(self, seed: int, run: int, cycles: int) -> Trace:
        steps = []
        for step in self.steps(seed, run, cycles):
            steps.append(step)
            if len(steps) * (self.network.size + 40) > MOST_TRACED:
                raise ProblemError(
                    f"the trace is past the limit of {MOST_TRACED:,} activations", None, "use fewer cycles"
                )
        return Trace(
            self.network.names, np.array([s.activations for s in steps]), np.array([s.goodness for s in steps])
        )

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        """Its start is given when it is made, since that may be graded."""
        network, dynamics, request = self.network, self.dynamics, findings.request
        with loading():
            self._advance(self._begin(0, 0, slice(0, 0)), 0, 0)
        workers, tally = Workers(request, findings.watch, findings.watch.deadline), Tally(network)
        searching = dynamics.is_random and request.time and not budget.runs
        goal = min(inf if request.target is None else request.target, findings.ideal if searching else inf)
        lengths: dict[int, int] = {}  # The cycles that each block made, for a replay to make no more.
        settling = Settling(0, 0, lambda run: self.trace(request.seed, run, lengths[run // self.width]))

        def take(block: Block, runs: _RunArrays) -> None:
            levels = runs.levels[:, : network.size]
            tally.add(block.number, levels > dynamics.true_above, levels if dynamics.is_graded else None)
            lengths[block.number] = int(runs.cycles.max())
            settling.cycles = max(settling.cycles, lengths[block.number])
            settling.cut_short += int(((runs.cycles < dynamics.cycles) & ~(runs.settled & dynamics.rule.stops)).sum())
            settling.unsettled += int((~runs.settled).sum())
            if goal < inf:
                goodness, broken = evaluate(network, levels > dynamics.true_above)
                if goodness.max(initial=-inf, where=broken == 0) >= goal - findings.slack:
                    workers.stop()

        usual = int(np.clip(2e9 / (self.work * min(dynamics.cycles, 100)), 1, RUNS)) if dynamics.is_random else 1
        total = budget.runs or (MOST_RUNS if searching else usual)
        blocks = (
            replace(block, deadline=workers.deadline) for block in workers.share(total, self.width, 1, timed=False)
        )
        workers.run(blocks, self._work, take, total)
        findings.report_list(
            Outcome("unknown", self.name, tally.runs, tally.solutions(), 0, settling=settling, found_by="settling")
        )
