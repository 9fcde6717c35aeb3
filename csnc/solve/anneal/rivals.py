"""Chooses the form of a problem to anneal.

Where `require h <-> FORMULA` is all that could be computed, neither form is best everywhere. Computing h makes one
move of what would be many, but the walk is several times quicker at each. So both are tried.
"""

from collections.abc import Callable

from csnc.base.arrays import Bools
from csnc.solve.anneal import tuning
from csnc.solve.anneal.search import Annealing
from csnc.solve.backend import Budget, Findings
from csnc.solve.outcome import Outcome


class Rivals:
    """With a fixed effort each form has all of it. Time, or a number of runs, goes to the winner of a short trial.

    The form as written goes first and wins ties. If it settles the problem, the other's kernel is never loaded.
    """

    def __init__(self, written: Annealing, computed: Callable[[], Annealing]) -> None:
        self.written, self.computed = written, computed

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        self.written.report_bound(findings)
        is_shared = bool(budget.runs or findings.request.time)
        trial = budget._replace(share=budget.share * tuning.TRIAL_SHARE, runs=None) if is_shared else budget
        if budget.runs:
            trial = trial._replace(effort=tuning.TRIAL_SWEEPS)
        winner, best = self.written, self.written.outcome(start, trial, findings)
        if not _is_enough(best, budget, findings):
            other = self.computed().outcome(start, trial, findings)
            if other.solutions and (not best.solutions or findings.beats(other.solutions[0], best.solutions[0])):
                winner, best = self.computed(), other
        if not budget.runs:
            findings.report_list(best)
        if budget.runs or (is_shared and not _is_enough(best, budget, findings)):
            winner.search(start, budget, findings)


def _is_enough(found: Outcome, budget: Budget, findings: Findings) -> bool:
    if findings.watch.left <= 0:
        return True
    if not found.solutions or not found.solutions[0].valid:
        return False
    goal = min(findings.bound, findings.ideal, findings.target)
    return budget.stop_at_first_valid or bool(found.solutions[0].goodness >= goal - findings.slack)
