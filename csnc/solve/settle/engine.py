"""Starts runs of a settling rule and moves them on. Every settling path goes through here."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from csnc.base.arrays import Array, Floats, Ints
from csnc.base.diagnostics import ProblemError
from csnc.lower.matrix import Lowering
from csnc.model.network import Network
from csnc.solve.outcome import Solution
from csnc.solve.runtime.block import CHUNK, Block
from csnc.solve.runtime.request import Start
from csnc.solve.settle.connections import Connections, as_arrays
from csnc.solve.settle.rules import BOLTZMANN, Dynamics, Rule
from csnc.solve.settle.timetable import Timetable, unit_options

if TYPE_CHECKING:
    from csnc.solve.settle.kernels import Units

Levels = Floats | Solution | Start  # What a settling rule can begin from.


class Runs:
    """The working arrays of some runs, which have all been given `cycle` cycles. Some may have stopped sooner.

    `cues`, `holds` and `released` are what has been done to them by hand. With the timetable, those give the
    `biases` and the `free` units that are in force until cycle `next_change`.
    """

    def __init__(self, levels: Floats, seeds: Array) -> None:
        count, size = levels.shape
        self.levels, self.seeds, self.scratch = levels, seeds, np.empty(size)
        self.cycle, self.cycles, self.settled = 0, np.zeros(count, np.int64), np.zeros(count, bool)
        self.cues, self.holds, self.released = np.zeros(size), np.full(size, np.nan), np.zeros(size, np.int64)
        self.biases, self.next_change = self.cues, np.inf
        self.free, self.orders = np.zeros(0, np.uint32), np.zeros((count, 0), np.uint32)

    def trial(self, rows: Ints) -> Runs:
        """A copy of some runs, on which cycles can be tried."""
        trial = copy(self)
        for name in ("levels", "seeds", "cycles", "settled", "orders"):
            setattr(trial, name, getattr(self, name)[rows])
        return trial

    def set_free(self, units: Array) -> None:
        if not np.array_equal(units, self.free):
            self.free = units.astype(np.uint32)
            self.orders = np.tile(self.free, (len(self.levels), 1))


class Engine:
    """Just arrays, so that it can be sent to a distant worker."""

    def __init__(self, lowering: Lowering, dynamics: Dynamics, start: Levels | None) -> None:
        network, self.dynamics, self.size = lowering.network, dynamics, len(lowering.matrix.biases)
        self.options = unit_options(network, self.size, dynamics.unit_options)
        self.ends: Floats = np.array([np.broadcast_to(self.options[end], self.size) for end in ("min", "max")])
        self.timetable = Timetable(network, lowering.flat.rules.clamps, self.ends)
        self.connections = connections = Connections(lowering, dynamics.rule, self.options)
        self.links, formulas = connections.links.inflow, connections.over_activations(connections.formulas.inflow)
        self._links, self._formulas = as_arrays(self.links.weights), (*as_arrays(formulas.weights), formulas.biases)
        self.start = self._first_levels(network, start)

        self.is_noisy = bool(self.options["noise"].any())
        self.has_chance = self.is_noisy or not dynamics.is_synchronous or dynamics.rule.kind == BOLTZMANN
        changes = self.timetable.changes
        self.rule = dynamics.rule._replace(
            stops=dynamics.rule.stops and not (self.is_noisy and dynamics.runs_on_with_noise),
            earliest=int(changes[changes <= dynamics.cycles].max(initial=dynamics.rule.earliest)),
        )
        self.work = 1.5 * lowering.matrix.weights.nnz + 10 * self.size + 20  # For one cycle of one run.
        self.width = int(np.clip(CHUNK / (self.work * min(dynamics.cycles, 30)), 1, 1024))  # Runs in a block.

    def _first_levels(self, network: Network, start: Levels | None) -> Floats | None:
        """Each unit's, or None if they are random. An array has NaN for each hypothesis that starts as usual."""
        option, (low, high) = self.dynamics.start, self.ends[:, : network.size]
        if isinstance(start, Solution):  # Its levels may be from a rule with another range.
            levels = start.levels if self.dynamics.is_graded else None
            if levels is not None and ((low <= levels) & (levels <= high)).all():
                start = levels
            else:
                start = Start(start.state, np.ones(network.size, bool))
        if isinstance(start, Start):
            start = np.where(start.is_given, np.where(start.state, high, np.maximum(low, 0.0)), np.nan)
        elif start is None and option == "random":
            return None
        elif start is None and isinstance(option, str):
            start, named = np.full(network.size, np.nan), network.find(option)
            start[named] = high[named]
        first = np.broadcast_to(self.options["rest"], self.size).copy()
        if isinstance(option, float):
            if start is None:
                _check_start(np.array([option]), *np.array([self.dynamics.bounds]).T)
            first = np.clip(option, *self.ends)  # A tuned unit may have a narrower range.
        if start is not None:
            _check_start(start, low, high)
            first[: network.size] = np.where(np.isnan(start), first[: network.size], start)
        return first

    def begin(self, seed: int, block: int, rows: slice) -> Runs:
        """Some of a block's runs. Each is the same however many of the others are made."""
        seeding, starting = Block(block, rows.stop, 0, seed).generator().spawn(2)
        if self.start is None:
            levels = self.ends[0] + (self.ends[1] - self.ends[0]) * starting.random((rows.stop, self.size))
        else:
            levels = np.tile(self.start, (rows.stop, 1))
        levels = levels if self.dynamics.is_graded else np.rint(levels)
        runs = Runs(levels[rows], seeding.integers(2**64, size=rows.stop, dtype=np.uint64)[rows])
        self.impose(runs, 1)
        return runs

    def impose(self, runs: Runs, cycle: int) -> None:
        """Puts in force the input and the clamps of that cycle."""
        held = np.where(np.isnan(runs.holds), self.timetable.held_at(cycle, runs.released), runs.holds)
        is_free = np.isnan(held)
        runs.levels[:, ~is_free] = held[~is_free]
        runs.set_free(np.flatnonzero(is_free))
        runs.biases = self.links.biases + self.timetable.input_at(cycle) + runs.cues
        runs.next_change = self.timetable.next_change(cycle)

    def advance(self, runs: Runs, count: int, *, may_stop: bool = True) -> None:
        """`count` more cycles. If the rule stops, and it `may_stop`, a run that has settled makes no more."""
        rule, end = self.rule._replace(stops=self.rule.stops and may_stop), runs.cycle + count
        tolerance = self.dynamics.goodness_tolerance
        while runs.cycle < end and not (rule.stops and runs.settled.all()):
            if runs.cycle + 1 >= runs.next_change:
                self.impose(runs, runs.cycle + 1)
            if tolerance is None:
                self.update(runs, rule, int(min(end, runs.next_change - 1)) - runs.cycle)
            else:
                before = self.connections.goodness(runs.levels)
                self.update(runs, rule, 1)
                if runs.cycle >= rule.earliest:
                    runs.settled |= np.abs(self.connections.goodness(runs.levels) - before) <= tolerance

    def update(self, runs: Runs, rule: Rule, count: int) -> None:
        """`count` cycles of the free units, under the input that is in force."""
        from csnc.solve.settle.kernels import settle_in_turn, settle_together

        gains = self.dynamics.gains(np.arange(runs.cycle + 1.0, runs.cycle + count + 1))
        units, progress = self._units(runs), (runs.seeds, gains, runs.cycles, runs.settled)
        if self.dynamics.is_synchronous:
            settle_together(rule, units, runs.levels, runs.free, runs.scratch, *progress)
        else:
            settle_in_turn(rule, units, runs.levels, runs.orders, *progress)
        runs.cycle += count

    def net_inputs(self, runs: Runs) -> Floats:
        """Of the first run's units, without noise."""
        from csnc.solve.settle.kernels import net_inputs

        nets = np.empty(self.size)
        net_inputs(self.rule, self._units(runs), runs.levels[0], nets)
        return nets

    def _units(self, runs: Runs) -> Units:
        from csnc.solve.descent import Couplings
        from csnc.solve.settle.kernels import Units

        return Units(Couplings(*self._links, runs.biases), Couplings(*self._formulas), self.options)


def _check_start(levels: Floats, low: Floats, high: Floats) -> None:
    if len(wrong := np.flatnonzero((levels < low) | (levels > high))):
        raise ProblemError(f"a starting activation must be from {low[wrong[0]]:g} to {high[wrong[0]]:g}")
