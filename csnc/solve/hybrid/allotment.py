"""Shares out the time. As it is spent, every arm that could have used it earns some, in proportion to its weight."""

from collections.abc import Sequence

from csnc.solve.hybrid import tuning
from csnc.solve.hybrid.arms import Arm
from csnc.solve.hybrid.board import Board
from csnc.solve.hybrid.task import Step


class Allotment:
    def __init__(self, arms: Sequence[Arm], board: Board) -> None:
        self.arms, self.board = arms, board
        self.spent = 0.0  # By the tasks that have ended.

    def choose(self, left: float, *, may_idle: bool) -> tuple[Arm, Step, float] | None:
        """The arm that can soonest afford its next task, and that task's step and seconds, which are at most `left`.

        If it `may_idle`, an arm that is in debt gets no time just because those that deserve it are running.
        """
        free = [arm for arm in self.arms if arm.is_ready(self.board.known) and not (arm.is_serial and arm.running)]
        free = [arm for arm in free if not (may_idle and arm.credit < -tuning.MOMENT)]
        plans = {
            arm: arm.next(self.spent)
            for arm in [arm for arm in free if arm.wait <= self.spent or not any(each.running for each in self.arms)]
        }
        if not plans:
            return None
        # A task that starts afresh is no use unless it can be longer than the last.
        fitting = [
            arm for arm, (_, seconds) in plans.items() if arm.is_around_centre or min(seconds, arm.guess) < 2 * left
        ]

        def delay(arm: Arm) -> float:
            return (min(plans[arm][1], left, arm.guess) - arm.credit) / arm.weight(self.board, self.spent)

        arm = min(fitting or plans, key=delay)
        step, seconds = plans[arm]
        if not arm.is_around_centre and seconds > tuning.LAST_TASK * left:
            is_polished = arm.engine == "annealing" and left > 5 * tuning.MOMENT
            seconds = left * (1 - tuning.POLISH_SHARE * is_polished)
        return arm, step, min(seconds, left)

    def charge(self, user: Arm, seconds: float) -> None:
        earners = [arm for arm in self.arms if arm.is_ready(self.board.known) and arm.wait <= self.spent]
        weights = {arm: arm.weight(self.board, self.spent) for arm in (*earners, user)}
        total = sum(weights.values())
        for arm, weight in weights.items():
            arm.credit += seconds * weight / total
        user.credit -= seconds
