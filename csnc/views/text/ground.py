"""A problem's ground statements as a .csn file with no loops: what `csnc check --ground` prints."""

from collections.abc import Iterator
from fractions import Fraction

from csnc.language.literals import Gate
from csnc.language.scope import Family
from csnc.language.values import plain_number, spell
from csnc.model.evaluate import Instance
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.model.protocol import LAST_CYCLE, Treatment
from csnc.model.statements import UNBOUNDED, Bias, Count, Formula, Objective, Statement
from csnc.views.text.expressions import Spelling, exact, linear, truth
from csnc.views.text.result import describe_bindings, spell_bindings


def ground_lines(network: Network) -> Iterator[str]:
    """In the order written, and within a statement in the order of its loop. Those for settling alone come last."""
    yield from (f"hypothesis {_declaration(family)}" for family in network.hypothesis_families)
    integers, first, names = Integers(network), 0, Spelling(network)
    for family in integers.families:
        lows, highs = (ends[first : first + family.size].tolist() for ends in (integers.low, integers.high))
        low, high = min(lows, default=0), max(highs, default=0)
        yield f"integer {_declaration(family)} in {low}..{high}"
        for name, *ends in zip(family.typed_names(), lows, highs, strict=True):
            if ends != [low, high]:
                yield f"require {ends[0]} <= {name} <= {ends[1]}"
        first += family.size
    yield from names.definitions
    for statement in network.statements:
        for row in range(statement.instances):
            origin = filter(None, [statement.location.place, describe_bindings(Instance(statement, row))])
            yield f"{_instance(statement, row, names)}  # {': '.join(origin)}"
    for treatment in network.protocol:
        for row in range(treatment.loop.size):
            origin = filter(None, [treatment.location.place, spell_bindings(treatment.loop.values_at(row))])
            yield f"{_treatment(treatment, row, names)}  # {': '.join(origin)}"


def _treatment(treatment: Treatment, row: int, names: Spelling) -> str:
    head = f"{treatment.keyword} {_listed(names.items(treatment.items, row), 1)}"
    values = {name: spell(plain_number(float(each[row]))) for name, each in treatment.values.items()}
    if treatment.keyword == "tune":
        return f"{head} with {', '.join(f'{name} = {value}' for name, value in values.items())}"
    ((word, value),), first, last = values.items(), treatment.first[row], treatment.last[row]
    is_timed = treatment.keyword == "bias" or (first, last) != (1, LAST_CYCLE)
    return f"{head} {word} {value}" + (f" during {first}..{last}" if is_timed else "")


def _declaration(family: Family) -> str:
    members = ([spell(label if len(label) > 1 else label[0]) for label in axis.labels] for axis in family.axes)
    indices = ", ".join(f"{{{', '.join(each)}}}" for each in members)
    return f"{family.name}[{indices}]" if indices else family.name


def _instance(statement: Statement, row: int, names: Spelling) -> str:
    body = statement.body
    weight = Fraction(0) if statement.hard else statement.weights.fraction(row)
    if isinstance(body, Formula):
        formula = _formula(body.gate, row, names)
        return f"require {formula}" if statement.hard else f"prefer {formula} by {exact(weight)}"
    if isinstance(body, Objective):
        keyword, factors = statement.keyword, body.factors[slice(*body.items.starts[row : row + 2])].tolist()
        scale = weight if keyword == "maximize" else -weight
        terms = names.terms(body.items, (scale * factor for factor in factors), row)
        return f"{keyword} {linear([*terms, (scale * int(body.constants[row]), '')])}"
    if isinstance(body, Count) and statement.keyword == "require":
        return f"require {_comparison(body, row, names)}"
    items = names.items(body.items, row)
    if isinstance(body, Count):
        return _count(body, row, items, weight)
    if isinstance(body, Bias):
        return f"bias {_listed(items, 1)} by {exact(weight)}"
    if body.partners is None:
        sides = _listed(items, 2)
    else:
        word, weight = ("to", 2 * weight) if body.is_one_way else ("with", weight)
        sides = f"{_listed(items, 1)} {word} {_listed(names.items(body.partners, row), 1)}"
    if statement.keyword == "inhibit":
        return f"inhibit {sides} by {exact(-weight)}"
    return f"support {sides} by {exact(weight)}"


def _comparison(count: Count, row: int, names: Spelling) -> str:
    """In the whole numbers that it was scaled to."""
    (begin, end), low, high = count.items.starts[row : row + 2], int(count.low[row]), int(count.high[row])
    if begin == end:
        return truth(low <= 0 <= high)
    factors = [1] * (end - begin) if count.factors is None else count.factors[begin:end].tolist()
    total = linear(names.terms(count.items, factors, row))
    if low == high:
        return f"{total} == {exact(low)}"
    if high == UNBOUNDED:
        return f"{total} >= {exact(low)}"
    return f"{total} <= {exact(high)}" if low == -UNBOUNDED else f"{exact(low)} <= {total} <= {exact(high)}"


def _count(count: Count, row: int, items: list[str], weight: Fraction) -> str:
    scale = Fraction(1) if count.scales is None else count.scales.fraction(row)
    if count.factors is not None:
        factors = count.factors[count.items.starts[row] : count.items.starts[row + 1]].tolist()
        bracketed = (f"({item})" if item.startswith("not ") else item for item in items)
        items = [f"{exact(factor / scale)} * {item}" for factor, item in zip(factors, bracketed, strict=True)]
    penalty = f" penalty {exact(weight * scale * scale)}" if weight else ""
    return f"{describe_bound(count, row)} of {_listed(items, 1)}{penalty}"


def describe_bound(count: Count, row: int) -> str:
    """Such as `at most 7.5`, in the numbers that were written."""
    scale = Fraction(1) if count.scales is None else count.scales.fraction(row)
    low, high = int(count.low[row]), int(count.high[row])
    if low == -UNBOUNDED:
        return f"at most {exact(high / scale)}"
    if high == UNBOUNDED:
        return f"at least {exact(low / scale)}"
    return f"exactly {exact((low + high) / (2 * scale))}"


def _formula(gate: Gate, row: int, names: Spelling) -> str:
    parts = names.items(gate.items, row) + [f"({_formula(inner, row, names)})" for inner in gate.gates]
    if not parts:
        return truth(gate.operator in ("and", "even"))
    return f"not ({' xor '.join(parts)})" if gate.operator == "even" else f" {gate.operator} ".join(parts)


def _listed(items: list[str], least: int) -> str:
    """Braces let a list be shorter than its statement would otherwise allow."""
    return ", ".join(items) if len(items) >= least else f"{{{', '.join(items)}}}"
