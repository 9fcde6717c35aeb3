"""Lists the valid states of small pieces: units that hard rules tie to each other and to no more."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from csnc.base.arrays import Bools, Ints, reduce_rows, runs
from csnc.language.literals import Items
from csnc.lower.flat import Flat
from csnc.lower.rules import Rules
from csnc.model.evaluate import truth_of
from csnc.model.network import Network

MOST_LISTED = 16  # Units in a piece whose valid states are listed.
MOST_WORK = 1e9  # Entries times states in listing them, or a few seconds.
CELLS = 1 << 21  # Entries times states held at once.
NONE = Items(np.zeros(1, np.int64), np.zeros(0, np.int32))


def circuit_links(flat: Flat, hard: Rules, is_fixed: Bools) -> csr_array | None:
    """Ties each integer, and each computed variable that a hard rule reads, to what it is computed from."""
    if (circuit := flat.circuit) is None:
        return None
    is_read = circuit.inputs_of(hard.items.literals >> 1)
    ends = [np.zeros((2, 0), np.int64)]
    for block in circuit.definitions:
        outputs, inputs = block.outputs[block.items.owners], block.items.literals >> 1
        is_tied = (is_read[outputs] | (block.operation == "integer")) & ~np.isin(inputs, np.flatnonzero(is_fixed))
        ends.append(np.array([outputs, inputs])[:, is_tied])
    rows, columns = np.hstack(ends)
    return coo_array((np.ones(len(rows)), (rows, columns)), shape=(flat.size, flat.size)).tocsr()


def most_listed(network: Network, hard: Rules) -> int:
    return int(np.clip(np.log2(MOST_WORK / (network.items + network.size + len(hard.factors) + 1)), 2, MOST_LISTED))


def rows_by(wanted: Ints, keys: Ints, entries: Ints) -> Items:
    """For each wanted key, in ascending order, the entries that have it."""
    chosen = np.flatnonzero(np.isin(keys, wanted))
    chosen = chosen[np.argsort(keys[chosen], kind="stable")]
    return Items.of_owners(np.searchsorted(wanted, keys[chosen]), entries[chosen], len(wanted))


def places_in(items: Items) -> Ints:
    return runs(np.zeros(len(items), np.int64), items.lengths)


def holding(flat: Flat, rules: Rules, states: Bools) -> Bools:
    """A row for each rule and a column for each state."""
    values = flat.circuit.values(states) if flat.circuit else truth_of(states)
    totals = reduce_rows(np.add, values[rules.items.literals] * rules.factors[:, None], rules.items.starts)
    holds: Bools = (rules.low[:, None] <= totals) & (totals <= rules.high[:, None])
    return holds


def valid_patterns(flat: Flat, hard: Rules, start: Bools, pieces: Items, rules_of: Items) -> Items:
    """Tries each pattern on all the pieces at once."""
    if not len(pieces):
        return NONE
    found, places = [], places_in(pieces)
    numbers, step = np.arange(1 << pieces.lengths.max()), max(1, CELLS // (flat.size + len(hard.factors)))
    for block in np.split(numbers, range(step, len(numbers), step)):
        states = np.tile(start, (len(block), 1))
        states[:, pieces.literals >> 1] = block[:, None] >> places & 1
        is_valid = reduce_rows(np.logical_and, holding(flat, hard, states)[rules_of.literals], rules_of.starts, True)
        owners, columns = np.nonzero(is_valid & (block < 1 << pieces.lengths[:, None]))
        found.append(np.array([owners, block[columns]]))
    owners, patterns = np.hstack(found)
    return rows_by(np.arange(len(pieces)), owners, patterns)
