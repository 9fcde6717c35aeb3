"""Annealing for a flat form with a circuit: builds what the kernel needs, and turns its settings into states."""

import numpy as np

from csnc.base.arrays import Array, Bools, Ints, owners_of, reduce_rows
from csnc.base.jit import is_loaded, load_for
from csnc.lower.bounds import ideal_bound
from csnc.lower.equivalences import with_equivalences
from csnc.lower.flat import Flat
from csnc.model.network import Network
from csnc.solve.anneal import tuning
from csnc.solve.anneal.circuit import state
from csnc.solve.anneal.circuit.kernel import anneal, restore
from csnc.solve.anneal.circuit.slots import find_groups
from csnc.solve.anneal.circuit.state import ABSENT, ARM, COUNTERS, OPTION, SLOT, Schedule, Walker
from csnc.solve.anneal.circuit.wiring import records, wire
from csnc.solve.anneal.part import PartJob, RunResults, cache_cost


class CircuitWalk:
    """Its states are the network's own: the hypotheses, and the bits of the integers."""

    width = 1

    def __init__(self, network: Network, flat: Flat) -> None:
        assert flat.circuit is not None
        self.circuit, self.bound = flat.circuit, ideal_bound(network) - flat.offset
        self.is_exact = flat.is_exact
        definitions, clamps = with_equivalences(flat), flat.rules.clamps
        is_input, is_clamped, is_on = np.zeros((3, flat.size), bool)
        is_input[: network.hypotheses] = is_clamped[clamps >> 1] = is_on[clamps[clamps & 1 == 0] >> 1] = True
        for block in definitions:
            is_input[block.outputs] = False
        is_free, is_off = is_input & ~is_clamped, is_input & is_clamped & ~is_on
        self.groups = find_groups(flat.rules, is_free, is_off, network.coordinates(np.flatnonzero(is_free)))
        self.wiring = wire(flat, definitions, flat.rules.where(~self.groups.is_kept))
        self.options = records(OPTION, node=self.groups.units, label=self.groups.labels)
        self.slots = self._slots(is_clamped, is_on)
        self.terms = np.flatnonzero(self.wiring.nodes["gain"])
        self.arms = self._arms()
        amounts = np.abs(np.concatenate([self.wiring.nodes["gain"][self.terms], flat.weights.data]))
        # Weights that nearly cancel may lose less than any one of them.
        self.least_loss = float(amounts.min(initial=1.0, where=amounts > 0)) / (2 if flat.is_exact else 1024)
        edges = len(self.wiring.items) + len(self.wiring.pairs) / 4
        self.rounds = max(1, tuning.VISITS_PER_EDGE * edges / tuning.CIRCUIT_ROUND)  # In a sweep.
        self.work = self.rounds * tuning.CIRCUIT_ROUND * tuning.VISIT * cache_cost(self.wiring.nodes.nbytes)

    def _slots(self, is_clamped: Bools, is_on: Bools) -> Array:
        """Ties each input to its slot, or fixes it."""
        nodes, starts, units = self.wiring.nodes, self.groups.starts, self.groups.units
        options, groups = np.flatnonzero(units != ABSENT), len(starts) - 1
        nodes["slot"][units[options]], nodes["option"][units[options]] = owners_of(np.diff(starts))[options], options
        fixed = np.flatnonzero(is_clamped & (nodes["operation"][: len(is_clamped)] == state.INPUT))
        nodes["low"][fixed] = nodes["high"][fixed] = is_on[fixed]
        free = np.zeros(0, np.int64)
        if (integers := self.circuit.integers) is not None:
            bits = integers.items
            is_fixed = reduce_rows(np.add, is_clamped[bits.literals >> 1].astype(np.int64), bits.starts) == bits.lengths
            fixed, free = integers.outputs[is_fixed], integers.outputs[~is_fixed]
            nodes["low"][fixed] = nodes["high"][fixed] = self.circuit.amounts(is_on[None])[0, is_fixed]
            nodes["lean"][fixed], nodes["slot"][free] = 0, groups + np.arange(len(free))
        slots = np.zeros(groups + len(free), SLOT)
        slots["node"] = np.concatenate([np.full(groups, ABSENT), free])
        slots["first"][:groups], slots["end"][:groups] = starts[:-1], starts[1:]
        slots["setting"] = np.concatenate([starts[:-1], nodes["low"][free]])
        self._set_inputs(units[starts[:-1]])
        return slots

    def _set_inputs(self, chosen: Ints) -> None:
        """Each input starts at its least value, or on if it is chosen, and the totals follow."""
        nodes, readers = self.wiring.nodes, self.wiring.readers
        nodes["value"] = np.where(nodes["operation"] == state.INPUT, nodes["low"], 0)
        nodes["value"][chosen[chosen != ABSENT]] = 1
        values = nodes["value"].repeat(nodes["end_reader"] - nodes["first_reader"])
        np.add.at(nodes["total"], readers["node"], values * readers["factor"])

    def _arms(self) -> Array:
        """The moves and styles that this problem has a use for."""
        nodes, groups = self.wiring.nodes, len(self.groups.starts) - 1
        integers, is_hard = len(self.slots) - groups, nodes["operation"] == state.HARD
        shares = np.outer(tuning.MOVE_SHARES, tuning.STYLE_SHARES)
        if (is_hard & (nodes["reads_integers"] > 0) & (nodes["end_item"] - nodes["first_item"] > 1)).any():
            shares[state.IMPROVE, state.PULL] = tuning.UNBLOCK_SHARE
        shares[[state.SHIFT, state.FILL, state.SWAP]] *= groups / max(len(self.slots), 1)
        shares[[state.STEP, state.JUMP, state.TRANSFER]] *= integers > 0
        shares[state.MEND] *= is_hard.any()
        shares[state.IMPROVE] *= len(self.terms) > 0
        shares[:, state.PUSH] *= is_hard.any()
        shares[:, state.PULL] *= nodes["lean"].any()
        moves, styles = np.nonzero(shares)
        return records(ARM, move=moves, style=styles, share=shares[moves, styles] / shares.sum())

    def load(self) -> None:
        if not is_loaded(anneal):
            walker = self.walker(np.random.default_rng(0))
            load_for(restore, walker)
            load_for(anneal, walker, self.schedule(0, np.inf), 1, 0.0, 1.0)

    def merge(self, better: RunResults, other: RunResults) -> RunResults:
        return better

    def anneal(self, job: PartJob) -> RunResults:
        walker, schedule = self.walker(job.random, job.start), self.schedule(job.variant, job.goal)
        counters, is_climbing = walker.counters[0], False
        restore(walker)
        pieces = round(1 / (1 - tuning.CIRCUIT_QUENCH))
        for rounds, start, stop in job.stretches(self.work / self.rounds, least=pieces, per_sweep=self.rounds):
            if not len(self.slots) or (counters["fewest_broken"] == 0 and counters["best_goodness"] >= job.goal):
                break
            if stop > tuning.CIRCUIT_QUENCH and not is_climbing and counters["fewest_broken"] == 0:
                restore(walker)
                counters["temperature"], is_climbing = 0, True
            anneal(walker, schedule, rounds, max(start, tuning.CIRCUIT_QUENCH) if is_climbing else start, stop)
        return self.results(walker)

    def results(self, walker: Walker) -> RunResults:
        """Its best state."""
        restore(walker)
        counters = walker.counters[0]
        return RunResults(self.state_of(walker), np.array([counters["goodness"]]), np.array([counters["broken"]], int))

    def state_of(self, walker: Walker) -> Bools:
        values = walker.nodes["value"]
        states: Bools = values[None, : self.circuit.units] > 0
        if self.circuit.integers is not None:
            self.circuit.spell(states, values[None, self.circuit.integers.outputs])
        return states

    def schedule(self, turn: int, goal: float) -> Schedule:
        variant = tuning.CIRCUIT_VARIANTS[turn % 2]
        return Schedule(self.arms.copy(), np.zeros(tuning.LOSS_POWERS), self.least_loss, variant, float(goal))

    def walker(self, random: np.random.Generator, start: Bools | None = None) -> Walker:
        """Its best settings are the start, or random ones. `restore` then goes there."""
        wiring, starts, slots = self.wiring, self.groups.starts, self.slots.copy()
        groups, integers = len(starts) - 1, wiring.nodes[slots["node"][len(starts) - 1 :]]
        slots["best"][:groups] = random.integers(starts[:-1], starts[1:])
        slots["best"][groups:] = random.integers(integers["low"], integers["high"], endpoint=True)
        if start is not None:
            # "None" comes first in its group, so a true unit after it takes its place.
            given = np.flatnonzero(np.append(start, True)[self.groups.units])
            slots["best"][owners_of(np.diff(starts))[given]] = given
            if self.circuit.integers is not None:
                is_free = wiring.nodes["slot"][self.circuit.integers.outputs] != ABSENT
                slots["best"][groups:] = self.circuit.amounts(start[None])[0, is_free]
        counters, levels = np.zeros(1, COUNTERS), int(wiring.nodes["level"].max()) + 1
        counters["seed"], counters["groups"] = random.integers(2**64, dtype=np.uint64), groups
        counters["penalty_scale"] = 1e100  # Until losses have been measured, the rules come first.
        rules = len(wiring.nodes) - self.circuit.size
        return Walker(
            items=wiring.items,
            readers=wiring.readers,
            pairs=wiring.pairs,
            options=self.options,
            lines=self.groups.lines,
            members=self.groups.members,
            terms=self.terms,
            counters=counters,
            nodes=wiring.nodes.copy(),
            slots=slots,
            heads=np.full(levels, ABSENT, np.int32),
            broken=np.empty(rules, np.int32),
            touched=np.empty(len(wiring.nodes), np.int32),
            moved=np.empty(len(slots), np.int32),
            fresh=np.empty(tuning.PUSHES_PER_INTEGER * rules, np.int32),
            waiting=np.empty(1 << len(integers).bit_length(), np.int32),
            changed=np.empty(len(slots), np.int32),
        )
