"""What every method returns: distinct states, scored from the statements, best first."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from csnc.base.arrays import Bools, Floats, Ints
from csnc.base.numbers import FEW, plain
from csnc.lower.bounds import rounding_slack
from csnc.model.answers import Answer, answers_of, families_named
from csnc.model.earlier import Change, Earlier
from csnc.model.evaluate import Instance, broken_instances, computed_values, evaluate, exact_goodness
from csnc.model.integers import Integers
from csnc.model.labels import Labels
from csnc.model.network import Network

Status = Literal["optimal", "valid", "infeasible", "unknown"]
Engine = Literal[
    "annealing",
    "weighting",
    "tabu search",
    "relaxation",
    "neighbourhoods",
    "CP-SAT",
    "HiGHS",
    "enumeration",
    "settling",
    "start",
]
Merit = tuple[int, float]  # Broken instances, and minus the goodness, so that the best sorts first.
UNPACKED = 1 << 24  # Bytes of unpacked states held at once.
CHEAP_TERMS = 1_000_000  # Python's integers add this many in well under a tenth of a second.


@dataclass(eq=False, repr=False)
class Solution:
    """One state. `count` is how many runs ended there."""

    network: Network
    bits: NDArray[np.uint8]
    goodness: float
    faults: int  # How many hard instances it breaks.
    count: int
    levels: Floats | None = None  # Each hypothesis's activation, under a graded method.
    run: int = 0  # The first that ended here.
    earlier: Earlier | None = None  # The start of the search, if it had one.

    __iter__ = None  # Or else Python would try to loop over it by number.

    def __repr__(self) -> str:
        merit = f"goodness={self.goodness!r}" if self.cost is None else f"cost={self.cost!r}"
        return f"Solution({merit}, count={self.count})"

    def __getitem__(self, name: str) -> Any:
        """The indices of a family's true members, or its values by index. With no indices, its one value."""
        return self._answer(name).as_python()

    def frame(self, name: str) -> Any:
        """A family's table, as a pandas data frame."""
        return self._answer(name).as_frame()

    def _answer(self, name: str) -> Answer:
        return answers_of(self.network, self.state, families_named(self.network, [name]))[0]

    @property
    def changes(self) -> int | None:
        """With a start, how many hypotheses and integers differ from it."""
        return self.earlier.count_changes(self.state) if self.earlier else None

    @property
    def changed(self) -> list[Change]:
        return self.earlier.changes(self.state) if self.earlier else []

    @property
    def valid(self) -> bool:
        return not self.faults

    @property
    def merit(self) -> Merit:
        return self.faults, -self.goodness

    @property
    def state(self) -> Bools:
        """True or false for each hypothesis, in the order declared, and then for each bit of an integer."""
        return np.unpackbits(self.bits, count=self.network.size).view(bool)

    @cached_property
    def active(self) -> list[str]:
        """The names of the true hypotheses."""
        return self.network.names_of(self.state)

    @cached_property
    def values(self) -> dict[str, float]:
        """Each integer and definition, by name."""
        families = zip(self.network.computed, computed_values(self.network, self.state), strict=True)
        return {name: value for family, own in families for name, value in zip(family.unit_names(), own, strict=True)}

    @property
    def sample(self) -> dict[Hashable, int]:
        """Each hypothesis and integer as dimod has it: by name, or by the label of the model that it came from."""
        network, integers = self.network, Integers(self.network)
        values = dict(zip(network.names, self.state[: network.hypotheses].astype(int).tolist(), strict=False))
        values |= zip(integers.names, integers.amounts(self.state[None])[0].tolist(), strict=True)
        labels = network.dimod_labels or Labels({name: name for name in values}, frozenset())
        values |= {name: 2 * values[name] - 1 for name in labels.spins}
        return {label: values[name] for label, name in labels.names.items()}

    @property
    def cost(self) -> float | None:
        """Minus the goodness, if every soft statement is a `minimize`."""
        return 0 - self.goodness if self.network.minimises else None

    @property
    def figure(self) -> float | None:
        """What `network.terms` names: a format's own, such as `cut`, leaves out what staying costs, unlike `cost`."""
        if not (terms := self.network.terms):
            return None
        own = self
        if self.earlier and self.earlier.network is not self.network and terms.name != "cost":
            own = solution_of(self.earlier.network, self.state)
        return terms.sign * own.goodness + 0

    @cached_property
    def activations(self) -> dict[str, float] | None:
        """Under a graded method, each hypothesis's final value in the first run that ended here."""
        return None if self.levels is None else dict(zip(self.network.names, self.levels.tolist(), strict=True))

    @cached_property
    def broken(self) -> list[Instance]:
        """The hard instances that fail."""
        return [] if self.valid else list(broken_instances(self.network, self.state))


@dataclass
class Conflict:
    """Hard instances that cannot hold together. If it is `minimal`, the rest can hold without any one of them."""

    instances: list[Instance]
    minimal: bool


class Endings(NamedTuple):
    """For each settling run: its cycles, whether it settled, its period if it oscillates, and its activations."""

    cycles: Ints
    settled: Bools
    periods: Ints
    levels: Floats


@dataclass
class Settling:
    """The most cycles that a run made, and how many runs were still changing.

    Given a run's number, `replay` gives its trace, and `rerun` the run itself as it ended.
    """

    cycles: int
    unsettled: int
    replay: Callable[[int], Any] = field(repr=False)
    rerun: Callable[[int], Any] = field(repr=False)
    endings: Callable[[], Endings] = field(repr=False)
    true_above: float  # The activation at which states were rounded.
    cut_short: int = 0  # Runs that a time limit or Ctrl-C stopped before their last cycle.
    periods: Counter[int] = field(default_factory=Counter)  # How many runs oscillate with each.
    is_noisy: bool = False


