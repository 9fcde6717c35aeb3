"""The sketch of a huge problem: its families beside its statements. When there are many, like ones are merged."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from textwrap import wrap

import networkx as nx
import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import and_more, plural
from csnc.language.scope import Computed, Family
from csnc.model.network import Network
from csnc.model.statements import Pairs
from csnc.views.figures.sketch import EVERY_ROW, Link, Sketch, SketchNode
from csnc.views.figures.style import shorten
from csnc.views.text.terms import describe_sizes

MOST_FAMILIES = 12  # Boxes that fit in one column of a page.
MOST_STATEMENTS = 16  # Likewise, in the other column.


def overview(network: Network, focus: Collection[str] = ()) -> Sketch:
    """With the names of some families as a `focus`, just what they depend on and the statements that depend on them."""
    every, shown = [*network.hypothesis_families, *network.computed], list(range(len(network.statements)))
    if focus:
        users = set(focus).union(*(nx.descendants(network.graph, name) for name in focus))
        needed = users.union(*(nx.ancestors(network.graph, user) for user in users))
        every, shown = [each for each in every if each.name in needed], [each for each in shown if each in users]
    listed = every if len(every) <= MOST_FAMILIES else [family for family in every if family.axes][: MOST_FAMILIES - 1]
    places = {family.name: place for place, family in enumerate(listed)}
    others = [family for family in every if family.name not in places]
    nodes = [_families([family]) for family in listed] + ([_families(others)] if others else [])
    drawn = Sketch(f"{describe_sizes(network)}, by family and statement", nodes)
    families = list(range(len(nodes)))
    defined = [place for place, family in enumerate(listed) if isinstance(family, Computed) and not family.bits]
    for place in defined:
        sources = {places.get(name, len(listed)) for name in network.families_in(listed[place].name)}
        drawn.links += [Link((source, place), "member", is_one_way=True) for source in sorted(sources)]
    for place, family in enumerate(listed):
        nodes[place].focus = family.name in focus

    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    few = len(shown) <= MOST_STATEMENTS
    touched = {each: {places.get(name, len(listed)) for name in network.families_in(each)} for each in shown}
    for position in shown:
        statement = network.statements[position]
        key = position if few else (statement.keyword, statement.hard, frozenset(touched[position]))
        alike[key if key in alike or len(alike) < MOST_STATEMENTS else None].append(position)
    for positions in alike.values():
        keywords = {network.statements[position].keyword for position in positions}
        for place in families:
            if origins := {position for position in positions if place in touched[position]}:
                link = Link((place, len(nodes)), "member", origins=origins)
                link.kind = "support" if keywords == {"support"} else "inhibit" if keywords == {"inhibit"} else "member"
                sends, receives = _one_way_roles(network, positions, nodes[place].units)
                if sends != receives:
                    link.ends, link.is_one_way = (place, len(nodes)) if sends else (len(nodes), place), True
                drawn.links.append(link)
                nodes[place].origins |= origins
        nodes.append(_statements(network, positions))
    # Definitions share the families' column. In one of their own, they would hide the links that pass them.
    drawn.columns = [[[node] for node in column] for column in (families, range(len(families), len(nodes))) if column]
    return drawn


def _one_way_roles(network: Network, positions: list[int], units: Ints) -> tuple[bool, bool]:
    """Whether any of the units sends in these statements, and whether any receives. Neither, unless all are one-way."""
    sends = receives = False
    for body in (network.statements[position].body for position in positions):
        if not (isinstance(body, Pairs) and body.is_one_way and body.partners):
            return False, False
        sends |= bool(np.isin(body.items.literals >> 1, units).any())
        receives |= bool(np.isin(body.partners.literals >> 1, units).any())
    return sends, receives


def _families(families: Sequence[Family]) -> SketchNode:
    first, plain = families[0], [family for family in families if not isinstance(family, Computed)]
    name = f"{first.name}[{', '.join(shorten(axis.name, 30) for axis in first.axes)}]" if first.axes else first.name
    name = " ".join([name, *and_more(len(families) - 1, lead="")])
    if not plain:
        noun = (
            "value" if len(families) > 1 else "integer" if isinstance(first, Computed) and first.bits else "definition"
        )
        count = plural(sum(family.size for family in families), noun)
        return SketchNode(f"{name}\n{count}", "values", first.name if len(families) == 1 else "")
    units = np.concatenate([np.arange(family.first, family.units.stop) for family in plain])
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
