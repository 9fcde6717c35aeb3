"""What the page knows of a problem, whatever its state: its names, its source and its params."""

from itertools import islice
from typing import Any

import numpy as np

from csnc.base.diagnostics import ADDED, Diagnostic, Location, Source, plural
from csnc.language.scope import Members
from csnc.language.values import spell
from csnc.model.network import Network
from csnc.views.figures.pooled import mentions
from csnc.views.figures.sketch import QUIET
from csnc.views.figures.style import title_of
from csnc.views.text.terms import describe_sizes, merit_word
from csnc.views.web.entries import MOST_ORIGINS, Entries
from csnc.views.web.table_data import table_data

MOST_MENTIONS = 120_000  # Statements listed over all the hypotheses: under a megabyte of the page.
MOST_SOURCE = 1_000_000  # Characters, so that a huge problem's page still opens quickly.


def problem_data(network: Network, entries: Entries) -> dict[str, Any]:
    return {
        "title": title_of(network),
        "sizes": describe_sizes(network),
        "merit": merit_word(network),
        "entries": _hypotheses(network, entries) + _computed(network, entries),
        "firstValue": entries.hypotheses,
        "truths": [
            (own.start, own.stop) for family, own in entries.of_computed(network) if family.literals is not None
        ],
        "quiet": QUIET,
        "isCut": not entries.has_all(network),
        "descriptions": {family.name: family.description for family in network.families if family.description},
        "tables": table_data(network, entries),
    }


def _hypotheses(network: Network, entries: Entries) -> list[Any]:
    """Each one's name, first few statements, and how many more mention it."""
    table, names = mentions(network), network.names[: entries.hypotheses]
    most = int(np.clip(MOST_MENTIONS // max(len(names), 1), 4, MOST_ORIGINS))
    rows = np.split(table.indices, table.indptr[1 : len(names) + 1])
    return [(name, row[:most].tolist(), max(0, len(row) - most)) for name, row in zip(names, rows, strict=False)]


def _computed(network: Network, entries: Entries) -> list[Any]:
    """The same for the integers and definitions, with the statements that mention their family."""
    rows: list[Any] = []
    for family in network.computed:
        origins = sorted(user for user in network.graph.succ[family.name] if isinstance(user, int))
        facts = origins[:MOST_ORIGINS], max(0, len(origins) - MOST_ORIGINS)
        rows += [(name, *facts) for name in islice(family.unit_names(), entries.values - len(rows))]
    return rows


def params_of(network: Network) -> dict[str, Any]:
    """The value that each param has."""
    symbols = network.graph.graph["symbols"]
    nodes = network.graph.nodes(data=True)
    return {name: symbols.at(data["param"], 0) for name, data in nodes if data["kind"] == "param" and "written" in data}


def _replacements(network: Network) -> list[tuple[Location, str]]:
    """Where each replaced param or set is declared, and what was used in its place."""
    values, found = params_of(network), []
    for name, given in network.graph.graph["params"].items():
        if name in values:
            used = f"{name} = {spell(values[name])}"
        else:
            used = f"another {name}" + (f", of {plural(len(given), 'member')}" if isinstance(given, Members) else "")
        found.append((network.graph.graph["declared"][name].location, f"replaced by {used}"))
    return found


def source_data(network: Network) -> dict[str, Any]:
    """The file's lines and then any added statements, and for each statement its first and last row of those."""
    sources: list[Source] = [*network.graph.graph["sources"], *(s.location.source for s in network.statements)]
    sources = sorted(dict.fromkeys(sources), key=lambda source: source.name == ADDED)
    lines: list[tuple[int | str, str]] = []
    firsts, counts = {}, {}
    for source in sources:
        own = source.text[:MOST_SOURCE].rstrip("\n").split("\n")
        firsts[source], counts[source] = len(lines), len(own)
        lines += [(source.label if source.name == ADDED else number, line) for number, line in enumerate(own, 1)]
        if len(source.text) > MOST_SOURCE:
            lines.append(("", "... the rest is left out of this page"))

    def row_of(location: Location) -> int:
        return firsts[location.source] + min(location.line - 1, counts[location.source])

    places = (statement.location for statement in network.statements)
    return {
        "lines": lines,
        "spans": [[row_of(place), row_of(place._replace(start=place.end - 1))] for place in places],
        "notes": [[row_of(place), note] for place, note in _replacements(network) if place.source in firsts],
    }


def error_data(error: Diagnostic) -> dict[str, Any]:
    """With the file's present text and the row at fault, if the error is in it."""
    data: dict[str, Any] = {"title": "The file has an error. Behind this is the last network that compiled."}
    if isinstance(place := error.location, Location) and place.source.name != ADDED:
        lines = list(enumerate(place.source.text[:MOST_SOURCE].split("\n"), 1))
        data |= {"source": {"lines": lines, "notes": [[place.line - 1, error.message]]}, "row": place.line - 1}
    return data | {"text": str(error)}
