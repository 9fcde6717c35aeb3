"""Gathers what the report shows, and writes it into the page with the style and the script."""

import json
import re
from base64 import b64encode
from dataclasses import replace
from html import escape
from importlib.resources import files
from itertools import islice
from typing import Any

import numpy as np

from csnc.analysis.explain import accounts
from csnc.analysis.families import Families
from csnc.base.diagnostics import ADDED, Source, plural
from csnc.model.network import Network
from csnc.solve.outcome import Outcome, Solution
from csnc.solve.settle.trace import Trace
from csnc.views.figures.levels import sketch
from csnc.views.figures.pooled import mentions
from csnc.views.figures.scene import Scene
from csnc.views.figures.sketch import Sketch, overlay, overlay_of
from csnc.views.figures.style import title_of
from csnc.views.text.clusters import at_vigilance
from csnc.views.text.explanation import Explanation
from csnc.views.text.result import describe_merit, describe_misses, describe_search
from csnc.views.text.shapes import describe_state
from csnc.views.text.terms import merit, merit_sign
from csnc.views.text.values import describe_ranges, spell_value
from csnc.views.web.graph_data import MOST_ORIGINS, graph_data, overlay_data

WIDTH = 64  # Characters, for text that sits beside the graph.
MOST_SOLUTIONS, MOST_FAMILIES, MOST_FRAMES = 30, 12, 101  # Each adds an overlay of the whole graph to the page.
MOST_NAMES, MOST_MENTIONS = 20_000, 120_000  # Hypotheses and their statements: a megabyte or so of the page.
MOST_VALUES = 5000  # Integers and definitions that can be searched for. Each solution lists their values.
MOST_SOURCE, MOST_TEXT = 1_000_000, 12_000  # Characters, so that a huge problem's page still opens quickly.


def page(
    outcome: Outcome, seed: int, top: int, families: Families, replay: tuple[Trace, str, float] | None, reasons: str
) -> str:
    """`replay` is a run of settling, its method, and the activation above which that counts a hypothesis true."""
    network = outcome.solutions[0].network
    drawn, solutions = sketch(network), outcome.solutions[: min(top, MOST_SOLUTIONS)]
    kinds = list(families)[:MOST_FAMILIES]
    overlays = [overlay_of(drawn, solution) for solution in solutions]
    overlays += [overlay(drawn, family.shared, None, set()) for family in kinds]
    choices = [_solution(outcome, seed, solution, position) for position, solution in enumerate(solutions, 1)]
    for position, family in enumerate(kinds, 1):
        facts = f"{plural(len(family.members), 'solution')}, best {merit(network, family.best.goodness)}"
        shared = describe_state(network, family.shared, WIDTH, partial=True)
        shared += describe_ranges(network, family.ranges, WIDTH)
        text = _clipped(["True in all of them:", "", *(shared or ["nothing"])])
        choices.append({"title": f"Family {position}", "facts": facts, "text": text, "bits": _bits(family.shared)})
    if replay:
        trace, method, threshold = replay
        for cycle in np.unique(np.linspace(0, len(trace.goodness) - 1, MOST_FRAMES).round().astype(int)):
            overlays.append(overlay(drawn, trace.activations[cycle] > threshold, trace.activations[cycle], set()))
            height = f"{'cost' if network.minimises else 'G'} = {merit_sign(network) * trace.goodness[cycle]:.5g}"
            choices.append({"title": f"{method}, cycle {cycle}: {height}"})
    scene = Scene(drawn, overlays)
    states = [choice | overlay_data(scene, shown) for choice, shown in zip(choices, overlays, strict=True)]
    data = {
        "summary": " \u00b7 ".join([drawn.caption, *describe_search(outcome, seed)]),
        "graph": graph_data(scene, network.names),
        "solutions": states[: len(solutions)],
        "families": states[len(solutions) : len(solutions) + len(kinds)],
        "frames": states[len(solutions) + len(kinds) :],
        "grouping": f"{plural(len(families), 'family', 'families')} {at_vigilance(families.vigilance)}",
        "reasons": reasons,
        "hypotheses": _hypotheses(network, drawn) + _computed(network, drawn),
        "firstValue": min(network.hypotheses, MOST_NAMES),
    }
    return _fill(title_of(network), data | _source(network))


