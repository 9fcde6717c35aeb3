"""Slow twins: an interpreter that walks the syntax tree one row and one state at a time, and textbook kernels."""

import math
import operator
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations, product

import numpy as np

from csnc.base.diagnostics import Source
from csnc.base.limits import Limits
from csnc.language import syntax
from csnc.language.parser import parse

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FUNCTIONS = {"abs": abs, "round": round, "sqrt": math.sqrt, "floor": math.floor, "ceil": math.ceil}
AGGREGATES = {"min": min, "max": max, "sum": sum, "size": len}
ON_ITEMS = {**AGGREGATES, "any": any, "all": all, "abs": lambda values: abs(*values)}
COUNTS = {"exactly": operator.eq, "at most": operator.le, "at least": operator.ge}
LOGIC = {
    "not": lambda values: not values[0],
    "and": all,
    "or": any,
    "xor": lambda values: sum(values) % 2 == 1,
    "->": lambda values: values[1] or not values[0],
    "<->": lambda values: values[0] == values[1],
}


def flat(value):
    return tuple(atom for part in value for atom in flat(part)) if isinstance(value, tuple) else (value,)


def exact(number):
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def steps(span):
    """1, 2, 4 and so on, with the last cut down."""
    found = []
    while sum(found) < span:
        found.append(min(2 ** len(found), span - sum(found)))
    return found


