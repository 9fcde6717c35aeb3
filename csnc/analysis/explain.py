"""Why this answer? Goodness by statement, the forces on a hypothesis, and the cost of having it the other way."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, starts_of
from csnc.base.diagnostics import ProblemError
from csnc.base.numbers import FEW, Numbers, calculate, plain, totals
from csnc.model.earlier import Change
from csnc.model.evaluate import Instance, computed_values, ideal_measure, measure, values_in
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.model.statements import Body, Statement, items_in
from csnc.solve.outcome import Outcome, Solution, difference

MOST_MOVES = 3  # Shown in each direction: enough to see what they have in common.
MOST_TRIED = 100  # Inputs of a definition that are changed, one at a time. Each computes every value again.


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


class Sender(NamedTuple):
    name: str
    weight: float
    sent: float


@dataclass
class Ending:
    """A unit as its settling run ended. `scaling` has the options by which the rule multiplies what it receives."""

    activation: float
    net_input: float
    is_held: bool
    scaling: dict[str, float]


@dataclass
class Force:
    """What one statement does to a hypothesis while every other stays as it is.

    `amount` is the goodness with it true, less that with it false. For a hard statement it is infinite if the
    hypothesis cannot change. It is 0 if the statement mentions the hypothesis to no effect at present.

    Under a settling rule it is the `constant`, plus each of the `senders`' weight times what that sends.
    """

    statement: Statement
    amount: float
    instances: list[Instance]
    senders: list[Sender] | None = None
    constant: float = 0


@dataclass
class Move:
    """One hypothesis turned, or one integer moved by 1, and the `value` that this gives to what is being explained.

    A force's amount is what the move gains, and minus infinity if it breaks a hard statement.
    """

    change: Change
    value: float
    forces: list[Force]


@dataclass
class Reason:
    """A hypothesis has `forces`, and an integer or a definition has the `moves` that would change it.

    If it is true or false, `otherwise` is the search with it forced the other way. That changed the units in `changes`,
    which comes to the `changed` integers and definitions.
    """

    hypothesis: str
    value: float
    forces: list[Force]
    otherwise: Outcome | None
    cost: float | None = None
    changes: Bools | None = field(default=None, repr=False)
    moves: list[Move] | None = None
    changed: list[Change] = field(default_factory=list)
    ending: Ending | None = None

    def pushing(self, sign: int) -> list[Force]:
        """The forces for the hypothesis (1), against it (-1), or with no effect (0)."""
        return [force for force in self.forces if np.sign(force.amount) == sign]


def accounts(solution: Solution) -> list[Account]:
    """Small statements are reckoned together, since exact arithmetic costs far more by the call than by the number."""
    network, size = solution.network, 0
    found: list[Account] = []
    batch: list[tuple[Statement, Floats, Floats]] = []
    for statement, body, amounts in _measures(network, network.statements, solution.state[None]):
        if body.weights is not None:
            if batch and size + len(amounts) > FEW:  # A batch is then as exact as each statement would be alone.
                found += _reckon(batch)
                batch, size = [], 0
            batch.append((statement, amounts[:, 0].astype(np.float64), ideal_measure(body)))
            size += len(amounts)
    return [*found, *_reckon(batch)] if batch else found


def _reckon(batch: list[tuple[Statement, Floats, Floats]]) -> Iterator[Account]:
    """Each statement comes with its instances' measures, and their ideal ones."""
    statements, actual, ideal = zip(*batch, strict=True)
    weights, starts = Numbers.chain([each.weights for each in statements]), starts_of(np.array(list(map(len, actual))))
    measures, ideals = np.concatenate(actual), np.concatenate(ideal)
    terms = [_times(weights, each) for each in (measures, ideals, ideals - measures)]
    sums = zip(*(_totals(each, starts) for each in terms), strict=True)
    for statement, (earned, possible, lost), (first, end) in zip(statements, sums, pairwise(starts), strict=True):
        losses = terms[2].floats[first:end]
        rows = np.flatnonzero(losses > 0)
        rows = rows[np.argsort(-losses[rows], kind="stable")]
        yield Account(statement, earned, possible, lost, rows, losses[rows])


def variable_of(network: Network, label: int) -> int | None:
    """The variable to force the other way, if this is true or false."""
    if network.hypotheses <= label < network.size:
        raise ProblemError(f"{network.names[label]} is one bit of an integer, so name the integer instead")
    if label < network.size:
        return label
    family, member = network.member_at(label)
    return None if family.literals is None else int(family.literals[member]) >> 1


