"""The methods that can prove things: `exact`, and `auto`, which anneals unless it has reason not to."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from csnc.arrays import Bools
from csnc.network.bounds import rounding_slack
from csnc.network.evaluate import evaluate
from csnc.network.flatten import flatten, hard_rules
from csnc.network.graph import Network
from csnc.solve.exact import highs
from csnc.solve.exact.conflicts import HardInstances, Verdict
from csnc.solve.exact.enumeration import MOST_UNITS, valid_states
from csnc.solve.exact.program import Program
from csnc.solve.outcome import Outcome, Solution, Tally
from csnc.solve.request import Clock, Request

SMALL, LARGE = 2e7, 2e9  # The effort that `auto`, and `exact`, will spend on enumerating.
NODE_WORK = 2e8  # Without a time limit, `exact` visits about this many nodes over the problem's size.
RESCUE_NODES, RESCUE_SECONDS = 2000, 30  # What `auto` gives the exact solver. The seconds are a backstop.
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
            if not self.outcome.solutions:
                raise
            self.outcome.interrupted = True
        outcome = self.outcome
        status = "valid" if outcome.interrupted and outcome.status == "optimal" else outcome.status
        return replace(outcome, status=status, seconds=self.clock.spent)

    def _auto(self) -> None:
        request = self.request
        if not request.runs and self._enumerate(SMALL):
            return
        self._anneal(request, patience=1 / 3)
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
        """Finds the best state, shuts it out, and finds the next. Each answer is checked against the statements."""
        network, request, outcome = self.network, self.request, self.outcome
        program, glimpsed = Program.of(flatten(network)), outcome.solutions[0]
        trusted = program.rows_are_exact and program.gains_are_exact
        found: list[Bools] = []
        outcome.truncated = True
        while len(found) < request.listed + (request.top == "all") and not self._is_on_target():
            answer = highs.solve(program, self.clock, nodes)
            if answer.state is None:
                outcome.truncated = not (answer.verdict == "infeasible" and found)
                return
            (solution,) = self._listed([answer.state[: network.size]])
            program.exclude(solution.state)
            best = outcome.solutions[0].goodness
            if not solution.valid:  # It held only to within HiGHS's tolerance.
                nodes //= 2
                if nodes < 10:
                    return
                continue
            if found and request.top == "all" and solution.goodness < best - self.slack:
                break
            claimed = program.offset + answer.value / program.scale
            if trusted and answer.verdict == "optimal" and not found and solution.goodness >= best - self.slack:
                outcome.status = "optimal" if abs(claimed - solution.goodness) < 0.5 / program.scale else outcome.status
            found.append(solution.state)
            if len(found) > request.listed:
                return
            better = [glimpsed] * (glimpsed.goodness > solution.goodness + self.slack and len(found) == 1)
            kept = outcome.solutions if len(found) > 1 else better
            if not any(np.array_equal(solution.bits, other.bits) for other in kept):
                kept = sorted([*kept, solution], key=lambda listed: -listed.goodness)
            outcome.solutions = kept[: request.listed]
            if answer.verdict != "optimal":
                return
        outcome.truncated = False

    def _is_on_target(self) -> bool:
        best, target = self.outcome.solutions[0], self.request.target
        return target is not None and best.valid and best.goodness >= target - self.slack

    def _listed(self, states: Any) -> list[Solution]:
        tally = Tally(self.network)
        tally.add(0, np.array(states))
        return tally.solutions()
