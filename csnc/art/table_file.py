"""A table whose columns nobody has named, and which may have no header."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from csnc.base.diagnostics import listing, suggestion
from csnc.base.limits import Limits
from csnc.base.output import Inputs
from csnc.base.text import tidy
from csnc.tables.files import read_sheets
from csnc.tables.header import find_start
from csnc.tables.sheet import split_text, width_of
from csnc.tables.table import Table, TableColumn


class TableFile(Table):
    """Columns with nothing in them are dropped."""

    def __init__(self, name: str, text: str | None, header: bool | None, limits: Limits) -> None:
        sheets = read_sheets(Path(name), None, limits) if text is None else split_text(name, text)
        start = find_start(name, sheets, header=header)
        super().__init__(start, limits, ragged=False)
        self.name, self.has_header, self.width = name, start.has_header, len(start.headings)
        self.inputs = Inputs(name)
        self.titles = sum(width_of(row) > 0 for row in self.sheet.opening[: start.row])
        if repeated := [heading for heading, times in Counter(start.headings).items() if heading and times > 1]:
            raise self.mistake(f"has more than one column named '{repeated[0]}'", "give each its own name")
        if self.width == 1 and sum(len(text.split()) > 2 for text in self.columns[0].texts) > 1:
            raise self.mistake("has only one column", "columns are separated by commas, semicolons or tabs")
        self.columns = [column for column in self.columns if start.headings[column.position] or any(column.texts)]

    def select(self, wanted: Sequence[str]) -> list[TableColumn]:
        """Columns by heading or by number from 1. Several may be given at once, with commas."""
        found = []
        for entry in wanted:
            parts = [entry] if self._find(entry) else entry.split(",")
            for name in parts:
                if not (columns := self._find(name)):
                    names = [column.name for column in self.columns]
                    known = f"it has: {listing(names, 12)}" if self.has_header else f"they are 1 to {self.width}"
                    raise self.mistake(f"has no column '{name}'", suggestion(name, names), known)
                found += columns
        return found

    def _find(self, name: str) -> list[TableColumn]:
        return self.named(tidy(name)) or [column for column in self.columns if str(column.position + 1) == name.strip()]
