"""Finds moves that join every valid state to every other, or refuses the rules for which it knows none.

Every move is proposed as often as its reverse, and one that breaks a rule is refused. So chains are fair provided
that they can get everywhere. Rules that share no unit are taken apart: `peeling` shows that flips and swaps will do
for a piece, or else the piece is small, and a move jumps to any of its valid states.
"""

from typing import NamedTuple

import numpy as np

from csnc.analysis.sampling.fixing import spelling_rules, without_fixed
from csnc.analysis.sampling.listing import NoValidState
from csnc.analysis.sampling.peeling import groups_among, peel
from csnc.analysis.sampling.pieces import NONE, circuit_links, holding, most_listed, places_in, rows_by, valid_patterns
from csnc.base.arrays import Bools, Ints, reduce_rows
from csnc.base.diagnostics import ProblemError, listing
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.polarity import polarity
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules
from csnc.model.evaluate import Instance
from csnc.model.network import Network


class Moves(NamedTuple):
    """A valid `start`, and the `rules` that are left, hard and soft, once the fixed units are taken out.

    One of the `flips` may change alone. In a row of `swaps`, a true literal may trade places with a false one. A row
    of `pieces` may jump to any number in its row of `patterns`, whose bits are its units' values.
    """

    start: Bools
    rules: Rules
    flips: Ints
    swaps: Items = NONE
    pieces: Items = NONE
    patterns: Items = NONE


def fair_moves(network: Network, flat: Flat) -> Moves:
    size = network.size
    if not len(flat.hard) and flat.circuit is None:
        return Moves(np.zeros(size, bool), flat.rules, np.arange(size))
    hard, is_fixed, start = without_fixed(network, Rules.chain([flat.hard, *spelling_rules(flat)]), flat.size)
    is_computed = reduce_rows(np.maximum, hard.items.literals, hard.items.starts) >= 2 * size
    is_group = groups_among(hard, flat.size) & ~is_computed
    peeled = peel(hard.where(~is_computed), is_group[~is_computed], _wanted_by(flat, hard.where(is_computed), size))
    start = np.where(is_fixed, start, peeled.state)

    count, of_units, of_rules = hard.components(flat.size, circuit_links(flat, hard, is_fixed))
    free = np.flatnonzero(~is_fixed)
    stuck = np.unique(of_units[free[~peeled.is_set[free]]])
    is_small = np.bincount(of_units[free], minlength=count) <= most_listed(network, hard)
    if not is_small[stuck].all():
        is_blamed = is_computed.copy()
        is_blamed[~is_computed] = peeled.is_left
        raise _refusal(network, hard, is_blamed & (of_rules == stuck[~is_small[stuck]][0]), is_group)
    # An integer jumps too, since from 7 to 8 is four flips.
    listed = np.union1d(stuck, of_units[free[free >= network.hypotheses]])
    listed = listed[is_small[listed]]
    pieces = rows_by(listed, of_units[free], 2 * free)
    patterns = valid_patterns(flat, hard, start, pieces, rows_by(listed, of_rules, np.arange(len(hard))))
    if not patterns.lengths.all():
        raise NoValidState(network.name)
    start[pieces.literals >> 1] = patterns.literals[patterns.starts[pieces.owners]] >> places_in(pieces) & 1
    if not holding(flat, hard, start[None]).all():  # Any valid state would have led here by valid moves.
        raise NoValidState(network.name)

    is_bound = is_fixed.copy()
    is_bound[hard.items.where(is_group & (hard.low == hard.high)).literals >> 1] = True
    # Under a limit that is nearly always met, a swap is far likelier than one flip off and then another on.
    is_limit = ~is_computed & (hard.high < hard.totals) & (hard.items.lengths > 2)
    rules = Rules.chain([hard, flat.rules.where(~flat.rules.hard)])
    return Moves(start, rules, np.flatnonzero(~is_bound), hard.items.where(is_group | is_limit), pieces, patterns)


def _wanted_by(flat: Flat, rules: Rules, size: int) -> Bools:
    """For each literal of a unit, whether its being true can help these rules over computed variables to hold."""
    if not len(rules):
        return np.zeros(2 * size, bool)
    return np.column_stack(polarity(Flat(Quadratic(flat.size), rules, circuit=flat.circuit)))[:size].ravel()


def _refusal(network: Network, hard: Rules, is_blamed: Bools, is_group: Bools) -> ProblemError:
    """A group would be fair alone, so it is named only after the rules that it shares units with."""
    rules = np.flatnonzero(is_blamed & (hard.origins >= 0))
    rules = rules[np.lexsort([hard.rows[rules], hard.origins[rules], is_group[rules]])]
    statement, *others = (network.statements[place] for place in dict.fromkeys(hard.origins[rules].tolist()))
    is_written = statement.lines is None
    company = f", together with {listing(other.location.place for other in others)}" if others and is_written else ""
    return ProblemError(
        f"this rule cannot be sampled fairly{company}",
        statement.location if is_written else f"{network.name}:{Instance(statement, int(hard.rows[rules[0]])).line}",
        "there are too many states to list, and a chain's small moves might not reach all the valid ones",
        "make it soft, with 'prefer' or 'penalty'; the samples that still keep it are then fair ones",
    )
