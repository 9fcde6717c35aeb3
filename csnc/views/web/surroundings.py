"""The sketch of one hypothesis, integer or definition with its neighbours, in any problem."""

import numpy as np

from csnc.base.arrays import Bools
from csnc.base.diagnostics import plural
from csnc.model.circuit import Circuit
from csnc.model.evaluate import Instance
from csnc.model.network import Network
from csnc.model.statements import items_in
from csnc.views.figures.levels import MOST_MEMBERS, MOST_NEIGHBOURS, neighbourhood
from csnc.views.figures.sketch import Link, Sketch, SketchNode
from csnc.views.text.result import describe_bindings

MOST_INSTANCES, MOST_OF_ONE = 12, 3  # Boxes in all, and for one statement.


def surroundings(network: Network, label: int) -> Sketch:
    """Where things are computed, units have no weights between them, so the instances that tie them are drawn."""
    if label >= network.hypotheses:
        return neighbourhood(network, np.array([label]))
    if network.circuit is None:
        return _in_columns(neighbourhood(network, np.array([label])))
    instances = _instances_reading(network, _computed_from(network.circuit, label))
    drawn = Sketch("", [_unit(network, label)])
    drawn.nodes[0].focus = True
    shown, places, everyone = instances[:MOST_INSTANCES], {label: 0}, set[int]()
    drawn.nodes += [_box(network, position, row) for position, row in shown]
    for box, (position, row) in enumerate(shown, 1):
        drawn.nodes[0].origins.add(position)
        drawn.links.append(Link((0, box), "member", origins={position}))
        read = network.circuit.inputs_of(Instance(network.statements[position], row).variables)
        members = np.flatnonzero(read[: network.hypotheses])
        members = members[members != label]
        everyone.update(members.tolist())
        nearest = members[np.argsort(np.abs(members - label), kind="stable")]
        for unit in sorted(nearest[: min(MOST_MEMBERS, MOST_NEIGHBOURS // len(shown))].tolist()):
            if unit not in places:
                places[unit] = len(drawn.nodes)
                drawn.nodes.append(_unit(network, unit))
        for unit in (unit for unit in members.tolist() if unit in places):
            drawn.links.append(Link((box, places[unit]), "member", origins={position}))
            drawn.nodes[places[unit]].origins.add(position)
    columns = [0], range(1, len(shown) + 1), range(len(shown) + 1, len(drawn.nodes))
    drawn.columns = [[[node] for node in column] for column in columns if column]
    count = plural(len(everyone), "neighbour")
    drawn.caption = f"around {network.names[label]}: {plural(len(shown), 'instance')} that read it, and "
    drawn.caption += count if len(places) - 1 == len(everyone) else f"{len(places) - 1} of their {count}"
    return drawn


def _in_columns(drawn: Sketch) -> Sketch:
    """The focus and its rules in the middle, with its partners on one side and the rules' members on the other."""
    middle = [position for position, node in enumerate(drawn.nodes) if node.focus]
    linked = {end for link in drawn.links if middle[0] in link.ends for end in link.ends}
    middle += [position for position, node in enumerate(drawn.nodes) if not len(node.units)]
    others = [position for position in range(len(drawn.nodes)) if position not in middle]
    columns = [each for each in others if each in linked], middle, [each for each in others if each not in linked]
    drawn.columns = [[[node] for node in column] for column in columns if column]
    return drawn


def _computed_from(circuit: Circuit, unit: int) -> Bools:
    """The unit, and each variable that depends on it."""
    reached: Bools = np.arange(circuit.size) == unit
    for block in circuit.definitions:
        reached[block.outputs[block.items.owners[reached[block.items.literals >> 1]]]] = True
    return reached


def _instances_reading(network: Network, reached: Bools) -> list[tuple[int, int]]:
    """A statement and a row for each, with the first few of every statement."""
    found: list[tuple[int, int]] = []
    for position, statement in enumerate(network.statements):
        rows = np.concatenate([items.owners[reached[items.literals >> 1]] for items in items_in(statement.body)])
        found += [(position, row) for row in np.unique(rows)[:MOST_OF_ONE].tolist()]
    return found


def _unit(network: Network, unit: int) -> SketchNode:
    return SketchNode(network.names[unit], "unit", network.family_of(unit).name, np.array([unit]))


def _box(network: Network, position: int, row: int) -> SketchNode:
    statement = network.statements[position]
    lines = [f"{statement.location.place}: {statement.keyword}", describe_bindings(Instance(statement, row))]
    label = "\n".join(filter(None, lines))
    return SketchNode(label, "statement", hard=statement.hard, origins={position}, instances={(position, row)})
