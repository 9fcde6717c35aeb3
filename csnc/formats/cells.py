"""An index's values as the cells of a table, and back again after a spreadsheet or a person has respelled them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import product

from csnc.base.moments import read_moment
from csnc.base.numerals import Numeral
from csnc.base.text import tidy
from csnc.language.values import Plain, spell
from csnc.tables.header import heading_key
from csnc.tables.numbers import atom
from csnc.tables.sheet import FORMULA_START
from csnc.tables.writing import Cell

STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")  # A spreadsheet curls the quotes that are typed into it.


class AmbiguousCell(Exception):
    """Its argument is a cell that could be either of two values."""


def as_read(cell: object) -> str:
    """The text that a table's reader gives for it."""
    return tidy(str(cell)).strip()


def cells_for(labels: Sequence[Plain]) -> dict[Plain, Cell]:
    """Text is quoted only if it would read as a blank or as another of the labels, as "1" would beside 1."""
    counts = Counter(["", *map(as_read, labels)])
    cells: dict[Plain, Cell] = {}
    for label in labels:
        assert not isinstance(label, tuple)
        cells[label] = label
        if isinstance(label, float) and (label.is_integer() or float(f"{label:.15g}") != label):
            cells[label] = repr(label)  # A spreadsheet would not give these digits back.
        elif isinstance(label, str) and counts[as_read(label)] > 1 and not label.isidentifier():
            cells[label] = spell(label) if spell(label) != label else f'"{label}"'
    return cells


def match_cells(cells: Sequence[str], labels: Sequence[Plain], day_first: bool | None) -> dict[str, Plain]:
    """Cells that are not as written go by what they mean: 7 finds 007, and 9:00 AM finds 09:00.

    A column has one decimal mark and one order for its dates: those that find the most labels.
    """
    exact = {as_read(cell): label for label, cell in cells_for(labels).items()}
    # A CSV file that was saved as a workbook keeps its apostrophes.
    exact = {f"'{cell}": label for cell, label in exact.items() if FORMULA_START.match(cell)} | exact
    found = {cell: exact[cell] for cell in cells if cell in exact}
    if not (others := [cell for cell in cells if cell and cell not in exact]):
        return found
    meanings = [_meaning(label, ".", bool(day_first)) for label in labels]
    counts = Counter(meanings)
    meant = dict(zip(meanings, labels, strict=True))
    readings = []
    for mark, order in product(".,", (False, True)):
        own = {cell: _meaning(cell, mark, order) for cell in others}
        readings.append({cell: meaning for cell, meaning in own.items() if meaning in meant})
    best = max(readings, key=len)
    rivals = [reading for reading in readings if len(reading) == len(best)]
    for cell, meaning in best.items():
        if counts[meaning] > 1 or any(rival.get(cell) != meaning for rival in rivals):
            raise AmbiguousCell(cell)
    return found | {cell: meant[meaning] for cell, meaning in best.items()}


def _meaning(label: Plain, mark: str, day_first: bool) -> Hashable:
    value = atom(label, mark) if isinstance(label, str) and not isinstance(label, Numeral) else label
    if isinstance(value, Numeral):
        return value.value
    if not isinstance(value, str):
        return Decimal(repr(value))
    if moment := read_moment(value):
        return moment.is_date, moment.day_first if day_first else moment.month_first
    return heading_key(value).translate(STRAIGHT)
