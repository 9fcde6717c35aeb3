"""Files of numbers, a record to a line, with comment lines and a header: the shape that DIMACS and its kin share."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints, owners_of, starts_of
from csnc.base.diagnostics import Diagnostic, Location, ProblemError, Source
from csnc.base.numbers import FEW, Numbers
from csnc.base.ratios import Ratios
from csnc.base.text import tidy
from csnc.language.parser import MOST_DIGITS

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# A carriage return ends a line only if something like a line follows. Otherwise it is one of a comment's bytes.
STRAY_RETURN = re.compile(r"\r(?!\n|[ \t]*(?:[cnp#%]|[eh]?[-+.0-9eE \t]*(?:[\r\n]|\Z)))")


def decode(data: bytearray) -> str:
    """A comment may hold any bytes. `Lines` refuses those that are not text anywhere else."""
    return tidy(STRAY_RETURN.sub(" ", data.decode("utf-8-sig", "replace")))


def locate_word(source: Source, line: int, word: int) -> Location:
    start = source.line_starts[line - 1]
    spans = [match.span() for match in re.finditer(r"\S+", source.text[start:].partition("\n")[0])] or [(0, 0)]
    begin, end = spans[min(word, len(spans) - 1)]
    return Location(source, start + begin, start + end)


def find_name(source: Source, name: str, comment: str) -> Location | str:
    """Where an LP or MPS file first has it. `comment` is a pattern for the file's comments."""
    pattern = rf"{comment}|(?<![^\s+\-*:<>=\[])[0-9.]*?({re.escape(name)})(?![^\s+\-*:<>=^\]])"
    matches = re.finditer(pattern, source.text, re.MULTILINE)
    return next((Location(source, *match.span(1)) for match in matches if match[1]), source.name)


class Lines:
    """`values` has every number outside the comments and the header, and `lines` the line of each, from 1.

    A leading `tag` is read as infinity. A line that starts with one of `skipped` is a comment.
    """

    def __init__(self, source: Source, *, tag: str = "", skipped: str = "c#") -> None:
        self.source, self.header, self.header_line = source, list[str](), 1
        self.comments: dict[int, str] = {}
        self.words: list[str] = []
        numbers, counts, tagged = list[int](), list[int](), list[int]()
        for number, line in enumerate(source.text.split("\n"), 1):
            record = line.split()
            if not record:
                continue
            if record[0] == "%" and self.header[:1] == ["cnf"]:  # SATLIB's files end so.
                break
            if record[0][0] in skipped:
                self.comments[number] = line.strip()[1:].strip()
            elif record[0] == "p":
                if self.header or numbers:
                    raise self.error(number, "the 'p' line must come once, before the data")
                self.header, self.header_line = record[1:], number
            else:
                if record[0] == tag:
                    tagged.append(len(self.words))
                    record[0] = "0"
                self.words += record
                numbers.append(number)
                counts.append(len(record))
        self.numbers, self.counts = np.array(numbers, np.int64), np.array(counts, np.int64)
        self.lines: Ints = self.numbers[owners_of(self.counts)]
        self.starts = starts_of(self.counts)
        self.values = _numbers(self.words)
        if len(wrong := np.flatnonzero(~np.isfinite(self.values))) and {"\0", "\ufffd"} & set(self.words[wrong[0]]):
            raise self.error(int(self.lines[wrong[0]]), "the file is not UTF-8 text", "save it as UTF-8")
        self.forbid(~np.isfinite(self.values), np.arange(len(self.words)), "expected a number here")
        self.values[tagged] = np.inf

    def error(self, line: int, message: str, *notes: str, word: int = 0) -> ProblemError:
        return ProblemError(message, locate_word(self.source, line, word), *notes)

    def warning(self, line: int, message: str, *notes: str) -> Diagnostic:
        return Diagnostic(message, locate_word(self.source, line, 0), notes, "warning")

    def forbid(self, wrong: Bools, places: Ints, message: str, *notes: str) -> None:
        """Reports the first that is wrong. `places` gives each one's position in `values`."""
        if wrong.any():
            place = int(places[wrong].min())
            record = int(np.searchsorted(self.starts, place, side="right")) - 1
            raise self.error(int(self.lines[place]), message, *notes, word=place - int(self.starts[record]))

    def sizes(self, form: str, *, optional: int = 0) -> list[int]:
        """The header's numbers. `form` is how it should read, with capitals for them and | between choices."""
        wanted, given = form.split()[1:], self.header
        fits = (
            word.isascii() and word.isdigit() and len(word) < 25
            if part.isupper()
            else word in part.split("|") or part == "*"
            for part, word in zip(wanted, given, strict=False)
        )
        if not (len(wanted) - optional <= len(given) <= len(wanted) and all(fits)):
            raise self.error(self.header_line, f"expected a header like '{form}'")
        return [int(word) for part, word in zip(wanted, given, strict=False) if part.isupper()]

    def table(self, form: str, first: int = 0) -> Iterator[Ints]:
        """For records that all read like `form`, each column's positions in `values`."""
        width = len(form.split())
        self.forbid(self.counts[first:] != width, self.starts[first:-1], f"expected a line like '{form}'")
        return (self.starts[first:-1] + column for column in range(width))

    def whole(self, places: Ints, low: int, high: int, what: str) -> Ints:
        values: Array = self.values[places]
        self.forbid(
            (values != np.floor(values)) | (values < low) | (values > high),
            places,
            f"{what} must be a whole number from {low} to {high}",
        )
        return values.astype(np.int64)

    def exact(self, places: Ints) -> Numbers:
        """These numbers, with any digits that their floats drop."""
        numbers = Numbers(self.values[places])
        words = [self.words[place] for place in places.tolist()]
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        rows = np.flatnonzero((lengths > 15) & (lengths < MOST_DIGITS) & (numbers.floats != 0))
        # Many long decimals are the floats of some program, and too long for any proof to rest on.
        if len(rows) > 10 * FEW and not (numbers.whole.all() or Ratios.of_short_decimals(numbers.floats)):
            return numbers
        return numbers.replacing(rows, Numbers.of([Fraction(words[row]) for row in rows.tolist()]))

    def expect(self, found: int, promised: int, what: str, *also: int) -> None:
        if promised not in (found, *also):
            message = f"the header promises {promised:,} {what}, but the file has {found:,}"
            raise self.error(self.header_line, message, "is the file cut short?" if found < promised else "")


def _numbers(words: list[str]) -> Floats:
    """NaN stands for a word that is not a number. Python would also read 1_000."""
    with suppress(ValueError):
        if "_" not in "".join(words):
            return np.array(words, np.float64)
    return np.array([word if NUMBER.fullmatch(word) else "nan" for word in words], np.float64)
