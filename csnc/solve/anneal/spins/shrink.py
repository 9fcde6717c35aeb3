"""Two ways to a smaller graph of spins, each with a way back."""

import numpy as np

from csnc.base.arrays import Array, Bools, Ints
from csnc.solve.anneal import tuning
from csnc.solve.anneal.spins import shrink_kernel
from csnc.solve.anneal.spins.graph import LANE_BITS, Replicas, SpinGraph
from csnc.solve.anneal.spins.shrink_kernel import UNSEEN


class Elimination:
    """Takes out spins with up to three neighbours, round after round. The best state of `small` gives the best."""

    def __init__(self, graph: SpinGraph) -> None:
        self.rounds: list[tuple[SpinGraph, Ints, Ints]] = []
        while graph.size:
            labels, members = np.full(graph.size, UNSEEN, np.int32), np.empty(graph.size, np.int32)
            count = shrink_kernel.label_kept(graph, labels, members)
            if count > (1 - tuning.LEAST_ELIMINATED) * graph.size:
                break
            self.rounds.append((graph, labels, members[:count]))
            graph = _rebuilt(graph, labels, members[:count], np.ones(graph.size, np.int8), count)
        self.small = graph

    def lifted(self, bits: Array, random: np.random.Generator) -> Array:
        for graph, labels, kept in reversed(self.rounds):
            bits, small = np.frombuffer(bytearray(random.bytes(2 * graph.size)), np.uint16), bits
            bits[kept] = small
            shrink_kernel.restore_gone(graph, labels, bits)
        return bits


class Contraction:
    """Makes one spin of each cluster that keeps step in the best few replicas. The best is then all +1.

    Each of those replicas is a state of the smaller graph, and so is every way of piecing them together.
    """

    def __init__(self, graph: SpinGraph, replicas: Replicas, parents: int) -> None:
        lanes, self.graph = replicas.ranking[:parents], graph
        self.labels, self.members = np.full(graph.size, UNSEEN, np.int32), np.empty(graph.size, np.int32)
        self.best = replicas.states(lanes[:1])[0]
        mask = int(LANE_BITS[lanes].sum())
        self.size = shrink_kernel.label_agreeing(graph, replicas.bits, mask, self.labels, self.members)

    def small(self) -> SpinGraph:
        return _rebuilt(self.graph, self.labels, self.members, 2 * self.best.view(np.int8) - 1, self.size)

    def lifted(self, state: Bools) -> Bools:
        lifted: Bools = state[self.labels] == self.best
        return lifted


def _rebuilt(graph: SpinGraph, labels: Ints, members: Ints, signs: Array, size: int) -> SpinGraph:
    small = SpinGraph.with_room(size, len(graph.columns) + 1)
    shrink_kernel.rebuild(graph, labels, members, signs, small, np.zeros((size, 2)))
    return small.trimmed()
