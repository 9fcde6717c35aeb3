"""Errors and warnings as data, and their one renderer."""

import difflib
import os
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

EXCERPT_WIDTH = 100  # Characters of a source line, so that the carets stay under it in a usual terminal.
ADDED = "--with"  # The name of a source that holds a statement added to a file.


@dataclass(frozen=True, eq=False)
class Source:
    """A text to compile, the name that messages give it, and the folder that its paths start from."""

    name: str
    text: str
    folder: Path = Path()
    label: str = ""  # What to call a place in it, if its lines are not the user's file's.
    opened_in: str = field(default_factory=os.getcwd)

    def path_of(self, name: str) -> Path:
        """A table may be read again after the program has moved to another folder."""
        return self.folder / name if os.getcwd() == self.opened_in else self.opened_in / self.folder / name

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Placed(Protocol):
    """Anything that covers a stretch of the source."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Span(NamedTuple):
    start: int
    end: int


class Location(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def place(self) -> str:
        """Where it is, for a reader who knows which file is meant."""
        return self.source.label or f"line {self.line}"

    @property
    def text(self) -> str:
        """The source that it covers, on one line and without comments."""
        covered = self.source.text[self.start : self.end]
        bare = re.sub(r'("(?:[^"\\]|\\.)*")|#.*', lambda match: match[1] or "", covered)
        return printable(" ".join(bare.split()))

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> list[str]:
        """The source line, cut down if it is long, and a line of carets."""
        column = self.column - 1
        line = self.source.text[self.start - column :].partition("\n")[0].replace("\t", " ")
        skipped = column - EXCERPT_WIDTH // 2 if column > EXCERPT_WIDTH - 10 else 0
        before = ("..." if skipped else "") + printable(line[skipped:column])
        stop = skipped + EXCERPT_WIDTH
        marked = printable(line[column : min(stop, column + self.end - self.start)])
        shown = before + printable(line[column:stop]) + ("..." if len(line) > stop else "")
        return [shown, " " * display_width(before) + "^" * max(1, display_width(marked))]


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `location` is a place in a source, the name of a file, or nothing."""

    message: str
    location: Location | str | None = None
    notes: tuple[str, ...] = ()
    severity: str = "error"

    def __str__(self) -> str:
        prefix = f"{self.location}: " if self.location else ""
        excerpt = self.location.excerpt() if isinstance(self.location, Location) else []
        lines = [f"{prefix}{self.severity}: {self.message}", *excerpt, *self.notes]
        return "\n  ".join(map(printable, lines))


class ProblemError(ValueError):
    """Bad input: a problem, a table or an option. `str` gives the whole report."""

    def __init__(self, message: str, location: Location | str | None = None, *notes: str) -> None:
        super().__init__(message, location, *notes)
        self.diagnostic = Diagnostic(message, location, tuple(filter(None, notes)))

    def __str__(self) -> str:
        return str(self.diagnostic)


class Mistake(Exception):
    """An error at a stretch of whichever source is being read. `located` makes it a ProblemError."""

    def __init__(self, place: Placed, message: str, *notes: str) -> None:
        self.place, self.message, self.notes = place, message, notes


@contextmanager
def located(source: Source) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        location = Location(source, mistake.place.start, mistake.place.end)
        raise ProblemError(mistake.message, location, *mistake.notes) from None


def suggestion(word: str, candidates: Iterable[str]) -> str:
    """A note naming the candidate that `word` may be a slip for, or "" if none is close."""
    folded = {name.casefold(): name for name in islice(candidates, 20_000) if name != word}
    close = difflib.get_close_matches(word.casefold()[:100], folded, n=1, cutoff=0.66)
    return f"did you mean '{folded[close[0]]}'?" if close else ""


def printable(text: str) -> str:
    """Escapes the characters that a terminal would obey or hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in text)


def display_width(text: str) -> int:
    """How many terminal cells the text takes."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listing(words: Iterable[str], most: int = 8) -> str:
    """The first few words, with commas."""
    first = list(islice(words, most + 1))
    return ", ".join(first[:most]) + (", ..." if len(first) > most else "")


def and_more(left_out: int, *nouns: str, lead: str = "... ") -> list[str]:
    """The line that ends a list which was cut short, or no line if it was not. `nouns` are as for `plural`."""
    if left_out <= 0:
        return []
    counted = plural(left_out, *(f"more {noun}" for noun in nouns)) if nouns else f"{left_out:,} more"
    return [f"{lead}and {counted}"]
