"""The graph view: paints a scene, with any solution laid over it."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch, Polygon

from csnc.model.network import Network
from csnc.solve.outcome import Solution
from csnc.views.figures.canvas import add_legend, add_sheet, legend_shape, new_page, notice, tint, write
from csnc.views.figures.scene import BANDS, BROKEN, Key, Pen, Scene
from csnc.views.figures.sketch import Overlay, Sketch, overlay_of
from csnc.views.figures.style import ALARM, BELOW, FAINT, INHIBIT, INK, MUTED, SUPPORT, shorten, verdict
from csnc.views.figures.written import NO_INPUT, lacks_input


def draw_graph(network: Network, drawn: Sketch, solution: Solution | None) -> Figure:
    caption = drawn.caption
    if solution:
        caption += f"; {NO_INPUT if lacks_input(network, solution.levels) else verdict(solution)}"
    elif network.protocol:
        caption += "; during, clamp and tune are not drawn"
    if not drawn.nodes:
        return notice(network, caption, "There are no hypotheses.")
    shown = overlay_of(drawn, solution) if solution else None
    scene = Scene(drawn, [shown] if shown else [])
    keys, (low, high) = list(scene.legend()), scene.bounds
    width = max(6.5, high[0] - low[0])
    footer = legend_shape([key.label for key in keys], width)[1]
    figure = new_page(network, caption, width, high[1] - low[1] + footer - 0.1)
    axes = add_sheet(figure, (low[0] + high[0] - width) / 2, low[1] - footer)
    paint_scene(axes, scene, shown)
    add_keys(figure, keys)
    return figure


def paint_scene(axes: Axes, scene: Scene, shown: Overlay | None) -> None:
    _paint_bands(axes, scene, shown)
    _paint_links(axes, scene, shown)
    for position in range(len(scene.drawn.nodes)):
        _paint_node(axes, scene, position, shown)


def add_keys(figure: Figure, keys: list[Key]) -> None:
    add_legend(figure, [(_handle(key), key.label) for key in keys])


def _dashes(pen: Pen) -> Any:
    return (0, pen.dashes) if pen.dashes else "solid"


def _patch_style(pen: Pen) -> dict[str, Any]:
    return {"facecolor": pen.fill, "edgecolor": pen.colour, "linewidth": pen.width, "linestyle": _dashes(pen)}


def _handle(key: Key) -> Artist:
    if key.mark == "box":
        return Patch(**_patch_style(key.pen))
    marker = {"line": "", "up": "^", "down": "v"}[key.mark]
    return Line2D([], [], color=key.pen.colour, linewidth=key.pen.width, linestyle=_dashes(key.pen), marker=marker)


def _paint_bands(axes: Axes, scene: Scene, shown: Overlay | None) -> None:
    for position, band in enumerate(scene.drawn.bands):
        is_broken = shown is not None and band in shown.broken
        pen = BROKEN._replace(fill=ALARM + "22") if is_broken else BANDS[band.kind][0]
        axes.add_patch(Polygon(scene.outlines[position], zorder=0.5 if is_broken else 0, **_patch_style(pen)))
        if band.label:
            x, y = scene.caption_point(position)
            write(axes, x, y, shorten(band.label, 24), 10, weight="bold", color=MUTED)


def _paint_links(axes: Axes, scene: Scene, shown: Overlay | None) -> None:
    strokes = []
    for position, (link, route) in enumerate(zip(scene.drawn.links, scene.routes, strict=True)):
        pen, strength = scene.pen(link), 0.8
        if shown and link in shown.broken:
            pen, strength = BROKEN, 1.0
        elif shown and scene.is_idle(link, shown):
            strength = 0.27
        strokes.append((strength, route, to_rgba(pen.colour, strength), _dashes(pen), pen.width))
        if link.is_one_way:
            axes.add_artist(
                Polygon(scene.arrowhead(position), color=tint(pen.colour, strength), lw=0, zorder=2 + strength)
            )
    if strokes:
        _, routes, colours, dashes, widths = map(list, zip(*sorted(strokes, key=lambda s: s[0]), strict=True))
        axes.add_collection(LineCollection(routes, colors=colours, linestyles=dashes, linewidths=widths), False)


def _paint_node(axes: Axes, scene: Scene, position: int, shown: Overlay | None) -> None:
    node, point, size = scene.drawn.nodes[position], scene.points[position], scene.sizes[position]
    on, level, value = (shown.on[position], shown.levels[position], shown.values[position]) if shown else (True, 1, "")
    pen = BROKEN if shown and node in shown.broken else scene.border(node)
    pen = pen._replace(colour=FAINT) if not on and pen.colour == MUTED else pen
    box = FancyBboxPatch(
        tuple(point - size / 2), size[0], size[1], f"round,pad=0,rounding_size={scene.rounding(position)}", zorder=3
    )
    below = shown.below[position] if shown else 0
    box.set(**_patch_style(pen) | {"facecolor": tint(BELOW, below) if below else tint(scene.fill(node, value), level)})
    axes.add_patch(box)
    ink = INK if on or below > 0.4 else MUTED
    write(axes, point[0], point[1], scene.text(node, value), scene.font(node), color=ink, zorder=4)
    if mark := scene.bias_mark(node):
        x, y = point + size / 2 - 0.02
        marker, colour = ("^", SUPPORT) if mark > 0 else ("v", INHIBIT)
        axes.add_line(Line2D([x], [y], marker=marker, color=colour, markersize=abs(mark), mew=0, zorder=5))
