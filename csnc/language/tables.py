"""Turns the tables of csv(), matrix() and data frames into sets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Mistake, Placed, ProblemError, listing, plural, suggestion
from csnc.base.index import Index
from csnc.language import syntax
from csnc.language.scope import Members, Scope
from csnc.language.values import Column, Values, concatenate, nothing, take
from csnc.tables.files import frame_cells, read_sheets, typed_sheet
from csnc.tables.header import Start, find_start, heading_key
from csnc.tables.numbers import is_number
from csnc.tables.table import TOTAL, Table, TableColumn


def read_columns(scope: Scope, call: syntax.Call, path: str, names: Sequence[str], sheet: str | None) -> Members:
    """The distinct rows of the named columns."""
    with _blamed(scope, call, path):
        start = _open(scope, path, names, sheet)
        keys, headings = list(map(heading_key, start.headings)), list(filter(None, start.headings))
        for name, place in zip(names, call.parts[1:], strict=False):
            if heading_key(name) not in keys:
                known = f"row {start.row + 1} has: {listing(headings, 12)}"
                advice = "columns are separated by commas, semicolons or tabs" if len(headings) == 1 else ""
                raise Mistake(place, f"'{path}' has no column '{name}'", suggestion(name, headings), known, advice)
        return _distinct_rows(scope, call, f"'{path}'", Table(start, scope.limits), names)


def read_frame(scope: Scope, node: Placed, frame: Any, names: Sequence[str] | None) -> Members:
    """The distinct rows of a data frame: of the named columns if it has them, and otherwise of all, by position."""
    wanted = list(map(heading_key, names or ()))
    if any(heading_key(str(level)) in wanted and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    headings = list(map(str, frame.columns))
    keys = list(map(heading_key, headings))
    with _blamed(scope, node, None):
        if not names or not set(wanted) <= set(keys):
            if any(key in wanted and wanted.index(key) != position for position, key in enumerate(keys)):
                message = f"the table has only some of the columns {listing(names or ())}, and in other places"
                raise ProblemError(message, None, f"it has: {listing(headings, 12)}")
            names = headings = [f"column {position + 1}" for position in range(len(headings))]
        if not headings:
            return Members(nothing())
        start = Start(typed_sheet("the data frame", frame_cells(frame), {"inf", "-inf"}), 0, headings, False)
        return _distinct_rows(scope, node, "the data frame", Table(start, scope.limits), names)


def read_matrix(scope: Scope, call: syntax.Call, path: str, sheet: str | None) -> Values:
    """(row label, column label, value) for each cell that is not blank, row by row."""
    with _blamed(scope, call, path):
        start = _open(scope, path, (), sheet)
        table, header = Table(start, scope.limits), start.headings
        left, *columns = table.columns
        columns = [column for column in columns if header[column.position] or any(column.texts)]
        if not columns:
            raise table.mistake("has no row of column labels", "a matrix has labels along its top and its left side")
        if left.where("").any():
            raise table.mistake(f"has no label at the start of row {table.rows[left.where('').argmax()]}")
        if unlabelled := [column for column in columns if not header[column.position]]:
            raise table.mistake(f"has no label at the top of column {unlabelled[0].position + 1}")
        labels = [column.name for column in columns]
        top = TableColumn("labels", 0, labels, np.arange(len(labels)), np.full(len(labels), start.row + 1))
        side, across, *cells = (_decode(scope, table, column) for column in (left, top, *columns))
        for column, kind in ((side, "row"), (across, "column")):
            if (repeats := Index([_keys(scope, column)]).first != np.arange(len(column.codes))).any():
                label = scope.symbols.at(column, int(repeats.argmax()))
                raise table.mistake(f"has more than one {kind} labelled '{label}'")
        filled = ~np.array([column.where("") for column in columns])
        numeric = [any(is_number(c.texts[c.codes[row]]) for c in columns) for row in range(len(table.rows))]
        if len(numeric) > 1 and filled[:, 0].all() and not numeric[0] and all(numeric[1:]):
            advice = "keep one row of labels, and no wide title"
            raise table.mistake(f"has a second row of labels, row {table.rows[0]}", advice)
        if len(labels) > 2 and any(TOTAL.fullmatch(label) and label not in left.texts for label in labels):
            raise table.mistake("has a column of totals, which would be read as data", "delete that column")
    values = concatenate(cells)
    rows, places = np.nonzero(filled.T)
    return take(side, rows), take(across, places), take(values, places * len(table.rows) + rows)


def _open(scope: Scope, path: str, names: Sequence[str], sheet: str | None) -> Start:
    scope.log.tables.append((file := scope.source.path_of(path)).absolute())
    return find_start(path, read_sheets(file, sheet, scope.limits), names)


@contextmanager
def _blamed(scope: Scope, place: Placed, path: str | None) -> Iterator[None]:
    """Points the reader's errors at the call."""
    try:
        yield
    except ProblemError as error:
        cause, subject = error.diagnostic, f"'{path}'" if path else "the data frame"
        if cause.message.startswith("the table "):
            raise Mistake(place, cause.message.replace("the table", subject, 1), *cause.notes) from None
        notes = cause.notes or [suggestion(path or "", (file.name for file in scope.source.folder.glob("*.*")))]
        raise Mistake(place, f"{cause.location}: {cause.message}", *notes) from None


def _decode(scope: Scope, table: Table, column: TableColumn) -> Column:
    return scope.symbols.cells(table.values(column))[column.codes]


def _keys(scope: Scope, column: Column) -> Ints:
    return scope.symbols.keys(column, column.origin.clashes, column.origin.day_first)


def _distinct_rows(scope: Scope, place: Placed, subject: str, table: Table, names: Sequence[str]) -> Members:
    chosen = []
    for name in names:
        found, *more = table.named(name)
        if more:
            raise table.mistake(f"has more than one column named '{name}'", "give each its own name")
        if found.where("").any():
            raise table.mistake(f"has an empty cell in {found.place_of('')}")
        chosen.append(found)
    columns = [_decode(scope, table, column) for column in chosen]
    if len(orders := {column.origin.day_first for column in columns} - {None}) == 1:  # One table has one custom.
        for column in columns:
            column.origin = column.origin._replace(day_first=next(iter(orders)))
    index, rows, cause = Index([_keys(scope, column) for column in columns]), table.rows, ""
    if len(kept := index.distinct) < len(rows):
        same = Index([index.first, *(column.codes for column in table.columns if column not in chosen)]).first
        positions = np.arange(len(same))
        if len(repeats := np.flatnonzero(same != positions)):
            named = listing((f"{rows[i]} repeats {rows[same[i]]}" for i in repeats), 5)
            scope.warn(place, f"{subject} has {plural(len(repeats), 'repeated row')}, counted once: row {named}")
        if len(merged := np.flatnonzero((same == positions) & (index.first != positions))):
            pair = f"rows {rows[index.first[merged[0]]]} and {rows[merged[0]]} of {subject}"
            cause = f"{pair} differ only in columns that were left out, so they count once"
            for column in columns:
                column.origin = column.origin._replace(merged=cause)
    return Members(take(columns[0] if len(columns) == 1 else tuple(columns), kept), merged=cause)