def reason(answer: Solution, label: int, search: Outcome | None) -> Reason:
    network, state, name = answer.network, answer.state, answer.network.labels[label]
    if label < network.size:
        pair = np.array([state, state])
        pair[:, label] = False, True
        found = Reason(name, bool(state[label]), _forces(network, pair, label), search)
    else:
        found = Reason(name, answer.values[name], [], search, moves=_moves(answer, label))
    if search and not search.conflict and (other := search.solutions[0]).valid:
        found.cost, found.changes = difference(answer, other), other.state != state
        pairs = zip(answer.values.items(), other.values.values(), strict=True)
        found.changed = [Change(name, before, after) for (name, before), after in pairs if before != after]
    return found


def _moves(answer: Solution, label: int) -> list[Move]:
    """A few that lower it, and then a few that raise it."""
    network, (family, member) = answer.network, answer.network.member_at(label)
    now, position = answer.values[network.labels[label]], network.computed.index(family)
    lower: list[Move] = []
    higher: list[Move] = []
    for change, unit, state in islice(_neighbours(answer, inputs_of(network, label)), MOST_TRIED):
        value = next(islice(computed_values(network, state), position, None))[member]
        if value != now and len(side := lower if value < now else higher) < MOST_MOVES:
            forces = _forces(network, np.array([answer.state, state]), unit)
            side.append(Move(change, value, [force for force in forces if force.amount]))
    return lower + higher


def inputs_of(network: Network, label: int) -> Bools:
    """The units that a label depends on."""
    variables = np.array([label])
    if label >= network.size:
        family, member = network.member_at(label)
        if family.quantity is not None:
            variables = family.quantity.first[(family.quantity.owners == member) & family.quantity.is_variable] >> 1
        elif family.literals is not None:
            variables = family.literals[[member]] >> 1
    if network.circuit is None:
        return np.isin(np.arange(network.size), variables)
    return network.circuit.inputs_of(variables)[: network.size]


def _neighbours(answer: Solution, inputs: Bools) -> Iterator[tuple[Change, int, Bools]]:
    """Each smallest change to one of these units' owners, with that unit and the state that it gives."""
    network, state, integers = answer.network, answer.state, Integers(answer.network)
    amounts = integers.amounts(state[None])[0].tolist()
    for integer in np.unique(integers.bits.owners[inputs[integers.bits.literals >> 1]]).tolist():
        for value in (amounts[integer] - 1, amounts[integer] + 1):
            if integers.low[integer] <= value <= integers.high[integer]:
                change = Change(integers.names[integer], amounts[integer], value)
                yield change, int(integers.units_of(integer)[0]), integers.moved(state, integer, value)
    units = np.flatnonzero(inputs[: network.hypotheses])
    for unit in units[np.argsort(~state[units], kind="stable")].tolist():  # The true ones are few, and say most.
        change = Change(network.names[unit], bool(state[unit]), not state[unit])
        yield change, unit, state ^ (np.arange(network.size) == unit)


def _times(weights: Numbers, measures: Floats) -> Numbers:
    return calculate("*", weights, Numbers(measures), FEW)


def _total(terms: Numbers) -> float:
    return _totals(terms, np.array([0, len(terms)]))[0]


def _totals(terms: Numbers, starts: Ints) -> list[float]:
    tops, bottoms = totals(terms, starts, FEW).ratios().spread()
    return [plain(Fraction(top, bottom)) for top, bottom in zip(tops.tolist(), bottoms.tolist(), strict=True)]


def _measures(network: Network, statements: list[Statement], states: Bools) -> Iterator[tuple[Statement, Body, Array]]:
    truth = values_in(network, states)
    return ((s, s.body, measure(s.body, truth)) for s in statements if s.instances)


def _forces(network: Network, pair: Bools, unit: int) -> list[Force]:
    """What each statement gains from the first state to the second, which differ only in the unit or its integer."""
    forces = []
    for statement, body, amounts in _measures(network, network.statements_about(unit), pair):
        change = amounts[:, 1].astype(np.float64) - amounts[:, 0]
        changes = Numbers(-change) if body.weights is None else _times(statement.weights, change)
        change = changes.floats
        for rows in filter(len, (np.flatnonzero(change > 0), np.flatnonzero(change < 0))):
            amount = _total(changes[rows]) * (np.inf if statement.hard else 1)
            rows = rows[np.argsort(-np.abs(change[rows]), kind="stable")]
            forces.append(Force(statement, amount, [Instance(statement, row) for row in rows.tolist()]))
        if not change.any() and any(reads(network, items.literals >> 1, unit) for items in items_in(body)):
            forces.append(Force(statement, 0, []))
    return forces


def reads(network: Network, variables: Ints, unit: int) -> bool:
    return bool(network.circuit.inputs_of(variables)[unit] if network.circuit else (variables == unit).any())
