"""The kernel that anneals one state under rules. structure.py explains groups, options and conflicts.

A move gives new options to some groups: one (a shift), two (a swap of their values) or a run of them (a
reversal). Its worth is the goodness that it gains, less the price of the rules that it breaks. A rule that
stays broken grows dearer, and then slowly cheaper again, so no penalty has to be known beforehand.
"""

from math import exp
from typing import Any

import numpy as np

from csnc.base.arrays import Array
from csnc.base.jit import inlined, kernel
from csnc.solve.anneal.walk_state import Climate, Model, Walker

U = np.uint32
ONE = np.uint32(1)
BYTE = np.uint64(255)
STEP = 1024  # Proposals between adjustments of the temperature and the prices.
NOISE = 4096
ABSENT = -1
QUENCH = 0.9  # From here on the temperature falls to its lowest, whatever the activity.
CREEP = 0.05  # How far the price moves in a step: up while no state is valid, and else down.
SLIGHT = 0.05  # A loss under this many temperatures is a tie-break, and no sign of heat.


@inlined
def _random(seed: Any) -> tuple[Any, Any]:
    """SplitMix64, with one round of mixing fewer."""
    seed += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed ^ (seed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return seed, bits ^ (bits >> np.uint64(29))


@inlined
def _below(bits: Any, limit: Any) -> Any:
    """A number under `limit`, from the low 32 bits."""
    return U((np.uint64(U(bits)) * np.uint64(limit)) >> np.uint64(32))


@inlined
def _find(keys: Array, begin: Any, end: Any, key: Any) -> Any:
    """The place of `key` in a sorted stretch, or ABSENT."""
    size, place = np.int64(end) - np.int64(begin), np.uint64(begin)
    if size == 0 or key < keys[place] or key > keys[U(end - ONE)]:
        return ABSENT
    while size > 1:
        half = size >> 1
        place += np.uint64(half if keys[place + np.uint64(half)] <= key else 0)
        size -= half
    return np.int64(place) if keys[place] == key else ABSENT


@inlined
def _weight(model: Model, a: Any, b: Any) -> Any:
    if len(model.dense):
        return model.dense[a, b]
    entry = _find(model.weights.columns, model.weights.starts[a], model.weights.starts[a + ONE], b)
    return 0.0 if entry == ABSENT else model.weights.values[U(entry)]


@inlined
def _counterpart(model: Model, group: Any, option: Any) -> Any:
    """The group's option for the same value as `option`, or ABSENT."""
    begin, end = model.starts[group], model.starts[group + ONE]
    guess = U(begin + option - model.starts[model.groups[option]])
    if guess < end and model.labels[guess] == model.labels[option]:
        return np.int64(guess)
    return _find(model.labels, begin, end, model.labels[option])


@inlined
def _distance(rule: Any) -> Any:
    return max(rule.low - rule.total, rule.total - rule.high, 0)


@inlined
def _try(model: Model, walker: Walker, option: Any, sign: int) -> tuple[float, float]:
    """Adds an option to its rules' totals, or takes it away. Gives the goodness and the strain gained."""
    soft = hard = 0.0
    for entry in range(model.uses.starts[option], model.uses.starts[option + ONE]):
        number = model.uses.columns[entry]
        rule = walker.rules[number]
        before = _distance(rule)
        rule.total += sign * model.uses.values[entry]
        after = _distance(rule)
        change = np.float64(after - before)
        soft -= rule.weight * change * np.float64(after + before)
        hard += rule.hardness * change
    return soft, hard


@inlined
def _untry(model: Model, walker: Walker, option: Any, sign: int) -> None:
    for entry in range(model.uses.starts[option], model.uses.starts[option + ONE]):
        walker.rules[model.uses.columns[entry]].total -= sign * model.uses.values[entry]


@inlined
def _mark(walker: Walker, constraint: Any, broken: bool) -> None:
    gauges, place = walker.gauges[0], walker.place[constraint]
    if broken and place == ABSENT:
        walker.place[constraint], walker.broken[gauges.broken] = gauges.broken, constraint
        gauges.broken += 1
    elif not broken and place != ABSENT:
        gauges.broken -= 1
        last = walker.broken[gauges.broken]
        walker.broken[place], walker.place[last] = last, place
        walker.place[constraint] = ABSENT


@kernel
def _switch(model: Model, walker: Walker, option: Any, sign: int) -> None:
    """Turns an option on or off in everything but the rules' totals, which `_try` has changed already."""
    gauges, field = walker.gauges[0], walker.field
    walker.on[option] = sign > 0
    gauges.goodness += sign * field[option]
    begin, end = model.weights.starts[option], model.weights.starts[option + ONE]
    if len(model.dense) and 5 * (end - begin) > len(field):
        row = model.dense[option]
        for other in range(len(field)):
            field[other] += sign * row[other]
    else:
        for entry in range(begin, end):
            field[model.weights.columns[entry]] += sign * model.weights.values[entry]
    clashing = walker.clash[option] > 0.5
    for entry in range(model.conflicts.starts[option], model.conflicts.starts[option + ONE]):
        other = model.conflicts.columns[entry]
        walker.clash[other] += sign * walker.strain[entry]
        if clashing and walker.on[other]:
            _mark(walker, min(entry, model.conflicts.values[entry]), sign > 0)
    for entry in range(model.uses.starts[option], model.uses.starts[option + ONE]):
        rule = walker.rules[model.uses.columns[entry]]
        if rule.hardness:
            _mark(walker, U(len(model.conflicts.columns) + model.uses.columns[entry]), _distance(rule) > 0)


@inlined
def _commit(model: Model, walker: Walker, option: Any) -> None:
    group = model.groups[option]
    _switch(model, walker, walker.chosen[group], -1)
    _switch(model, walker, option, 1)
    walker.chosen[group] = option
    if not walker.is_changed[group]:
        gauges = walker.gauges[0]
        walker.is_changed[group], walker.changed[gauges.changed] = True, group
        gauges.changed += 1


@kernel
def _make(model: Model, walker: Walker, options: Array) -> float:
    """Chooses each option, whatever it is worth. Gives the strain gained."""
    strain = 0.0
    for option in options:
        old = walker.chosen[model.groups[option]]
        soft_old, hard_old = _try(model, walker, old, -1)
        soft_new, hard_new = _try(model, walker, option, 1)
        strain += hard_old + hard_new + walker.clash[option] - walker.clash[old]
        walker.gauges[0].goodness += soft_old + soft_new
        _commit(model, walker, option)
    return strain


@inlined
def _remember(walker: Walker) -> None:
    """Keeps the state if it breaks fewer constraints than any before, or as few and is better."""
    gauges = walker.gauges[0]
    if gauges.broken < gauges.fewest or (gauges.broken == gauges.fewest and gauges.goodness > gauges.best):
        gauges.fewest, gauges.best = gauges.broken, gauges.goodness
        for group in walker.changed[: gauges.changed]:
            walker.best[group], walker.is_changed[group] = walker.chosen[group], False
        gauges.changed = 0


@inlined
def _set_strain(model: Model, walker: Walker, constraint: Any, wanted: float) -> None:
    strain, before = np.float64(np.float32(wanted)), np.float64(walker.strain[constraint])
    if constraint < len(model.conflicts.columns):
        twin = model.conflicts.values[constraint]
        a, b = model.conflicts.columns[constraint], model.conflicts.columns[twin]
        walker.clash[a] += (strain - before) * walker.on[b]
        walker.clash[b] += (strain - before) * walker.on[a]
        walker.strain[twin] = strain
    else:
        walker.rules[U(constraint - len(model.conflicts.columns))].hardness *= strain / before
    walker.strain[constraint] = strain


@kernel
def _relax(model: Model, walker: Walker, decay: float) -> None:
    gauges, kept = walker.gauges[0], 0
    for constraint in walker.strained[: gauges.strained]:
        strain = walker.strain[constraint] * decay
        _set_strain(model, walker, constraint, max(strain, 1.0))
        walker.strained[kept] = constraint
        kept += walker.strain[constraint] > 1
    gauges.strained = kept


@inlined
def _other_option(model: Model, walker: Walker, group: Any, bits: Any) -> Any:
    option = U(model.starts[group] + _below(bits, model.starts[group + ONE] - model.starts[group] - ONE))
    return U(option + (option >= walker.chosen[group]))


@inlined
def _repair(model: Model, walker: Walker, constraint: Any, bits: Any) -> Any:
    """An option, not chosen now, that is likely to bring a broken constraint closer."""
    if constraint < len(model.conflicts.columns):
        end = model.conflicts.values[constraint] if bits >> np.uint64(63) else constraint
        group = model.groups[model.conflicts.columns[end]]
        return _other_option(model, walker, group, bits)
    number = U(constraint - len(model.conflicts.columns))
    too_low = walker.rules[number].total < walker.rules[number].low
    begin, end = model.members.starts[number], model.members.starts[number + ONE]
    entry = U(begin + _below(bits >> np.uint64(32), end - begin))
    for _ in range(min(end - begin, 256)):
        option = model.members.columns[entry]
        if walker.on[option] != ((model.members.values[entry] > 0) == too_low):
            break
        entry = U(entry + ONE) if entry + ONE < end else begin
    return _other_option(model, walker, model.groups[option], bits) if walker.on[option] else option


@inlined
def _swap(model: Model, walker: Walker, old: Any, bits: Any) -> tuple[Any, Any]:
    """Hands the place of `old` in one of its rules to another group, and takes that group's value."""
    begin, end = model.uses.starts[old], model.uses.starts[old + ONE]
    number = model.uses.columns[U(begin + _below(bits, end - begin))]
    begin, end = model.members.starts[number], model.members.starts[number + ONE]
    partner = model.members.columns[U(begin + _below(bits >> np.uint64(32), end - begin))]
    if walker.on[partner] or model.groups[partner] == model.groups[old]:
        return ABSENT, ABSENT
    return _counterpart(model, model.groups[old], walker.chosen[model.groups[partner]]), np.int64(partner)


@kernel
def _reverse(model: Model, walker: Walker, bits: Any, least: float) -> float:
    """Reverses the values along part of the sequence, if that is worth `least`. Gives the goodness gained.

    Where distances are symmetric only the two ends matter, so they alone decide whether it is worth a try.
    """
    size, chosen, sequence = len(model.sequence), walker.chosen, model.sequence
    first = np.int64(_below(bits, size))
    count = 2 + np.int64(_below(bits >> np.uint64(32), size // 2 if model.ring else size - 1))
    last = first + count - 1
    if last >= size and not model.ring:
        return 0.0
    estimate = 0.0
    for here, there, outside in ((first, last, first - 1), (last, first, last + 1)):
        old = chosen[sequence[here % size]]
        new = _counterpart(model, sequence[here % size], chosen[sequence[there % size]])
        if new == ABSENT:
            return 0.0
        estimate += model.biases[new] - model.biases[old]
        if model.ring or 0 <= outside < size:
            beside = chosen[sequence[outside % size]]
            estimate += _weight(model, beside, U(new)) - _weight(model, beside, old)
    if estimate < least:
        return 0.0
    for step in range(count):
        group = sequence[(first + step) % size]
        new = _counterpart(model, group, chosen[sequence[(last - step) % size]])
        if new == ABSENT:
            return 0.0
        walker.move[step], walker.undo[step] = new, chosen[group]
    gauges = walker.gauges[0]
    before = gauges.goodness
    strain = _make(model, walker, walker.move[:count])
    if gauges.goodness - before - gauges.price * strain < least:
        _make(model, walker, walker.undo[:count])
        return 0.0
    _remember(walker)
    return float(gauges.goodness - before)


@kernel
def begin(model: Model, walker: Walker) -> None:
    """Turns on the chosen options, in a walker that has none on."""
    gauges = walker.gauges[0]
    for option in walker.chosen:
        _untry(model, walker, option, -1)
    for option in walker.chosen:
        _switch(model, walker, option, 1)
    for number in range(len(walker.rules)):
        rule = walker.rules[number]
        gauges.goodness -= rule.weight * np.float64(_distance(rule)) ** 2
        _mark(walker, U(len(model.conflicts.columns) + number), rule.hardness > 0 and _distance(rule) > 0)
    gauges.fewest, gauges.best = gauges.broken, gauges.goodness


@inlined
def _scan(model: Model, walker: Walker, old: Any, option: Any, least: float) -> tuple[Any, int, int]:
    """From `option` on round its group, the first that is worth `least` apart from its rules, or else the last.

    Also gives how many were tried, and how many of those passed over were as free of conflict as `old`.
    """
    begin, end = model.starts[model.groups[old]], model.starts[model.groups[old] + ONE]
    price, field, clash = walker.gauges[0].price, walker.field, walker.clash
    wanted, tries, clear = least + field[old] - price * clash[old], 1, 0
    while tries < min(end - begin - ONE, 48) and field[option] - price * clash[option] < wanted:
        clear += abs(clash[option] - clash[old]) < 1e-9
        option = U(option + ONE) if option + ONE < end else begin
        if option == old:
            option = U(option + ONE) if option + ONE < end else begin
        tries += 1
    return option, tries, clear


@inlined
def _swap_terms(model: Model, walker: Walker, move: tuple[Any, Any, Any, Any]) -> tuple[float, float]:
    """What a second group's change adds to the gain and the strain, allowing for the first's."""
    old, new, other_old, other_new = move
    gain = walker.field[other_new] - walker.field[other_old]
    strain = walker.clash[other_new] - walker.clash[other_old]
    for a, b, sign in ((new, other_new, 1), (new, other_old, -1), (old, other_new, -1), (old, other_old, 1)):
        gain += sign * _weight(model, a, b)
        if len(model.conflicts.columns):
            entry = _find(model.conflicts.columns, model.conflicts.starts[a], model.conflicts.starts[a + ONE], b)
            strain += 0.0 if entry == ABSENT else sign * walker.strain[U(entry)]
    return gain, strain


@inlined
def _tighten(model: Model, walker: Walker, constraint: Any, tried: Any, bump: float) -> None:
    """Makes a constraint dearer after one of its repairs was refused."""
    gauges, strain = walker.gauges[0], walker.strain[constraint]
    if constraint < len(model.conflicts.columns):
        repairs = model.starts[model.groups[tried] + ONE] - model.starts[model.groups[tried]] - ONE
    else:
        number = U(constraint - len(model.conflicts.columns))
        repairs = model.members.starts[number + ONE] - model.members.starts[number]
    _set_strain(model, walker, constraint, min(strain * (1 + bump / min(repairs, 1000)), 1e6))
    if strain == 1 and walker.strain[constraint] > 1:
        walker.strained[gauges.strained] = constraint
        gauges.strained += 1


@inlined
def _step(model: Model, walker: Walker, focus: Any, bump: float) -> tuple[int, int, int, int, bool]:
    """Makes STEP proposals. Gives how many were rule-neutral, how many of those went downhill, how many
    shifts and swaps were made, and whether any state was valid."""
    gauges, chosen, field, clash = walker.gauges[0], walker.chosen, walker.field, walker.clash
    seed, cursor, temperature, price = gauges.seed, gauges.cursor, gauges.temperature, gauges.price
    swaps, was_valid = np.uint64(256 * gauges.swap_share), gauges.broken == 0
    neutral = downhill = shifted = swapped = 0
    for _ in range(STEP):
        seed, bits = _random(seed)
        least = -temperature * model.noise[bits >> np.uint64(52)]
        dice, second_dice = (bits >> np.uint64(32)) & BYTE, (bits >> np.uint64(40)) & BYTE
        constraint: Any = ABSENT
        partner: Any = ABSENT
        if dice < focus and gauges.broken:
            constraint = np.int64(walker.broken[_below(bits, gauges.broken)])
            seed, bits = _random(seed)
            new = _repair(model, walker, U(constraint), bits)
            old = chosen[model.groups[new]]
        elif len(model.sequence) and dice >= 128:
            seed, bits = _random(seed)
            downhill += _reverse(model, walker, bits, least) < -SLIGHT * temperature
            neutral += 1
            continue
        else:
            group = model.visits[U(cursor)]
            cursor = cursor + 1 if cursor + 1 < len(model.visits) else 0
            old, new = chosen[group], _other_option(model, walker, group, bits)
            if second_dice < swaps and model.uses.starts[old] < model.uses.starts[old + ONE]:
                seed, bits = _random(seed)
                taken, partner = _swap(model, walker, old, bits)
                if partner == ABSENT:
                    continue
                new = new if taken in (ABSENT, np.int64(old)) else U(taken)

        tries = 1
        if model.scans and partner == ABSENT and constraint < len(model.conflicts.columns):
            new, tries, clear = _scan(model, walker, old, new, least)
            neutral += clear
        gain, strain, soft = field[new] - field[old], clash[new] - clash[old], 0.0
        move = (old, new, old, old)
        if partner != ABSENT:
            move = (old, new, chosen[model.groups[U(partner)]], U(partner))
            more_gain, more_strain = _swap_terms(model, walker, move)
            gain, strain = gain + more_gain, strain + more_strain
        touched = 0 if not len(walker.rules) else 2 if partner == ABSENT else 4
        for i in range(touched):
            more_soft, more_strain = _try(model, walker, move[i], 2 * (i & 1) - 1)
            soft, strain = soft + more_soft, strain + more_strain

        neutral += abs(strain) < 1e-9
        if gain + soft - price * strain >= least:
            gauges.goodness += soft
            _commit(model, walker, new)
            if partner != ABSENT:
                _commit(model, walker, move[3])
            _remember(walker)
            was_valid |= gauges.broken == 0
            downhill += gain + soft < -SLIGHT * temperature and abs(strain) < 1e-9
            shifted += partner == ABSENT
            swapped += partner != ABSENT
            continue
        for i in range(touched):
            _untry(model, walker, move[i], 2 * (i & 1) - 1)
        if constraint != ABSENT and bump:
            _tighten(model, walker, U(constraint), new, bump * tries)
    gauges.seed, gauges.cursor = seed, cursor
    return neutral, downhill, shifted, swapped, was_valid


@inlined
def _between(ends: tuple[float, float], position: float) -> Any:
    return ends[0] * (ends[1] / ends[0]) ** position


@inlined
def _clip(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])


@kernel
def walk(model: Model, walker: Walker, climate: Climate, steps: int, start: float, stop: float) -> None:
    """Anneals over the part of the schedule from `start` to `stop`, or until the goal is reached."""
    gauges, stride = walker.gauges[0], (stop - start) / max(steps, 1)
    for step in range(steps):
        if gauges.fewest == 0 and gauges.best >= climate.goal:
            break
        position, temperature = start + stride * (step + 0.5), gauges.temperature
        least_price = _between(climate.stiffness, position) * temperature
        gauges.price = max(gauges.markup, least_price)
        neutral, downhill, shifted, swapped, was_valid = _step(
            model, walker, np.uint64(256 * climate.focus), climate.bump * gauges.stuck
        )
        gauges.steps, gauges.stuck = gauges.steps + 1, not was_valid
        if gauges.steps % 8 == 0:
            _relax(model, walker, climate.decay)
        share = gauges.swap_share
        if share:
            odds = (swapped + 0.01) / share / ((shifted + 0.01) / (1 - share))
            gauges.swap_share += 0.02 * (_clip(odds / (1 + odds), climate.swaps) - share)
        if position < QUENCH:
            wanted = neutral * _between(climate.activity, position / QUENCH)
            gauges.usual += 0.1 * (wanted - gauges.usual)
            temperature *= exp(climate.gain * max((wanted - downhill) / max(gauges.usual, wanted, 0.3), -3.0))
        else:
            temperature = _between((temperature, climate.temperatures[0]), min(1.0, stride / (1 - position)))
        gauges.temperature = _clip(temperature, climate.temperatures)
        gauges.markup = _clip(gauges.price * exp(-CREEP if was_valid else CREEP), climate.prices)


@inlined
def _exchange(model: Model, walker: Walker, number: int) -> bool:
    """Trades a rule's worst member that is on for its best that is off, if that gains and breaks nothing."""
    gauges, lowest, highest = walker.gauges[0], np.inf, -np.inf
    for entry in range(model.members.starts[number], model.members.starts[number + 1]):
        option = model.members.columns[entry]
        none, current = model.starts[model.groups[option]], walker.chosen[model.groups[option]]
        if model.labels[none] != ABSENT or none == option:
            continue
        if current == option and walker.field[option] < lowest:
            lowest, walker.move[0], walker.undo[1] = walker.field[option], none, option
        elif current == none and walker.field[option] > highest and walker.clash[option] < 0.5:
            highest, walker.move[1], walker.undo[0] = walker.field[option], option, none
    if highest <= lowest:
        return False
    before, broken = gauges.goodness, gauges.broken
    _make(model, walker, walker.move[:2])
    if gauges.goodness > before and gauges.broken <= broken:
        return True
    _make(model, walker, walker.undo[:2])
    return False


@kernel
def polish(model: Model, walker: Walker) -> None:
    """Returns to the best state, and makes every exchange and shift that gains goodness and breaks nothing more."""
    gauges = walker.gauges[0]
    _make(model, walker, walker.best)
    for number in range(len(walker.rules)):
        for _ in range(200):
            if not _exchange(model, walker, number):
                break
    for _ in range(20):
        before = gauges.goodness
        for new in range(len(model.groups)):
            walker.move[0], walker.undo[0] = new, walker.chosen[model.groups[new]]
            old = walker.undo[0]
            if old == new:
                continue
            soft_old, hard_old = _try(model, walker, old, -1)
            soft_new, hard_new = _try(model, walker, U(new), 1)
            _untry(model, walker, old, -1)
            _untry(model, walker, U(new), 1)
            gain = walker.field[new] - walker.field[old] + soft_old + soft_new
            size = abs(walker.field[new]) + abs(walker.field[old]) + abs(soft_old) + abs(soft_new)
            if gain > 1e-14 * size and hard_old + hard_new + walker.clash[new] - walker.clash[old] < 1e-6:
                broken = gauges.broken
                _make(model, walker, walker.move[:1])
                if gauges.broken > broken:
                    _make(model, walker, walker.undo[:1])
        if gauges.goodness <= before:
            break
