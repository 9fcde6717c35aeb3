"""qbsolv's .qubo format. It is minimised, and has no place for names or an offset, so comments carry those."""

import re
from collections.abc import Iterator

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Source
from csnc.base.numbers import Numbers, totals_by
from csnc.formats.builder import GraphBuilder
from csnc.formats.lines import NUMBER, Lines
from csnc.formats.names import declare_labels
from csnc.language.values import Column
from csnc.lower.matrix import Matrix

LARGEST_ID = 2**53 - 1  # Past this, two ids could be read as one float.


def read_qubo(builder: GraphBuilder, source: Source, maximize: bool) -> None:
    file = Lines(source)
    size, diagonals, couplers = file.sizes("p qubo * NODES DIAGONALS COUPLERS")
    *ends, strengths = file.table("I J STRENGTH")
    names, offset = _annotations(file, size)
    i, j = (file.whole(places, 0, min(size - 1, LARGEST_ID), "a node") for places in ends)
    file.expect(int((i == j).sum()), diagonals, "diagonal lines")
    file.expect(int((i != j).sum()), couplers, "couplers")
    if names:
        ids: Ints = np.arange(size)
        declare_labels(builder, names)
    else:  # The header gives the size of a topology, and only the nodes that are used are variables.
        ids = np.union1d(i, j)
        builder.family("x", builder.axis("Node", Column.of_floats(ids)))
    i, j = np.searchsorted(ids, i), np.searchsorted(ids, j)
    _warn_of_repeats(builder, file, np.minimum(i, j) * len(ids) + np.maximum(i, j))
    sign = 1 if maximize else -1
    gains = file.exact(strengths) if maximize else -file.exact(strengths)
    biases = totals_by(i[i == j], gains[i == j], len(ids))
    builder.quadratic(i[i != j], j[i != j], gains[i != j], biases, Numbers.given([sign * offset]), ids)
    builder.measure_by("objective" if maximize else "energy", sign)


def _warn_of_repeats(builder: GraphBuilder, file: Lines, pairs: Ints) -> None:
    """A sum is what a whole matrix means, when it is listed with both `I J` and `J I`."""
    order = np.argsort(pairs, kind="stable")
    if len(repeats := order[1:][np.diff(pairs[order]) == 0]):
        message = "this node or coupler is repeated, and its strengths are added"
        note = "qbsolv's format allows no repeats, and other tools may keep only the last"
        builder.warnings.append(file.warning(int(file.numbers[repeats.min()]), message, note))


def _annotations(file: Lines, size: int) -> tuple[list[str], float]:
    """The names and the offset in csnc's own comments, which are whole or absent."""
    names: dict[int, str] = {}
    offset = 0.0
    for line, comment in file.comments.items():
        if match := re.fullmatch(r"csnc unit ([0-9]{1,9}) (.+)", comment):
            names[int(match[1])] = match[2]
        elif match := re.fullmatch(f"csnc offset ({NUMBER.pattern})", comment):
            offset = float(match[1])
        elif comment.startswith(("csnc unit", "csnc offset")):
            raise file.error(line, "expected 'c csnc unit NUMBER NAME' or 'c csnc offset NUMBER'")
    if names and (len(names) != size or max(names) >= size):
        raise file.error(file.header_line, f"the 'c csnc unit' comments do not name each of these {size:,} nodes")
    return [names[unit] for unit in sorted(names)], offset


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
