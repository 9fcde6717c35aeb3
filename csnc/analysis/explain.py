"""Why this answer? Goodness by statement, the forces on a hypothesis, and the cost of having it the other way."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from csnc.analysis.alternatives import Alternative
from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.numbers import FEW, Numbers, calculate, plain, totals
from csnc.model.evaluate import Instance, ideal_measure, measure, values_in
from csnc.model.network import Network
from csnc.model.statements import Body, Statement, items_in
from csnc.solve.outcome import Outcome, Solution, difference


@dataclass
class Account:
    """What a soft statement earns. `given_up` has its instances that earn less than they could, worst first."""

    statement: Statement
    earned: float
    possible: float
    lost: float
    rows: Ints = field(repr=False)
    losses: Floats = field(repr=False)

    @property
    def given_up(self) -> Iterator[tuple[Instance, float]]:
        return (
            (Instance(self.statement, row), loss)
            for row, loss in zip(self.rows.tolist(), self.losses.tolist(), strict=True)
        )


@dataclass
class Force:
    """What one statement does to a hypothesis while every other stays as it is.

    `amount` is the goodness with it true, less that with it false. For a hard statement it is infinite if the
    hypothesis cannot change. It is 0 if the statement mentions the hypothesis to no effect at present.
    """

    statement: Statement
    amount: float
    instances: list[Instance]


@dataclass
class Reason:
    """`otherwise` is the search with the hypothesis forced the other way, which changed those in `changes`."""

    hypothesis: str
    value: bool
    forces: list[Force]
    otherwise: Outcome
    cost: float | None = None
    changes: Bools | None = field(default=None, repr=False)

    def pushing(self, sign: int) -> list[Force]:
        """The forces for the hypothesis (1), against it (-1), or with no effect (0)."""
        return [force for force in self.forces if np.sign(force.amount) == sign]


def accounts(solution: Solution) -> list[Account]:
    found = []
    for statement, body, amounts in _measures(solution.network, solution.network.statements, solution.state[None]):
        if body.weights is not None:
            measures, ideals, weights = amounts[:, 0].astype(np.float64), ideal_measure(body), statement.weights
            losses = _times(weights, ideals - measures)
            rows = np.flatnonzero(losses.floats > 0)
            rows = rows[np.argsort(-losses.floats[rows], kind="stable")]
            earned, possible = (_total(_times(weights, each)) for each in (measures, ideals))
            found.append(Account(statement, earned, possible, _total(losses), rows, losses.floats[rows]))
    return found


def reason(answer: Solution, alternative: Alternative) -> Reason:
    network, state, (unit, search) = answer.network, answer.state, alternative
    found = Reason(network.names[unit], bool(state[unit]), _forces(network, state, unit), search)
    if not search.conflict and (other := search.solutions[0]).valid:
        found.cost, found.changes = difference(answer, other), other.state != state
    return found


def _times(weights: Numbers, measures: Floats) -> Numbers:
    return calculate("*", weights, Numbers(measures), FEW)


def _total(terms: Numbers) -> float:
    return plain(totals(terms, np.array([0, len(terms)]), FEW).fraction(0))


def _measures(network: Network, statements: list[Statement], states: Bools) -> Iterator[tuple[Statement, Body, Array]]:
    truth = values_in(network, states)
    return ((s, s.body, measure(s.body, truth)) for s in statements if s.instances)


def _forces(network: Network, state: Bools, unit: int) -> list[Force]:
    pair = np.array([state, state])
    pair[:, unit] = False, True
    forces = []
    for statement, body, amounts in _measures(network, network.statements_about(unit), pair):
        change = amounts[:, 1].astype(np.float64) - amounts[:, 0]
        changes = Numbers(-change) if body.weights is None else _times(statement.weights, change)
        change = changes.floats
        for rows in filter(len, (np.flatnonzero(change > 0), np.flatnonzero(change < 0))):
            amount = _total(changes[rows]) * (np.inf if statement.hard else 1)
            rows = rows[np.argsort(-np.abs(change[rows]), kind="stable")]
            forces.append(Force(statement, amount, [Instance(statement, row) for row in rows.tolist()]))
        if not change.any() and any((items.literals >> 1 == unit).any() for items in items_in(body)):
            forces.append(Force(statement, 0, []))
    return forces
