"""The forms of a problem that the engines work on. The slower ones are made when a task first needs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import getitem
from typing import TYPE_CHECKING, Any

import numpy as np

from csnc.base.arrays import Bools, Ints, reduce_rows
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat
from csnc.lower.flatten import flatten
from csnc.model.network import Network
from csnc.solve.exact.cliques import with_cliques
from csnc.solve.exact.encoding import Encoding
from csnc.solve.exact.linear import relaxed
from csnc.solve.exact.program import ALWAYS, IntegerProgram
from csnc.solve.hybrid.graph import RowGraph
from csnc.solve.hybrid.index_sets import index_sets
from csnc.solve.sequencing.shop import Shop

if TYPE_CHECKING:
    from csnc.solve.anneal.search import Annealing


class Forms:
    """All that a task needs, so that it can be sent to a distant worker once."""

    def __init__(self, network: Network, flat: Flat, annealers: Sequence[Callable[[], Annealing]]) -> None:
        self.annealers, self.units = annealers, network.size
        self.is_exact, self.pairs = flat.is_exact, flat.weights.nnz // 2
        if flat.circuit is None and len(flat.helpers):  # A neighbourhood needs the value of every variable.
            flat = flatten(network, computes=True)
        self.encoding = Encoding.of(flat.with_cliques_as_squares())
        self.program, self.decisions = self.encoding.program(), self.encoding.decisions
        self.index_sets, self.shop = index_sets(network), Shop.of(self.encoding, self.program)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"annealers": [partial(getitem, [make()], 0) for make in self.annealers]}

    @cached_property
    def linear(self) -> IntegerProgram:
        return relaxed(self.program)

    @cached_property
    def tight(self) -> IntegerProgram:
        """The linear form that has the best relaxation."""
        return with_cliques(self.linear)

    @cached_property
    def graph(self) -> RowGraph:
        return RowGraph(self.program)

    @property
    def is_schedule(self) -> bool:
        """Whether some rule may be met by one comparison of integers or by another. No relaxation sees into that."""
        program = self.program
        if program.apart or not len(self.encoding.integers):
            return bool(program.apart)
        rows, is_wide = program.rows, (program.highest - program.lowest > 1).astype(np.int64)
        is_required = np.isin(rows.conditions >> 1, rows.matrix[np.diff(rows.matrix.indptr) == 1].indices)
        return bool((abs(rows.matrix[(rows.conditions != ALWAYS) & ~is_required]).sign() @ is_wide > 1).any())

    def flat_bound(self, objective: int) -> float | None:
        """A bound on the program's objective as one on the flat form's, unless weights were rounded."""
        return self.encoding.flat_value(objective) if self.encoding.is_exact else None

    def state_of(self, values: Ints) -> Bools:
        return self.encoding.state_from(values[self.decisions])

    def free_with(self, freed: Bools, *, keeps_order: bool) -> Bools:
        """The variables that may change if these decisions do.

        If it `keeps_order`, every integer may change too, but no comparison between those that were not freed.
        """
        is_free, is_loose = np.zeros((2, self.program.size), bool)
        is_free[self.decisions], is_loose[self.encoding.integers] = freed, keeps_order
        for block in self.encoding.derived:
            if isinstance(block, Definitions) and block.operation == "integer":
                continue
            items = block.items if isinstance(block, Definitions) else block.rules.items.select(block.owners)
            is_free[block.outputs] = reduce_rows(np.logical_or, is_free[items.literals >> 1], items.starts)
            if keeps_order and isinstance(block, Definitions) and block.operation not in ("test", "parity"):
                is_loose[block.outputs] = reduce_rows(np.logical_or, is_loose[items.literals >> 1], items.starts)
        either: Bools = is_free | is_loose
        return either
