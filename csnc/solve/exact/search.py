"""The methods that can prove things: `exact`, and `auto`, which anneals unless it has reason not to."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from csnc.lower.bounds import rounding_slack
from csnc.lower.flatten import flatten, hard_rules
from csnc.model.evaluate import evaluate
from csnc.model.graph import Network
from csnc.solve.exact import highs
from csnc.solve.exact.conflicts import HardInstances, Verdict
from csnc.solve.exact.enumeration import MOST_UNITS, valid_states
from csnc.solve.exact.program import Program
from csnc.solve.outcome import Outcome, Solution, Tally, solution_of
from csnc.solve.request import Clock, Request

SMALL, LARGE = 2e7, 2e9  # The effort that `auto`, and `exact`, will spend on enumerating.
NODE_WORK = 2e8  # Without a time limit, `exact` visits about this many nodes over the problem's size.
RESCUE_NODES, RESCUE_SECONDS = 2000, 30  # What `auto` gives the exact solver. The seconds are a backstop.
MOST_DOUBTS = 20  # Answers that hold only to within HiGHS's tolerances, before it is given up on.
GLANCE = 64  # Sweeps in the brief anneal that gives `exact` something to show if it is stopped.

Anneal = Callable[..., Outcome]


class Search:
    """One request's way through enumeration, annealing and integer programming, on one clock."""

    def __init__(self, network: Network, request: Request, anneal: Anneal) -> None:
        self.network, self.request, self._annealer = network, request, anneal
        self.clock, self.slack = Clock(request.time), rounding_slack(network)
        self.outcome = Outcome("unknown", "exact", 1, [], 0)

    def auto(self) -> Outcome:
        return self._run(self._auto)

    def exact(self, nodes: int | None) -> Outcome:
        return self._run(lambda: self._exact(nodes))

    def _run(self, steps: Callable[[], None]) -> Outcome:
        """The steps keep `outcome` up to date, so that Ctrl-C can end them at any point."""
        try:
            steps()
        except KeyboardInterrupt:
            if not self.outcome.solutions:  # All that there is to show is the state with nothing true.
                blank = solution_of(self.network, np.zeros(self.network.size, bool))
                self.outcome = Outcome("valid" if blank.valid else "unknown", "exact", 1, [blank], 0)
            self.outcome.interrupted = True
        outcome = self.outcome
        status = "valid" if outcome.interrupted and outcome.status == "optimal" else outcome.status
        return replace(outcome, status=status, seconds=self.clock.spent)

    def _auto(self) -> None:
        request = self.request
        if not request.runs and self._enumerate(SMALL):
            return
        # Runs would share out all the time, so a search without them first sees whether any state is valid.
        is_scouting = bool(request.runs and request.time and self.network.has_hard)
        scout = replace(request, runs=None, target=-1e299) if is_scouting else request
        self._anneal(scout, patience=1 / 3 if self.network.has_hard else None)
        if is_scouting and self.outcome.status != "unknown" and not self.outcome.interrupted:
            return self._anneal(request)
        if self.outcome.status != "unknown" or self.outcome.interrupted:
            return
        nodes, seconds = (inf, self.clock.left / 2) if request.time else (RESCUE_NODES, RESCUE_SECONDS)
        verdict = self._decide(nodes, seconds)
        if verdict.state is not None and not (self.network.has_soft or request.runs):
            self.outcome.status = "optimal"
        elif verdict.state is not None or (request.time and not verdict.conflict):
            self._anneal(request, start=verdict.state)

    def _exact(self, nodes: int | None) -> None:
        request = self.request
        if self._enumerate(LARGE):
            return
        highs.warm_up()
        self._anneal(replace(request, runs=None, time=request.time and request.time / 10, top=1), sweeps=GLANCE)
        self.outcome = replace(
            self.outcome, method="exact", runs=1, solutions=self._listed([self.outcome.solutions[0].state])
        )
        nodes = nodes or (2**31 if request.time else max(1000, int(NODE_WORK / (self.network.items + 1))))
        if self.outcome.interrupted or self._is_on_target():
            return
        if self.outcome.status == "unknown" and self._decide(nodes, inf).state is None:
            return
        self._optimise(nodes)

    def _anneal(self, request: Request, **options: Any) -> None:
        time = request.time and max(min(request.time, self.clock.left), 1e-3)
        with self.clock.loading():
            found = self._annealer(replace(request, time=time), **options)
        self.clock.spend(found.seconds)
        earlier = self.outcome.solutions[:1]
        if not earlier or len(found.solutions[0].broken) <= len(earlier[0].broken):
            self.outcome = found
        self.outcome.interrupted = found.interrupted

    def _enumerate(self, effort: float) -> bool:
        """Says whether that settled the problem."""
        network = self.network
        if network.size > MOST_UNITS or network.items > effort / 100:
            return False
        rules, _ = hard_rules(network)
        has_helpers = np.bincount(rules.owners, rules.items.literals >= 2 * network.size, len(rules)) > 0
        deadline = self.clock.deadline - self.clock.left / 2 if self.request.time else inf
        states = valid_states(rules.where(~has_helpers), network.size, effort, deadline)
        if states is None or len(states) * (network.items + network.size) > min(effort, 2e8 * self.clock.left):
            return False
        goodness, broken = evaluate(network, states)
        order = np.flatnonzero(broken == 0)
        order = order[np.argsort(-goodness[order], kind="stable")]
        if not len(order):
            self._anneal(replace(self.request, runs=None, time=None, progress=None), sweeps=GLANCE)
            self.outcome.status, self.outcome.method = "infeasible", "exact"
            if not self._decide(2**31, inf).conflict:
                self.outcome.conflict = HardInstances(network, self.clock).whole()
            return True
        if self.request.top == "all":
            order = order[goodness[order] >= goodness[order[0]] - self.slack]
        more = self.request.top == "all" and len(order) > self.request.listed
        self.outcome = Outcome(
            "optimal", "exact", 1, self._listed(states[order[: self.request.listed]]), 0, truncated=more
        )
        return True

    def _decide(self, nodes: float, seconds: float) -> Verdict:
        outcome = self.outcome
        verdict = HardInstances(self.network, self.clock).decide(outcome.solutions[0].broken, nodes, seconds)
        if verdict.conflict:
            outcome.status, outcome.method, outcome.conflict = "infeasible", "exact", verdict.conflict
            outcome.interrupted = verdict.conflict.interrupted
        elif verdict.state is not None:
            self.outcome = Outcome("valid", "exact", 1, self._listed([verdict.state]), 0)
        return verdict

    def _optimise(self, nodes: int) -> None:
        """Lists the program's states in order. The list is whole only if every call ran to its end."""
        request, outcome = self.request, self.outcome
        program, glimpsed = Program.of(flatten(self.network), self.slack), outcome.solutions[0]
        found: list[Solution] = []
        outcome.truncated = True
        for answer, solution in self._best_first(program, nodes):
            is_proved = answer.verdict == "optimal"
            if solution is None or (is_proved and request.top == "all" and found and self._beats(found[0], solution)):
                outcome.truncated = answer.verdict == "open" or not found
                return
            if is_proved and not found and program.proves(answer.value, solution.goodness):
                outcome.status = outcome.status if self._beats(glimpsed, solution) else "optimal"
            found.append(solution)
            extra = [glimpsed] if self._beats(glimpsed, found[0]) else []
            distinct = {listed.bits.tobytes(): listed for listed in [*extra, *found]}.values()
            ranked = sorted(distinct, key=lambda listed: -listed.goodness)
            ties = [listed for listed in ranked if request.top != "all" or not self._beats(ranked[0], listed)]
            outcome.solutions = ties[: request.listed]
            if not is_proved or self._is_on_target() or len(found) > request.listed:
                return
            if len(found) == request.top:
                outcome.truncated = False
                return

    def _best_first(self, program: Program, nodes: int) -> Iterator[tuple[highs.Answer, Solution | None]]:
        """Each answer is scored from the statements, and then shut out so that the next is another."""
        doubts = 0
        while doubts < MOST_DOUBTS:
            answer = highs.solve(program, self.clock, nodes)
            if answer.state is None:
                yield answer, None
                return
            solution = solution_of(self.network, answer.state[: self.network.size])
            program.exclude(solution.state)
            doubts += not solution.valid
            if solution.valid:
                yield answer, solution

    def _beats(self, solution: Solution, other: Solution) -> bool:
        return solution.goodness > other.goodness + self.slack

    def _is_on_target(self) -> bool:
        best, target = self.outcome.solutions[0], self.request.target
        return target is not None and best.valid and best.goodness >= target - self.slack

    def _listed(self, states: Any) -> list[Solution]:
        tally = Tally(self.network)
        tally.add(0, np.array(states))
        return tally.solutions()
