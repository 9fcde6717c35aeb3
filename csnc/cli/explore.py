"""The subcommand that serves the live page."""

import sys
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Option

from csnc.base.diagnostics import ProblemError
from csnc.cli.options import Input, grouped
from csnc.solve.runtime.request import checked_seed


@grouped
def explore(
    source: Input,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="Listen on this port. 0 picks a free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    seed: Annotated[int, Option(metavar="S", help="The seed of the first search and the first run.")] = 0,
) -> None:
    """Open the problem in the browser, live: cue units, pin answers, and follow the file as it is saved."""
    from csnc.explore.server import serve
    from csnc.explore.watched import WatchedFile

    def ready(address: str) -> None:
        print(address, flush=True)
        print(f"exploring {source.file}; Ctrl-C stops", file=sys.stderr)
        if not no_browser:  # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    if source.file == "-":
        raise ProblemError("explore follows a file as it is saved, so it cannot read standard input")
    serve(WatchedFile(Path(source.file), source.load), port, checked_seed(seed), ready)
