"""The flat form: what the solvers, the matrix and the writers all start from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints, sum_by
from csnc.language.literals import Items
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules, normalise
from csnc.model.circuit import Circuit
from csnc.model.statements import Pairs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LONGEST_ABSORBED = 100  # The square of a larger total would swamp the biases that it was added to.


class Clique(NamedTuple):
    """Instances of `support` or `inhibit` that stand for too many pairs to list, with their statements and rows."""

    pairs: Pairs
    origins: Ints
    rows: Ints


@dataclass(eq=False)
class Flat:
    """Binary units under `rules`, with an `objective` and perhaps some `cliques` to maximise.

    The units are the hypotheses, in their own order, and then the helpers. With the helpers at their best, the value
    is the goodness times `scale`, and the hard rules can all hold exactly when the state is valid.
    If `is_exact`, every weight is a whole number, and no sum of them rounds.

    With a `circuit`, every helper is computed, and may be any whole number in its range. Rules and weights are still
    only over what is true or false. An integer's bits are in no rule but clamps, and then all are clamped together.

    The way back: `helpers` gives the statement that needed each helper, and each rule has its statement and row.
    """

    objective: Quadratic
    rules: Rules
    helpers: Ints = field(default_factory=lambda: np.zeros(0, np.int32))
    cliques: Sequence[Clique] = ()
    scale: float = 1
    is_exact: bool = False
    circuit: Circuit | None = None

    @property
    def size(self) -> int:
        return self.objective.size

    @property
    def hypotheses(self) -> int:
        return self.size - len(self.helpers)

    @property
    def weights(self) -> csr_array:
        return self.objective.matrix()

    @property
    def biases(self) -> Floats:
        return self.objective.biases

    @property
    def offset(self) -> float:
        return self.objective.offset

    @cached_property
    def hard(self) -> Rules:
        return self.rules.where(self.rules.hard)

    @cached_property
    def components(self) -> tuple[int, Ints, Ints]:
        """How many independent pieces there are, and the piece of each unit and of each rule."""
        return self.rules.components(self.size, self.weights)

    def score(self, state: Bools) -> tuple[Floats, Floats]:
        """For each component, its value without the offset and how many rules it breaks."""
        count, of_units, of_rules = self.components
        rules, on = self.rules, state.astype(np.float64)
        goodness = sum_by(of_units, on * (self.biases + self.weights @ on / 2), count)
        distances = rules.distances(rules.totals_in(state))
        costs = np.where(rules.hard, 0, rules.weights) * np.square(distances, dtype=np.float64)
        return goodness - sum_by(of_rules, costs, count), sum_by(of_rules, rules.hard & (distances > 0), count)

    def with_cliques_as_pairs(self) -> Flat:
        more = Quadratic(self.size)
        for clique in self.cliques:
            more.add_pairs(clique.pairs)
        return self._with_cliques_as(more, self.rules)

    def with_cliques_as_squares(self) -> Flat:
        """With t items true there are (t * t - t) / 2 pairs, and t * u is ((t + u) ** 2 - t * t - u * u) / 2."""
        if not self.cliques:
            return self
        more, squares = Quadratic(self.size), []
        for pairs, origins, rows in self.cliques:
            items, partners, half = pairs.items, pairs.partners, pairs.weights / 2
            if partners is None:
                terms = [(items, half)]
                more.add_literals(items.literals, -half.repeat(items.lengths))
            else:
                terms = [(Items.side_by_side([items, partners]), half), (items, -half), (partners, -half)]
            zeros = np.zeros(len(rows), np.int64)
            for group, gain in terms:
                squares.append(Rules(group, np.ones(len(group.literals), np.int64), zeros, zeros, -gain, origins, rows))
        rules = absorb_short_rules(normalise(Rules.chain(squares)), more)
        return self._with_cliques_as(more, Rules.chain([self.rules, rules]))

    def _with_cliques_as(self, more: Quadratic, rules: Rules) -> Flat:
        if not self.cliques:
            return self
        whole = Quadratic.of(self.weights + more.matrix(), self.biases + more.biases, self.offset + more.offset)
        return replace(self, objective=whole, rules=rules, cliques=())

    def unscaled(self) -> Flat:
        """With its cliques as pairs, and in units of goodness."""
        flat, scale = self.with_cliques_as_pairs(), self.scale
        if scale == 1:
            return flat
        weights = flat.weights.copy()
        weights.data /= scale  # Dividing the matrix itself would multiply by a rounded 1 / scale.
        objective = Quadratic.of(weights, flat.biases / scale, flat.offset / scale)
        return Flat(objective, replace(flat.rules, weights=flat.rules.weights / scale), flat.helpers)


def absorb_short_rules(rules: Rules, soft: Quadratic) -> Rules:
    """Any function of two units is quadratic, so a soft rule that short moves into `soft`."""
    if rules.hard.all():
        return rules
    short = ~rules.hard & (rules.items.lengths <= 2) & (rules.totals <= LONGEST_ABSORBED)
    if not short.any():
        return rules
    for length in range(3):
        part = rules.where(short & (rules.items.lengths == length))
        literals, factors = (a.reshape(len(part), length).T for a in (part.items.literals, part.factors))
        neither, *alone, both = (np.square(part.distances(t), dtype=np.float64) for t in (0, *factors, part.totals))
        soft.offset -= float((part.weights * neither).sum())
        for column, one in zip(literals, alone, strict=True):
            soft.add_literals(column, part.weights * (neither - one))
        if length == 2:
            soft.add_products(literals[0], literals[1], part.weights * (alone[0] + alone[1] - both - neither))
    return rules.where(~short)
