"""Pictures of a problem and its results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from csnc.api import Problem, Result
from csnc.language.diagnostics import ProblemError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw(problem: Problem, view: str = "graph", result: Result | None = None) -> Figure:
    """A picture of the problem, with the result's best solution on it if there is one."""
    from csnc.views.graph import draw_graph

    if view != "graph":
        raise ProblemError(f"unknown view '{view}'", None, "the only view is graph")
    return draw_graph(problem.network, result.best if result and result.solutions else None)
