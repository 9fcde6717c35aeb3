"""The `anneal` method: plans runs for the time or the work allowed, and gathers what they find."""

from collections.abc import Callable, Iterator
from itertools import count
from math import ceil, inf
from time import perf_counter

import numpy as np

from csnc.jit import working_time
from csnc.network.evaluate import evaluate
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.part import Harvest
from csnc.solve.outcome import Outcome, Tally, reaches, status_of
from csnc.solve.request import Request
from csnc.solve.workers import Block, Workers

LONGEST = 2_000_000  # Sweeps. Past this, more runs do better than longer ones.
SHORTEST = 16
EVALUATED = 300_000  # Beyond those asked for, solutions are kept while they cost about this much to score.


def anneal(prepare: Callable[[], Annealer], request: Request, sweeps: int | None = None) -> Outcome:
    """`sweeps` fixes the length of each run."""
    with working_time() as clock:
        annealer = prepare()
        for engine in annealer.engines:
            engine.load()
        return _Search(annealer, request, Workers(request, clock()), sweeps).outcome()


class _Search:
    def __init__(self, annealer: Annealer, request: Request, workers: Workers, sweeps: int | None) -> None:
        self.annealer, self.request, self.workers, self.sweeps = annealer, request, workers, sweeps
        self.goal = min(annealer.bound, inf if request.target is None else request.target)
        self.keep = max(request.listed, min(1000, EVALUATED // (annealer.network.items + 1)))
        self.runs = min(self.keep, max((engine.width for engine in annealer.engines), default=1))
        self.tally = Tally(annealer.network)
        self.scores: dict[int, Harvest] = {}
        self.waiting: dict[int, list[Harvest]] = {}
        self.best: list[Harvest] | None = None
        self.merged = 0  # How many blocks are in `best`.
        self.last = inf  # The block that reached the goal.
        self.pace = annealer.work * 1e-9  # Seconds for a sweep.

    def outcome(self) -> Outcome:
        request, workers = self.request, self.workers
        if request.runs:
            width = self.annealer.width
            sweeps = self.sweeps or max(min(200, self._effort() // 8), self._effort() // ceil(request.runs / width + 1))
            workers.run(workers.share(request.runs, width, sweeps), self._work, self._take, request.runs * sweeps)
            solutions = self.tally.solutions()
        else:
            lengths = self._lengths()
            blocks = (Block(number, self.runs, sweeps, request.seed) for number, sweeps in enumerate(lengths))
            workers.run(self._timed() if request.time else blocks, self._work, self._take, self.runs * sum(lengths))
            scores = Harvest.chain(self.scores[number] for number in sorted(self.scores))
            solutions = self.tally.solutions(scores.ranking, self.keep)
        status = status_of(solutions, self.annealer.bound, interrupted=workers.interrupted)
        return Outcome(status, "anneal", self.tally.runs, solutions, workers.seconds, workers.interrupted)

    def _effort(self) -> int:
        """The sweeps that a search with no time limit makes in all."""
        affordable = max(3e9 / self.annealer.work, 2000)
        return int(min(100 * len(self.annealer.reduction.free) + 100, 40_000, affordable))

    def _lengths(self) -> list[int]:
        """A few short runs, in case the problem is easy, and then the long ones."""
        effort = self._effort()
        long_runs = 2 * min(max(effort // 8000, 1), 4)
        lengths = [effort // share for share in (256, 256, 64, 64, 16, 16)] + [effort // long_runs] * long_runs
        return [self.sweeps or max(length, 4) for length in lengths]

    def _timed(self) -> Iterator[Block]:
        """Ever longer runs. They grow slowly if one may end the search, and else quickly, to leave most time
        for the last, which is stretched to the deadline."""
        request, deadline = self.request, self.workers.deadline
        growth = 2 if request.target is not None or not self.annealer.network.has_soft else 5
        length = float(max(SHORTEST, 1e5 // self.annealer.work))
        for number in count():
            left = deadline - perf_counter()
            sweeps = self.sweeps or int(length)
            if number >= request.threads and left < SHORTEST * self.pace / 2 + 1e-4:
                return
            is_last = not self.sweeps and sweeps * self.pace * (1 + growth) > left
            yield Block(number, self.runs, inf if is_last else sweeps, request.seed, deadline)
            length = min(length * growth ** (1 / request.threads), LONGEST)

    def _work(self, block: Block) -> list[Harvest]:
        started = perf_counter()
        harvests = self.annealer.anneal(block, bool(self.request.runs), self.goal)
        if block.sweeps < inf:
            self.pace = (perf_counter() - started) / block.sweeps
        return harvests

    def _take(self, block: Block, harvests: list[Harvest]) -> None:
        request = self.request
        if request.runs:
            if self._record(block.number, self.annealer.assemble(harvests, block.runs), request.target):
                self.workers.stop_after(-1)
            return
        # Taking blocks in order makes the answer the same for any number of threads. A limit waives that.
        in_order = request.time is None and request.target is None
        self.waiting[block.number if in_order else self.merged] = harvests
        while self.merged in self.waiting and self.merged <= self.last:
            found = self.waiting.pop(self.merged)
            self.best = self.annealer.merge(self.best or found, found)
            whole = self.annealer.assemble(found, max((len(harvest.states) for harvest in found), default=1))
            merged, first = self.annealer.assemble(self.best, 1), whole.ranking[0]
            if merged.broken[0] < whole.broken[first] or merged.goodness[0] > max(
                whole.goodness[first], self._highest()
            ):
                whole = Harvest.chain([merged, whole.select(whole.ranking[1:])])
            if self._record(self.merged, whole, self.goal) or self._is_hopeless():
                self.last = self.merged
                self.workers.stop_after(-1)
            self.merged += 1

    def _highest(self) -> float:
        return -inf if self.workers.best is None else self.workers.best

    def _is_hopeless(self) -> bool:
        """With a contradiction there is only a near miss to find, which is not worth a long search."""
        return not self.annealer.engines or (self.annealer.reduction.contradiction and self.merged >= 3)

    def _record(self, number: int, whole: Harvest, goal: float | None) -> bool:
        """Adds a block's states, and says whether one of them reaches the goal."""
        self.tally.add(number, whole.states)
        self.scores[number] = whole._replace(states=np.zeros(len(whole.states), bool))
        first = whole.ranking[:1]
        if whole.broken[first]:
            return False
        estimate = float(whole.goodness[first][0])
        self.workers.best = max(self._highest(), estimate)
        if goal is None or estimate < goal - 1e-9 * (abs(goal) + abs(self.annealer.offset) + 1):
            return False
        goodness, broken = evaluate(self.annealer.network, whole.states[first, : self.annealer.network.size])
        return not broken[0] and reaches(goodness[0], goal)
