"""The back end that runs all the engines side by side, and gives the time to those that are paying.

Under a time limit, reports are taken as they come. Without one, there are always the same number of tasks out, and
they are taken in the order in which they would end if each had a core, so the threads make no difference.
"""

import logging
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

from csnc.base.arrays import Bools
from csnc.base.diagnostics import ProblemError
from csnc.lower.flat import Flat
from csnc.solve.backend import Budget, Findings
from csnc.solve.exact import child
from csnc.solve.exact.enumeration import whole_conflict
from csnc.solve.exact.optimiser import NOT_HELD
from csnc.solve.hybrid import tuning
from csnc.solve.hybrid.allotment import Allotment
from csnc.solve.hybrid.arms import Arm, Core, Whole
from csnc.solve.hybrid.board import Board
from csnc.solve.hybrid.forms import Forms
from csnc.solve.hybrid.portfolio import arms_for
from csnc.solve.hybrid.task import Report, Task, perform
from csnc.solve.outcome import Outcome, Solution
from csnc.solve.runtime.remote import ExecutorLost, Remote
from csnc.solve.runtime.watch import HEARTBEAT

log = logging.getLogger("csnc")


class Hybrid:
    """It goes on from the best state in the findings. Its `effort` is in seconds of one core, by `pace`."""

    def __init__(self, flat: Flat, forms: Forms) -> None:
        self.flat, self.forms = flat, forms

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        search = _Search(self.forms, budget, findings)
        if findings.best and findings.best.valid:
            search.board.add(findings.best, findings.found_by)
        elif start is not None:
            search.board.take(Report([start]), "start")
        search.run()
        found = search.board.outcome()
        if budget.runs:
            findings.report_beside_runs(found)
        elif found.solutions:
            findings.report_list(found)
        if search.is_final and not search.board.known.is_valid:
            findings.conflict = whole_conflict(findings.network, self.flat.hard)
        elif search.is_final and not self.forms.encoding.is_exact and not findings.network.roundings:
            findings.note(NOT_HELD)


@dataclass(eq=False)
class _Turn:
    """A task that is out: when it is `due`, what its arm was `charged` for it, and how things stood `before` it."""

    task: Task
    arm: Arm
    due: float
    charged: float
    before: Outcome
    gap: float
    report: Report | None = None
    found: list[Solution] = field(default_factory=list)
    has_paid: bool = False

    @property
    def may_prove(self) -> bool:
        """Whether its proof would be taken as soon as it came, and not when it is due."""
        return isinstance(self.arm, Whole) and (self.arm.is_urgent or self.task.seconds <= tuning.LONGEST_AWAITED)

    @property
    def has_proved(self) -> bool:
        return self.may_prove and self.report is not None and self.report.is_final


