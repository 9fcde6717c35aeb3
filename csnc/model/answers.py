"""A state as data: for each family, a column for each index and a row for each member."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Ints
from csnc.base.diagnostics import ProblemError, listing, suggestion
from csnc.base.text import tidy
from csnc.language import syntax
from csnc.language.scope import Computed, Family
from csnc.language.values import Plain
from csnc.model.evaluate import computed_values
from csnc.model.network import Network

VALUE = "value"  # The heading of the column that follows the indices.

Indices = tuple[Plain, ...]


@dataclass
class Answer:
    """One family's part of a state. With no `values`, the `rows` are its true members; with them, all its members."""

    family: Family
    headings: list[str]
    rows: list[Indices]
    values: list[float] | None

    def as_python(self) -> Any:
        if self.values is not None and not self.family.axes:
            return self.values[0]
        keys = self.rows if len(self.headings) > 1 else [index for (index,) in self.rows]
        return keys if self.values is None else dict(zip(keys, self.values, strict=True))

    def as_frame(self) -> Any:
        if self.values is None:
            return data_frame(self.rows, self.headings)
        rows = [(*row, value) for row, value in zip(self.rows, self.values, strict=True)]
        return data_frame(rows, [*self.headings, VALUE])


def data_frame(data: Any, columns: Sequence[str] | None = None) -> Any:
    try:
        import pandas
    except ImportError:
        raise ProblemError("a data frame needs pandas", None, "install it with: pip install pandas") from None
    return pandas.DataFrame(data, columns=columns)


def families_by_name(network: Network) -> dict[str, Family]:
    """Hypotheses, and then integers and definitions."""
    return {each.name: each for each in (*network.hypothesis_families, *network.computed) if not each.is_hidden}


def families_named(network: Network, names: Iterable[str] | None) -> list[Family]:
    """In the order given. No names means all."""
    known, chosen = families_by_name(network), {}
    for name in map(tidy, map(str, [names] if isinstance(names, str) else names or ())):
        if name not in known:
            hint = suggestion(name, known) or f"the problem has: {listing(known)}"
            raise ProblemError(f"there is no family or definition '{name}'", None, hint)
        chosen[name] = known[name]
    return list((chosen or known).values())


def is_definition(family: Family) -> bool:
    return isinstance(family, Computed) and family.bits is None


def has_values(family: Family) -> bool:
    """Whether its table has every member with its value, and not just the true ones."""
    return not family.axes or (isinstance(family, Computed) and family.literals is None)


def answers_of(network: Network, state: Bools, families: Sequence[Family]) -> list[Answer]:
    computed: dict[Family, list[float]] = {}
    if any(isinstance(family, Computed) for family in families):
        computed = dict(zip(network.computed, computed_values(network, state), strict=True))
    answers = []
    for family in families:
        own = computed.get(family, state[family.units])
        members = np.arange(family.size) if has_values(family) else np.flatnonzero(own)
        values = (own if isinstance(own, list) else own.tolist()) if has_values(family) else None
        answers.append(Answer(family, headings_of(network, family), _indices(family, members), values))
    return answers


def _indices(family: Family, members: Ints) -> list[Indices]:
    rows: list[Indices] = [()] * len(members)
    if family.axes and len(members):
        for axis, places in zip(family.axes, np.unravel_index(members, family.shape), strict=True):
            labels = axis.labels
            rows = [row + labels[place] for row, place in zip(rows, places.tolist(), strict=True)]
    return rows


def labels_by_column(family: Family) -> list[list[Plain]]:
    """The distinct values that each index takes, in order."""
    return [
        list(dict.fromkeys(label[column] for label in axis.labels))
        for axis in family.axes
        for column in range(axis.width)
    ]


def headings_of(network: Network, family: Family, reserved: Collection[str] = ()) -> list[str]:
    """An index is named after its set, else its loop variable, else its position. A name that repeats is numbered."""
    names = [name or f"index{place}" for place, name in enumerate(_index_names(network, family), 1)]
    others = [*reserved, VALUE] if has_values(family) else reserved
    counts = Counter(map(str.casefold, [*names, *others]))  # A table's reader ignores case.
    taken, headings = set(counts), []
    for name in names:
        number = 1
        while f"{name}{number}".casefold() in taken:
            number += 1
        headings.append(name if counts[name.casefold()] == 1 else f"{name}{number}")
        taken.add(headings[-1].casefold())
    return headings


def _index_names(network: Network, family: Family) -> list[str]:
    if family.has_own_names:
        return ["variable"]
    written = network.graph.nodes[family.name].get("written")
    node = written.node if written else None
    names = []
    for place, axis in enumerate(family.axes):
        own = []
        if axis.name in network.graph and network.graph.nodes[axis.name]["kind"] == "set":
            own = [axis.name] * axis.width
        elif isinstance(node, syntax.Define):
            own = _loop_names(node.indices, node.loop)
        elif isinstance(node, syntax.Hypothesis) and isinstance(index := node.indices[place], syntax.Comprehension):
            own = _loop_names([index.head], index.loop)
        names += own if len(own) == axis.width else [""] * axis.width
    return names


def _loop_names(indices: Iterable[syntax.Node], loop: syntax.Loop | None) -> list[str]:
    known: dict[str, str] = {}
    for generator in loop.generators if loop else ():
        for variable in syntax.names_in(generator.pattern):
            known.setdefault(variable.name, variable.name)
        if isinstance(generator.pattern, syntax.Name) and isinstance(generator.source, syntax.Name):
            known[generator.pattern.name] = generator.source.name
    names = []
    for index in indices:
        if isinstance(index, syntax.Tuple):
            names += _loop_names(index.parts, loop)
        else:
            names.append(known.get(index.name, "") if isinstance(index, syntax.Name) else "")
    return names
