"""The subcommands that draw."""

import sys
from dataclasses import replace
from typing import Annotated, Any

from typer import Option

import csnc
from csnc.base.output import check_output, format_of
from csnc.cli.options import Input, Output, SearchOptions, exit_for, grouped
from csnc.cli.progress import progress_bar
from csnc.views.figures import FORMATS, VIEWS


def _hypotheses(name: str, help: str) -> object:
    return Option(name, metavar="HYPOTHESES", help=help, show_default=False)


def _cycles(text: str) -> list[int]:
    from csnc.views.figures.strip import checked_cycles

    try:
        numbers = [int(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise csnc.ProblemError(f"--cycles takes whole numbers such as 0,5,20, not '{text}'") from None
    return checked_cycles(numbers)


@grouped
def draw(
    source: Input,
    output: Output,
    search: SearchOptions,
    view: Annotated[str, Option(metavar="V", help=f"One of {', '.join(VIEWS)}.")] = "graph",
    focus: Annotated[
        list[str] | None, _hypotheses("--focus", "Draw only the graph around these, or trace only these.")
    ] = None,
    axes: Annotated[list[str] | None, _hypotheses("--axis", "One of the surface's axes. Give it twice.")] = None,
    cycles: Annotated[
        str | None, Option(metavar="LIST", help="The strip's cycles, such as 0,5,20.", show_default=False)
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="In place of the file's name. '' gives none.", show_default=False)
    ] = None,
) -> None:
    """Draw the problem as OUT.png, .svg or .pdf. With any search option, the graph shows the best solution."""
    from csnc.api import pictures

    format_of(output, FORMATS)
    pictures.check_view(view, has_focus=bool(focus), has_axes=bool(axes), has_cycles=cycles is not None)
    chosen = None if cycles is None else _cycles(cycles)
    problem = source.load()
    check_output(output, problem.inputs)
    # A view that searches for itself needs only the seed.
    needs_result = search.is_asked_for if view == "graph" else replace(search, seed=None).is_asked_for
    result = replace(search, cluster=search.cluster or view == "clusters").solve(problem) if needs_result else None
    with progress_bar("drawing"):
        figure = pictures.draw(
            problem, view, result, focus=focus or None, axes=axes or None, cycles=chosen, seed=search.seed, title=title
        )
        write_figure(figure, output)
    _finish(output, result)


def write_figure(figure: Any, output: Output) -> None:
    from csnc.views.figures.canvas import save_figure

    if not save_figure(figure, output):
        print("warning: the font lacks some characters of the names; an .svg file keeps them", file=sys.stderr)


@grouped
def report(
    source: Input,
    output: Output,
    search: SearchOptions,
    explain: Annotated[
        list[str] | None, _hypotheses("--explain", "Add the cost of having these the other way.")
    ] = None,
) -> None:
    """Solve, and write OUT.html: one page, to explore offline, with the source, the graph and the solutions."""
    from csnc.api import pictures

    format_of(output, [".html", ".htm"])
    problem = source.load()
    check_output(output, problem.inputs)
    result = search.solve(problem)
    with progress_bar("writing"):
        pictures.report(problem, output, result, explain=explain or ())
    _finish(output, result)


def _finish(output: Output, result: csnc.Result | None) -> None:
    print(f"wrote {output}")
    if result:
        raise exit_for(result)


COMMANDS = [draw, report]
