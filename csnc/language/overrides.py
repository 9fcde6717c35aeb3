"""Replaces a file's params and sets with values from -D or from Python."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from math import isfinite
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, cast

import numpy as np

from csnc.base.diagnostics import Mistake
from csnc.base.numbers import Numbers, as_meant
from csnc.language import syntax
from csnc.language.expressions import Evaluator
from csnc.language.matching import distinct
from csnc.language.scope import Members, Scope
from csnc.language.tables import read_frame
from csnc.language.values import STRING, WRITTEN, Column, Values, nothing


def replace_param(scope: Scope, node: syntax.Data, default: Column, given: object) -> Column:
    """The given value, as the kind of value that the file has."""
    if default.is_symbol[0]:
        text = _atom(given if isinstance(given, PathLike) else str(given), node)
        return Column(_column(scope, [text]).codes, STRING)
    number = given
    if isinstance(given, str):
        with suppress(InvalidOperation, ValueError):
            number = Decimal(given) if isfinite(float(given)) else given
    if isinstance(atom := _atom(number, node), str):
        raise Mistake(node, f"the param '{node.name.name}' is a number, so it cannot be replaced by {given!r}")
    return replace(_column(scope, [atom]), origin=WRITTEN)


def replace_set(scope: Scope, node: syntax.Data, given: object) -> Members:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise Mistake(
            node,
            f"'{node.name.name}' is a set, so it cannot be replaced by {given!r}",
            "-D replaces only params; from Python, pass a list of values or of rows",
        )
    if hasattr(given, "itertuples"):  # Iterating over a data frame would give its column names.
        return read_frame(scope, node, given, _named_columns(scope, node.value))
    if isinstance(given, set | frozenset):  # Their order changes from one process to the next.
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
    return distinct(scope, Members(_columns(scope, members, node) if members else nothing()), node)


def _named_columns(scope: Scope, definition: syntax.Node) -> list[str] | None:
    """The columns that the file's own csv() would have read."""
    if not (isinstance(definition, syntax.Call) and definition.name.name == "csv"):
        return None
    evaluator, names = Evaluator(scope), (part for part in definition.parts[1:] if not isinstance(part, syntax.Option))
    return [str(scope.symbols.at(evaluator.value(name, evaluator.outside), 0)) for name in names]


def _sort_key(member: object) -> object:
    return member if isinstance(member, Real) else repr(member)


def _columns(scope: Scope, members: Sequence[object], node: syntax.Data) -> Values:
    rows = [member for member in members if isinstance(member, tuple | list | np.ndarray)]
    if not rows:
        return _column(scope, [_atom(member, node) for member in members])
    if len(rows) < len(members) or len(set(map(len, rows))) > 1 or not len(rows[0]):
        raise Mistake(node, f"the members given for '{node.name.name}' must all be values, or rows of one length")
    columns = tuple(_columns(scope, column, node) for column in zip(*rows, strict=True))
    return columns[0] if len(columns) == 1 else columns


def _column(scope: Scope, atoms: Sequence[float | Fraction | str]) -> Column:
    column = scope.symbols.cells([float(atom) if type(atom) is Fraction else atom for atom in cast(Any, atoms)])
    rows = np.flatnonzero(~column.is_symbol)
    numbers = column.numbers.replacing(rows, as_meant(column.floats[rows]))
    if exact := {row: atom for row, atom in enumerate(atoms) if type(atom) is Fraction}:
        numbers = numbers.replacing(np.array(list(exact)), Numbers.of(list(exact.values())))
    return replace(column, fractions=numbers.fractions)


def _atom(value: object, node: syntax.Data) -> float | Fraction | str:
    if isinstance(value, str | PathLike):
        return unicodedata.normalize("NFC", fspath(value))
    if isinstance(value, int | Integral) and abs(int(value)) > 2**53:
        raise Mistake(
            node, f"a number given for '{node.name.name}' is past the limit of 2 ** 53", "pass it as a string"
        )
    if isinstance(value, np.floating) and not isinstance(value, float):  # Widened, float32's 0.1 would gain digits.
        value = float(str(value))
    if isinstance(value, Decimal | Fraction) and isfinite(value) and abs(float(value)) > 1e-300:
        return Fraction(value)
    if isinstance(value, int | float | Real | Decimal | np.bool_) and isfinite(value):
        return float(value)
    if isinstance(value, date | time) and value == value:  # pandas marks a missing date with one unequal to itself.
        return value.isoformat().removesuffix("T00:00:00")
    advice = "pass its values as a row, in order" if isinstance(value, Mapping) else ""
    raise Mistake(node, f"{value!r}, given for '{node.name.name}', is neither a finite number nor a string", advice)
