"""A scene and its overlays as plain data, in points with y downward."""

from typing import Any

import numpy as np

from csnc.base.arrays import Floats
from csnc.views.figures.scene import BANDS, Scene
from csnc.views.figures.sketch import Overlay, Part

MOST_ORIGINS = 50  # Statements listed for one part, to keep the page small.


def _points(inches: Floats) -> Any:
    return np.round(inches * (72, -72), 1).tolist()


def _origins(part: Part) -> dict[str, Any]:
    return {"origins": sorted(part.origins)[:MOST_ORIGINS], "more": max(0, len(part.origins) - MOST_ORIGINS)}


def graph_data(scene: Scene, names: list[str]) -> dict[str, Any]:
    drawn, (low, high) = scene.drawn, scene.bounds
    titles = [names[n.units[0]] if n.kind == "unit" else n.label.replace("\n", ", ") or "helper" for n in drawn.nodes]
    nodes = [
        _origins(node)
        | {"title": titles[i], "facts": f"bias {node.bias:g}" if node.bias else "", "text": scene.text(node, "")}
        | {"at": _points(scene.points[i]), "size": np.abs(_points(scene.sizes[i])).tolist(), "font": scene.font(node)}
        | {"rounding": 72 * scene.rounding(i), "pen": scene.border(node), "fill": scene.fill(node, "")}
        | {"bias": scene.bias_mark(node)}
        for i, node in enumerate(drawn.nodes)
    ]
    links = [
        _origins(link)
        | {"title": " \u2013 ".join(titles[end] for end in link.ends), "points": _points(route), "pen": scene.pen(link)}
        | {"facts": f"{link.kind} by {link.weight:g}" if link.weight else link.kind}
        for link, route in zip(drawn.links, scene.routes, strict=True)
    ]
    bands = [
        _origins(band)
        | {"title": BANDS[band.kind][1], "facts": ", ".join(titles[node] for node in band.nodes), "label": band.label}
        | {"points": _points(scene.outlines[i]), "pen": BANDS[band.kind][0], "at": _points(scene.caption_point(i))}
        for i, band in enumerate(drawn.bands)
    ]
    box = [*_points(np.array([low[0], high[1]])), *(72 * (high - low)).tolist()]
    return {"box": box, "nodes": nodes, "links": links, "bands": bands, "legend": list(scene.legend())}


def overlay_data(scene: Scene, shown: Overlay) -> dict[str, Any]:
    """`broken` counts through the nodes, then the links, then the bands."""
    drawn = scene.drawn
    return {
        "on": list(map(int, shown.on)),
        "levels": np.round(shown.levels, 2).tolist(),
        "texts": [value and scene.text(node, value) for node, value in zip(drawn.nodes, shown.values, strict=True)],
        "fills": [scene.fill(node, value) for node, value in zip(drawn.nodes, shown.values, strict=True)],
        "idle": [i for i, link in enumerate(drawn.links) if scene.is_idle(link, shown)],
        "broken": [i for i, part in enumerate(drawn.parts) if part in shown.broken],
    }
