"""Runs blocks of work on threads, until they are done, the time is up, or Ctrl-C is pressed."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from math import ceil, inf
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from csnc.base.diagnostics import ProblemError
from csnc.solve.request import Request
from csnc.solve.runtime.remote import ExecutorLost, Remote

Found = TypeVar("Found")
CHUNK = 4e6  # Work between looks at the clock. Work is counted in rough nanoseconds.
HEARTBEAT = 0.1
GRACE = 0.1  # The share of its time by which a search may overrun, to make all its runs.


class Stretch(NamedTuple):
    """Some sweeps, and the part of the schedule, from 0 to 1, that they cover."""

    sweeps: int
    begin: float
    end: float


@dataclass(eq=False)
class Block:
    """Some runs, of a given length. Its random numbers depend on its number and never on its thread."""

    number: int
    runs: int
    sweeps: float
    seed: int
    deadline: float = inf
    variant: int = 0
    stopped: bool = False
    done: float = 0.0

    def generator(self) -> np.random.Generator:
        return np.random.Generator(np.random.SFC64([self.seed, self.number]))

    def stretches(self, sweeps: float, work: float, deadline: float, least: int = 1) -> Iterator[Stretch]:
        """A run in at least `least` pieces, squeezed if need be so that it ends cold by the deadline."""
        started, made, position = perf_counter(), 0, 0.0
        while position < 1 and not self.stopped:
            now = perf_counter()
            speed = made / (now - started) if made else 1e9 / work
            left = min(sweeps - made, (deadline - now) * speed)
            if left < 1:
                return
            step = max(1, int(min(CHUNK / work, left, (made + left) / least)))
            end = position + (1 - position) * step / left
            yield Stretch(step, position, end)
            made, position = made + step, end
            self.done = position


class Workers:
    """The clock starts when this is made, so make it once the kernels are loaded."""

    def __init__(self, request: Request, spent: float = 0.0) -> None:
        self.request = request
        self.started = perf_counter() - spent
        self.deadline = self.started + (request.time or inf)
        self.interrupted = False
        self.history: list[tuple[float, float]] = []
        self._running: dict[Future[Any], Block] = {}
        self._stopped = False

    @property
    def seconds(self) -> float:
        return perf_counter() - self.started

    def stop(self) -> None:
        """Starts no more blocks, and cuts short those that are running."""
        self._stopped = True
        for block in self._running.values():
            block.stopped = True

    def note_best(self, goodness: float) -> None:
        if not self.history or goodness > self.history[-1][1]:
            self.history.append((self.seconds, goodness))

    def share(self, runs: int, width: int, sweeps: float, *, timed: bool) -> Iterator[Block]:
        """`runs` runs in blocks of `width`, sharing any time limit equally. `timed` runs use all their share."""
        for number, first in enumerate(range(0, runs, width)):
            turns = ceil((runs - first) / width / self.request.threads)
            now = perf_counter()
            if number and now > self.deadline + GRACE * (self.deadline - self.started):
                return
            deadline = now + (self.deadline - now) / turns
            yield Block(
                number,
                min(width, runs - first),
                inf if timed and self.request.time else sweeps,
                self.request.seed,
                deadline,
                number,
            )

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
                    try:
                        while (
                            not self._stopped and len(running) < self.request.threads and (block := next(blocks, None))
                        ):
                            running[pool.submit(work, block)] = block
                        if not running:
                            break
                        for future in wait(running, HEARTBEAT, FIRST_COMPLETED).done:
                            found, block = future.result(), running.pop(future)
                            if found is not None:
                                finished += block.runs * block.sweeps
                                take(block, found)
                        self._report(finished, total)
                    except ExecutorLost as lost:
                        if not finished:
                            raise ProblemError(str(lost)) from None
                        logging.getLogger("csnc").warning("%s; these are the runs that had finished", lost)
                        break
                    except KeyboardInterrupt:
                        self.interrupted = True
                        self.stop()
            finally:
                self.stop()
        if self.interrupted and not finished:
            raise KeyboardInterrupt

    def _report(self, finished: float, total: float) -> None:
        if self.request.progress:
            underway = (block.done * block.runs * block.sweeps for block in self._running.values())
            share = self.seconds / self.request.time if self.request.time else (finished + sum(underway)) / total
            self.request.progress(min(share, 1), self.history[-1][1] if self.history else None)
