"""Kernels that anneal a permutation. Each makes one round of proposals at a time, and sets its temperature by them."""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Floats
from csnc.base.jit import inlined, kernel, subroutine
from csnc.solve.anneal import tuning
from csnc.solve.anneal.simd import BYTES, load, spread, store
from csnc.solve.anneal.thermostat import DRAWS, Thermostat, adjusted
from csnc.solve.splitmix import next_bits

U, ONE = np.uint64, np.uint64(1)
COUNTERS = np.dtype([*((name, "f8") for name in ("temperature", "goodness", "best_goodness")), ("seed", "u8")])


class Run(NamedTuple):
    """`order` is each row's column, or each stop's city. Goodness is counted from that of the first state."""

    counters: Array
    order: Array
    best: Array
    exponentials: Floats  # So many `DRAWS`, in no order.
    thermostat: Thermostat
    goal: float


class Layout(NamedTuple):
    """A square table. `fields[i, k]` is what row i would earn in column k, with the others where they are."""

    flows: Floats
    distances: Floats
    fields: Floats
    change: Floats


class Tour(NamedTuple):
    """`nearest[city]` has 256 cities that may follow it, the better ones more often. `stops` is each city's stop."""

    legs: Floats
    nearest: Array
    is_symmetric: bool
    stops: Array


@kernel
def anneal_layout(layout: Layout, run: Run, rounds: int, begin: float, end: float) -> None:
    """Metropolis over every swap of two rows' columns, in turn."""
    counters, order, fields, size = run.counters[0], run.order, layout.fields, U(len(run.order))
    for number in range(rounds):
        temperature, proposals, downhill = counters.temperature, U(0), 0
        while proposals < tuning.ROUND:
            for a in range(ONE, size):
                counters.seed, draw = next_bits(counters.seed)
                for b in range(a):
                    k, m = order[a], order[b]
                    gain = fields[a, m] + fields[b, k] - fields[a, k] - fields[b, m]
                    for term in range(U(len(layout.flows))):
                        gain += layout.flows[term, a, b] * (layout.distances[term, k, m] + layout.distances[term, m, k])
                    if gain > -temperature * run.exponentials[(draw + b) % DRAWS]:
                        _swap(layout, order, a, b)
                        downhill += _record(run, gain)
                proposals += a
        if _ends_round(run, begin + (end - begin) * (number + 1) / rounds, proposals, downhill):
            break


@subroutine
def _swap(layout: Layout, order: Array, a: Any, b: Any) -> None:
    k, m, change, size = order[a], order[b], layout.change, U(len(order))
    for term in range(U(len(layout.flows))):
        for column in range(size):
            change[column] = layout.distances[term, column, m] - layout.distances[term, column, k]
        for row in range(size):
            flow = layout.flows[term, row, a] - layout.flows[term, row, b]
            if flow:
                _add_multiple(layout.fields, row, flow, change)
    order[a], order[b] = m, k


@inlined
def _add_multiple(fields: Floats, row: Any, factor: float, change: Floats) -> None:
    """Rows are padded to whole vectors."""
    width, many = U(len(change)), spread(factor, change)
    for column in range(U(0), width, U(BYTES // 8)):
        store(fields, row * width + column, load(fields, row * width + column) + many * load(change, column))


@kernel
def anneal_tour(tour: Tour, run: Run, rounds: int, begin: float, end: float) -> None:
    """Each proposal gives a city a new one to go to, and closes the tour by moving a stretch or by reversing one."""
    counters, order, legs, size = run.counters[0], run.order, tour.legs, len(run.order)
    for number in range(rounds):
        temperature, downhill = counters.temperature, 0
        for _ in range(tuning.ROUND):
            counters.seed, bits = next_bits(counters.seed)
            least = -temperature * run.exponentials[bits % DRAWS]
            first = np.int64((bits >> U(36)) * U(size) >> U(28))
            a, after_a = order[first - 1], order[first]
            b = tour.nearest[a, np.uint8(bits >> U(12))]
            second = np.int64(tour.stops[b])
            if second == first:
                continue
            gain = legs[a, b] - legs[a, after_a]
            if tour.is_symmetric and bits >> U(35) & ONE:
                after_b = order[_wrapped(second + 1, size)]
                gain += legs[after_a, after_b] - legs[b, after_b]
                if gain > least and after_b != a:
                    _reverse_shorter(tour, order, first, _wrapped(second + 1 - first, size))
                    downhill += _record(run, gain)
                continue
            before_b = order[second - 1]
            c = tour.nearest[before_b, np.uint8(bits >> U(20))]
            third = np.int64(tour.stops[c])
            gain += legs[before_b, c] - legs[before_b, b] + legs[order[third - 1], after_a] - legs[order[third - 1], c]
            if gain > least and 0 < _wrapped(third - second, size) < _wrapped(first - second, size):
                _exchange(tour, order, first, second, third)
                downhill += _record(run, gain)
        if _ends_round(run, begin + (end - begin) * (number + 1) / rounds, U(tuning.ROUND), downhill):
            break


@inlined
def _wrapped(stop: Any, size: int) -> Any:
    return stop + size if stop < 0 else stop - size if stop >= size else stop


@subroutine
def _exchange(tour: Tour, order: Array, first: Any, second: Any, third: Any) -> None:
    """Three stretches begin at these stops. Exchanging any two gives the same ring, so the longest stays."""
    size = len(order)
    a, b, c = _wrapped(second - first, size), _wrapped(third - second, size), _wrapped(first - third, size)
    if a >= max(b, c):
        first, a, b = second, b, c
    elif b >= c:
        first, a, b = third, c, a
    _reverse(tour, order, first, a + b)
    _reverse(tour, order, first, b)
    _reverse(tour, order, _wrapped(first + b, size), a)


@inlined
def _reverse_shorter(tour: Tour, order: Array, first: Any, count: Any) -> None:
    """With symmetric legs, reversing the rest of the ring comes to the same."""
    if 2 * count > len(order):
        first, count = _wrapped(first + count, len(order)), len(order) - count
    _reverse(tour, order, first, count)


@subroutine
def _reverse(tour: Tour, order: Array, first: Any, count: Any) -> None:
    for step in range(count // 2):
        here, there = _wrapped(first + step, len(order)), _wrapped(first + count - 1 - step, len(order))
        order[here], order[there] = order[there], order[here]
        tour.stops[order[here]], tour.stops[order[there]] = here, there


@inlined
def _record(run: Run, gain: float) -> bool:
    """After a move. Says whether it went downhill."""
    counters = run.counters[0]
    counters.goodness += gain
    if counters.goodness > counters.best_goodness + 1e-3 * run.thermostat.temperatures[0]:
        counters.best_goodness = counters.goodness
        for place in range(len(run.order)):
            run.best[place] = run.order[place]
    return bool(gain < -tuning.NEGLIGIBLE_LOSS * counters.temperature)


@inlined
def _ends_round(run: Run, position: float, proposals: Any, downhill: int) -> bool:
    """Says whether the goal has been reached."""
    counters = run.counters[0]
    counters.temperature = adjusted(run.thermostat, counters.temperature, position, proposals, downhill)
    return bool(counters.best_goodness >= run.goal)
