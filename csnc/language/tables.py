"""Reads csv() and matrix() tables, finding their headers and turning their cells into values."""

from collections.abc import Sequence

import numpy as np

from csnc.base.diagnostics import Mistake, ProblemError, listing, plural, suggestion
from csnc.base.index import Index
from csnc.base.text import read_text, tidy
from csnc.language import syntax
from csnc.language.scope import Scope
from csnc.language.sheet import SEPARATORS, TOTAL, Body, Cells, Sheet, heading_key, width_of
from csnc.language.values import Column, Values, take


def read_columns(scope: Scope, call: syntax.Call, path: str, names: Sequence[str]) -> Values:
    """The distinct rows of the named columns."""
    table = _Table(scope, call, path)
    separator, row, header = table.find_header(names)
    body = table.read_body(separator, row, width_of(header))
    headings = list(map(heading_key, header))
    for name in names:
        if headings.count(heading_key(name)) > 1:
            raise table.mistake(f"has more than one column named '{name}'", "give each its own name")
    chosen = [headings.index(heading_key(name)) for name in names]
    for name, position in zip(names, chosen, strict=True):
        blank = body.columns[position].blank
        if blank.any():
            raise table.mistake(f"has an empty cell in row {body.rows[blank.argmax()]}, column '{name}'")
    columns = table.decode(body, chosen)
    headed = [column.equals(heading.strip()) for column, heading in zip(body.columns, header, strict=False)]
    if (again := np.logical_and.reduce(headed)).any():
        scope.warn(call, f"row {body.rows[again.argmax()]} of '{path}' repeats the header, and is read as data")

    index = Index([column.codes for column in columns])
    kept = index.distinct
    if len(kept) < len(body.rows):
        others = [column.codes for position, column in enumerate(body.columns) if position not in chosen]
        same = Index([index.first, *others]).first
        positions = np.arange(len(same))
        if len(repeats := np.flatnonzero(same != positions)):
            named = listing((f"{body.rows[i]} repeats {body.rows[same[i]]}" for i in repeats), 5)
            scope.warn(call, f"'{path}' has {plural(len(repeats), 'repeated row')}, counted once: row {named}")
        if len(merged := np.flatnonzero((same == positions) & (index.first != positions))):
            rows = f"rows {body.rows[index.first[merged[0]]]} and {body.rows[merged[0]]} of '{path}'"
            for column in columns:
                column.merged = f"{rows} differ only in columns that were left out, so they count once"
    return take(columns[0] if len(columns) == 1 else tuple(columns), kept)


def read_matrix(scope: Scope, call: syntax.Call, path: str) -> Values:
    """(row label, column label, value) for each cell that is not blank, row by row."""
    table = _Table(scope, call, path)
    separator, widths = table.guess_separator()
    if max(widths, default=0) < 2:
        raise table.mistake("has no row of column labels", "a matrix has labels along its top and its left side")
    row = next(row for row, width in enumerate(widths) if width > 1 and 2 * width > max(widths))
    header = table.opening[separator][row][: widths[row]]
    body = table.read_body(separator, row, len(header))
    filled = ~np.array([column.blank for column in body.columns])
    if not filled[0].all():
        raise table.mistake(f"has no label at the start of row {body.rows[filled[0].argmin()]}")
    used = [position for position in range(1, len(header)) if header[position].strip() or filled[position].any()]
    if unlabelled := [position for position in used if not header[position].strip()]:
        raise table.mistake(f"has no label at the top of column {unlabelled[0] + 1}")

    top = Body([Cells([header[position].strip() for position in used])], np.full(len(used), row + 1), separator)
    side, *cells = table.decode(body, [0, *used])
    (across,) = table.decode(top, [0])
    for column, kind in ((side, "row"), (across, "column")):
        repeats = Index([column.codes]).first != np.arange(len(column.codes))
        if repeats.any():
            label = scope.symbols.at(column, int(repeats.argmax()))
            raise table.mistake(f"has more than one {kind} labelled '{label}'")
    numeric = np.logical_or.reduce([~cell.is_symbol for cell in cells])
    if len(numeric) > 1 and filled[used, 0].all() and not numeric[0] and numeric[1:].all():
        raise table.mistake(
            f"has a second row of labels, row {body.rows[0]}", "keep one row of labels, and no wide title"
        )
    if len(used) > 2 and TOTAL.fullmatch(header[used[-1]].strip()) and across.codes[-1] not in side.codes:
        raise table.mistake("ends with a column of totals, which would be read as data", "delete that column")
    rows, columns = np.nonzero(filled[used].T)
    return take(side, rows), take(across, columns), Column(np.array([c.codes for c in cells])[columns, rows])


class _Table(Sheet):
    """One file, and the call that its errors point to."""

    def __init__(self, scope: Scope, call: syntax.Call, path: str) -> None:
        self.scope, self.call, self.path = scope, call, path
        scope.tables.append((scope.source.folder / path).absolute())
        try:
            self.text = tidy(read_text(scope.source.folder / path, scope.limits))
        except ProblemError as error:
            cause = error.diagnostic
            siblings = (file.name for file in scope.source.folder.glob("*.*"))
            raise Mistake(
                call.parts[0],
                f"{cause.location}: {cause.message}",
                *cause.notes or [suggestion(path, siblings)],
            ) from None

    def mistake(self, message: str, *notes: str) -> Mistake:
        return Mistake(self.call, f"'{self.path}' {message}", *notes)

    def afford(self, cells: int) -> None:
        self.scope.limits.check("cells in a table", cells, self.call)

    def find_header(self, names: Sequence[str]) -> tuple[str, int, list[str]]:
        """The row that has most of the names. The widest wins a tie, so that a title is not taken for it."""
        wanted = set(map(heading_key, names))
        options = [(s, row, cells) for s in SEPARATORS for row, cells in enumerate(self.opening[s]) if width_of(cells)]
        if not options:
            raise self.mistake("is empty")

        def merit(option: tuple[str, int, list[str]]) -> tuple[int, bool, bool, int, int]:
            separator, row, cells = option
            is_followed = width_of(cells) > 1 or any(map(width_of, self.opening[separator][row + 1 : row + 2]))
            return len(wanted & set(map(heading_key, cells))), width_of(cells) > 1, is_followed, -row, width_of(cells)

        separator, row, header = max(options, key=merit)
        for name, place in zip(names, self.call.parts[1:], strict=True):
            if heading_key(name) not in map(heading_key, header):
                headings = [cell.strip() for cell in header if cell.strip()]
                raise Mistake(
                    place,
                    f"'{self.path}' has no column '{name}'",
                    suggestion(name, headings),
                    f"row {row + 1} has: {listing(headings, 12)}",
                    "columns are separated by commas, semicolons or tabs" * (len(headings) == 1),
                )
        return separator, row, header

    def decode(self, body: Body, positions: Sequence[int]) -> list[Column]:
        columns, values = [body.columns[position] for position in positions], self.values(body, positions)
        decoded = (self.scope.symbols.column(atoms) for atoms in values)
        return [Column(distinct.codes[column.codes]) for distinct, column in zip(decoded, columns, strict=True)]
