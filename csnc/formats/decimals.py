"""Recovers a file's own decimals from the floats that a library read, and perhaps added up."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.base.numbers import STEP, Numbers

LITERAL = r"(?<![^\s+\-*:<>=\[])((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEdD][+-]?[0-9]{1,3})?)"
DIGITS_AS_ZEROS = bytes.maketrans(b"123456789.", b"0" * 10)
TRUSTED_DIGITS = 9  # A sum that has rounded is this short by chance once in ten million.
INFINITE = 1e20  # Files write this, or 1e30, for no bound.


class Decimals:
    """`comment` is a pattern for the file's comments."""

    def __init__(self, source: Source, comment: str) -> None:
        self.source, self.pattern = source, re.compile(f"{comment}|{LITERAL}", re.MULTILINE)

    def exact(self, floats: Floats, *, halved: bool = False) -> Numbers:
        """Each is a number of the file's, or a sum of them. Any whose digits cannot be known is marked as rounded."""
        is_suspect = ~_is_short(floats)
        if self._has_long_literals:
            is_suspect |= np.isin(np.abs(floats), np.array(list(self._unusual)) / 2 ** np.arange(1 + halved)[:, None])
        if not is_suspect.any():
            return Numbers(floats)
        if not halved:
            is_suspect &= ~np.isin(np.abs(floats), list(self._literals.keys() - self._unusual.keys()))
        rows = np.flatnonzero(is_suspect)
        distinct, places = np.unique(floats[rows], return_inverse=True)
        meanings = [self._meaning(abs(value), halved) for value in distinct.tolist()]
        found = Numbers.of([-size if value < 0 else size for value, (size, _) in zip(distinct, meanings, strict=True)])
        if any(error for _, error in meanings):
            found.errors = np.array([error for _, error in meanings])
        return Numbers(floats).replacing(rows, found[places])

    def smallest(self) -> Location | str:
        size = min(filter(None, self._literals), default=None)
        return self.source.name if size is None else self._locate(min(self._literals[size]))

    def _meaning(self, size: float, halved: bool) -> tuple[Fraction, float]:
        """The number, and how far out it may be."""
        for times in (2, 1) if halved else (1,):
            spellings = self._literals.get(size * times, set())
            if len(spellings) > 1 and size * times >= 2**53:
                message = "this number and another differ only past their 16th digit, which is too fine to read"
                raise ProblemError(message, self._locate(max(spellings)), "use smaller numbers")
            if spellings:
                is_known = size * times >= 2**53 or size * times not in self._unusual
                return (Fraction(min(spellings)) / times, 0) if is_known else (Fraction(repr(size)), size * STEP)
        step, error = self._grid
        if error < step / 4:
            return round(Fraction(size) / step) * step, 0
        return Fraction(repr(size)), error

    @cached_property
    def _grid(self) -> tuple[Fraction, float]:
        """A step of which every sum of literals, or its half, is a multiple; and how far out such a sum may be."""
        usual = [each for size, spellings in self._literals.items() if size < INFINITE for each in spellings]
        places = max((-int(each.normalize().as_tuple().exponent) for each in usual), default=0)
        return Fraction(1, 2 * 10 ** max(places, 0)), 8 * STEP * float(max(usual, default=1))

    @cached_property
    def _has_long_literals(self) -> bool:
        return b"0" * 16 in self.source.text.encode().translate(DIGITS_AS_ZEROS)

    @cached_property
    def _literals(self) -> dict[float, set[Decimal]]:
        """The numbers in the file that each float stands for."""
        literals: dict[float, set[Decimal]] = {}
        for word in set(self.pattern.findall(self.source.text)) - {""}:
            literals.setdefault(float(value := _decimal(word)), set()).add(value)
        return literals

    @cached_property
    def _unusual(self) -> dict[float, set[Decimal]]:
        """Those that are not the float's shortest decimal."""
        return {size: found for size, found in self._literals.items() if found != {Decimal(repr(size))}}

    def _locate(self, value: Decimal) -> Location:
        matches = self.pattern.finditer(self.source.text)
        return next(Location(self.source, *each.span()) for each in matches if each[1] and _decimal(each[1]) == value)


def _decimal(word: str) -> Decimal:
    return Decimal(word.lower().replace("d", "e"))  # Fortran's exponent, which MPS allows.


def _is_short(floats: Floats) -> Bools:
    sizes = np.abs(floats)
    is_short: Bools = (
        np.isinf(sizes) | (sizes == INFINITE) | (sizes == 1e30) | ((sizes < 1e15) & (np.rint(sizes) == sizes))
    )
    rows = np.flatnonzero(~is_short & (sizes > 1e-13) & (sizes < 10**TRUSTED_DIGITS))
    scales = 10.0 ** (TRUSTED_DIGITS - np.ceil(np.log10(sizes[rows])))
    is_short[rows] = np.rint(sizes[rows] * scales) / scales == sizes[rows]
    return is_short
