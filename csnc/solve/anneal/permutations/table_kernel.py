"""A pass over all the weights, which in numpy would need several copies of them."""

from csnc.base.arrays import Floats, Ints
from csnc.base.jit import kernel


@kernel
def largest_rest(
    weights: tuple[Ints, Ints, Floats], rows: Ints, columns: Ints, flows: Floats, distances: Floats
) -> tuple[float, int, int, float]:
    """The most that the products leave of a weight, its two units, and the sum of the squares of the weights.

    Two units in one row or one column never meet, so their weight is passed over.
    """
    starts, others, values = weights
    largest, first, second, squares = 0.0, 0, 0, 0.0
    for unit in range(len(rows)):
        row, column, own = rows[unit], columns[unit], 0.0
        for entry in range(starts[unit], starts[unit + 1]):
            other, rest = others[entry], values[entry]
            if rows[other] != row and columns[other] != column:
                own += rest * rest
                for term in range(len(flows)):
                    rest -= flows[term, row, rows[other]] * distances[term, column, columns[other]]
                if abs(rest) > abs(largest):
                    largest, first, second = rest, unit, other
        squares += own
    return largest, first, second, squares