class Interpreter:
    """`terms` holds (is hard, line, function of the set of true units) for every ground instance.

    `variables` holds such a function for each hypothesis, integer and definition.
    """

    def __init__(self, text):
        self.params, self.sets, self.units, self.variables, self.terms, self.bits = {}, {}, {}, {}, [], 0
        for node in parse(Source("naive", text), Limits()):
            if isinstance(node, syntax.Data):
                table, read = (self.params, self.value) if node.keyword == "param" else (self.sets, self.members)
                table[node.name.name] = read(node.value, {})
            elif isinstance(node, syntax.Hypotheses):
                for each in node.declared:
                    for indices in product(*(self.members(index, {}) for index in each.indices)):
                        key = (each.name.name, *flat(indices))
                        self.variables[key] = self.integer(each.ends) if each.ends else self.hypothesis(key)
            elif isinstance(node, syntax.Define):
                for row in self.rows(node.loop, {}):
                    key = (node.name.name, *flat(tuple(self.value(index, row) for index in node.indices)))
                    self.variables[key] = cache(self.quantity(node.value, row))
            elif isinstance(node, syntax.Constraint):
                hard = node.keyword in ("require", "exclusive") or (node.bound is not None and node.weight is None)
                line = text.count("\n", 0, node.start) + 1
                self.terms += [(hard, line, self.instance(node, row)) for row in self.rows(node.loop, {})]

    def hypothesis(self, key):
        unit = self.units[key] = len(self.units)
        return lambda on: unit in on

    def integer(self, ends):
        """Its bits come after all the hypotheses."""
        low, high = (int(self.value(end, {})) for end in ends.parts)
        bits = list(enumerate(steps(high - low), self.bits))
        self.bits += len(bits)
        return lambda on: low + sum(step for bit, step in bits if len(self.units) + bit in on)

    def score(self, state):
        """Goodness, and the line of each hard instance that fails."""
        on = true_units(state)
        return float(self.goodness(on)), [line for hard, line, term in self.terms if hard and not term(on)]

    def goodness(self, on):
        return sum(term(on) for hard, _, term in self.terms if not hard)

    def values(self, state):
        """Each integer and definition, by name."""
        computed = {key: read(true_units(state)) for key, read in self.variables.items() if key not in self.units}
        return {f"{name}[{','.join(map(str, at))}]" if at else name: float(v) for (name, *at), v in computed.items()}

    def value(self, node, row):
        match node:
            case syntax.Number():
                return exact(node.value)
            case syntax.String():
                return node.value
            case syntax.Name():
                return row.get(node.name, self.params.get(node.name, node.name))
            case syntax.Tuple():
                return tuple(self.value(part, row) for part in node.parts)
            case syntax.Subscript():
                start = [self.value(part, row) for part in node.parts]
                (found,) = (last for *first, last in self.sets[node.name.name] if first == start)
                return found
            case syntax.Conditional():
                return self.value(node.parts[0 if self.value(node.parts[1], row) else 2], row)
            case syntax.Sign():
                return self.value(node.parts[0], row) * (-1 if node.negative else 1)
            case syntax.Arithmetic():
                result = self.value(node.parts[0], row)
                for symbol, part in zip(node.operators, node.parts[1:], strict=True):
                    result = OPERATORS[symbol](exact(result), exact(self.value(part, row)))
                return result
            case syntax.Call() if node.name.name in FUNCTIONS:
                return FUNCTIONS[node.name.name](self.value(node.parts[0], row))
            case syntax.Call() if len(node.parts) == 1:
                return AGGREGATES[node.name.name](self.members(node.parts[0], row))
            case syntax.Call():
                return AGGREGATES[node.name.name]([self.value(part, row) for part in node.parts])
            case syntax.Not():
                return not self.value(node.parts[0], row)
            case syntax.Logic():
                return (all if node.operator == "and" else any)(self.value(part, row) for part in node.parts)
        return all(self.compare(*link, row) for link in zip(node.operators, node.parts, node.parts[1:], strict=False))

    def compare(self, symbol, left, right, row):
        if symbol in OPERATORS:
            return OPERATORS[symbol](self.value(left, row), self.value(right, row))
        return (self.value(left, row) in self.members(right, row)) == (symbol == "in")

    def members(self, node, row):
        match node:
            case syntax.Name():
                return self.sets[node.name]
            case syntax.Range():
                return list(range(int(self.value(node.parts[0], row)), int(self.value(node.parts[1], row)) + 1))
            case syntax.Braces():
                listed = [self.value(part, row) for part in node.parts]
            case syntax.Comprehension():
                listed = [self.value(node.head, inner) for inner in self.rows(node.loop, row)]
                if node.keeps_repeats:
                    return listed
            case syntax.Call() if node.name.name == "union":
                listed = [member for part in node.parts for member in self.members(part, row)]
            case _:
                listed = enumerate(self.members(node.parts[0], row), 1)
        return list(dict.fromkeys(listed))

    def rows(self, loop, outer):
        rows = [outer]
        for generator in loop.generators if loop else ():
            pairs = ((dict(row), member) for row in rows for member in self.members(generator.source, row))
            rows = [row for row, member in pairs if self.match(generator.pattern, member, row)]
        return [row for row in rows if not (loop and loop.condition) or self.value(loop.condition, row)]

    def match(self, pattern, value, row):
        if isinstance(pattern, syntax.Name):
            return pattern.name == "_" or row.setdefault(pattern.name, value) == value
        if not isinstance(pattern, syntax.Tuple):
            return self.value(pattern, row) == value
        return all(self.match(part, inner, row) for part, inner in zip(pattern.parts, value, strict=True))

    def varies(self, node):
        """Whether it holds a hypothesis, an integer or a definition."""
        if isinstance(node, syntax.Name | syntax.Subscript):
            name = node.name if isinstance(node, syntax.Name) else node.name.name
            return any(key[0] == name for key in self.variables)
        return isinstance(node, syntax.Branch) and any(map(self.varies, node.parts))

    def choices(self, index, row):
        """What an index allows, or None for anything."""
        if isinstance(index, syntax.Star):
            return None
        is_named = isinstance(index, syntax.Name) and index.name in self.sets
        if is_named or isinstance(index, syntax.Range | syntax.Braces | syntax.Comprehension):
            return self.members(index, row)
        return [self.value(index, row)]

    def items(self, nodes, row):
        """A function of the state for each item, with its factor if it has one."""
        return [item for node in nodes for item in self.item(node, row)]

    def item(self, node, row):
        match node:
            case syntax.Comprehension():
                return [item for inner in self.rows(node.loop, row) for item in self.item(node.head, inner)]
            case syntax.Braces():
                return self.items(node.parts, row)
            case _ if not self.varies(node):
                number = exact(self.value(node, row))
                return [lambda on: number]
            case syntax.Name():
                return [self.variables[(node.name,)]]
            case syntax.Subscript():
                allowed = [[node.name.name], *(self.choices(index, row) for index in node.parts)]
                fit = (k for k in self.variables if all(a is None or b in a for a, b in zip(allowed, k, strict=False)))
                return [self.variables[key] for key in fit]
            case syntax.Conditional():
                return self.item(node.parts[0 if self.value(node.parts[1], row) else 2], row)
            case syntax.Call():
                return [applied(ON_ITEMS[node.name.name], self.items(node.parts, row))]
            case syntax.InnerCount():
                bound, holds = self.value(node.parts[0], row), COUNTS[node.keyword]
                return [applied(lambda values: holds(sum(values), bound), self.items(node.parts[1:], row))]
        return [applied(meaning(node), parts) for parts in product(*(self.item(part, row) for part in node.parts))]

    def quantity(self, node, row):
        (only,) = self.item(node, row)
        return only

    def instance(self, node, row):
        weight = self.value(node.weight, row) if node.weight else 1
        if node.keyword in ("prefer", "require", "maximize", "minimize"):
            quantity, signed = self.quantity(node.subject[0], row), -1 if node.keyword == "minimize" else weight
            return lambda on: signed * quantity(on)
        items = self.items(node.subject, row)
        if node.keyword == "bias":
            return lambda on: weight * sum(item(on) for item in items)
        if node.keyword in ("support", "inhibit"):
            pairs = list(product(items, self.items(node.partners, row)) if node.partners else combinations(items, 2))
            signed = exact(weight if node.keyword == "support" else -weight) / (2 if node.is_one_way else 1)
            return lambda on: signed * sum(a(on) and b(on) for a, b in pairs)
        bound = exact(self.value(node.bound, row)) if node.bound else 1

        def distance(on):
            excess = sum(item(on) for item in items) - bound
            return {"exactly": abs(excess), "at least": max(-excess, 0)}.get(node.keyword, max(excess, 0))

        return (lambda on: -weight * distance(on) ** 2) if node.weight else (lambda on: distance(on) == 0)


