"""The methods `auto` and `exact`: which back ends run, in what order, and with what budget."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from csnc.solve.backend import BackEnd, Budget, Findings
from csnc.solve.exact import child

# Enumeration's steps are byte operations, at about a billion a second.
QUICK_ENUMERATION = 20_000_000  # Less than loading the annealer's kernels would take.
LONG_ENUMERATION = 2_000_000_000
QUICK_SWEEPS = 64  # Enough to give the exact solver a hint, or a conflict a near miss to start from.
RESCUE_CONFLICTS = 200_000  # CP-SAT meets about this many in ten seconds on a small problem.
CONFLICT_WORK = 200_000_000  # Over the problem's size, the conflicts that `exact` allows a call by default.
LOADING = 2e-6  # Seconds for CP-SAT to take in and presolve one item, before it can find anything.


class BackEnds(NamedTuple):
    """The annealer is made only if it is needed, since loading it is most of a small problem's time."""

    enumeration: BackEnd
    annealer: Callable[[], BackEnd]
    satisfier: BackEnd  # Finds a valid state, or a conflict.
    optimiser: BackEnd


def auto(use: BackEnds, findings: Findings) -> None:
    """Enumerates a small problem. Anneals any other, and asks the exact solver only if no state is valid."""
    request = findings.request
    if not request.runs and _enumerate(use, findings, QUICK_ENUMERATION):
        return
    annealer, whole = use.annealer(), Budget(runs=request.runs)
    if not findings.network.hard or not _can_load(findings, share=1 / 3):
        annealer.search(request.first_state, whole, findings)
        return

    if request.runs and request.time:  # Runs would share out all the time, so first see whether any state is valid.
        annealer.search(request.first_state, Budget(patience=1 / 3, stop_at_first_valid=True), findings)
        if findings.valid_state is not None:
            annealer.search(request.first_state, whole, findings)
    else:
        annealer.search(request.first_state, whole._replace(patience=1 / 3), findings)
    if findings.valid_state is not None or findings.is_over:
        return

    use.satisfier.search(None, Budget(share=1 / 2, effort=None if request.time else RESCUE_CONFLICTS), findings)
    start = findings.valid_state
    can_improve = bool(request.time) if start is None else bool(findings.network.soft or request.runs)
    if can_improve and not findings.is_over:
        annealer.search(request.first_state if start is None else start, whole, findings)


def exact(use: BackEnds, findings: Findings, nodes: int | None = None) -> None:
    """Enumerates if it can. Otherwise CP-SAT takes over from a brief anneal, whose answer stands if it is stopped."""
    start = findings.request.first_state
    if _enumerate(use, findings, LONG_ENUMERATION):
        return
    if not _can_load(findings, share=1):
        findings.note("The exact solver was not started, because loading the problem would take all the time.")
        use.annealer().search(start, Budget(), findings)
        return
    child.warm_up("cpsat")
    use.annealer().search(start, Budget(share=1 / 10, effort=QUICK_SWEEPS), findings)
    if nodes is None and findings.watch.limit == inf:
        nodes = max(1000, CONFLICT_WORK // (findings.network.items + 1))
    if findings.valid_state is None and not findings.is_over:
        use.satisfier.search(None, Budget(effort=nodes), findings)
    if findings.valid_state is not None and not findings.is_over:
        use.optimiser.search(findings.valid_state, Budget(effort=nodes), findings)


def _enumerate(use: BackEnds, findings: Findings, effort: int) -> bool:
    """Says whether that settled the problem."""
    use.enumeration.search(None, Budget(share=1 / 2, effort=effort), findings)
    if findings.conflict:  # It names every instance, so look for a few that are to blame.
        use.annealer().search(None, Budget(share=1 / 10, effort=QUICK_SWEEPS), findings)
        use.satisfier.search(None, Budget(), findings)
    return findings.conflict is not None or findings.is_exhausted


def _can_load(findings: Findings, share: float) -> bool:
    return LOADING * findings.network.items < share * findings.watch.left
