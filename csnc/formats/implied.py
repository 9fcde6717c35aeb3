"""Finds the bounds that rows imply for variables that lack one."""

from collections.abc import Callable, Sequence

import numpy as np

from csnc.base.arrays import Bools, Floats, sum_by
from csnc.base.diagnostics import listing
from csnc.formats.program import Rows
from csnc.language.values import spell
from csnc.model.declarations import LARGEST_INTEGER

MARGIN = 1e-9  # Of a row's size: far more than adding its terms in floats can lose. A loose bound does no harm.


def require_bounds(
    names: Sequence[str], low: Floats, high: Floats, rows: Rows, forbid: Callable[[Bools, str, str], None]
) -> str:
    """As `imply_bounds`. `forbid` is given the variables that are left out of range, what is wrong, and a note."""
    limit = f"within the limit of {LARGEST_INTEGER:,}"
    forbid((low > LARGEST_INTEGER) | (high < -LARGEST_INTEGER), f"has no value {limit}", "use larger units")
    low[low < -LARGEST_INTEGER], high[high > LARGEST_INTEGER] = -np.inf, np.inf
    proviso = imply_bounds(names, low, high, rows)
    for ends, side in ((high, "upper"), (low, "lower")):
        forbid(np.isinf(ends), f"has no {side} bound, and no row implies one", f"give it a bound {limit}")
    return proviso


def imply_bounds(names: Sequence[str], low: Floats, high: Floats, rows: Rows) -> str:
    """Fills in the infinite bounds that it can, and says which. No valid state lies outside them."""
    found: list[tuple[int, str, int, str]] = []
    if np.isfinite(high - low).all():
        return ""
    # Each side of each row, as: the factors times the variables are at most the limit.
    owners = np.concatenate([rows.items.owners, rows.items.owners + len(rows.names)])
    variables = np.tile(rows.items.literals >> 1, 2)
    factors = np.concatenate([rows.factors.floats, -rows.factors.floats])
    limits = np.concatenate([rows.high.floats, -rows.low.floats])
    while True:
        is_open = sum_by(owners, np.isinf(high - low)[variables], len(limits)) > 0
        kept = (is_open & np.isfinite(limits))[owners] & (factors != 0)
        owners, variables, factors = owners[kept], variables[kept], factors[kept]
        with np.errstate(over="ignore", invalid="ignore"):
            least = factors * np.where(factors > 0, low[variables], high[variables])
            is_endless = np.isinf(least)
            least[is_endless] = 0
            room = limits - sum_by(owners, least, len(limits))
            room += MARGIN * (np.abs(limits) + sum_by(owners, np.abs(least), len(limits)))
            ends = np.floor((room[owners] + least) / np.abs(factors))  # Of the variable times its factor's sign.
        is_new = sum_by(owners, is_endless, len(limits))[owners] == is_endless
        is_new &= np.isinf(np.where(factors > 0, high[variables], low[variables])) & (np.abs(ends) <= LARGEST_INTEGER)
        if not is_new.any():
            bounds = (f"{spell(names[each])} {side} {end} (from {spell(row)})" for each, side, end, row in found)
            return f", given that {listing(bounds, 4)}" if found else ""
        entries = np.flatnonzero(is_new)[np.argsort(ends[is_new], kind="stable")]
        tightest = np.unique(2 * variables[entries] + (factors[entries] > 0), return_index=True)[1]
        for entry in entries[tightest].tolist():
            variable, row = variables[entry], rows.names[owners[entry] % len(rows.names)]
            if factors[entry] > 0:  # If the range would be empty, the row is left to say so.
                high[variable] = max(ends[entry], low[variable])
                found.append((variable, "<=", int(high[variable]), row))
            else:
                low[variable] = min(-ends[entry], high[variable])
                found.append((variable, ">=", int(low[variable]), row))
