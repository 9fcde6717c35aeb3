"""Files of numbers, a record to a line, with comment lines and a header: the shape that DIMACS and its kin share."""

import re
from collections.abc import Iterator

import numpy as np

from csnc.arrays import Array, Bools, Floats, Ints, owners_of, starts_of
from csnc.language.diagnostics import Location, ProblemError, Source


class Lines:
    """`values` has every number outside the comments and the header, and `lines` the line of each, from 1.

    A record's leading word, if it is one of `tags`, is read as the number given there.
    """

    def __init__(self, source: Source, tags: dict[str, float] | None = None) -> None:
        self.source, self.comments, self.header, self.header_line = source, list[str](), list[str](), 1
        words: list[str] = []
        numbers, counts = [], []
        for number, line in enumerate(source.text.split("\n"), 1):
            record = line.split()
            if not record or record[0][0] in "c#":
                self.comments.append(line.strip()[1:].strip())
            elif record[0] == "p":
                if self.header or words:
                    raise self.error(number, "the 'p' line must come once, before the data")
                self.header, self.header_line = record[1:], number
            elif record[0] == "%":  # SATLIB's files end so.
                break
            else:
                record[0] = (
                    str(tags[record[0]]) if tags and record[0] in tags else record[0] if _is_number(record[0]) else "?"
                )
                words += record
                numbers.append(number)
                counts.append(len(record))
        self.numbers, self.counts = np.array(numbers, np.int64), np.array(counts, np.int64)
        self.lines: Ints = self.numbers[owners_of(self.counts)]
        self.starts = starts_of(self.counts)
        try:
            self.values: Floats = np.array(words, np.float64)
        except ValueError:
            self.values = np.array([word if _is_number(word) else "nan" for word in words], np.float64)
        is_tag = np.isin(np.arange(len(words)), self.starts) & np.isin(self.values, list((tags or {}).values()))
        self.forbid(~np.isfinite(self.values) & ~is_tag, np.arange(len(words)), "expected a number here")

    def error(self, line: int, message: str, *notes: str, word: int = 0) -> ProblemError:
        start = self.source.line_starts[line - 1]
        spans = [match.span() for match in re.finditer(r"\S+", self.source.text[start:].partition("\n")[0])] or [(0, 0)]
        begin, end = spans[min(word, len(spans) - 1)]
        return ProblemError(message, Location(self.source, start + begin, start + end), *notes)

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

    def expect(self, found: int, promised: int, what: str, *also: int) -> None:
        if promised not in (found, *also):
            message = f"the header promises {promised:,} {what}, but the file has {found:,}"
            raise self.error(self.header_line, message, "is the file cut short?" * (found < promised))


def _is_number(word: str) -> bool:
    return re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", word) is not None
