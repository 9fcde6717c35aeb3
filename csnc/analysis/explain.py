"""Why this answer? Goodness by statement, the forces on a hypothesis, and the cost of having it the other way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.diagnostics import Location, Source
from csnc.language.frames import Frame
from csnc.language.statements import Bias, Body, Formula, Gate, Items, Statement, items_in
from csnc.language.values import Symbols
from csnc.lower.bounds import ideals, rounding_slack
from csnc.model.evaluate import Instance, measure, truth_of
from csnc.model.graph import Network
from csnc.solve.outcome import Conflict, Outcome, Solution, solution_of

Solve = Callable[[Network], Outcome]


@dataclass
class Account:
    """What a soft statement earns. `given_up` has its instances that earn less than they could, worst first."""

    statement: Statement
    earned: float
    possible: float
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
    for statement, body, amounts in _measures(solution.network, solution.state[None]):
        if body.weights is not None:
            earned, ideal = body.weights * amounts[:, 0], ideals(body)
            rows = np.flatnonzero(earned < ideal)
            rows = rows[np.argsort((earned - ideal)[rows], kind="stable")]
            found.append(
                Account(statement, float(earned.sum()) + 0.0, float(ideal.sum()), rows, (ideal - earned)[rows])
            )
    return found


def reason(solution: Solution, unit: int, solve: Solve) -> Reason:
    network, state = solution.network, solution.state
    forced = _assumed(
        network, "require", Formula(Gate("and", Items.of_columns(np.array([2 * unit + state[unit]]))), None)
    )
    otherwise = solve(forced)
    found = Reason(network.names[unit], bool(state[unit]), _forces(network, state, unit), otherwise)
    if otherwise.conflict:
        others = [i for i in otherwise.conflict.instances if i.statement is not forced.statements[-1]]
        otherwise.conflict = Conflict(others, otherwise.conflict.minimal)
    elif otherwise.solutions[0].valid:
        nearest = _nearest(solution, forced, otherwise, solve)
        otherwise.solutions = [nearest]
        cost = solution.goodness - nearest.goodness
        found.cost, found.changes = cost if abs(cost) > rounding_slack(network) else 0.0, nearest.state != state
    return found


def _measures(network: Network, states: Bools) -> Iterator[tuple[Statement, Body, Array]]:
    truth = truth_of(states)
    return ((s, s.body, measure(s.body, truth)) for s in network.statements if s.instances)


def _forces(network: Network, state: Bools, unit: int) -> list[Force]:
    pair = np.array([state, state])
    pair[:, unit] = False, True
    forces = []
    for statement, body, amounts in _measures(network, pair):
        change = amounts[:, 1].astype(np.float64) - amounts[:, 0]
        change = -change if body.weights is None else change * body.weights
        for rows in filter(len, (np.flatnonzero(change > 0), np.flatnonzero(change < 0))):
            amount = float(change[rows].sum()) * (np.inf if statement.hard else 1)
            rows = rows[np.argsort(-np.abs(change[rows]), kind="stable")]
            forces.append(Force(statement, amount, [Instance(statement, row) for row in rows.tolist()]))
        if not change.any() and any((items.literals >> 1 == unit).any() for items in items_in(body)):
            forces.append(Force(statement, 0, []))
    return forces


def _assumed(network: Network, keyword: str, body: Body) -> Network:
    """The network with one more statement, which is no line of the user's."""
    location = Location(Source("<assumption>", keyword), 0, len(keyword))
    graph = network.graph.copy()
    graph.add_node(
        len(network.statements), kind="statement", statement=Statement(keyword, location, Frame(Symbols()), body, ())
    )
    return Network(graph)


def _nearest(solution: Solution, forced: Network, otherwise: Outcome, solve: Solve) -> Solution:
    """Of the equally good states, one that changes little, so that what does change is to the point."""
    network, state, candidates = solution.network, solution.state, list(otherwise.solutions)
    if (candidates[0].state != state).sum() > 2 and not otherwise.interrupted:
        sizes = np.abs(np.concatenate([[0], *(b.body.weights for b in network.batches if b.body.weights is not None)]))
        nudge = sizes[sizes > 0].min() / (2 * network.size) if sizes.any() else 1.0
        staying = Items(np.array([0, network.size]), (2 * np.arange(network.size) + ~state).astype(np.int32))
        nudged = solve(_assumed(forced, "bias", Bias(staying, np.array([nudge]))))
        otherwise.interrupted = nudged.interrupted
        candidates += [solution_of(network, found.state) for found in nudged.solutions[:1] if found.valid]
    best = max(candidate.goodness for candidate in candidates) - rounding_slack(network)
    nearest = min((c for c in candidates if c.goodness >= best), key=lambda c: (c.state != state).sum())
    return replace(nearest, network=network)
