"""Decides which values are equal, and which comes first: for comparisons, sets, joins and indices alike."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from csnc.base.arrays import Bools, Floats, Ints
from csnc.base.diagnostics import Mistake, Placed
from csnc.base.index import Index
from csnc.base.numbers import signs_of_differences
from csnc.language.frames import Frame
from csnc.language.scope import Members, Scope
from csnc.language.symbols import LIST_MARK, Symbols
from csnc.language.values import Column, Origin, Values, leaves, spell, take

DateOrders = tuple[bool | None, bool | None]  # Whether the day comes first, on each side.


def keys(scope: Scope, a: Column, b: Column, place: Placed) -> tuple[Ints, Ints]:
    """Codes that are equal where a value in one column matches one in the other."""
    _check_not_lists(scope, a, b, place)
    clashes, orders = _clashes(a.origin, b.origin), _orders_for_matching(scope.symbols, a, b, place)
    if clashes and a.origin.is_table and b.origin.is_table:
        message = "a column spells one number in two ways, and those cells count as different here"
        scope.warn(place, message, "to compare them as numbers, add 0 to one side, as in: a + 0 == b")
    return scope.symbols.keys(a, clashes, orders[0]), scope.symbols.keys(b, clashes, orders[1])


def lookup(
    scope: Scope, members: Members, given: Mapping[int, Column], place: Placed, *, may_miss: bool = True
) -> tuple[Index, list[Ints]]:
    """An index on some of a set's columns, by position, and the keys under which to find the given values in it."""
    symbols, own, readings, wanted = scope.symbols, members.columns, [], []
    for position, column in given.items():
        if may_miss:
            _check_not_lists(scope, column, own[position], place)
        clashes = _clashes(column.origin, own[position].origin)
        orders = _orders_for_matching(symbols, column, own[position], place)
        wanted.append(symbols.keys(column, clashes, orders[0]))
        readings.append((position, clashes, orders[1]))
    label = symbols.numerals, *readings
    if label not in members.indexes:
        members.indexes[label] = Index([symbols.keys(own[at], clashes, order) for at, clashes, order in readings])
    index = members.indexes[label]
    check_matches(scope, index, wanted, [(column, own[position]) for position, column in given.items()], place)
    return index, wanted


def check_matches(
    scope: Scope, index: Index, wanted: Sequence[Ints], pairs: Sequence[tuple[Column, Column]], place: Placed
) -> None:
    """Keys hold only the nearest float, so a match of other numbers is checked. `pairs` are (wanted, indexed)."""
    for column, indexed in pairs:
        if column.is_plain and indexed.is_plain:
            continue
        found = index.find(wanted)
        rows = np.flatnonzero(found >= 0)
        is_sure = _are_same(column[rows], indexed[found[rows]]) and _are_same(indexed, indexed[index.first])
        if not is_sure or column.numbers.is_rounded:
            scope.doubt(place)


def distinct(scope: Scope, members: Members, place: Placed) -> Members:
    """The members with repeats dropped, within each owner."""
    columns, owners = members.columns, [] if members.owners is None else [members.owners]
    codes = [scope.symbols.keys(column, column.origin.clashes, column.origin.day_first) for column in columns]
    index = Index([*owners, *codes])
    rows = index.distinct
    if not all(column.is_plain for column in columns):
        exact = [own for own, column in zip(codes, columns, strict=True) if not column.numbers.is_rounded]
        if len(exact) < len(codes):  # Rounded numbers may be equal and not look it, so the rest must tell rows apart.
            is_sure = len(Index([np.zeros(len(members), np.int64), *owners, *exact]).distinct) == len(members)
        else:
            is_sure = all(column.is_plain or _are_same(column, column[index.first]) for column in columns)
        if not is_sure:
            scope.doubt(place)
    return Members(take(members.values, rows), None if members.owners is None else members.owners[rows])


def equal(scope: Scope, left: Values, right: Values, place: Placed, frame: Frame) -> tuple[Bools, Bools]:
    """Row by row; and where rounding leaves that unsure."""
    same, unsure = np.ones(frame.size, bool), np.zeros(frame.size, bool)
    for a, b in zip(leaves(left), leaves(right), strict=True):
        if a.is_plain and b.is_plain:
            same &= np.equal(*keys(scope, a, b, place))
            continue
        x, y = scope.symbols.as_numbers(a), scope.symbols.as_numbers(b)
        matched, rows = np.equal(*keys(scope, a, b, place)), np.flatnonzero(~(x.is_symbol | y.is_symbol))
        signs, close = signs_of_differences(x.numbers[rows], y.numbers[rows])
        matched[rows] = signs == 0
        unsure[rows] |= close
        same &= matched
    return same, unsure


def ordering(scope: Scope, left: Values, right: Values, place: Placed, frame: Frame) -> tuple[Floats, Bools]:
    """-1, 0 or 1 as the left comes before, with or after the right; and where rounding leaves that unsure.

    Tuples compare position by position, like words in a dictionary.
    """
    (a, b), *later = zip(leaves(left), leaves(right), strict=True)
    signs, unsure = _ordering(scope, a, b, place, frame)
    for a, b in later:
        rows = np.flatnonzero(signs == 0)
        signs[rows], close = _ordering(scope, a[rows], b[rows], place, frame.select(rows))
        unsure[rows] |= close
    return signs, unsure


