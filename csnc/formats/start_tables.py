"""Reads a start from a CSV file or a workbook, as it was written or as a person has edited it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from csnc.base.diagnostics import ProblemError, listing
from csnc.base.numerals import Numeral
from csnc.formats import answer_tables as layout
from csnc.formats.answer_tables import NAME, fingerprint, shared_headings
from csnc.formats.cells import AmbiguousCell, match_cells
from csnc.formats.start_values import StartValues
from csnc.language.scope import Computed, Family
from csnc.language.values import plain_number
from csnc.model.answers import VALUE, has_values, headings_of, is_definition, labels_by_column
from csnc.tables.files import read_sheets
from csnc.tables.header import TRUTH, find_start, heading_key
from csnc.tables.sheet import Sheet, width_of
from csnc.tables.table import Table, TableColumn

MARKS = TRUTH | {"x": True}  # As people tick a cell.
Value = float | str  # "" is a blank.


class Row(NamedTuple):
    cells: tuple[str, ...]
    value: Value


def read_start_tables(start: StartValues, path: Path) -> None:
    sheets = read_sheets(path, None, start.network.limits)
    left = {heading_key(sheet.name): sheet for sheet in sheets if sheet.name}
    summary = left.pop(layout.SUMMARY, None)
    saved = {row[0]: row[1] for row in summary.rows(0) if len(row) > 1} if summary else {}
    left.pop(layout.STATEMENTS, None)
    left.pop(layout.CHANGES, None)
    for family, titles in layout.sheet_titles(start.network).items():
        table, grid = (left.pop(heading_key(title), None) for title in titles)
        if (table or grid) and not is_definition(family):
            _add_rows(start, family, _edited(start, family, table, grid, saved.get(layout.FINGERPRINT + family.name)))
    if singles := left.pop(layout.SINGLES, None):
        _add_shared(start, _open(start, [singles], [NAME, VALUE]))
    if not (start.listed or summary):  # No sheet is named for a family, so the columns must tell.
        read_start_table(start, sheets, path.stem)
    else:
        start.gone += [f"the sheet '{sheet.name}'" for sheet in left.values()]


def read_start_table(start: StartValues, sheets: Sequence[Sheet], stem: str) -> None:
    """One table, which is of the family that has its columns. The file's `stem` settles a tie."""
    wanted = {family: _columns_of(start, family) for family in start.families.values() if family.axes}
    headings = [heading for own in wanted.values() for heading in own]
    top = find_start(start.file or stem, sheets, [NAME, VALUE, *headings])
    table = Table(top, start.network.limits, is_plain=True)
    fitting = [family for family, own in wanted.items() if all(map(table.named, own))]
    if _is_shared(start, table, [heading for family in fitting for heading in wanted[family]]):
        _add_shared(start, table)
        return
    fitting = fitting or [family for family, own in wanted.items() if _is_renamed(table, own)]
    widths = {family: (len(wanted[family]) - has_values(family), has_values(family)) for family in fitting}
    widest = max(widths.values(), default=None)
    fitting = [family for family in fitting if widths[family] == widest]
    named = [family for family in fitting if family.name == stem]
    chosen = [family for family in named or fitting if not is_definition(family)]
    if len(chosen) > 1:
        advice = f"name the file after its family, as in {chosen[0].name}.csv, or use .xlsx or .json"
        raise table.mistake(f"could be of any of the families {listing(each.name for each in chosen)}", advice)
    if not chosen:
        needs = [f"{each.name} has {', '.join(own)}" for each, own in wanted.items() if not is_definition(each)]
        found = f"row {top.row + 1} has: {listing(filter(None, top.headings))}"
        fault = "is of a definition, which follows from the rest" if fitting else "has the columns of no family"
        raise table.mistake(fault, found, *(needs[:8] or [f"single values have {NAME}, {VALUE}"]))
    _add_rows(start, chosen[0], _listed(start, chosen[0], table))


def _is_shared(start: StartValues, table: Table, indices: Sequence[str]) -> bool:
    """Whether it has a column of families' names. One of the `indices` may have that heading too."""
    if not (table.named(NAME) and table.named(VALUE)):
        return False
    names = table.named(NAME)[0]
    return NAME not in map(heading_key, indices) or (names.name == NAME and bool(start.families.keys() & names.texts))


def _columns_of(start: StartValues, family: Family) -> list[str]:
    headings = headings_of(start.network, family)
    return [*headings, VALUE] if has_values(family) else headings


def _open(start: StartValues, sheets: Sequence[Sheet], names: Sequence[str]) -> Table:
    if not any(map(width_of, sheets[0].opening)):
        raise sheets[0].mistake("is empty", "keep its header to make every member false, or delete the sheet")
    return Table(find_start(sheets[0].file, sheets, names), start.network.limits, is_plain=True)


def _is_renamed(table: Table, headings: Sequence[str]) -> bool:
    """Whether some of the headings are in their places, and just as many others stand in for indices."""
    places = {place: found[0].position for place, name in enumerate(headings) if (found := table.named(name))}
    if len(table.columns) != len(headings) or (VALUE in headings and not table.named(VALUE)):
        return False
    return bool(places) and all(place == position for place, position in places.items())


