"""A problem's ground statements as a .csn file with no loops: what `csnc check --ground` prints."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from csnc.base.ratios import LARGEST_EXACT
from csnc.language.literals import Gate, Items
from csnc.language.scope import Family
from csnc.language.values import plain_number, spell
from csnc.model.evaluate import Instance
from csnc.model.network import Network
from csnc.model.statements import UNBOUNDED, Bias, Count, Formula, Statement
from csnc.views.text.result import describe_bindings


def ground_lines(network: Network) -> Iterator[str]:
    """In the order written, and within a statement in the order of its loop."""
    yield from map(_declaration, network.families)
    for statement in network.statements:
        for row in range(statement.instances):
            origin = filter(None, [statement.location.place, describe_bindings(Instance(statement, row))])
            yield f"{_instance(statement, row, network.names)}  # {': '.join(origin)}"


def _declaration(family: Family) -> str:
    members = ([spell(label if len(label) > 1 else label[0]) for label in axis.labels] for axis in family.axes)
    indices = ", ".join(f"{{{', '.join(each)}}}" for each in members)
    return f"hypothesis {family.name}[{indices}]" if indices else f"hypothesis {family.name}"


def _instance(statement: Statement, row: int, names: list[str]) -> str:
    body = statement.body
    weight = Fraction(0) if statement.hard else statement.weights.fraction(row)
    if isinstance(body, Formula):
        formula = _formula(body.gate, row, names)
        return f"require {formula}" if statement.hard else f"prefer {formula} by {_number(weight)}"
    items = _items(body.items, row, names)
    if isinstance(body, Count):
        return _count(body, row, items, weight)
    if isinstance(body, Bias):
        return f"bias {_listed(items, 1)} by {_number(weight)}"
    if body.partners is None:
        sides = _listed(items, 2)
    else:
        sides = f"{_listed(items, 1)} with {_listed(_items(body.partners, row, names), 1)}"
    return f"{statement.keyword} {sides} by {_number(-weight if statement.keyword == 'inhibit' else weight)}"


def _count(count: Count, row: int, items: list[str], weight: Fraction) -> str:
    scale = Fraction(1) if count.scales is None else count.scales.fraction(row)
    if count.factors is not None:
        factors = count.factors[count.items.starts[row] : count.items.starts[row + 1]].tolist()
        bracketed = (f"({item})" if item.startswith("not ") else item for item in items)
        items = [f"{_number(factor / scale)} * {item}" for factor, item in zip(factors, bracketed, strict=True)]
    low, high = int(count.low[row]), int(count.high[row])
    if low == -UNBOUNDED:
        bound = f"at most {_number(high / scale)}"
    elif high == UNBOUNDED:
        bound = f"at least {_number(low / scale)}"
    else:
        bound = f"exactly {_number((low + high) / (2 * scale))}"
    penalty = f" penalty {_number(weight * scale * scale)}" if weight else ""
    return f"{bound} of {_listed(items, 1)}{penalty}"


def _formula(gate: Gate, row: int, names: list[str]) -> str:
    parts = _items(gate.items, row, names) + [f"({_formula(inner, row, names)})" for inner in gate.gates]
    if not parts:
        return "all()" if gate.operator in ("and", "even") else "any()"
    return f"not ({' xor '.join(parts)})" if gate.operator == "even" else f" {gate.operator} ".join(parts)


def _items(items: Items, row: int, names: list[str]) -> list[str]:
    return [f"not {names[each >> 1]}" if each & 1 else names[each >> 1] for each in items.literals_of(row).tolist()]


def _listed(items: list[str], least: int) -> str:
    """Braces let a list be shorter than its statement would otherwise allow."""
    return ", ".join(items) if len(items) >= least else f"{{{', '.join(items)}}}"


def _number(value: Fraction) -> str:
    """A decimal if there is a short one, and otherwise a quotient."""
    nearest = Decimal(repr(float(value)))
    if nearest == value:
        return repr(plain_number(float(value)))
    # Only with an exponent may a number have more digits than a float.
    top, bottom = (f"{part}e0" if abs(part) > LARGEST_EXACT else str(part) for part in value.as_integer_ratio())
    return f"({top} / {bottom})"