def _ordering(scope: Scope, a: Column, b: Column, place: Placed, frame: Frame) -> tuple[Floats, Bools]:
    symbols = scope.symbols
    x, y = symbols.as_numbers(a), symbols.as_numbers(b)
    left_text, right_text = x.is_symbol, y.is_symbol
    if not (left_text.any() or right_text.any()):
        signs, unsure = signs_of_differences(x.numbers, y.numbers)
        if _clashes(a.origin, b.origin):
            _warn_of_spellings(scope, a, b, (signs == 0) & (a.codes != b.codes), place)
        return signs, unsure
    signs, unsure = left_text.astype(np.float64) - right_text, np.zeros(frame.size, bool)
    for column, mixed in ((a, signs < 0), (b, signs > 0)):
        for code in np.unique(column.codes[mixed]):
            # An id such as 007 or 2E1 may stand among other ids, and then comes before them.
            value = symbols.at(Column(np.array([code])), 0)
            if not (isinstance(value, str) and value.isalnum()):
                row = int((mixed & (column.codes == code)).argmax())
                message = f"cannot order a number against a symbol: {frame.show(a, row)} and {frame.show(b, row)}"
                raise frame.mistake(place, row, message)
    rows = np.flatnonzero(~(left_text | right_text))
    signs[rows], unsure[rows] = signs_of_differences(x.numbers[rows], y.numbers[rows])
    rows = np.flatnonzero(left_text & right_text)
    first, *others = (
        np.sign(symbols.order(a[rows], left) - symbols.order(b[rows], right))
        for left, right in _date_orders(symbols, a.origin, b.origin)
    )
    for other in others:
        if (differ := first != other).any():
            row = int(rows[differ.argmax()])
            raise _ambiguous_dates(frame.show(a, row), frame.show(b, row), place)
    signs[rows] = first
    return signs, unsure


def _are_same(a: Column, b: Column) -> bool:
    """Whether values whose keys match are certainly equal."""
    rows = np.flatnonzero(~(a.is_symbol | b.is_symbol))
    signs, unsure = signs_of_differences(a.numbers[rows], b.numbers[rows])
    return not (signs.any() or unsure.any())


def _clashes(a: Origin, b: Origin) -> frozenset[int]:
    """Two spellings of a number differ from each other, but not from a number that has no spelling."""
    if not (a.is_typed and b.is_typed):
        return frozenset()
    return a.clashes | b.clashes if a.clashes and b.clashes else a.clashes or b.clashes


def _warn_of_spellings(scope: Scope, a: Column, b: Column, tied: Bools, place: Placed) -> None:
    if tied.any():
        first, second = (spell(scope.symbols.at(column, int(tied.argmax()))) for column in (a, b))
        message = f"{first} and {second} are different members but the same number, so neither comes first"
        scope.warn(place, message, "to take each pair of ids once, compare their positions from enumerate()")


def _date_orders(symbols: Symbols, a: Origin, b: Origin) -> list[DateOrders]:
    """Each way that the two sides' dates could be meant. A string is read as the column beside it is."""
    left = b.day_first if a.day_first is None and not a.is_table else a.day_first
    right = a.day_first if b.day_first is None and not b.is_table else b.day_first
    if not symbols.has_ambiguous_dates or (left is not None and right is not None):
        return [(left, right)]
    return [(guess if left is None else left, guess if right is None else right) for guess in (False, True)]


def _orders_for_matching(symbols: Symbols, a: Column, b: Column, place: Placed) -> DateOrders:
    symbols.keys(a)  # Reads any new symbols, one of which may be the first ambiguous date.
    first, *others = _date_orders(symbols, a.origin, b.origin)
    if others and (symbols.keys(a) is not a.codes) and (symbols.keys(b) is not b.codes):
        one, other = (
            Index([symbols.keys(b, day_first=right)]).find([symbols.keys(a, day_first=left)])
            for left, right in (first, *others)
        )
        if (differ := one != other).any():
            row = int(differ.argmax())
            raise _ambiguous_dates(spell(symbols.at(a, row)), spell(symbols.at(b, max(one[row], other[row]))), place)
    return first


def _ambiguous_dates(first: str, second: str, place: Placed) -> Mistake:
    return Mistake(
        place,
        f"the dates {first} and {second} are ambiguous: how they compare depends on whether day or month comes first",
        "write dates with the year first, as in 2025-01-31",
    )


def _check_not_lists(scope: Scope, a: Column, b: Column, place: Placed) -> None:
    """A cell such as Mon;Tue, tested against Mon, would quietly match nothing."""
    if bool(a.origin.lists) == bool(b.origin.lists):
        return
    cells, other = (a, b) if a.origin.lists else (b, a)
    symbols = scope.symbols
    for cell in cells.origin.lists:
        mark = ";" if ";" in cell else "|" if "|" in cell else ","
        pieces = [_code_of(symbols, piece.strip()) for piece in LIST_MARK.split(cell) if piece.strip()]
        known = [code for code in pieces if code is not None]
        # A comma is common in names and addresses, so it marks a list only if each piece is known.
        if not known or (mark == "," and len(known) < len(pieces)) or f'"{cell}"' in scope.source.text:
            continue
        is_unmatched = symbols.known(cell) in cells.codes and symbols.known(cell) not in other.codes
        if is_unmatched and np.isin(known, symbols.keys(other)).any():
            raise Mistake(
                place,
                f"the cell {spell(cell)} matches nothing here, and looks like a list",
                f'split(cell, "{mark}") gives the set of its pieces, as in: where d in split(days, "{mark}")',
            )


def _code_of(symbols: Symbols, piece: str) -> int | None:
    with suppress(ValueError):
        return symbols.code(float(piece)) if piece[0].isdigit() else symbols.known(piece)
    code = symbols.known(piece)
    return None if code is None else int(symbols.keys(Column(np.array([code])))[0])
