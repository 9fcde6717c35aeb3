"""Seeded random problems, as text."""

import random

HEADER = """param n = 3
set S = {p, q, "r s"}
set E = {(1, 2, 2), (2, 3, -1.5), (1, 3, 0.5), (3, 3, 1)}
hypothesis a, b, x[1..n], y[S]
"""
UNITS = ["a", "b", "x[1]", "x[2]", "x[3]", "y[p]", "y[q]", 'y["r s"]']
LOOPS = [
    ("", UNITS, []),
    ("", UNITS, []),
    ("for i in 1..n", ["a", "b", "x[i]", "y[p]", "y[q]"], ["{x[j] for j in 1..n where j > i}"]),
    ("for (i, j, w) in E where i != j", ["a", "x[i]", "x[j]", "y[q]"], []),
    ("for (i, s) in enumerate(S) where i > 1", ["b", "x[i]", "y[s]", "x[i - 1]"], []),
]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def problem(self):
        return HEADER + "\n".join(self.statement() for _ in range(self.random.randint(1, 5)))

    def weight(self):
        return self.random.choice([1, 2, 3, 7, -1, -2, -5, 0.5, -0.25, 0.1, 0])

    def literal(self, unit):
        return self.random.choice(["", "", "not "]) + unit

    def items(self, least=1):
        chosen = [self.literal(unit) for unit in self.random.sample(self.units, self.random.randint(least, 4))]
        return chosen + [group for group in self.groups if self.random.random() < 0.4]

    def formula(self, depth):
        choose = self.random.choice
        if depth == 0 or self.random.random() < 0.2:
            if self.random.random() < 0.2:
                return f"{choose(['any', 'all'])}({', '.join(self.items()[-3:])})"
            return self.literal(choose(self.inputs))
        operator = choose(["and", "or", "xor", "->", "<->"])
        parts = [self.formula(depth - 1) for _ in range(2 if ">" in operator else choose([2, 2, 3]))]
        return self.literal(f"({f' {operator} '.join(parts)})")

    def count(self):
        choose, items = self.random.choice, self.items()
        bound = choose([0, 1, 1, 1, 2, 2, 3])
        if self.random.random() < 0.5:
            factors = [1, 2, 3, 5, -1, -2, 0, *choose([[], [0.5, 1.5], [0.1, 0.2], ["1 / 3"]])]
            items = [f"({choose(factors)}) * ({item})" for item in items + items[: choose([0, 0, 1])]]
            bound = choose([bound, bound, -1, 4, 0.3, 1.5])
        penalty = choose(["", "", f"penalty {choose([1, 2, 0.5])}"])
        return f"{choose(['exactly', 'at most', 'at most', 'at least'])} {bound} of {', '.join(items)} {penalty}"

    def statement(self):
        choose = self.random.choice
        loop, self.units, self.groups = choose(LOOPS)
        self.inputs = self.random.sample(self.units, choose([2, 3, 4]))
        weight = f"by {self.weight()}" + " * w" * ("w)" in loop)
        forms = [
            lambda: f"bias {', '.join(self.items())} {weight}",
            lambda: f"bias {choose(['x[*]', 'not y[*]'])} {weight}",
            lambda: f"{choose(['support', 'inhibit'])} {', '.join(self.items(2) + self.items(0))} {weight}",
            lambda: (
                f"{choose(['support', 'inhibit'])} {', '.join(self.items())} "
                f"{choose(['with', 'to'])} {', '.join(self.items())} {weight}"
            ),
            lambda: f"prefer {self.formula(choose([1, 2, 3]))} {weight}",
            lambda: f"require {self.formula(choose([0, 1, 2, 3]))}",
            lambda: f"exclusive {', '.join(self.items(2))}",
            self.count,
            self.count,
        ]
        return f"{choose(forms)()} {loop}"


def problem(seed):
    return Writer(seed).problem()


