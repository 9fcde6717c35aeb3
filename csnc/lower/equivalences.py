"""Reads `require h <-> FORMULA` as a definition of h, so that the annealer computes h and does not search it.

In a flat form with a circuit, such a rule is a clamp on a parity whose first item is h.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from csnc.base.arrays import Bools, Ints
from csnc.language.literals import Gate, Items
from csnc.language.variables import Definitions
from csnc.lower.flat import Flat
from csnc.lower.flatten import flatten
from csnc.model.network import Network
from csnc.model.statements import Formula


def computed_form(network: Network) -> Flat | None:
    """A flat form with a circuit, if an equivalence would then define some hypothesis."""
    if not any(isinstance(batch.body, Formula) and _may_define(batch.body.gate) for batch in network.hard):
        return None
    flat = flatten(network, computes=True)
    if flat.circuit is None:
        return None
    is_defining = any(block.outputs.min(initial=flat.size) < network.hypotheses for block in with_equivalences(flat))
    return flat if is_defining else None


def _may_define(gate: Gate) -> bool:
    if gate.operator == "and":
        return any(map(_may_define, gate.gates))
    return gate.operator != "or" and bool((gate.items.lengths > (0 if gate.gates else 2)).any())


def with_equivalences(flat: Flat) -> list[Definitions]:
    """The circuit's definitions and those of hypotheses, in no order but with no cycle.

    A parity that has become a definition always holds, so it is left as a constant.
    """
    assert flat.circuit is not None
    others = [block for block in flat.circuit.definitions if block.operation != "parity"]
    blocks = [block for block in flat.circuit.definitions if block.operation == "parity"]
    if not blocks:
        return others
    parities, clamps, units = Definitions.chain(blocks), flat.rules.clamps, flat.circuit.units
    required = np.full(flat.size, -1)
    required[clamps >> 1] = ~clamps & 1
    items = parities.items
    rows = np.flatnonzero((required[parities.outputs] >= 0) & (items.lengths > 1))
    heads, seconds = (items.literals[items.starts[rows] + place] >> 1 for place in (0, 1))
    is_definition = (heads < units) & ((items.lengths[rows] > 2) | (seconds >= units))
    rows, heads = rows[is_definition], heads[is_definition]
    rows = rows[np.bincount(heads)[heads] == 1]
    solved = _solved_for_first(parities.select(rows), required[parities.outputs[rows]])
    is_acyclic = ~_in_cycles([*flat.circuit.definitions, solved], flat.size)[solved.outputs]
    rows, solved = rows[is_acyclic], solved.select(np.flatnonzero(is_acyclic))
    outputs, nothing = parities.outputs[rows], Items(np.zeros(len(rows) + 1, np.int64), np.zeros(0, np.int32))
    constants = Definitions("parity", outputs, nothing, np.zeros(0, np.int64), required[outputs])
    return [*others, parities.select(np.setdiff1d(np.arange(len(parities)), rows)), constants, solved]


def _solved_for_first(parities: Definitions, values: Ints) -> Definitions:
    """Each first item's variable, from the other items and the value that the parity must have."""
    items, firsts = parities.items, parities.items.starts[:-1]
    heads = items.literals[firsts]
    rest = Items(items.starts - np.arange(len(items) + 1), np.delete(items.literals, firsts))
    constants = (parities.constants + values + heads) & 1
    return replace(
        parities, outputs=heads >> 1, items=rest, factors=np.delete(parities.factors, firsts), constants=constants
    )


def _in_cycles(blocks: list[Definitions], size: int) -> Bools:
    sources = np.concatenate([block.items.literals >> 1 for block in blocks])
    targets = np.concatenate([block.outputs[block.items.owners] for block in blocks])
    graph = csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(size, size))
    pieces = connected_components(graph, connection="strong")[1]
    in_cycles: Bools = np.bincount(pieces)[pieces] > 1
    in_cycles[sources[sources == targets]] = True
    return in_cycles
