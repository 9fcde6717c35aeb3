"""The weight matrix as numpy arrays."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from csnc.network.weights import Matrix

VERSION = 1


def write_npz(stream: BinaryIO, matrix: Matrix, units: Sequence[str], visible: int) -> None:
    row, col, weight = matrix.pairs()
    np.savez(
        stream,
        version=VERSION,
        row=row,
        col=col,
        weight=weight,
        bias=matrix.biases,
        offset=matrix.offset,
        units=np.array(units, str),
        visible=visible,
    )
