"""Reads csv() and matrix() tables, as spreadsheets save them and as people type them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from csnc.arrays import Bools, Ints
from csnc.language import syntax
from csnc.language.cells import AmbiguousCell, read_cells
from csnc.language.diagnostics import Mistake, ProblemError, listing, plural, suggestion
from csnc.language.index import Index
from csnc.language.scope import Scope
from csnc.language.text import read_text, tidy
from csnc.language.values import Column, Values, take

SEPARATORS = ",;\t"
HEADER_ROWS = 100  # How far down the header may be.
OPENING = 1 << 22  # And how many characters.
BLOCK = 1024
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_columns(scope: Scope, call: syntax.Call, path: str, names: Sequence[str]) -> Values:
    """The distinct rows of the named columns."""
    table = _Table(scope, call, path)
    separator, row, header = table.find_header(names)
    body = table.read_body(separator, row, _width(header))
    headings = list(map(_heading, header))
    for name in names:
        if headings.count(_heading(name)) > 1:
            raise table.mistake(f"has more than one column named '{name}'", "give each its own name")
    chosen = [headings.index(_heading(name)) for name in names]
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
    # Commas come last, since decimal commas and titles also split rows.
    splits = {separator: [_width(row) for row in table.opening[separator]] for separator in "\t;,"}
    separator = next((s for s, w in splits.items() if 2 * sum(n > 1 for n in w) >= sum(map(bool, w)) > 0), ",")
    widths = splits[separator]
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

    top = _Body([_Cells([header[position].strip() for position in used])], np.full(len(used), row + 1), separator)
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


def _heading(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def _width(row: Sequence[str]) -> int:
    """The row's length without its trailing blanks."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip()), 0)


class _Cells:
    """A column of trimmed cells, as its distinct `texts` and the number of each row's text."""

    def __init__(self, cells: list[str]) -> None:
        # Hashing here and matching in numpy stays linear, where one large dict would outgrow the cache.
        first = Index([np.fromiter(map(hash, cells), np.int64, len(cells))]).first
        texts, own = np.array(cells, object), np.arange(len(cells))
        is_first = (first == own) | (texts != texts[first])
        self.texts: list[str] = texts[is_first].tolist()
        self.codes: Ints = (is_first.cumsum() - 1)[np.where(is_first, own, first)]
        self.blank: Bools = (texts[is_first] == "")[self.codes]

    def equals(self, text: str) -> Bools:
        equal: Bools = self.codes == (self.texts.index(text) if text in self.texts else -1)
        return equal


@dataclass
class _Body:
    """The rows under a header, by column, and each row's number in the file."""

    columns: list[_Cells]
    rows: Ints
    separator: str


def _ends_in_totals(body: _Body) -> bool:
    """Whether the last row says that it is a total, and one of its cells is."""
    if len(body.rows) < 3 or not any(TOTAL.fullmatch(column.texts[column.codes[-1]]) for column in body.columns):
        return False
    for column in body.columns:
        with suppress(AmbiguousCell):
            (atoms,) = read_cells([column.texts], body.separator)
            numbers = np.array([0 if isinstance(atom, str) else atom for atom in atoms])[column.codes]
            if numbers[-1] and np.isclose(numbers[:-1].sum(), numbers[-1], rtol=1e-3):
                return True
    return False


