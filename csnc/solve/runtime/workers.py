"""Runs blocks of work on threads, until they are done, the time is up, or the search is cancelled."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from math import ceil, inf
from typing import Any, TypeVar

from csnc.base.diagnostics import ProblemError
from csnc.solve.runtime.block import Block
from csnc.solve.runtime.remote import ExecutorLost, Remote
from csnc.solve.runtime.request import Request
from csnc.solve.runtime.watch import HEARTBEAT, Watch

Found = TypeVar("Found")
HANDOVER = 5e-4  # Seconds to start a thread, wake it, and fill its cache.
OVERRUN = 0.02  # The share of its time by which a search may overrun, to make all its runs.


class Workers:
    """`deadline` is by the watch's clock, and `pace` is about the seconds that a block takes for a sweep."""

    def __init__(self, request: Request, watch: Watch, deadline: float = inf, pace: float = inf) -> None:
        self.request, self.watch, self.deadline, self.pace = request, watch, deadline, pace
        self._running: dict[Future[Any], Block] = {}
        self._stopped = False

    def block(self, number: int, runs: int, sweeps: float, deadline: float, variant: int) -> Block:
        return Block(number, runs, sweeps, self.request.seed, deadline, variant, clock=self.watch.clock)

    def stop(self) -> None:
        """Starts no more blocks, and cuts short those that are running."""
        self._stopped = True
        for block in self._running.values():
            block.stopped = True

    def share(self, runs: int, width: int, sweeps: float, *, timed: bool) -> Iterator[Block]:
        """`runs` runs in blocks of `width`, sharing any time limit equally. `timed` runs use all their share."""
        for number, first in enumerate(range(0, runs, width)):
            turns = ceil((runs - first) / width / self.request.threads)
            now = self.watch.clock()
            if number and now > self.deadline + OVERRUN * self.watch.limit:
                return
            length = inf if timed and self.deadline < inf else sweeps
            yield self.block(number, min(width, runs - first), length, now + (self.deadline - now) / turns, number)

    def _is_brief(self, block: Block) -> bool:
        """Whether to run it here, because handing it to a thread would cost more than it could save."""
        longest = HEARTBEAT if self.request.threads == 1 else HANDOVER
        return self.request.executor is None and block.sweeps * self.pace < longest

    def _note_progress(self, finished: float, total: float) -> None:
        underway = (block.done * block.runs * block.sweeps for block in self._running.values())
        self.watch.note_progress((finished + sum(underway)) / total if self.deadline == inf else 0)

    def run(
        self,
        blocks: Iterator[Block],
        work: Callable[[Block], Found],
        take: Callable[[Block, Found], None],
        total: float,
    ) -> None:
        """Calls `work` on threads, or pickles it for an executor, and calls `take` here.

        `total` is the sum of runs times sweeps, if it is known."""
        running, finished = self._running, 0.0
        work = work if self.request.executor is None else Remote(self.request.executor, work)
        with ThreadPoolExecutor(self.request.threads) as pool:
            try:
                while True:
                    if self.watch.is_cancelled:
                        self.stop()
                    while not self._stopped and len(running) < self.request.threads and (block := next(blocks, None)):
                        if not running and self._is_brief(block):
                            finished += block.runs * block.sweeps
                            take(block, work(block))
                            self._note_progress(finished, total)
                            if self.watch.is_cancelled:
                                self.stop()
                        else:
                            running[pool.submit(work, block)] = block
                    if not running:
                        break
                    for future in wait(running, HEARTBEAT, FIRST_COMPLETED).done:
                        found, block = future.result(), running.pop(future)
                        if found is not None:
                            finished += block.runs * block.sweeps
                            take(block, found)
                    self._note_progress(finished, total)
            except ExecutorLost as lost:
                if not (finished or self.watch.history):
                    raise ProblemError(str(lost)) from None
                logging.getLogger("csnc").warning("%s; these are the runs that had finished", lost)
            finally:
                self.stop()
