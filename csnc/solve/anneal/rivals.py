"""Chooses the form of a problem to anneal.

Where `require h <-> FORMULA` is all that could be computed, neither form is best everywhere. Computing h makes one
move of what would be many, but the walk is several times quicker at each. So both are tried.
"""

from csnc.base.arrays import Bools
from csnc.lower.equivalences import computed_form
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.solve.anneal import tuning
from csnc.solve.anneal.search import Annealing
from csnc.solve.backend import BackEnd, Budget, Findings


def annealing_for(network: Network, flat: Flat) -> BackEnd:
    computed = None if flat.circuit else computed_form(network)
    written = Annealing(network, flat)
    return written if computed is None else Rivals(Annealing(network, computed), written)


class Rivals:
    """With a fixed effort each form has all of it. Time, or a number of runs, goes to the winner of a short trial."""

    def __init__(self, computed: Annealing, written: Annealing) -> None:
        self.computed, self.written = computed, written

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        self.written.report_bound(findings)
        if not budget.runs and not findings.request.time:
            self.computed.search(start, budget, findings)
            if not findings.is_over:
                self.written.search(start, budget, findings)
            return
        effort = tuning.TRIAL_SWEEPS if budget.runs else budget.effort
        trial = budget._replace(share=budget.share * tuning.TRIAL_SHARE, runs=None, effort=effort)
        outcomes = [form.outcome(start, trial, findings) for form in (self.computed, self.written)]
        bests = [outcome.solutions[0] for outcome in outcomes if outcome.solutions]
        if not budget.runs:
            for outcome in outcomes:
                findings.report_list(outcome)
        if not findings.is_over:
            is_better_computed = len(bests) == 2 and findings.beats(*bests)
            (self.computed if is_better_computed else self.written).search(start, budget, findings)
