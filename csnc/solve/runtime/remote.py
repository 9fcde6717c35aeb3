"""Runs blocks through any concurrent.futures executor, sending the problem only to a worker that lacks it."""

import pickle
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csnc.solve.runtime.workers import Block

LATE = 15  # Seconds past its deadline after which a block is given up on.
KEPT = 2  # Problems that a worker remembers.
_received: dict[str, Callable[["Block"], Any]] = {}


class ExecutorLost(Exception):
    pass


class Remote:
    """A block goes out bare. A worker that has not seen its problem says so, and the block goes again with it.

    A worker that joins late, or replaces one that died, is served the same way.
    """

    def __init__(self, executor: Executor, work: Callable[["Block"], Any]) -> None:
        self.executor, self.work, self.key = executor, work, uuid.uuid4().hex
        self.has_answered = False

    @cached_property
    def payload(self) -> bytes:
        return pickle.dumps(self.work, pickle.HIGHEST_PROTOCOL)

    def __call__(self, block: "Block") -> Any:
        """The block's result, or None if it was abandoned: a distant run cannot be cut short."""
        try:
            if isinstance(self.executor, ThreadPoolExecutor):
                return self.executor.submit(self.work, block).result()
            return self._send(block)
        except (CancelledError, BrokenExecutor, ConnectionError) as error:
            raise ExecutorLost(f"the executor was lost: {type(error).__name__}") from None

    def _send(self, block: "Block") -> Any:
        payload = None
        while not self._is_unwanted(block):
            # Clocks differ between machines, so a deadline travels as the seconds left.
            sent = replace(block, deadline=block.deadline - perf_counter())
            future = self.executor.submit(_run, self.key, payload, sent)
            while not (future.done() or self._is_unwanted(block)):
                wait([future], 0.05)
            if not future.done():
                future.cancel()
            elif (found := future.result()) is not None:
                self.has_answered = True
                return found
            payload = self.payload
        return None

    def _is_unwanted(self, block: "Block") -> bool:
        """A first answer is waited for however late it is, since its worker may be compiling kernels."""
        return block.stopped or (self.has_answered and perf_counter() > block.deadline + LATE)


def _run(key: str, payload: bytes | None, block: "Block") -> Any:
    block.deadline += perf_counter()
    work = _received.get(key)
    if work is None and payload is not None:
        work = _received[key] = pickle.loads(payload)
        for old in list(_received)[:-KEPT]:
            _received.pop(old, None)
    return None if work is None else work(block)
