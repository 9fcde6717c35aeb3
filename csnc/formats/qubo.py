"""qbsolv's .qubo format. It is minimised, and has no place for names or an offset, so comments carry those."""

import re
from collections.abc import Iterator

import numpy as np

from csnc.arrays import sum_by
from csnc.formats.builder import Builder
from csnc.formats.lines import Lines
from csnc.formats.names import declare_labels
from csnc.language.diagnostics import Source
from csnc.language.statements import Terms
from csnc.network.weights import Matrix

NUMBER = r"-?[0-9]+(\.[0-9]+)?"


def read_qubo(builder: Builder, source: Source, maximize: bool) -> None:
    file = Lines(source)
    size, diagonals, couplers = file.sizes("p qubo * NODES DIAGONALS COUPLERS")
    *ends, strengths = file.table("I J STRENGTH")
    names = [match[1] for comment in file.comments if (match := re.fullmatch(r"csnc unit [0-9]+ (.+)", comment))]
    offsets = [
        float(match[1]) for comment in file.comments if (match := re.fullmatch(f"csnc offset ({NUMBER})", comment))
    ]
    if len(names) == size:
        declare_labels(builder, names)
    else:
        builder.family("x", builder.numbers("Node", 0, size - 1))
    i, j = (file.whole(places, 0, size - 1, "a node") for places in ends)
    file.expect(int((i == j).sum()), diagonals, "diagonal lines")
    file.expect(int((i != j).sum()), couplers, "couplers")
    sign = 1 if maximize else -1
    gains = sign * file.values[strengths]
    builder.quadratic(i[i != j], j[i != j], gains[i != j], sum_by(i[i == j], gains[i == j], size), sign * sum(offsets))
    builder.program.terms = Terms("objective" if maximize else "energy", sign)


def qubo_lines(matrix: Matrix, units: list[str]) -> Iterator[str]:
    rows, columns, weights = matrix.pairs()
    yield "c The energy, plus the offset, is minus the goodness."
    yield f"c csnc offset {_cost(matrix.offset)}"
    yield from (f"c csnc unit {unit} {name}" for unit, name in enumerate(units))
    yield f"p qubo 0 {len(units)} {len(units)} {len(weights)}"
    yield from (f"{unit} {unit} {_cost(bias)}" for unit, bias in enumerate(matrix.biases.tolist()))
    yield from (
        f"{i} {j} {_cost(w)}" for i, j, w in zip(rows.tolist(), columns.tolist(), weights.tolist(), strict=True)
    )


def _cost(gain: float) -> str:
    """With every digit and no exponent, because dimod's reader skips a line that has one."""
    text = repr(0.0 - gain)
    return np.format_float_positional(0.0 - gain, trim="0") if "e" in text else text
