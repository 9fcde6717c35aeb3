"""Opens a table's file as sheets, with typed cells spelled as text."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from functools import reduce
from pathlib import Path
from typing import Any, cast
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from csnc.base.diagnostics import ProblemError, listing
from csnc.base.limits import Limits
from csnc.base.text import opened, read_stream, tidy
from csnc.tables.numbers import printed
from csnc.tables.sheet import HEADER_ROWS, Sheet, split_text

SIGNATURES = b"PK\3\4", b"\xd0\xcf\x11\xe0"  # A zip, and the container of .xls and of workbooks with a password.
UNCALCULATED = "a formula that was never calculated"
CELL = re.compile(  # One that holds something.
    rb'<(\w+:)?c\s[^<>]*?\br="(?P<column>[A-Z]{1,3})(?P<row>\d+)"[^<>/]*>(?!</)'
    rb"(?P<formula><f\b[^<]*(</f>)?(<v>(?P<value>[^<]*))?)?"
)


def _text_of(cell: object) -> str:
    if isinstance(cell, float):
        return printed(float(cell))
    if isinstance(cell, bool):
        return str(int(cell))
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    if isinstance(cell, datetime | time):
        return re.sub(r" 00:00:00$|(?<=:\d\d):00$", "", str(cell.replace(microsecond=0)))
    if isinstance(cell, tuple | list | set | dict | bytes):
        raise ProblemError(f"the table has {cell!r:.60} in a cell, which is neither a number nor text")
    return tidy(str(cell))


def typed_sheet(file: str, cells: Sequence[Sequence[object]], faults: set[str], name: str = "") -> Sheet:
    rows = [list(map(_text_of, row)) for row in cells]
    pairs = (pair for row, texts in zip(cells, rows, strict=True) for pair in zip(row, texts, strict=True))
    typed = {text for cell, text in pairs if not isinstance(cell, str) and "." in text}
    return Sheet(file, rows[:HEADER_ROWS], lambda first: iter(rows[first:]), name=name, typed=typed, faults=faults)


def frame_cells(frame: Any) -> list[list[object]]:
    cells: list[list[object]] = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    return cells


def frame_sheet(frame: Any) -> Sheet:
    """A data frame, with its header."""
    return typed_sheet("the data frame", [list(frame.columns), *frame_cells(frame)], {"inf", "-inf"})


def read_sheets(path: Path, wanted: str | None, limits: Limits) -> list[Sheet]:
    """A workbook's sheet of that name, or all that are not hidden. For any other file, the ways to split its text."""
    file = str(path)
    with opened(path) as stream:
        if path.suffix.lower() != ".xlsx" and not cast(io.BufferedReader, stream).peek().startswith(SIGNATURES):
            if wanted is not None:
                raise ProblemError("the table has no sheets, since it is not a workbook", file)
            return split_text(file, read_stream(stream, file, limits))
        limits.check_file("bytes in a file", path.stat().st_size, file)
        data = stream.read(path.stat().st_size)
    try:
        return list(_sheets(file, data, wanted, limits))
    except ProblemError:
        raise
    except Exception as error:  # zipfile, zlib, expat and calamine have a dozen kinds between them.
        message = "the file is damaged, has a password, or is not an .xlsx workbook"
        raise ProblemError(message, file, str(error)[:200], "save it again as .xlsx or as UTF-8 CSV") from None


def _sheets(file: str, data: bytes, wanted: str | None, limits: Limits) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, CellError

    archive = ZipFile(io.BytesIO(data))
    limits.check_file("bytes in a file", sum(part.file_size for part in archive.infolist()), file)
    # Reading no more than a part declares makes one that understates its size fail its checksum.
    parts = {part.filename: archive.open(part).read(part.file_size + 1) for part in archive.infolist()}
    targets = {link.get("Id"): link.attrib["Target"] for link in fromstring(parts["xl/_rels/workbook.xml.rels"])}
    contents = parts["xl/workbook.xml"]
    entries = {entry.attrib["name"]: entry.attrib for entry in fromstring(contents).iterfind(".//{*}sheet")}
    names = [name for name, entry in entries.items() if entry.get("state", "visible") == "visible"]
    if wanted is not None and not (names := [name for name in entries if name.casefold() == wanted.casefold()]):
        raise ProblemError(f"the table has no sheet '{wanted}'", file, f"it has: {listing(entries)}")
    # Libraries that cannot calculate save a formula's value as nothing or as 0, and ask for it to be worked out.
    placeholders = (b"", b"0") if re.search(b'fullCalcOnLoad="(1|true)"', contents) else (b"",)
    book, size = CalamineWorkbook.from_filelike(io.BytesIO(data)), 0
    for name in names:
        target = next(targets[link] for key, link in entries[name].items() if key.endswith("}id"))
        height, width, uncalculated = _survey(parts[target[1:] if target[0] == "/" else f"xl/{target}"], placeholders)
        size += height * width
        limits.check_file("cells in a table", size, file)
        found = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, preserve_errors=True)
        faults = {UNCALCULATED} | {cell.value for row in found for cell in row if isinstance(cell, CellError)}
        cells = [[cell.value if isinstance(cell, CellError) else _shown(cell) for cell in row] for row in found]
        for row, column in uncalculated:
            cells += ([] for _ in range(row - len(cells)))
            cells[row - 1] += [""] * (column - len(cells[row - 1]))
            cells[row - 1][column - 1] = UNCALCULATED
        yield typed_sheet(file, cells, faults, name)


def _shown(cell: object) -> object:
    """A spreadsheet shows 15 digits, which hides its rounding errors. Long whole numbers may be ids."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(f"{cell:.15g}") if isinstance(cell, float) and not cell.is_integer() else cell


def _survey(xml: bytes, placeholders: Sequence[bytes]) -> tuple[int, int, list[tuple[int, int]]]:
    """A sheet's size, which calamine allocates unasked, and its formulas with no value, which it reads as blanks."""
    height, width, uncalculated = 0, 0, []
    for cell in CELL.finditer(xml):
        row, column = int(cell["row"]), reduce(lambda number, letter: 26 * number + letter - 64, cell["column"], 0)
        height, width = max(height, row), max(width, column)
        if cell["formula"] and (cell["value"] or b"") in placeholders and b't="str"' not in cell[0]:
            uncalculated.append((row, column))
    return height, width, uncalculated
