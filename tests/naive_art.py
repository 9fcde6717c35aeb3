"""ART1 and ART2 as the textbook states them, one unit at a time: slow twins for the kernels."""

from fractions import Fraction
from math import exp, sqrt

import numpy as np


def art1(rows, vigilance, units, epochs, *, L=2, start=None, time=None, fast_commit=False, when_full="outlier"):
    """Gives labels, and the bottom-up and top-down weights of the clusters in use. Fast learning is exact."""
    n, vigilance = len(rows[0]), Fraction(str(vigilance))
    start = Fraction(1, 1 + n) if start is None else Fraction(start)
    b, t, used = [[start] * n for _ in range(units)], [[1] * n for _ in range(units)], set()

    def resonance(s, j):
        return [int(si and ti > 0.5) for si, ti in zip(s, t[j], strict=True)]

    def match(s, j):
        return Fraction(sum(resonance(s, j)), sum(s))

    def search(s):
        y = [sum(bi * si for bi, si in zip(weights, s, strict=True)) for weights in b]
        return next((j for j in sorted(range(len(b)), key=lambda j: -y[j]) if match(s, j) >= vigilance), -1)

    for _ in range(epochs):
        labels = []
        for s in rows:
            j = search(s)
            if j < 0 and when_full == "add":
                j, b, t = len(b), [*b, [start] * n], [*t, [1] * n]
            elif j < 0 and when_full == "lower":
                vigilance = max(match(s, k) for k in range(len(b))) or vigilance
                j = search(s)
            labels.append(j)
            if j < 0:
                continue
            at_once = time is None or (fast_commit and j not in used)
            used.add(j)
            x = resonance(s, j)
            if at_once:
                b[j], t[j] = [Fraction(L * xi, L - 1 + sum(x)) for xi in x], x
                continue
            for i in range(n):
                k = sum(x) + (L - 1) * x[i]
                t[j][i] = x[i] + (t[j][i] - x[i]) * exp(-time)
                b[j][i] = L * x[i] / k + (b[j][i] - L * x[i] / k) * exp(-k * time)
    return labels, np.array(b[: len(used)], float), np.array(t[: len(used)], float)


def art2(rows, vigilance, units, epochs, *, theta, start, updates, a=10, b=10, c=0.1, d=0.9, alpha=0.6):
    t, bottom_up, used = np.zeros((units, len(rows[0]))), np.full((units, len(rows[0])), float(start)), set()

    def norm(z):
        return sqrt(z @ z)

    def unit(z):
        return z / norm(z) if z.any() else z

    def f(z):
        return np.where(z >= theta, z, 0)

    def f1_pass(s, v, expected):
        u = unit(v)
        p = u + d * expected
        return u, p, f(unit(s + a * u)) + b * f(unit(p))

    for _ in range(epochs):
        labels = []
        for s in rows:
            v = np.zeros(len(s))
            for _ in range(2):
                u, p, v = f1_pass(s, v, 0)
            y = [sum(weights * p) for weights in bottom_up]
            for j in sorted(range(units), key=lambda j: -y[j]):
                u, p, after = f1_pass(s, v, t[j])
                if norm(u + c * p) / (norm(u) + c * norm(p)) >= vigilance:
                    for _ in range(updates):
                        t[j] += alpha * d * (u - (1 - d) * t[j])
                        bottom_up[j] += alpha * d * (u - (1 - d) * bottom_up[j])
                        u, p, after = f1_pass(s, after, t[j])
                    labels.append(j)
                    used.add(j)
                    break
            else:
                labels.append(-1)
    return labels, bottom_up[: len(used)], t[: len(used)]
