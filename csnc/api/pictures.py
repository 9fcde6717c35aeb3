"""Pictures and reports of a problem. Each makes any runs that it needs and has not been given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from csnc.analysis.families import Families, cluster
from csnc.api.problem import CLUSTER_RUNS, Problem, Result
from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import ProblemError, suggestion
from csnc.base.output import check_output, format_of, whole_file
from csnc.lower.links import inflow
from csnc.model.integers import Integers
from csnc.pipeline import read_method
from csnc.solve.methods import SETTLING
from csnc.solve.outcome import Solution, solution_of
from csnc.solve.runtime.request import checked_seed
from csnc.solve.settle.run import Run
from csnc.solve.settle.settler import Settler
from csnc.solve.settle.trace import Trace
from csnc.views.figures import VIEWS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from csnc.art.estimator import Estimator
    from csnc.art.table import TableClusters
    from csnc.views.figures.sketch import Sketch

Names = str | Iterable[str]
LARGE = 2000  # Hypotheses. Past this, a picture's own search is a brief one.
BRIEF_SECONDS, BRIEF_RUNS = 2, 16  # A picture needs typical states, and not the best.
SETTLING_WORK = 1.5e8  # Weights times cycles, over all the runs that a picture makes.
# Activations of the two axes, in mirrored pairs just off the diagonal, where a run could go either way.
STARTS = ((0.12, 0.03), (0.03, 0.12), (0.95, 0.8), (0.8, 0.95), (0.55, 0.42), (0.42, 0.55))


def check_view(view: str, *, has_focus: bool, has_axes: bool, has_cycles: bool = False) -> None:
    if view not in VIEWS:
        raise ProblemError(f"unknown view '{view}'", None, suggestion(str(view), VIEWS), f"use {', '.join(VIEWS)}")
    if has_focus and view not in ("graph", "trace", "strip"):
        raise ProblemError(f"only the graph, trace and strip views take a focus, and this is the {view} view")
    for option, is_given, owner in (("axes", has_axes, "surface"), ("cycles", has_cycles, "strip")):
        if is_given and view != owner:
            raise ProblemError(f"only the {owner} view takes {option}, and this is the {view} view")


def refuse_options(owner: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise ProblemError(f"this picture has no option '{name}'", None, f"pictures of {owner} have others")


def draw(
    problem: Problem | Estimator | TableClusters,
    view: str | None = None,
    result: Result | Run | None = None,
    *,
    focus: Names | None = None,
    axes: Sequence[Names] | None = None,
    solution: Solution | None = None,
    cycles: Iterable[int] | None = None,
    seed: int | None = None,
    title: str | None = None,
    ax: Axes | None = None,
    **options: Any,
) -> Figure:
    """A matplotlib figure of one view.

    The graph and solution views show `solution`, or else the result's best. `focus` narrows the graph or the strip to
    the neighbourhood of some hypotheses, and the trace to just those. `axes` names the surface's two sets, and
    `cycles` are the strip's. `seed` is for any runs that the view makes: it defaults to the result's, or to 0.
    `title` replaces the file's name. With `ax`, the view is drawn in those axes, and their figure is returned.
    The result may be a run from `problem.settle`, which is drawn as far as it has gone.

    An ART estimator or a clustered table has views and `options` of its own, which are those of `draw_art`.
    """
    from csnc.views.figures.host import set_in
    from csnc.views.figures.page import own_style

    if not isinstance(problem, Problem):
        from csnc.api.art_pictures import draw_art

        refuse_options("a problem", result=result, focus=focus, axes=axes, solution=solution, cycles=cycles, seed=seed)
        return draw_art(problem, view, title=title, ax=ax, **options)
    refuse_options("ART", **options)
    view = "graph" if view is None else view
    check_view(view, has_focus=focus is not None, has_axes=axes is not None, has_cycles=cycles is not None)
    runs = _SteppedRun(problem, result) if isinstance(result, Run) else _PictureRuns(problem, result, seed)
    if isinstance(runs, _SteppedRun):
        if view in ("surface", "clusters"):
            raise ProblemError(f"the {view} view takes the result of solve, and not a run")
        solution = solution or runs.state()
    if solution is not None and getattr(solution, "network", None) is not problem.network:
        raise ProblemError("the solution is not one of this problem's")
    with set_in(title, ax), own_style():
        figure = _draw_strip(runs, focus, cycles) if view == "strip" else _draw(runs, view, focus, axes, solution)
    return figure if ax is None else ax.figure.figure  # The first may be a subfigure.


def _sketch(problem: Problem, focus: Names | None) -> Sketch:
    from csnc.views.figures.levels import neighbourhood, sketch

    return sketch(problem.network) if focus is None else neighbourhood(problem.network, _units(problem, focus))


def _draw(
    runs: _PictureRuns, view: str, focus: Names | None, axes: Sequence[Names] | None, solution: Solution | None
) -> Figure:
    problem, network, result = runs.problem, runs.problem.network, runs.given
    if view == "graph":
        from csnc.views.figures.graph import draw_graph

        return draw_graph(network, _sketch(problem, focus), solution or (result.best if result else None))
    if view == "weights":
        from csnc.views.figures.weights import draw_weights

        received = inflow(network, problem.solver.lowering().matrix)
        return draw_weights(network, problem.units, received.weights, received.biases)
    if view == "solution":
        from csnc.views.figures.solution import draw_solution

        return draw_solution(solution or runs.result().best)
    if view == "clusters":
        from csnc.views.figures.clusters import draw_clusters

        return draw_clusters(runs.families())
    return _draw_trace(runs, focus) if view == "trace" else _draw_surface(runs, _named_axes(problem, axes))


def report(
    problem: Problem,
    path: str | PathLike[str] | None = None,
    result: Result | None = None,
    *,
    explain: Names = (),
    seed: int | None = None,
) -> str:
    """A page of HTML that works offline, which is also written to `path` if there is one.

    Each hypothesis in `explain` gets a search for the cost of having it the other way.
    """
    from csnc.views.web.page import Replay, page

    runs = _PictureRuns(problem, result, seed)
    if path is not None:
        format_of(Path(path), [".html", ".htm"])
        check_output(Path(path), problem.inputs)
    names = [problem.network.labels[unit] for unit in _units(problem, explain)]
    found = runs.result()
    try:
        trace, method = runs.trace()
        replay: Replay | None = Replay(trace, _which_run(found, method), runs.threshold())
    except ProblemError:  # With no matrix there is nothing to settle, but the rest of the report stands.
        replay = None
    reasons = repr(found.explain(*names)) if names else ""
    html = page(found, found.seed, found.request.listed, runs.families(anew=False), replay, reasons)
    if path is not None:
        with whole_file(Path(path), problem.inputs) as stream:
            stream.write(html.encode())
    return html


def _which_run(result: Result, method: str) -> str:
    if not result.settling:
        return f"One run of {method}, made for this page. The answer was found by another search, and may differ."
    which = f"Run {result.best.run + 1:,} of {result.runs:,}" if result.runs > 1 else "The one run"
    return f"{which} of {method}, which ended in {'Solution 1' if result.best.valid else 'the nearest miss'}."


def _units(problem: Problem, hypotheses: Names) -> Ints:
    return np.unique(np.array(problem.network.labels_named(hypotheses), np.int64))


class _PictureRuns:
    """The result that the caller gave, and the further runs that a view needs."""

    def __init__(self, problem: Problem, result: Result | None, seed: int | None) -> None:
        if not isinstance(problem, Problem):
            raise ProblemError(f"a picture is of a Problem, not of a {type(problem).__name__}")
        if result is not None and getattr(result, "problem", None) is not problem:
            raise ProblemError("the result is not one of this problem's")
        self.problem, self.given, self._made = problem, result, result
        self.seed = checked_seed(seed if seed is not None else result.seed if result else 0)
        self.method = (result.choice if result else problem.method).name

    def _solve(self, runs: int | None = None) -> Result:
        method = "auto" if self.method == "auto" else None
        if self.problem.network.size <= LARGE or self.method in SETTLING:
            return self.problem.solve(method, runs=runs, seed=self.seed)
        return self.problem.solve(method, runs=runs and BRIEF_RUNS, seed=self.seed, time=BRIEF_SECONDS)

    def result(self) -> Result:
        self._made = self._made or self._solve()
        return self._made

    def families(self, *, anew: bool = True) -> Families:
        """`auto` may have stopped at one answer, so unless it was asked for runs, it makes them now."""
        given = self.given
        if given and given.clusters is not None:
            return given.clusters
        if anew and (not given or (self.method == "auto" and not given.request.runs)):
            return self._solve(CLUSTER_RUNS).cluster()
        if anew:
            return self.result().cluster()
        return cluster(self.problem.network, self.result().solutions, None, None)

    def settler(self, runs: int, most_cycles: int, rate: float) -> Settler:
        """`sigmoid` suits any problem, since its gains follow the scale of the weights."""
        cycles = int(np.clip(SETTLING_WORK / runs / (self.problem.weights.nnz + 1), 8, most_cycles))
        return self.problem.solver.settler(read_method(f"sigmoid(cycles = {cycles}, rate = {rate})"))

    def threshold(self) -> float:
        """The activation above which `trace` counts a hypothesis true."""
        return SETTLING[self.method if self.method in SETTLING else "sigmoid"]({}, 1).true_above

    def trace(self) -> tuple[Trace, str]:
        if self.method in SETTLING:
            return self.result().trace, self.method
        settler = self.settler(1, 40, 0.5)
        return settler.trace(self.seed, 0, settler.dynamics.cycles), "sigmoid"


class _SteppedRun(_PictureRuns):
    """A run that the caller has stepped by hand."""

    def __init__(self, problem: Problem, run: Run) -> None:
        super().__init__(problem, None, run.seed)
        if run.network is not problem.network:
            raise ProblemError("the run is not one of this problem's")
        self.run, self.method = run, run.method

    def threshold(self) -> float:
        return self.run.engine.dynamics.true_above

    def trace(self) -> tuple[Trace, str]:
        return self.run.trace, self.method

    def state(self) -> Solution:
        now = solution_of(self.problem.network, self.run.levels > self.threshold())
        return replace(now, levels=self.run.levels) if self.run.engine.dynamics.is_graded else now


def _draw_strip(runs: _PictureRuns, focus: Names | None, cycles: Iterable[int] | None) -> Figure:
    from csnc.views.figures.strip import checked_cycles, draw_strip

    chosen = None if cycles is None else checked_cycles(cycles)
    return draw_strip(runs.problem.network, _sketch(runs.problem, focus), *runs.trace(), runs.threshold(), chosen)


def _draw_trace(runs: _PictureRuns, focus: Names | None) -> Figure:
    from csnc.views.figures.trace import draw_history, draw_settling

    network = runs.problem.network
    if runs.method == "exact":
        raise ProblemError("'exact' has no steps to trace", None, f"choose anneal, or one of {', '.join(SETTLING)}")
    units = None if focus is None else _units(runs.problem, focus)
    if runs.method == "anneal" and units is not None:
        raise ProblemError("'anneal' has no activations to focus on", None, f"choose one of {', '.join(SETTLING)}")
    if runs.method not in SETTLING and units is None:
        result = runs.result()
        # An anneal that `auto` chose is worth a picture only if it improved along the way.
        if runs.method == "anneal" or len(result.history) > 2:
            return draw_history(network, result.history, result.seconds)
    return draw_settling(network, *runs.trace(), runs.threshold(), units)


def _named_axes(problem: Problem, axes: Sequence[Names] | None) -> tuple[Ints, Ints] | None:
    if axes is None:
        return None
    if isinstance(axes, str) or len(axes) != 2:
        raise ProblemError("a surface has two axes", None, "name two sets of hypotheses, such as 'a[*]' and 'b[*]'")
    first, second = (_units(problem, axis) for axis in axes)
    if not (len(first) and len(second)):
        raise ProblemError("an axis names no hypotheses")
    if len(shared := np.intersect1d(first, second)):
        raise ProblemError(f"{problem.network.labels[shared[0]]} is on both axes")
    return first, second


def _integer_axes(problem: Problem, axes: tuple[Ints, Ints] | None) -> list[int]:
    """The integers that the axes name, if they do. A problem with too few hypotheses gets its first integers."""
    network, names = problem.network, Integers(problem.network).names
    if axes is None:
        return list(range(min(len(names), 2))) if network.hypotheses < 2 else []
    labels = np.concatenate(axes).tolist()
    if max(labels) < network.hypotheses:
        return []
    if len(labels) != 2 or not all(network.labels[label] in names for label in labels):
        raise ProblemError("the axes must be two sets of hypotheses, or two single integers")
    return [names.index(network.labels[label]) for label in labels]


def _draw_surface(runs: _PictureRuns, axes: tuple[Ints, Ints] | None) -> Figure:
    from csnc.views.figures.surface import draw_surface
    from csnc.views.figures.terrain import default_axes, survey, survey_values

    problem, result = runs.problem, runs.result()
    summary = problem.check()
    can_settle = summary.refusal is None
    penalties = [row.penalty[1] for row in summary.statements if row.penalty]
    penalty = float(np.median(penalties)) if penalties else abs(result.best.goodness) or 1
    if pair := _integer_axes(problem, axes):
        return draw_surface(problem.network, survey_values(problem.network, pair, result.best.state, penalty), [], "")
    if axes is None:
        others = result.solutions
        is_plain = can_settle and not problem.network.protocol  # Another rule could not obey its `tune`.
        if is_plain and (result.method == "exact" or len(others) < 2):  # Rival peaks, and not the best one's slopes.
            count = int(np.clip(SETTLING_WORK / 20 / (problem.weights.nnz + 1), 1, 100))
            ties = [other for other in others if other.goodness == result.best.goodness]
            rivals = problem.solve("threshold", runs=count, seed=runs.seed).solutions
            if runs.method == "auto" and not any(rival.valid for rival in rivals) and problem.network.size <= LARGE:
                rivals += problem.solve("auto", runs=BRIEF_RUNS, seed=runs.seed).solutions
            others = ties + rivals
        axes = default_axes(result.best, others)
    terrain = survey(problem.network, axes, result.best.state, penalty)
    if result.settling:
        numbers = dict.fromkeys([*(found.run for found in result.solutions), *range(min(result.runs, len(STARTS)))])
        paths = [result.settling.replay(run).activations for run in list(numbers)[: len(STARTS)]]
        return draw_surface(problem.network, terrain, paths, result.method)
    return draw_surface(problem.network, terrain, _climbs(runs, axes) if can_settle else [], "sigmoid")


def _climbs(runs: _PictureRuns, axes: tuple[Ints, Ints]) -> list[Floats]:
    """Runs that start at points spread over the surface."""
    dynamics, paths = runs.settler(len(STARTS), 30, 0.3).dynamics, []
    affordable = int(4 * SETTLING_WORK / dynamics.cycles / (runs.problem.weights.nnz + 1))
    for run, levels in enumerate(STARTS[: max(2, affordable)]):
        start = runs.result().best.state.astype(np.float64)
        start[axes[0]], start[axes[1]] = levels
        settler = Settler("sigmoid", runs.problem.solver.lowering(), dynamics, start)
        paths.append(settler.trace(runs.seed, run, dynamics.cycles).activations)
    return paths
