"""Readers for graphs and clauses: DIMACS .col, .cnf and .wcnf, and Gset."""

from decimal import Decimal

import numpy as np

from csnc.base.arrays import Ints, starts_of
from csnc.base.diagnostics import Source
from csnc.formats.builder import GraphBuilder
from csnc.formats.lines import Lines
from csnc.language.literals import Gate, Items
from csnc.model.statements import UNBOUNDED, Count, Formula

MOST_VARIABLES = 2**30  # A literal is twice its variable, and must fit 32 bits.


def read_colouring(builder: GraphBuilder, source: Source, colours: int) -> None:
    """An edge may be listed twice, and loops and nodes' own lines are ignored."""
    file = Lines(source, tag="e", skipped="c#n")
    nodes, promised = file.sizes("p edge|col|edges NODES EDGES")
    tags, *ends = file.table("e FROM TO")
    file.forbid(file.values[tags] != np.inf, tags, "expected a line like 'e FROM TO'")
    builder.family("paint", builder.numbers("Node", 1, nodes), builder.numbers("Colour", 1, colours))
    a, b = np.sort([file.whole(places, 1, nodes, "a node") for places in ends], axis=0)
    distinct = np.sort(np.unique(a * (nodes + 1) + b, return_index=True)[1])
    # The DSJC graphs count each edge twice, and list it once. Half of a file that repeats edges is not like them.
    if promised and promised == 2 * len(a) == 2 * len(distinct):
        message = f"the header promises {promised:,} edges and the file has {len(a):,}, so each is taken to count twice"
        builder.warnings.append(file.warning(file.header_line, message, "a file cut in half would look the same"))
    else:
        file.expect(len(a), promised, "edges", len(distinct))
    edges = distinct[a[distinct] != b[distinct]]
    builder.afford("ground instances", len(edges) * colours)

    ones = np.ones(nodes, np.int64)
    groups = Items(np.arange(nodes + 1) * colours, 2 * np.arange(nodes * colours, dtype=np.int32))
    builder.add("nodes", "exactly 1 of paint[v, *]", Count(groups, None, ones, ones, None), v=np.arange(1, nodes + 1))
    edges, c = edges.repeat(colours), np.tile(np.arange(colours), len(edges))
    pairs = Items.of_columns(*(2 * ((end[edges] - 1) * colours + c) for end in (a, b)))
    apart = Count(pairs, None, np.full(len(c), -UNBOUNDED), np.ones(len(c), np.int64), None)
    builder.add(
        "edges", "exclusive paint[a, c], paint[b, c]", apart, file.numbers[edges], a=a[edges], b=b[edges], c=c + 1
    )


def read_cut(builder: GraphBuilder, source: Source) -> None:
    file = Lines(source)
    if not len(file.counts) or file.counts[0] != 2:
        raise file.error(int(file.numbers[0]) if len(file.numbers) else 1, "expected a first line like 'NODES EDGES'")
    nodes, promised = file.whole(np.arange(2), 0, 2**53, "a size").tolist()
    file.header_line = int(file.numbers[0])
    *ends, weights = file.table("FROM TO WEIGHT", first=1)
    builder.family("side", builder.numbers("Node", 1, nodes))
    a, b = (file.whole(places, 1, nodes, "a node") for places in ends)
    file.expect(len(a), promised, "edges")
    body = Formula(Gate("xor", Items.of_columns(2 * a - 2, 2 * b - 2)), file.values[weights])
    builder.add(
        "edges",
        "prefer side[a] xor side[b] by w",
        body,
        file.numbers[1:],
        file.exact(weights),
        a=a,
        b=b,
        w=file.values[weights],
    )
    builder.measure_by("cut", 1)


def read_cnf(builder: GraphBuilder, source: Source) -> None:
    file = Lines(source)
    variables, promised = file.sizes("p cnf VARIABLES CLAUSES")
    firsts, clauses = _clauses(builder, file, variables, weighted=False)
    file.expect(len(firsts), promised, "clauses")
    _require(builder, file, firsts, clauses, np.arange(len(firsts)))


