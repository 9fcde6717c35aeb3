"""What csnc reads for itself in an LP file's text, around HiGHS's reader."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from csnc.base.diagnostics import Location, ProblemError, Source

COMMENT = r"\\.*"
# Gurobi and others write x[a,1]. HiGHS takes any bracket for the start of a quadratic term, but allows any character
# past ASCII in a name. So the marks in a subscript go to it as characters of Unicode's private area.
SUBSCRIPT = re.compile(r"\[(?<=[^\s+\-*:\[]\[)(?:[^\s\[\]\\]|\[[^\s\[\]\\]*\])*\]")
DISGUISE = {ord(mark): 0xE000 + ord(mark) for mark in "[]+-*/^:;<>="}
UNDISGUISE = {private: mark for mark, private in DISGUISE.items()}
SECTION = re.compile(
    r"\n[ \t]*(?:(bin|binary|binaries)|gen|generals?|integers?|semi\S*|bounds?|sos|s\.?t\.?|subject|such|end)(?!\S)",
    re.IGNORECASE,
)
ROWS = re.compile(r"^[ \t]*(?:s\.?t\.?|subject\s+to|such\s+that)(?!\S)", re.IGNORECASE | re.MULTILINE)
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# Passes over right-hand sides and names, to find a number with no variable.
CONSTANT = re.compile(rf"[<>=]+[\s+-]*\S+|(?>({NUMBER}))(?=\s*[-+<>=])|(?>{NUMBER})|[^\s+\-<>=:]+")
UNNAMED = "HiGHS_R"


class LpText:
    comment, integral = COMMENT, "list it under General"

    def __init__(self, source: Source) -> None:
        self.source = source
        self.for_highs = SUBSCRIPT.sub(lambda match: match[0].translate(DISGUISE), source.text)

    def refusal(self, message: str) -> ProblemError:
        """From HiGHS's own message, which has the place and a line of carets."""
        message, source = message.translate(UNDISGUISE), self.source
        headline, notes = message.partition("\n")[0].replace("`", "'"), re.findall(r"= help: (.*)", message)
        notes = [note.replace("`", "'") for note in notes]
        if "found end of file" in headline:
            notes.append("is the file cut short?")
        if "section keyword" in headline:
            notes.append("csnc reads the LP format of CPLEX, Gurobi and HiGHS, and not that of lp_solve")
        headline = headline.replace("is ignored", "is not allowed")
        if not (place := re.search(r"--> .*:(\d+):(\d+)\n(?:.*\n)*?.*\| *(\^+)", message)):
            return ProblemError(headline, source.name, *notes)
        line, column = min(int(place[1]), len(source.line_starts)), int(place[2])
        start = min(source.line_starts[line - 1] + column - 1, len(source.text))
        return ProblemError(headline, Location(source, start, start + len(place[3])), *notes)

    def amend(self, model: dict[str, Any]) -> None:
        if any("warnings were not shown" in message for message in model["log"]):
            self._check_no_constants()
        for key in ("names", "rows"):
            model[key] = [name if name.isascii() else name.translate(UNDISGUISE) for name in model[key]]
        if UNNAMED in "".join(model["rows"]):
            model["rows"] = [f"R{at}" if name.startswith(UNNAMED) else name for at, name in enumerate(model["rows"], 1)]
        if (model["low"] < 0).any() or (model["high"] > 1).any():  # HiGHS lets a bound widen a binary.
            binaries = self._binaries()
            is_binary = np.array([name in binaries for name in model["names"]], bool)
            model["low"][is_binary & (model["low"] < 0)] = 0
            model["high"][is_binary & (model["high"] > 1)] = 1
        if not model["names"] and not model["rows"]:
            raise ProblemError("the file has no variables and no rows", self.source.name)

    def _check_no_constants(self) -> None:
        """HiGHS drops them, and its warning of that may be among those that it left out."""
        text = re.sub(COMMENT, lambda comment: " " * len(comment[0]), self.for_highs)
        for heading in ROWS.finditer(text):
            following = SECTION.search(text, heading.end())
            for match in CONSTANT.finditer(text, heading.end(), following.start() if following else len(text)):
                if match[1] and float(match[1]):
                    message = "a constant on the left-hand side of a constraint is not allowed"
                    raise ProblemError(message, Location(self.source, *match.span()), "move it to the right-hand side")

    def _binaries(self) -> set[str]:
        _, *parts = SECTION.split(re.sub(COMMENT, "", self.source.text))
        return {
            name for is_binary, text in zip(parts[::2], parts[1::2], strict=True) if is_binary for name in text.split()
        }

    def row_lines(self, names: Sequence[str]) -> "_RowLines":
        return _RowLines(self.source.text, names)


class _RowLines:
    """Found only when one is asked for, since that takes longer than reading the file."""

    def __init__(self, text: str, names: Sequence[str]) -> None:
        self.text, self.names = text, names

    def __getitem__(self, row: int) -> int:
        return self._lines[row]

    @cached_property
    def _lines(self) -> list[int]:
        """Each row has one comparison. Its line is that of its name, or if it has none, of the comparison."""
        text, lines, line, last = re.sub(COMMENT, "", self.text), list[int](), 1, 0
        comparisons = (each.start() for each in re.finditer(f"{SUBSCRIPT.pattern}|([<>=]+)", text) if each[1])
        for name, end in zip(self.names, comparisons, strict=False):
            start = text.rfind(f"{name}:", last, end)
            lines.append(line + text.count("\n", last, end if start < 0 else start))
            line, last = line + text.count("\n", last, end), end
        return lines
