"""A progress bar on standard error, for work that turns out to be long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from csnc.solve.runtime.watch import Listener
from csnc.views.text.layout import number

PATIENCE = 0.7  # Seconds before the bar appears, so that quick work does not flash one.


@contextmanager
def progress_bar(activity: str = "preparing", *, as_cost: bool = False) -> Iterator[Listener | None]:
    """Pulses until the first report of progress. It shows nothing unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    finished = Event()
    title, sign = ("best cost", -1) if as_cost else ("best", 1)
    latest: list[tuple[float, float | None]] = []

    def show() -> None:
        if finished.wait(PATIENCE):
            return
        from rich import console, progress

        parts = (
            "{task.description}",
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
        )
        terminal = console.Console(stderr=True)
        with progress.Progress(*parts, console=terminal, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(activity, total=None)
            while not finished.wait(0.1):
                for share, best in latest[-1:]:
                    label = "searching" if best is None else f"{title} {number(float(f'{sign * best:.9g}'))}"
                    bar.update(task, description=label, completed=share, total=1)

    def report(share: float, best: float | None) -> None:
        latest[:] = [(share, best)]

    thread = Thread(target=show, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        finished.set()
        thread.join()
