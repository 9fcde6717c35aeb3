"""Slow twins: an interpreter that walks the syntax tree one row and one state at a time, and textbook kernels."""

import math
import operator
from fractions import Fraction
from itertools import combinations, permutations, product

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
FUNCTIONS = {"abs": abs, "round": round, "sqrt": math.sqrt}
AGGREGATES = {"min": min, "max": max, "sum": sum, "size": len}


def flat(value):
    return tuple(atom for part in value for atom in flat(part)) if isinstance(value, tuple) else (value,)


def exact(number):
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


class Interpreter:
    """`terms` holds (is hard, line, function of the set of true units) for every ground instance."""

    def __init__(self, text):
        self.params, self.sets, self.units, self.terms = {}, {}, {}, []
        for node in parse(Source("naive", text), Limits()):
            if isinstance(node, syntax.Data):
                table, read = (self.params, self.value) if node.keyword == "param" else (self.sets, self.members)
                table[node.name.name] = read(node.value, {})
            elif isinstance(node, syntax.Hypotheses):
                for hypothesis in node.declared:
                    for indices in product(*(self.members(index, {}) for index in hypothesis.indices)):
                        self.units[(hypothesis.name.name, *flat(indices))] = len(self.units)
            elif isinstance(node, syntax.Constraint):
                hard = node.keyword in ("require", "exclusive") or (node.bound is not None and node.weight is None)
                line = text.count("\n", 0, node.start) + 1
                self.terms += [(hard, line, self.instance(node, row)) for row in self.rows(node.loop, {})]

    def score(self, state):
        """Goodness, and the line of each hard instance that fails."""
        on = set(np.flatnonzero(state).tolist())
        goodness = sum(term(on) for hard, _, term in self.terms if not hard)
        return float(goodness), [line for hard, line, term in self.terms if hard and not term(on)]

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
        return all(self.match(part, inner, row) for part, inner in zip(pattern.parts, value, strict=True))

    def items(self, nodes, row):
        """Each as (unit, is negated, factor)."""
        return [item for node in nodes for item in self.item(node, row)]

    def item(self, node, row):
        match node:
            case syntax.Name():
                return [(self.units[(node.name,)], False, 1)]
            case syntax.Subscript():
                key = flat(tuple(None if isinstance(i, syntax.Star) else self.value(i, row) for i in node.parts))
                key = (node.name.name, *key)
                fits = (n for k, n in self.units.items() if all(a in (None, b) for a, b in zip(key, k, strict=False)))
                return [(unit, False, 1) for unit in fits]
            case syntax.Not():
                return [(unit, not negated, factor) for unit, negated, factor in self.item(node.parts[0], row)]
            case syntax.Comprehension():
                return [item for inner in self.rows(node.loop, row) for item in self.item(node.head, inner)]
        scale = math.prod(exact(self.value(part, row)) for part in node.parts[:-1])
        return [(unit, negated, factor * scale) for unit, negated, factor in self.item(node.parts[-1], row)]

    def formula(self, node, row):
        if isinstance(node, syntax.Logic | syntax.Not):
            parts = [self.formula(part, row) for part in node.parts]
            combine = {
                "not": lambda values: not values[0],
                "and": all,
                "or": any,
                "xor": lambda values: sum(values) % 2 == 1,
                "->": lambda values: values[1] or not values[0],
                "<->": lambda values: values[0] == values[1],
            }[getattr(node, "operator", "not")]
            return lambda on: combine([part(on) for part in parts])
        is_call = isinstance(node, syntax.Call)
        items = self.items(node.parts if is_call else [node], row)
        combine = any if is_call and node.name.name == "any" else all
        return lambda on: combine(true(item, on) for item in items)

    def instance(self, node, row):
        weight = self.value(node.weight, row) if node.weight else 1
        if node.keyword in ("prefer", "require"):
            formula = self.formula(node.subject[0], row)
            return lambda on: weight * formula(on)
        items = self.items(node.subject, row)
        if node.keyword == "bias":
            return lambda on: weight * sum(true(item, on) for item in items)
        if node.keyword in ("support", "inhibit"):
            pairs = list(product(items, self.items(node.partners, row)) if node.partners else combinations(items, 2))
            signed = weight if node.keyword == "support" else -weight
            return lambda on: signed * sum(true(a, on) and true(b, on) for a, b in pairs)
        bound = exact(self.value(node.bound, row)) if node.bound else 1

        def distance(on):
            excess = sum(item[2] for item in items if true(item, on)) - bound
            return {"exactly": abs(excess), "at least": max(-excess, 0)}.get(node.keyword, max(excess, 0))

        return (lambda on: -weight * distance(on) ** 2) if node.weight else (lambda on: distance(on) == 0)


def true(item, on):
    return (item[0] in on) != item[1]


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
