"""Turns real weights into the narrowest integers that serve, since narrower lanes are more lanes."""

from typing import NamedTuple

import numpy as np

from csnc.arrays import Floats

DTYPES: tuple[np.dtype[np.signedinteger], ...] = (np.dtype(np.int8), np.dtype(np.int16), np.dtype(np.int32))


class Quantum(NamedTuple):
    """The weight that 1 stands for, the integer type, and whether nothing is rounded."""

    step: float
    dtype: np.dtype[np.signedinteger]
    exact: bool


def choose_quantum(numbers: Floats, reach: float, degree: int, tolerable: float) -> Quantum:
    """`reach` is the largest net input, `degree` the most terms in one, and `tolerable` a step that would do."""
    exact = common_step(numbers, reach / 2**30)
    for dtype in DTYPES:
        room = np.iinfo(dtype).max
        if exact and reach / exact <= room:
            return Quantum(exact, dtype, True)
        rounded = reach / max(room - degree / 4 - 1, 1e-9)  # Rounding the terms can add a quarter for each.
        if dtype.itemsize > 1 and rounded < tolerable:
            break
    return Quantum(rounded, dtype, False)


def common_step(numbers: Floats, finest: float) -> float:
    """The largest step, above `finest`, that all the numbers are multiples of, or 0. It is Euclid's algorithm."""
    step = largest = float(np.abs(numbers).max(initial=0)) or 1
    for _ in range(32):
        rest = float(np.abs(numbers - step * np.rint(numbers / step)).max(initial=0))
        if rest <= 1e-15 * largest:
            return step
        while rest > max(finest, 1e-9 * step):
            step, rest = rest, abs(step - rest * round(step / rest))
        if rest > 1e-9 * step:
            break
        step = largest / round(largest / step)
    return 0
