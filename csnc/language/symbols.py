"""The symbol table of one problem: it turns Python values into codes and back, and knows what symbols mean.

Some symbols mean more than their text: a numeral such as 08 or $900 is a number, and 9:00 or 25/12/2024 a moment.
Each keeps its own code, so that it prints as typed, and has a *key*, which equal values share.
"""

import re
import struct
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from decimal import Decimal
from fractions import Fraction
from itertools import islice

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.base.moments import read_moment
from csnc.base.numbers import Numbers
from csnc.base.numerals import Numeral
from csnc.language.values import FIRST_SYMBOL, Column, Origin, Plain, Quoted, Values, leaves, plain_number, take

# The keys of moments lie beyond those of symbols, in order of time.
FIRST_TIME = FIRST_SYMBOL + 2**50
FIRST_DATE = FIRST_TIME + 2**40
NEVER = 2**62
BY_STEP = ("_steps", "_admitted", "_lent")
LIST_MARK = re.compile(r"[;|,]")
SHORT_HOUR = re.compile(r"(?<![\d:])\d:[0-5]\d")  # Padded for sorting, so that Mon 9:00 is before Mon 10:00.
MOST_LISTS = 200  # Cells of a column that are remembered as looking like lists. A few are enough to warn by.


class Symbols:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.numerals = 0  # How many there are, so that an index on keys can tell that it is stale.
        self.has_ambiguous_dates = False
        self._codes: dict[str, int] = {}
        self._shadowed: set[str] = set()
        self._ranks: Floats = np.zeros(0)
        self._steps: list[Hashable] = []
        self._admitted: Ints = np.zeros(0, np.int64)  # The step whose set first held each symbol.
        self._lent: Ints = np.zeros(0, np.int64)  # The last step whose loop held it.
        self._keys: Ints = np.zeros((2, 0), np.int64)  # With the month first, and with the day first.
        self._read = 0  # How many symbols have their keys.
        self._late_numerals: list[int] = []
        self._long_numerals: dict[Decimal, int] = {}  # Those with more digits than a float holds, and their keys.
        self._date_orders: dict[int, bool] = {}
        self._has_meanings = False

    def code(self, atom: float | str) -> int:
        if not isinstance(atom, str):
            return _float_code(atom)
        code = self._codes.setdefault(atom, FIRST_SYMBOL + len(self.texts))
        if len(self._codes) > len(self.texts):
            self.texts.append(Quoted(atom) if atom in self._shadowed else atom)
            self.numerals += type(atom) is Numeral
        elif type(atom) is Numeral and type(self.texts[code - FIRST_SYMBOL]) is not Numeral:
            self.texts[code - FIRST_SYMBOL] = atom
            self._late_numerals.append(code - FIRST_SYMBOL)
            self.numerals += 1
        return code

    def known(self, text: str) -> int | None:
        """The code of a symbol that has been seen."""
        return self._codes.get(text)

    def column(self, atoms: Sequence[float | str]) -> Column:
        if set(map(type, atoms)) == {float}:
            return Column.of_floats(np.array(atoms))
        return Column(np.fromiter(map(self.code, atoms), np.int64, len(atoms)))

    def cells(self, atoms: Sequence[float | str]) -> Column:
        """The cells of one column of a table, with what they show of how it is written."""
        column = self.column(atoms)
        symbols = np.sort(column.codes[column.is_symbol])
        symbols = symbols[np.diff(symbols, prepend=0) != 0]  # Many times quicker than np.unique.
        texts = list(map(self.texts.__getitem__, (symbols - FIRST_SYMBOL).tolist()))
        lists = islice((text for text in filter(LIST_MARK.search, texts) if _may_be_list(text)), MOST_LISTS)
        column.origin = Origin(is_table=True, is_typed=True, lists=tuple(lists))
        if self.keys(column) is not column.codes:
            orders = {self._date_orders.get(code) for code in symbols.tolist()} - {None}
            amounts = symbols[np.array([isinstance(text, Numeral) and text.has_unit for text in texts], bool)]
            keys = self.keys(Column(np.setdiff1d(column.codes, amounts)))
            clashes = frozenset(key for key, times in Counter(keys[keys < FIRST_TIME].tolist()).items() if times > 1)
            column.origin = column.origin._replace(
                clashes=clashes, day_first=orders.pop() if len(orders) == 1 else None
            )
            for key in clashes:  # So that "1.1" finds its cell, as "1.10" does.
                if key < FIRST_SYMBOL:
                    text = repr(self.at(Column(np.array([key])), 0))
                    self.code(Numeral(text, Decimal(text)))
        return column

    def shadow(self, name: str) -> None:
        """Records that this bare name now means a param."""
        self._shadowed.add(name)
        if name in self._codes:
            self.texts[self._codes[name] - FIRST_SYMBOL] = Quoted(name)

    def decode(self, values: Values) -> list[Plain]:
        if not isinstance(values, Column):
            return list(zip(*map(self.decode, values), strict=True))
        return [
            self.texts[code - FIRST_SYMBOL] if code >= FIRST_SYMBOL else plain_number(number)
            for code, number in zip(values.codes.tolist(), values.floats.tolist(), strict=True)
        ]

    def at(self, values: Values, row: int) -> Plain:
        return self.decode(take(values, slice(row, row + 1)))[0]

    def keys(self, column: Column, clashes: frozenset[int] = frozenset(), day_first: bool | None = None) -> Ints:
        """Codes that are equal where values mean the same. Spellings of a number in `clashes` stay apart."""
        self._read_meanings()
        if not self._has_meanings or not len(rows := np.flatnonzero(column.is_symbol)):
            return column.codes
        own = column.codes[rows]
        meant = self._keys[int(bool(day_first)), own - FIRST_SYMBOL]
        if (meant == own).all():
            return column.codes
        for row in np.flatnonzero(np.isin(meant, np.array(list(clashes), np.int64))).tolist():
            if self.texts[own[row] - FIRST_SYMBOL] != repr(plain_number(float(meant.view(np.float64)[row]))):
                meant[row] = own[row]
        keys = column.codes.copy()
        keys[rows] = meant
        return keys

    def as_numbers(self, column: Column) -> Column:
        """The column with each numeral as its number. Other symbols stay as they are."""
        if not self.numerals or not column.is_symbol.any():
            return column
        keys = self.keys(column)
        result = Column(
            np.where(keys < FIRST_SYMBOL, keys, column.codes), column.origin, column.fractions, column.errors
        )
        if self._long_numerals and len(rows := np.flatnonzero(np.isin(keys, list(self._long_numerals.values())))):
            codes, places = np.unique(keys[rows], return_inverse=True)
            numerals = (self.texts[code - FIRST_SYMBOL] for code in codes.tolist())
            exact = Numbers.of([Fraction(numeral.value) for numeral in numerals if isinstance(numeral, Numeral)])
            numbers = result.numbers.replacing(rows, exact[places])
            return Column(numbers.floats.view(np.int64), column.origin, numbers.fractions, numbers.errors)
        return result

    def is_moment(self, column: Column) -> Bools:
        return self.keys(column) >= FIRST_TIME

    def order(self, column: Column, day_first: bool | None = None) -> Floats:
        """What sorts numbers by size; and symbols with moments first, by time, and the rest by code point."""
        is_symbol = column.is_symbol
        if not is_symbol.any():
            return column.floats
        if len(self._ranks) < len(self.texts):
            self._ranks = np.empty(len(self.texts))
            padded = [SHORT_HOUR.sub(r"0\g<0>", text) if ":" in text else text for text in self.texts]
            self._ranks[sorted(range(len(self.texts)), key=lambda place: (padded[place], self.texts[place]))] = range(
                len(self.texts)
            )
        order, keys = column.floats.copy(), self.keys(column, day_first=day_first)[is_symbol]
        ranks = self._ranks[column.codes[is_symbol] - FIRST_SYMBOL]
        order[is_symbol] = np.where(keys >= FIRST_TIME, keys - FIRST_TIME - 2**50, ranks)
        return order

    def _read_meanings(self) -> None:
        """Gives keys to the symbols that are new."""
        count = len(self.texts)
        if self._read == count and not self._late_numerals:
            return
        if count > self._keys.shape[1]:
            more = FIRST_SYMBOL + np.arange(self._keys.shape[1], 2 * count)
            self._keys = np.hstack([self._keys, [more, more]])
        for place in (*self._late_numerals, *range(self._read, count)):
            text = self.texts[place]
            if isinstance(text, Numeral):
                self._keys[:, place] = self._numeral_key(text.value, FIRST_SYMBOL + place)
            elif moment := read_moment(text):
                first = FIRST_DATE if moment.is_date else FIRST_TIME
                self._keys[:, place] = first + moment.month_first, first + moment.day_first
                self.has_ambiguous_dates |= moment.month_first != moment.day_first
                if moment.shows_day_first is not None:
                    self._date_orders[FIRST_SYMBOL + place] = moment.shows_day_first
            else:
                continue
            self._has_meanings = True
        self._read, self._late_numerals = count, []

    def _numeral_key(self, value: Decimal, code: int) -> int:
        nearest = float(value)
        if Decimal(repr(nearest)) == value:
            return _float_code(nearest)
        return self._long_numerals.setdefault(value, code) if 1e-300 < abs(nearest) < 1e300 else code

    def for_new_grounding(self) -> "Symbols":
        """A copy that gives the same codes, and in which no set has been declared yet."""
        twin = Symbols()
        vars(twin).update({name: copy(value) for name, value in vars(self).items() if name not in BY_STEP})
        return twin

    def begin(self, step: Hashable) -> None:
        self._steps.append(step)

    def admit(self, values: Values, *, briefly: bool = False) -> None:
        """Records that these values are in a set, so that their symbols may be written bare.

        Those admitted `briefly`, by a set written inside a loop, lapse at the end of the step.
        """
        if len(self._admitted) < len(self.texts):
            never = np.full(len(self.texts), NEVER)
            self._admitted, self._lent = np.concatenate([self._admitted, never]), np.concatenate([self._lent, never])
        for leaf in leaves(values):
            places = leaf.codes[leaf.is_symbol] - FIRST_SYMBOL
            if briefly:
                self._lent[places] = len(self._steps) - 1
            else:
                self._admitted[places] = np.minimum(self._admitted[places], len(self._steps) - 1)

    def admitted_by(self, text: str) -> Hashable | None:
        """The step that lets this symbol be written bare, if any does."""
        place = self._codes.get(text, 2 * FIRST_SYMBOL) - FIRST_SYMBOL
        if place >= len(self._admitted):
            return None
        if self._lent[place] == len(self._steps) - 1:
            return self._steps[-1]
        return None if self._admitted[place] == NEVER else self._steps[self._admitted[place]]

    def admitted(self) -> Iterator[str]:
        places = np.flatnonzero((self._admitted != NEVER) | (self._lent == len(self._steps) - 1))
        return (self.texts[place] for place in places)


def _float_code(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number + 0.0), "little", signed=True)


def _may_be_list(text: str) -> bool:
    return not isinstance(text, Numeral) and read_moment(text) is None
