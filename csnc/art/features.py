"""Decides what each column of a table holds, and turns the columns into inputs for ART."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

import numpy as np

from csnc.art.table_file import TableFile
from csnc.base.arrays import Array, Bools, Floats
from csnc.base.diagnostics import Diagnostic, ProblemError, listing
from csnc.base.numerals import Numeral
from csnc.tables.header import NOT_A_VALUE, PAIRS, TRUTH, heading_key
from csnc.tables.table import TableColumn

Kind = Literal["yes/no", "category", "number", "name"]
STRAYS = 0.02  # Up to this share of a yes/no column, or one cell, other values are taken for slips.
UNIQUE = 0.9  # A column with this share of distinct words names the rows.
MOST_INPUTS = 500_000_000  # Bytes. A column of many categories would otherwise fill the memory.
UNKNOWN = ("", "?")  # Among categories, NA may be North America.
WITH_UNIT = re.compile(r"[-+]?\d[\d.,' ]*\s?(°|[kcm]?[gm])")


@dataclass(eq=False)
class Feature:
    """A column and its kind. `values` has one for each distinct text: a number, a category's number, or NaN."""

    column: TableColumn
    kind: Kind
    values: Floats
    categories: Sequence[str] = ()

    @property
    def cells(self) -> Floats:
        return self.values[self.column.codes]

    @property
    def names(self) -> list[str]:
        name = self.column.name
        return [f"{name} = {category}" for category in self.categories] if self.kind == "category" else [name]

    @property
    def span(self) -> tuple[float, float]:
        """The values that become 0 and 1."""
        known = self.cells[~np.isnan(self.cells)]
        return (float(known.min()), float(known.max())) if self.kind == "number" and len(known) else (0, 1)


def features_of(table: TableFile, columns: Sequence[TableColumn], kinds: dict[TableColumn, Kind]) -> list[Feature]:
    """`kinds` are the ones that the user has given."""
    guesses = [_Guess(table, column) for column in columns]
    has_numbers = any(kinds.get(g.column) == "number" or (g.column not in kinds and g.is_graded) for g in guesses)
    return [guess.feature(kinds.get(guess.column) or guess.kind(has_numbers)) for guess in guesses]


def _amount(atom: float | str) -> float | str:
    """Digits that no number prints as, such as 007, are an id. Two of them, as in 08, are an hour or a month."""
    if isinstance(atom, Numeral) and not (atom.isdecimal() and len(atom) > 2):
        return float(atom.value)
    return atom


class _Guess:
    """Masks here are over a column's distinct texts."""

    def __init__(self, table: TableFile, column: TableColumn) -> None:
        self.atoms = table.values(column)
        values = list(map(_amount, self.atoms))
        self.table, self.column, self.values = table, column, values
        self.words = [value.casefold() if isinstance(value, str) else f"{value + 0.0:.17g}" for value in values]
        self.counts = np.bincount(column.codes, minlength=len(values))
        self.given = (self.counts > 0) & ~self._among(NOT_A_VALUE)
        self.numbers = np.array([np.nan if isinstance(value, str) else value for value in values], np.float64)
        self.numeric = self.given & ~np.isnan(self.numbers)
        # Single letters are flags only with their own partner: f and y may well be categories.
        spelled = [word for pair in PAIRS for word in pair if not (len(word) == 1 and word.isalpha())]
        self.flags = max((self.given & self._among([*spelled, *pair]) for pair in PAIRS), key=self._cells)

    def _among(self, words: Sequence[str]) -> Bools:
        return np.fromiter(map(set(words).__contains__, self.words), bool, len(self.words))

    def _cells(self, mask: Bools) -> int:
        return int(self.counts[mask].sum())

    def _is_most(self, mask: Bools) -> bool:
        return 2 * self._cells(mask) > self._cells(self.given)

    @property
    def _is_nearly_flags(self) -> bool:
        others = self._cells(self.given & ~self.flags)
        sides = {TRUTH[word] for word, flag in zip(self.words, self.flags, strict=True) if flag}
        lone_letter = len(sides) < 2 and self._cells(self.flags & self._among("ynft")) > 0
        return self._is_most(self.flags) and others <= max(1, STRAYS * self._cells(self.given)) and not lone_letter

    @property
    def _is_serial(self) -> bool:
        cells = self.numbers[self.column.codes]
        if self.column.name.casefold() in ("id", "#"):
            return len(np.unique(cells)) == len(cells)
        return len(cells) > 2 and cells[0] in (0, 1) and bool((np.diff(cells) == 1).all())

    @property
    def is_graded(self) -> bool:
        return self._is_most(self.numeric) and not self._is_nearly_flags and not self._is_serial

    def kind(self, has_numbers: bool) -> Kind:
        if not (self.given & ~self.flags).any():
            return "yes/no"
        if self._is_serial and self._is_most(self.numeric) and self.column.position == 0:
            return "name"
        # One 2 among 0s and 1s must not quietly turn a binary table into a graded one.
        if self._is_nearly_flags and not (has_numbers and self._is_most(self.numeric)):
            return "yes/no"
        if self._is_most(self.numeric):
            return "number"
        if self._is_most(self.given & np.array([bool(WITH_UNIT.fullmatch(word)) for word in self.words], bool)):
            raise self._refusal(self.given & ~self.numeric, "is a number with a unit", "save it as a plain number")
        distinct, filled = self.given.sum(), self._cells(self.given)
        is_unique = distinct > 2 and distinct >= UNIQUE * filled and 2 * filled > len(self.column.codes)
        if is_unique and 3 * self._cells(self.numeric) >= filled:  # Such as 1.5 among <0.1: no row's name.
            return "number"
        return "name" if is_unique else "category"

    def feature(self, kind: Kind) -> Feature:
        if kind == "number":
            if (wrong := self.given & ~self.numeric).any():
                raise self._refusal(wrong, "is not a number, in a column of numbers", "correct it, or leave it empty")
            return Feature(self.column, kind, self.numbers)
        if kind == "yes/no":
            if (wrong := self.given & ~self.flags).any():
                hint = "" if (wrong & ~self.numeric).any() else "if the column holds amounts, say so with --numeric"
                raise self._refusal(wrong, "is not 0, 1, yes or no, as the rest of the column is", hint)
            return Feature(self.column, kind, np.array([TRUTH.get(word, np.nan) for word in self.words], np.float64))
        places: dict[float | str, int] = {}
        categories: list[str] = []
        values = np.full(len(self.values), np.nan)
        for code in np.flatnonzero((self.counts > 0) & ~self._among(UNKNOWN)).tolist():
            # 4 and 4.0 are one category, but 1.1 and 1.10 are two.
            key = self.values[code] if str(self.atoms[code]).rstrip("0").endswith(".") else self.atoms[code]
            values[code] = places.setdefault(key, len(places))
            if len(places) > len(categories):
                categories.append(self.column.texts[code])
        return Feature(self.column, kind, values, categories)

    def _refusal(self, wrong: Bools, fault: str, hint: str) -> ProblemError:
        column = self.column
        first = int(wrong[column.codes].argmax())
        row, number = self.table.rows[first], column.position + 1
        where = f"row {row}, column '{column.name}'" if self.table.has_header else f"row {row}, column {number}"
        return ProblemError(
            f"'{column.texts[column.codes[first]][:60]}' in {where}, {fault}",
            f"{self.table.name}:{row}:{number}",
            hint,
            f"--categorical {number} reads the column as categories, and --ignore {number} leaves it out",
            "if that row is a header, say so with --header" if first == 0 and not self.table.has_header else "",
        )


