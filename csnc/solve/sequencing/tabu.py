"""Runs the tabu search on a shop."""

import numpy as np

from csnc.base.arrays import Ints, owners_of, starts_of
from csnc.base.jit import load_for
from csnc.solve.runtime.block import Block
from csnc.solve.sequencing.kernel import COUNTERS, NEVER, Arcs, Graph, Search, improve
from csnc.solve.sequencing.shop import Shop

STEP_WORK = 33  # Rough nanoseconds for each node in a step.


def graph_of(shop: Shop) -> Graph:
    size, (earlier, later, lags) = len(shop.releases), shop.arcs
    counts = np.array([len(group) for group in shop.groups])
    nodes, lengths = np.concatenate(shop.groups).T.copy()

    def by_node(owners: Ints, *columns: Ints) -> list[Ints]:
        order = np.argsort(owners, kind="stable")
        return [starts_of(np.bincount(owners, minlength=size)), *(column[order] for column in columns)]

    before, after = Arcs(*by_node(later, earlier, lags)), Arcs(*by_node(earlier, later, lags))
    slots = by_node(nodes, np.arange(len(nodes)))
    return Graph(before, after, shop.releases, shop.sink, starts_of(counts), owners_of(counts), nodes, lengths, *slots)


def search_from(graph: Graph, times: Ints, seed: int) -> Search:
    """With each group in the order of these times."""
    size, order = len(graph.releases), np.lexsort([times[graph.nodes], graph.group_of])
    counters = np.array([(seed, 0, -NEVER, -NEVER, 0)], COUNTERS)
    tabu = np.zeros((len(order), np.diff(graph.groups).max()), np.int64)
    heads, tails, waiting, nodes = np.zeros((4, size + 1), np.int64)
    return Search(
        counters, order, order.copy(), order.copy(), heads[:-1], tails[:-1], tabu, waiting, nodes, order.copy()
    )


def random_times(graph: Graph, random: np.random.Generator) -> Ints:
    """Times that keep the arcs, if those have no cycle, and so give an order that has none."""
    times, later = random.random(len(graph.releases)), owners_of(np.diff(graph.before.starts))
    steps = 0.1 + random.random(len(later))
    for _ in range(len(times)):
        before = times.copy()
        np.maximum.at(times, later, before[graph.before.ends] + steps)
        if (times == before).all():
            break
    return np.argsort(np.argsort(times))


def work_of(shop: Shop) -> float:
    return STEP_WORK * (len(shop.releases) + len(shop.arcs[0]) / 4)


def shorten(shop: Shop, start: Ints | None, block: Block) -> Ints | None:
    """The earliest times in the best order that is found in the block's sweeps, each of which is one move."""
    graph, random = graph_of(shop), block.generator()
    search = search_from(graph, random_times(graph, random) if start is None else start, int(random.integers(2**63)))
    load_for(improve, graph, search, 0)
    for steps, _, _ in block.stretches(block.sweeps, work_of(shop), block.deadline):
        if not improve(graph, search, steps):
            break
    search.order[:] = search.best_order
    return search.heads if improve(graph, search, 0) else None
