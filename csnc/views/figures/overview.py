"""The sketch of a huge problem: its families beside its statements. When there are many, like ones are merged."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from textwrap import wrap

import numpy as np

from csnc.base.diagnostics import and_more, plural
from csnc.language.scope import Family
from csnc.model.network import Network
from csnc.views.figures.sketch import EVERY_ROW, Link, Sketch, SketchNode

MOST_FAMILIES = 12  # Boxes that fit in one column of a page.
MOST_STATEMENTS = 16  # Likewise, in the other column.


def overview(network: Network) -> Sketch:
    listed = network.families
    if len(listed) > MOST_FAMILIES:
        listed = [family for family in listed if family.axes][: MOST_FAMILIES - 1]
    places = {family.name: place for place, family in enumerate(listed)}
    others = [family for family in network.families if family.name not in places]
    nodes = [_families([family]) for family in listed] + ([_families(others)] if others else [])
    drawn = Sketch(f"{plural(network.size, 'hypothesis', 'hypotheses')}, by family and statement", nodes)
    families = list(range(len(nodes)))

    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    few = len(network.statements) <= MOST_STATEMENTS
    touched = [
        {places.get(name, len(listed)) for name in network.families_in(position)}
        for position in range(len(network.statements))
    ]
    for position, statement in enumerate(network.statements):
        key = position if few else (statement.keyword, statement.hard, frozenset(touched[position]))
        alike[key if key in alike or len(alike) < MOST_STATEMENTS else None].append(position)
    for positions in alike.values():
        keywords = {network.statements[position].keyword for position in positions}
        for place in families:
            if origins := {position for position in positions if place in touched[position]}:
                link = Link((place, len(nodes)), "member", origins=origins)
                link.kind = "support" if keywords == {"support"} else "inhibit" if keywords == {"inhibit"} else "member"
                drawn.links.append(link)
                nodes[place].origins |= origins
        nodes.append(_statements(network, positions))
    drawn.columns = [[[node] for node in column] for column in (families, range(len(families), len(nodes))) if column]
    return drawn


def _families(families: Sequence[Family]) -> SketchNode:
    first, units = families[0], np.concatenate([np.arange(f.first, f.first + f.size) for f in families])
    name = f"{first.name}[{', '.join(axis.name for axis in first.axes)}]" if first.axes else first.name
    name = " ".join([name, *and_more(len(families) - 1, lead="")])
    return SketchNode(f"{name}\n{plural(len(units), 'hypothesis', 'hypotheses')}", "family", first.name, units)


def _statements(network: Network, positions: list[int]) -> SketchNode:
    group = [network.statements[position] for position in positions]
    if len(group) == 1:
        lines = wrap(group[0].location.text[:200], 52, max_lines=2, placeholder=" \u2026")
        place = group[0].location.place
    else:
        lines = [", ".join(dict.fromkeys(statement.keyword for statement in group))]
        place = f"{len(group):,} statements"
    lines.append(f"{place}: {plural(sum(statement.instances for statement in group), 'instance')}")
    instances, hard = {(position, EVERY_ROW) for position in positions}, all(statement.hard for statement in group)
    return SketchNode("\n".join(lines), "statement", hard=hard, origins=set(positions), instances=instances)