def doubts_about(table: TableFile, features: Sequence[Feature]) -> Iterator[Diagnostic]:
    """Warnings for what can be read, but may not mean what it says."""
    known = np.zeros(len(table.rows), bool)
    for feature in features:
        known |= ~np.isnan(feature.cells)
        spellings: dict[str, str] = {}
        for place, category in enumerate(feature.categories):
            other = spellings.setdefault(heading_key(normalize("NFKC", category)).rstrip("."), category)
            if other != category:
                row = table.rows[np.argmax(feature.cells == place)]
                message = f"'{category}' and '{other}' in '{feature.column.name}' count as different categories"
                yield Diagnostic(message, f"{table.name}:{row}:{feature.column.position + 1}", severity="warning")
                break
    if not known.all():
        message = f"nothing is known of row {listing(map(str, table.rows[~known]))}; delete any row that is not data"
        yield Diagnostic(message, table.name, severity="warning")


def input_names(features: Sequence[Feature], width: int) -> list[str]:
    """For each column that `inputs_of` gives. Those past the features' own are opposites."""
    names = [name for feature in features for name in feature.names]
    opposites = [f"{'low' if f.kind == 'number' else 'not'} {f.column.name}" for f in features if f.kind != "category"]
    return (names + opposites)[:width]


def inputs_of(features: Sequence[Feature], rows: int, *, graded: bool, opposites: bool) -> Array:
    """A column for each of the features' names, from 0 to 1. Then, with `opposites`, 1 - x for each but categories.

    An unknown cell is 0 on both sides, so it matches nothing.
    """
    sided = [feature for feature in features if opposites and feature.kind != "category"]
    width = sum(len(feature.names) for feature in features) + len(sided)
    if rows * width * (8 if graded else 1) > MOST_INPUTS:
        widest = max(features, key=lambda feature: len(feature.names))
        message = f"the table needs {rows:,} rows of {width:,} inputs, past the limit of {MOST_INPUTS:,} bytes"
        raise ProblemError(message, None, f"'{widest.column.name}' needs {len(widest.names):,}; --ignore leaves it out")
    inputs, place = np.zeros((rows, width), np.float64 if graded else bool), 0
    opposite = width - len(sided)
    for feature in features:
        cells = feature.cells
        known = np.flatnonzero(~np.isnan(cells))
        if feature.kind == "category":
            inputs[known, place + cells[known].astype(np.int64)] = 1
        else:
            low, high = feature.span
            inputs[known, place] = scaled = (cells[known] / 2 - low / 2) / (high / 2 - low / 2 or 1)  # No overflow.
            if opposites:
                inputs[known, opposite], opposite = 1 - scaled, opposite + 1
        place += len(feature.names)
    return inputs
