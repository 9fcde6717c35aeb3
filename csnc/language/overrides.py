"""Replaces a file's params and sets with values from -D or from Python."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from math import isfinite
from numbers import Integral, Real
from os import PathLike, fspath

import numpy as np

from csnc.base.diagnostics import Mistake
from csnc.language import syntax
from csnc.language.scope import Members, Scope
from csnc.language.sets import distinct
from csnc.language.values import Column, Values, nothing


def replace_param(scope: Scope, node: syntax.Definition, default: Column, given: object) -> Column:
    """The given value, as the kind of value that the file has."""
    if default.is_symbol[0]:
        return scope.symbols.column([_atom(given if isinstance(given, PathLike) else str(given), node)])
    try:
        number = float(given) if isinstance(given, str) else given
    except ValueError:
        number = given
    if isinstance(atom := _atom(number, node), str):
        raise Mistake(node, f"the param '{node.name.name}' is a number, so it cannot be replaced by {given!r}")
    return scope.symbols.column([atom])


def replace_set(scope: Scope, node: syntax.Definition, given: object) -> Members:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise Mistake(
            node,
            f"'{node.name.name}' is a set, so it cannot be replaced by {given!r}",
            "-D replaces only params; from Python, pass a list of values or of rows",
        )
    if hasattr(given, "itertuples"):  # Iterating over a data frame would give its column names.
        given = given.itertuples(index=False)
    elif isinstance(given, set | frozenset):  # Their order changes from one process to the next.
        given = sorted(given, key=lambda member: (not isinstance(member, Real), _sort_key(member)))
    elif isinstance(given, np.ndarray):
        given = np.atleast_1d(given).tolist()
    assert isinstance(given, Iterable)
    if isinstance(given, range):
        scope.afford("set members", (given.stop - given.start) // given.step, node)
    members: list[object] = []
    for member in given:
        members.append(member)
        if len(members) % 4096 == 0:
            scope.afford("set members", len(members), node)
    return distinct(Members(_columns(scope, members, node) if members else nothing()))


def _sort_key(member: object) -> object:
    return member if isinstance(member, Real) else repr(member)


def _columns(scope: Scope, members: Sequence[object], node: syntax.Definition) -> Values:
    rows = [member for member in members if isinstance(member, tuple | list | np.ndarray)]
    if not rows:
        return scope.symbols.column([_atom(member, node) for member in members])
    if len(rows) < len(members) or len(set(map(len, rows))) > 1 or not len(rows[0]):
        raise Mistake(node, f"the members given for '{node.name.name}' must all be values, or rows of one length")
    columns = tuple(_columns(scope, column, node) for column in zip(*rows, strict=True))
    return columns[0] if len(columns) == 1 else columns


def _atom(value: object, node: syntax.Definition) -> float | str:
    if isinstance(value, str | PathLike):
        return unicodedata.normalize("NFC", fspath(value))
    if isinstance(value, int | Integral) and abs(int(value)) > 2**53:
        raise Mistake(
            node, f"a number given for '{node.name.name}' is past the limit of 2 ** 53", "pass it as a string"
        )
    if isinstance(value, int | float | Real | Decimal | np.bool_) and isfinite(value):
        return float(value)
    advice = "pass its values as a row, in order" * isinstance(value, Mapping)
    raise Mistake(node, f"{value!r}, given for '{node.name.name}', is neither a finite number nor a string", advice)
