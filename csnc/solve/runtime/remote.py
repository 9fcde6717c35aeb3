"""Runs blocks through any concurrent.futures executor, sending the problem only to a worker that lacks it."""

import logging
import pickle
import sys
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cached_property
from time import perf_counter
from typing import Any

from csnc.base.clock import working_time
from csnc.base.diagnostics import ProblemError
from csnc.solve.runtime.block import Block

LATE = 15  # Seconds past its deadline after which a block is given up on.
NO_WORKERS = 300  # Seconds that a cluster may have no workers. A cloud machine takes minutes to start.
CENSUS = 1  # Seconds between counts of the workers, each of which is a call to the scheduler.
KEPT = 2  # Problems that a worker remembers.
_received: dict[str, Callable[[Block], Any]] = {}


class ExecutorLost(Exception):
    pass


class Cluster(Executor):
    """A Dask client. Dask would wait for ever for a worker, without a word."""

    def __init__(self, client: Any) -> None:
        self.client, self.executor = client, client.get_executor(pure=False)
        self._counted = perf_counter()
        self._empty_since: float | None = None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = self.executor.submit(function, *arguments, **options)
        return future

    @property
    def slots(self) -> int:
        return int(sum(self.client.nthreads().values()))

    def wait_for_worker(self) -> None:
        """An adaptive cluster starts a worker only when it has a task, so it is given an empty one."""
        future = self.submit(int)
        try:
            while not wait([future], CENSUS).done:
                self.check_workers()
        except ExecutorLost as lost:
            raise ProblemError(str(lost)) from None
        finally:
            future.cancel()

    def check_workers(self) -> None:
        if (now := perf_counter()) < self._counted + CENSUS:
            return
        self._counted = now
        if self.slots:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            logging.getLogger("csnc").warning("the cluster has no workers; waiting up to %g s for one", NO_WORKERS)
        elif now > self._empty_since + NO_WORKERS:
            raise ExecutorLost(f"the cluster has had no workers for {NO_WORKERS:g} s")


def _losses() -> tuple[type[BaseException], ...]:
    """The errors that mean that an executor is gone, or has given up on a block."""
    losses = CancelledError, BrokenExecutor, ConnectionError
    if dask := sys.modules.get("distributed"):  # Dask is optional, and slow to import.
        return *losses, dask.KilledWorker, dask.client.ClosedClientError, dask.comm.CommClosedError
    return losses


class Remote:
    """A block goes out bare. A worker that has not seen its problem says so, and the block goes again with it.

    A worker that joins late, or replaces one that died, is served the same way.
    """

    def __init__(self, executor: Executor, work: Callable[[Block], Any]) -> None:
        self.executor, self.work, self.key = executor, work, uuid.uuid4().hex
        self.has_answered = False

    @cached_property
    def payload(self) -> bytes:
        return pickle.dumps(self.work, pickle.HIGHEST_PROTOCOL)

    def __call__(self, block: Block) -> Any:
        """The block's result, or None if it was abandoned: a distant run cannot be cut short."""
        try:
            if isinstance(self.executor, ThreadPoolExecutor):
                return self.executor.submit(self.work, block).result()
            return self._send(block)
        except _losses() as error:
            raise ExecutorLost(f"the executor was lost: {type(error).__name__}") from None

    def _send(self, block: Block) -> Any:
        payload = None
        while not self._is_unwanted(block):
            # Clocks differ between machines, so a deadline travels as the seconds left.
            sent = replace(block, deadline=block.deadline - block.clock(), clock=working_time)
            future = self.executor.submit(_run, self.key, payload, sent)
            while not (future.done() or self._is_unwanted(block)):
                wait([future], 0.05)
                if isinstance(self.executor, Cluster):
                    self.executor.check_workers()
            if not future.done():
                future.cancel()
            elif (found := future.result()) is not None:
                self.has_answered = True
                return found
            payload = self.payload
        return None

    def _is_unwanted(self, block: Block) -> bool:
        """A first answer is waited for however late it is, since its worker may be compiling kernels."""
        return block.stopped or (self.has_answered and block.clock() > block.deadline + LATE)


def _run(key: str, payload: bytes | None, block: Block) -> Any:
    block.deadline += block.clock()
    work = _received.get(key)
    if work is None and payload is not None:
        work = _received[key] = pickle.loads(payload)
        for old in list(_received)[:-KEPT]:
            _received.pop(old, None)
    return None if work is None else work(block)
