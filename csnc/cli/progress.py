"""A progress bar on standard error, for work that turns out to be long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from csnc.solve.outcome import relative_gap
from csnc.solve.runtime.watch import Listener
from csnc.views.text.layout import number, percent

PATIENCE = 0.7  # Seconds before the bar appears, so that quick work does not flash one.


def _label(best: float | None, bound: float | None, as_cost: bool) -> str:
    def shown(goodness: float) -> str:
        return number(float(f"{-goodness if as_cost else goodness:.9g}"))

    if best is None:
        return "searching"
    label = f"{'best cost' if as_cost else 'best'} {shown(best)}"
    return label if bound is None else f"{label}, bound {shown(bound)}, gap {percent(relative_gap(best, bound))}"


@contextmanager
def progress_bar(activity: str = "preparing", *, as_cost: bool = False) -> Iterator[Listener | None]:
    """Pulses until the first report of progress. It shows nothing unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    finished = Event()
    latest: list[tuple[float, float | None, float | None]] = []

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
                for share, best, bound in latest[-1:]:
                    label = _label(best, bound, as_cost)
                    bar.update(task, description=label, completed=share, total=1)

    def report(share: float, best: float | None, bound: float | None = None) -> None:
        latest[:] = [(share, best, bound)]

    thread = Thread(target=show, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        finished.set()
        thread.join()
