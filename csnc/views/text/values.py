"""Integers and definitions in their natural shapes: a single value, a list, or a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from csnc.base.arrays import Bools
from csnc.base.diagnostics import display_width, printable
from csnc.language.scope import Computed
from csnc.model.evaluate import computed_values
from csnc.model.network import Network
from csnc.views.text.layout import columns, indent, labelled, number, table, word
from csnc.views.text.shapes import MOST_LINES, MOST_SHOWN, describe_family, describe_state, dimensions_of, family_title
from csnc.views.text.shown import ALL, Shown

LEAST_FILLED = 0.25  # Of a table's cells. With fewer, a list is shorter and easier to read.


@dataclass
class ValueTable:
    """A family with one index has a row for each member, and no `heads`."""

    rows: list[str]
    heads: list[str]
    cells: dict[tuple[int, int], str]

    @property
    def is_sparse(self) -> bool:
        return len(self.cells) < LEAST_FILLED * len(self.rows) * len(self.heads)


def spell_value(value: float) -> str:
    return str(value).lower() if isinstance(value, bool) else number(value)


def value_table(family: Computed, texts: Sequence[str]) -> ValueTable:
    """The last index goes across, and the others down. `texts` are for the family's first members."""
    texts = texts[:MOST_SHOWN]
    *down, across = dimensions_of(family, np.arange(family.size) < len(texts))
    if not down:
        names = [word(across.labels[place]) for place in across.places.tolist()]
        return ValueTable(names, [], {(row, 0): text for row, text in enumerate(texts)})
    keys = list(zip(*(each.places.tolist() for each in down), strict=True))
    rows = {key: row for row, key in enumerate(sorted(set(keys)))}
    used = np.unique(across.places).tolist()
    if all(isinstance(across.labels[place][0], int) for place in used):  # Pairs may bring numbers in any order.
        used.sort(key=across.labels.__getitem__)
    heads = {place: column for column, place in enumerate(used)}
    return ValueTable(
        [" ".join(word(each.labels[i]) for each, i in zip(down, key, strict=True)) for key in rows],
        [word(across.labels[place]) for place in heads],
        {(rows[key], heads[place]): text for key, place, text in zip(keys, across.places.tolist(), texts, strict=True)},
    )


def describe_solution(network: Network, state: Bools, width: int, shown: Shown = ALL) -> list[str]:
    return describe_state(network, state, width, shown) + describe_values(network, state, width, shown)


def describe_values(network: Network, state: Bools, width: int, shown: Shown = ALL) -> list[str]:
    singles, lines = [], []
    for family, values in zip(network.computed, computed_values(network, state), strict=True):
        if not shown.has_family(family):
            continue
        if not family.axes:
            singles.append((family, spell_value(values[0])))
        elif family.literals is not None:
            lines += describe_family(network, family, np.array(values, bool), width)
        else:
            lines += _numbers(family, [number(value) for value in values], width)
    return _singles(singles, width) + lines


def describe_ranges(network: Network, ranges: Mapping[str, tuple[int, int]], width: int) -> list[str]:
    """The least and the greatest value of each integer."""
    singles, lines = [], []
    for family in (family for family in network.computed if family.bits):
        own = ["..".join(map(str, dict.fromkeys(ranges[name]))) for name in family.unit_names()]
        if family.axes:
            lines += _numbers(family, own, width)
        else:
            singles.append((family, own[0]))
    return _singles(singles, width) + lines


def _singles(singles: Sequence[tuple[Computed, str]], width: int) -> list[str]:
    rows = [(family.name, f"= {text}", printable(family.description)) for family, text in singles]
    return _cut(columns(table(rows, gap=" "), width), len(rows)) if rows else []


def _numbers(family: Computed, texts: Sequence[str], width: int) -> list[str]:
    body = _tabulated(value_table(family, texts), width - 2) if texts else ["none"]
    return [family_title(family), *indent(_cut(body, len(texts)))]


def _cut(lines: list[str], count: int) -> list[str]:
    if len(lines) <= MOST_LINES and count <= MOST_SHOWN:
        return lines
    return [*lines[:MOST_LINES], f"... {count:,} values in all; --json lists them"]


def _tabulated(values: ValueTable, width: int) -> list[str]:
    rows, heads, cells = values.rows, values.heads, values.cells
    if not heads:
        return columns(table([(name, cells[row, 0]) for row, name in enumerate(rows)], right=(1,)), width)
    if not values.is_sparse:
        body = ([name, *(cells.get((i, j), ".") for j in range(len(heads)))] for i, name in enumerate(rows))
        lines = table([["", *heads], *body], right=range(1, len(heads) + 1))
        if max(map(display_width, lines)) <= width:
            return lines
    entries: list[list[str]] = [[] for _ in rows]
    for (row, column), text in sorted(cells.items()):
        entries[row].append(f"{heads[column]}: {text}")
    return labelled(list(zip(rows, entries, strict=True)), width)
