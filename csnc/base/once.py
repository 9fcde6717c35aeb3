"""Work that is done when it is first needed."""

from collections.abc import Callable
from functools import cache, wraps
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

Made = TypeVar("Made")
Owner = TypeVar("Owner")


def once(make: Callable[[], Made]) -> Callable[[], Made]:
    """A second caller waits for the first, which may be a search that ran out of time and was left behind."""
    lock, cached = Lock(), cache(make)

    def made() -> Made:
        with lock:
            return cached()

    return made


def once_for_each(make: Callable[[Owner], Made]) -> Callable[[Owner], Made]:
    """What is made is kept for as long as its argument lives."""
    kept: WeakKeyDictionary[Owner, Made] = WeakKeyDictionary()

    @wraps(make)
    def made(owner: Owner) -> Made:
        if owner not in kept:
            kept[owner] = make(owner)
        return kept[owner]

    return made
