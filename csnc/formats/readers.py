"""Chooses the reader for a file, and checks the options that go with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from csnc.base.diagnostics import ProblemError, Source
from csnc.base.limits import Limits
from csnc.base.text import read_bytes
from csnc.formats.builder import GraphBuilder
from csnc.formats.dimacs import read_cnf, read_colouring, read_cut, read_wcnf
from csnc.formats.lines import decode
from csnc.formats.npz import read_npz
from csnc.formats.qubo import read_qubo
from csnc.model.graph import Graph

FORMATS = ("csn", "col", "cnf", "wcnf", "qubo", "maxcut", "npz")


def format_for(name: str, given: str | None, maximize: bool) -> str:
    suffix = Path(name).suffix.lower()[1:]
    chosen = given or (suffix if suffix in FORMATS else "csn")
    if chosen not in FORMATS:
        raise ProblemError(f"unknown format '{chosen}'", None, f"the formats are {', '.join(FORMATS)}")
    if maximize and chosen != "qubo":
        raise ProblemError("--maximize is only for .qubo files", name)
    return chosen


def read_problem(
    stream: BinaryIO, name: str, format: str, params: Mapping[str, object], maximize: bool, limits: Limits
) -> Graph:
    """A file in any format but csn."""
    builder = GraphBuilder(name, limits)
    if unknown := set(params) - ({"colours"} if format == "col" else set()):
        hint = "a .col file takes -D colours=K" if format == "col" else ""
        raise ProblemError(f"there is no param '{min(unknown)}' to replace", name, hint)
    if format == "npz":
        read_npz(builder, stream)
        return builder.graph
    source = Source(name, decode(read_bytes(stream, name, limits)))
    if format == "col":
        colours = str(params.get("colours", ""))
        if not (colours.isdecimal() and 0 < len(colours.lstrip("0")) < 10):
            raise ProblemError("a graph needs a whole number of colours, 1 or more", name, "give it as -D colours=K")
        read_colouring(builder, source, int(colours))
    elif format == "qubo":
        read_qubo(builder, source, maximize)
    else:
        {"cnf": read_cnf, "wcnf": read_wcnf, "maxcut": read_cut}[format](builder, source)
    return builder.graph
