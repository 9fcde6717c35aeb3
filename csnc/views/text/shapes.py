"""Each family's natural shape (a subset, a listing, a board or a grid), and a state written in those shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import display_width, printable
from csnc.language.scope import Family
from csnc.language.values import Plain
from csnc.model.network import Network
from csnc.model.statements import Count
from csnc.views.text.layout import columns, indent, labelled, table, word
from csnc.views.text.shown import ALL, Shown

MOST_LINES = 60  # For one family: about a page.
MOST_EMPTY = 200  # Past this many members, the false ones would bury the true ones.
MOST_SHOWN = 5000  # True hypotheses of one family. No more could fit in those lines.


@dataclass
class Dimension:
    """The values along one direction of a family, and the position of each true hypothesis among them."""

    labels: Sequence[tuple[Plain, ...]]
    places: Ints

    @property
    def is_numbered(self) -> bool:
        return all(len(label) == 1 and isinstance(label[0], int) for label in self.labels[:200])

    @property
    def is_unique(self) -> bool:
        """Whether no two true hypotheses share a value."""
        return len(np.unique(self.places)) == len(self.places)

    @property
    def is_counted(self) -> bool:
        """Whether it runs 1, 2, 3 or 0, 1, 2, so that a position needs no label."""
        return any(list(self.labels) == [(first + i,) for i in range(len(self.labels))] for first in (0, 1))

    def words(self, most: int = MOST_SHOWN) -> list[str]:
        return [word(label) for label in self.labels[:most]]


@dataclass
class Subset:
    members: Dimension


@dataclass
class Board:
    cells: Bools


@dataclass
class Listing:
    rows: Dimension
    values: Dimension

    def entries(self, *, with_empty: bool) -> dict[int, list[str]]:
        """The values of each row."""
        count = len(self.rows.labels)
        chosen: dict[int, list[str]] = {row: [] for row in range(count if with_empty and count <= MOST_EMPTY else 0)}
        for row, value in sorted(zip(self.rows.places.tolist(), self.values.places.tolist(), strict=True)):
            chosen.setdefault(row, []).append(word(self.values.labels[value]))
        return chosen


@dataclass
class Grid:
    down: list[Dimension]
    across: Dimension
    inner: Dimension

    @property
    def is_board(self) -> bool:
        """A board needs no headings."""
        return len(self.down) == 1 and self.down[0].labels == self.across.labels and self.across.is_counted

    def name(self, row: tuple[int, ...]) -> str:
        return " ".join(word(d.labels[i]) for d, i in zip(self.down, row, strict=True))

    def cells(self) -> dict[tuple[int, ...], dict[int, list[str]]]:
        """The values in each row and column, with the rows in order."""
        cells: dict[tuple[int, ...], dict[int, list[str]]] = {}
        if len(self.down) == 1 and len(self.down[0].labels) <= MOST_LINES:  # There is room for the empty rows too.
            cells = {(i,): {} for i in range(len(self.down[0].labels))}
        for *row, column, value in zip(
            *(d.places.tolist() for d in (*self.down, self.across, self.inner)), strict=True
        ):
            cells.setdefault(tuple(row), {}).setdefault(column, []).append(word(self.inner.labels[value]))
        return dict(sorted(cells.items()))


Shape = Subset | Board | Listing | Grid


def describe_state(
    network: Network, state: Bools, width: int, shown: Shown = ALL, *, partial: bool = False
) -> list[str]:
    """In a `partial` state, a hypothesis that is not true is unknown, so nothing is said of it."""
    singles = [family for family in network.families if not family.axes and shown.has_family(family)]
    lines = _singles(singles, state, width, partial)
    for family in network.hypothesis_families:
        on = state[family.units]
        if family.axes and shown.has_family(family) and (on.any() or not partial):
            lines += describe_family(network, family, on, width, partial=partial)
    return lines


def describe_family(network: Network, family: Family, on: Bools, width: int, *, partial: bool = False) -> list[str]:
    body = _family(network, family, on, width - 2, partial)
    if len(body) > MOST_LINES or on.sum() > MOST_SHOWN:
        body = [*body[:MOST_LINES], f"... {int(on.sum()):,} are true in all; --json lists them"]
    return [family_title(family), *indent(body)]


def family_title(family: Family) -> str:
    return f"{family.name} ({printable(family.description)})" if family.description else family.name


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


def shape_of(network: Network, family: Family, on: Bools, most_columns: int, most_rows: int) -> Shape:
    """The natural shape of a family with indices. A board that is larger than the limits is listed instead."""
    dimensions = dimensions_of(family, on)
    if len(dimensions) == 1:
        return Subset(dimensions[0])
    if len(dimensions) > 2:
        return _as_grid(dimensions)
    rows, values = dimensions
    to_one, from_one = rows.is_unique, values.is_unique
    is_board = rows.is_counted and values.is_counted and len(on) == len(rows.labels) * len(values.labels)
    is_board = is_board and (len(family.axes) == 2 or family.axes[0].labels == sorted(family.axes[0].labels))
    is_square = family.axes[0].name == family.axes[-1].name or (to_one and from_one)
    if is_board and (is_square or not to_one) and len(values.labels) <= most_columns and len(rows.labels) <= most_rows:
        return Board(on.reshape(len(rows.labels), -1))
    if _has_capacity(network, family) and (values.is_numbered or not (to_one and from_one)):
        return Listing(values, rows)
    return Listing(rows, values)


def _as_grid(dimensions: list[Dimension]) -> Grid:
    """One dimension goes in the cells: the last that the others determine, if any."""

    def is_determined(inner: Dimension) -> bool:
        others = np.column_stack([d.places for d in dimensions if d is not inner])
        return len(np.unique(others, axis=0)) == len(others)

    inner = next(filter(is_determined, reversed(dimensions)), dimensions[-1])
    *down, across = (d for d in dimensions if d is not inner)
    return Grid(down, across, inner)


def _family(network: Network, family: Family, on: Bools, width: int, partial: bool) -> list[str]:
    if not on.any():
        return ["none"]
    match shape_of(network, family, on, width // 2, MOST_LINES):
        case Subset(members):
            sides = [("true", on)] if partial or len(on) > MOST_EMPTY else [("true", on), ("false", ~on)]
            return labelled(
                [(side, [word(members.labels[i]) for i in np.flatnonzero(mask)[:MOST_SHOWN]]) for side, mask in sides],
                width,
            )
        case Board(cells):
            return [" ".join(row) for row in np.where(cells, "#", ".").tolist()]
        case Listing() as listing:
            return _listing(listing, width, partial)
        case Grid() as grid:
            return _grid(grid, width)


def counted_cells(network: Network, family: Family) -> Iterator[Ints]:
    """For each count over this family alone, its first instance's hypotheses, numbered within the family."""
    for position, statement in enumerate(network.statements):
        body = statement.body
        if isinstance(body, Count) and network.families_in(position) == [family.name] and statement.instances:
            units = body.items.literals_of(0) >> 1
            if family in network.families and (units < network.size).all():
                yield units - family.first


