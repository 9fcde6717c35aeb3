"""How a problem, a result and a set of families show themselves in Jupyter. None of these makes a run."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

from csnc.base.diagnostics import plural
from csnc.views.text.families import describe_families
from csnc.views.text.layout import page_width
from csnc.views.text.terms import describe_sizes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from csnc.analysis.families import Families
    from csnc.model.network import Network
    from csnc.solve.outcome import Outcome


def problem_html(network: Network) -> str:
    from csnc.views.figures.graph import draw_graph
    from csnc.views.figures.levels import sketch

    heading = f"{describe_sizes(network)}, {plural(len(network.statements), 'statement')}"
    lines = [f"{statement.location.place}: {statement.location.text}" for statement in network.statements[:200]]
    if len(lines) < len(network.statements):
        lines.append("...")
    return _card(lambda: draw_graph(network, sketch(network), None), heading, "\n".join(lines))


def result_html(result: Outcome) -> str:
    from csnc.views.figures.solution import draw_solution

    heading, _, text = str(result).partition("\n")
    return _card(lambda: draw_solution(result.solutions[0]), heading, text)


def families_html(families: Families) -> str:
    from csnc.views.figures.clusters import draw_clusters

    lines = describe_families(families, sum(family.count for family in families), page_width())
    return _card(lambda: draw_clusters(families), plural(len(families), "family", "families"), "\n".join(lines))


def _card(draw: Callable[[], Figure], heading: str, text: str) -> str:
    """A picture, with the text folded away below it. It has no script, so an untrusted notebook shows it too."""
    from csnc.views.figures.page import own_style

    image = BytesIO()
    with own_style():
        figure = draw()
        figure.savefig(image, format="png", dpi=110)
    source, width = b64encode(image.getvalue()).decode(), round(72 * figure.get_figwidth())
    return (
        f'<div><img src="data:image/png;base64,{source}" alt="{escape(heading)}" width="{width}">'
        f"<details><summary>{escape(heading)}</summary><pre>{escape(text)}</pre></details></div>"
    )
