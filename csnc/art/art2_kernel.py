"""ART2's input field, search and learning. Single letters are the textbook's."""

from math import sqrt

from csnc.art.layer import OUTLIER, Presentation
from csnc.art.weights import GradedRule, GradedWeights
from csnc.base.arrays import Floats, Ints
from csnc.base.jit import inlined, kernel

STILL = 1e-12  # An update that moves no weight further than this is the last.


@inlined
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total


@inlined
def _scale(squares: float, e: float) -> float:
    """What a vector is multiplied by to normalise it."""
    return 1 / (e + sqrt(squares)) if squares > 0 else 0.0


@inlined
def _pass(s: Floats, t: Floats, d: float, u: Floats, v: Floats, theta: float, rule: GradedRule) -> None:
    """Updates the input field once. `d` is 0 while there is no winner."""
    to_u, w_squares, p_squares = _scale(_dot(v, v), rule.e), 0.0, 0.0
    for i in range(len(s)):
        u[i] = v[i] * to_u
        w_squares += (s[i] + rule.a * u[i]) ** 2
        p_squares += (u[i] + d * t[i]) ** 2
    to_x, to_q = _scale(w_squares, rule.e), _scale(p_squares, rule.e)
    for i in range(len(s)):
        x, q = (s[i] + rule.a * u[i]) * to_x, (u[i] + d * t[i]) * to_q
        v[i] = (x if x >= theta else 0.0) + (rule.b * q if q >= theta else 0.0)


@inlined
def _settle(s: Floats, field: Floats, rule: GradedRule) -> float:
    """Fills `field` with p, v and the next u. Gives the threshold, eased if it would wipe out the whole row."""
    p, v, u = field[0], field[1], field[2]
    largest = 0.0
    for i in range(len(s)):
        largest, v[i] = max(largest, s[i]), 0.0
    theta = min(rule.theta, largest * _scale(_dot(s, s), rule.e) * (1 - 1e-9))
    for _ in range(2):
        _pass(s, s, 0.0, p, v, theta, rule)
    to_u = _scale(_dot(v, v), rule.e)
    for i in range(len(s)):
        u[i] = v[i] * to_u
    return theta


@inlined
def _match(u: Floats, t: Floats, rule: GradedRule) -> float:
    """The length of r. Rows of all zeros match their own cluster, which has no weights, and nothing else."""
    u_squares, t_squares = _dot(u, u), _dot(t, t)
    if u_squares == 0 or t_squares == 0:
        return 1.0 if u_squares == t_squares else 0.0
    r_squares, p_squares = 0.0, 0.0
    for i in range(len(u)):
        p = u[i] + rule.d * t[i]
        r_squares += (u[i] + rule.c * p) ** 2
        p_squares += p * p
    return sqrt(r_squares) / (rule.e + sqrt(u_squares) + rule.c * sqrt(p_squares))


@inlined
def _uncommitted_input(p: Floats, rule: GradedRule) -> float:
    total = 0.0
    for i in range(len(p)):
        total += rule.start * p[i]
    return total


@inlined
def _learn(s: Floats, t: Floats, bottom_up: Floats, field: Floats, theta: float, rule: GradedRule) -> None:
    v, u = field[1], field[2]
    if _dot(u, u) == 0:
        bottom_up[:] = 0.0
        return
    step, decay = rule.rate * rule.d, 1 - rule.d
    for _ in range(rule.updates):
        _pass(s, t, rule.d, u, v, theta, rule)
        moved = 0.0
        for i in range(len(s)):
            down, up = step * (u[i] - decay * t[i]), step * (u[i] - decay * bottom_up[i])
            t[i] += down
            bottom_up[i] += up
            moved = max(moved, abs(down), abs(up))
        if moved <= STILL:
            break


@kernel
def present(
    rows: Floats,
    order: Ints,
    labels: Ints,
    weights: GradedWeights,
    used: int,
    rule: GradedRule,
    presentation: Presentation,
    field: Floats,
) -> tuple[int, int]:
    """Gives how many rows were labelled, and how many clusters are then in use."""
    p, u = field[0], field[2]
    # Rounding must not fail a perfect match at vigilance 1.
    least = max(presentation.vigilance - rule.e - STILL, STILL)
    for done, index in enumerate(order):
        theta = _settle(rows[index], field, rule)
        winner, most = OUTLIER, -1.0
        for cluster in range(used):
            signal = _dot(weights.bottom_up[cluster], p)
            if signal > most and _match(u, weights.top_down[cluster], rule) >= least:
                winner, most = cluster, signal
        if used < presentation.units and _uncommitted_input(p, rule) > most:
            winner = used
        if winner == len(weights.top_down) or (winner == OUTLIER and presentation.pause):
            return done, used
        labels[index] = winner
        if presentation.learn and winner != OUTLIER:
            if winner == used:
                weights.bottom_up[winner, :], used = rule.start, used + 1
            _learn(rows[index], weights.top_down[winner], weights.bottom_up[winner], field, theta, rule)
    return len(order), used


@kernel
def survey(
    row: Floats, weights: GradedWeights, used: int, rule: GradedRule, field: Floats, inputs: Floats, matches: Floats
) -> None:
    _settle(row, field, rule)
    for cluster in range(used):
        inputs[cluster] = _dot(weights.bottom_up[cluster], field[0])
        matches[cluster] = _match(field[2], weights.top_down[cluster], rule)
    inputs[used], matches[used] = _uncommitted_input(field[0], rule), 1.0
