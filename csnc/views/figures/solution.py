"""The solution view: each family in its natural shape, one below another."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from matplotlib.figure import Figure

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import and_more, plural
from csnc.language.scope import Computed, Family
from csnc.model.evaluate import computed_values
from csnc.model.network import Network
from csnc.pipeline import flat_form
from csnc.solve.outcome import Solution
from csnc.views.figures import panels
from csnc.views.figures.canvas import add_sheet, new_page, notice, write
from csnc.views.figures.detail import Detail
from csnc.views.figures.graph import draw_graph
from csnc.views.figures.levels import MOST_FIXED, MOST_ITEMS, group_units, is_readable
from csnc.views.figures.panels import Cell, Panel
from csnc.views.figures.pooled import PooledNetwork, places_of
from csnc.views.figures.sketch import Sketch
from csnc.views.figures.style import ALARM, FILLS, MUTED, PALE, fills_for, shorten, verdict
from csnc.views.text.layout import word
from csnc.views.text.shapes import Board, Grid, Listing, Subset, counted_cells, family_title, shape_of
from csnc.views.text.values import spell_value, value_table

MOST_CELLS = 700  # Labelled ones in a figure. Matplotlib lays out each label by itself, slowly.
MOST_PANELS = 12  # They are stacked, so more would make the page too tall to read.
MOST_COLUMNS = 40  # Of a table. More would not fit across a page.
MOST_SIDE = 2000  # Of a board, whose cells are by then smaller than a pixel.
TITLE, SPACE = 0.36, 0.2  # Inches above and below a panel.
NOTHING = Cell("none", on=False)


def draw_solution(solution: Solution) -> Figure:
    network = solution.network
    if not network.size and not network.computed:
        return notice(network, verdict(solution), "There are no hypotheses.")
    if drawn := _as_map(solution):
        return draw_graph(network, drawn, solution)
    shown, left_out = _panels(solution)
    notes = [(line, MUTED) for line in and_more(left_out, "family", "families", lead="")]
    notes += [(line, ALARM) for line in _breaches(solution)]
    widest = max((panel.width for _, panel in shown), default=0)
    width = max(6.5, widest + 0.8)
    height = sum(TITLE + panel.height + SPACE for _, panel in shown) + 0.25 * len(notes) + 0.15
    figure = new_page(network, verdict(solution), width, height)
    axes, x, y = add_sheet(figure, 0, -height), (width - widest) / 2, 0.0
    for title, panel in shown:
        write(axes, x, y - TITLE / 2, shorten(title, int(10 * (width - x))), 11, ha="left", weight="bold")
        panel.paint(axes, x, y - TITLE)
        y -= TITLE + panel.height + SPACE
    for i, (note, colour) in enumerate(notes):
        write(axes, 0.4, y - 0.25 * i - 0.05, shorten(note, int(12.5 * width)), 9.5, ha="left", color=colour)
    return figure


def _breaches(solution: Solution) -> list[str]:
    lines = [
        f"{statement.location.place} is broken {plural(len(list(group)), 'time')}: {statement.location.text}"
        for statement, group in groupby(solution.broken, lambda instance: instance.statement)
    ]
    return lines[:5] + and_more(len(lines) - 5, "statement", lead="")


def _as_map(solution: Solution) -> Sketch | None:
    """A lone family that colours a graph, or splits one, is best seen on that graph."""
    network = solution.network
    if network.circuit or network.computed:
        return None
    if len(network.families) != 1 or not network.families[0].axes or network.items > MOST_ITEMS:
        return None
    family = network.families[0]
    if len(family.axes) > 2 or family.shape[0] > MOST_FIXED or family.size > len(FILLS) * family.shape[0]:
        return None
    pooled = PooledNetwork(network)
    owner = group_units(pooled.flat)
    if owner.max() + 1 != family.shape[0]:
        return None
    drawn = Detail(pooled, owner).drawn
    is_plain = len(drawn.nodes) == family.shape[0] and drawn.links and not drawn.bands and not drawn.on_grid
    return drawn if is_plain and is_readable(drawn) else None


def _panels(solution: Solution) -> tuple[list[tuple[str, Panel]], int]:
    """Titled panels, and how many families there was no room for."""
    network, state = solution.network, solution.state
    singles = [family for family in network.families if not family.axes]
    indexed = [family for family in network.hypothesis_families if family.axes and family.size and not family.is_hidden]
    values = dict(zip(network.computed, computed_values(network, state), strict=True))
    indexed += [family for family in values if family.axes and family.size]
    room = MOST_CELLS // max(1, min(len(indexed), MOST_PANELS) // 2)
    shown = []
    if singles:
        names = [f"{one.name}: {one.description}" if one.description else one.name for one in singles]
        units = np.array([family.first for family in singles])
        shown.append(("hypotheses", _subset(solution, units, names, FILLS[0], room) or _pixels(state[units])))
    if named := [Cell(f"{one.name} = {spell_value(own[0])}", FILLS[1]) for one, own in values.items() if not one.axes]:
        shown.append(("values", panels.chips([("", named[:room])])))
    for position, family in enumerate(indexed[:MOST_PANELS]):
        on, fill, title = state[family.units], FILLS[position % len(FILLS)], family_title(family)
        if isinstance(family, Computed):
            shown.append(_values(family, values[family], fill, room))
        elif panel := _shaped(solution, family, fill, room):
            shown.append((title, panel))
        else:
            shown.append((f"{title}: {on.sum():,} of {len(on):,} true, a dark cell each, in order", _pixels(on)))
    return shown, len(indexed[MOST_PANELS:])


def _values(family: Computed, values: list[float], fill: str, room: int) -> tuple[str, Panel]:
    """A table or a list, shaded by value. If there are too many, the first of them."""
    title, low, spread = family_title(family), min(values), max(values) - min(values)
    if len(values) > room:
        title += f": the first {room:,} of {len(values):,}"
    texts = list(map(spell_value, values[:room]))
    table, is_truth = value_table(family, texts), family.literals is not None
    cells = {}
    for (place, text), value in zip(table.cells.items(), values, strict=False):
        level = value if is_truth else 0.2 + 0.8 * (value - low) / (spread or 1)
        cells[place] = Cell("" if is_truth and table.heads else text, fill, float(level), bool(value) or not is_truth)
    if table.heads and len(table.heads) <= MOST_COLUMNS and len(table.rows) * len(table.heads) <= 2 * room:
        return title + (" (shaded where true)" if is_truth else ""), panels.table(table.rows, table.heads, cells)
    for (row, column), cell in cells.items():
        cell.text = " ".join([table.rows[row], *table.heads[column : column + 1]]) + f": {table.cells[row, column]}"
    return title, panels.chips([("", list(cells.values()))])


def _shaped(solution: Solution, family: Family, fill: str, room: int) -> Panel | None:
    """None if the family has too many cells to label."""
    network, on = solution.network, solution.state[family.units]
    shape = shape_of(network, family, on, MOST_SIDE, MOST_SIDE)
    units = np.arange(family.first, family.units.stop)
    if isinstance(shape, Subset):
        return _subset(solution, units, [word(label) for label in shape.members.labels], fill, room)
    if (stops := _stops(network, family, on)) is not None:
        return stops
    if isinstance(shape, Board):
        return panels.board(shape.cells)
    if on.sum() > room:
        return None
    return _listing(shape, fill) if isinstance(shape, Listing) else _grid(network, family, shape, units[on], fill, room)


def _subset(solution: Solution, units: Ints, names: Sequence[str], fill: str, room: int) -> Panel | None:
    """Every member if there is room, and else the true ones."""
    state, levels = solution.state[units], None if solution.levels is None else solution.levels[units]
    if state.sum() > room:
        return None
    shown = range(len(units)) if len(units) <= room // 4 else np.flatnonzero(state).tolist()
    cells = []
    for i in shown:
        text = shorten(names[i], 46) + ("" if levels is None else f"  {levels[i]:.2f}")
        level = float(state[i] if levels is None else np.clip(levels[i], 0, 1))
        cells.append(Cell(text, fill, level, bool(state[i])))
    return panels.chips([("", cells or [NOTHING])])


def _pixels(on: Bools) -> Panel:
    across = int(np.ceil(np.sqrt(2 * len(on))))
    return panels.board(np.pad(on, (0, -len(on) % across)).reshape(-1, across))


def _stops(network: Network, family: Family, on: Bools) -> Panel | None:
    """A permutation is a route if `place` gives each member of one index a single position."""
    if len(family.shape) != 2 or not network.places:
        return None
    cells, places = on.reshape(family.shape), places_of(network)[family.units].reshape(*family.shape, 2)
    if not ((cells.sum(axis=0) == 1).all() and (cells.sum(axis=1) == 1).all()):
        return None
    for axis, chosen, spots in zip(family.axes, (cells, cells.T), (places, places.swapaxes(0, 1)), strict=True):
        low, high = np.fmin.reduce(spots, axis=1), np.fmax.reduce(spots, axis=1)
        if (low == high).all():
            order = chosen.argmax(axis=0)
            return panels.route([word(axis.labels[i]) for i in order], low[order])
    return None


def _listing(listing: Listing, fill: str) -> Panel:
    """A numbered sequence, or rows with their values. Where many rows share a few values, those lead."""
    rows, values = listing.rows, listing.values
    if rows.is_unique and len(values.labels) < len(rows.labels):
        listing = Listing(values, rows)
    entries = [(word(listing.rows.labels[row]), words) for row, words in listing.entries(with_empty=True).items()]
    if not entries:
        return panels.chips([("", [NOTHING])])
    if len(entries) > 15 and all(len(words) <= 1 for _, words in entries):
        return panels.chips([("", [Cell(f"{name}: {''.join(words) or '-'}", fill) for name, words in entries])])
    is_sorting = any(len(words) > 1 for _, words in entries) and len(entries) <= len(FILLS)
    fills = fills_for(name for name, _ in entries) if is_sorting else {}
    return panels.chips(
        [(name, [Cell(text, fills.get(name, fill)) for text in words] or [NOTHING]) for name, words in entries]
    )


def _grid(network: Network, family: Family, grid: Grid, true: Ints, fill: str, room: int) -> Panel | None:
    rows, columns, values = grid.cells(), grid.across.words(), grid.inner.words()
    if not rows or len(rows) * len(columns) > room or len(columns) > MOST_COLUMNS:
        return None
    fills = fills_for(values) if len(values) <= len(FILLS) else {}
    cells = {
        (i, j): Cell(", ".join(words), fills.get(words[0], fill) if len(words) == 1 else PALE)
        for i, row in enumerate(rows.values())
        for j, words in row.items()
    }
    if not grid.is_board or len(rows) != len(columns):
        return panels.table([grid.name(row) for row in rows], columns, cells)
    given = np.isin(2 * true, flat_form(network).hard.clamps)
    clues = set(zip(grid.down[0].places[given].tolist(), grid.across.places[given].tolist(), strict=True))
    cells = {key: Cell(c.text, PALE if key in clues else "#ffffff", bold=key in clues) for key, c in cells.items()}
    return panels.puzzle(len(columns), cells, next(_boxes(network, family), (len(rows), len(rows))))


def _boxes(network: Network, family: Family) -> Iterator[tuple[int, int]]:
    """The height and width of each kind of block that a count ranges over."""
    if len(family.axes) != 3:
        return
    for cells in counted_cells(network, family):
        height, width = (len(set(places.tolist())) for places in np.unravel_index(cells, family.shape)[:2])
        if min(height, width) > 1 and height * width == len(cells):
            yield height, width