def read_wcnf(builder: GraphBuilder, source: Source) -> None:
    """With a header, a weight of at least its top makes a clause hard. Without one, `h` does."""
    file = Lines(source, tag="h")
    if file.header[:1] == ["cnf"]:
        _read_unweighted(builder, file)
        return
    is_blank = not (file.words or file.comments)
    sizes = file.sizes("p wcnf VARIABLES CLAUSES TOP", optional=1) if file.header or is_blank else []
    firsts, clauses = _clauses(builder, file, sizes[0] if sizes else None, weighted=True)
    if sizes:
        file.expect(len(firsts), sizes[1], "clauses")
    top = sizes[2:]
    weights = file.values[firsts]
    file.forbid(weights < 0, firsts, "a clause's weight cannot be negative")
    is_hard = weights >= (float(top[0]) if top else np.inf)
    for clause in np.flatnonzero(is_hard & (weights > 2**52) & np.isfinite(weights)):  # Floats may tie up here.
        is_hard[clause] = Decimal(file.words[firsts[clause]]) >= top[0]
    _require(builder, file, firsts, clauses, np.flatnonzero(is_hard))
    soft = np.flatnonzero(~is_hard)
    body = Formula(Gate("and", clauses.select(soft).negated()), -weights[soft])
    lines = file.lines[firsts[soft]]
    exact = -file.exact(firsts[soft])
    builder.add(
        "soft clauses", "prefer not any(its literals) by -w", body, lines, exact, clause=soft + 1, w=weights[soft]
    )
    builder.measure_by("cost", -1)


def _read_unweighted(builder: GraphBuilder, file: Lines) -> None:
    """Plain MaxSAT: every clause is soft, and costs 1."""
    variables, promised = file.sizes("p cnf VARIABLES CLAUSES")
    firsts, clauses = _clauses(builder, file, variables, weighted=False)
    file.expect(len(firsts), promised, "clauses")
    body, numbers = Formula(Gate("and", clauses.negated()), np.full(promised, -1.0)), np.arange(1, promised + 1)
    builder.add("soft clauses", "prefer not any(its literals) by -1", body, file.lines[firsts], clause=numbers)
    builder.measure_by("cost", -1)


def _clauses(builder: GraphBuilder, file: Lines, variables: int | None, *, weighted: bool) -> tuple[Ints, Items]:
    """Where each clause starts among the file's numbers, and its literals. A clause may span lines."""
    is_end = file.values == 0
    if weighted:  # A line that starts with 0 and goes on has a weight of 0.
        is_end[file.starts[:-1][file.counts > 1]] = False
    ends, places = np.flatnonzero(is_end), np.arange(len(is_end))
    file.forbid(~is_end[-1:], places[-1:], "the last clause does not end with 0", "is the file cut short?")
    firsts = np.concatenate([[0], ends + 1])[:-1]
    file.forbid((firsts == ends) & weighted, firsts, "this clause has no weight")
    is_literal = ~is_end
    is_literal[firsts] &= not weighted
    most = MOST_VARIABLES if variables is None else variables
    literals = file.whole(places[is_literal], -most, most, "a literal")
    file.forbid(literals == 0, places[is_literal], "the clause before this line does not end with 0")
    count = int(np.abs(literals).max(initial=0)) if variables is None else variables
    builder.family("x", builder.numbers("Variable", 1, count))
    return firsts, Items(
        starts_of(ends - firsts - weighted), (2 * np.abs(literals) - 2 + (literals < 0)).astype(np.int32)
    )


def _require(builder: GraphBuilder, file: Lines, firsts: Ints, clauses: Items, rows: Ints) -> None:
    body = Formula(Gate("or", clauses.select(rows)), None)
    builder.add("clauses", "require any(its literals)", body, file.lines[firsts[rows]], clause=rows + 1)
