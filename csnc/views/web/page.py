"""Gathers what a report shows, and writes the page: its data, its style and its script."""

import json
import re
from base64 import b64encode
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from csnc.analysis.families import Families
from csnc.model.network import Network
from csnc.solve.outcome import Outcome
from csnc.solve.settle.trace import Trace
from csnc.views.figures.levels import sketch
from csnc.views.figures.style import title_of
from csnc.views.web.entries import Entries
from csnc.views.web.graph_data import GraphView
from csnc.views.web.problem_data import problem_data, source_data
from csnc.views.web.state_data import States

REPLAY_NUMBERS = 250_000  # Over all the cycles of a replay: one or two megabytes of the page.
FEWEST_CYCLES, MOST_CYCLES = 21, 1001


class Replay(NamedTuple):
    """A run of settling, which run that is, and the activation above which it counts a hypothesis true."""

    trace: Trace
    caption: str
    true_above: float


def page(outcome: Outcome, seed: int, top: int, families: Families, replay: Replay | None, reasons: str) -> str:
    network = outcome.solutions[0].network
    entries = Entries.of(network)
    states = States(GraphView(network, sketch(network), entries), entries)
    data = {
        "problem": problem_data(network, entries),
        "source": source_data(network),
        "graph": states.graph.data(),
        "answer": states.answer(outcome, seed, top),
        "families": states.families(families, outcome.runs),
        "run": replay and _run(network, states, replay),
        "reasons": reasons,
    }
    return fill(title_of(network), data)


def _run(network: Network, states: States, replay: Replay) -> dict[str, Any]:
    trace, each = replay.trace, sum(states.entries) + 6 * len(states.graph.drawn.nodes) + 200
    count = np.clip(REPLAY_NUMBERS // each, FEWEST_CYCLES, MOST_CYCLES)
    cycles = np.unique(np.linspace(0, len(trace.goodness) - 1, count).round().astype(int)).tolist()
    frames = [
        states.cycle(network, cycle, trace.goodness[cycle], trace.activations[cycle], replay.true_above)
        for cycle in cycles
    ]
    return {"caption": replay.caption, "frames": frames}


def fill(title: str, data: dict[str, Any]) -> str:
    """The script's modules go into an import map, so that they are one file's without a bundler."""
    folder = files(__package__)
    modules = {
        f"csnc/{file.name}": f"data:text/javascript;base64,{b64encode(file.read_bytes()).decode()}"
        for file in sorted(folder.joinpath("script").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".js")
    }
    parts = {name: folder.joinpath(f"page.{name}").read_text("utf-8") for name in ("html", "css")}
    # With no "<" in the data, nothing in a name can end its element.
    parts |= {"title": escape(title), "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")}
    parts["modules"] = json.dumps({"imports": modules})
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], parts["html"])
