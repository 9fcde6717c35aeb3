"""What a soft statement could have gained and did not.

Two friends sit together at one table at most, so their instances for the other tables are no loss. Such instances
are rivals: one wish, with each item moved within a group that has at most one true.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from csnc.analysis.explain import Account
from csnc.base.arrays import Floats, Ints
from csnc.language.values import Plain
from csnc.model.evaluate import Instance
from csnc.model.network import Network
from csnc.model.statements import Bias, Body, Count, Formula, Pairs, items_in


@dataclass
class Forgone:
    """A statement's wishes that were not met, worst first. Each has an instance in `rows`, and one of its `rivals`."""

    account: Account
    lost: float
    rows: Ints = field(repr=False)
    rivals: Ints = field(repr=False)
    losses: Floats = field(repr=False)

    def __iter__(self) -> Iterator[tuple[dict[str, Plain], float]]:
        """The loop's values that an instance shares with its rivals, and the loss."""
        for row, rival, loss in zip(self.rows.tolist(), self.rivals.tolist(), self.losses.tolist(), strict=True):
            own, other = (Instance(self.account.statement, each).as_typed for each in (row, rival))
            yield {name: value for name, value in own.items() if other[name] == value}, loss


def forgone(network: Network, accounts: list[Account]) -> list[Forgone]:
    groups = _exclusive_groups(network)
    return [_merge_rivals(account, groups) for account in accounts]


def _exclusive_groups(network: Network) -> Ints:
    """A number for each hypothesis. Of those that share one, at most one can be true."""
    groups, first = np.arange(network.hypotheses), network.hypotheses
    for body in (batch.body for batch in reversed(network.hard)):  # The first rule that is written has the last word.
        if isinstance(body, Count) and body.factors is None:
            literals, owners = body.items.literals, body.items.owners
            kept = (body.high == 1)[owners] & (literals & 1 == 0) & (literals >> 1 < network.hypotheses)
            kept &= ((body.low == 1) | (body.items.lengths > 2))[owners]  # A clash of two is no choice between them.
            groups[literals[kept] >> 1] = first + owners[kept]
            first += len(body.items)
    return groups


def _needed_units(body: Body, hypotheses: int) -> Ints | None:
    """A row for each instance, if each earns its weight just when all of some hypotheses are true."""
    blocks = items_in(body)
    widths = [block.width for block in blocks]
    is_conjunction = (
        (isinstance(body, Bias) and widths == [1])
        or (isinstance(body, Pairs) and widths in ([2], [1, 1]))
        or (isinstance(body, Formula) and body.gate.operator == "and" and len(blocks) == 1 and bool(widths[0]))
    )
    if not is_conjunction:
        return None
    literals = np.hstack([block.literals.reshape(len(block), -1) for block in blocks])
    return None if (literals & 1).any() or literals.max() >> 1 >= hypotheses else literals >> 1


def _merge_rivals(account: Account, groups: Ints) -> Forgone:
    body = account.statement.body
    as_it_is = Forgone(account, account.lost, account.rows, account.rows, account.losses)
    if body.weights is None or len(body.weights) < 2 or not len(account.rows):  # A lone instance has no rival.
        return as_it_is
    if (units := _needed_units(body, len(groups))) is None:
        return as_it_is
    losses = np.zeros(len(units))
    losses[account.rows] = account.losses
    wanted, incurred = np.flatnonzero(body.weights > 0), np.flatnonzero((body.weights < 0) & (losses > 0))
    # Instances on the very same hypotheses are earned together, so they count as one.
    ways, firsts, way_of = np.unique(np.sort(units[wanted]), axis=0, return_index=True, return_inverse=True)
    worth = np.bincount(way_of, body.weights[wanted], len(ways))
    is_earned = losses[wanted[firsts]] == 0
    wish_of = np.unique(np.sort(groups[ways]), axis=0, return_inverse=True)[1]
    if len(np.unique(wish_of)) == len(ways):  # Nothing has a rival, so the account's own exact figures stand.
        return as_it_is
    order = np.lexsort((-worth, wish_of))
    starts = np.flatnonzero(np.diff(wish_of[order], prepend=-1))
    ends = np.flatnonzero(np.diff(wish_of[order], append=-1))
    best, least = order[starts], order[ends]
    rival = np.where(worth[least] == worth[best], least, best)  # If one way is worth most, all its values matter.
    missed = worth[best] - np.bincount(wish_of, worth * is_earned, len(best))
    rows, rivals = (np.concatenate([wanted[firsts[each]], incurred]) for each in (best, rival))
    amounts = np.concatenate([missed, losses[incurred]], dtype=np.float64)
    worst = np.lexsort((rows, -amounts))[: int((amounts > 0).sum())]
    return Forgone(account, float(amounts[worst].sum()), rows[worst], rivals[worst], amounts[worst])