@dataclass(eq=False)
class Outcome:
    """`seconds` leaves out loading and compiling kernels. A `truncated` list has fewer solutions than were asked for.

    `history` has the seconds and the goodness of each improvement. `notes` say why a search
    proved less than it might have.
    """

    status: Status
    method: str
    runs: int
    solutions: list[Solution]
    seconds: float
    interrupted: bool = False
    truncated: bool = False
    conflict: Conflict | None = None
    settling: Settling | None = None
    history: list[tuple[float, float]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    bound: float | None = None  # A goodness that no valid state passes, if one is proved.
    found_by: Engine = "annealing"

    @property
    def gap(self) -> float | None:
        """How far the best goodness is from the bound, as a share of the larger of the two."""
        if self.bound is None or not self.solutions[0].valid:
            return None
        return relative_gap(self.solutions[0].goodness, self.bound)


def relative_gap(goodness: float, bound: float) -> float:
    return (bound - goodness) / max(abs(goodness), abs(bound)) if bound > goodness else 0.0


class Tally:
    """The states that runs end in, kept by block so that the order of arrival makes no difference."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.runs = 0
        self._seen: dict[bytes, _Seen] = {}
        self._sizes: dict[int, int] = {}

    def add(
        self, block: int, states: Bools, levels: Floats | None = None, merits: Sequence[Merit] | None = None
    ) -> None:
        """New states are scored now, unless an engine gives its own `merits` to rank them by in the meantime."""
        self.runs, self._sizes[block] = self.runs + len(states), len(states)
        fresh = []
        for row, bits in enumerate(np.packbits(self.network.respelled(states[:, : self.network.size]), axis=1)):
            seen = self._seen.get(key := bits.tobytes())
            if seen is None:
                seen = self._seen[key] = _Seen((block, row))
                fresh.append((key, row))
            if (block, row) <= seen.first:
                seen.first, seen.levels = (block, row), None if levels is None else levels[row].copy()
            seen.count += 1
        if merits is None:
            self._score([key for key, _ in fresh])
        else:
            for key, row in fresh:
                self._seen[key].merit = merits[row]

    def _score(self, keys: list[bytes]) -> None:
        size = self.network.size
        step = max(1, UNPACKED // max(size, 1))
        for part in (keys[i : i + step] for i in range(0, len(keys), step)):
            bits = np.frombuffer(b"".join(part), np.uint8).reshape(len(part), (size + 7) // 8)
            merits = merits_of(self.network, np.unpackbits(bits, axis=1, count=size).view(bool))
            for key, merit in zip(part, merits, strict=True):
                self._seen[key].merit, self._seen[key].is_scored = merit, True

    def solutions(self, keep: int | None = None) -> list[Solution]:
        """The valid states, best first, or if there are none the nearest misses.

        With `keep`, just so many of those that an engine ranked highest are scored and listed.
        """
        seen, blocks = self._seen, sorted(self._sizes)
        keys = sorted(seen, key=lambda key: (seen[key].merit, seen[key].first))[:keep]
        if keep:
            self._score([key for key in keys if not seen[key].is_scored])
        keys.sort(key=lambda key: (seen[key].merit, -seen[key].count))
        before = dict(zip(blocks, accumulate((self._sizes[block] for block in blocks), initial=0), strict=False))
        solutions: list[Solution] = []
        for key in keys:
            (broken, loss), (block, row) = seen[key].merit, seen[key].first
            if broken and solutions and solutions[0].valid:
                break
            bits = np.frombuffer(key, np.uint8)
            solutions.append(
                Solution(self.network, bits, 0 - loss, broken, seen[key].count, seen[key].levels, before[block] + row)
            )
        return solutions


@dataclass(slots=True)
class _Seen:
    first: tuple[int, int]
    merit: Merit = (0, 0)
    count: int = 0
    levels: Floats | None = None
    is_scored: bool = False


def merits_of(network: Network, states: Bools, *, exactly: bool = False) -> list[Merit]:
    """Where floats would lose digits, it adds up again exactly if that is cheap, or if it is asked to."""
    (goodness, broken), weights = evaluate(network, states), network.weights
    is_cheap = weights.count * len(states) <= CHEAP_TERMS and (weights.are_whole or weights.count <= FEW)
    loses_digits = not (weights.is_exact and weights.scale.denominator == 1)
    if loses_digits and (exactly or is_cheap) and (exact := exact_goodness(network, states)):
        return [(faults, -plain(each)) for faults, each in zip(broken.tolist(), exact, strict=True)]
    return list(zip(broken.tolist(), (-goodness).tolist(), strict=True))


def solutions_of(network: Network, states: Bools, *, exactly: bool = False) -> list[Solution]:
    merits = merits_of(network, states, exactly=exactly)
    bits = np.packbits(network.respelled(states), axis=1)
    return [Solution(network, own, 0 - loss, faults, 1) for own, (faults, loss) in zip(bits, merits, strict=True)]


def solution_of(network: Network, state: Bools) -> Solution:
    return solutions_of(network, state[None])[0]


def difference(solution: Solution, other: Solution) -> float:
    """How much better the first is. Subtracting their goodnesses would leave rounding in the last digits."""
    network, rough = solution.network, solution.goodness - other.goodness
    if network.weights.is_exact and (network.weights.scale == 1 or not rough):
        return rough
    is_cheap = network.weights.is_exact or network.weights.count <= FEW
    if is_cheap and (exact := exact_goodness(network, np.array([solution.state, other.state]))):
        return plain(exact[0] - exact[1])
    return rough if abs(rough) > rounding_slack(network) else 0.0
