"""Finds the bounds that rows imply for variables that lack one."""

from typing import NamedTuple

import numpy as np

from csnc.base.arrays import Floats, Ints, sum_by
from csnc.formats.program import Rows
from csnc.model.declarations import LARGEST_INTEGER

MARGIN = 1e-9  # Of a row's size: far more than adding its terms in floats can lose. A loose bound does no harm.


class Sides(NamedTuple):
    """Each finite side of each row, as: the factors times the variables are at most the limit."""

    owners: Ints
    variables: Ints
    factors: Floats
    limits: Floats

    @staticmethod
    def of(rows: Rows) -> "Sides":
        owners = np.concatenate([rows.items.owners, rows.items.owners + len(rows.names)])
        factors = np.concatenate([rows.factors.floats, -rows.factors.floats])
        limits = np.concatenate([rows.high.floats, -rows.low.floats])
        kept = np.isfinite(limits)[owners] & (factors != 0)
        return Sides(owners[kept], np.tile(rows.items.literals >> 1, 2)[kept], factors[kept], limits)

    @property
    def rows(self) -> Ints:
        return self.owners % max(len(self.limits) // 2, 1)


def imply_bounds(sides: Sides, low: Floats, high: Floats) -> list[tuple[int, str, int, int]]:
    """Fills in the infinite bounds that it can, and gives each with its row. No valid state lies outside them."""
    found: list[tuple[int, str, int, int]] = []
    owners, variables, factors, limits = sides
    while True:
        kept = (sum_by(owners, np.isinf(high - low)[variables], len(limits)) > 0)[owners]
        owners, variables, factors = owners[kept], variables[kept], factors[kept]
        least = factors * np.where(factors > 0, low[variables], high[variables])
        is_endless = np.isinf(least)
        least[is_endless] = 0
        room = limits - sum_by(owners, least, len(limits))
        room += MARGIN * (np.abs(limits) + sum_by(owners, np.abs(least), len(limits)))
        ends = np.floor((room[owners] + least) / np.abs(factors))  # Of the variable times its factor's sign.
        is_new = sum_by(owners, is_endless, len(limits))[owners] == is_endless
        is_new &= np.isinf(np.where(factors > 0, high[variables], low[variables])) & (np.abs(ends) <= LARGEST_INTEGER)
        if not is_new.any():
            return found
        entries = np.flatnonzero(is_new)[np.argsort(ends[is_new], kind="stable")]
        tightest = np.unique(2 * variables[entries] + (factors[entries] > 0), return_index=True)[1]
        for entry in entries[tightest].tolist():
            variable, row = variables[entry], owners[entry] % (len(limits) // 2)
            if factors[entry] > 0:  # If the range would be empty, the row is left to say so.
                high[variable] = max(ends[entry], low[variable])
                found.append((variable, "<=", int(high[variable]), row))
            else:
                low[variable] = min(-ends[entry], high[variable])
                found.append((variable, ">=", int(low[variable]), row))
