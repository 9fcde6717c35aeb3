"""Sweeps of one chain. A move flips some units, and they are flipped back if it is not accepted."""

from math import inf, log
from typing import NamedTuple

import numpy as np

from csnc.analysis.sampling.engine import TIE, Record
from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.jit import inlined, kernel, subroutine
from csnc.solve.splitmix import next_bits

OPERATIONS = ("integer", "sum", "test", "parity", "max", "product")
TEST, PARITY, MAX, PRODUCT = map(OPERATIONS.index, ("test", "parity", "max", "product"))


class Rows(NamedTuple):
    starts: Ints
    entries: Ints
    amounts: Array


class Links(NamedTuple):
    """`weights`, `rules` and `readers` have a row for each variable, and `inputs` one for each that is computed."""

    weights: Rows
    biases: Floats
    rules: Rows
    low: Ints
    high: Ints
    costs: Floats
    readers: Rows
    inputs: Rows
    operations: Ints
    temperature: float


class Proposals(NamedTuple):
    flips: Ints
    swaps: Rows
    pieces: Rows
    patterns: Rows


class Chain(NamedTuple):
    """`totals` are the rules', and `sums` the computed variables'. The last four are room to work in."""

    values: Ints
    totals: Ints
    sums: Ints
    seed: Array
    queue: Ints
    is_queued: Bools
    move: Ints
    members: Ints


@inlined
def _uniform(chain: Chain) -> float:
    chain.seed[0], bits = next_bits(chain.seed[0])
    return float(np.int64(bits >> np.uint64(11)) * 2.0**-53)


@inlined
def _value(chain: Chain, literal: int) -> int:
    return int(chain.values[literal >> 1] ^ (literal & 1))


@inlined
def _computed(links: Links, chain: Chain, row: int) -> int:
    operation, total = links.operations[row], int(chain.sums[row])
    first, literals = links.inputs.starts[row], links.inputs.entries
    if operation == TEST:
        return int(total >= 0)
    if operation == PARITY:
        return total & 1
    if operation == PRODUCT:
        return _value(chain, literals[first]) * _value(chain, literals[first + 1])
    if operation == MAX:
        total = _value(chain, literals[first])
        for entry in range(first + 1, links.inputs.starts[row + 1]):
            total = max(total, _value(chain, literals[entry]))
    return total


@inlined
def _assign(links: Links, chain: Chain, variable: int, value: int, scores: bool) -> tuple[float, int]:
    """The gain in goodness, and the rise in the number of broken rules. Both are 0 unless it `scores`."""
    change, gain, broken = value - chain.values[variable], 0.0, 0
    chain.values[variable] = value
    weights, rules = links.weights, links.rules
    if scores:
        for entry in range(weights.starts[variable], weights.starts[variable + 1]):
            gain += weights.amounts[entry] * chain.values[weights.entries[entry]]
        gain = change * (gain + links.biases[variable])
    for entry in range(rules.starts[variable], rules.starts[variable + 1]):
        rule = rules.entries[entry]
        old = chain.totals[rule]
        new = chain.totals[rule] = old + change * rules.amounts[entry]
        if scores:
            before = max(links.low[rule] - old, old - links.high[rule], 0)
            after = max(links.low[rule] - new, new - links.high[rule], 0)
            if links.costs[rule] == inf:
                broken += int(after > 0) - int(before > 0)
            else:
                gain -= links.costs[rule] * float(after - before) * float(after + before)
    return gain, broken


@inlined
def _flip(links: Links, chain: Chain, count: int, scores: bool) -> tuple[float, int]:
    """Flips the move's units, and computes again whatever reads a variable that changes, until none does."""
    size, readers, gain, broken = len(chain.values), links.readers, 0.0, 0
    units, head, tail = size - len(chain.sums), 0, count
    for place in range(count):
        chain.queue[place] = chain.move[place]
    while head < tail:
        variable, head = chain.queue[head if head < size else head % size], head + 1
        chain.is_queued[variable] = False
        old = chain.values[variable]
        new = 1 - old if variable < units else _computed(links, chain, variable - units)
        if new != old:
            gained, broke = _assign(links, chain, variable, new, scores)
            gain, broken = gain + gained, broken + broke
            for entry in range(readers.starts[variable], readers.starts[variable + 1]):
                row = readers.entries[entry]
                chain.sums[row] += (new - old) * readers.amounts[entry]
                if not chain.is_queued[units + row]:
                    chain.is_queued[units + row] = True
                    chain.queue[tail if tail < size else tail % size], tail = units + row, tail + 1
    return gain, broken


@subroutine
def _attempt(links: Links, chain: Chain, count: int) -> bool:
    gain, broken = _flip(links, chain, count, True)
    if broken == 0:
        plain = log(1 - _uniform(chain))
        if gain / links.temperature >= max(plain, 2 * (plain - log(TIE))):
            return True
    _flip(links, chain, count, False)
    return False


@inlined
def _swap(links: Links, chain: Chain, swaps: Rows, row: int) -> None:
    """A swap keeps the number that are true, so it is as likely to be picked as the swap back."""
    literals = swaps.entries[swaps.starts[row] : swaps.starts[row + 1]]
    members, true, false = chain.members, 0, len(literals)
    for literal in literals:
        if _value(chain, literal):
            members[true], true = literal >> 1, true + 1
        else:
            false -= 1
            members[false] = literal >> 1
    if 0 < true < len(literals):
        for _ in range(len(literals) - 1):
            on, off = int(_uniform(chain) * true), true + int(_uniform(chain) * (len(literals) - true))
            chain.move[0], chain.move[1] = members[on], members[off]
            if _attempt(links, chain, 2):
                members[on], members[off] = members[off], members[on]


@inlined
def _jump(links: Links, chain: Chain, pieces: Rows, listed: Rows, row: int) -> None:
    literals = pieces.entries[pieces.starts[row] : pieces.starts[row + 1]]
    patterns = listed.entries[listed.starts[row] : listed.starts[row + 1]]
    for _ in range(len(literals)):
        pattern, count = patterns[int(_uniform(chain) * len(patterns))], 0
        for place, literal in enumerate(literals):
            if _value(chain, literal) != pattern >> place & 1:
                chain.move[count], count = literal >> 1, count + 1
        _attempt(links, chain, count)


@kernel
def sweep(links: Links, proposals: Proposals, chain: Chain, lane: int, begin: int, end: int, record: Record) -> None:
    for number in range(begin, end):
        for unit in proposals.flips:
            chain.move[0] = unit
            _attempt(links, chain, 1)
        for row in range(len(proposals.swaps.starts) - 1):
            _swap(links, chain, proposals.swaps, row)
        for row in range(len(proposals.pieces.starts) - 1):
            _jump(links, chain, proposals.pieces, proposals.patterns, row)
        if (number + 1) % record.spacing == 0:
            sample = number // record.spacing - record.skipped
            for unit in range(len(record.counts)):
                record.counts[unit, lane] += chain.values[unit]
                if sample >= 0:
                    record.states[sample, record.first + lane, unit] = chain.values[unit]