def assignment_problem(seed):
    """A small table under the rules that get their own penalty arguments and their own moves."""
    r = random.Random(seed)
    rows, columns = r.choice([(3, 3), (3, 3), (4, 2), (3, 4), (2, 4), (4, 3)])
    cells = [f"x[{i},{j}]" for i in range(1, rows + 1) for j in range(1, columns + 1)]
    lines = [f"hypothesis x[1..{rows}, 1..{columns}], z"]
    lines.append(
        f"{r.choice(['exactly', 'exactly', 'exactly', 'at most', 'at least'])} 1 of x[i, *] for i in 1..{rows}"
    )
    options = [
        f"exactly {max(1, rows // columns)} of x[*, j] for j in 1..{columns}",
        f"{r.choice(['at most 1', 'at most 2', 'at least 1'])} of x[*, j] for j in 1..{columns}",
        f"exclusive x[i, j], x[i + 1, j] for i in 1..{rows - 1}, j in 1..{columns}",
        f"require x[i, 1] -> z for i in 1..{rows}",
    ]
    lines += r.sample(options, r.choice([0, 1, 1, 1, 1, 2]))
    lines += [f"require {r.choice(['', '', 'not '])}{r.choice(cells)}" for _ in range(r.choice([0, 0, 1, 2]))]
    lines += [f"exactly {r.randint(0, 3)} of {', '.join(r.sample(cells, 4))} penalty 2"] * (r.random() < 0.2)
    signs = r.choice([[-1], [1], [-1, 1]])
    for _ in range(r.choice([2, 10, 40])):
        a, b = r.choices([*cells, "z"], k=2)
        lines.append(f"support {a}, {r.choice([a, b, b])} by {r.choice(signs) * r.choice([9, 10, 10, 3])}")
    return "\n".join(lines)


def loop_problem(seed):
    """A set built by a loop with joins and filters of every kind that the planner treats specially."""
    r = random.Random(seed)
    edges = ", ".join(str((r.randint(0, 4), r.randint(0, 4))) for _ in range(r.randint(1, 12)))
    generators, bound = [], []
    for _ in range(r.randint(1, 4)):
        a, b = r.choices("abcd", k=2)
        old = r.choice(bound) if bound else 2
        forms = [f"{a} in S", f"{a} in H", f"({a}, {b}) in E", f"({a}, _) in E", f"{a} in 1..round({old})"]
        forms += [f"{a} in {{v for (u, v) in E where u == {old}}}", f"({a}, (_, {b})) in enumerate(E)"]
        generators.append(r.choice(forms))
        bound += [name for name in "abcd" if name in generators[-1].partition(" in ")[0]]
    tests = []
    for _ in range(r.randint(0, 3)):
        a, b, c = r.choices(bound, k=3)
        forms = [f"{a} == {b}", f"{a} + {b} == {c}", f"{a} - 1 == {b} - {c}", f"{a} < {b} <= {c}", f"({a}, {b}) in E"]
        forms += [f"({a}, {b}) not in E", f"({a}, 1) == ({b}, {c})", f"{a} != {b} and 6 / ({a} - {b}) > {c}"]
        forms += [f"({a} == 1 or {b} % 2 == 0)", f"{a} * {b} == {c}", f"({a}, {b}) < ({c}, 2)", f"{a} in 1..round({b})"]
        forms += [f"size({{v for (u, v) in E where u == {a}}}) == {b}", f"sum(v for (u, v) in E where u < {a}) > {b}"]
        forms += [f"{a} == max({b}, {c})", f"{a} != 0 and {b} == 2 / {a}"]
        tests.append(r.choice(forms))
    where = " where " + " and ".join(tests) if tests else ""
    head = ", ".join(["0", *dict.fromkeys(bound)])
    sets = f"set S = {{3, 0, 1, 4, 2}}\nset H = {{0.1, 0.2, 0.3, 1, 2}}\nset E = {{{edges}}}\n"
    return f"{sets}hypothesis x[{{({head}) for {', '.join(generators)}{where}}}]"
