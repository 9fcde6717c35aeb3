"""Chooses the reader for a file, and checks the options that go with it."""

from collections.abc import Mapping
from typing import BinaryIO

from csnc.base.diagnostics import ProblemError, Source
from csnc.base.limits import Limits
from csnc.base.text import read_bytes, tidy
from csnc.formats.builder import GraphBuilder
from csnc.formats.compression import inner_suffix
from csnc.formats.dimacs import read_cnf, read_colouring, read_cut, read_wcnf
from csnc.formats.lines import decode
from csnc.formats.lp_mps import read_with_highs
from csnc.formats.npz import read_npz
from csnc.formats.opb import read_opb
from csnc.formats.program import add_program
from csnc.formats.qubo import read_qubo
from csnc.model.graph import Graph

FORMATS = ("csn", "lp", "mps", "opb", "col", "cnf", "wcnf", "qubo", "maxcut", "npz")
UNREADABLE = {
    "a MiniZinc file": ("mzn", "dzn"),
    "a FlatZinc file": ("fzn",),
    "an XML file, such as XCSP3 or OSiL": ("xml", "xcsp", "xcsp3", "osil"),
    "a TSPLIB file": ("tsp", "atsp", "vrp"),
    "an AMPL or MathProg file": ("nl", "mod", "ampl"),
    "a GAMS file": ("gms",),
    "a ZIMPL file": ("zpl",),
    "an SMT-LIB file": ("smt", "smt2"),
    "an Essence file": ("essence", "eprime"),
    "a WBO file": ("wbo",),
    "a QPLIB file": ("qplib",),
    "a weighted CSP file": ("wcsp", "uai"),
    "a quantified formula": ("qdimacs",),
    "a workbook": ("xlsx", "xlsm", "xls", "ods"),
    "an archive": ("zip", "tar", "tgz", "7z", "rar"),
    "compressed in a way other than .gz, .xz or .bz2": ("zst", "lz4", "lzma", "z"),
}


def format_for(name: str, given: str | None, maximize: bool) -> str:
    suffix = inner_suffix(name)[1:]
    for kind, suffixes in UNREADABLE.items():
        if suffix in suffixes and not given:
            known = f"it reads {', '.join(FORMATS)}; if the file is one of those, say which with --format"
            raise ProblemError(f"csnc cannot read a .{suffix} file as a problem: that is {kind}", name, known)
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
    if format in ("lp", "mps", "opb"):  # Their comments may hold any bytes, and their names are checked.
        source = Source(name, tidy(read_bytes(stream, name, limits).decode("utf-8-sig", "replace")))
        if "\0" in source.text[:4]:
            raise ProblemError(
                "the file is not UTF-8 text", name, "save it as UTF-8, or if it is compressed, name it so"
            )
        add_program(builder, read_opb(source) if format == "opb" else read_with_highs(source, format))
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
