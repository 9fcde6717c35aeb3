"""Declares hypotheses for another tool's labels, and restores families where the labels are csnc's own names."""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import groupby, product
from math import isfinite, prod
from typing import Any

import numpy as np

from csnc.base.diagnostics import Source
from csnc.base.numerals import Numeral
from csnc.base.text import tidy
from csnc.formats.builder import GraphBuilder
from csnc.language.parser import keywords, unquote
from csnc.language.scope import HIDDEN, Computed, Declared, Log
from csnc.language.values import Plain, Quoted, plain_number, spell
from csnc.model.graph import Graph, of_kind

STRING = r'"(?:[^"\\]|\\.)*"'
INDEX = re.compile(f'{STRING}|[^,"]+')
IndexRows = list[tuple[Any, ...]]


def declare_labels(builder: GraphBuilder, labels: Sequence[Hashable]) -> None:
    """One hypothesis for each label, in order. Labels that are not names become the indices of `x`."""
    if not labels:
        return
    for name, rows in _families(labels) or [("x", _indices(labels))]:
        columns = [list(dict.fromkeys(column)) for column in zip(*rows, strict=True)]
        if prod(map(len, columns)) == len(rows) and list(product(*columns)) == rows:
            axes = [builder.axis(f"index {i}", builder.column(column)) for i, column in enumerate(columns, 1)]
        else:
            axes = [builder.axis("its indices", tuple(map(builder.column, zip(*rows, strict=True))))]
        builder.family(name, *axes)


def names_for(labels: Sequence[Hashable]) -> list[str]:
    """A distinct printed name for each. A string is its own, unless it would not print or would pass for a unit."""

    def is_name(label: Hashable) -> bool:
        return isinstance(label, str) and label.isprintable() and not re.search(rf"^$|^{HIDDEN}|\[bit\d+]$", label)

    names, taken = [], set(filter(lambda label: isinstance(label, str), labels))
    for label in labels:
        name = str(label)
        if not is_name(label):
            name = name if is_name(name) else repr(name)
            while name in taken:
                name += "'"
            taken.add(name)
        names.append(name)
    return names


def words_in(source: Source) -> set[str]:
    return set(re.findall(r"\w+", re.sub(STRING, "", source.text)))


def define_own_names(graph: Graph, added: Sequence[Source]) -> Graph:
    """Lets added statements say `x1` for `binary["x1"]`. A node for every variable would be too slow to read."""
    declared = graph.graph["declared"]
    words = {word for source in added for word in words_in(source)}
    words -= {*declared, *keywords()}
    for family in (*of_kind(graph, "family"), *of_kind(graph, "integer")):
        if not (words and family.has_own_names):
            continue
        for position, name in enumerate(family.unit_names()):
            if name in words:
                alias, member = Computed(name, 0), np.array([position], np.int32)
                if isinstance(family, Computed) and family.quantity:
                    alias.quantity = family.quantity.select(member)
                else:
                    alias.literals = 2 * (family.first + member)
                graph.add_node(name, kind="definition", definition=alias, alias_of=family.name, log=Log())
                graph.add_edge(family.name, name, is_for_weight=False)
                declared[name] = Declared("definition", declared[family.name].location)
    return graph


def _families(labels: Sequence[Hashable]) -> list[tuple[str, IndexRows]] | None:
    parsed = []
    for label in labels:
        if not (isinstance(label, str) and (name := _parse(label))):
            return None
        parsed.append(name)
    families = [(name, [row for _, row in group]) for name, group in groupby(parsed, lambda pair: pair[0])]
    is_regular = all(len(set(map(len, rows))) == 1 and len(set(rows)) == len(rows) for _, rows in families)
    return families if is_regular and len(dict(families)) == len(families) else None


def _parse(label: str) -> tuple[str, tuple[Plain, ...]] | None:
    """A name's family and indices, if printing them gives the name back."""
    if re.fullmatch(f"{HIDDEN}[1-9][0-9]*", label):
        return HIDDEN, (int(label[1:]),)
    name, _, rest = label.partition("[")
    indices = tuple(map(_index, INDEX.findall(rest[:-1])))
    printed = f"{name}[{','.join(map(spell, indices))}]" if indices else name
    is_name = name.isidentifier() and name != "_" and name not in keywords() and tidy(label) == label
    return (name, indices) if is_name and printed == label else None


def _index(text: str) -> Plain:
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?", text) and isfinite(float(text)):
        number = plain_number(float(text))
        return number if repr(number) == text else Numeral(text, Decimal(text))
    if text[0] != '"':
        return text
    symbol = unquote(text)
    return symbol if spell(symbol) == text else Quoted(symbol)


def _indices(labels: Sequence[Hashable]) -> IndexRows:
    """Numbers, strings and like tuples stand as they are. If that would merge any two, positions are used."""

    def atom(value: Any) -> float | str:
        is_number = isinstance(value, int | float | np.integer | np.floating) and -(2**53) <= value <= 2**53
        return float(value) if is_number else tidy(str(value))

    widths = {len(label) if isinstance(label, tuple) else 0 for label in labels}
    spread = len(widths) == 1 and widths != {0}
    rows = [tuple(map(atom, label if spread and isinstance(label, tuple) else [label])) for label in labels]
    return rows if len(set(rows)) == len(rows) else [(position,) for position in range(len(rows))]
