"""The solution view: each family in its natural shape, one below another."""

from collections.abc import Iterable, Iterator, Sequence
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
from csnc.views.figures import matrices, panels
from csnc.views.figures.canvas import add_sheet, new_page, notice, write
from csnc.views.figures.detail import Detail
from csnc.views.figures.graded import graded_family, graded_list, is_shaded
from csnc.views.figures.graph import draw_graph
from csnc.views.figures.levels import MOST_FIXED, MOST_ITEMS, group_units, is_readable
from csnc.views.figures.panels import SPACE, Cell, Panel
from csnc.views.figures.pooled import PooledNetwork, places_of
from csnc.views.figures.sketch import Sketch
from csnc.views.figures.style import ALARM, FILLS, MUTED, NAMED, PALE, colour_in, fills_for, shorten, signed, verdict
from csnc.views.figures.written import NO_INPUT, lacks_input
from csnc.views.text.layout import word
from csnc.views.text.shapes import Board, Grid, Listing, Subset, counted_cells, family_title, shape_of
from csnc.views.text.values import spell_value, value_table

MOST_CELLS = 700  # Labelled ones in a figure. Matplotlib lays out each label by itself, slowly.
MOST_PANELS = 12  # They are stacked, so more would make the page too tall to read.
MOST_COLUMNS = 40  # Of a table. More would not fit across a page.
MOST_PLACED = 160  # Labelled nodes. More are too small on a page, and read better as a board or a list.
MOST_SIDE = 2000  # Of a board, whose cells are by then smaller than a pixel.
NOTHING = Cell("none", on=False)


def draw_solution(solution: Solution) -> Figure:
    network = solution.network
    if not network.size and not network.computed:
        return notice(network, verdict(solution), "There are no hypotheses.")
    if solution.levels is not None and lacks_input(network, solution.levels):
        hint = f"Cue a unit, as in: bias {shorten(network.names[0], 40)}"
        return notice(network, NO_INPUT, f"Every activation is {signed(solution.levels[0])}.\n{hint}")
    if drawn := _as_placed(solution) or _as_map(solution):
        return draw_graph(network, drawn, solution)
    shown, left_out = state_panel(solution)
    if solution.levels is not None and any(map(is_shaded, network.hypothesis_families)):
        shown = panels.stack([("", shown), ("", matrices.activation_key(solution.levels.min(initial=0)))])
    notes = [(line, MUTED) for line in and_more(left_out, "family", "families", lead="")]
    notes += [(line, ALARM) for line in _breaches(solution)]
    width, height = max(6.5, shown.width + 0.8), shown.height + SPACE + 0.25 * len(notes) + 0.15
    figure = new_page(network, verdict(solution), width, height)
    axes, y = add_sheet(figure, 0, -height), -shown.height - SPACE
    shown.paint(axes, (width - shown.width) / 2, 0)
    for i, (note, colour) in enumerate(notes):
        write(axes, 0.4, y - 0.25 * i - 0.05, shorten(note, int(12.5 * width)), 9.5, ha="left", color=colour)
    return figure


def _breaches(solution: Solution) -> list[str]:
    lines = [
        f"{statement.location.place} is broken {plural(len(list(group)), 'time')}: {statement.location.text}"
        for statement, group in groupby(solution.broken, lambda instance: instance.statement)
    ]
    return lines[:5] + and_more(len(lines) - 5, "statement", lead="")


def _as_placed(solution: Solution) -> Sketch | None:
    """Hypotheses that each have a place of their own are seen there, without their links if those are a tangle."""
    network, places = solution.network, places_of(solution.network)
    if network.circuit or network.computed or network.items > MOST_ITEMS or not 1 < network.size <= MOST_PLACED:
        return None
    if np.isnan(places).any() or len(np.unique(places, axis=0)) < len(places):
        return None
    pooled = PooledNetwork(network)
    drawn = Detail(pooled, np.arange(pooled.flat.size)).drawn
    if is_readable(drawn, is_last_resort=True):
        return drawn
    family = network.families[0]
    if family.size == network.size and len(family.axes) == 2:  # Bare nodes say no more than a board, and less well.
        return None
    return Sketch(f"{drawn.caption}, without their links", drawn.nodes[: network.size], positions=places)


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
    if solution.levels is not None and len(family.axes) == 2:  # A node for each group would hide the activations.
        return None
    pooled = PooledNetwork(network)
    owner = group_units(pooled.flat)
    if owner.max() + 1 != family.shape[0]:
        return None
    drawn = Detail(pooled, owner).drawn
    is_plain = len(drawn.nodes) == family.shape[0] and drawn.links and not drawn.bands and not drawn.on_grid
    return drawn if is_plain and is_readable(drawn, is_last_resort=True) else None


