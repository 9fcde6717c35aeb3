"""What can be done with the outcome of a search: explain, cluster, print and save it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from csnc.analysis.alternatives import Alternatives
from csnc.analysis.explain import accounts, reason, variable_of
from csnc.analysis.families import Families, check_options
from csnc.analysis.families import cluster as cluster_solutions
from csnc.analysis.received import with_inputs
from csnc.base.diagnostics import ProblemError, plural
from csnc.base.output import whole_file
from csnc.formats.runs import run_columns
from csnc.formats.trace import write_trace
from csnc.model.answers import data_frame, families_named
from csnc.model.earlier import Earlier
from csnc.model.network import Network
from csnc.model.statements import MethodChoice
from csnc.solve.methods import SETTLING, Solver
from csnc.solve.outcome import Outcome, Settling, Solution
from csnc.solve.runtime.request import Request
from csnc.solve.settle.trace import Trace
from csnc.views.text import records
from csnc.views.text.explanation import Explanation
from csnc.views.text.result import describe
from csnc.views.text.shown import Shown
from csnc.views.text.terms import merit

IMPROVED = "The searches for this explanation found a better state, so that is the one explained."


class DisplayedFamilies(Families):
    """Families that draw themselves in a notebook."""

    def _repr_html_(self) -> str:
        from csnc.views.web.notebook import families_html

        return families_html(self)


@dataclass(eq=False, repr=False, kw_only=True)
class Searched(Outcome):
    """A Result, less its problem. With `stay`, the `solver` has one statement more than that problem does."""

    solver: Solver
    compile_seconds: float
    request: Request
    choice: MethodChoice
    earlier: Earlier | None = None
    clusters: Families | None = None

    def __post_init__(self) -> None:
        self._compare_with_start()

    def _compare_with_start(self) -> None:
        for solution in self.solutions:
            solution.earlier = self.earlier

    @property
    def network(self) -> Network:
        return self.solver.network

    @property
    def seed(self) -> int:
        return self.request.seed

    @cached_property
    def trace(self) -> Trace:
        """Activations and goodness at every cycle of the run that gave the best solution."""
        trace: Trace = self._settling("cycles to trace").replay(self.best.run)
        return trace

    def frame(self) -> Any:
        """A pandas data frame with a row for each settling run: how it ended, and its final activations."""
        settling = self._settling("settling runs to list", "for an answer's table, use result.best.frame(name)")
        return data_frame(run_columns(self.network, settling.endings(), settling.true_above)).rename_axis("run")

    def _settling(self, wanted: str, *notes: str) -> Settling:
        if self.settling is None:
            raise ProblemError(f"'{self.method}' has no {wanted}", None, f"choose one of {', '.join(SETTLING)}", *notes)
        return self.settling

    def save_trace(self, path: str | PathLike[str]) -> None:
        with whole_file(Path(path), self.network.inputs) as stream:
            write_trace(stream, self.trace)

    def explain(self, *hypotheses: str) -> Explanation:
        """The best state's goodness by statement, and why each hypothesis, integer or definition is as it is."""
        network = self.network
        variables = {label: variable_of(network, label) for label in network.labels_named(hypotheses)}
        if not self.best.valid:
            return Explanation(self, self.seed, [], [])
        run = self.settling.rerun(self.best.run) if self.settling and variables else None
        if run:  # What is held cannot be tried the other way.
            variables |= {label: None for label in variables if network.labels[label] in run.clamps}
        search = Alternatives(self, self.choice, self.request)
        found = search.find([each for each in dict.fromkeys(variables.values()) if each is not None])
        answer, result = search.answer, self
        if answer is not self.best:
            result = replace(self, status="valid", solutions=[answer, *self.solutions], notes=[*self.notes, IMPROVED])
        reasons = []
        for label, variable in variables.items():
            if variable is None or variable in found:
                why = reason(answer, label, None if variable is None else found[variable])
                reasons.append(
                    with_inputs(why, self.solver.lowering(), run, label) if run and label < network.size else why
                )
        return Explanation(result, self.seed, accounts(answer), reasons, search.is_interrupted)

    @property
    def best(self) -> Solution:
        return self.solutions[0]

    @property
    def distinct(self) -> int:
        return len(self.solutions)

    def cluster(self, vigilance: float | None = None, within: float | None = None) -> Families:
        """Sorts the valid solutions into families with ART1. An exact list first grows to hold all that are wanted."""

        check_options(vigilance, within)
        reach = self.request.reach
        if (
            self.method == "exact"
            and self.best.valid
            and not self.interrupted
            and (reach is None or reach < (within or 0))
        ):
            self.request = replace(self.request, within=within or 0)
            longer = self.solver.solve(MethodChoice("exact", self.choice.options), self.request)
            if longer.solutions[0].merit == self.best.merit:
                listed = {solution.bits.tobytes() for solution in self.solutions}
                more = [solution for solution in longer.solutions if solution.bits.tobytes() not in listed]
                self.solutions = sorted([*self.solutions, *more], key=lambda solution: solution.merit)
                self.truncated = longer.truncated
                self._compare_with_start()
        return DisplayedFamilies(**vars(cluster_solutions(self.network, self.solutions, vigilance, within)))

    def save(self, path: str | PathLike[str], show: Sequence[str] = ()) -> None:
        """Writes the best solution as .csv or .xlsx, or the whole result as .json. `show` chooses families."""
        from csnc.api import saving

        file = Path(path)
        families = saving.families_to_save(self.network, file, show)
        if file.suffix.lower() != ".json" and not self.best.valid:  # A table could not say that it breaks rules.
            raise ProblemError("there is no valid state to write", str(path), "a .json file takes the nearest miss")
        with whole_file(file, self.network.inputs) as stream:
            if file.suffix.lower() == ".json":
                stream.write(f"{json.dumps(self.to_dict(show))}\n".encode())
            elif file.suffix.lower() == ".csv":
                saving.write_table(stream, self.best, families)
            else:
                saving.write_sheets(stream, self, self.seed, families)

    def _shown(self, show: Sequence[str]) -> Shown:
        return Shown(families_named(self.network, show) if show else ())

    def to_dict(self, show: Sequence[str] = ()) -> dict[str, Any]:
        """What `csnc solve --json` prints."""
        data = records.outcome(self, self.request.listed, self._shown(show)) | {"seed": self.seed}
        data["families"] = [family.name for family in families_named(self.network, show)]
        data["seconds"] = {"compile": self.compile_seconds, "solve": self.seconds}
        if self.clusters is not None:
            data |= self.clusters.to_dict()
        return data

    def _repr_html_(self) -> str:
        from csnc.views.web.notebook import result_html

        return result_html(self)

    def to_text(self, show: Sequence[str] = ()) -> str:
        """What `csnc solve` prints."""
        return describe(self, self.seed, self.request.listed, self.clusters, self._shown(show))

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        best = f", {merit(self.network, self.best.goodness)}" if self.solutions else ""
        return f"<Result {self.status}{best}, {plural(self.distinct, 'solution')}>"
