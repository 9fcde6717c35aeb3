"""Problem and Result: the public face, which the command uses too."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal

import networkx as nx
import numpy as np

from csnc.arrays import Floats
from csnc.art.families import Families, check_options, cluster
from csnc.formats.npz import write_npz
from csnc.formats.output import format_of, whole_file
from csnc.language.diagnostics import ADDED, Diagnostic, ProblemError, Source, plural, suggestion
from csnc.language.ground import ground, read_method
from csnc.language.limits import Limits
from csnc.language.statements import MethodChoice, Program
from csnc.language.text import read_text, tidy
from csnc.network.graph import Network, build_graph
from csnc.solve.methods import Solver, checked_options
from csnc.solve.outcome import Outcome, Solution, Tally
from csnc.solve.request import Progress, Request
from csnc.views import text
from csnc.views.layout_text import number
from csnc.views.summary import Summary, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from scipy.sparse import csr_array

CLUSTER_RUNS = 200


class ProblemWarning(UserWarning):
    """Something in a problem that compiles, but is probably not what was meant."""


def load(
    path: str | PathLike[str],
    params: Mapping[str, object] | None = None,
    *,
    statements: Iterable[str] = (),
    limit_factor: float = 1,
) -> Problem:
    """Compiles a .csn file. `params` replaces its params and sets, and `statements` are added at its end."""
    path, limits = Path(path), Limits(limit_factor)
    return _compile(Source(str(path), tidy(read_text(path, limits)), path.parent), params, statements, limits)


def compile(
    text: str,
    params: Mapping[str, object] | None = None,
    *,
    statements: Iterable[str] = (),
    limit_factor: float = 1,
    name: str = "<text>",
) -> Problem:
    """Compiles a problem from a string. Its file paths are relative to the current folder."""
    return _compile(Source(name, tidy(text)), params, statements, Limits(limit_factor))


def _compile(source: Source, params: Mapping[str, object] | None, statements: Iterable[str], limits: Limits) -> Problem:
    started = perf_counter()
    added = [statements] if isinstance(statements, str) else statements
    sources = [source, *(Source(ADDED, tidy(statement), source.folder) for statement in added)]
    with _collector_paused():
        program = ground(sources, params or {}, limits)
        problem = Problem(build_graph(program), program)
    problem.seconds = perf_counter() - started
    for warning in problem.warnings:
        warnings.warn(ProblemWarning(warning), stacklevel=3)
    return problem


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes many objects and no garbage, and rescanning them would make its time superlinear."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Problem:
    """A compiled problem. The matrix and the graph of units are built when first asked for."""

    def __init__(self, constraint_graph: nx.Graph[Any], program: Program) -> None:
        self.constraint_graph = constraint_graph
        self.name = program.name
        self.method = program.method or MethodChoice("auto")
        self.warnings: list[Diagnostic] = program.warnings
        self.seconds = 0.0
        self.network = Network(constraint_graph)
        self._solver = Solver(self.network)
        checked_options(self.method)

    def __repr__(self) -> str:
        sizes = (
            plural(self.network.size, "hypothesis", "hypotheses"),
            plural(len(self.network.statements), "statement"),
        )
        return f"<Problem {self.name}: {', '.join(sizes)}>"

    @property
    def hypotheses(self) -> list[str]:
        return self.network.names

    @cached_property
    def units(self) -> list[str]:
        """The hypotheses, and then the matrix's hidden units: ~1, ~2, ..."""
        hidden = len(self._solver.lowering.hidden_origins)
        return self.hypotheses + [f"~{number}" for number in range(1, hidden + 1)]

    @property
    def weights(self) -> csr_array:
        return self._solver.lowering.matrix.weights

    @property
    def biases(self) -> Floats:
        return self._solver.lowering.matrix.biases

    @property
    def offset(self) -> float:
        return self._solver.lowering.matrix.offset

    @cached_property
    def graph(self) -> nx.Graph[str]:
        """A node for each unit, with its `bias`, and an edge for each `weight`."""
        graph: nx.Graph[str] = nx.Graph(name=self.name, offset=self.offset)
        for position, (unit, bias) in enumerate(zip(self.units, self.biases.tolist(), strict=True)):
            graph.add_node(unit, bias=bias, hidden=position >= self.network.size)
        rows, columns, weights = self._solver.lowering.matrix.pairs()
        names = np.array(self.units, object)
        graph.add_weighted_edges_from(zip(names[rows], names[columns], weights.tolist(), strict=True))
        return graph

    def check(self) -> Summary:
        """Sizes, and each statement's instances, hidden units and penalty."""
        return summarise(self.network, lambda: self._solver.lowering)

    def evaluate(self, active: Iterable[str]) -> Solution:
        """The goodness and validity of the state in which just these hypotheses are true."""
        state = np.zeros((1, self.network.size), bool)
        for name in [active] if isinstance(active, str) else active:
            if name not in self._positions:
                raise ProblemError(f"unknown hypothesis '{name}'", self.name, suggestion(name, self.hypotheses))
            state[0, self._positions[name]] = True
        tally = Tally(self.network)
        tally.add(0, state)
        return tally.solutions()[0]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.hypotheses)}

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the matrix, in the format that the extension names."""
        format_of(Path(path), [".npz"])
        matrix = self._solver.lowering.matrix
        with whole_file(Path(path)) as stream:
            write_npz(stream, matrix, self.units, self.network.size)

    def solve(
        self,
        method: str | None = None,
        *,
        runs: int | None = None,
        seed: int | None = None,
        time: float | None = None,
        target: float | None = None,
        threads: int | None = None,
        top: int | Literal["all"] = 5,
        cluster: bool = False,
        vigilance: float | None = None,
        within: float | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Searches for the best states. Ctrl-C ends the search, and sets `interrupted` on the result."""
        if cluster := cluster or vigilance is not None or within is not None:
            check_options(vigilance, within)
            runs = CLUSTER_RUNS if runs is None else runs
        request = Request.checked(
            seed=seed, threads=threads, runs=runs, time=time, target=target, top=top, progress=progress
        )
        outcome = self._solver.solve(self.method if method is None else read_method(method), request)
        result = Result(**vars(outcome), problem=self, seed=request.seed, top=request.listed)
        result.clusters = result.cluster(vigilance, within) if cluster else None
        return result


