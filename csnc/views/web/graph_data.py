"""A scene and its overlays as plain data, in points with y downward."""

from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.model.network import Network
from csnc.solve.outcome import Solution
from csnc.views.figures.arrangement import columns_of
from csnc.views.figures.scene import BANDS, Scene
from csnc.views.figures.sketch import Overlay, Part, Sketch, SketchNode, overlay, overlay_of
from csnc.views.figures.style import BELOW, signed
from csnc.views.text.clusters import percent
from csnc.views.web.entries import MOST_ORIGINS, Entries

TO, WITH = " \u2192 ", " \u2013 "
SIGNED = ("iac", "echo")  # The rules whose activations go below 0, which then has a colour of its own.


class GraphView:
    """A sketch laid out once, with room on each node for whatever any state may write there."""

    def __init__(self, network: Network, drawn: Sketch, entries: Entries) -> None:
        self.network, self.drawn, self.entries = network, drawn, entries
        count, is_in_columns = len(drawn.nodes), bool(columns_of(drawn))
        for node in drawn.nodes:
            node.is_stacked = not is_in_columns
        below = [float(network.method.name in SIGNED)] * count
        widest = Overlay([False] * count, [0] * count, list(map(_widest, drawn.nodes)), set(), below)
        self.scene = Scene(drawn, [widest], snug=True)

    def data(self) -> dict[str, Any]:
        return _graph_data(self.scene, self.network.names) | {"caption": self.drawn.caption, "nodeOf": self._nodes()}

    def solution(self, solution: Solution) -> dict[str, Any]:
        shown = overlay_of(self.drawn, solution)
        labels = list(shown.values)
        for position, node in enumerate(self.drawn.nodes):
            if node.kind == "unit" and solution.levels is not None:
                labels[position] = signed(solution.levels[node.units[0]])
        return _overlay_data(self.scene, shown, labels)

    def family(self, shared: Bools, shares: Floats) -> dict[str, Any]:
        """`shares` says how often each unit is true."""
        shown = overlay(self.drawn, shared, shares, set())
        labels = [""] * len(self.drawn.nodes)
        for position, node in enumerate(self.drawn.nodes):
            if node.kind == "family":
                labels[position] = f"{shared[node.units].sum():,} always true"
            elif len(node.units) and (most := shares[node.units].max()):
                shown.values[position] = choice = node.choices[shares[node.units].argmax()] if node.choices else ""
                labels[position] = choice if most == 1 else f"{choice} {percent(most)}".strip()
        return _overlay_data(self.scene, shown, labels)

    def _nodes(self) -> list[int]:
        """Each entry's node, or -1 if it is not drawn."""
        nodes, network = np.full(self.network.size, -1), self.network
        for position, node in enumerate(self.drawn.nodes):
            nodes[node.units] = position
        named = {node.family: position for position, node in enumerate(self.drawn.nodes) if node.kind == "values"}
        places = [named.get(family.name, named.get("", -1)) for family in network.computed]
        values = np.repeat(np.array(places, np.int64), [family.size for family in network.computed])
        return [*nodes[: self.entries.hypotheses].tolist(), *values[: self.entries.values].tolist()]


def _widest(node: SketchNode) -> str:
    if node.kind == "group":
        return f"{max(node.choices, key=len)} 99%"
    return {"unit": "-0.00", "family": "9,999 always true", "values": "99,999 true"}.get(node.kind, "")


def _points(inches: Floats) -> Any:
    return np.round(inches * (72, -72), 1).tolist()


def _origins(part: Part) -> dict[str, Any]:
    return {"origins": sorted(part.origins)[:MOST_ORIGINS], "more": max(0, len(part.origins) - MOST_ORIGINS)}


def _graph_data(scene: Scene, names: list[str]) -> dict[str, Any]:
    drawn, (low, high) = scene.drawn, scene.bounds
    titles = [names[n.units[0]] if n.kind == "unit" else n.label.replace("\n", ", ") or "helper" for n in drawn.nodes]
    nodes = [
        _origins(node)
        | {"title": titles[i], "facts": f"bias {node.bias:g}" if node.bias else "", "text": scene.text(node, "")}
        | {"at": _points(scene.points[i]), "size": np.abs(_points(scene.sizes[i])).tolist(), "font": scene.font(node)}
        | {"rounding": 72 * scene.rounding(i), "pen": scene.border(node), "fill": scene.fill(node, "")}
        | {"bias": scene.bias_mark(node), "kind": node.kind, "isFocus": bool(node.focus)}
        for i, node in enumerate(drawn.nodes)
    ]
    links = [
        _origins(link)
        | {"title": (TO if link.is_one_way else WITH).join(titles[end] for end in link.ends)}
        | {"points": _points(route), "pen": scene.pen(link)}
        | {"facts": f"{link.kind} by {link.weight:g}" if link.weight else link.kind}
        | {"head": _points(scene.arrowhead(i)) if link.is_one_way else None}
        for i, (link, route) in enumerate(zip(drawn.links, scene.routes, strict=True))
    ]
    bands = [
        _origins(band)
        | {"title": BANDS[band.kind][1], "facts": ", ".join(titles[node] for node in band.nodes), "label": band.label}
        | {"points": _points(scene.outlines[i]), "pen": BANDS[band.kind][0], "at": _points(scene.caption_point(i))}
        for i, band in enumerate(drawn.bands)
    ]
    box = [*_points(np.array([low[0], high[1]])), *(72 * (high - low)).tolist()]
    return {"box": box, "nodes": nodes, "links": links, "bands": bands, "legend": list(scene.legend())}


def _overlay_data(scene: Scene, shown: Overlay, labels: list[str]) -> dict[str, Any]:
    """`broken` counts through the nodes, then the links, then the bands."""
    drawn = scene.drawn
    return {
        "on": list(map(int, shown.on)),
        "levels": np.round(np.maximum(shown.levels, shown.below), 2).tolist(),
        "texts": [label and scene.text(node, label) for node, label in zip(drawn.nodes, labels, strict=True)],
        "fills": [
            BELOW if depth else scene.fill(node, value)
            for node, value, depth in zip(drawn.nodes, shown.values, shown.below, strict=True)
        ],
        "idle": [i for i, link in enumerate(drawn.links) if scene.is_idle(link, shown)],
        "broken": [i for i, part in enumerate(drawn.parts) if part in shown.broken],
    }
