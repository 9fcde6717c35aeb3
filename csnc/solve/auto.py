"""The methods `auto` and `exact`: which back ends run, in what order, and with what budget."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from csnc.lower.flat import Flat
from csnc.solve.backend import BackEnd, Budget, Findings
from csnc.solve.exact import child

# Enumeration's steps are byte operations, at about a billion a second.
QUICK_ENUMERATION = 20_000_000  # Less than loading the annealer's kernels would take.
LONG_ENUMERATION = 2_000_000_000
MANY_UNITS = 256  # With more, and something to optimise, enumerating seldom works, and trying would delay the rest.
MOST_ITEMS, MOST_PAIRS = 3_000_000, 100_000  # Beyond these, just choosing a neighbourhood takes longer than solving it.
RUNS_SHARE = 2 / 3  # Of the time, for independent runs. In the rest the other engines try to better them.
AFTER_RUNS = 6  # Seconds of one core for that, if there is no time limit.
QUICK_SWEEPS = 64  # Enough to give the exact solver a hint, or a conflict a near miss to start from.
RESCUE_CONFLICTS = 200_000  # CP-SAT meets about this many in ten seconds on a small problem.
CONFLICT_WORK = 200_000_000  # Over the problem's size, the conflicts that `exact` allows a call by default.
LOADING = 2e-6  # Seconds for CP-SAT to take in and presolve one item, before it can find anything.


class BackEnds(NamedTuple):
    flat: Callable[[], Flat]
    enumeration: BackEnd
    annealer: Callable[[], BackEnd]
    hybrid: Callable[[], BackEnd]
    satisfier: BackEnd  # Finds a valid state, or a conflict.
    optimiser: BackEnd


def auto(use: BackEnds, findings: Findings) -> None:
    """Enumerates a small problem, anneals one that is mostly weights or is huge, and gives the rest to all engines."""
    request, network = findings.request, findings.network
    is_long_shot = bool(network.soft) and network.size > MANY_UNITS
    if not request.runs and _enumerate(use, findings, QUICK_ENUMERATION // (10 if is_long_shot else 1)):
        return
    if not _suits_solvers(use.flat(), findings):
        _anneal(use, findings)
        return
    if request.runs:
        use.annealer().search(request.first_state, Budget(share=RUNS_SHARE, runs=request.runs), findings)
        if findings.is_over or findings.is_proved or (findings.runs_agree and not request.time):
            return
    effort = AFTER_RUNS if request.runs and findings.valid_state is not None else None
    use.hybrid().search(request.first_state, Budget(effort=effort, runs=request.runs), findings)
    if findings.conflict:  # It names every instance, so look for a few that are to blame.
        use.satisfier.search(None, Budget(), findings)


def _suits_solvers(flat: Flat, findings: Findings) -> bool:
    has_rules = bool(len(flat.rules) or flat.circuit)
    is_small = findings.network.items <= MOST_ITEMS and not flat.cliques and flat.weights.nnz <= 2 * MOST_PAIRS
    return has_rules and is_small and _can_load(findings, share=1 / 3)


def _anneal(use: BackEnds, findings: Findings) -> None:
    """The exact solver is asked only if no state is valid."""
    request = findings.request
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
