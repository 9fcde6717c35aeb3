"""Problems from other libraries' objects, and back."""

from typing import Any

import networkx as nx
import numpy as np

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import ProblemError
from csnc.base.limits import Limits
from csnc.base.numbers import FEW, Numbers, calculate, totals_by
from csnc.formats.builder import GraphBuilder
from csnc.formats.names import declare_labels
from csnc.lower.matrix import Matrix
from csnc.model.graph import Graph


def read_graph(graph: "nx.Graph[Any]", weight: str, bias: str) -> Graph:
    builder, places = GraphBuilder("<graph>", Limits()), {node: place for place, node in enumerate(graph)}
    declare_labels(builder, list(graph))
    first, second = np.array([(places[a], places[b]) for a, b in graph.edges()], np.int64).reshape(-1, 2).T
    try:
        weights = Numbers.given([data.get(weight, 1) for _, _, data in graph.edges(data=True)])
        biases = Numbers.given([data.get(bias, 0) for _, data in graph.nodes(data=True)])
        offset = Numbers.given([graph.graph.get("offset", 0)])
    except (TypeError, ValueError) as error:
        raise ProblemError(f"each '{weight}', '{bias}' and 'offset' must be a number: {error}") from None
    builder.quadratic(first, second, weights, biases, offset, is_one_way=graph.is_directed())
    return builder.graph


def bqm_terms(bqm: Any) -> tuple[Ints, Ints, Floats, Floats, float]:
    """A binary quadratic model's minus energy, over units of 0 and 1, in the order of its variables."""
    linear, (first, second, quadratic), offset = bqm.to_numpy_vectors(list(bqm.variables))
    linear, quadratic, offset = linear.astype(float), quadratic.astype(float), float(offset)
    if bqm.vartype.name == "SPIN":  # A spin is 2a - 1.
        touching = np.bincount(first, quadratic, len(linear)) + np.bincount(second, quadratic, len(linear))
        offset, linear, quadratic = offset + quadratic.sum() - linear.sum(), 2 * (linear - touching), 4 * quadratic
    return first, second, -quadratic, 0.0 - linear, 0.0 - offset


def read_bqm(bqm: Any) -> Graph:
    builder = GraphBuilder("<bqm>", Limits())
    declare_labels(builder, list(bqm.variables))
    linear, (first, second, quadratic), constant = bqm.to_numpy_vectors(list(bqm.variables))
    biases, weights, offset = map(Numbers.given, (linear, quadratic, [constant]))
    if bqm.vartype.name == "SPIN":  # As in `bqm_terms`, but with no rounding.
        terms = Numbers.chain([offset, weights, -biases])
        offset = totals_by(np.zeros(len(terms), np.int64), terms, 1)
        units = np.concatenate([np.arange(len(biases)), first, second])
        biases = _times(2, totals_by(units, Numbers.chain([biases, -weights, -weights]), len(biases)))
        weights = _times(4, weights)
    builder.quadratic(first, second, -weights, -biases, -offset)
    builder.measure_by("energy", -1)
    return builder.graph


def _times(factor: int, numbers: Numbers) -> Numbers:
    return calculate("*", numbers, Numbers(np.full(len(numbers), float(factor))), FEW)


def write_bqm(matrix: Matrix, units: list[str]) -> Any:
    import dimod

    rows, columns, weights = matrix.pairs()
    terms = -matrix.biases, (rows, columns, -weights), -matrix.offset
    return dimod.BinaryQuadraticModel.from_numpy_vectors(*terms, dimod.BINARY, variable_order=units)