@dataclass(eq=False, repr=False, kw_only=True)
class Result(Outcome):
    """`solutions` is the full list: the valid states best first, or the nearest misses if there are none."""

    problem: Problem
    seed: int
    top: int
    clusters: Families | None = None

    @property
    def best(self) -> Solution:
        return self.solutions[0]

    @property
    def distinct(self) -> int:
        return len(self.solutions)

    def cluster(self, vigilance: float | None = None, within: float | None = None) -> Families:
        """Sorts the valid solutions into families with ART1."""
        return cluster(self.problem.network, self.solutions, vigilance, within)

    def to_dict(self) -> dict[str, Any]:
        """What `csnc solve --json` prints."""
        data: dict[str, Any] = {key: getattr(self, key) for key in ("status", "method", "seed", "runs", "distinct")}
        data["seconds"] = {"compile": self.problem.seconds, "solve": self.seconds}
        data["interrupted"] = self.interrupted
        data["solutions"] = [
            {
                "goodness": solution.goodness,
                "valid": solution.valid,
                "count": solution.count,
                "active": solution.active,
                "broken": [{"line": instance.line, "bindings": instance.bindings} for instance in solution.broken],
            }
            for solution in self.solutions[: self.top]
        ]
        if self.clusters is not None:
            data |= self.clusters.to_dict()
        return data

    def __str__(self) -> str:
        return text.describe(self, self.seed, self.top, self.clusters)

    def __repr__(self) -> str:
        best = f", goodness {number(self.best.goodness)}" if self.solutions else ""
        return f"<Result {self.status}{best}, {plural(self.distinct, 'solution')}>"


def draw(problem: Problem, view: str = "graph", result: Result | None = None) -> Figure:
    """A picture of the problem, with the result's best solution on it if there is one."""
    from csnc.views.graph import draw_graph

    if view != "graph":
        raise ProblemError(f"unknown view '{view}'", None, "the only view is graph")
    return draw_graph(problem.network, result.best if result and result.solutions else None)
