"""Chooses between the list and the chains."""

from typing import Any

from csnc.analysis.sampling.draws import Draws
from csnc.analysis.sampling.listing import NoValidState, sample_listed
from csnc.base.diagnostics import ProblemError, suggestion
from csnc.base.options import finite_number, whole_number
from csnc.model.network import Network
from csnc.solve.runtime.request import MOST_THREADS, all_cores, checked_seed

METHODS = ("auto", "exact", "chains")
QUICK, THOROUGH = 5e8, 5e9  # Items that a list may score: enough for 20 fully linked hypotheses, and for 23.
MOST_SAMPLES, MOST_SWEEPS = 10**9, 10**9
DRAWING_BYTES = 16  # For each sample, beside its state.


def sample(
    network: Network, count: Any, *, temperature: Any, seed: Any, method: str, sweeps: Any, threads: Any
) -> Draws:
    """A long list is made only when asked for, or when chains cannot do the work."""
    count, seed = whole_number("the number of samples", count, 1, MOST_SAMPLES), checked_seed(seed)
    temperature = finite_number("temperature", temperature, positive=True)
    sweeps = None if sweeps is None else whole_number("sweeps", sweeps, 1, MOST_SWEEPS)
    threads = all_cores() if threads is None else whole_number("threads", threads, 1, MOST_THREADS)
    if method not in METHODS:
        hints = suggestion(str(method), METHODS), f"use {', '.join(METHODS)}"
        raise ProblemError(f"unknown method of sampling '{method}'", None, *hints)
    network.limits.check_file("bytes of memory", count * (network.size + DRAWING_BYTES), network.name)

    def listed(effort: float) -> Draws | None:
        return None if method == "chains" else sample_listed(network, count, temperature, seed, effort)

    if (draws := listed(THOROUGH if method == "exact" else QUICK)) is not None:
        return draws
    if method == "exact":
        raise ProblemError("this has too many states to list", network.name, "the default method uses Markov chains")
    from csnc.analysis.sampling.chains import sample_chains

    try:
        draws = sample_chains(network, count, temperature, seed, sweeps, threads)
    except NoValidState:
        raise
    except ProblemError:
        if (draws := listed(THOROUGH)) is None:
            raise
    return draws if draws.mixed else listed(THOROUGH) or draws
