"""The strip view: the network at a few cycles of one run, side by side."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from numbers import Integral

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from csnc.base.arrays import Floats
from csnc.base.diagnostics import ProblemError
from csnc.model.network import Network
from csnc.solve.outcome import Solution, solution_of
from csnc.solve.settle.trace import Trace
from csnc.views.figures import matrices
from csnc.views.figures.activations import is_binary
from csnc.views.figures.canvas import add_sheet, legend_shape, new_page, notice, write, zoom_for
from csnc.views.figures.graded import is_shaded
from csnc.views.figures.graph import add_keys, paint_scene
from csnc.views.figures.panels import Panel
from csnc.views.figures.scene import Key, Scene
from csnc.views.figures.sketch import Overlay, Sketch, overlay_of
from csnc.views.figures.solution import state_panel
from csnc.views.figures.style import ALARM, INK
from csnc.views.figures.trace import describe_run

USUAL_FRAMES, MOST_FRAMES = 4, 12
MOST_NUMBERED = 12  # Units. With more, a number on each would make the frames too wide for a slide.
MOST_DRAWN = 100  # Nodes. With more, each would be a speck, and the families' own shapes say more.
SLIDE_SHAPE, GAP = 16 / 9, 0.4  # The gap is in inches.


def checked_cycles(cycles: Iterable[int]) -> list[int]:
    is_list = isinstance(cycles, Iterable) and not isinstance(cycles, str)
    chosen = list(islice(cycles, MOST_FRAMES + 1)) if is_list else []
    if not 0 < len(chosen) <= MOST_FRAMES or not all(isinstance(each, Integral) and each >= 0 for each in chosen):
        raise ProblemError(f"a strip takes from 1 to {MOST_FRAMES} cycles, each a whole number from 0")
    return list(map(int, chosen))


def telling_cycles(activations: Floats) -> list[int]:
    """The first and the last, and others that divide all the change between them evenly."""
    change = np.concatenate([[0], np.abs(np.diff(activations, axis=0)).sum(axis=1).cumsum()])
    between = np.searchsorted(change, np.linspace(0, change[-1], USUAL_FRAMES)[1:-1])
    return sorted({0, *between.tolist(), len(change) - 1})


def draw_strip(
    network: Network, drawn: Sketch, trace: Trace, method: str, true_above: float, cycles: list[int] | None
) -> Figure:
    last = len(trace.activations) - 1
    cycles, caption = cycles or telling_cycles(trace.activations), describe_run(network, trace, method)
    if max(cycles) > last:
        raise ProblemError(f"there is no cycle {max(cycles):,}: the run ended at cycle {last:,}")
    if not network.size:
        return notice(network, caption, "There are no hypotheses.")
    levels = trace.activations[cycles]
    is_graded = not is_binary(levels)
    states = [replace(solution_of(network, own > true_above), levels=own) for own in levels]
    if any(node.kind in ("unit", "group") for node in drawn.nodes) and _suits_frames(drawn):
        frames, keys = _graphs(drawn, states, is_graded)
        scale = None
        caption += "; the deeper a fill, the more active" if is_graded else ""
    else:
        numbered = is_graded and network.size <= MOST_NUMBERED
        frames, keys = [state_panel(state, numbered=numbered, is_final=False)[0] for state in states], []
        scale = matrices.activation_key(levels.min()) if is_graded and any(map(is_shaded, network.families)) else None

    wide, tall = max(2.2, *(frame.width for frame in frames)) + GAP, max(frame.height for frame in frames)
    across = min(
        range(1, len(frames) + 1), key=lambda n: max(n * wide / SLIDE_SHAPE, -(-len(frames) // n) * (tall + 1))
    )
    rows, width = -(-len(frames) // across), max(6.5, across * wide + GAP)
    zoom = zoom_for(width)
    head = 0.45 * zoom
    footer = scale.height + 0.1 if scale else legend_shape([key.label for key in keys], width)[1]
    height = rows * (head + tall + 0.2) + footer
    figure = new_page(network, caption, width, height)
    axes = add_sheet(figure, (across * wide - width) / 2, -height)
    for position, (cycle, state, frame) in enumerate(zip(cycles, states, frames, strict=True)):
        x, y = (position % across + 0.5) * wide, -(position // across) * (head + tall + 0.2)
        heading = f"cycle {cycle:,}" + (f": {state.faults:,} broken" if state.faults else "")
        write(axes, x, y - head / 2, heading, 13 * zoom, weight="bold", color=INK if state.valid else ALARM)
        frame.paint(axes, x - frame.width / 2, y - head)
    if scale:
        scale.paint(axes, (across * wide - scale.width) / 2, footer - height)
    add_keys(figure, keys)
    return figure


def _suits_frames(drawn: Sketch) -> bool:
    """A board reads better as pixels than as nodes."""
    return len(drawn.nodes) <= MOST_DRAWN and not drawn.on_grid


def _graphs(drawn: Sketch, states: list[Solution], is_graded: bool) -> tuple[list[Panel], list[Key]]:
    """Every frame has the same layout."""
    overlays = [overlay_of(drawn, state) for state in states]
    if not is_graded or len(drawn.nodes) > MOST_NUMBERED:
        for shown in overlays:
            shown.values = ["" if n.kind == "unit" else v for n, v in zip(drawn.nodes, shown.values, strict=True)]
    scene = Scene(drawn, overlays, compact=True)
    low, high = scene.bounds

    def frame(shown: Overlay) -> Panel:
        def paint(axes: Axes, x: float, y: float) -> None:
            paint_scene(axes, scene.moved(np.array([x - low[0], y - high[1]])), shown)

        return Panel(high[0] - low[0], high[1] - low[1], paint)

    return list(map(frame, overlays)), list(scene.legend())
