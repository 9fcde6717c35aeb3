"""The ways to make a Problem."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import networkx as nx

from csnc.api.problem import Problem
from csnc.base.diagnostics import ADDED, Source
from csnc.base.limits import Limits
from csnc.base.output import Inputs
from csnc.base.text import opened, read_stream, tidy
from csnc.formats.bounds import refuse_dominated
from csnc.formats.compression import expanded
from csnc.formats.names import define_own_names
from csnc.formats.objects import read_bqm, read_graph
from csnc.formats.readers import format_for, read_problem
from csnc.model.graph import new_graph
from csnc.model.network import Network
from csnc.pipeline import compile_sources


def load(
    path: str | PathLike[str] | BinaryIO,
    params: Mapping[str, object] | None = None,
    *,
    statements: Iterable[str] = (),
    format: str | None = None,
    maximize: bool = False,
    limit_factor: float = 1,
) -> Problem:
    """Compiles a .csn file, or reads another tool's, by its extension or `format`.

    `params` replaces its params and sets, and `statements` are added at its end.
    """
    is_path = isinstance(path, str | PathLike)
    name, limits = str(path if is_path else getattr(path, "name", "<stdin>")), Limits(limit_factor)
    format, folder = format_for(name, format, maximize), Path(name).parent if is_path else Path()
    added = _added(statements, folder)

    def read() -> Network:
        with opened(path) as file:
            stream = expanded(file, name, limits)
            if format != "csn":
                graph = read_problem(stream, name, format, params or {}, maximize, limits)
                refuse_dominated(graph.graph.get("dominated", ()), added)
                return compile_sources(added, {}, define_own_names(graph, added))
            source = Source(name, tidy(read_stream(stream, name, limits)), folder)
        return _from_text(source, added, params, limits)

    return Problem.made_by(read, Inputs(path))


def compile(
    text: str,
    params: Mapping[str, object] | None = None,
    *,
    statements: Iterable[str] = (),
    limit_factor: float = 1,
    name: str = "<text>",
) -> Problem:
    """Compiles a problem from a string. Its file paths are relative to the current folder."""
    source, added = Source(name, tidy(text)), _added(statements, Path())
    return Problem.made_by(lambda: _from_text(source, added, params, Limits(limit_factor)), Inputs())


def from_networkx(graph: nx.Graph[Any], *, weight: str = "weight", bias: str = "bias") -> Problem:
    """A hypothesis for each node, with its bias or 0, and support for each edge, by its weight or 1.

    The edges of a directed graph are one-way weights.
    """
    return Problem.made_by(lambda: compile_sources([], {}, read_graph(graph, weight, bias)), Inputs())


def from_bqm(bqm: Any) -> Problem:
    """A dimod model as a problem whose goodness is minus its energy. A spin is true when it is up."""
    return Problem.made_by(lambda: compile_sources([], {}, read_bqm(bqm)), Inputs())


def from_cqm(cqm: Any) -> Problem:
    """A dimod constrained model as a problem whose goodness is minus its energy, with that of its soft constraints."""
    from csnc.formats.cqm_reader import read_cqm

    return Problem.made_by(lambda: compile_sources([], {}, read_cqm(cqm)), Inputs())


def _added(statements: Iterable[str], folder: Path) -> list[Source]:
    return [
        Source(ADDED, tidy(text), folder, ADDED)
        for text in ([statements] if isinstance(statements, str) else statements)
    ]


def _from_text(source: Source, added: list[Source], params: Mapping[str, object] | None, limits: Limits) -> Network:
    graph = new_graph(source.name, limits)
    graph.graph["sources"] = [source]
    return compile_sources([source, *added], params or {}, graph)
