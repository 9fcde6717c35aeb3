"""Lays an answer out as one table, or as the sheets of a workbook."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from csnc.base.diagnostics import ProblemError, listing
from csnc.formats.cells import as_read, cells_for
from csnc.language.scope import Family
from csnc.model.answers import VALUE, Answer, families_by_name, has_values, headings_of, is_definition, labels_by_column
from csnc.model.network import Network
from csnc.tables.writing import LONGEST_TITLE, MOST_COLUMNS, Cell, Page

NAME = "name"  # The heading of the column that tells families apart, where they share a table.
# Each of these titles has a space, so that it is no family's.
SINGLES, STATEMENTS, CHANGES, SUMMARY = "single values", "by statement", "what changed", "about this answer"
GRID, FINGERPRINT = " grid", "fingerprint of "
MOST_GRID_CELLS = 1_000_000  # Nobody reads a larger grid, and each of its blanks takes time to read back.

Rows = list[list[Cell]]


class Titles(NamedTuple):
    table: str
    grid: str


def sheet_titles(network: Network) -> dict[Family, Titles]:
    """For each family with indices. Excel's titles are short, ignore case, and may not be History."""
    titles, taken = {}, {"history"}
    for family in families_by_name(network).values():
        if family.axes:
            title = family.name
            if len(title) > LONGEST_TITLE or title.casefold() in taken or not title.isidentifier():
                title = _shortened(family.name)
            taken.add(title.casefold())
            has_room = len(title + GRID) <= LONGEST_TITLE
            titles[family] = Titles(title, (title if has_room else _shortened(family.name)) + GRID)
    return titles


def _shortened(name: str) -> str:
    """It depends on the name alone, so that a changed problem finds its sheet."""
    ending = "~" + sha256(name.encode()).hexdigest()[:4]
    return "".join(filter(str.isalnum, name))[: LONGEST_TITLE - len(GRID + ending)] + ending


def fingerprint(rows: Iterable[Iterable[object]]) -> str:
    """Of a family's rows, in any order. It shows which of a table and its grid was edited."""
    lines = sorted({"\0".join(map(as_read, row)) for row in rows})
    return "#" + sha256("\n".join(lines).encode()).hexdigest()[:16]


def families_for_csv(families: Sequence[Family]) -> list[Family]:
    """With none asked for, definitions are left out, since they follow from the rest."""
    chosen = [family for family in families if not is_definition(family)]
    if len(chosen) > 1 and any(family.axes for family in chosen):
        raise ProblemError(
            f"a CSV file holds one table, and the problem has several families: {listing(f.name for f in chosen)}",
            None,
            f"choose with --show {chosen[0].name}, which may be repeated, or write .xlsx or .json",
        )
    return chosen


def one_table(network: Network, answers: Sequence[Answer]) -> Rows:
    return _table(answers[0]) if len(answers) == 1 and answers[0].family.axes else _shared_table(network, answers)


def _table(answer: Answer) -> Rows:
    spellings = list(map(cells_for, labels_by_column(answer.family)))
    rows = [[cells[index] for cells, index in zip(spellings, row, strict=True)] for row in answer.rows]
    if answer.values is None:
        return [list(answer.headings), *rows]
    # Adding 0 turns true and false into 1 and 0, which a spreadsheet does not translate.
    return [[*answer.headings, VALUE], *([*row, value + 0] for row, value in zip(rows, answer.values, strict=True))]


def shared_headings(network: Network, family: Family) -> list[str]:
    return headings_of(network, family, [NAME, VALUE])


def _shared_table(network: Network, answers: Sequence[Answer]) -> Rows:
    """A family with no true member has one row with no indices, so that it is not taken to be left out."""
    columns = {NAME: NAME}
    records: list[dict[str, Cell]] = []
    for answer in answers:
        own = [columns.setdefault(heading.casefold(), heading) for heading in shared_headings(network, answer.family)]
        blank: dict[str, Cell] = {NAME: answer.family.name, VALUE: 1 if answer.rows else ""}
        rows = _table(answer)[1:] or [[]]
        records += [blank | dict(zip([*own, VALUE], row, strict=False)) for row in rows]
    headings = [*columns.values(), VALUE]
    return [list(headings), *([record.get(heading, "") for heading in headings] for record in records)]


def answer_pages(network: Network, answers: Sequence[Answer]) -> tuple[list[Page], Rows]:
    """The families' sheets, and the rows of fingerprints for the summary."""
    titles, pages = sheet_titles(network), []
    fingerprints: Rows = []
    for answer in answers:
        if answer.family.axes:
            table = _table(answer)
            pages.append(Page(titles[answer.family].table, table))
            if grid := _grid(answer.family, table):
                pages.append(Page(titles[answer.family].grid, grid))
                fingerprints.append([FINGERPRINT + answer.family.name, fingerprint(table[1:])])
    if singles := [answer for answer in answers if not answer.family.axes]:
        pages.append(Page(SINGLES, _shared_table(network, singles)))
    return pages, fingerprints


def _grid(family: Family, table: Rows) -> Rows | None:
    """The first index goes down and the second across. A cell has the value, or a third index, or else 1."""
    header, *rows = table
    if not 2 <= len(header) - has_values(family) <= len(header) <= 3 or not family.size:
        return None
    down, across = (list(cells_for(labels).values()) for labels in labels_by_column(family)[:2])
    cells = {(row[0], row[1]): row[2] if len(row) > 2 else 1 for row in rows}
    if len(cells) < len(rows) or len(across) >= MOST_COLUMNS or len(down) * len(across) > MOST_GRID_CELLS:
        return None
    return [[header[0], *across], *([side, *(cells.get((side, top), "") for top in across)] for side in down)]
