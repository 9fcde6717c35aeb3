"""A compiled problem, and the ways to search it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from threading import Event
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal

import networkx as nx

from csnc.analysis.families import check_options
from csnc.analysis.landscape import Landscape, survey
from csnc.api.result import Searched
from csnc.base.arrays import Floats
from csnc.base.clock import Clock, working_time
from csnc.base.collector import collector_paused
from csnc.base.diagnostics import ProblemError, plural
from csnc.base.options import finite_number
from csnc.base.output import Inputs, check_output, format_of
from csnc.formats.objects import write_bqm
from csnc.formats.states import State, read_start, read_state
from csnc.formats.writers import SUFFIXES, unit_graph, write_matrix, write_program
from csnc.lower.links import inflow
from csnc.lower.matrix import Matrix
from csnc.model.earlier import Earlier
from csnc.model.graph import of_kind
from csnc.model.network import Network
from csnc.model.protocol import left_out_of_exports
from csnc.model.statements import LARGEST_WEIGHT, MethodChoice
from csnc.pipeline import linear_form, read_method, replace_params
from csnc.solve.methods import SETTLING, Solver, check_protocol, checked_options
from csnc.solve.outcome import Outcome, Solution, solution_of
from csnc.solve.runtime.request import Request, Start, checked_seed
from csnc.solve.runtime.watch import Listener
from csnc.solve.settle.engine import Levels
from csnc.solve.settle.run import Run
from csnc.solve.settle.trace import Step
from csnc.views.text.explanation import Explanation
from csnc.views.text.ground import ground_lines
from csnc.views.text.summary import Summary, summarise
from csnc.views.text.terms import describe_sizes, wanted_goodness

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from csnc.api.samples import Samples


CLUSTER_RUNS = 200


class ProblemWarning(UserWarning):
    """Something in a problem that compiles, but is probably not what was meant."""


class Problem:
    """A compiled problem. The matrix and the graph of units are built when first asked for."""

    def __init__(self, network: Network, seconds: float) -> None:
        self.network, self.seconds, self.solver = network, seconds, Solver(network)
        self.name, self.method, self.warnings, self.inputs = (
            network.name,
            network.method,
            network.warnings,
            network.inputs,
        )
        checked_options(self.method)

    @staticmethod
    def made_by(compiler: Callable[[], Network], inputs: Inputs) -> Problem:
        """`inputs` are its files, apart from the tables that it reads."""
        started = perf_counter()
        with collector_paused():
            network = compiler()
        network.graph.graph["inputs"] = inputs.along_with(*of_kind(network.graph, "table"))
        problem = Problem(network, perf_counter() - started)
        for warning in problem.warnings:
            warnings.warn(ProblemWarning(warning), stacklevel=3)
        return problem

    def replace(self, params: Mapping[str, object]) -> Problem:
        """A new problem with these params or sets. Only what depends on them is ground again."""
        return Problem.made_by(lambda: replace_params(self.network, params), self.inputs)

    @cached_property
    def constraint_graph(self) -> nx.Graph[Any]:
        """Its params, tables, sets, families and statements, with an edge wherever one uses another."""
        return nx.Graph(self.network.graph)

    def ground_statements(self) -> Iterator[str]:
        """The lines of `csnc check --ground`."""
        return ground_lines(self.network)

    def __repr__(self) -> str:
        sizes = describe_sizes(self.network), plural(len(self.network.statements), "statement")
        return f"<Problem {self.name}: {', '.join(sizes)}>"

    def _repr_html_(self) -> str:
        from csnc.views.web.notebook import problem_html

        return problem_html(self.network)

    @property
    def hypotheses(self) -> list[str]:
        return self.network.names[: self.network.hypotheses]

    @cached_property
    def units(self) -> list[str]:
        """The hypotheses, the bits of the integers, and then the matrix's hidden units: ~1, ~2, ..."""
        return self.network.names + self.solver.lowering().hidden_names

    @property
    def weights(self) -> csr_array:
        return self.solver.lowering().matrix.weights

    @cached_property
    def directed_weights(self) -> csr_array:
        """Row i has the weights into unit i. It is `weights`, unless some are one-way."""
        return inflow(self.network, self.solver.lowering().matrix).weights

    @property
    def biases(self) -> Floats:
        return self.solver.lowering().matrix.biases

    @property
    def offset(self) -> float:
        return self.solver.lowering().matrix.offset

    @cached_property
    def graph(self) -> nx.Graph[str]:
        """A node for each unit, with its `bias`, and an edge for each `weight`."""
        return unit_graph(self.solver.lowering().matrix, self.units, self.network.visible)

    def to_bqm(self, *, penalty_scale: float = 1) -> Any:
        """The matrix as a binary dimod model over `units`, whose energy is minus G."""
        self._warn_of_protocol()
        return write_bqm(self._scaled_matrix(penalty_scale), self.units)

    def to_cqm(self) -> Any:
        """A dimod model with the hard statements as constraints, whose energy is minus the goodness."""
        from csnc.formats.cqm_writer import write_cqm

        self._warn_of_protocol()
        return write_cqm(self.network)

    def _warn_of_protocol(self) -> None:
        for warning in left_out_of_exports(self.network.protocol):
            warnings.warn(ProblemWarning(warning), stacklevel=3)

    def _scaled_matrix(self, penalty_scale: float) -> Matrix:
        matrix = self.solver.lowering().scaled(penalty_scale)
        if matrix.warning:
            warnings.warn(ProblemWarning(matrix.warning), stacklevel=3)
        return matrix

    def check(self) -> Summary:
        """Sizes, and each statement's instances, hidden units and penalty."""
        return summarise(self.network, self.solver.lowering)

    def evaluate(self, active: State) -> Solution:
        """The goodness and validity of a state: the true hypotheses' names, values by name, an array or a Solution."""
        return solution_of(self.network, read_state(self.solver, active))

    def sample(
        self,
        count: int = 10_000,
        *,
        temperature: float = 1,
        seed: int | None = None,
        method: str = "auto",
        sweeps: int | None = None,
        threads: int | None = None,
    ) -> Samples:
        """Valid states, in proportion to exp(goodness / temperature). `sweeps` lie between a chain's samples."""
        from csnc.analysis.sampling.policy import sample
        from csnc.api.samples import Samples

        check_protocol(self.network, "sample")
        options = {"temperature": temperature, "seed": seed, "sweeps": sweeps, "threads": threads}
        samples = Samples(**vars(sample(self.network, count, method=method, **options)))
        if samples.warning:
            warnings.warn(ProblemWarning(samples.warning), stacklevel=2)
        return samples

    def landscape(self) -> Landscape:
        """Every state's goodness, and the local maxima, for a small network."""
        return survey(self.network)

    def settle(
        self, method: str | None = None, *, seed: int | None = None, start: State | float | None = None, **options: Any
    ) -> Run:
        """A run of a settling rule, at cycle 0, to be stepped by hand. Any other keyword is an option of the rule."""
        choice, state = self._choice(method, options, start)
        return self.solver.settler(choice, read_start(self.solver, state)).run(checked_seed(seed))

    def steps(self, method: str | None = None, **options: Any) -> Iterator[Step]:
        """Settles once, a cycle at a time, beginning with the starting state. The keywords are those of `settle`."""
        return self.settle(method, **options).to_the_end()

    def explain(self, *hypotheses: str, **options: Any) -> Explanation:
        """Solves with the options of `solve`, and then explains the result."""
        self.network.labels_named(hypotheses)  # A slip in a name should not wait for the search.
        if hypotheses and options.get("time") is not None:  # The searches for the other ways get the second half.
            options["time"] = finite_number("time", options["time"], positive=True) / 2
        return self.solve(**options).explain(*hypotheses)

    def _choice(self, method: str | None, options: dict[str, Any], start: Any) -> tuple[MethodChoice, Any]:
        """The method with all its options, and the start unless that is one of them."""
        choice = self.method if method is None else self.method.overridden_by(read_method(str(method)))
        is_random = isinstance(start, str) and start == "random" and start not in self.network.names
        if choice.name in SETTLING and (is_random or isinstance(start, Real)):
            options, start = options | {"start": start}, None
        return choice.overridden_by(MethodChoice(choice.name, options)) if options else choice, start

    def save(self, path: str | PathLike[str], *, penalty_scale: float = 1) -> None:
        """Writes the matrix in the format that the extension names, or for .lp, an integer program."""
        suffix = format_of(Path(path), SUFFIXES)
        check_output(Path(path), self.inputs)
        self._warn_of_protocol()
        if suffix == ".lp":
            if penalty_scale != 1:
                raise ProblemError("an .lp file keeps its constraints, so it has no penalties to scale", str(path))
            write_program(Path(path), self.inputs, self.network, linear_form(self.network))
            return
        write_matrix(Path(path), self.inputs, self._scaled_matrix(penalty_scale), self.units, self.network.visible)

    def solve(
        self,
        method: str | None = None,
        *,
        runs: int | None = None,
        seed: int | None = None,
        time: float | None = None,
        target: float | None = None,
        gap: float | None = None,
        threads: int | None = None,
        top: int | Literal["all"] = 5,
        cluster: bool = False,
        vigilance: float | None = None,
        within: float | None = None,
        start: State | Outcome | PathLike[str] | float | None = None,
        stay: float | None = None,
        executor: Any = None,
        progress: Listener | None = None,
        stop: Event | None = None,
        clock: Clock = working_time,
        **options: Any,
    ) -> Result:
        """Searches for the best states. Ctrl-C or setting `stop` ends the search, and sets `interrupted` on the result.

        `start` is an earlier answer to begin from, and `stay` the cost of each change from it.
        Any other keyword is an option of the method.
        """
        choice, start = self._choice(method, options, start)
        stay = _checked_stay(stay, start)
        earlier, levels, notes = self._read_start(start, choice, stay)
        solver = Solver(earlier.staying(stay)) if earlier and stay else self.solver
        if cluster := cluster or vigilance is not None or within is not None:
            check_options(vigilance, within)
            runs = CLUSTER_RUNS if runs is None else runs
        request = Request.checked(
            seed=seed,
            threads=threads,
            runs=runs,
            time=time,
            target=None if target is None else wanted_goodness(solver.network, target),
            gap=gap,
            top=top,
            within=(within or 0) if cluster else None,
            progress=progress,
            executor=executor,
            clock=clock,
        )
        if earlier and levels is None:
            request = replace(request, start=Start(earlier.state, earlier.is_given))
        outcome = solver.solve(choice, replace(request, stop=stop), levels)
        outcome.notes[:0] = notes
        search: dict[str, Any] = {"solver": solver, "request": request, "choice": choice, "earlier": earlier}
        result = Result(**vars(outcome), **search, problem=self, compile_seconds=self.seconds)
        result.clusters = result.cluster(vigilance, within) if cluster else None
        return result

    def _read_start(
        self, start: Any, choice: MethodChoice, stay: float | None
    ) -> tuple[Earlier | None, Levels | None, list[str]]:
        """The earlier answer, a settling rule's first activations, and notes on what could not be used."""
        if start is None:
            return None, None, []
        start = start.solutions[0] if isinstance(start, Outcome) else start
        levels: Levels | None = None
        if choice.name in SETTLING and not isinstance(start, PathLike):
            levels = read_start(self.solver, start)
            if stay is None and not isinstance(start, Solution):  # Activations are no answer to compare with.
                return None, levels, []
        from csnc.formats.starts import read_earlier

        earlier, notes = read_earlier(self.solver, [start] if levels is not None and isinstance(start, str) else start)
        for note in notes:
            warnings.warn(ProblemWarning(note), stacklevel=3)
        if choice.name in SETTLING and levels is None:
            levels = Start(earlier.state, earlier.is_given)
        return earlier, levels, notes


def _checked_stay(stay: float | None, start: object) -> float | None:
    if stay is None:
        return None
    if not 0 <= finite_number("stay", stay) <= LARGEST_WEIGHT:
        raise ProblemError(f"stay must be from 0 to {LARGEST_WEIGHT:g}, not {stay!r}")
    if start is None:
        raise ProblemError("stay is the cost of each change from a start, so it needs one", None, "give --start too")
    return float(stay)


@dataclass(eq=False, repr=False, kw_only=True)
class Result(Searched):
    """`solutions` is the full list: the valid states best first, or the nearest misses if there are none."""

    problem: Problem