class _Table:
    """One file, and the call that its errors point to."""

    def __init__(self, scope: Scope, call: syntax.Call, path: str) -> None:
        self.scope, self.call, self.path = scope, call, path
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

    @cached_property
    def opening(self) -> dict[str, list[list[str]]]:
        """The first rows under each separator, as far as they can be read with it."""
        lines = list(islice(io.StringIO(self.text[:OPENING]), HEADER_ROWS))
        rows: dict[str, list[list[str]]] = {separator: [] for separator in SEPARATORS}
        for separator, found in rows.items():
            with suppress(csv.Error):
                found.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return rows

    def _rows_after(self, separator: str, header_row: int) -> Iterator[list[str]]:
        """Read strictly, so that a stray quote cannot swallow rows. Spaces after a closing quote are no fault."""
        lines = io.StringIO(re.sub(f'" +(?=[{separator}\\n]|$)', '"', self.text))
        options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
        number = len(list(islice(csv.reader(lines, **options), header_row + 1)))
        try:
            for row in csv.reader(lines, strict=True, **options):
                number += 1
                yield row
        except csv.Error:
            raise self.mistake(
                f"has a quote in row {number + 1} that is never closed, or has text after it",
                "a quote inside a quoted cell is doubled",
                f"the limit for a cell is {csv.field_size_limit():,} characters",
            ) from None

    def find_header(self, names: Sequence[str]) -> tuple[str, int, list[str]]:
        """The row that has most of the names. The widest wins a tie, so that a title is not taken for it."""
        wanted = set(map(_heading, names))
        options = [(s, row, cells) for s in SEPARATORS for row, cells in enumerate(self.opening[s]) if _width(cells)]
        if not options:
            raise self.mistake("is empty")

        def merit(option: tuple[str, int, list[str]]) -> tuple[int, bool, bool, int, int]:
            separator, row, cells = option
            is_followed = _width(cells) > 1 or any(map(_width, self.opening[separator][row + 1 : row + 2]))
            return len(wanted & set(map(_heading, cells))), _width(cells) > 1, is_followed, -row, _width(cells)

        separator, row, header = max(options, key=merit)
        for name, place in zip(names, self.call.parts[1:], strict=True):
            if _heading(name) not in map(_heading, header):
                headings = [cell.strip() for cell in header if cell.strip()]
                raise Mistake(
                    place,
                    f"'{self.path}' has no column '{name}'",
                    suggestion(name, headings),
                    f"row {row + 1} has: {listing(headings, 12)}",
                    "columns are separated by commas, semicolons or tabs" * (len(headings) == 1),
                )
        return separator, row, header

    def read_body(self, separator: str, header_row: int, width: int) -> _Body:
        rows = self._rows_after(separator, header_row)
        cells: list[list[str]] = [[] for _ in range(width)]
        first = header_row + 2
        while block := list(islice(rows, BLOCK)):
            for number, row in enumerate(block if set(map(len, block)) != {width} else (), first):
                if _width(row) > width:
                    raise self.mistake(
                        f"has {_width(row)} cells in row {number}, but its header, row {header_row + 1}, has {width}",
                        f"give every column a heading, and put quotes around a cell that contains {separator!r}",
                        "a decimal comma needs them too" * (separator == ","),
                        f"if row {header_row + 1} is a title, delete it",
                    )
                row[:] = (row + [""] * width)[:width]
            for column, more in zip(cells, zip(*block, strict=True), strict=True):
                column += map(str.strip, more)
            first += len(block)
            self.scope.limits.check("cells in a table", (first - header_row - 2) * width, self.call)
        columns = [_Cells(cells.pop(0)) for _ in range(width)]
        filled = ~np.logical_and.reduce([column.blank for column in columns])
        for kept in columns:
            kept.codes, kept.blank = kept.codes[filled], kept.blank[filled]
        body = _Body(columns, np.arange(header_row + 2, first)[filled], separator)
        if _ends_in_totals(body):
            raise self.mistake(
                f"ends with totals, in row {body.rows[-1]}, which would be read as data", "delete that row"
            )
        return body

    def decode(self, body: _Body, positions: Sequence[int]) -> list[Column]:
        columns = [body.columns[position] for position in positions]
        try:
            values = read_cells([column.texts for column in columns], body.separator, (c.texts for c in body.columns))
        except AmbiguousCell as error:
            column = next(column for column in columns if error.cell in column.texts)
            row = body.rows[column.equals(error.cell).argmax()]
            raise self.mistake(
                f"is ambiguous in row {row}: '{error.cell}' {error.message}",
                "save the numbers with one decimal mark throughout, and no thousands separator",
            ) from None
        decoded = (self.scope.symbols.column(atoms) for atoms in values)
        return [Column(distinct.codes[column.codes]) for distinct, column in zip(decoded, columns, strict=True)]
