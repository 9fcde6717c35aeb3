"""Unit propagation over hard rules."""

from csnc.base.arrays import Array, Ints
from csnc.base.jit import kernel

FREE = -1


@kernel
def propagate(
    rules: tuple[Ints, Ints, Ints], uses: tuple[Ints, Ints, Ints], room: Ints, values: Array, queue: Ints
) -> bool:
    """Fixes every value that is forced, and says whether the rules can still hold.

    `rules` is (starts, literals, factors), each rule's largest factor first. `uses` is (starts, entries, rule
    of each entry) by unit. `room[r]` is how much of rule r may yet be true, and how much may yet be false.
    """
    starts, literals, factors = rules
    use_starts, use_entries, owners = uses
    head = tail = 0
    rule = 0
    use = last_use = 0
    while True:
        if rule < len(room):
            current = rule
            rule += 1
        elif use < last_use:
            entry = use_entries[use]
            use += 1
            current = owners[entry]
            room[current, int(values[literals[entry] >> 1] == literals[entry] & 1)] -= factors[entry]
        elif head < tail:
            use, last_use = use_starts[queue[head]], use_starts[queue[head] + 1]
            head += 1
            continue
        else:
            return True
        least = min(room[current, 0], room[current, 1])
        if least < 0:
            return False
        # Entries before the cursor are fixed already, so each rule is walked once in all.
        while starts[current] + room[current, 2] < starts[current + 1]:
            entry = starts[current] + room[current, 2]
            if factors[entry] <= least:
                break
            room[current, 2] += 1
            unit = literals[entry] >> 1
            if values[unit] == FREE:
                values[unit] = (literals[entry] & 1) ^ (factors[entry] <= room[current, 0])
                queue[tail] = unit
                tail += 1
