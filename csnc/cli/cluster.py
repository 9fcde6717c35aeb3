"""The subcommand that clusters a table."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import csnc
from csnc.base.diagnostics import ProblemError
from csnc.base.limits import Limits
from csnc.base.output import Inputs, check_output, format_of
from csnc.base.text import read_stream
from csnc.cli.options import Json, panel
from csnc.cli.pictures import write_figure
from csnc.cli.progress import progress_bar
from csnc.views.figures import FORMATS
from csnc.views.figures.art import ART_VIEWS
from csnc.views.text.layout import page_width

_reading, _learning = panel("Reading"), panel("Learning")
_drawing = panel("Drawing, with -o OUT.png, .svg or .pdf")


def cluster(
    file: Annotated[str, Argument(metavar="TABLE.csv", help="The table, or - for standard input.", show_default=False)],
    ignore: Annotated[
        list[str] | None, _reading(help="Leave out a column, by name or number.", metavar="COLUMN")
    ] = None,
    categorical: Annotated[list[str] | None, _reading(help="Read a column as categories.", metavar="COLUMN")] = None,
    numeric: Annotated[list[str] | None, _reading(help="Read a column as numbers.", metavar="COLUMN")] = None,
    header: Annotated[bool | None, _reading("--header/--no-header", help="Whether the table has a header.")] = None,
    limit_factor: Annotated[float, _reading(help="Multiply every size limit by F.", metavar="F")] = 1,
    vigilance: Annotated[float | None, _learning(help="How alike a cluster must be, up to 1.", metavar="R")] = None,
    complement: Annotated[bool, _learning("--complement", help="Count a shared no as much as a shared yes.")] = False,
    learning: Annotated[
        str, _learning(help="ART1's learning: auto (the default), fast, or slow for noisy rows.", metavar="SPEED")
    ] = "auto",
    gain: Annotated[float | None, _learning("-L", "--L", help="ART1's L, above 1 (2 by default).", metavar="L")] = None,
    max_clusters: Annotated[int | None, _learning(help="Use at most N clusters.", metavar="N")] = None,
    when_full: Annotated[
        str, _learning(help="For a row that all N refuse: outlier (the default), add or lower.", metavar="ANSWER")
    ] = "outlier",
    max_epochs: Annotated[int, _learning(help="Stop after N passes (100 by default).", metavar="N")] = 100,
    seed: Annotated[int | None, _learning(help="Shuffle the rows with this seed.", metavar="S")] = None,
    trace: Annotated[bool, _learning("--trace", help="Print every step of the search.")] = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="OUT", help="Write each row's label as OUT.csv, or a picture.")
    ] = None,
    view: Annotated[str | None, _drawing(help=f"One of {', '.join(ART_VIEWS)}.", metavar="V")] = None,
    shape: Annotated[str | None, _drawing(help="Draw a row as a bitmap, such as 7x5.", metavar="HIGHxWIDE")] = None,
    row: Annotated[str | None, _drawing(help="Whose search to draw, by name or number.", metavar="R")] = None,
    epoch: Annotated[int | None, _drawing(help="Draw the search in this pass.", metavar="N")] = None,
    title: Annotated[str | None, _drawing(help="The picture's heading.", metavar="TEXT")] = None,
    as_json: Json = False,
) -> None:
    """Sort a table's rows into clusters: with ART1, or with ART2 if it has numbers."""
    from csnc.views.text.table import describe_table

    picture: dict[str, Any] = {"view": view, "shape": shape, "row": row, "epoch": epoch, "title": title}
    draws = output is not None and format_of(output, [".csv", *FORMATS]) != ".csv"
    if draws:
        from csnc.api.art_pictures import check_view

        check_view(view, shape=shape, row=row, epoch=epoch)
    elif given := [name for name, value in picture.items() if value is not None]:
        raise ProblemError(f"--{given[0]} is for a picture", None, "name one with -o, as in -o clusters.png")
    if output:
        check_output(output, Inputs(sys.stdin.buffer if file == "-" else file))
    text = read_stream(sys.stdin.buffer, "<stdin>", Limits(limit_factor)) if file == "-" else None
    answer: Any = when_full  # cluster_table checks both.
    speed: Any = learning
    with progress_bar("clustering"):
        result = csnc.cluster_table(
            file if text is None else "<stdin>",
            vigilance,
            ignore=ignore or (),
            categorical=categorical or (),
            numeric=numeric or (),
            header=header,
            complement=complement,
            learning=speed,
            L=gain,
            max_clusters=max_clusters,
            when_full=answer,
            max_epochs=max_epochs,
            seed=seed,
            trace=trace,
            limit_factor=limit_factor,
            text=text,
        )
    for warning in result.warnings:
        print(warning, file=sys.stderr)
    if output and draws:
        from csnc.api.art_pictures import draw_art

        with progress_bar("drawing"):
            write_figure(draw_art(result, **picture), output)
    elif output:
        result.save(output)
    if result.trace:
        print(f"{result.trace}\n", file=sys.stderr if as_json else sys.stdout)
    print(json.dumps(result.to_dict()) if as_json else "\n".join(describe_table(result, page_width() - 2)))
    if output and not as_json:
        print(f"\nwrote {output}")
