"""The back end that decides whether the hard statements can hold together, and if not, finds a few that cannot."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Ints, sum_by
from csnc.base.index import Index
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules
from csnc.lower.simplify import pruned
from csnc.model.evaluate import broken_rows
from csnc.solve.backend import Budget, Findings
from csnc.solve.exact import cpsat
from csnc.solve.exact.encoding import Encoding
from csnc.solve.exact.enumeration import conflict_of, valid_states
from csnc.solve.outcome import Conflict, Outcome, solution_of

MOST_CHECKS = 2500  # At a few milliseconds each, shrinking a conflict then takes seconds.
UNDECIDED_COST = 600  # A check that gives up has taken about as long as this many.
CHECK_CONFLICTS = 20_000  # About a second, on a small neighbourhood.
CHECK_SECONDS = 5  # Over wide integers, CP-SAT can narrow bounds step by step for ever, and meet no conflict.
SEEDS = 24  # How many of a near miss's broken instances are searched around.
NEARBY = 4000  # The most instances in such a neighbourhood.
ENUMERATED_UNITS, ENUMERATED_STEPS = 64, 3e6  # Within these, enumerating takes less than a call of CP-SAT.
CLAUSES_FIRST = 10_000  # Conflicts to try without the full linear relaxation, which slows clauses down.
GLANCE = 2000  # Conflicts to try with no presolve at all. Most checks are over before one would be.
BARE = {"cp_model_presolve": False, "symmetry_level": 0, "cp_model_probing_level": 0, "use_sat_inprocessing": False}

Verdict = Bools | Literal[False] | None
"""A state that keeps some rules; or False if it is proved that there is none; or None if that is not known."""


class _Limits(NamedTuple):
    deadline: float = inf
    conflicts: int | None = None
    threads: int = 1


class Satisfier:
    def __init__(self, flat: Callable[[], Flat]) -> None:
        self._flat = flat

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        """A conflict is usually local, so the surroundings of what the nearest miss breaks are tried first."""
        watch, network = findings.watch, findings.network
        instances = _HardInstances(self._flat(), findings)
        seconds, started = budget.share * watch.left, watch.clock()
        seeds = instances.broken_by(findings.best.state) if findings.best else np.zeros(0, np.int64)
        for nearby in instances.neighbourhoods(seeds):
            if instances.check(nearby, _Limits(started + seconds / 3, CHECK_CONFLICTS)) is False:
                instances.shrink(nearby)
                return
            if watch.clock() > started + seconds / 3 or watch.is_cancelled or instances.checks > MOST_CHECKS / 2:
                break
        threads = findings.request.threads if findings.request.time else 1
        limits = _Limits(started + seconds, budget.effort, threads)
        state = False if findings.conflict else instances.check(np.arange(instances.count), limits)
        if state is False:
            instances.shrink(np.argsort(instances.distances(seeds, instances.count), kind="stable"))
        elif state is not None:
            solutions = [solution_of(network, state[: network.size])]
            findings.report_list(Outcome("unknown", "exact", 1, solutions, 0, found_by="CP-SAT"))


class _HardInstances:
    """The hard instances that constrain anything, numbered from 0, with the rules that each became."""

    def __init__(self, flat: Flat, findings: Findings) -> None:
        self.findings, self.flat, self.rules, self.size = findings, flat, flat.hard, flat.size
        self.index = Index([self.rules.origins, self.rules.rows])
        self.firsts, self.of_rules = np.unique(self.index.first, return_inverse=True)
        self.count = len(self.firsts)
        self.of_entries, self.units = self.of_rules[self.rules.owners], self.rules.items.literals >> 1
        self.checks = 0

    def check(self, instances: Ints, limits: _Limits) -> Verdict:
        """Each check is a problem of its own, so a conflict owes nothing to the solver's state or its cores."""
        wanted = np.zeros(self.count, bool)
        wanted[instances] = True
        rules = self.rules.where(wanted[self.of_rules])
        if self.flat.circuit and len(instances) < self.count:
            limits = limits._replace(deadline=min(limits.deadline, self.findings.watch.clock() + CHECK_SECONDS))
        verdict = (_satisfy_computed if self.flat.circuit else _satisfy)(self.flat, rules, limits, self.findings)
        self.checks += UNDECIDED_COST if verdict is None else 1
        return verdict

    def broken_by(self, state: Bools) -> Ints:
        statements, rows = broken_rows(self.findings.network, state)
        sample = slice(None, None, 1 + len(rows) // SEEDS)
        found = self.index.find([statements[sample], rows[sample]])
        return self.of_rules[found[found >= 0]]

    def distances(self, seeds: Ints, most: int) -> Ints:
        """For each instance, how many steps from the seeds it takes to reach all its units."""
        distances, reached = np.full(self.count, self.count + 1), np.zeros(self.size, bool)
        touching = np.isin(np.arange(self.count), seeds)
        for radius in range(min(most, 50)):
            reached[self.units[touching[self.of_entries]]] = True
            outside = sum_by(self.of_entries, ~reached[self.units], self.count)
            distances[(outside == 0) & (distances > radius)] = radius
            touching = sum_by(self.of_entries, reached[self.units], self.count) > 0
            if self.findings.watch.left <= 0:
                break
        return distances

    def neighbourhoods(self, seeds: Ints) -> Iterator[Ints]:
        """Small ones before large, each with its nearest instances first."""
        around = [self.distances(seed, 7) for seed in seeds[:, None]]
        for radius in (0, 1, 2, 3, 4, 6):
            balls = [np.flatnonzero(distances <= radius) for distances in around]
            for ball, distances in sorted(zip(balls, around, strict=True), key=lambda pair: len(pair[0])):
                if len(ball) <= min(NEARBY, self.count / 3) and (distances == radius).any():
                    yield ball[np.argsort(distances[ball], kind="stable")]

    def shrink(self, conflict: Ints) -> None:
        """Drops runs of instances, from the far end, for as long as the rest still cannot hold, and reports that.

        An instance is kept only when a state was seen to break it alone, so what remains is minimal unless a check
        gave up.
        """
        findings, limits = self.findings, _Limits(conflicts=CHECK_CONFLICTS)
        findings.conflict, self.checks = self.conflict(conflict, minimal=False), 0
        stride = max(1, len(conflict) // 2)
        if len(core := self._core(conflict)) < len(conflict) and self.check(core, limits) is False:
            conflict, stride = core, 1
        needed, doubtful, minimal = conflict[:0], conflict, True
        while len(doubtful) and self.checks < MOST_CHECKS and findings.watch.left > 0:
            stride = min(stride, len(doubtful))
            state = self.check(np.concatenate([needed, doubtful[:-stride]]), limits)
            if state is False:
                doubtful, stride = doubtful[:-stride], stride + (stride + 1) // 2
                continue
            if state is not None and len(shown := self._shown_needed(state, np.concatenate([needed, doubtful]))):
                is_shown = np.isin(doubtful, shown)
                needed, doubtful = np.concatenate([needed, doubtful[is_shown]]), doubtful[~is_shown]
            elif stride == 1:
                needed, doubtful, minimal = np.append(needed, doubtful[-1]), doubtful[:-1], False
            stride = max(1, stride // 2)
        findings.conflict = self.conflict(np.concatenate([needed, doubtful]), minimal=minimal and not len(doubtful))

    def _core(self, conflict: Ints) -> Ints:
        """The instances that one proof happens to use. CP-SAT's word on that is only a lead (or-tools #5141)."""
        if self.flat.circuit or len(conflict) <= ENUMERATED_UNITS:
            return conflict
        inside = np.isin(self.of_rules, conflict)
        program = Encoding(self.rules.where(inside), self.size + self.count, 0).program()
        program.rows.conditions = 2 * (self.size + self.of_rules[inside])
        effort = cpsat.Effort(cpsat.until(self.findings.watch), 0, CHECK_CONFLICTS, relaxation=0, settings=BARE)
        core = cpsat.solve(program, effort, assumed=(self.size + conflict).tolist()).core
        return conflict[np.isin(self.size + conflict, core)] if core else conflict

    def _shown_needed(self, state: Bools, conflict: Ints) -> Ints:
        """If the state breaks just one of the instances: that one, and any that flips lead to breaking alone.

        This is model rotation, which spares most of the checks that would end in a state.
        """
        inside = np.isin(self.of_rules, conflict)
        rules, owners = self.rules.where(inside), self.of_rules[inside]
        units, signs = rules.items.literals >> 1, 1 - 2 * (rules.items.literals & 1)
        uses = Items.of_owners(np.sort(units), np.argsort(units, kind="stable"), self.size)
        totals = rules.totals_in(state)
        if len(first := np.unique(owners[rules.distances(totals) > 0])) != 1:
            return first[:0]
        shown, waiting = {int(first[0])}, [(state, totals)]
        while waiting and self.findings.watch.left > 0 and not self.flat.circuit:  # What is computed cannot flip.
            state, totals = waiting.pop()
            broken = np.flatnonzero(rules.distances(totals))
            for unit in np.unique(units[rules.items.entries(broken)])[:ENUMERATED_UNITS].tolist():
                entries, after = uses.literals_of(unit), totals.copy()
                after[rules.owners[entries]] += rules.factors[entries] * signs[entries] * (-1 if state[unit] else 1)
                alone = np.unique(owners[rules.distances(after) > 0])
                if len(alone) == 1 and int(alone[0]) not in shown:
                    shown.add(int(alone[0]))
                    waiting.append((state ^ (np.arange(self.size) == unit), after))
        return np.array(list(shown))

    def conflict(self, numbers: Ints, *, minimal: bool) -> Conflict:
        return conflict_of(self.findings.network, self.rules, self.firsts[numbers], minimal=minimal)


def _satisfy(flat: Flat, rules: Rules, limits: _Limits, findings: Findings) -> Verdict:
    units, state = np.unique(rules.items.literals >> 1), np.zeros(flat.size, bool)
    own, states = rules.among(units, flat.size), None
    if len(units) <= ENUMERATED_UNITS or (rules.items.lengths == 0).any():
        states = valid_states(own, len(units), ENUMERATED_STEPS)
    if states is None:
        found = _ask(Encoding(own, len(units), len(units)), limits, findings)
    else:
        found = states[0] if len(states) else False
    if found is None or found is False:
        return found
    state[units] = found
    return _if_kept(rules, state)


def _satisfy_computed(flat: Flat, rules: Rules, limits: _Limits, findings: Findings) -> Verdict:
    assert flat.circuit is not None
    found = _ask(Encoding.of(pruned(replace(flat, objective=Quadratic(flat.size), rules=rules))), limits, findings)
    if found is None or found is False:
        return found
    return _if_kept(rules, flat.circuit.values(found[None])[::2, 0] > 0)


def _if_kept(rules: Rules, state: Bools) -> Bools | None:
    return None if rules.distances(rules.totals_in(state)).any() else state


def _ask(encoding: Encoding, limits: _Limits, findings: Findings) -> Verdict:
    is_late, program = cpsat.until(findings.watch, limits.deadline), encoding.program()
    effort = cpsat.Effort(is_late, findings.request.seed, limits.conflicts, limits.threads)
    quick = effort._replace(conflicts=min(effort.conflicts or CLAUSES_FIRST, CLAUSES_FIRST), threads=1, relaxation=1)
    glance = quick._replace(conflicts=min(quick.conflicts or GLANCE, GLANCE), relaxation=0, settings=BARE)
    for attempt in (glance, quick, effort):
        answer = cpsat.solve(program, attempt, shown=encoding.decisions)
        findings.note(answer.failure)
        if answer.values is not None:
            return encoding.state_from(answer.values)
        if answer.verdict == "infeasible":
            return False
    return None
