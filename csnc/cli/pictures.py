"""The subcommands that draw."""

from typing import Annotated

from typer import Option

import csnc
from csnc.cli.options import Input, Output, Search, exit_for, grouped
from csnc.cli.progress import progress_bar
from csnc.formats.output import format_of


@grouped
def draw(
    source: Input,
    output: Output,
    search: Search,
    view: Annotated[str, Option(help="What to draw.")] = "graph",
) -> None:
    """Draw the problem as OUT.png, .svg or .pdf. With any search option, the best solution is shown on it."""
    from csnc.views.canvas import FORMATS, save_figure

    format_of(output, FORMATS)
    problem = source.load()
    result = search.solve(problem) if search.is_asked_for else None
    with progress_bar("drawing"):
        save_figure(csnc.draw(problem, view, result), output)
    print(f"wrote {output}")
    if result:
        raise exit_for(result)


COMMANDS = [draw]
