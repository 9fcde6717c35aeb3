"""Runs a settling rule many times, for its attractors."""

from dataclasses import replace
from functools import partial
from math import inf

import numpy as np

from csnc.base.arrays import Bools
from csnc.base.clock import loading
from csnc.lower.matrix import Lowering
from csnc.model.evaluate import evaluate
from csnc.solve.backend import Budget, Findings
from csnc.solve.outcome import Endings, Outcome, Settling, Tally
from csnc.solve.runtime.block import CHUNK, Block
from csnc.solve.runtime.request import MOST_RUNS
from csnc.solve.runtime.workers import Workers
from csnc.solve.settle.engine import Engine, Levels
from csnc.solve.settle.oscillation import periods
from csnc.solve.settle.rules import ANNEALING_CYCLES, Dynamics
from csnc.solve.settle.run import Run
from csnc.solve.settle.trace import Trace, check_traceable

RUNS = 100  # For a rule with any chance in it, unless the network is large.
WORK = 2e9  # For all the runs that are made by default: about two seconds.
MOST_KEPT = 10_000_000  # Final activations. Those of later runs are made again if they are asked for.


class Settler:
    """A `start` that is an array has an activation for each hypothesis, or NaN to start it as usual."""

    def __init__(self, name: str, lowering: Lowering, dynamics: Dynamics, start: Levels | None) -> None:
        self.name, self.network, self.dynamics = name, lowering.network, dynamics
        self.engine = Engine(lowering, dynamics, start)

    def run(self, seed: int, number: int = 0) -> Run:
        return Run(self.name, self.network, self.engine, seed, number)

    def trace(self, seed: int, number: int, cycles: int) -> Trace:
        check_traceable(cycles, self.network.size)
        run = self.run(seed, number)
        while run.cycle < cycles and not (self.engine.rule.stops and run.settled):
            run.step()
        return run.trace

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        """Its start is given when it is made, since that may be graded."""
        network, engine, dynamics, request = self.network, self.engine, self.dynamics, findings.request
        with loading():
            engine.update(engine.begin(0, 0, slice(0, 0)), engine.rule, 0)
        workers, tally = Workers(request, findings.watch, findings.watch.deadline), Tally(network)
        is_random = engine.has_chance or engine.start is None
        searching = is_random and request.time and not budget.runs
        goal = min(inf if request.target is None else request.target, findings.ideal if searching else inf)
        made = _Made(self, request.seed)

        def take(block: Block, endings: Endings) -> None:
            states = endings.levels > dynamics.true_above
            tally.add(block.number, states, endings.levels if dynamics.is_graded else None)
            made.add(block.number, endings)
            if goal < inf:
                goodness, broken = evaluate(network, states)
                if goodness.max(initial=-inf, where=broken == 0) >= goal - findings.slack:
                    workers.stop()

        cycles = min(dynamics.cycles, max(100, engine.rule.earliest) if engine.rule.stops else ANNEALING_CYCLES)
        usual = int(np.clip(WORK / (engine.work * cycles), 1, RUNS)) if is_random else 1
        total = budget.runs or (MOST_RUNS if searching else usual)
        blocks = (
            replace(block, deadline=workers.deadline) for block in workers.share(total, engine.width, 1, timed=False)
        )
        workers.run(blocks, partial(_settle, engine, network.size, dynamics.cycles), take, total)
        findings.notes += self._notes()
        solutions, settling = tally.solutions(), made.settling()
        findings.report_list(
            Outcome("unknown", self.name, tally.runs, solutions, 0, settling=settling, found_by="settling")
        )

    def _notes(self) -> list[str]:
        cycles = self.dynamics.cycles
        return [
            f"Part of {each.location.place} begins after cycle {cycles:,}, which is the last. Give more cycles."
            for each in self.network.protocol
            if ((each.first > cycles) & (each.first <= each.last)).any()
        ]


def _settle(engine: Engine, hypotheses: int, cycles: int, block: Block) -> Endings:
    runs = engine.begin(block.seed, block.number, slice(0, block.runs))
    stride = max(1, int(CHUNK / engine.work / block.runs))
    for done in range(0, cycles, stride):
        engine.advance(runs, min(stride, cycles - done))
        block.done = done / cycles
        if block.is_late or (engine.rule.stops and runs.settled.all()):
            break
    found = np.zeros(block.runs, np.int64) if block.is_late else periods(engine, runs)
    return Endings(runs.cycles, runs.settled, found, runs.levels[:, :hypotheses])


class _Made:
    """The runs that were made, by block, so that any can be made again. They are numbered as a Tally does it."""

    def __init__(self, settler: Settler, seed: int) -> None:
        self.settler, self.seed = settler, seed
        self.blocks: dict[int, Endings] = {}
        self.activations = 0

    def add(self, block: int, endings: Endings) -> None:
        self.activations += endings.levels.size
        self.blocks[block] = endings if self.activations <= MOST_KEPT else endings._replace(levels=np.zeros((0, 0)))

    def settling(self) -> Settling:
        engine, blocks = self.settler.engine, self.blocks.values()
        settling = Settling(0, 0, self.replay, self.rerun, self.endings, engine.dynamics.true_above)
        settling.is_noisy = engine.is_noisy
        for cycles, settled, found, _ in blocks:
            settling.cycles = max(settling.cycles, int(cycles.max()))
            settling.unsettled += int((~settled).sum())
            settling.cut_short += int(((cycles < engine.dynamics.cycles) & ~(settled & engine.rule.stops)).sum())
            settling.periods.update(found[found > 0].tolist())
        return settling

    def _place(self, run: int) -> tuple[int, int]:
        """Its number among all that were planned, and the cycles that it made."""
        for block, endings in sorted(self.blocks.items()):
            if run < len(endings.cycles):
                return block * self.settler.engine.width + run, int(endings.cycles[run])
            run -= len(endings.cycles)
        raise IndexError("there is no such run")

    def replay(self, run: int) -> Trace:
        return self.settler.trace(self.seed, *self._place(run))

    def rerun(self, run: int) -> Run:
        number, cycles = self._place(run)
        again = self.settler.run(self.seed, number)
        again.engine.advance(again.arrays, cycles)
        return again

    def endings(self) -> Endings:
        engine, size, parts = self.settler.engine, self.settler.network.size, []
        for number, endings in sorted(self.blocks.items()):
            if not len(endings.levels):
                block = Block(number, len(endings.cycles), 1, self.seed)
                endings = endings._replace(levels=_settle(engine, size, int(endings.cycles.max()), block).levels)
            parts.append(endings)
        return Endings(*map(np.concatenate, zip(*parts, strict=True)))