def meaning(node):
    """An operator, as a function of its operands' values."""
    if isinstance(node, syntax.Logic | syntax.Not):
        return LOGIC[getattr(node, "operator", "not")]
    if isinstance(node, syntax.Sign):
        return lambda values: -values[0] if node.negative else values[0]
    operators = [OPERATORS[symbol] for symbol in node.operators]

    def chain(values):
        return all(holds(*pair) for holds, pair in zip(operators, pairwise(values), strict=True))

    def arithmetic(values):
        result = values[0]
        for calculate, value in zip(operators, values[1:], strict=True):
            result = calculate(result, value)
        return result

    return chain if isinstance(node, syntax.Comparison) else arithmetic


def applied(combine, parts):
    return lambda on: combine([part(on) for part in parts])


def true_units(state):
    return frozenset(np.flatnonzero(state).tolist())


def all_states(size):
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(bool)


def goodness(weights, biases, states):
    on = states.astype(float)
    return ((on @ weights) * on).sum(axis=-1) / 2 + on @ biases


def matrix_goodness(problem):
    """G for every state of the hypotheses, with the hidden units at their best."""
    weights, visible = problem.weights.toarray(), len(problem.hypotheses)
    values = goodness(weights, problem.biases, all_states(len(weights))) + problem.offset
    return values.reshape(-1, 2**visible).max(axis=0)


def threshold_cycle(weights, biases, state, order):
    for unit in order:
        state[unit] = weights[unit] @ state + biases[unit] > 0


UNIT_RULES = {
    "threshold(cycles = 1)": lambda a, net: float(net > 0),
    "sigmoid(cycles = 1, gain = 3, rate = 0.4)": lambda a, net: a + 0.4 * (1 / (1 + math.exp(-3 * net)) - a),
    "schema(cycles = 1, start = random, order = shuffled)": lambda a, net: np.clip(
        a + 0.4 * net * (1 - a if net > 0 else a), 0, 1
    ),
}


def shuffled_cycles(update, weights, biases, start):
    """The result of one cycle in each possible order."""
    for order in permutations(range(len(start))):
        levels = start.copy()
        for unit in order:
            levels[unit] = update(levels[unit], weights[unit] @ levels + biases[unit])
        yield levels


def iac_cycle(weights, external, levels):
    net = 0.1 * weights @ np.maximum(levels, 0) + 0.4 * external
    return np.clip(levels + np.where(net > 0, 1 - levels, levels + 0.2) * net - 0.1 * (levels + 0.1), -0.2, 1)
