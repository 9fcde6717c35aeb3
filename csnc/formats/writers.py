"""Writes the weight matrix, or an integer program, in the format that a file's extension names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from csnc.base.output import Inputs, as_text, format_of, whole_file
from csnc.formats.lp_writer import lp_lines
from csnc.formats.npz import write_npz
from csnc.formats.qubo import qubo_lines
from csnc.lower.linear import Linear
from csnc.lower.matrix import Matrix
from csnc.model.network import Network
from csnc.tables.writing import write_csv

SUFFIXES = (".npz", ".mtx", ".csv", ".qubo", ".graphml", ".lp")


def write_program(path: Path, inputs: Inputs, network: Network, linear: Linear) -> None:
    with whole_file(path, inputs) as stream, as_text(stream) as text:
        text.writelines(f"{line}\n" for line in lp_lines(network, linear))


def write_matrix(path: Path, inputs: Inputs, matrix: Matrix, units: list[str], visible: int) -> None:
    suffix = format_of(path, SUFFIXES)
    with whole_file(path, inputs) as stream:
        if suffix == ".npz":
            write_npz(stream, matrix, units, visible)
        elif suffix == ".graphml":
            nx.write_graphml(unit_graph(matrix, units, visible), stream)
        elif suffix == ".csv":
            write_csv(stream, _csv_rows(matrix, units))
        else:
            with as_text(stream) as text:
                lines = (_market_lines if suffix == ".mtx" else qubo_lines)(matrix, units)
                text.writelines(f"{line}\n" for line in lines)


def unit_graph(matrix: Matrix, units: list[str], visible: int) -> "nx.Graph[str]":
    graph: nx.Graph[str] = nx.Graph(offset=matrix.offset)
    for position, (unit, bias) in enumerate(zip(units, matrix.biases.tolist(), strict=True)):
        graph.add_node(unit, bias=bias, hidden=position >= visible)
    graph.add_weighted_edges_from(_named_pairs(matrix, units))
    return graph


def _named_pairs(matrix: Matrix, units: list[str]) -> Iterator[tuple[str, str, float]]:
    rows, columns, weights = matrix.pairs()
    names = np.array(units, object)
    return zip(names[rows], names[columns], weights.tolist(), strict=True)


def _csv_rows(matrix: Matrix, units: list[str]) -> Iterator[tuple[Any, ...]]:
    yield "from", "to", "weight"
    yield from zip(units, units, matrix.biases.tolist(), strict=True)
    yield from _named_pairs(matrix, units)
    yield "", "", matrix.offset


def _market_lines(matrix: Matrix, units: list[str]) -> Iterator[str]:
    """A symmetric file lists its lower triangle, counted from 1."""
    rows, columns, weights = matrix.pairs()
    yield "%%MatrixMarket matrix coordinate real symmetric"
    yield "% The diagonal holds the biases. Goodness counts each weight once, and is maximised."
    yield f"% csnc offset {matrix.offset!r}"
    yield from (f"% csnc unit {unit} {name}" for unit, name in enumerate(units, 1))
    yield f"{len(units)} {len(units)} {len(units) + len(weights)}"
    yield from (f"{unit} {unit} {bias!r}" for unit, bias in enumerate(matrix.biases.tolist(), 1))
    yield from (
        f"{j + 1} {i + 1} {w!r}" for i, j, w in zip(rows.tolist(), columns.tolist(), weights.tolist(), strict=True)
    )