def _has_capacity(network: Network, family: Family) -> bool:
    """Whether a count limits how many share one value, as with the guests at a table."""
    counts = (cells % family.shape[-1] for cells in counted_cells(network, family))
    return len(family.axes) == 2 and any(len(v) == family.shape[0] > 2 and (v == v[0]).all() for v in counts)


def _listing(listing: Listing, width: int, partial: bool) -> list[str]:
    """Each row with its value, or with its list of them."""
    rows, values, chosen = listing.rows, listing.values, listing.entries(with_empty=not partial)
    if max(map(len, chosen.values())) == 1:
        return columns(table([(word(rows.labels[row]), "".join(words) or "-") for row, words in chosen.items()]), width)
    whole = len(values.labels)
    return labelled(
        [(word(rows.labels[row]), [f"all {whole}"] if len(w) == whole > 3 else w) for row, w in chosen.items()],
        width,
    )


def _grid(grid: Grid, width: int) -> list[str]:
    across, cells = grid.across, grid.cells()
    names = {row: grid.name(row) for row in cells}
    heads = across.words(width)
    body = [["+".join(cells[row].get(i, ".")) for i in range(len(heads))] for row in names]
    if grid.is_board:
        lines = table(body, gap=" ", right=range(len(heads)))
    else:
        lines = table([["", *heads], *([name, *row] for name, row in zip(names.values(), body, strict=True))])
    if max(map(display_width, lines)) <= width:
        return lines
    entries = {
        row: [f"{word(across.labels[i])}: {'+'.join(w)}" for i, w in sorted(cells[row].items())] for row in names
    }
    return labelled([(name, entries[row]) for row, name in names.items()], width)
