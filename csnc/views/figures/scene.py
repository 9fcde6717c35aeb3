"""A sketch with its geometry and its styles, in inches and points. The figure and the report both paint from it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Literal, NamedTuple

import numpy as np

from csnc.base.arrays import Floats
from csnc.base.diagnostics import display_width
from csnc.views.figures import routes
from csnc.views.figures.arrangement import arrange, columns_of
from csnc.views.figures.outlines import outline
from csnc.views.figures.sketch import Band, Link, Overlay, Sketch, SketchNode
from csnc.views.figures.style import (
    ABOVE,
    AGAINST,
    AGREE,
    ALARM,
    BELOW,
    DIFFER,
    FAINT,
    FILLS,
    INHIBIT,
    INK,
    MUTED,
    NAMED,
    NAMED_STRONG,
    PALE,
    PLAIN,
    PREFER,
    SUPPORT,
    brief,
    fills_for,
    shorten,
)
from csnc.views.text.layout import span

FONT = 10  # Points.
LONGEST_VALUE = 16  # Characters. A node is as wide as the longest value that it may show.


class Pen(NamedTuple):
    """`dashes` are in multiples of the width."""

    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    fill: str = "none"


class Key(NamedTuple):
    """An entry of the legend."""

    mark: Literal["line", "box", "up", "down"]
    pen: Pen
    label: str


LINKS = {
    "support": (Pen(SUPPORT, 1.8), "support"),
    "inhibit": (Pen(INHIBIT, 1.8, (3.5, 2.2)), "inhibition"),
    "agree": (Pen(AGREE, 1.8), "prefer the same, by"),
    "differ": (Pen(DIFFER, 1.8, (7, 1.6)), "prefer to differ, by"),
    "prefers": (Pen(PREFER, 1.8, (6, 1.2, 1, 1.2)), "another soft rule, by"),
    "excludes": (Pen(INK, 1.9, (1, 1)), "hard: not both"),
    "requires": (Pen(INK, 1.9, (6, 1.2, 1, 1.2)), "hard: another rule"),
    "member": (Pen(FAINT, 1.0), ""),
}
BANDS = {
    "exactly one": (Pen(MUTED, 1.3, (), "#8a929b38"), "hard: exactly one"),
    "at most one": (Pen(FAINT, 0.8, (), "#8a929b0c"), "hard: at most one"),
    "pool": (Pen(INHIBIT, 1.3, (3.5, 2.2), "#c8452c0e"), "pool: mutual inhibition"),
}
BROKEN = Pen(ALARM, 3.5)


class Scene:
    """Nodes are sized to hold whatever any of the `overlays` would write on them.

    A strip's scene is `compact`. A web page's is `snug`: laid out as closely, but in the usual colours.
    """

    def __init__(
        self, drawn: Sketch, overlays: Sequence[Overlay], *, compact: bool = False, snug: bool = False
    ) -> None:
        self.drawn, self.overlays, self.compact = drawn, overlays, compact
        self.sizes, self.columns, self.points = lay_out_nodes(drawn, overlays, compact=compact or snug)
        self.routes = list(self._routes())
        self.outlines = [self._outline(band) for band in drawn.bands]
        biases = [node.bias for node in drawn.nodes]
        # On a board, biases both ways are a picture, such as an image to clean, which triangles alone would not show.
        self._by_bias = drawn.on_grid and not overlays and min(biases) < 0 < max(biases)
        self.fills = {} if self._by_bias else self._fills()
        self._heaviest = max((link.weight for link in drawn.links), default=0)
        self._strongest = max((abs(node.bias) for node in drawn.nodes), default=0)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        corners = [self.points - self.sizes / 2, self.points + self.sizes / 2, *self.routes, *self.outlines]
        every = np.concatenate(corners) if self.drawn.nodes else np.zeros((1, 2))
        return every.min(axis=0) - 0.3, every.max(axis=0) + 0.3

    def moved(self, offset: Floats) -> "Scene":
        scene = copy(self)
        scene.points = self.points + offset
        scene.routes, scene.outlines = ([line + offset for line in lines] for lines in (self.routes, self.outlines))
        return scene

    @property
    def has_negatives(self) -> bool:
        return any(any(shown.below) for shown in self.overlays)

    @staticmethod
    def text(node: SketchNode, value: str) -> str:
        lines = [shorten(line, 24 if node.kind == "group" else 56) for line in node.label.split("\n")]
        return ("  " if node.kind == "unit" and not node.is_stacked else "\n").join(
            filter(None, ["\n".join(lines), shorten(value, LONGEST_VALUE)])
        )

    @staticmethod
    def font(node: SketchNode) -> float:
        return FONT * (0.8 if node.kind == "rule" else 1)

    def rounding(self, position: int) -> float:
        kind = self.drawn.nodes[position].kind
        return {"group": 0.08, "family": 0.08, "values": 0.08, "rule": 0.0, "statement": 0.0}.get(
            kind, min(self.sizes[position].min() / 2, 0.17)
        )

    def fill(self, node: SketchNode, value: str) -> str:
        if node.kind in ("rule", "statement"):
            return "#ffffff"
        if self._by_value(node) and (not node.colour or value.lower() in NAMED):
            return self.fills.get(value, PLAIN)
        if self._by_bias:
            return FILLS[0] if node.bias > 0 else AGAINST if node.bias < 0 else PALE
        return NAMED.get(value.lower() if node.kind == "group" else "") or self._own_fill(node)

    def _own_fill(self, node: SketchNode) -> str:
        return NAMED.get(node.colour) or self.fills.get(node.family, PLAIN)

    @staticmethod
    def border(node: SketchNode) -> Pen:
        return Pen(SUPPORT, 3.2) if node.focus else Pen(INK, 2.4) if node.hard else Pen(MUTED, 0.8)

    def bias_mark(self, node: SketchNode) -> float:
        """The size of a node's triangle in points, negative for one that points down."""
        share = node.bias / self._strongest if self._strongest else 0
        return float(np.sign(share) * (4.5 + 4.5 * abs(share))) if abs(share) > 1e-12 else 0.0

    def pen(self, link: Link) -> Pen:
        pen = LINKS[link.kind][0]
        first, second = (self.drawn.nodes[end].colour for end in link.ends)
        if link.kind == "excludes" and first == second:  # It is then easier to follow, and its dots give its kind.
            pen = pen._replace(colour=NAMED_STRONG.get(first, pen.colour))
        thinning = float(np.clip((50 / len(self.drawn.links)) ** 0.7 if link.weight else 1, 0.4, 1))
        return pen._replace(width=thinning * (0.5 + 2.1 * link.weight / self._heaviest if link.weight else pen.width))

    def is_idle(self, link: Link, shown: Overlay) -> bool:
        """Whether it earns nothing. A weight counts only between true hypotheses, so a busy picture fades the rest."""
        first, second = (shown.on[end] for end in link.ends)
        if link.kind in ("agree", "differ"):
            is_plain = all(self.drawn.nodes[end].kind == "unit" for end in link.ends)
            return is_plain and (first == second) != (link.kind == "agree")
        is_live = first if link.is_one_way else first and second
        return link.kind in ("support", "inhibit") and len(self.drawn.links) > 12 and not is_live

    def caption_point(self, position: int) -> Floats:
        points = self.outlines[position]
        return np.array([(points[:, 0].min() + points[:, 0].max()) / 2, points[:, 1].max() + 0.11])

    def _by_value(self, node: SketchNode) -> bool:
        return node.kind == "group" and bool(self.fills) and node.choices[0] in self.fills and bool(self.overlays)

    def _fills(self) -> dict[str, str]:
        """A colour for each value that groups can take, if those are few, as on a map, and else for each family."""
        nodes = self.drawn.nodes
        values = dict.fromkeys(choice for node in nodes for choice in node.choices)
        if not self.overlays or len(values) > len(FILLS):
            values = {}
        families = [node.family for node in nodes if node.family and not (values and node.choices)]
        if taken := [NAMED[node.colour] for node in nodes if node.colour]:
            # Beside nodes that have the colours that they name, a lone family's colour would seem to name one too.
            families = [node.family for node in nodes if node.family in families and not node.colour]
            families = families if len({node.family for node in nodes if len(node.units)}) > 1 else []
        elif self.compact and (len(set(families)) == 1 or {band.label for band in self.drawn.bands} >= set(families)):
            return fills_for(values) | dict.fromkeys(families, ABOVE)  # One strong colour shows small changes best.
        return fills_for([*values, *families], taken + ([NAMED["red"], NAMED["orange"]] if self.has_negatives else []))

    def _outline(self, band: Band) -> Floats:
        points, sizes = self.points[list(band.nodes)], self.sizes[list(band.nodes)]
        if self.drawn.on_grid and np.linalg.matrix_rank(points - points[0], 1e-6) < 2:
            return outline(points, 0 * sizes, 0.045)  # Rows, columns and diagonals cross, so each is a thin rod.
        return outline(points, sizes - 0.1, 0.14)

    def _routes(self) -> Iterator[Floats]:
        seen = Counter[frozenset[int]]()
        for turn, link in enumerate(self.drawn.links):
            ends = sorted(link.ends, key=lambda end: (self.points[end, 0], end) if self.columns else end)
            line = self._route(ends, seen[frozenset(ends)], turn)
            seen[frozenset(ends)] += 1
            yield line if ends[0] == link.ends[0] else line[::-1]

    def _route(self, ends: list[int], twins: int, turn: int) -> Floats:
        """`twins` earlier links join the same two nodes."""
        points, sizes = self.points[ends], self.sizes[ends]
        if ends[0] == ends[1]:
            return routes.loop(points[0], sizes[0])
        if not self.columns:
            others, boxes = (np.delete(array, ends, axis=0) for array in (self.points, self.sizes))
            return routes.route(points[0], points[1], 0.07 * ((twins + 1) // 2) * (-1) ** twins, others, boxes, turn)
        if points[0, 0] == points[1, 0]:
            return routes.bracket(*(points - sizes * (0.5, 0)))
        return np.asarray(points + sizes * [(0.5, 0), (-0.5, 0)] + (0, 0.05 * twins))

    def arrowhead(self, position: int) -> Floats:
        """The corners of a one-way link's head."""
        target = self.drawn.links[position].ends[1]
        return routes.arrowhead(self.routes[position], self.points[target], self.sizes[target])

    def legend(self) -> Iterator[Key]:
        nodes, links, bands = self.drawn.nodes, self.drawn.links, self.drawn.bands
        has_groups = any(node.kind == "group" for node in nodes)
        labels = {fill: "active" if fill == ABOVE else name for name, fill in reversed(self.fills.items())}
        for fill, name in list(reversed(labels.items()))[: len(FILLS)]:
            yield Key("box", Pen(MUTED, 0.8, (), fill), shorten(name, 22))
        for kind, (pen, label) in LINKS.items():
            if label and (weights := [link.weight for link in links if link.kind == kind]):
                label = "hard: some choices clash" if has_groups and kind == "excludes" else label
                yield Key("line", pen, label + _span(weights))
        parities = [link for link in links if link.kind in ("agree", "differ")]
        if unmet := [link for link in parities if any(self.is_idle(link, shown) for shown in self.overlays)]:
            pen = LINKS[unmet[0].kind][0]
            yield Key("line", pen._replace(colour=pen.colour + "45"), "not met")
        for kind, (pen, label) in BANDS.items():
            if weights := [band.weight for band in bands if band.kind == kind]:
                yield Key("box", pen, label + _span(weights))
        if any(self.bias_mark(node) > 0 for node in nodes):
            yield Key("up", Pen(SUPPORT, 0), "bias for")
        if any(self.bias_mark(node) < 0 for node in nodes):
            yield Key("down", Pen(INHIBIT, 0), "bias against")
        if hard := {"clamped" if len(node.units) else "hard rule" for node in nodes if node.hard}:
            yield Key("box", Pen(INK, 2.4, (), "#ffffff"), " or ".join(sorted(hard)))
        if any(not len(node.units) and not node.hard and node.kind not in ("helper", "values") for node in nodes):
            yield Key("box", Pen(MUTED, 0.8, (), "#ffffff"), "soft rule")
        if any(not all(shown.on) or nodes[0].kind == "unit" for shown in self.overlays if nodes):
            yield Key("box", Pen(FAINT, 0.8, (), "#ffffff"), "false")
        if self.has_negatives:
            yield Key("box", Pen(FAINT, 0.8, (), BELOW), "well below 0")
        if any(shown.broken for shown in self.overlays):
            yield Key("line", BROKEN, "broken")


def lay_out_nodes(
    drawn: Sketch, overlays: Sequence[Overlay] = (), *, compact: bool = False
) -> tuple[Floats, list[list[list[int]]], Floats]:
    """Their sizes, any columns that they stand in, and their centres."""
    sizes, columns = np.zeros((len(drawn.nodes), 2)), columns_of(drawn)
    for i, node in enumerate(drawn.nodes):
        values = {shown.values[i] for shown in overlays} or {""}
        sizes[i] = np.max([_size(node, Scene.text(node, value)) for value in values], axis=0)
    for nodes in ([node for block in column for node in block] for column in columns):
        sizes[nodes, 0] = sizes[nodes, 0].max()
    if drawn.on_grid:
        sizes[:] = sizes.max(axis=0)
    return sizes, columns, arrange(drawn, sizes, columns, compact=compact)


def _span(weights: list[float]) -> str:
    ends = (brief(float(f"{weight:.3g}")) for weight in (min(weights), max(weights)))
    return f" {span(ends)}" if any(weights) else ""


def text_width(text: str, size: float) -> float:
    """About how many inches a line takes."""
    return 0.0082 * size * (display_width(text) + 0.25 * sum(c.isupper() or c in "mw" for c in text))


def _size(node: SketchNode, text: str) -> tuple[float, float]:
    if node.kind == "helper":
        return 0.12, 0.12
    lines, font = text.split("\n"), Scene.font(node)
    return max(0.34, max(text_width(line, font) for line in lines) + 0.2), 0.0165 * font * len(lines) + 0.12
