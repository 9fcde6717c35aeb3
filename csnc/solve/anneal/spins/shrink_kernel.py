"""Kernels that make a smaller graph of spins from a larger one. shrink.py says how."""

from typing import Any

import numpy as np

from csnc.base.arrays import Array, Ints
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.spins.graph import EVERY, RESIDUE, SpinGraph

GONE, UNSEEN, KEPT = -1, -2, -3  # Labels that are not a spin of the smaller graph.
MOST_NEIGHBOURS = 3  # What a spin with more leaves behind is not a sum over pairs.


@kernel
def label_agreeing(graph: SpinGraph, bits: Array, parents: int, labels: Ints, members: Ints) -> int:
    """Labels the connected clusters whose spins keep step in all the `parents`, and lists their members in turn."""
    head = tail = count = 0
    for seed in range(len(labels)):
        if labels[seed] != UNSEEN:
            continue
        labels[seed], members[tail], tail = count, seed, tail + 1
        while head < tail:
            spin, head = members[head], head + 1
            for entry in range(graph.starts[spin], graph.starts[spin + 1]):
                other = graph.columns[entry]
                differences = (bits[spin] ^ bits[other]) & parents
                if ((differences == 0) | (differences == parents)) & (labels[other] == UNSEEN):
                    labels[other], members[tail], tail = count, other, tail + 1
        count += 1
    return count


@kernel
def label_kept(graph: SpinGraph, labels: Ints, members: Ints) -> int:
    """Marks as gone some spins with few neighbours, no two of them neighbours, and numbers the rest."""
    count = 0
    for spin in range(len(labels)):
        begin, end = graph.starts[spin], graph.starts[spin + 1]
        can_go = labels[spin] == UNSEEN and end - begin <= MOST_NEIGHBOURS
        if can_go:  # Rounding may have left a coupling in only one of its two rows.
            for entry in range(begin, end):
                can_go &= labels[graph.columns[entry]] != GONE
        if can_go:
            labels[spin] = GONE
            for entry in range(begin, end):
                if labels[graph.columns[entry]] == UNSEEN:
                    labels[graph.columns[entry]] = KEPT
        else:
            labels[spin], members[count], count = count, spin, count + 1
    return count


@kernel
def rebuild(graph: SpinGraph, labels: Ints, members: Ints, signs: Array, small: SpinGraph, scratch: Array) -> None:
    """Writes the couplings between labels. `scratch` starts at zero."""
    end = first = 0
    for position in range(len(members)):
        spin = members[position]
        for entry in range(graph.starts[spin], graph.starts[spin + 1]):
            other, coupling = graph.columns[entry], graph.couplings[entry]
            if labels[other] == GONE:
                for far in range(graph.starts[other], graph.starts[other + 1]):
                    induced = _induced(graph, other, spin, far)
                    end = _add(small, scratch, end, labels[graph.columns[far]], induced)
            elif labels[other] != labels[spin]:
                end = _add(small, scratch, end, labels[other], coupling * (signs[spin] * signs[other]))
        if position + 1 == len(members) or labels[members[position + 1]] != labels[spin]:
            end = first = small.starts[labels[spin] + 1] = _close_row(small, scratch, first, end)


@inlined
def _induced(graph: SpinGraph, gone: Any, spin: Any, far: Any) -> float:
    """The coupling that a spin which is gone leaves between two of its neighbours: the star-triangle relation."""
    near = third = 0.0
    for entry in range(graph.starts[gone], graph.starts[gone + 1]):
        if entry != far:
            is_near, coupling = graph.columns[entry] == spin, graph.couplings[entry]
            near, third = coupling if is_near else near, third if is_near else abs(coupling)
    coupling = graph.couplings[far]
    return float(np.sign(near) * np.sign(coupling) * _share(abs(near), abs(coupling), third))


@inlined
def _share(a: float, b: float, third: float) -> float:
    """It is (max(a + b, third) - max(|a - b|, third)) / 2, in a form in which a small coupling keeps its digits."""
    least, most = min(a, b), max(a, b)
    return min(least, max(most - third + least, 0.0) / 2)


@inlined
def _add(small: SpinGraph, scratch: Array, end: int, label: Any, coupling: float) -> int:
    if not coupling:
        return end
    small.columns[end] = label
    end += int(scratch[label, 1] == 0)
    scratch[label, 0] += coupling
    scratch[label, 1] += abs(coupling)
    return end


@inlined
def _close_row(small: SpinGraph, scratch: Array, first: int, end: int) -> int:
    kept = first
    for entry in range(first, end):
        label = small.columns[entry]
        small.columns[kept], small.couplings[kept] = label, scratch[label, 0]
        kept += abs(scratch[label, 0]) > RESIDUE * scratch[label, 1]
        scratch[label, 0] = scratch[label, 1] = 0
    return kept


@kernel
def restore_gone(graph: SpinGraph, labels: Ints, bits: Array) -> None:
    """Gives each spin that is gone the sign of its input. At a tie it keeps the bit that it has."""
    for spin in range(len(labels)):
        if labels[spin] != GONE:
            continue
        begin, count, own = graph.starts[spin], np.int64(graph.starts[spin + 1] - graph.starts[spin]), 0
        for case in range(1 << count):
            lanes, net = np.int64(EVERY), 0.0
            for place in range(count):
                is_up = case >> place & 1
                lanes &= bits[graph.columns[begin + place]] ^ is_up - 1
                net += graph.couplings[begin + place] * (2 * is_up - 1)
            own |= int(lanes & (np.int64(bits[spin]) if net == 0 else -np.int64(net > 0)))
        bits[spin] = own
