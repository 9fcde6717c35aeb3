"""Each family as a table of the page's entries. The page fills it in for whichever state it shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from csnc.base.diagnostics import printable
from csnc.language.scope import Computed, Family
from csnc.model.network import Network
from csnc.views.figures.style import FILLS, NAMED, colour_in, fills_for
from csnc.views.text.layout import word
from csnc.views.text.shapes import family_title
from csnc.views.web.entries import Entries

MOST_CELLS = 6000  # In all the tables. A browser redraws this many in about a tenth of a second.
FEWEST_CELLS = 200  # For one table, however many there are.
MOST_TABLES = 40
MOST_COLUMNS = 31  # A month. Past this, a family with two indices lists each row's true values.
WIDEST_MAP = 100  # Columns. A table of few values that is too wide for words is drawn in colours alone, up to this.
WIDEST_HEADS = 48  # Characters of column headings that fit beside the graph.


def table_data(network: Network, entries: Entries) -> list[dict[str, Any]]:
    known = range(entries.hypotheses)
    spans = [(family, known[family.units]) for family in network.hypothesis_families]
    spans += entries.of_computed(network)
    spans = [(family, own) for family, own in spans if own and not family.is_hidden]
    singles = [(family, own[0]) for family, own in spans if not family.axes]
    indexed = [(family, own) for family, own in spans if family.axes][:MOST_TABLES]
    room = max(FEWEST_CELLS, MOST_CELLS // (len(indexed) + bool(singles) or 1))
    tables = [_table(family, own, room) for family, own in indexed]
    if singles:
        items = [(entry, family.name, printable(family.description)) for family, entry in singles[:room]]
        tables.insert(0, {"title": "", "items": items, "more": len(singles) - len(items)})
    return tables


def _table(family: Family, own: range, room: int) -> dict[str, Any]:
    """A list of `items`, or `cells` by row and column. With `words`, a cell has several entries and names the true.

    `named` has the colour of each entry that names one.
    """
    places = np.unravel_index(np.arange(len(own)), family.shape)
    indices = [
        [labels[place] for place in at.tolist()]
        for axis, at in zip(family.axes, places, strict=True)
        for labels in ([word([label[column]]) for label in axis.labels] for column in range(axis.width))
    ]
    table: dict[str, Any] = {"title": family_title(family), "name": family.name}
    colours = (NAMED.get(colour_in(words)) for words in zip(*indices, strict=True))
    table["named"] = {entry: colour for entry, colour in zip(own[:room], colours, strict=False) if colour}
    if len(indices) == 1:
        items = [(entry, text, "") for entry, text in zip(own[:room], indices[0], strict=False)]
        return table | {"items": items, "more": family.size - len(items)}
    has_numbers = isinstance(family, Computed) and family.literals is None
    inner = None
    if not has_numbers and (len(indices) > 2 or len(set(indices[-1])) > MOST_COLUMNS):
        inner = indices.pop()
    elif len(indices) == 2 and _is_better_turned(*indices):
        indices.reverse()
    across = indices.pop() if len(indices) > 1 else [""] * len(own)
    down = [" ".join(words) for words in zip(*indices, strict=True)]
    columns = _numbered(across, room)
    rows = _numbered(down, room // len(columns))
    cells: list[list[list[int]]] = [[[] for _ in columns] for _ in rows]
    for entry, row, column in zip(own, down, across, strict=True):
        if row in rows and column in columns:
            cells[rows[row]][columns[column]].append(entry)
    shown = sum(len(cell) for row in cells for cell in row)
    table |= {"rows": list(rows), "columns": list(columns), "cells": cells, "more": family.size - shown}
    if inner is not None:
        words = _numbered(inner, len(inner))
        fills = list(fills_for(words).values()) if len(words) <= len(FILLS) else None
        table |= {"first": own[0], "words": list(words), "wordOf": [words[each] for each in inner], "fills": fills}
        table["isMap"] = bool(fills) and MOST_COLUMNS < len(columns) <= WIDEST_MAP
    return table


def _is_better_turned(down: Sequence[str], across: Sequence[str]) -> bool:
    """Many words make a narrower table as its rows than as its columns."""
    widths = [sum(map(len, set(words))) for words in (down, across)]
    return widths[1] > max(WIDEST_HEADS, 2 * widths[0]) and not all(map(str.isdecimal, across))


def _numbered(words: Sequence[str], most: int) -> dict[str, int]:
    distinct = list(dict.fromkeys(words))
    if all(each.removeprefix("-").isdecimal() for each in distinct):  # Pairs may bring numbers in any order.
        distinct.sort(key=int)
    return {each: place for place, each in enumerate(distinct[:most])}
