"""Seeded random problems with integers, definitions and quantities, nested in each other."""

import random
import re

HEADER = """param n = 3 param top = {top} param spare = 0
set D = {{(1, 2), (2, -1.5), (3, 0.1), (4, 1)}} set Odd = {{1, 3}} set E = {{(1, 1, 2), (1, 3, -1), (2, 2, 3)}}
hypothesis pad[1..spare] integer k in {k}..top hypothesis a, x[1..n] integer m[1..2] in {m}
"""
LOOPS = [*[""] * 6, *["for i in 1..2"] * 2, "for (1, i, _) in E where i < 3", "for i in 1..2 where i > n"]
SMALL = ["1", "2", "3", "-1", "-2", "0", "5", "0.5", "0.1", "(1 / 3)", "(-2 / 3)", "D[2]", "floor(D[2])", "ceil(2.5)"]
LARGE = ["1", "-1", "(1 / 3)", "0.1", "1000003", "999999999989", "(1 / 999983)", "0.000001", "10 ** 15", "7e17"]
LARGE += ["sqrt(2)", "(1 + 1e-12)"]


class Writer:
    """With `is_large`, numbers and the ends of integers come near the limits."""

    def __init__(self, seed, is_large=False):
        self.random = random.Random(seed)
        self.choose, self.is_large, self.in_loop = self.random.choice, is_large, False
        self.truths, self.amounts = ["a", "x[1]", "x[2]", "x[3]"], ["k", "k", "m[1]", "m[2]"]
        self.truth_slices, self.amount_slices = ["x[*]", "x[2..3]", "x[Odd]", "x[{3, 2}]"], ["m[*]"]

    def problem(self):
        ends = [0, 0, -1, -3, 2, *([10**12 - 9, -(10**12), 10**7, -(3 * 10**7)] if self.is_large else [])]
        low, other = self.choose(ends), self.choose(ends)
        spans = self.choose([(0, 2), (1, 2), (2, 1), (3, 1), (4, 1), (6, 0), (5, 0)])
        lines = [self.definition(f"d{number}") for number in range(self.choose([0, 0, 1, 2, 3]))]
        lines += [self.statement() for _ in range(self.random.randint(1, 4))]
        return HEADER.format(k=low, top=low + spans[0], m=f"{other}..{other + spans[1]}") + "\n".join(lines)

    def pick(self, *forms):
        return self.choose(forms)()

    def number(self):
        in_loop = ["i", "D[i]", "(2 if i == 1 else 0)"] if self.in_loop else []
        return self.choose(in_loop + (LARGE if self.is_large and self.random.random() < 0.4 else SMALL))

    def truth(self):
        return self.choose(self.truths + (["x[i]", "x[i + 1]"] if self.in_loop else []))

    def items(self, depth):
        def item():
            return self.pick(
                lambda: self.formula(depth),
                lambda: f"not {self.truth()}",
                lambda: self.choose(["", "not "]) + self.choose(self.truth_slices),
                lambda: "x[i + 1..2]" if self.in_loop else "{x[j] and a for j in Odd}",
                lambda: f"{{x[j] {self.choose(['or', 'xor', '->'])} {self.formula(0)} for j in 1..2}}",
            )

        return [item() for _ in range(self.random.randint(1, 3))]

    def count(self, depth):
        items = ", ".join(f"{self.choose(['1', '1', self.number()])} * ({item})" for item in self.items(depth))
        return f"{self.choose(['exactly', 'at most', 'at least'])} {self.choose([0, 1, 1, 2, 1.5])} of {items}"

    def comparison(self, depth):
        def sign():
            return self.choose(["<", "<=", "<=", ">", ">=", ">=", "==", "!="])

        return self.pick(
            lambda: f"{self.quantity(depth)} {sign()} {self.number()}",
            lambda: f"{self.quantity(depth)} {sign()} {self.quantity(depth)}",
            lambda: f"{self.number()} {sign()} {self.quantity(depth)} {sign()} {self.number()}",
            lambda: f"{self.quantity(0)} {sign()} {self.quantity(depth)} {sign()} {self.quantity(0)}",
        )

    def formula(self, depth):
        if depth <= 0:
            return self.truth()
        return self.pick(
            self.truth,
            lambda: f"(not {self.formula(depth - 1)})",
            lambda: f"({self.formula(depth - 1)} if {'i' if self.in_loop else 'n'} < 2 else {self.truth()})",
            lambda: f"({self.comparison(depth - 1)})",
            lambda: f"({self.comparison(depth - 1)})",
            lambda: f"({self.count(depth - 1)})",
            lambda: f"({self.truth()} {self.choose(['->', 'or', 'and'])} {self.count(depth - 1)})",
            lambda: f"{self.choose(['any', 'all'])}({', '.join(self.items(depth - 1))})",
            lambda: f"({self.formula(depth - 1)} {self.choose(['->', '<->'])} {self.formula(depth - 1)})",
            lambda: "({})".format(
                self.choose([" and ", " or ", " xor "]).join(
                    self.formula(depth - 1) for _ in range(self.choose([2, 3]))
                )
            ),
        )

    def quantity(self, depth):
        if depth <= 0:
            return self.choose([self.truth(), self.choose(self.amounts), "m[i]" if self.in_loop else "k"])

        j = f"j{depth}"  # An inner loop with the same variable would be a join.

        def inner():
            return self.quantity(self.random.randint(0, depth - 1))

        def gather():
            return self.choose(["sum", "min", "max"])

        return self.pick(
            lambda: self.formula(depth),
            lambda: f"({inner()} {self.choose('+-')} {inner()})",
            lambda: f"({inner()} - {self.number()} * {inner()} + {self.number()})",
            lambda: f"({inner()} {self.choose(['* ' + self.number(), '/ 3', '/ -2', '/ 0.7'])})",
            lambda: f"(-{inner()})",
            lambda: f"abs({inner()} - {self.number()})",
            lambda: f"({self.formula(depth - 1)} * {inner()})",
            lambda: f"({inner()} * (1 - {self.choose([1, 2])} * {self.formula(depth - 1)}))",
            lambda: f"{gather()}({inner()}, {self.choose([inner(), self.number()])})",
            lambda: (
                f"{gather()}({self.choose(['', '-', '2 * '])}{self.choose(self.truth_slices + self.amount_slices)})"
            ),
            lambda: f"{gather()}(D[{j}] * x[{j}] + {inner()} for {j} in 1..{self.choose([1, 2, 'n'])})",
            lambda: f"sum({', '.join(self.items(depth - 1))})",
            lambda: f"sum(x[{j}] * {inner()} for {j} in 1..{'i - 1' if self.in_loop else self.choose([0, 2])})",
            lambda: f"({inner()} if {'i' if self.in_loop else 'n'} > 1 else {self.choose([inner(), self.number()])})",
        )

    def objective(self):
        one, other = self.quantity(self.choose([0, 1])), self.quantity(self.choose([0, 1, 2]))
        return self.pick(
            lambda: self.quantity(self.choose([1, 2, 3])),
            lambda: f"{self.number()} * {one} * {other}",
            lambda: f"({one} - {other} + {self.number()}) ** 2",
            lambda: f"{self.choose(['min', 'max', 'sum'])}({one} * {other}, {self.quantity(0)} ** 2)",
        )

    def definition(self, name):
        self.in_loop, is_truth = self.choose([False, True]), self.choose([False, True])
        value = self.formula(self.choose([1, 2])) if is_truth else self.quantity(self.choose([1, 2]))
        (self.truths if is_truth else self.amounts).extend([f"{name}[1]", f"{name}[2]"] if self.in_loop else [name] * 2)
        if not self.in_loop:
            return f"define {name} = {value}"
        (self.truth_slices if is_truth else self.amount_slices).append(f"{name}[*]")
        return f"define {name}[i] = {value} for i in 1..2"

    def statement(self):
        loop, weight = self.choose(LOOPS), self.choose([1, 3, -2, 0.5, "1 / 3"])
        self.in_loop, depth = bool(loop), self.choose([1, 1, 2])
        statement = self.pick(
            lambda: f"minimize {self.objective()}",
            lambda: f"minimize {self.objective()}",
            lambda: f"maximize {self.objective()}",
            lambda: f"require {self.comparison(depth)}",
            lambda: f"require {self.formula(depth + 1)}",
            lambda: f"prefer {self.formula(depth + 1)} by {weight}",
            lambda: f"bias {', '.join(self.items(depth))} by {weight}",
            lambda: f"support {self.formula(depth)}, {', '.join(self.items(1))} by {weight}",
            lambda: f"{self.count(depth)} {self.choose(['', 'penalty 2'])}",
        )
        return f"{statement} {loop}"


def problem(seed, is_large=False):
    return Writer(seed, is_large).problem()


def widened(text, reach):
    """The same problem, with its integers declared over a huge range and then required to be in their own."""
    low, other, high = re.search(r"k in (\S+)\.\.top.* in (\S+)\.\.(\S+)", text).groups()
    ends = f"min(-{reach}, {low}, {other})..max({reach}, top, {high})"
    text = re.sub(r"(integer \S+ in) \S+", rf"\1 {ends}", text)
    return f"{text}\nrequire {low} <= k <= top require {other} <= m[i] <= {high} for i in 1..2"
