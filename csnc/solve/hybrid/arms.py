"""The ways to spend time, as the search sees them: when each can run, its next task, and the share that it deserves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import ClassVar

from csnc.solve.exact.highs import Method
from csnc.solve.hybrid import exact_steps, neighbourhoods, tuning
from csnc.solve.hybrid.board import Board
from csnc.solve.hybrid.exact_steps import Setup
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.task import Known, Report, Step, Task
from csnc.solve.outcome import Engine, Merit, Solution


@dataclass(eq=False, kw_only=True)
class Arm:
    """Its weight is its `prior`, and less the longer it has gone without paying.

    `first` is the seconds of its first task, and `wait` those that the search must have spent before that.
    `guess` is how long its next task will take, if that is likely to end early.
    """

    name: str
    engine: Engine
    prior: float
    first: float
    wait: float = 0
    guess: float = inf
    credit: float = 0  # Seconds that it has earned and not yet spent.
    spent: float = 0
    dry: float = 0  # Seconds that it has spent since it last paid.
    running: int = 0
    issued: int = 0
    is_done: bool = False

    is_serial: ClassVar[bool] = True  # Whether its next task depends on how the last one ends.
    is_around_centre: ClassVar[bool] = False

    def is_ready(self, known: Known) -> bool:
        return not self.is_done

    def next(self, elapsed: float) -> tuple[Step, float]:
        """A step, and its seconds."""
        raise NotImplementedError

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        self.spent += report.seconds
        self.dry = 0 if has_paid else self.dry + report.seconds
        self.guess = 2 * report.seconds if report.is_finished else inf
        self.is_done |= bool(report.failure)

    def weight(self, board: Board, elapsed: float) -> float:
        """Until a state is valid, there is no telling what pays."""
        patience = tuning.PATIENCE * self.prior * elapsed + self.first
        return self.prior * self.promise(board) / (1 + board.known.is_valid * self.dry / patience) ** 2

    def promise(self, board: Board) -> float:
        """A wide gap means a weak relaxation, and little hope of a proof."""
        return 1 / (1 + tuning.GAP_DOUBT * board.gap)


@dataclass(eq=False, kw_only=True)
class Restarts(Arm):
    """Local search in ever longer runs, of which every `returns`-th begins at the centre."""

    step: Callable[[bool, Forms, Task], Report]
    returns: int
    growth: float
    needs_valid: bool = False
    is_serial = False

    def is_ready(self, known: Known) -> bool:
        return not self.is_done and (known.is_valid or not self.needs_valid)

    def next(self, elapsed: float) -> tuple[Step, float]:
        from_centre = bool(self.returns) and self.issued % self.returns == 0
        return partial(self.step, from_centre), max(self.first, self.growth * self.spent / (1 + self.running / 2))

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        super().learn(report, found, has_paid)
        self.is_done |= report.is_finished

    def promise(self, board: Board) -> float:
        return 1 if board.known.is_valid else tuning.URGENCY


@dataclass(eq=False, kw_only=True)
class Annealing(Restarts):
    """A long run may win at a stroke, so what counts is whether runs are catching up with the best as they grow."""

    records: list[tuple[float, Merit]] = field(default_factory=list)  # Its own best, after so many seconds.

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        super().learn(report, found, has_paid)
        if merits := [*(merit for _, merit in self.records[-1:]), *(solution.merit for solution in found)]:
            self.records.append((self.spent, min(merits)))

    def weight(self, board: Board, elapsed: float) -> float:
        earlier = [merit for spent, merit in self.records if spent <= self.spent / tuning.LOOK_BACK]
        if not earlier or board.best is None:
            return self.prior
        (faults, loss), (earlier_faults, earlier_loss) = self.records[-1][1], earlier[-1]
        gain: float
        if faults:
            gain, lag = earlier_faults - faults, float(faults - board.best.faults)
        else:
            worst = next(loss for _, (faults, loss) in self.records if not faults)
            gain = earlier_loss - loss + tuning.MEMORY * (worst - loss)
            lag = 0 if earlier_faults else loss - board.best.merit[1]
        return self.prior * (max(tuning.LEAST_ANNEALING, (gain / (gain + lag)) ** 2) if lag > 0 else 1)


@dataclass(eq=False, kw_only=True)
class Relaxing(Arm):
    """The simplex method, and if that is slow, a `later` one that takes fewer and longer steps."""

    later: Method

    def is_ready(self, known: Known) -> bool:
        return not self.is_done and known.relaxation is None

    def next(self, elapsed: float) -> tuple[Step, float]:
        if not self.issued:
            return partial(exact_steps.relax, "simplex"), self.first
        return partial(exact_steps.relax, self.later), max(tuning.LATER_RELAXING * self.first, 3 * self.spent)

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        super().learn(report, found, has_paid)
        self.is_done |= report.is_finished
        self.guess = 2 * self.spent

    def weight(self, board: Board, elapsed: float) -> float:
        return self.prior


@dataclass(eq=False, kw_only=True)
class Diving(Arm):
    """A dive uses the simplex method at every step, so that must be quick, unless there is no valid state yet."""

    relaxing: Relaxing

    def is_ready(self, known: Known) -> bool:
        is_worth_it = self.relaxing.issued == 1 or (not known.is_valid and self.relaxing.later == "ipm")
        return not self.is_done and known.relaxation is not None and is_worth_it

    def next(self, elapsed: float) -> tuple[Step, float]:
        noise = tuning.DIVE_NOISE if self.issued else 0
        return partial(exact_steps.dive, noise), max(self.first, tuning.DIVE_LENGTH * self.relaxing.spent)

    def promise(self, board: Board) -> float:
        return super().promise(board) if board.known.is_valid else tuning.URGENCY


@dataclass(eq=False, kw_only=True)
class Whole(Arm):
    """Each call starts afresh, so each is several times as long as the last. An urgent one need not save up for it."""

    setup: Setup
    growth: float = tuning.WHOLE_GROWTH
    is_urgent: bool = False

    def next(self, elapsed: float) -> tuple[Step, float]:
        step = partial(exact_steps.solve, neighbourhoods.everything, self.setup)
        return step, max(self.first, self.growth * self.spent)

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        super().learn(report, found, has_paid)
        self.is_done |= report.is_finished
        self.guess = 0 if self.is_urgent else inf

    def promise(self, board: Board) -> float:
        return super().promise(board) ** 2


@dataclass(eq=False, kw_only=True)
class Core(Arm):
    """The core widens each time that CP-SAT finishes it, and gets more time whenever it does not."""

    setup: Setup
    share: float
    seconds: float = tuning.CORE_SECONDS

    def is_ready(self, known: Known) -> bool:
        return not self.is_done and known.relaxation is not None and self.share < 1

    def next(self, elapsed: float) -> tuple[Step, float]:
        return partial(exact_steps.solve, partial(neighbourhoods.core, self.share), self.setup), self.seconds

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        super().learn(report, found, has_paid)
        if not report.is_finished:
            self.seconds *= 2
        else:
            self.share *= tuning.CORE_GROWTH if report.seconds > tuning.TRIFLE * self.seconds else 2

    def promise(self, board: Board) -> float:
        """It is the likeliest source of a first valid state, unless the relaxation has left too much open."""
        urgency = 1 if board.known.is_valid else tuning.URGENCY
        return urgency * super().promise(board) / (1 + (board.fractions / tuning.MANY_FRACTIONS) ** 2)


@dataclass(eq=False, kw_only=True)
class Neighbourhood(Arm):
    """Its `share` of the decisions grows while CP-SAT can finish in the time, and shrinks while it cannot."""

    choose: neighbourhoods.Choice
    keeps_order: bool
    setup: Setup
    share: float
    needs_relaxation: bool = False
    success: float = 0  # How often it has paid lately.
    is_serial = False
    is_around_centre = True

    def is_ready(self, known: Known) -> bool:
        return not self.is_done and known.is_valid and (known.relaxation is not None or not self.needs_relaxation)

    def next(self, elapsed: float) -> tuple[Step, float]:
        restrict = partial(neighbourhoods.around_centre, self.choose, self.keeps_order, self.share)
        return partial(exact_steps.solve, restrict, self.setup), max(self.first, tuning.SLICE * elapsed)

    def learn(self, report: Report, found: list[Solution], has_paid: bool) -> None:
        super().learn(report, found, has_paid)
        self.success += (1 - tuning.SUCCESS_MEMORY) * (has_paid - self.success)
        fast, slow = tuning.RESIZING
        is_trifle = report.seconds < tuning.TRIFLE * self.first
        factor = 1 + (fast if is_trifle else max(slow, fast / self.issued**0.5))
        self.share = min(1, self.share * factor) if report.is_finished else self.share / factor

    def promise(self, board: Board) -> float:
        return 1 + tuning.SUCCESS_BONUS * self.success
