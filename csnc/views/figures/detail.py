"""The sketch whose nodes are units, or groups of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from textwrap import wrap

import numpy as np
from scipy.sparse import csr_array

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import plural
from csnc.model.evaluate import Instance
from csnc.model.statements import Count, Statement
from csnc.views.figures.outlines import encloses_others
from csnc.views.figures.pooled import PooledNetwork, mentions
from csnc.views.figures.sketch import Band, Link, LinkKind, Part, Sketch, SketchNode
from csnc.views.figures.style import brief, colour_in, shorten
from csnc.views.text.ground import describe_bound
from csnc.views.text.result import describe_bindings

LONGEST_LINE = 24  # Characters of a node's name, past which it is wrapped.
MOST_SAID = 28  # Characters of a rule, or of its loop's values, in a box among the nodes.


def _rule_label(statement: Statement, rows: list[int]) -> str:
    """A count's bound or else the rule's own words, which instances these are, and the line."""
    body, place = statement.body, statement.location.place
    if isinstance(body, Count) and statement.keyword != "require":
        bounds = list(dict.fromkeys(describe_bound(body, row) for row in rows))
        said = [shorten(", ".join([bounds[0], *(bound.split()[-1] for bound in bounds[1:])]), MOST_SAID)]
    else:
        said = wrap(statement.location.text[:200], MOST_SAID, max_lines=3, placeholder=" \u2026")
    which = plural(len(rows), "instance") if len(rows) > 1 else describe_bindings(Instance(statement, rows[0]))
    return "\n".join(filter(None, [*said, shorten(which, MOST_SAID), place]))


class Detail:
    """`owner` gives each unit's node, or -1 if it is left out. With `focus`, only its wider rules are drawn."""

    def __init__(self, pooled: PooledNetwork, owner: Ints, focus: Ints | None = None) -> None:
        self.pooled, self.network, self.flat, self.owner, self.focus = pooled, pooled.network, pooled.flat, owner, focus
        self.indices: list[list[str]] = []
        nodes = [self._node(np.flatnonzero(owner == node)) for node in range(owner.max(initial=-1) + 1)]
        groups = sum(node.kind == "group" for node in nodes)
        caption = plural(self.network.size, "hypothesis", "hypotheses")
        self.drawn = Sketch(f"{caption} in {plural(groups, 'group')}" if groups else caption, nodes)
        self._add_weights()
        self._add_rules()
        self._add_pools()
        if focus is None:
            self._place()
        self._untangle_bands()
        if groups:
            self._drop_idle_spokes()

    def traced(self) -> Sketch:
        """The sketch, with the statements behind each unit and weight. That is worth finding only once it is chosen."""
        table = mentions(self.network)
        for node in self.drawn.nodes:
            node.origins |= set(table[node.units].indices.tolist())
        weighted = [link for link in self.drawn.links if link.weight]
        ends = np.array([link.ends for link in weighted], np.int64)
        for link, origins in zip(weighted, self.pooled.weighing(self.owner, ends), strict=True):
            link.origins = origins.union(*(self.drawn.nodes[e].origins for e in link.ends if not self.indices[e]))
        return self.drawn

    def _node(self, units: Ints) -> SketchNode:
        if units[0] >= self.network.size:
            self.indices.append([])
            return SketchNode("", "helper", origins={int(self.flat.helpers[units[0] - self.network.size])})
        names, family = [self.pooled.words_of(unit) for unit in units], self.pooled.network.family_of(units[0])
        shared = [len(set(column)) == 1 for column in zip(*names, strict=False)]
        self.indices.append([part for part, same in zip(names[0], shared, strict=False) if same] or [""])
        words, biases = self.indices[-1][1:], self.pooled.biases[units]
        label = ("," if all(map(str.isdecimal, words)) else " ").join(words)
        if len(label) > LONGEST_LINE and self.focus is None:  # Cutting it short would lose the indices that differ.
            parts = (wrap(each, LONGEST_LINE, max_lines=2, placeholder="\u2026") for each in words)
            label = "\n".join(line for lines in parts for line in lines)
        node = SketchNode(label or family.name, "unit", family.name if family.axes else "", units)
        # Biases that differ in sign within a group favour some choice, and are neither for nor against the group.
        is_mixed = biases.min() < 0 < biases.max()
        node.bias, node.colour = (
            0.0 if is_mixed else float(biases[np.abs(biases).argmax()]),
            colour_in(self.indices[-1]),
        )
        if len(units) > 1:
            node.kind = "group"
            node.choices = [" ".join(p for i, p in enumerate(n) if i >= len(shared) or not shared[i]) for n in names]
            node.label = node.label if shared[0] else " / ".join(node.choices)
        elif self.focus is not None:
            node.label, node.focus = self.network.names[units[0]], units[0] in self.focus
        return node

    def _add_weights(self) -> None:
        ties = self.pooled.ties
        self._add_links(self.flat.weights, "support", "inhibit")
        self._add_links(ties.parities, "agree", "differ")
        self._add_links(ties.formulas, "prefers", "prefers")
        self._add_links(ties.one_way, "support", "inhibit", is_one_way=True)

    def _add_links(self, matrix: csr_array, up: LinkKind, down: LinkKind, *, is_one_way: bool = False) -> None:
        """Between two groups, the strongest weight of each sign stands for the rest."""
        entries = matrix.tocoo()
        first, second = self.owner[entries.row], self.owner[entries.col]
        is_wanted = (first != second) | (entries.row == entries.col) if is_one_way else first < second
        kept = (first >= 0) & (second >= 0) & is_wanted
        strongest: defaultdict[tuple[int, int, bool], float] = defaultdict(float)
        for a, b, weight in zip(*(column[kept].tolist() for column in (first, second, entries.data)), strict=True):
            strongest[a, b, weight > 0] = max(strongest[a, b, weight > 0], abs(weight))
        for (a, b, is_up), weight in strongest.items():
            self.drawn.links.append(Link((a, b), up if is_up else down, weight, is_one_way))

    def _nodes_of(self, units: Ints) -> tuple[int, ...]:
        """The nodes that a rule or a pool joins, or none if it is not to be drawn."""
        nodes = self.owner[units]
        if self.focus is not None and (len(units) > 2 or nodes.min() < 0) and not np.isin(units, self.focus).any():
            return ()
        return tuple(sorted(set(nodes.tolist()) - {-1}))

    def _add_rules(self) -> None:
        """Rules of one kind over the same nodes are drawn once."""
        rules, drawn = self.flat.rules, self.drawn
        shapes: dict[Hashable, Part] = {}
        hard, is_shown = rules.hard, self.owner[rules.items.literals >> 1] >= 0
        exclusive = hard & rules.plain & (rules.high == 1)
        for rule in np.unique(rules.owners[is_shown]).tolist():
            units = rules.items.literals_of(rule) >> 1
            nodes, origin = self._nodes_of(units), int(rules.origins[rule])
            is_cut = bool((self.owner[units] < 0).any())
            if not nodes or (is_cut and len(units) == 2):
                continue
            is_exact = bool(exclusive[rule] and rules.low[rule])
            is_pair = len(nodes) == 2 and hard[rule] and not is_exact and not is_cut
            source = None if is_pair or exclusive[rule] else origin
            key = (nodes, bool(exclusive[rule]), is_exact, source, is_cut and rule)
            if len(nodes) == 1 and not is_cut:
                shapes[key] = drawn.nodes[nodes[0]]
                # A group that has one choice ruled out is not clamped, as it is if one is required.
                is_fixed = drawn.nodes[nodes[0]].kind != "group" or bool(rules.plain[rule] and rules.low[rule])
                drawn.nodes[nodes[0]].hard |= len(units) == 1 and bool(hard[rule]) and is_fixed
            elif key in shapes:
                pass
            elif is_pair:
                shapes[key] = link = Link((nodes[0], nodes[1]), "excludes" if exclusive[rule] else "requires")
                drawn.links.append(link)
            elif exclusive[rule]:
                shapes[key] = band = Band(nodes, "exactly one" if is_exact else "at most one")
                band.label = "" if self.focus is None else f"of {len(units):,}"
                drawn.bands.append(band)
            else:
                shapes[key] = self._add_hub("", nodes, self.network.statements[origin].hard)
            shapes[key].origins.add(origin)
            shapes[key].instances.add((origin, int(rules.rows[rule])))
        for hub in (node for node in drawn.nodes if node.kind == "rule"):
            rows = sorted(row for _, row in hub.instances)
            hub.label = _rule_label(self.network.statements[min(hub.origins)], rows)

    def _add_hub(self, label: str, nodes: tuple[int, ...], hard: bool, kind: LinkKind = "member") -> SketchNode:
        hub = SketchNode(label, "rule", hard=hard)
        self.drawn.links += [Link((node, len(self.drawn.nodes)), kind, origins=hub.origins) for node in nodes]
        self.drawn.nodes.append(hub)
        return hub

    def _add_pools(self) -> None:
        pools: dict[Hashable, Band] = {}
        for pool in self.pooled.pools:
            nodes, family = self._nodes_of(pool.units), self.pooled.network.family_of(pool.units[0])
            if len(nodes) > 1 or (nodes and self.focus is not None):
                is_family = np.array_equal(pool.units, np.arange(family.first, family.units.stop))
                name = family.name if is_family else ""
                label = name if self.focus is None else f"of {len(pool.units):,}"
                band = pools.setdefault((nodes, pool.origin), Band(nodes, "pool", label=label, origins={pool.origin}))
                band.weight = max(band.weight, pool.weight)
        self.drawn.bands += pools.values()

    def _drop_idle_spokes(self) -> None:
        """Spokes from a rule to every group would tell nothing apart, and would cross all the other links."""
        drawn = self.drawn
        count = sum(node.kind != "rule" for node in drawn.nodes)
        spokes = Counter(link.ends[1] for link in drawn.links if link.kind == "member")
        if len(drawn.links) - spokes.total() >= count / 2:
            for hub in (hub for hub, reached in spokes.items() if reached == count > 4):
                drawn.links = [link for link in drawn.links if link.ends[1] != hub]
                drawn.nodes[hub].label += f"\nover all {count}"

    def _place(self) -> None:
        """A node is at the middle of its placed units. With none placed, it may have a cell of a grid."""
        drawn, places = self.drawn, self.pooled.places
        placed = [places[node.units][~np.isnan(places[node.units, 0])] for node in drawn.nodes]
        if sum(map(bool, map(len, placed))) > 1:
            drawn.positions = np.array([some.mean(axis=0) if len(some) else (np.nan, np.nan) for some in placed])
        else:
            drawn.positions = self._cells()
            drawn.on_grid = drawn.positions is not None

    def _cells(self) -> Floats | None:
        """Rows and columns, if the nodes are one family's by two indices, and links join only neighbouring cells."""
        drawn, indices = self.drawn, self.indices
        if len(indices) < len(drawn.nodes) or {len(words) for words in indices} != {3}:
            return None
        families, rows, columns = (list(dict.fromkeys(column)) for column in zip(*indices, strict=True))
        if len(families) > 1 or min(len(rows), len(columns)) < 2 or len(rows) * len(columns) != len(indices):
            return None
        cells = np.array([(columns.index(column), -rows.index(row)) for _, row, column in indices], np.float64)
        is_local = (np.abs(np.diff(cells[drawn.ends], axis=1)) <= 1).all()
        return cells if is_local and not any(encloses_others(cells, band.nodes) for band in drawn.bands) else None

    def _untangle_bands(self) -> None:
        """A band that could not be drawn round just its own nodes becomes a hub with spokes."""
        drawn, taken = self.drawn, set[int]()
        bands, drawn.bands = sorted(drawn.bands, key=lambda band: band.kind != "exactly one"), []
        for band in bands:
            if drawn.positions is None:
                is_clear = self.focus is None and taken.isdisjoint(band.nodes)
            else:
                is_clear = not encloses_others(drawn.positions, band.nodes)
            if is_clear:
                drawn.bands.append(band)
                taken.update(band.nodes)
                continue
            is_pool, place = band.kind == "pool", self.network.statements[min(band.origins)].location.place
            words = f"pool {band.label}\ninhibit by {brief(band.weight)}" if is_pool else f"{band.kind} {band.label}"
            hub = self._add_hub(f"{words.strip()}\n{place}", band.nodes, not is_pool)
            hub.origins |= band.origins
            hub.instances = band.instances
        if drawn.positions is not None:
            spare = np.full((len(drawn.nodes) - len(drawn.positions), 2), np.nan)
            drawn.positions = np.concatenate([drawn.positions, spare])