def _column(table: Table, heading: str) -> TableColumn:
    if len(found := table.named(heading)) != 1:
        known = f"it has: {listing(column.name for column in table.columns)}"
        raise table.mistake(f"has {'more than one column' if found else 'no column'} '{heading}'", known)
    return found[0]


def _texts(column: TableColumn) -> list[str]:
    return [column.texts[code] for code in column.codes.tolist()]


def _values(table: Table, column: TableColumn) -> list[Value]:
    values: list[Value] = []
    for value in table.values(column):
        value = float(value.value) if isinstance(value, Numeral) else value
        values.append(plain_number(value) if isinstance(value, float) else MARKS.get(value.casefold(), value))
    return [values[code] for code in column.codes.tolist()]


def _listed(start: StartValues, family: Family, table: Table) -> list[Row]:
    """A hypothesis with a row is true, unless a column of values has been added to say otherwise."""
    headings = _columns_of(start, family)
    if not all(map(table.named, headings)) and _is_renamed(table, headings):
        columns = list(table.columns)
    else:
        if table.named(VALUE) and VALUE not in map(heading_key, headings):
            headings.append(VALUE)
        columns = [_column(table, heading) for heading in headings]
    width = sum(axis.width for axis in family.axes)
    for column in columns[:width]:
        if column.where("").any():
            raise table.mistake(f"has an empty cell in {column.place_of('')}")
    start.gone += [f"the column '{each.name}'" for each in table.columns if each not in columns and any(each.texts)]
    values = _values(table, columns[width]) if columns[width:] else [1] * len(table.rows)
    return list(map(Row, zip(*map(_texts, columns[:width]), strict=True), values))


def _gridded(start: StartValues, family: Family, sheet: Sheet) -> list[Row]:
    headings, labels = headings_of(start.network, family), labels_by_column(family)
    if not 2 <= len(headings) <= 3 - has_values(family):
        raise sheet.mistake(f"is a grid, but the columns of {family.name} are now {listing(headings)}")
    table = _open(start, [sheet], [headings[0], *map(str, labels[1])])
    side, *columns = (column for column in table.columns if any(column.texts))
    rows = []
    for column in columns:
        cells = _texts(column) if len(headings) == 3 else _values(table, column)
        for label, cell in zip(_texts(side), cells, strict=True):
            if cell != "" and len(headings) == 3:
                rows.append(Row((label, column.name, str(cell)), 1))
            elif cell != "":
                rows.append(Row((label, column.name), cell))
    return rows


def _edited(
    start: StartValues, family: Family, table: Sheet | None, grid: Sheet | None, saved: str | None
) -> list[Row]:
    """A family's table or its grid: whichever is no longer as it was `saved`."""
    versions = [_listed(start, family, _open(start, [table], _columns_of(start, family)))] if table else []
    if grid:
        versions.append(_gridded(start, family, grid))
    by_print = {_fingerprint(family, rows): rows for rows in versions}
    if len(by_print) > 1:
        by_print.pop(saved or "", None)
    if table and grid and len(by_print) > 1:
        message = f"the sheets '{table.name}' and '{grid.name}' differ, and neither is as it was written"
        raise ProblemError(message, start.file, "delete the one that is out of date")
    return next(iter(by_print.values()))


def _fingerprint(family: Family, rows: Sequence[Row]) -> str:
    if isinstance(family, Computed):
        return fingerprint((*cells, value) for cells, value in rows if value != "")
    return fingerprint(cells if value == 1 else (*cells, value) for cells, value in rows if value != 0)


def _add_shared(start: StartValues, table: Table) -> None:
    """A table with a column of names."""
    values, places = _values(table, _column(table, VALUE)), defaultdict(list)
    for place, name in enumerate(_texts(_column(table, NAME))):
        places[name].append(place)
    folded = {heading_key(name): name for name in start.families}
    for name, own in places.items():
        if len(table.columns) == 2 and heading_key(name) not in folded:  # As in `x[1]`, or an LP file's own name.
            for place in (place for place in own if values[place] != ""):
                start.add_name(name, values[place])
            continue
        family = start.add_family(name if name in start.families else folded.get(heading_key(name), name))
        if family and not is_definition(family):
            columns = [_texts(_column(table, heading)) for heading in shared_headings(start.network, family)]
            rows = [Row(tuple(column[place] for column in columns), values[place]) for place in own]
            _add_rows(start, family, [row for row in rows if any(row.cells) or not family.axes])


def _add_rows(start: StartValues, family: Family, rows: Sequence[Row]) -> None:
    start.add_family(family.name)
    origins = [column.origin for axis in family.axes for column in axis.members.columns]
    try:
        matches = [
            match_cells(list(dict.fromkeys(row.cells[place] for row in rows)), labels, origin.day_first)
            for place, (labels, origin) in enumerate(zip(labels_by_column(family), origins, strict=True))
        ]
    except AmbiguousCell as cell:
        advice = "write it as the problem does, and a date with its year first"
        raise ProblemError(f"'{cell}' could be more than one index of {family.name}", start.file, advice) from None
    for cells, value in rows:
        if value != "" or not isinstance(family, Computed):  # An integer that is left blank is free.
            start.add_member(family, [found.get(cell, cell) for found, cell in zip(matches, cells, strict=True)], value)
