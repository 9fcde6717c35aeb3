"""Writes a state with each family in its natural shape: a list, a mapping, a board or a grid."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from csnc.arrays import Bools, Ints
from csnc.language.diagnostics import display_width, printable
from csnc.language.scope import Family
from csnc.language.statements import Count
from csnc.language.values import Plain
from csnc.network.graph import Network
from csnc.views.layout_text import columns, indent, labelled, table, word

MOST_LINES = 60
MOST_SHOWN = 5000  # True hypotheses of one family. No more could fit in those lines.


@dataclass
class Dimension:
    """The values along one direction of a family, and the position of each true hypothesis among them."""

    labels: Sequence[tuple[Plain, ...]]
    places: Ints

    @property
    def is_numbered(self) -> bool:
        return all(len(label) == 1 and isinstance(label[0], int) for label in self.labels[:200])

    def words(self, most: int = MOST_SHOWN) -> list[str]:
        return [word(label) for label in self.labels[:most]]


def describe_state(network: Network, state: Bools, width: int, *, partial: bool = False) -> list[str]:
    """In a `partial` state, a hypothesis that is not true is unknown, so nothing is said of it."""
    singles = [family for family in network.families if not family.axes]
    lines = _singles(singles, state, width, partial)
    for family in network.families:
        on = state[family.units]
        if family.axes and (on.any() or not partial):
            body = _family(network, family, on, width - 2, partial)
            if len(body) > MOST_LINES or on.sum() > MOST_SHOWN:
                body = [*body[:MOST_LINES], f"... {int(on.sum()):,} are true in all; --json lists them"]
            lines += [
                family.name + f" ({printable(family.description)})" * bool(family.description),
                *indent(body),
            ]
    return lines


def _singles(singles: Sequence[Family], state: Bools, width: int, partial: bool) -> list[str]:
    shown = [family for family in singles if state[family.first] or not partial]
    if any(family.description for family in shown) and len(shown) <= MOST_LINES:
        return table([(f.name, "true" if state[f.first] else "false", printable(f.description)) for f in shown])
    sides = [(side, [f.name for f in shown if state[f.first] == (side == "true")]) for side in ("true", "false")]
    return labelled([side for side in sides if side[1]], width)


def dimensions_of(family: Family, on: Bools) -> list[Dimension]:
    """One for each axis. A lone axis of tuples gives one for each position."""
    places = np.unravel_index(np.flatnonzero(on)[:MOST_SHOWN], family.shape)
    if len(family.axes) > 1 or family.axes[0].width == 1:
        return [Dimension(axis.labels, place) for axis, place in zip(family.axes, places, strict=True)]
    dimensions = []
    for column in zip(*family.axes[0].labels, strict=True):
        order = {value: position for position, value in enumerate(dict.fromkeys(column))}
        dimensions.append(
            Dimension([(value,) for value in order], np.array([order[column[i]] for i in places[0]], int))
        )
    return dimensions


def _family(network: Network, family: Family, on: Bools, width: int, partial: bool) -> list[str]:
    if not on.any():
        return ["none"]
    dimensions = dimensions_of(family, on)
    if len(dimensions) == 1:
        labels = dimensions[0].labels
        sides = [("true", on), ("false", ~on)][: 1 if partial or len(on) > 200 else 2]
        return labelled(
            [(side, [word(labels[i]) for i in np.flatnonzero(mask)[:MOST_SHOWN]]) for side, mask in sides],
            width,
        )
    if len(dimensions) > 2:
        return _grid(dimensions, width)
    rows, values = dimensions
    to_one, from_one = (len(np.unique(d.places)) == len(d.places) for d in dimensions)
    is_board = rows.is_numbered and values.is_numbered and len(on) == len(rows.labels) * len(values.labels)
    is_square = family.axes[0].name == family.axes[-1].name or (to_one and from_one)
    if is_board and (is_square or not to_one) and 2 * len(values.labels) <= width and len(rows.labels) <= MOST_LINES:
        return [" ".join(row) for row in np.where(on, "#", ".").reshape(len(rows.labels), -1).tolist()]
    if _has_capacity(network, family) and (values.is_numbered or not (to_one and from_one)):
        rows, values = values, rows
    return _listing(rows, values, width, partial)


def _has_capacity(network: Network, family: Family) -> bool:
    """Whether a count limits how many share one value, as with the guests at a table."""
    for statement in network.statements:
        body = statement.body
        if isinstance(body, Count) and list(statement.families) == [family.name] and statement.instances:
            values = (body.items.literals[: body.items.starts[1]] // 2 - family.first) % family.shape[-1]
            if len(family.axes) == 2 and len(values) == family.shape[0] > 2 and (values == values[0]).all():
                return True
    return False


def _listing(rows: Dimension, values: Dimension, width: int, partial: bool) -> list[str]:
    """Each row with its value, or with its list of them."""
    chosen: dict[int, list[str]] = (
        {} if partial or len(rows.labels) > 200 else {row: [] for row in range(len(rows.labels))}
    )
    for row, value in sorted(zip(rows.places.tolist(), values.places.tolist(), strict=True)):
        chosen.setdefault(row, []).append(word(values.labels[value]))
    if max(map(len, chosen.values())) == 1:
        return columns(table([(word(rows.labels[row]), "".join(words) or "-") for row, words in chosen.items()]), width)
    whole = len(values.labels)
    return labelled(
        [(word(rows.labels[row]), [f"all {whole}"] if len(w) == whole > 3 else w) for row, w in chosen.items()],
        width,
    )


def _grid(dimensions: list[Dimension], width: int) -> list[str]:
    """One dimension goes in the cells: the last that the others determine, if any."""

    def is_determined(inner: Dimension) -> bool:
        others = np.column_stack([d.places for d in dimensions if d is not inner])
        return len(np.unique(others, axis=0)) == len(others)

    inner = next(filter(is_determined, reversed(dimensions)), dimensions[-1])
    *down, across = (d for d in dimensions if d is not inner)
    cells: defaultdict[tuple[int, ...], defaultdict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in range(len(down[0].labels)) if len(down) == 1 and len(down[0].labels) <= MOST_LINES else ():
        cells[(row,)].clear()
    for *key, column, value in zip(*(d.places.tolist() for d in (*down, across, inner)), strict=True):
        cells[tuple(key)][column].append(word(inner.labels[value]))
    names = {row: " ".join(word(d.labels[i]) for d, i in zip(down, row, strict=True)) for row in sorted(cells)}

    heads = across.words(width)
    body = [["+".join(cells[row].get(i, ".")) for i in range(len(heads))] for row in names]
    if len(down) == 1 and down[0].labels == across.labels and across.is_numbered:  # A board needs no headings.
        lines = table(body, gap=" ", right=range(len(heads)))
    else:
        lines = table([["", *heads], *([name, *row] for name, row in zip(names.values(), body, strict=True))])
    if max(map(display_width, lines)) <= width:
        return lines
    entries = {
        row: [f"{word(across.labels[i])}: {'+'.join(w)}" for i, w in sorted(cells[row].items())] for row in names
    }
    return labelled([(name, entries[row]) for row, name in names.items()], width)
