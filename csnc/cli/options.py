"""The options that several commands share, each declared once."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, fields, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Argument, Exit, Option

import csnc
from csnc.base.diagnostics import Diagnostic, ProblemError, and_more
from csnc.cli import INTERRUPTED, NOT_FOUND
from csnc.cli.progress import progress_bar
from csnc.formats.readers import FORMATS
from csnc.solve.methods import OPTIONS
from csnc.solve.outcome import Outcome

MOST_WARNINGS = 20  # More would push the answer off the screen.

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Output = Annotated[Path, Option("-o", "--output", metavar="OUT", help="The file to write.", show_default=False)]


def panel(title: str) -> Callable[..., Any]:
    """Makes options that the help lists together."""
    return partial(Option, rich_help_panel=title, show_default=False)


def _search(help: str, metavar: str | None = None) -> Any:
    return panel("Search")(help=help, metavar=metavar)


def print_warnings(warnings: list[Diagnostic]) -> None:
    for warning in [*warnings[:MOST_WARNINGS], *and_more(len(warnings) - MOST_WARNINGS, "warning")]:
        print(warning, file=sys.stderr)


@dataclass
class Input:
    file: Annotated[str, Argument(metavar="FILE", help="The problem, or - for standard input.", show_default=False)]
    define: Annotated[list[str] | None, Option("-D", metavar="NAME=VALUE", help="Replace a param.")] = None
    added: Annotated[list[str] | None, Option("--with", metavar="STATEMENT", help="Add a statement.")] = None
    format: Annotated[str | None, Option(metavar="NAME", help=f"Read FILE as one of {', '.join(FORMATS)}.")] = None
    maximize: Annotated[bool, Option("--maximize", help="Maximise a .qubo file.")] = False
    limit_factor: Annotated[float, Option(metavar="F", help="Multiply every size limit by F.")] = 1

    def load(self) -> csnc.Problem:
        params = {}
        for definition in self.define or ():
            name, equals, value = definition.partition("=")
            if not equals:
                raise ProblemError(f"-D takes NAME=VALUE, not '{definition}'")
            params[name.strip()] = value.strip()
        problem = csnc.load(
            sys.stdin.buffer if self.file == "-" else self.file,
            params,
            statements=self.added or (),
            format=self.format,
            maximize=self.maximize,
            limit_factor=self.limit_factor,
        )
        print_warnings(problem.warnings)
        return problem


@dataclass
class SearchOptions:
    method: Annotated[str | None, _search("One of " + ", ".join(OPTIONS) + ", with any options in brackets.", "M")] = (
        None
    )
    runs: Annotated[int | None, _search("Make N independent runs.", "N")] = None
    seed: Annotated[int | None, _search("Repeat an earlier search.", "S")] = None
    time: Annotated[float | None, _search("Search for this long, or until proved best.", "SECONDS")] = None
    target: Annotated[float | None, _search("Stop at this goodness, or at this cost if it minimises.", "G")] = None
    gap: Annotated[float | None, _search("Stop within this share of the bound, such as 0.01.", "SHARE")] = None
    threads: Annotated[int | None, _search("Use N threads, not all the cores.", "N")] = None
    top: Annotated[str, _search("List up to K solutions (5 by default), or all.", "K|all")] = "5"
    cluster: Annotated[
        bool, Option("--cluster", help="Sort the solutions into families.", rich_help_panel="Search")
    ] = False
    vigilance: Annotated[float | None, _search("How alike a family must be, up to 1.", "R")] = None
    within: Annotated[float | None, _search("Cluster only solutions within X of the best.", "X")] = None
    scheduler: Annotated[str | None, _search("Run on the Dask cluster at this address.", "ADDRESS")] = None

    @property
    def is_asked_for(self) -> bool:
        return self != SearchOptions()

    def solve(self, problem: csnc.Problem, **more: Any) -> csnc.Result:
        with self.options(problem) as options:
            return problem.solve(**options, **more)

    @contextmanager
    def options(self, problem: csnc.Problem) -> Iterator[dict[str, Any]]:
        """The keywords for `solve`, which hold a progress bar and any cluster open."""
        options = {**vars(self), "top": int(self.top) if self.top.isdecimal() else self.top}
        bar = progress_bar(as_cost=problem.network.minimises)
        with _cluster(options.pop("scheduler")) as executor, bar as progress:
            yield options | {"executor": executor, "progress": progress}


@dataclass
class StartOptions:
    start: Annotated[Path | None, _search("Begin from an earlier answer, as solve -o writes it.", "FILE")] = None
    stay: Annotated[float | None, _search("Make each change from the start cost W.", "W")] = None


def _cluster(address: str | None) -> AbstractContextManager[Any]:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise ProblemError(
            "--scheduler needs Dask", None, f'install it with: {sys.executable} -m pip install "dask[distributed]"'
        ) from None
    try:
        client: AbstractContextManager[Any] = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ProblemError(f"cannot reach the scheduler: {error}") from None
    return client


def exit_for(result: Outcome) -> Exit:
    return Exit(INTERRUPTED if result.interrupted else NOT_FOUND if result.status in ("unknown", "infeasible") else 0)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each field of a dataclass parameter as a parameter of its own."""
    groups: dict[str, Any] = {name: kind for name, kind in get_type_hints(command).items() if is_dataclass(kind)}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        parameters += inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]

    @wraps(command)
    def call(**arguments: Any) -> None:
        for name, kind in groups.items():
            arguments[name] = kind(**{field.name: arguments.pop(field.name) for field in fields(kind)})
        command(**arguments)

    call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call
