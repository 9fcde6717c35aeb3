"""The `anneal` method: hands blocks of runs to the workers, and gathers what they find."""

from collections.abc import Callable
from functools import partial
from math import inf
from time import perf_counter

from csnc.base.arrays import Bools
from csnc.base.jit import working_time
from csnc.model.evaluate import evaluate
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.part import Harvest
from csnc.solve.anneal.plan import TimedPlan, fixed_effort, last_resorts, length_of_each, lengths_for
from csnc.solve.outcome import Outcome, Tally, status_of
from csnc.solve.request import Request
from csnc.solve.runtime.workers import Block, Workers

EVALUATED = 100_000  # Beyond those asked for, solutions are kept while they have about this many items to score.
SCORING = 3e-9  # Seconds to score one item of one solution, which a time limit must leave.


def anneal(
    prepare: Callable[[], Annealer],
    request: Request,
    sweeps: int | None = None,
    start: Bools | None = None,
    patience: float | None = None,
) -> Outcome:
    """`sweeps` fixes the length of each run, and `start` is a valid state for each to begin in.

    A caller that has another way to find a valid state gives `patience`: the share of any time limit after which
    to give up on one.
    """
    with working_time() as clock:
        annealer = prepare()
        for engine in annealer.engines:
            engine.load()
        return _Search(annealer, request, Workers(request, clock()), start).run(sweeps, patience)


def _timed(
    annealer: Annealer, independent: bool, goal: float, start: Bools | None, block: Block
) -> tuple[list[Harvest], float]:
    started = perf_counter()
    return annealer.anneal(block, independent, goal, start), perf_counter() - started


class _Search:
    def __init__(self, annealer: Annealer, request: Request, workers: Workers, start: Bools | None) -> None:
        self.annealer, self.request, self.workers = annealer, request, workers
        self.start, network = start, annealer.network
        self.goal = min(annealer.bound, inf if request.target is None else request.target)
        self.keep = max(request.listed, 5, min(1000, EVALUATED // (network.items + 1)))
        # Runs grow slowly if one may end the search, and else quickly, to leave most time for the last.
        growth = 2 if request.target is not None or not network.has_soft else 5
        deadline = workers.deadline - SCORING * network.items * min(self.keep, 10)
        self.plan = TimedPlan(request, deadline, annealer.work * 1e-9, growth)
        self.tally = Tally(network)
        self.merged = 0  # How many blocks are in `best`.
        self.waiting: dict[int, list[Harvest]] = {}
        self.best: list[Harvest] | None = None
        self.planned = 0  # After so many blocks, a search with no time limit goes on only for a valid state.
        self.finished = False

    def run(self, sweeps: int | None, patience: float | None) -> Outcome:
        request, workers, annealer = self.request, self.workers, self.annealer
        effort = fixed_effort(len(annealer.reduction.free), annealer.work)
        work = partial(_timed, annealer, bool(request.runs), self.goal, self.start)
        if request.runs:
            length = sweeps or length_of_each(request.runs, annealer.width, effort)
            blocks = workers.share(request.runs, annealer.width, length, timed=not sweeps)
            workers.run(blocks, work, self._take_runs, request.runs * length)
            solutions = self.tally.solutions()
        else:
            runs = min(self.keep, max((engine.width for engine in annealer.engines), default=1))
            lengths = [sweeps or length for length in lengths_for(effort)]
            self.planned = len(lengths)
            lengths += last_resorts(effort, annealer.work) if not (patience or sweeps) else []
            fixed = (Block(number, runs, length, request.seed, inf, number) for number, length in enumerate(lengths))
            workers.run(
                self.plan.blocks(runs, sweeps, workers.started + (patience or 1) * (request.time or inf))
                if request.time
                else fixed,
                work,
                self._take,
                runs * sum(lengths[: self.planned]),
            )
            solutions = self.tally.solutions(self.keep)
        status = status_of(solutions, annealer.bound - annealer.slack, interrupted=workers.interrupted)
        return Outcome(
            status, "anneal", self.tally.runs, solutions, workers.seconds, workers.interrupted, history=workers.history
        )

    def _take_runs(self, block: Block, found: tuple[list[Harvest], float]) -> None:
        if self._record(block.number, self.annealer.assemble(found[0], block.runs), self.request.target):
            self.workers.stop()

    def _take(self, block: Block, found: tuple[list[Harvest], float]) -> None:
        harvests, seconds = found
        firsts = [harvest.select(harvest.ranking[:1]) for harvest in harvests]
        merit = -sum(float(first.broken[0]) for first in firsts), sum(float(first.goodness[0]) for first in firsts)
        self.plan.record(block, seconds, merit)
        # Taking blocks in order makes the answer the same for any number of threads. A limit waives that.
        in_order = self.request.time is None and self.request.target is None
        self.waiting[block.number if in_order else self.merged] = harvests
        while self.merged in self.waiting and not self.finished:
            self.finished = self._merge(self.waiting.pop(self.merged))
            self.merged += 1
        if self.finished:
            self.workers.stop()

    def _merge(self, found: list[Harvest]) -> bool:
        """Adds a block's states, its first improved by all that came before. Says whether the search is over."""
        annealer = self.annealer
        whole = annealer.assemble(found, max((len(harvest.states) for harvest in found), default=1))
        earlier = self.best and annealer.assemble(self.best, 1)
        self.best = annealer.merge(self.best, found)
        merged = annealer.assemble(self.best, 1)
        if earlier and Harvest.chain([earlier, whole, merged]).ranking[0] > len(whole.states):
            whole = Harvest.chain([merged, whole.select(whole.ranking[1:])])
        is_enough = not self.request.time and self.merged + 1 >= self.planned and not merged.broken[0]
        # With a contradiction there is only a near miss to find, which is not worth a long search.
        is_hopeless = annealer.reduction.contradiction and self.merged >= 3
        return self._record(self.merged, whole, self.goal) or is_hopeless or is_enough or not annealer.engines

    def _record(self, number: int, whole: Harvest, goal: float | None) -> bool:
        """Adds some states, and says whether one of them reaches the goal."""
        merits = list(zip(whole.broken.tolist(), (-whole.goodness).tolist(), strict=True))
        self.tally.add(number, whole.states, merits=None if self.request.runs else merits)
        first = whole.ranking[:1]
        if whole.broken[first]:
            return False
        estimate, network = float(whole.goodness[first][0]), self.annealer.network
        self.workers.note_best(estimate)
        if goal is None or estimate < goal - 1e-9 * (abs(goal) + abs(self.annealer.offset)):
            return False
        goodness, broken = evaluate(network, whole.states[first, : network.size])
        return not broken[0] and goodness[0] >= goal - self.annealer.slack
