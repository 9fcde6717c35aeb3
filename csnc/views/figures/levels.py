"""Chooses the graph's level: units for a small problem, groups for a medium one, else families and statements.

A problem that computes anything is drawn by family, since its units are not what its author wrote about.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import ProblemError, listing, plural
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.views.figures.arrangement import columns_of
from csnc.views.figures.detail import Detail
from csnc.views.figures.overview import overview
from csnc.views.figures.pooled import PooledNetwork
from csnc.views.figures.routes import crossings
from csnc.views.figures.scene import lay_out_nodes
from csnc.views.figures.sketch import Sketch

FEW_UNITS = 40  # These are readable one by one, so grouping them would only hide detail.
MOST_NODES, MOST_FIXED = 160, 420  # Without and with positions from `place` or a grid.
MOST_ITEMS = 200_000  # Flattening a larger problem is too slow for a picture that would be an overview anyway.
FEW_LINKS, LINKS_PER_NODE = 130, 4  # More than both make a hairball.
MOST_TANGLE, WORST_TANGLE = 2.5, 6  # Crossings on a link: past the first it is hard to follow, and then hopeless.
FEW_NODES = 12  # Even with every pair linked, so few say more than a box for their family would.
FEW_CROSSINGS = 25  # So few can be followed however few the links are.
MOST_FOCUSED, MOST_NEIGHBOURS, MOST_MEMBERS = 12, 30, 8  # Nodes with full names are wide, so few fit.


def sketch(network: Network) -> Sketch:
    if network.circuit or network.computed or network.items > MOST_ITEMS or network.size > 100 * MOST_NODES:
        return overview(network)
    pooled = PooledNetwork(network)
    size, owner = pooled.flat.size, group_units(pooled.flat)
    units = Detail(pooled, np.arange(size)) if size <= MOST_FIXED else None
    groups = Detail(pooled, owner) if owner.max(initial=-1) < min(size - 1, MOST_FIXED) else None
    places = pooled.places
    is_spread = not np.isnan(places).any() and len(np.unique(places, axis=0)) == len(places)
    units_first = size <= FEW_UNITS or is_spread or (units and units.drawn.on_grid)
    preferred = (units, groups) if units_first else (groups, units)
    for detail in preferred:
        # The step from units that form no groups is to a picture with no hypotheses at all, so it is put off longer.
        if detail and is_readable(detail.drawn, is_last_resort=groups is None):
            return detail.traced()
    return overview(network)


def is_readable(drawn: Sketch, *, is_last_resort: bool = False) -> bool:
    count, is_fixed = len(drawn.nodes), drawn.positions is not None and not np.isnan(drawn.positions).any()
    hubs = sum(node.kind == "rule" for node in drawn.nodes)
    is_excused = is_last_resort and (is_fixed or count <= FEW_NODES)
    return (
        count <= (MOST_FIXED if is_fixed else MOST_NODES)
        and len(drawn.links) <= max(FEW_LINKS, LINKS_PER_NODE * (count - 2 * hubs))
        and len(drawn.bands) <= 2 * count
        and (is_excused or tangle(drawn) <= (WORST_TANGLE if is_last_resort else MOST_TANGLE))
    )


def tangle(drawn: Sketch) -> float:
    """How many others the average link crosses. On a board or between columns, crossings are orderly."""
    if drawn.on_grid or len(drawn.links) < 2 or columns_of(drawn):
        return 0
    points = lay_out_nodes(drawn)[2]
    count = crossings(*points[drawn.ends.T])
    return 2 * count / len(drawn.links) if count > FEW_CROSSINGS else 0


def group_units(flat: Flat) -> Ints:
    """A node for each unit, shared by the units of an at-most-one group."""
    rules, owner = flat.rules, np.arange(flat.size)
    taken = np.zeros(flat.size, bool)
    groups = np.flatnonzero(rules.hard & rules.plain & (rules.high == 1) & ((rules.low == 1) | (rules.totals > 2)))
    for rule in groups[np.argsort(-rules.low[groups], kind="stable")]:
        units = rules.items.literals_of(rule) >> 1
        if len(units) > 1 and not taken[units].any() and units.max() < flat.size - len(flat.helpers):
            owner[units], taken[units] = units.min(), True
    return np.unique(owner, return_inverse=True)[1]


def neighbourhood(network: Network, focus: Ints) -> Sketch:
    """The focused hypotheses and their neighbours, and if those are few, their neighbours' partners too."""
    focus = np.unique(focus)
    if not 0 < len(focus) <= MOST_FOCUSED:
        named = plural(len(focus), "hypothesis", "hypotheses")
        raise ProblemError(f"the focus names {named}, and the limit is from 1 to {MOST_FOCUSED}")
    if network.circuit or focus[-1] >= network.size:  # Its units' neighbours would be bits and helpers.
        families = (network.family_of(each) if each < network.size else network.member_at(each)[0] for each in focus)
        names = list(dict.fromkeys(family.name for family in families))
        return replace(overview(network, names), caption=f"around {listing(names, 3)}, by family and statement")
    pooled = PooledNetwork(network)
    partners, groups = _partners(pooled, focus), list(_groups(pooled, focus))
    everyone = np.setdiff1d(np.concatenate([partners, *groups]), focus)
    # Taking turns gives every rule a few members before any has many.
    turns = zip_longest(partners[::2], partners[1::2], *(np.setdiff1d(g, focus)[:MOST_MEMBERS] for g in groups))
    near = list(islice(dict.fromkeys(unit for unit in chain(*turns) if unit is not None), MOST_NEIGHBOURS))
    shown = np.union1d(focus, np.array(near, np.int64))
    if len(further := np.union1d(shown, _partners(pooled, partners[:MOST_NEIGHBOURS]))) <= MOST_NEIGHBOURS * 2 // 3:
        shown = further
    owner = np.full(pooled.flat.size, -1)
    owner[shown] = np.arange(len(shown))
    drawn = Detail(pooled, owner, focus).traced()
    if len(drawn.links) > 2 * len(drawn.nodes):
        central = [node.focus or node.kind == "rule" for node in drawn.nodes]
        drawn.links = [link for link in drawn.links if central[link.ends[0]] or central[link.ends[1]]]
    count = plural(len(everyone), "neighbour")
    drawn.caption = f"around {listing((network.names[unit] for unit in focus), 3)}: "
    drawn.caption += count if len(near) == len(everyone) else f"{len(near)} of {count}"
    return drawn


def _partners(pooled: PooledNetwork, units: Ints) -> Ints:
    """The units paired with these by a hard rule, and then by a weight, strongest first."""
    rules, weights = pooled.flat.rules, pooled.strengths(units)
    pairs = rules.items.where(rules.items.lengths == 2).literals.reshape(-1, 2) >> 1
    strongest = weights.indices[np.argsort(-weights.data, kind="stable")]
    found = np.concatenate([pairs[:, ::-1][np.isin(pairs, units)], strongest])
    return np.array(list(dict.fromkeys(found[~np.isin(found, units)].tolist())), np.int64)


def _groups(pooled: PooledNetwork, units: Ints) -> Iterator[Ints]:
    """The members of each pool, and of each wider rule, that has any of these units."""
    rules = pooled.flat.rules
    for rule in np.unique(rules.owners[np.isin(rules.items.literals >> 1, units)]):
        if len(members := rules.items.literals_of(rule) >> 1) > 2:
            yield members
    yield from (pool.units for pool in pooled.pools if np.isin(pool.units, units).any())
