"""The subcommands."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import csnc
from csnc.base.diagnostics import ProblemError, plural
from csnc.base.output import Inputs, check_output
from csnc.cli import INTERRUPTED, pictures
from csnc.cli.cluster import cluster
from csnc.cli.explore import explore
from csnc.cli.options import Input, Json, Output, SearchOptions, StartOptions, exit_for, grouped, print_warnings
from csnc.cli.progress import progress_bar
from csnc.cli.sample import sample
from csnc.model.answers import families_named
from csnc.model.protocol import left_out_of_exports
from csnc.views.text.layout import table
from csnc.views.text.terms import describe_sizes

TraceFile = Annotated[Path | None, Option(metavar="FILE", help="Write every cycle of the best run as CSV.")]
AnswerFile = Annotated[
    Path | None, Option("-o", "--output", metavar="OUT", help="Write the answer as OUT.csv, .xlsx or .json.")
]
Show = Annotated[list[str] | None, Option(metavar="NAME", help="Print and write only this family or definition.")]
Ground = Annotated[bool, Option("--ground", help="Print the ground statements instead, one to a line.")]
PenaltyScale = Annotated[float, Option(metavar="F", help="Multiply each penalty by F. Under 1 gives up the guarantee.")]
HypothesisArguments = Annotated[list[str] | None, Argument(metavar="[NAME]...", show_default=False)]

app = Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"csnc {version('csnc')}")
        raise Exit


@app.callback()
def root(
    _: Annotated[bool, Option("--version", help="Show the version.", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Compile, solve and draw constraint problems written in .csn files."""


@app.command()
@grouped
def solve(
    source: Input,
    search: SearchOptions,
    earlier: StartOptions,
    output: AnswerFile = None,
    show: Show = None,
    as_json: Json = False,
    trace: TraceFile = None,
) -> None:
    """Search for the best valid states."""
    problem, show = source.load(), show or []
    starts = [earlier.start] if earlier.start else []
    families_named(problem.network, show)  # A slip in a name should not wait for the search.
    if output:
        from csnc.api.saving import families_to_save

        families_to_save(problem.network, output, show)
    if trace:
        check_output(trace, problem.inputs.along_with(*starts))
        if output and output.resolve() == trace.resolve():
            raise ProblemError("the answer and the trace would replace each other", str(trace), "give them two names")
        problem.steps(search.method)  # Refuses a method that has no cycles, before any search.
    result = search.solve(problem, **vars(earlier))
    try:
        print(json.dumps(result.to_dict(show)) if as_json else result.to_text(show), flush=True)
    finally:  # A pipe that has closed, as with `| head`, must not cost the answer.
        is_saved = output and _save(result, output, show, Inputs(*starts))
    if is_saved and not as_json:
        print(f"\nwrote {output}")
    if trace and not result.interrupted:
        result.save_trace(trace)
    raise exit_for(result)


def _save(result: csnc.Result, output: Path, show: list[str], starts: Inputs) -> bool:
    """A near miss never takes the place of a plan."""
    if not result.best.valid and (output.suffix.lower() != ".json" or output in starts):
        print(f"{output} was not written, because no valid state was found", file=sys.stderr)
        return False
    result.save(output, show)
    return True


@app.command()
@grouped
def explain(
    source: Input,
    search: SearchOptions,
    earlier: StartOptions,
    hypotheses: HypothesisArguments = None,
    as_json: Json = False,
) -> None:
    """Show the best state's merit by statement, or why each hypothesis, integer or definition is as it is."""
    problem = source.load()
    with search.options(problem) as options:
        explanation = problem.explain(*hypotheses or (), **options, **vars(earlier))
    print(json.dumps(explanation.to_dict()) if as_json else explanation)
    raise Exit(INTERRUPTED) if explanation.interrupted else exit_for(explanation.result)


@app.command()
@grouped
def check(source: Input, ground: Ground = False) -> None:
    """Report errors and warnings, sizes, and each statement's penalty."""
    problem = source.load()
    if ground:
        sys.stdout.writelines(f"{line}\n" for line in problem.ground_statements())
        return
    with progress_bar("checking"):
        summary = problem.check()
    print_warnings(summary.warnings)
    print(summary)


@app.command(name="compile")
@grouped
def compile_(source: Input, output: Output, penalty_scale: PenaltyScale = 1) -> None:
    """Write the weight matrix as OUT.npz, .mtx, .csv, .qubo or .graphml, or an integer program as OUT.lp."""
    problem = source.load()
    with progress_bar("compiling"):
        problem.save(output, penalty_scale=penalty_scale)
    print_warnings(left_out_of_exports(problem.network.protocol))
    if output.suffix.lower() == ".lp":
        print(f"wrote {output}: {describe_sizes(problem.network)}")
        return
    matrix = problem.solver.lowering().scaled(penalty_scale)
    print_warnings([matrix.warning] if matrix.warning else [])
    print(f"wrote {output}: {plural(len(matrix.biases), 'unit')}, {plural(matrix.weights.nnz // 2, 'weight')}")


for command in (sample, *pictures.COMMANDS, explore, cluster):
    app.command()(command)


@app.command()
def examples(name: Annotated[str | None, Argument(metavar="[NAME]", show_default=False)] = None) -> None:
    """List the shipped problems, or copy one here with its data."""
    if name is None:
        print("\n".join(table(list(csnc.examples().items()))))
        return
    paths = csnc.copy_example(name)
    print(f"wrote {', '.join(map(str, paths))}; next: csnc solve {paths[0]}")
