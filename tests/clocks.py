"""A clock for searches under test, so that no result depends on the machine's speed."""

from threading import current_thread, main_thread


class TickingClock:
    """Moves on each time that a search reads it. The main thread reads it at real intervals, so that does not count."""

    def __init__(self, tick):
        self.tick, self.now = tick, 0.0

    def __call__(self):
        if current_thread() is not main_thread():
            self.now += self.tick
        return self.now
