"""Writes an integer linear program as an LP file, in the part of the format that all the main solvers read."""

import re
from collections.abc import Iterable, Iterator, Mapping

from csnc.formats.row_names import RowNames
from csnc.language.values import plain_number
from csnc.lower.linear import CONSTANT, Linear
from csnc.model.integers import Integers
from csnc.model.network import Network

WIDTH = 100  # Some readers cut lines at 255 characters or 510.
LONGEST_NAME = 200  # CPLEX allows 255, and a number may have to be added.
FORBIDDEN = re.compile(r"[^A-Za-z0-9_(),.#$@]")
# What some reader would take for a number, or for a word of the format.
MISREAD = re.compile(
    r"[^A-Za-z_]|e[0-9]|inf|nan|(e|min|max|m(in|ax)im(um|i[sz]e)|s\.?t\.?|subject|such|bounds?|free|gen(erals?)?"
    r"|int(egers?)?|bin(ary|aries)?|semis?|sos|lazy|user|end)$",
    re.IGNORECASE,
)


class _Names:
    """Each is made legal, and unlike all before it."""

    def __init__(self) -> None:
        self.copies: dict[str, int] = {}

    def new(self, wanted: str) -> str:
        stem = FORBIDDEN.sub("_", wanted.replace("[", "(").replace("]", ")").replace('"', ""))[:LONGEST_NAME]
        name = stem = f"_{stem}" if MISREAD.match(stem) else stem
        while name in self.copies:
            self.copies[stem] += 1
            name = f"{stem}.{self.copies[stem]}"
        self.copies[name] = 1
        return name


def lp_lines(network: Network, linear: Linear) -> Iterator[str]:
    """The objective is the problem's cost, or its format's own measure, or else goodness."""
    own = [*network.names[: network.hypotheses], *Integers(network).names]
    namer, helpers = _Names(), range(1, len(linear.low) - len(own) + 1)
    names = [namer.new(name) for name in (*own, *(f"_h{number}" for number in helpers))] or [namer.new("_h1")]
    low, high = linear.low or [0], linear.high or [0]
    word, sign = network.terms or ("goodness", 1)
    yield "\\ Written by csnc. The variables _h1, _h2, ... are helpers."
    yield "Maximize" if sign > 0 else "Minimize"
    # SCIP knows only the variables that the objective or a row has.
    unused = set(range(len(names))).difference(*(row.terms for row in linear.rows))
    gains = dict.fromkeys(sorted(unused), 0.0) | {column: sign * gain for column, gain in linear.gains.items() if gain}
    constant = gains.pop(CONSTANT, 0)
    terms = [*_terms(gains or {0: 0}, names), *([f"{plain_number(constant):+}"] if constant else [])]
    yield from _wrapped([f"{namer.new(word)}:", *terms])
    yield "Subject To"
    yield from _rows(network, linear, names, namer)
    is_binary = [ends == (0, 1) for ends in zip(low, high, strict=True)]
    general = [column for column, binary in enumerate(is_binary) if not binary]
    if general:
        yield "Bounds"
        yield from (f" {low[column]} <= {names[column]} <= {high[column]}" for column in general)
        yield "General"
        yield from _wrapped(names[column] for column in general)
    if any(is_binary):
        yield "Binary"
        yield from _wrapped(name for name, binary in zip(names, is_binary, strict=True) if binary)
    yield "End"


def _rows(network: Network, linear: Linear, names: list[str], namer: _Names) -> Iterator[str]:
    labels = RowNames(network)
    for row in linear.rows:
        for sense, side in row.sides:
            label = namer.new(labels.of(row.origin))
            yield from _wrapped([f"{label}:", *_terms(row.terms or {0: 0}, names), f"{sense} {side}"])


def _terms(factors: Mapping[int, float], names: list[str]) -> Iterator[str]:
    for column, factor in factors.items():
        size = abs(factor) if isinstance(factor, int) else plain_number(abs(factor))
        yield f"{'-' if factor < 0 else '+'} {'' if size == 1 else f'{size} '}{names[column]}"


def _wrapped(words: Iterable[str]) -> Iterator[str]:
    line = ""
    for word in words:
        if line and len(line) + len(word) >= WIDTH:
            yield line
            line = "  "
        line += f" {word}"
    yield line
