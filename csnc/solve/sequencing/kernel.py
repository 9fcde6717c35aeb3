"""Tabu search on a disjunctive graph. Only a change at the end of a block on a critical path can shorten that path,
so each move takes a task to or from such an end, and is judged by Balas and Vazacopoulos's estimate.

A node is a time. A slot is a node's place in one group of tasks that may not overlap.
"""

from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Ints
from csnc.base.jit import inlined, kernel, subroutine
from csnc.solve.splitmix import next_bits

NONE, NEVER = -1, -(2**60)
COUNTERS = np.dtype([("seed", "u8"), ("step", "i8"), ("best", "i8"), ("lately", "i8"), ("improved", "i8")])
LEAST_TENURE, TENURE_SPREAD = 4, 6  # Steps for which two tasks may not go back to their old order.
STALL = 15_000  # Steps without a gain, after which the search goes back to its best order.
KICKS = 6  # Random moves that it then makes, so as not to take the same way again.


class Arcs(NamedTuple):
    """For each node, the nodes at the other ends of its arcs, and the least time between them."""

    starts: Ints
    ends: Ints
    lags: Ints


class Graph(NamedTuple):
    """Group g has the slots from `groups[g]`, and node v has `slots` from `slot_starts[v]`."""

    before: Arcs
    after: Arcs
    releases: Ints
    sink: int
    groups: Ints
    group_of: Ints
    nodes: Ints
    lengths: Ints
    slot_starts: Ints
    slots: Ints


class Search(NamedTuple):
    """`order` has each group's slots in turn. `heads` are earliest times, and `tails` longest paths to the sink.

    Slot a may not be put before the b-th of its group until step `tabu[a, b]`. The last three are for working in.
    """

    counters: Array
    order: Ints
    places: Ints
    best_order: Ints
    heads: Ints
    tails: Ints
    tabu: Ints
    waiting: Ints
    sorted: Ints
    trial: Ints


@kernel
def improve(graph: Graph, search: Search, steps: int) -> bool:
    """Says whether there is any point in going on."""
    counters = search.counters[0]
    if not schedule(graph, search):
        return False
    for _ in range(steps):
        span = search.heads[graph.sink]
        if span < counters.lately:
            counters.lately, counters.improved = span, counters.step
        if span <= counters.best:
            counters.best = span
            _copy(search.order, search.best_order)
        counters.step += 1
        if counters.step > counters.improved + STALL:
            _copy(search.best_order, search.order)
            schedule(graph, search)
            counters.lately, counters.improved = -NEVER, counters.step
            for _ in range(KICKS):
                _step(graph, search, True)
        elif not _step(graph, search, False):
            return False
    return True


@subroutine
def schedule(graph: Graph, search: Search) -> bool:
    """Sets the heads and the tails, unless the order has a cycle."""
    heads, tails, waiting, nodes, count = search.heads, search.tails, search.waiting, search.sorted, 0
    for node in range(len(heads)):
        heads[node], waiting[node] = graph.releases[node], graph.before.starts[node + 1] - graph.before.starts[node]
    for place in range(len(search.order)):
        slot = search.order[place]
        search.places[slot] = place
        waiting[graph.nodes[slot]] += place > graph.groups[graph.group_of[slot]]
    for node in range(len(heads)):
        nodes[count] = node
        count += waiting[node] == 0
    for done in range(len(heads)):
        if done == count:
            return False
        node = nodes[done]
        for arc in range(graph.after.starts[node], graph.after.starts[node + 1]):
            count = _reach(search, graph.after.ends[arc], heads[node] + graph.after.lags[arc], count)
        for entry in range(graph.slot_starts[node], graph.slot_starts[node + 1]):
            slot = graph.slots[entry]
            later = _beside(graph, search, slot, 1)
            if later != NONE:
                count = _reach(search, graph.nodes[later], heads[node] + graph.lengths[slot], count)
    for done in range(len(heads) - 1, -1, -1):
        tails[nodes[done]] = _tail_without(graph, search, nodes[done], NONE)
    return True


@inlined
def _reach(search: Search, node: int, time: int, count: int) -> Any:
    search.heads[node] = max(search.heads[node], time)
    search.waiting[node] -= 1
    search.sorted[count] = node
    return count + (search.waiting[node] == 0)


@inlined
def _beside(graph: Graph, search: Search, slot: int, side: int) -> Any:
    place, group = search.places[slot] + side, graph.group_of[slot]
    return search.order[place] if graph.groups[group] <= place < graph.groups[group + 1] else NONE


@inlined
def _head_without(graph: Graph, search: Search, node: int, left_out: int) -> Any:
    head = graph.releases[node]
    for arc in range(graph.before.starts[node], graph.before.starts[node + 1]):
        head = max(head, search.heads[graph.before.ends[arc]] + graph.before.lags[arc])
    for entry in range(graph.slot_starts[node], graph.slot_starts[node + 1]):
        earlier = _beside(graph, search, graph.slots[entry], -1)
        if graph.slots[entry] != left_out and earlier != NONE:
            head = max(head, search.heads[graph.nodes[earlier]] + graph.lengths[earlier])
    return head


@inlined
def _tail_without(graph: Graph, search: Search, node: int, left_out: int) -> Any:
    tail = 0 if node == graph.sink else NEVER
    for arc in range(graph.after.starts[node], graph.after.starts[node + 1]):
        tail = max(tail, search.tails[graph.after.ends[arc]] + graph.after.lags[arc])
    for entry in range(graph.slot_starts[node], graph.slot_starts[node + 1]):
        slot = graph.slots[entry]
        later = _beside(graph, search, slot, 1)
        if slot != left_out and later != NONE:
            tail = max(tail, search.tails[graph.nodes[later]] + graph.lengths[slot])
    return tail


