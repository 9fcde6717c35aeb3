"""Runs blocks through any concurrent.futures executor, sending the problem only to a worker that lacks it."""

import pickle
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, wait
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from csnc.solve.workers import Block

KEPT = 2  # Problems that a worker remembers.
_received: dict[str, Callable[["Block"], Any]] = {}


class Remote:
    """A block goes out bare. A worker that has not seen its problem says so, and the block goes again with it.

    A worker that joins late, or replaces one that died, is served the same way.
    """

    def __init__(self, executor: Executor, work: Callable[["Block"], Any]) -> None:
        self.executor, self.key, self.payload = executor, uuid.uuid4().hex, pickle.dumps(work, pickle.HIGHEST_PROTOCOL)

    def __call__(self, block: "Block") -> Any:
        """The block's result, or None if it was stopped. A distant run cannot be cut short, so it is abandoned."""
        payload = None
        while not block.stopped:
            # Clocks differ between machines, so a deadline travels as the seconds left.
            future = self.executor.submit(
                _run, self.key, payload, replace(block, deadline=block.deadline - perf_counter())
            )
            while not (wait([future], 0.05).done or block.stopped):
                pass
            if not future.done():
                future.cancel()
            elif (found := future.result()) is not None:
                return found
            payload = self.payload
        return None


def _run(key: str, payload: bytes | None, block: "Block") -> Any:
    block.deadline += perf_counter()
    work = _received.get(key)
    if work is None and payload is not None:
        work = _received[key] = pickle.loads(payload)
        for old in list(_received)[:-KEPT]:
            _received.pop(old, None)
    return work and work(block)
