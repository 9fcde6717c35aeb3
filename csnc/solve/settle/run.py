"""One settling run, which can be stepped, cued and clamped by hand."""

from collections.abc import Iterable, Iterator

import numpy as np

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import ProblemError, plural
from csnc.base.options import finite_number, whole_number
from csnc.model.network import Network
from csnc.model.protocol import LAST_CYCLE
from csnc.model.statements import LARGEST_WEIGHT
from csnc.solve.settle.engine import Engine
from csnc.solve.settle.rules import KINTSCH
from csnc.solve.settle.timetable import check_clamp
from csnc.solve.settle.trace import ByName, Step, Trace, check_traceable, most_cycles_traced

Names = str | Iterable[str]


class Run:
    """It is run `number` of those that `solve` makes with the same seed, until something is done to it.

    Each method that acts on hypotheses takes a printed name, items such as `gang[*]`, or a list of those.
    """

    def __init__(self, method: str, network: Network, engine: Engine, seed: int, number: int = 0) -> None:
        self.method, self.network, self.engine, self.seed = method, network, engine, seed
        block, row = divmod(number, engine.width)
        self.arrays = engine.begin(seed, block, slice(row, row + 1))
        self._record = [self._now()]

    def __repr__(self) -> str:
        return f"<Run of {self.method} after {plural(self.cycle, 'cycle')}, goodness {self.goodness:.6g}>"

    @property
    def cycle(self) -> int:
        """How many cycles have been made."""
        return self.arrays.cycle

    @property
    def settled(self) -> bool:
        """Whether the last cycle met the rule's tolerance, with nothing done to the run since."""
        return bool(self.arrays.settled[0])

    @property
    def levels(self) -> Floats:
        """The activations as an array."""
        levels: Floats = self.arrays.levels[0, : self.network.size].copy()
        return levels

    @property
    def activations(self) -> ByName:
        return self._by_name(self.levels)

    @property
    def net_inputs(self) -> ByName:
        """`net` in the rule's equation, from the present activations and the input in force, and without noise."""
        return self._by_name(self.engine.net_inputs(self.arrays))

    @property
    def goodness(self) -> float:
        """Of what the units send. Timed input, and input given by hand, are no part of it."""
        return float(self.engine.connections.goodness(self.arrays.levels)[0])

    @property
    def inputs(self) -> dict[str, float]:
        """The input that has been given by hand."""
        return {self.network.names[unit]: float(self.arrays.cues[unit]) for unit in np.flatnonzero(self.arrays.cues)}

    @property
    def clamps(self) -> dict[str, float]:
        """Each hypothesis that is held, by hand or by a statement, and its level."""
        held = np.setdiff1d(np.arange(self.network.size), self.arrays.free)
        return {self.network.names[unit]: float(self.arrays.levels[0, unit]) for unit in held}

    @property
    def trace(self) -> Trace:
        """Every cycle so far."""
        check_traceable(self.cycle, self.network.size)
        activations = np.array([step.activations for step in self._record])
        return Trace(self.network.names, activations, np.array([step.goodness for step in self._record]))

    def input(self, hypotheses: Names, amount: float = 1) -> None:
        """Sets their input from outside, which adds to their biases. An amount of 0 takes it away."""
        if abs(finite_number("an input", amount)) > LARGEST_WEIGHT:
            raise ProblemError(f"this input is past the limit of {LARGEST_WEIGHT:g}")
        self.arrays.cues[self._units(hypotheses)] = amount
        self._changed()

    def clamp(self, hypotheses: Names, level: float) -> None:
        """Holds them at that activation from now on. A level of 0 is a lesion."""
        units, level = self._units(hypotheses), finite_number("a clamp's level", level)
        check_clamp(self.network.names, units, np.full(len(units), level), self.engine.ends)
        self.arrays.holds[units] = level
        self._changed()

    def release(self, hypotheses: Names) -> None:
        """Ends whatever holds them now. They go on from their present activations."""
        units = self._units(hypotheses)
        self.arrays.holds[units], self.arrays.released[units] = np.nan, max(self.cycle, 1)
        self._changed()

    def update(self, hypotheses: Names) -> None:
        """Updates each in turn, unless it is held. That counts as no cycle."""
        arrays, engine = self.arrays, self.engine
        units = self._units(hypotheses)
        for unit in units[np.isin(units, arrays.free)].tolist():
            trial = arrays.trial(np.array([0]))
            if engine.rule.kind != KINTSCH:  # That rule divides by the largest of all.
                trial.set_free(np.array([unit]))
            engine.update(trial, engine.rule._replace(stops=False), 1)
            arrays.levels[0, unit], arrays.seeds = trial.levels[0, unit], trial.seeds
        self._changed()

    def step(self, cycles: int = 1) -> None:
        """Makes just so many cycles, settled or not. A gain or a temperature stays where its schedule ends."""
        most = most_cycles_traced(self.network.size)
        for _ in range(whole_number("cycles", cycles, 0, LAST_CYCLE)):
            self.engine.advance(self.arrays, 1, may_stop=False)
            if self.cycle <= most:
                self._record.append(self._now())

    def finish(self) -> None:
        """Goes on to where the rule itself would stop."""
        while not self._is_finished:
            self.step()

    def to_the_end(self) -> Iterator[Step]:
        """The same, giving the present state and then each cycle's, and keeping no trace."""
        yield self._now()
        while not self._is_finished:
            self.engine.advance(self.arrays, 1)
            yield self._now()

    @property
    def _is_finished(self) -> bool:
        return self.cycle >= self.engine.dynamics.cycles or (self.engine.rule.stops and self.settled)

    def _now(self) -> Step:
        return Step(self.cycle, self.levels, self.goodness, self.settled)

    def _changed(self) -> None:
        self.engine.impose(self.arrays, max(self.cycle, 1))
        self.arrays.settled[:] = False
        if not self.cycle:  # The trace opens with the state that the first cycle began from.
            self._record = [self._now()]

    def _by_name(self, values: Floats) -> ByName:
        return ByName(zip(self.network.names, values.tolist(), strict=False))

    def _units(self, hypotheses: Names) -> Ints:
        is_many = isinstance(hypotheses, Iterable) and not isinstance(hypotheses, str)
        names = list(hypotheses) if is_many else [hypotheses]
        if wrong := [name for name in names if not isinstance(name, str)]:
            raise ProblemError(f"a hypothesis is named by a string such as 'x[1]', not by {wrong[0]!r}")
        labels = np.array(self.network.labels_named(map(str, names)), np.int64)
        if len(computed := labels[labels >= self.network.size]):
            raise ProblemError(f"{self.network.labels[computed[0]]} is no hypothesis, so it has no activation")
        return labels