class _Search:
    def __init__(self, forms: Forms, budget: Budget, findings: Findings) -> None:
        request, watch = findings.request, findings.watch
        self.forms, self.findings, self.board = forms, findings, Board(forms, findings)
        self.is_timed, self.deadline = bool(request.time), watch.clock() + budget.share * watch.left
        self.allotment = Allotment(arms_for(forms, request.start is not None, self.is_timed), self.board)
        self.lanes, self.effort = (
            request.threads if self.is_timed else tuning.LANES,
            request.effort * (budget.effort or tuning.EFFORT),
        )
        self.out: list[_Turn] = []
        self.news: queue.SimpleQueue[tuple[_Turn, Report | Future[Report]]] = queue.SimpleQueue()
        self.now = self.paid_at = 0.0
        self.issued, self.is_final = 0, False

    def run(self) -> None:
        request = self.findings.request
        work: Callable[[Any], Report | None] = partial(perform, self.forms)
        if request.executor is not None:
            work = Remote(request.executor, work)
        elif self.forms.program.gains.any():  # The solvers load while the kernels do.
            child.warm_up("cpsat")
            child.warm_up("highs", not self.forms.program.apart)
        pool = ThreadPoolExecutor(request.threads)
        try:
            while not self._is_over():
                while len(self.out) < self.lanes and (turn := self._next()):
                    self.out.append(turn)
                    pool.submit(work, turn.task).add_done_callback(partial(self._tell, turn))
                if not self.out:
                    break
                self._take_next()
            self._hear_out()
        except ExecutorLost as lost:
            if not self.board.solutions:
                raise ProblemError(str(lost)) from None
            log.warning("%s; these are the runs that had finished", lost)
        finally:
            for turn in self.out:
                turn.task.stopped = True
            pool.shutdown(wait=False, cancel_futures=True)

    def _is_over(self) -> bool:
        findings, best = self.findings, self.board.best
        if findings.watch.is_cancelled or self.is_final or any(turn.has_proved for turn in self.out):
            return True
        return (
            best is not None and best.valid and best.goodness >= min(findings.target, self.board.bound) - findings.slack
        )

    def _next(self) -> _Turn | None:
        board, watch, request = self.board, self.findings.watch, self.findings.request
        left = self.deadline - watch.clock()
        if not self.is_timed:
            patience = max(tuning.LEAST_STALL * self.effort, tuning.STALL * self.paid_at)
            enough = min(self.effort, self.paid_at + patience) if board.known.is_valid else self.effort
            left = (enough - self.allotment.spent) / self.lanes
        if left < tuning.SHORTEST_RUN and self.issued:
            return None
        may_idle = not self.is_timed and len(self.out) >= tuning.BUSY_LANES
        if not (chosen := self.allotment.choose(max(left, 0), may_idle=may_idle)):
            return None
        arm, step, seconds = chosen
        task = Task(
            number=self.issued,
            runs=1,
            sweeps=inf,
            seed=request.seed,
            deadline=self.deadline,
            variant=arm.issued,
            clock=watch.clock,
            step=step,
            known=board.known,
            seconds=seconds,
            is_timed=self.is_timed,
        )
        likely = min(seconds, arm.guess)
        due = self.now + (seconds if isinstance(arm, Whole) else likely)  # No other task should wait for a long shot.
        turn = _Turn(task, arm, due, likely, board.outcome(), board.gap)
        if self.is_timed and request.executor is None:
            task.tell = partial(self._tell, turn)
        arm.running, arm.issued, self.issued = arm.running + 1, arm.issued + 1, self.issued + 1
        self.allotment.charge(arm, turn.charged)
        return turn

    def _tell(self, turn: _Turn, news: Report | Future[Report]) -> None:
        self.news.put((turn, news))

    def _take_next(self) -> None:
        turns = self.out if self.is_timed else [min(self.out, key=lambda turn: turn.due)]
        if turn := next((turn for turn in turns if turn.report), None):
            self._finish(turn)
        else:
            self._listen()

    def _listen(self) -> None:
        with suppress(queue.Empty):
            turn, news = self.news.get(timeout=HEARTBEAT)
            if isinstance(news, Report):
                self._take(turn, news)
            else:
                turn.report = news.result() or Report()
        self.findings.watch.note_progress(0 if self.is_timed else self.allotment.spent / self.effort)

    def _hear_out(self) -> None:
        """So that an early proof is repeatable, every call that may give one is heard in turn. The first that does
        gives the answer, and whatever came in while it ran is forgotten."""
        proving = [turn for turn in self.out if turn.may_prove]
        for turn in self.out:
            turn.task.stopped = turn not in proving
        for turn in proving:
            while not (turn.report or self.is_timed or self.findings.watch.is_cancelled):
                self._listen()
            if turn.has_proved:
                if not self.is_timed:
                    self.board.return_to(turn.before)
                self._finish(turn)
                return

    def _take(self, turn: _Turn, report: Report) -> None:
        board, before = self.board, self.board.best
        turn.found += board.take(report, turn.arm.engine, turn.task.known.centre if turn.arm.is_around_centre else None)
        if board.best and board.best.valid and (before is None or self.findings.beats(board.best, before)):
            turn.has_paid = True
            if self.is_timed and (before is None or not before.valid):
                self._call_off()
        self.is_final |= report.is_final

    def _call_off(self) -> None:
        """Once a state is valid, long tasks that began without one are a poor use of their cores."""
        for turn in self.out:
            turn.task.stopped |= turn.arm.engine != "relaxation" and turn.task.seconds > tuning.LONG_TASK

    def _finish(self, turn: _Turn) -> None:
        arm, report, allotment = turn.arm, turn.report, self.allotment
        assert report is not None
        self.out.remove(turn)
        self._take(turn, report)
        self.now, allotment.spent = max(self.now, turn.due), allotment.spent + report.seconds
        if turn.has_paid:
            self.paid_at = allotment.spent
        has_closed_in = report.bound is not None and self.board.gap < min(
            tuning.CLOSING * turn.gap, tuning.WIDEST_CLOSED
        )
        arm.learn(report, turn.found, turn.has_paid or has_closed_in)
        if report.failure:  # What has stopped one long call would stop the next.
            for other in allotment.arms:
                other.is_done |= isinstance(other, Whole | Core)
        allotment.charge(arm, report.seconds - turn.charged)
        arm.running -= 1
        log.debug("%s: %.3f s, best %s, bound %s", arm.name, report.seconds, self.board.best, self.board.bound)