def state_panel(solution: Solution, *, numbered: bool = True, is_final: bool = True) -> tuple[Panel, int]:
    """The families under their titles, and how many there was no room for.

    Activations may be `numbered`. A state that is not final gets shapes that do not depend on what is true.
    """
    network, state, levels = solution.network, solution.state, solution.levels
    singles = [family for family in network.families if not family.axes]
    indexed = [family for family in network.hypothesis_families if family.axes and family.size and not family.is_hidden]
    values = dict(zip(network.computed, computed_values(network, state), strict=True))
    indexed += [family for family in values if family.axes and family.size]
    room = MOST_CELLS // max(1, min(len(indexed), MOST_PANELS) // 2)
    shown = []
    if singles:
        names = [f"{one.name}: {one.description}" if one.description else one.name for one in singles]
        units = np.array([family.first for family in singles])
        if levels is not None:
            listed = graded_list(names, levels[units], state[units], numbered=numbered)
        else:
            listed = (
                _subset(state[units], names, FILLS[0], room)
                or matrices.truths(matrices.in_rows(names, state[units]))[1]
            )
        shown.append(("hypotheses", listed))
    if named := [Cell(f"{one.name} = {spell_value(own[0])}", FILLS[1]) for one, own in values.items() if not one.axes]:
        shown.append(("values", panels.chips([("", named[:room])])))
    for position, family in enumerate(indexed[:MOST_PANELS]):
        on, fill, title = state[family.units], FILLS[position % len(FILLS)], family_title(family)
        if isinstance(family, Computed):
            shown.append(_values(family, values[family], fill, room))
        elif levels is not None and (is_shaded(family) or not is_final):
            shown.append((title, graded_family(family, levels[family.units], on, numbered=numbered)))
        elif panel := _shaped(solution, family, fill, room):
            shown.append((title, panel))
        else:
            shown.append((title, _pixels(family, on)))
    return panels.stack(shown), len(indexed[MOST_PANELS:])


def _values(family: Computed, values: list[float], fill: str, room: int) -> tuple[str, Panel]:
    """A table or a list, shaded by value. If there are too many to write, just the shades."""
    title, low, spread = family_title(family), min(values), max(values) - min(values)
    if len(values) > room:
        if family.literals is not None:
            return title, _pixels(family, np.array(values, bool))
        return title, matrices.amounts(matrices.by_rows(family, values))
    texts = list(map(spell_value, values))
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
        return _subset(on, [word(label) for label in shape.members.labels], fill, room)
    if (stops := _stops(network, family, on)) is not None:
        return stops
    if isinstance(shape, Board):
        return panels.board(shape.cells)
    if on.sum() > room:
        return None
    return _listing(shape, fill) if isinstance(shape, Listing) else _grid(network, family, shape, units[on], fill, room)


def _subset(on: Bools, names: Sequence[str], fill: str, room: int) -> Panel | None:
    """Every member if there is room, and else the true ones."""
    if on.sum() > room:
        return None
    shown = range(len(on)) if len(on) <= room // 4 else np.flatnonzero(on).tolist()
    fills = _own_colours(names, fill)
    cells = [Cell(shorten(names[i], 46), fills[names[i]], float(on[i]), bool(on[i])) for i in shown]
    panel = panels.chips([("", cells or [NOTHING])])
    return panel if len(shown) == len(on) else panels.labelled(f"the {len(shown):,} true of {len(on):,}", panel)


def _own_colours(words: Iterable[str], fill: str) -> dict[str, str]:
    """`fill` for all, unless some name colours: those then have their own, and the rest are grey."""
    own = {text: NAMED.get(text.lower()) for text in words}
    rest = PALE if any(own.values()) else fill
    return {text: colour or rest for text, colour in own.items()}


def _pixels(family: Family, on: Bools) -> Panel:
    meaning, panel = matrices.truths(matrices.by_rows(family, on))
    return panels.labelled(f"{on.sum():,} of {len(on):,} true, {meaning}", panel)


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
    own = _own_colours((text for _, words in entries for text in words), fill)
    if len(entries) > 15 and all(len(words) <= 1 for _, words in entries):
        chosen = [(name, "".join(words)) for name, words in entries]
        return panels.chips([("", [Cell(f"{name}: {text or '-'}", own.get(text, "#ffffff")) for name, text in chosen])])
    names = [name for name, _ in entries]
    is_sorting = any(len(words) > 1 for _, words in entries) and len(entries) <= len(FILLS)
    is_by_row = set(own.values()) <= {fill} and (is_sorting or bool(colour_in(names)))
    fills = (fills_for(names) if is_sorting else _own_colours(names, fill)) if is_by_row else {}
    return panels.chips(
        [(name, [Cell(text, fills.get(name, own[text])) for text in words] or [NOTHING]) for name, words in entries]
    )


def _grid(network: Network, family: Family, grid: Grid, true: Ints, fill: str, room: int) -> Panel | None:
    rows, columns, values = grid.cells(), grid.across.words(), grid.inner.words()
    if not rows or len(rows) * len(columns) > room or len(columns) > MOST_COLUMNS:
        return None
    fills = fills_for(values) if len(values) <= len(FILLS) else _own_colours(values, fill)
    cells = {
        (i, j): Cell(", ".join(words), fills.get(words[0], fill) if len(words) == 1 else PALE)
        for i, row in enumerate(rows.values())
        for j, words in row.items()
    }
    if not grid.is_board or len(rows) != len(columns):
        return panels.table([grid.name(row) for row in rows], columns, cells)
    given = np.isin(2 * true, flat_form(network).hard.clamps)
    clues = set(zip(grid.down[0].places[given].tolist(), grid.across.places[given].tolist(), strict=True))
    for key, cell in cells.items():
        cell.fill, cell.bold = NAMED.get(cell.text.lower(), PALE if key in clues else "#ffffff"), key in clues
    return panels.puzzle(len(columns), cells, next(_boxes(network, family), (len(rows), len(rows))))


def _boxes(network: Network, family: Family) -> Iterator[tuple[int, int]]:
    """The height and width of each kind of block that a count ranges over."""
    if len(family.axes) != 3:
        return
    for cells in counted_cells(network, family):
        height, width = (len(set(places.tolist())) for places in np.unravel_index(cells, family.shape)[:2])
        if min(height, width) > 1 and height * width == len(cells):
            yield height, width
