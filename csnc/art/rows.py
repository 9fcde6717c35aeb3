"""Checks the examples given to an estimator, a block at a time, so that a large table is never copied whole.

Messages that start with a capital use the words that scikit-learn's estimator checks look for.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from csnc.base.arrays import Array, Bools
from csnc.base.diagnostics import ProblemError

BLOCK = 1 << 16  # Cells checked at once: few enough to stay in the cache.
SHAPE = "the examples must be a table, with one row for each and the same number of values in every row"


def as_table(examples: Any) -> Any:
    """A two-dimensional array, or a sparse matrix that can be sliced by row."""
    try:
        table = examples.tocsr() if hasattr(examples, "tocsr") else np.asarray(examples)
    except ValueError:
        raise ProblemError(SHAPE) from None
    table = table.reshape(0, 0) if table.shape == (0,) else table
    if table.ndim == 1:
        raise ProblemError(SHAPE, None, "Reshape your data: write a single example as [row]")
    if table.ndim != 2:
        raise ProblemError(SHAPE)
    if table.dtype.kind == "c":
        raise ProblemError("Complex data not supported: the examples must be real numbers")
    if table.dtype.kind not in "biufO":
        raise ProblemError(f"the examples must be real numbers, not {table.dtype.name}", None, _about_words(table))
    return table


def require_cells(table: Any) -> Any:
    """The table, unless it is empty. The wording is scikit-learn's."""
    for count, what in zip(table.shape, ("sample(s)", "feature(s)"), strict=True):
        if count == 0:
            raise ProblemError(f"X has 0 {what} (shape={table.shape}) while a minimum of 1 is required to fit")
    return table


def blocks_of(table: Any) -> Iterator[tuple[slice, Array]]:
    step = max(1, BLOCK // max(table.shape[1], 1))
    for first in range(0, table.shape[0], step):
        block = table[first : first + step]
        if block.dtype == object:
            try:
                block = block.astype(np.float64)
            except (TypeError, ValueError) as error:
                raise ProblemError(f"the examples must be real numbers: {error}", None, _about_words(table)) from None
        yield slice(first, first + step), block if isinstance(block, np.ndarray) else block.toarray()


def require(fits: Bools, block: Array, rows: slice, rule: str, note: str = "") -> None:
    """Names the first cell of a block that breaks the rule."""
    if not fits.all():
        row, column = np.argwhere(~fits)[0]
        raise ProblemError(f"{rule}, but X[{rows.start + row}, {column}] is {block[row, column]}", None, note)


def _about_words(table: Array) -> str:
    return "give each category a column of 0s and 1s, as `csnc cluster` does" if table.dtype.kind in "OSU" else ""
