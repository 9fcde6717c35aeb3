"""csnc: write constraints in a .csn file, settle the network, and cluster and draw what it finds."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from csnc.analysis.families import Families
    from csnc.api.examples import copy_example, examples
    from csnc.api.loading import compile, from_bqm, from_cqm, from_networkx, load
    from csnc.api.pictures import draw, report
    from csnc.api.problem import Problem, ProblemWarning, Result
    from csnc.art.art1 import ART1
    from csnc.art.art2 import ART2
    from csnc.art.table import cluster_table
    from csnc.base.diagnostics import ProblemError
    from csnc.solve.outcome import Solution
    from csnc.solve.settle.run import Run

__all__ = ["ART1", "ART2", "Families", "Problem", "ProblemError", "ProblemWarning", "Result", "Run", "Solution"]
__all__ += [
    "cluster_table",
    "compile",
    "copy_example",
    "draw",
    "examples",
    "from_bqm",
    "from_cqm",
    "from_networkx",
    "load",
    "report",
]

# Each name loads on first use, because on a small problem importing is most of the wait.
_HOMES = {"ART1": "art.art1", "ART2": "art.art2", "Families": "analysis.families", "cluster_table": "art.table"}
_HOMES |= {"draw": "api.pictures", "report": "api.pictures", "copy_example": "api.examples", "examples": "api.examples"}
_HOMES |= dict.fromkeys(("compile", "from_bqm", "from_cqm", "from_networkx", "load"), "api.loading")


def _load(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'csnc' has no attribute '{name}'")
    return getattr(import_module(f"csnc.{_HOMES.get(name, 'api.problem')}"), name)


if not TYPE_CHECKING:
    __getattr__, __dir__ = _load, __all__.copy
