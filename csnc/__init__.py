"""csnc: write constraints in a .csn file, settle the network, and cluster and draw what it finds."""

from csnc.api import Problem, ProblemWarning, Result, compile, from_bqm, from_networkx, load
from csnc.art.art1 import ART1
from csnc.art.art2 import ART2
from csnc.art.families import Families
from csnc.art.table import cluster_table
from csnc.language.diagnostics import ProblemError
from csnc.pictures import draw, report
from csnc.shipped_problems import copy_example, examples
from csnc.solve.outcome import Solution

__all__ = [
    "ART1",
    "ART2",
    "Families",
    "Problem",
    "ProblemError",
    "ProblemWarning",
    "Result",
    "Solution",
    "cluster_table",
    "compile",
    "copy_example",
    "draw",
    "examples",
    "from_bqm",
    "from_networkx",
    "load",
    "report",
]
