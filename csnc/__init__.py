"""csnc: write constraints in a .csn file, settle the network, and cluster and draw what it finds."""

from csnc.api import Problem, ProblemWarning, Result, compile, draw, load
from csnc.art.art1 import ART1
from csnc.art.art2 import ART2
from csnc.language.diagnostics import ProblemError
from csnc.shipped_problems import copy_example, examples
from csnc.solve.outcome import Solution

__all__ = [
    "ART1",
    "ART2",
    "Problem",
    "ProblemError",
    "ProblemWarning",
    "Result",
    "Solution",
    "compile",
    "copy_example",
    "draw",
    "examples",
    "load",
]
