"""Makes a problem's back ends. Each is loaded only if it is used, since loading is most of a small problem's time."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from csnc.base.clock import loading
from csnc.base.once import once
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.solve.auto import BackEnds
from csnc.solve.backend import BackEnd
from csnc.solve.exact.enumeration import Enumeration
from csnc.solve.exact.optimiser import Optimiser
from csnc.solve.exact.satisfier import Satisfier

if TYPE_CHECKING:
    from csnc.solve.anneal.search import Annealing


def back_ends_for(network: Network, flat: Callable[[], Flat]) -> BackEnds:
    def annealing(form: Flat) -> Annealing:
        with loading():
            from csnc.solve.anneal.search import Annealing

        return Annealing(network, form)

    @once
    def rivals() -> list[Callable[[], Annealing]]:
        """One for the flat form as written, and perhaps one for a form that computes more."""
        with loading():
            from csnc.lower.equivalences import computed_form

        written, computed = once(lambda: annealing(flat())), None if flat().circuit else computed_form(network)
        return [written] if computed is None else [written, once(lambda: annealing(computed))]

    @once
    def annealer() -> BackEnd:
        written, *others = rivals()
        with loading():
            from csnc.solve.anneal.rivals import Rivals

        return Rivals(written(), others[0]) if others else written()

    @once
    def hybrid() -> BackEnd:
        with loading():
            from csnc.solve.hybrid.forms import Forms
            from csnc.solve.hybrid.search import Hybrid

        return Hybrid(flat(), Forms(network, flat(), rivals()))

    return BackEnds(flat, Enumeration(flat), annealer, hybrid, Satisfier(flat), Optimiser(flat))
