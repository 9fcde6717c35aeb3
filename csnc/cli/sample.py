"""The subcommand that samples."""

import json
import sys
from typing import Annotated

from typer import Exit

from csnc.cli import NOT_FOUND
from csnc.cli.options import Input, Json, grouped, panel, print_warnings
from csnc.cli.progress import progress_bar

_sampling = panel("Sampling")


@grouped
def sample(
    source: Input,
    count: Annotated[int, _sampling("-n", "--samples", help="Draw N (10,000 by default).", metavar="N")] = 10_000,
    temperature: Annotated[float, _sampling(help="Higher is more even (1 by default).", metavar="T")] = 1,
    seed: Annotated[int | None, _sampling(help="Repeat earlier samples.", metavar="S")] = None,
    method: Annotated[str, _sampling(help="One of auto, exact, chains.", metavar="M")] = "auto",
    sweeps: Annotated[int | None, _sampling(help="Make N sweeps between a chain's samples.", metavar="N")] = None,
    threads: Annotated[int | None, _sampling(help="Use N threads, not all the cores.", metavar="N")] = None,
    as_json: Json = False,
) -> None:
    """Draw valid states in proportion to exp(goodness / temperature), and print how often each hypothesis is true."""
    from csnc.analysis.sampling.listing import NoValidState

    problem = source.load()
    try:
        with progress_bar("sampling"):
            samples = problem.sample(
                count, temperature=temperature, seed=seed, method=method, sweeps=sweeps, threads=threads
            )
    except NoValidState as error:
        print(error, file=sys.stderr)
        raise Exit(NOT_FOUND) from None
    print(json.dumps(samples.to_dict()) if as_json else samples, flush=True)
    print_warnings([samples.warning] if samples.warning else [])
