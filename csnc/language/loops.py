"""Expands a loop into its rows, in the order that nested `for` statements would visit them.

No full product is built. Each generator is joined to the rows so far on whatever equalities tie them
(see joins.py), a block of candidates at a time, and each condition is applied once its variables are bound.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from csnc.base.arrays import Ints, owners_of, runs, starts_of
from csnc.base.diagnostics import Mistake
from csnc.language import joins, syntax
from csnc.language.context import Context
from csnc.language.frames import Frame
from csnc.language.scope import Members
from csnc.language.syntax import Node
from csnc.language.values import Column, Values, leaves, length, nothing

BLOCK = 1 << 18


@dataclass(eq=False)
class Clause:
    """A condition, or a generator's set, with the loop's own variables that it reads."""

    node: Node
    reads: frozenset[str]


def expand(context: Context, loop: syntax.Loop, outer: Frame) -> tuple[Frame, Ints]:
    binds = [_variables(context, generator.pattern) for generator in loop.generators]
    own = frozenset().union(*binds) - set(outer)
    conditions = [Clause(node, _reads(node) & own) for node in _conjuncts(loop.condition)]
    sources = [
        Clause(generator.source, _reads(generator.source) & own & frozenset().union(*binds[:position]))
        for position, generator in enumerate(loop.generators)
    ]

    # A binding with no variables carries each row's owner through the joins.
    frame = outer.bind({}, np.arange(outer.size))
    waiting, order = list(range(len(binds))), []
    while waiting:
        position = _next_generator(waiting, binds, sources, conditions, frozenset(frame))
        waiting.remove(position)
        order.append(position)
        frame = _extend(context, loop, loop.generators[position], frame, conditions)
    for condition in conditions:
        frame = frame.select(np.flatnonzero(context.condition(condition.node, frame)))

    kept = len(outer.bindings)
    written = [frame.bindings[kept + 1 + step] for step in np.argsort(order)]
    owners = frame.bindings[kept].members
    frame = Frame(frame.symbols, frame.size, (*frame.bindings[:kept], *written))
    if order == sorted(order):
        return frame, owners
    rows = np.lexsort([*(binding.members for binding in reversed(written)), owners])
    return frame.select(rows), owners[rows]


def _reads(node: Node) -> frozenset[str]:
    return frozenset(name.name for name in syntax.names_in(node))


def _variables(context: Context, pattern: Node) -> frozenset[str]:
    for name in syntax.names_in(pattern):
        if name.name in context.scope.declared:
            kind = context.scope.declared[name.name].noun
            raise Mistake(name, f"'{name.name}' is {kind}, so a loop variable needs another name")
    return _reads(pattern) - {"_"}


def _conjuncts(node: Node | None) -> Iterator[Node]:
    if isinstance(node, syntax.Logic) and node.operator == "and":
        for part in node.parts:
            yield from _conjuncts(part)
    elif isinstance(node, syntax.Comparison):
        for link, operator in enumerate(node.operators):
            sides = node.parts[link : link + 2]
            yield syntax.Comparison(sides[0].start, sides[1].end, sides, [operator])
    elif node is not None:
        yield node


def _next_generator(
    waiting: list[int],
    binds: Sequence[frozenset[str]],
    sources: Sequence[Clause],
    conditions: Sequence[Clause],
    bound: frozenset[str],
) -> int:
    """The next generator as written, unless it would make a product and a later one would make a join."""
    for position in waiting:
        if sources[position].reads or any(
            binds[position] & _reads(sources[earlier].node) for earlier in waiting if earlier < position
        ):
            break  # Passing a set that reads these names would change what they mean there.
        equalities = (clause.reads for clause in conditions if joins.is_equality(clause.node))
        if binds[position] & bound or any(
            reads & bound and reads & binds[position] and reads <= bound | binds[position] for reads in equalities
        ):
            return position
    return waiting[0]


def _destructure(pattern: Node, values: Values, frame: Frame, column: int = 0) -> Iterator[joins.Slot]:
    """Each variable of the pattern, with its part of the set."""
    if not isinstance(pattern, syntax.Tuple):
        yield joins.Slot(pattern, values, column)
        return
    if isinstance(values, Column) or len(values) != len(pattern.parts):
        if length(values):
            message = f"this pattern has {len(pattern.parts)} positions, but the set has {frame.show(values, 0)}"
            raise Mistake(pattern, message, "give each position a name, or _ to ignore it")
        values = tuple(nothing() for _ in pattern.parts)
    for part, part_values in zip(pattern.parts, values, strict=True):
        yield from _destructure(part, part_values, frame, column)
        column += len(leaves(part_values))


def _extend(
    context: Context,
    loop: syntax.Loop,
    generator: syntax.Generator,
    frame: Frame,
    conditions: list[Clause],
) -> Frame:
    """Joins one generator to the frame, and removes from `conditions` those that it applied."""
    members: Members = context.members(generator.source, frame)
    if not isinstance(generator.source, syntax.Name):
        frame.symbols.admit(members.values, briefly=True)
    slots = list(_destructure(generator.pattern, members.values, frame))
    slots = [slot for slot in slots if not (isinstance(slot.name, syntax.Name) and slot.name.name == "_")]
    variables = {
        name.name: values for name, values, _ in slots if isinstance(name, syntax.Name) and name.name not in frame
    }
    ready = [clause for clause in conditions if clause.reads <= {*frame, *variables}]
    rows, firsts, counts = joins.candidates(context, frame, members, slots, [clause.node for clause in ready])

    scope, total = context.scope, counts.sum(dtype=np.float64)
    scope.afford("combinations to test" if ready else "ground instances", total, loop)
    kept_parents, kept_members, kept = [], [], 0
    for block in _blocks(counts) if ready else [slice(0, frame.size)]:
        parents, chosen = owners_of(counts[block]), runs(firsts[block], counts[block])
        parents += block.start
        chosen = chosen if rows is None else rows[chosen]
        for clause in list(ready):
            try:
                holds = context.condition(clause.node, frame.select(parents).bind(variables, chosen))
            except Mistake:
                ready.remove(clause)  # An earlier condition may guard it, so it waits for its turn.
            else:
                parents, chosen = parents[holds], chosen[holds]
        kept += len(parents)
        scope.afford("ground instances", kept, loop)
        kept_parents.append(parents)
        kept_members.append(chosen)
    conditions[:] = [clause for clause in conditions if clause not in ready]
    return frame.select(_joined(kept_parents)).bind(variables, _joined(kept_members), members.merged)


def _joined(blocks: list[Ints]) -> Ints:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def _blocks(counts: Ints) -> list[slice]:
    """Runs of rows that have about BLOCK candidates between them. There is always at least one."""
    starts = starts_of(counts)
    cuts = np.unique(np.searchsorted(starts, np.arange(BLOCK, starts[-1], BLOCK))).tolist()
    return [slice(begin, end) for begin, end in zip([0, *cuts], [*cuts, len(counts)], strict=True)]
