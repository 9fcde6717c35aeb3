"""Work that is done when it is first needed."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import TypeVar

Made = TypeVar("Made")


def once(make: Callable[[], Made]) -> Callable[[], Made]:
    """A second caller waits for the first, which may be a search that ran out of time and was left behind."""
    lock, cached = Lock(), cache(make)

    def made() -> Made:
        with lock:
            return cached()

    return made
