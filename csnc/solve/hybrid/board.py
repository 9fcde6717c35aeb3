"""What the engines of one search share: the best states, a centre to search around, and the relaxation."""

from bisect import insort

import numpy as np

from csnc.base.arrays import Bools
from csnc.solve.backend import Findings
from csnc.solve.hybrid import tuning
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.task import Known, Report
from csnc.solve.outcome import Engine, Outcome, Solution, relative_gap, solutions_of


class Board:
    """Bounds go straight to the findings."""

    def __init__(self, forms: Forms, findings: Findings) -> None:
        self.forms, self.findings, self.known = forms, findings, Known()
        self.solutions: list[Solution] = []  # The best first, and of equals the earliest.
        self.found_by: Engine = findings.found_by
        self.fractions = 0  # How many decisions the relaxation leaves between whole numbers.

    def outcome(self) -> Outcome:
        valid = [each for each in self.solutions if each.valid]
        return Outcome("unknown", "auto", 1, valid or self.solutions[:], 0, found_by=self.found_by)

    def return_to(self, earlier: Outcome) -> None:
        self.solutions, self.found_by = earlier.solutions[:], earlier.found_by

    @property
    def best(self) -> Solution | None:
        return self.solutions[0] if self.solutions else None

    @property
    def bound(self) -> float:
        return min(self.findings.bound, self.findings.ideal)

    @property
    def gap(self) -> float:
        """Up to 1, and 0 while no state is valid."""
        return min(relative_gap(self.best.goodness, self.bound), 1) if self.best and self.best.valid else 0

    def take(self, report: Report, engine: Engine, origin: Bools | None = None) -> list[Solution]:
        """Gives the report's states as solutions. `origin` is the centre, if the task searched around that."""
        findings, centre, states = self.findings, self.known.centre, list(report.states)
        findings.note(report.failure)
        if report.bound is not None:
            findings.report_flat_bound(report.bound)
        if report.relaxation is not None:
            self.known = self.known._replace(relaxation=report.relaxation, pricing=report.pricing)
            decided = report.relaxation[self.forms.decisions]
            self.fractions = int((np.abs(decided - np.rint(decided)) > tuning.NEARLY_WHOLE).sum())
        if origin is not None and centre is not None and origin is not centre:
            # The centre has moved meanwhile, and the same change may suit the new one too.
            states += [np.where(state != origin, state, centre) for state in states]
        solutions = solutions_of(findings.network, np.array(states)) if states else []
        for solution in solutions:
            self.add(solution, engine)
        return solutions

    def add(self, solution: Solution, engine: Engine) -> None:
        """A tie becomes the centre, so that the search drifts across plateaus."""
        best, findings = self.best, self.findings
        if any(each.merit == solution.merit and (each.bits == solution.bits).all() for each in self.solutions):
            return
        if best is None or not findings.beats(best, solution):
            self.known = self.known._replace(centre=solution.state, is_valid=solution.valid)
        if best is None or findings.beats(solution, best):
            self.found_by = engine
            if solution.valid:
                findings.report_state("auto", engine, solution.state, solution.goodness)
        insort(self.solutions, solution, key=lambda each: each.merit)
        del self.solutions[findings.most_kept :]
