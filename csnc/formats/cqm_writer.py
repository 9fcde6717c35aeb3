"""Writes a problem as a dimod constrained quadratic model."""

from collections import Counter
from copy import deepcopy
from typing import Any

import dimod

from csnc.base.diagnostics import ProblemError
from csnc.base.ratios import LARGEST_EXACT
from csnc.formats.row_names import RowNames
from csnc.language.scope import HELPER
from csnc.lower.linear import CONSTANT, Linear, Row
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.pipeline import constrained_form

LARGEST_SIDE = 100_000  # dimod forgives a millionth of a right-hand side, which must stay well under 1.


def write_cqm(network: Network) -> Any:
    if labels := network.dimod_labels:  # Nothing can be added to such a problem, so that says all of it.
        return deepcopy(labels.model)
    program = constrained_form(network)
    linear, own = program.linear, [*network.names[: network.hypotheses], *Integers(network).names]
    names = [*own, *(f"{HELPER}{number}" for number in range(1, len(linear.low) - len(own) + 1))]
    cqm = dimod.ConstrainedQuadraticModel()
    for name, low, high in zip(names, linear.low, linear.high, strict=True):
        cqm.add_variable("BINARY" if (low, high) == (0, 1) else "INTEGER", name, lower_bound=low, upper_bound=high)
    gains = {(column,): gain for column, gain in linear.gains.items() if gain and column != CONSTANT} | program.pairs
    cqm.set_objective([(*(names[column] for column in term), -gain) for term, gain in gains.items()])
    cqm.objective.offset = 0.0 - linear.gains.get(CONSTANT, 0)

    row_names, copies, in_discrete = RowNames(network), Counter[str](), set[int]()
    for row, weight in [*((row, None) for row in linear.rows), *program.soft]:
        _check_digits(network, linear, row)
        stem = row_names.of(row.origin)
        for sense, side in row.sides:
            label = stem
            while label in copies:
                copies[stem] += 1
                label = f"{stem}.{copies[stem]}"
            copies[label] = 1
            moved = side if abs(side) > LARGEST_SIDE else 0
            terms = [*((names[column], factor) for column, factor in row.terms.items()), (-moved,)]
            sense = "==" if sense == "=" else sense
            cqm.add_constraint_from_iterable(terms, sense, side - moved, label, weight=weight, penalty="quadratic")
            if weight is None and _is_one_hot(linear, row) and in_discrete.isdisjoint(row.terms):
                cqm.constraints[label].lhs.mark_discrete()
                in_discrete.update(row.terms)
    return cqm


def _is_one_hot(linear: Linear, row: Row) -> bool:
    are_plain = ((factor, linear.low[column], linear.high[column]) == (1, 0, 1) for column, factor in row.terms.items())
    return row.low == row.high == 1 and len(row.terms) > 1 and all(are_plain)


def _check_digits(network: Network, linear: Linear, row: Row) -> None:
    reach = sum(abs(factor) * max(-linear.low[column], linear.high[column], 1) for column, factor in row.terms.items())
    if reach + max(abs(side) for _, side in row.sides) > LARGEST_EXACT:
        raise ProblemError(
            "made whole, the numbers here pass the 15 digits that a dimod model can add exactly",
            network.statements[row.origin.statement].location,
            "round the factors, or narrow any integer's range",
        )
