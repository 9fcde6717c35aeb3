"""Ties a capacity to the switch that all its users need: load <= capacity becomes load <= capacity * is_open.

Both say the same of whole numbers, but only the second makes a relaxation pay for what it opens.
"""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, owners_of, reduce_rows
from csnc.language.literals import Items
from csnc.solve.exact.cliques import MOST_OVERLAPS
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, IntegerProgram, Rows


def with_switches(program: IntegerProgram) -> IntegerProgram:
    from scipy.sparse import csr_array

    rows, matrix = program.rows, program.rows.matrix
    is_binary = ((program.lowest == 0) & (program.highest == 1))[matrix.indices]
    is_load = reduce_rows(np.logical_and, is_binary & (matrix.data > 0), matrix.indptr)
    is_over_binary = reduce_rows(np.logical_and, is_binary, matrix.indptr)
    users, switches = _implications(
        rows.where(is_load & (rows.conditions != ALWAYS)),
        rows.where(is_over_binary & (rows.conditions == ALWAYS) & (np.diff(matrix.indptr) == 2)),
    )
    is_capacity = is_load & (rows.conditions == ALWAYS) & (rows.high > 0) & (rows.high < matrix.sum(axis=1))
    capacities = rows.where(is_capacity & (np.diff(matrix.indptr) > 2))
    if (
        not len(users)
        or not 0 < np.bincount(users, minlength=program.size)[capacities.matrix.indices].sum() < MOST_OVERLAPS
    ):
        return program
    needs = csr_array((np.ones(len(users), np.int64), (users, switches)), (program.size, 2 * program.size))
    shared = (capacities.matrix.sign() @ needs.sign()).tocoo()
    is_common = shared.data == np.diff(capacities.matrix.indptr)[shared.row]
    lifted, firsts = np.unique(shared.row[is_common], return_index=True)
    ties = Rows.of(Items.of_columns(shared.col[is_common][firsts]), -capacities.high[lifted], -NO_LIMIT, 0)
    ties = Rows.chain([ties], program.size)
    return program.with_rows(replace(ties, matrix=ties.matrix + capacities.matrix[lifted]))


def _implications(conditional: Rows, pairs: Rows) -> tuple[Ints, Ints]:
    """Variables, and for each a literal that must be true if it is."""
    shut = conditional.where(conditional.high == 0)
    users, switches = [shut.matrix.indices], [shut.conditions[owners_of(np.diff(shut.matrix.indptr))] ^ 1]
    variables, factors = pairs.matrix.indices.reshape(-1, 2).T, pairs.matrix.data.reshape(-1, 2).T
    for own, other in ((0, 1), (1, 0)):
        is_needed = (factors[own] > pairs.high) | (factors[own] < pairs.low)  # Alone, it breaks the row.
        users.append(variables[own][is_needed])
        switches.append(2 * variables[other][is_needed])
    return np.concatenate(users), np.concatenate(switches)
