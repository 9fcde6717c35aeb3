"""Array types, and the few operations on ragged rows that every stage uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def starts_of(lengths: Ints) -> Ints:
    """Where each row begins when rows lie end to end, followed by the total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


def owners_of(lengths: Ints) -> Ints:
    """The row of each entry."""
    return np.arange(len(lengths)).repeat(lengths)


def runs(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges first, first + 1, ... of the given lengths, end to end."""
    starts = starts_of(lengths)
    entries = np.arange(starts[-1])
    entries += (firsts - starts[:-1]).repeat(lengths)
    return entries


def reduce_rows(operation: np.ufunc, entries: Array, starts: Ints, empty: float = 0) -> Array:
    """Reduces each ragged row along the first axis. Unlike `reduceat`, it allows empty rows."""
    filled = starts[1:] > starts[:-1]
    if filled.all():
        return operation.reduceat(entries, starts[:-1], dtype=entries.dtype)
    reduced = np.full((len(filled), *entries.shape[1:]), empty, entries.dtype)
    reduced[filled] = operation.reduceat(entries, starts[:-1][filled], dtype=entries.dtype)
    return reduced


def sum_by(keys: Ints, values: Array, size: int) -> Floats:
    """The sum of the values under each key from 0 to size - 1."""
    return np.bincount(keys, values, size).astype(np.float64, copy=False)


def max_by(keys: Ints, values: Array, size: int) -> Floats:
    """The largest value under each key from 0 to size - 1, and never less than 0."""
    largest = np.zeros(size)
    np.maximum.at(largest, keys, values.astype(np.float64, copy=False))
    return largest


def unsigned(numbers: Ints) -> Array:
    """Indices as kernels take them, which then need no check for a negative one."""
    return np.require(numbers, np.int32, ["C", "W"]).view(np.uint32)


def aligned_bytes(count: int) -> Array:
    """Room that starts on a cache line. numpy's own arrays may not, and every SIMD vector would then straddle two."""
    line = 64
    memory = np.empty(count + line, np.uint8)
    room: Array = memory[-memory.__array_interface__["data"][0] % line :][:count]
    return room
