"""The annealer as a back end: it hands blocks of runs to the workers, and gathers what they find."""

from functools import partial
from math import inf

from csnc.base.arrays import Bools
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.solve.anneal import tuning
from csnc.solve.anneal.annealer import Annealer
from csnc.solve.anneal.part import RunResults
from csnc.solve.anneal.plan import TimedPlan, fixed_effort, last_resorts, length_of_each, lengths_for
from csnc.solve.backend import Budget, Findings
from csnc.solve.outcome import Outcome, Tally
from csnc.solve.runtime.block import Block
from csnc.solve.runtime.workers import Workers

SCORING = 3e-9  # Seconds to score one item of one solution, which a time limit must leave.


class Annealing:
    """Its `effort` is the sweeps in each run, and a `start` is a state, valid or not, for each run to begin in."""

    def __init__(self, network: Network, flat: Flat) -> None:
        self.annealer, self.flat = Annealer(network, flat), flat
        for engine in self.annealer.engines:
            engine.load()

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        self.report_bound(findings)
        if findings.watch.left > 0:
            findings.report_list(self.outcome(start, budget, findings))

    def report_bound(self, findings: Findings) -> None:
        if self.flat.is_exact and not self.annealer.reduction.contradiction:
            findings.report_flat_bound(self.annealer.bound)

    def outcome(self, start: Bools | None, budget: Budget, findings: Findings) -> Outcome:
        return _BlockSearch(self.annealer, self.flat.scale, budget, findings).make(start)


def _timed(
    annealer: Annealer, independent: bool, goal: float, start: Bools | None, block: Block
) -> tuple[list[RunResults], float]:
    started = block.clock()
    return annealer.anneal(block, independent, goal, start), block.clock() - started


class _BlockSearch:
    """One search. Goals and the engines' values are those of the flat form: goodness times `scale`."""

    def __init__(self, annealer: Annealer, scale: float, budget: Budget, findings: Findings) -> None:
        self.annealer, self.scale, self.budget, self.findings = annealer, scale, budget, findings
        network, request, watch = annealer.network, findings.request, findings.watch
        self.target = -inf if budget.stop_at_first_valid else findings.target * scale
        self.goal = min(annealer.bound, self.target)
        self.keep = findings.most_kept
        scoring = SCORING * network.items * (budget.runs or min(self.keep, 10)) - watch.reserve
        self.started, self.seconds = watch.clock(), budget.share * max(watch.left - max(scoring, 0), watch.left / 2)
        self.workers = Workers(request, watch, self.started + self.seconds, annealer.work * 1e-9)
        self.fills_time = bool(request.time) and budget.share == 1
        growth = tuning.TARGET_GROWTH if self.target < inf or not network.soft else tuning.GROWTH
        self.plan = TimedPlan(self.workers, annealer.work * 1e-9, growth)
        self.tally = Tally(network)
        self.merged = 0  # How many blocks are in `best`.
        self.waiting: dict[int, list[RunResults]] = {}
        self.best: list[RunResults] | None = None
        self.planned = 0  # After so many blocks, a search with no time limit goes on only for a valid state.
        self.finished = False

    def make(self, start: Bools | None) -> Outcome:
        budget, workers, annealer, sweeps = self.budget, self.workers, self.annealer, self.budget.effort
        effort = fixed_effort(len(annealer.reduction.free), annealer.work, annealer.has_rules)
        work = partial(_timed, annealer, bool(budget.runs), self.goal, start)
        if budget.runs:
            length = sweeps or length_of_each(budget.runs, annealer.width, effort)
            blocks = workers.share(budget.runs, annealer.width, length, timed=not sweeps)
            workers.run(blocks, work, self._take_runs, budget.runs * length)
            return Outcome("unknown", "anneal", self.tally.runs, self.tally.solutions(), 0)
        runs = self.keep
        lengths = [sweeps or length for length in lengths_for(effort, annealer.has_rules)]
        self.planned = len(lengths)
        if not (budget.patience or sweeps):
            lengths += last_resorts(effort, annealer.work)
        if self.fills_time:
            blocks = self.plan.blocks(runs, sweeps, self.started + (budget.patience or 1) * self.seconds)
        else:
            blocks = (
                workers.block(number, runs, length, workers.deadline, number)
                for number, length in enumerate(lengths)
                if not number or workers.watch.clock() < workers.deadline
            )
        workers.run(blocks, work, self._take, runs * sum(lengths[: self.planned]))
        return Outcome("unknown", "anneal", self.tally.runs, self.tally.solutions(self.keep), 0)

    def _take_runs(self, block: Block, found: tuple[list[RunResults], float]) -> None:
        if self._record(block.number, self.annealer.assemble(found[0], block.runs), self.target):
            self.workers.stop()

    def _take(self, block: Block, found: tuple[list[RunResults], float]) -> None:
        by_part, seconds = found
        firsts = [results.select(results.ranking[:1]) for results in by_part]
        merit = -sum(float(first.broken[0]) for first in firsts), sum(float(first.goodness[0]) for first in firsts)
        self.plan.record(block, seconds, merit)
        # Taking blocks in order makes the answer the same for any number of threads. A limit waives that.
        in_order = self.seconds == inf and self.target == inf
        self.waiting[block.number if in_order else self.merged] = by_part
        while self.merged in self.waiting and not self.finished:
            self.finished = self._merge(self.waiting.pop(self.merged))
            self.merged += 1
        if self.finished:
            self.workers.stop()

    def _merge(self, found: list[RunResults]) -> bool:
        """Adds a block's states, its first improved by all that came before. Says whether the search is over."""
        annealer = self.annealer
        whole = annealer.assemble(found, max((len(results.states) for results in found), default=1))
        earlier = self.best and annealer.assemble(self.best, 1)
        self.best = annealer.merge(self.best, found)
        merged = annealer.assemble(self.best, 1)
        if earlier and RunResults.chain([earlier, whole, merged]).ranking[0] > len(whole.states):
            whole = RunResults.chain([merged, whole.select(whole.ranking[1:])])
        is_enough = not self.fills_time and self.merged + 1 >= self.planned and not merged.broken[0]
        # With a contradiction there is only a near miss to find, which is not worth a long search.
        is_hopeless = annealer.reduction.contradiction and self.merged >= 3
        return self._record(self.merged, whole, self.goal) or is_hopeless or is_enough or not annealer.engines

    def _record(self, number: int, whole: RunResults, goal: float) -> bool:
        """Adds some states, and says whether one of them reaches the goal."""
        merits = list(zip(whole.broken.tolist(), (-whole.goodness / self.scale).tolist(), strict=True))
        self.tally.add(number, whole.states, merits=None if self.budget.runs else merits)
        first = whole.ranking[:1]
        if whole.broken[first]:
            return False
        estimate = float(whole.goodness[first][0])
        self.findings.report_state("anneal", "annealing", whole.states[first[0]], estimate / self.scale)
        if goal == inf or estimate < goal - 1e-9 * (abs(goal) + abs(self.annealer.offset)):
            return False
        best = self.tally.solutions(self.keep)[0]
        return best.valid and best.goodness >= (goal - self.annealer.slack) / self.scale
