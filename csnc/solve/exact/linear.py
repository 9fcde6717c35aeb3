"""An integer program as plain linear rows, over the same variables."""

from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints, owners_of, reduce_rows
from csnc.language.literals import Items
from csnc.solve.exact.program import ALWAYS, NO_LIMIT, IntegerProgram, Rows

LARGEST_TERM = 2**40  # Past this, a row that bounds a product would be too badly scaled to be of use.
TANGENTS = 16  # Under a square. They are spaced by powers, since a small distance is where a search ends up.


def relaxed(program: IntegerProgram) -> IntegerProgram:
    """Rows that every answer keeps. Conditions carry over whole. Of functions only what is convex does."""
    is_plain = program.rows.conditions == ALWAYS
    blocks = [program.rows.where(is_plain)]
    conditional = program.rows.where(~is_plain)
    mirrored = Rows(-conditional.matrix, -conditional.high, -conditional.low, conditional.conditions)
    for rows in (conditional, mirrored):
        blocks += _capped(rows, program)
    for kind, items in program.functions:
        if kind == "lin_max":
            blocks.append(_at_least_each(items))
        elif kind == "int_prod":
            blocks += _envelope(items, program)
    return replace(program, rows=Rows.chain(blocks, program.size), functions=(), apart=())


def _capped(rows: Rows, program: IntegerProgram) -> list[Rows]:
    """The upper ends of conditional rows. One that leaves no room holds each variable apart, which is tighter."""
    least, most = rows.reach(program.lowest, program.highest)
    is_forcing = rows.high == least
    forcing, others = rows.where(is_forcing & (most > rows.high)), rows.where(~is_forcing & (most > rows.high))
    variables, signs = forcing.matrix.indices, np.sign(forcing.matrix.data)
    ends = np.where(signs > 0, program.lowest[variables], -program.highest[variables])
    conditions = forcing.conditions[owners_of(np.diff(forcing.matrix.indptr))]
    singles = Rows.of(Items.of_columns(2 * variables), signs, -NO_LIMIT, ends, conditions)
    return [_big_m(part, program) for part in (Rows.chain([singles], program.size), others)]


def _big_m(rows: Rows, program: IntegerProgram) -> Rows:
    """A total of at most `high` under a condition c is total + (most - high) * c <= most."""
    most = rows.reach(program.lowest, program.highest)[1]
    switches = Rows.chain([Rows.of(Items.of_columns(rows.conditions), most - rows.high, -NO_LIMIT, most)], program.size)
    return replace(switches, matrix=rows.matrix + switches.matrix)


def _at_least_each(items: Items) -> Rows:
    is_input = np.ones(len(items.literals), bool)
    is_input[items.starts[:-1]] = False
    pairs = Items.of_columns(items.literals[items.starts[items.owners]][is_input], items.literals[is_input])
    return Rows.of(pairs, np.tile([1, -1], len(pairs)), 0, NO_LIMIT)


def _envelope(items: Items, program: IntegerProgram) -> list[Rows]:
    """McCormick's four planes round z = x * y, and for a square the chords between whole numbers."""
    low, high = program.lowest[items.literals >> 1], program.highest[items.literals >> 1]
    is_small = reduce_rows(np.maximum, np.maximum(high, -low), items.starts) < LARGEST_TERM
    items, low, high = items.where(is_small), *(end.reshape(-1, 3)[is_small] for end in (low, high))

    def plane(own: Items, a: Ints, b: Ints, sign: int) -> Rows:
        """That (x - a) * (y - b) has this sign."""
        factors = sign * np.column_stack([np.ones_like(a), -b, -a])
        return Rows.of(own, factors.ravel(), -sign * a * b, NO_LIMIT)

    corners = (low, low, 1), (high, high, 1), (low, high, -1), (high, low, -1)
    planes = [plane(items, one[:, 1], other[:, 2], sign) for one, other, sign in corners]
    is_square = items.literals[1::3] == items.literals[2::3]
    squares, low, high = items.where(is_square), low[is_square, 1], high[is_square, 1]
    for power in np.linspace(0, 1, TANGENTS):
        for side, furthest in ((1, high), (-1, -low)):
            points = side * np.rint(furthest.clip(1) ** power).astype(np.int64)
            planes.append(plane(squares, points, points - side, 1))
    return planes