@subroutine
def _step(graph: Graph, search: Search, is_random: bool) -> bool:
    """Follows one critical path back from the sink, and makes the best move that is not tabu. Says if there is any."""
    counters, node, first, last = search.counters[0], graph.sink, NONE, NONE
    least, chosen_from, chosen_to = -NEVER, NONE, NONE
    while node != NONE:
        node, slot = _critical_before(graph, search, node)
        if first != NONE and (slot == NONE or search.places[slot] != first - 1):
            for inner in range(first, last + 1):
                for source, target in ((inner, last), (inner, first), (first, inner), (last, inner)):
                    if source == target or not _is_safe(graph, search, source, target):
                        continue
                    value = 0 if is_random else estimate(graph, search, source, target)
                    if not is_random and value >= counters.lately and _is_tabu(graph, search, source, target):
                        value = -NEVER // 512
                    value = 256 * value + (_draw(search) & 255)  # Ties are broken at random.
                    if value < least:
                        least, chosen_from, chosen_to = value, source, target
            first = NONE
        if slot != NONE:
            first, last = search.places[slot], last if first != NONE else search.places[slot] + 1
    if chosen_from == NONE:
        return False
    _move(graph, search, chosen_from, chosen_to)
    if not schedule(graph, search):
        _move(graph, search, chosen_to, chosen_from)
        schedule(graph, search)
    return True


@inlined
def _critical_before(graph: Graph, search: Search, node: int) -> tuple[Any, Any]:
    """One of the nodes that hold this one up, and its slot if it does so by being in the same group."""
    found, found_slot, ties, head = NONE, NONE, 0, search.heads[node]
    for arc in range(graph.before.starts[node], graph.before.starts[node + 1]):
        if search.heads[graph.before.ends[arc]] + graph.before.lags[arc] == head:
            ties += 1
            if ties == 1 or _draw(search) % ties == 0:
                found = graph.before.ends[arc]
    for entry in range(graph.slot_starts[node], graph.slot_starts[node + 1]):
        earlier = _beside(graph, search, graph.slots[entry], -1)
        if earlier != NONE and search.heads[graph.nodes[earlier]] + graph.lengths[earlier] == head:
            ties += 1
            if ties == 1 or _draw(search) % ties == 0:
                found, found_slot = graph.nodes[earlier], earlier
    return found, found_slot


@inlined
def _is_safe(graph: Graph, search: Search, source: int, target: int) -> Any:
    """Whether no other path can join the two ends of the move, which would then close a cycle."""
    slot, other = search.order[source], search.order[target]
    node, far = graph.nodes[slot], graph.nodes[other]
    if source < target:
        return (
            target == source + 1 or _tail_without(graph, search, node, slot) - graph.lengths[slot] <= search.tails[far]
        )
    return target == source - 1 or _head_without(graph, search, node, slot) <= search.heads[far] + graph.lengths[other]


@inlined
def _moved(search: Search, source: int, target: int, place: int) -> Any:
    """The slot that the move puts at a place between its ends."""
    return search.order[source if place == target else place + (1 if source < target else -1)]


@subroutine
def estimate(graph: Graph, search: Search, source: int, target: int) -> Any:
    """The longest path through the tasks that the move shifts, if all other heads and tails stayed as they are."""
    low, high = min(source, target), max(source, target)
    earlier, later = _beside(graph, search, search.order[low], -1), _beside(graph, search, search.order[high], 1)
    free = NEVER if earlier == NONE else search.heads[graph.nodes[earlier]] + graph.lengths[earlier]
    for place in range(low, high + 1):
        slot = _moved(search, source, target, place)
        search.trial[place] = max(free, _head_without(graph, search, graph.nodes[slot], slot))
        free = search.trial[place] + graph.lengths[slot]
    tail, longest = NEVER if later == NONE else search.tails[graph.nodes[later]], NEVER // 512
    for place in range(high, low - 1, -1):
        slot = _moved(search, source, target, place)
        tail = max(tail + graph.lengths[slot], _tail_without(graph, search, graph.nodes[slot], slot))
        longest = max(longest, search.trial[place] + tail)
    return longest


@inlined
def _is_tabu(graph: Graph, search: Search, source: int, target: int) -> bool:
    slot, is_tabu = search.order[source], False
    base = graph.groups[graph.group_of[slot]]
    for place in range(min(source + 1, target), max(source, target + 1)):
        first, second = (search.order[place], slot) if source < target else (slot, search.order[place])
        is_tabu |= search.tabu[first, second - base] > search.counters[0].step
    return is_tabu


@inlined
def _move(graph: Graph, search: Search, source: int, target: int) -> None:
    slot, side = search.order[source], 1 if source < target else -1
    base, until = (
        graph.groups[graph.group_of[slot]],
        search.counters[0].step + LEAST_TENURE + _draw(search) % TENURE_SPREAD,
    )
    for place in range(source, target, side):
        other = search.order[place] = search.order[place + side]
        first, second = (slot, other) if source < target else (other, slot)
        search.tabu[first, second - base] = until
    search.order[target] = slot


@inlined
def _copy(source: Ints, target: Ints) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@inlined
def _draw(search: Search) -> Any:
    counters = search.counters[0]
    counters.seed, bits = next_bits(counters.seed)
    return np.int64(bits >> np.uint64(33))
