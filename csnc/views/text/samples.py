"""Samples as text: how they were drawn, how far they can be trusted, and the marginals."""

import textwrap
from collections.abc import Sequence
from math import ceil, sqrt

from csnc.analysis.sampling.draws import Draws
from csnc.analysis.sampling.mixing import WORST_R_HAT
from csnc.base.diagnostics import Diagnostic, and_more, plural, printable
from csnc.views.text.layout import columns, indent, number, table

MOST_SHOWN = 600  # Names in one list: a few screens.


def describe_samples(draws: Draws, width: int) -> list[str]:
    drawn = f"{plural(len(draws), 'sample')} at temperature {number(draws.temperature)}, seed {draws.seed}"
    if draws.mixing is None:
        how = f"They are exact: independent draws from {plural(draws.valid_states or 0, 'valid state')}, all listed."
    else:
        how = f"They are from Markov chains, {plural(draws.mixing.sweeps, 'sweep')} apart. "
        how += f"At worst, R-hat is {draws.r_hat:.3f} and the effective sample size is {draws.effective_size:,.0f}."
    if not draws.mixed:
        how += " The chains have not mixed, so these figures cannot be trusted."
    elif draws.marginals:
        how += f" A share has a standard error of {ceil(1e4 * 0.5 / sqrt(draws.effective_size)) / 1e4:g} at most."
    lines, exact = [drawn, *textwrap.wrap(how, width)], draws.probabilities
    rows = [[name, f"{share:.4f}"] for name, share in draws.marginals.items()]
    if exact is None:
        lines += _section("Share of the samples in which each is true", rows, width)
    else:
        rows = [[*row, f"({exact[row[0]]:.4f})"] for row in rows]
        lines += _section("Share of the samples in which each is true (and its exact probability)", rows, width)
    return lines + _section("Means", [[name, f"{mean:.6g}"] for name, mean in draws.means.items()], width)


def unmixed_warning(draws: Draws) -> Diagnostic | None:
    if draws.mixing is None or draws.mixed:
        return None
    mixing, network = draws.mixing, draws.network
    sign = f"R-hat is {mixing.r_hat:.3g}, and should be under {WORST_R_HAT}"
    if mixing.r_hat <= WORST_R_HAT:
        sign = "each stays near its own states"
    return Diagnostic(
        "the chains have not mixed, so the samples may be far from the distribution",
        network.name,
        (
            f"{sign}; they disagree most about {network.names[mixing.slowest]}",
            f"raise the temperature, or the sweeps between samples, which were {mixing.sweeps:,}",
        ),
        "warning",
    )


def _section(title: str, rows: Sequence[Sequence[str]], width: int) -> list[str]:
    if not rows:
        return []
    lines = table([[printable(name), *figures] for name, *figures in rows[:MOST_SHOWN]], right=(1, 2))
    rest = [f"{line} (--json has them all)" for line in and_more(len(rows) - MOST_SHOWN)]
    return ["", f"{title}:", *indent([*columns(lines, width - 2), *rest])]