def _clipped(lines: list[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= MOST_TEXT else text[:MOST_TEXT].rpartition("\n")[0] + "\n..."


def _bits(state: Any) -> str:
    return b64encode(np.packbits(state[:MOST_NAMES]).tobytes()).decode()


def _solution(outcome: Outcome, seed: int, solution: Solution, position: int) -> dict[str, Any]:
    alone = replace(outcome, solutions=[solution])
    if solution.valid:  # The first lines have the status, which belongs to the best solution only.
        lines = repr(Explanation(alone, seed, accounts(solution), [])).partition("\n\n")[2].split("\n")
    else:
        lines = describe_misses(alone)[1:]
    return {
        "title": f"{'Solution' if solution.valid else 'Near miss'} {position}",
        "facts": describe_merit(solution, outcome.runs),
        "text": _clipped(lines),
        "bits": _bits(solution.state),
        "values": list(map(spell_value, islice(solution.values.values(), MOST_VALUES))),
    }


def _hypotheses(network: Network, drawn: Sketch) -> list[Any]:
    """Each one's name, node, first few statements, and how many more mention it."""
    nodes, table = np.zeros(network.size, np.int64), mentions(network)
    for position, node in enumerate(drawn.nodes):
        nodes[node.units] = position
    names = network.names[: min(network.hypotheses, MOST_NAMES)]
    most = min(MOST_ORIGINS, MOST_MENTIONS // max(len(names), 1))
    rows = np.split(table.indices, table.indptr[1 : len(names) + 1])
    return [
        (name, node, row[:most].tolist(), max(0, len(row) - most))
        for name, node, row in zip(names, nodes.tolist(), rows, strict=False)
    ]


def _computed(network: Network, drawn: Sketch) -> list[Any]:
    """The same for the integers and definitions, with the statements that mention their family."""
    places = {node.family: position for position, node in enumerate(drawn.nodes)}
    rest = max((position for position, node in enumerate(drawn.nodes) if node.kind != "statement"), default=0)
    rows: list[Any] = []
    for family in network.computed:
        origins = sorted(user for user in network.graph.succ[family.name] if isinstance(user, int))
        facts = places.get(family.name, rest), origins[:MOST_ORIGINS], max(0, len(origins) - MOST_ORIGINS)
        rows += [(name, *facts) for name in islice(family.unit_names(), MOST_VALUES - len(rows))]
    return rows


def _source(network: Network) -> dict[str, Any]:
    """The file's lines and then any added statements, and for each statement its first and last row of those."""
    sources: list[Source] = [*network.graph.graph["sources"], *(s.location.source for s in network.statements)]
    sources = sorted(dict.fromkeys(sources), key=lambda source: source.name == ADDED)
    lines: list[tuple[int | str, str]] = []
    firsts, counts = {}, {}
    for source in sources:
        own = source.text[:MOST_SOURCE].rstrip("\n").split("\n")
        firsts[source], counts[source] = len(lines), len(own)
        lines += [(ADDED if source.name == ADDED else number, line) for number, line in enumerate(own, 1)]
        if len(source.text) > MOST_SOURCE:
            lines.append(("", "... the rest is left out of this report"))
    spans = []
    for location in (statement.location for statement in network.statements):
        source, last = location.source, location._replace(start=location.end - 1)
        spans.append([firsts[source] + min(place.line - 1, counts[source]) for place in (location, last)])
    return {"lines": lines, "spans": spans}


def _fill(title: str, data: dict[str, Any]) -> str:
    folder = files(__package__)
    parts = {name: folder.joinpath(f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")}
    # With no "<" in the data, nothing in a name can end its element.
    parts |= {"title": escape(title), "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")}
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], parts["html"])
