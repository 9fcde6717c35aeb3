"""What csnc reads for itself in an MPS file's text: the parts that HiGHS's reader would pass over in silence."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.formats.lines import locate_word

# For each section, how many words its lines may have.
WIDTHS = {
    "ROWS": (2,),
    "COLUMNS": (3, 5),
    "RHS": (2, 3, 4, 5),
    "RANGES": (3, 5),
    "BOUNDS": (2, 3, 4),
    "QUADOBJ": (3, 5),
    "QMATRIX": (3, 5),
    "QSECTION": (3, 5),
    "OBJSENSE": (1,),
    "OBJNAME": (1,),
    "NAME": (),
    "ENDATA": (),
}
REFUSED = {
    "SOS": "SOS constraints",
    "SETS": "SOS constraints",
    "QCMATRIX": "quadratic constraints",
    "CSECTION": "conic constraints",
    "INDICATORS": "indicator constraints",
    "LAZYCONS": "lazy constraints",
    "USERCUTS": "user cuts",
    "GENCONS": "general constraints",
    "PWLOBJ": "piecewise-linear objectives",
}
WITH_ARGUMENTS = {"NAME", "OBJSENSE", "OBJNAME", "QSECTION", "QCMATRIX", "CSECTION"}
SENSES = {"MAX": True, "MAXIMIZE": True, "MAXIMISE": True, "MIN": False, "MINIMIZE": False, "MINIMISE": False}


class MpsText:
    comment, integral = r"^\*.*", "put it between INTORG and INTEND markers"

    def __init__(self, source: Source) -> None:
        self.source, self.for_highs = source, source.text
        self.maximises = source.text.startswith("*SENSE:Maximize")  # PuLP says so only in this comment.
        self.lines: dict[str, int] = {}  # Of each row.
        self.columns: dict[str, int] = {}  # The first line of each.
        self.pairs: set[tuple[str, str]] = set()
        self.objective: str | None = None
        self._scan()

    def _scan(self) -> None:
        section, last = "", 1
        for number, line in enumerate(self.source.text.split("\n"), 1):
            if not (words := line.split()) or line[0] == "*":
                continue
            last = number
            if section == "ENDATA":
                raise self._error(number, "the file goes on after ENDATA")
            if len(words) == 1 or not line[0].isspace():
                keyword = words[0].upper()
                if (keyword in WIDTHS or keyword in REFUSED) and (len(words) == 1 or keyword in WITH_ARGUMENTS):
                    if keyword in REFUSED:
                        raise self._error(number, f"{REFUSED[keyword]} are not supported")
                    section, words = keyword, words[1:]
                    if not words or section not in ("OBJSENSE", "OBJNAME"):
                        continue
            if section == "COLUMNS" and len(words) in (3, 5):
                if words[1] != "'MARKER'":
                    self.columns.setdefault(words[0], number)
            else:
                self._record(section, words, number)
        if section != "ENDATA":
            raise self._error(last, "the file ends without ENDATA", "is the file cut short?")

    def _record(self, section: str, words: list[str], number: int) -> None:
        if not WIDTHS.get(section):
            raise self._error(number, "expected a section of an MPS file, such as NAME or ROWS")
        if len(words) not in WIDTHS[section]:
            message = f"a line of {section} has {' or '.join(map(str, WIDTHS[section]))} fields, not {len(words)}"
            raise self._error(number, message, "fields are parted by spaces, so a name cannot hold one")
        if words[0].upper() in WITH_ARGUMENTS:
            raise self._error(number, f"'{words[0]}' would be read as a keyword here", "rename it")
        if section == "OBJSENSE":
            if words[0].upper() not in SENSES:
                raise self._error(number, "the sense must be MAX or MIN")
            self.maximises = SENSES[words[0].upper()]
        elif section == "OBJNAME":
            self.objective = words[0]
        elif section == "ROWS":
            if words[1] in self.lines:
                raise self._error(number, f"the row '{words[1]}' is already declared, at line {self.lines[words[1]]}")
            if words[0] == "N" and self.objective is not None:
                if self.objective != words[1]:
                    raise self._error(number, f"the objective, '{self.objective}', must be the first N row")
                self.objective = None
            self.lines[words[1]] = number
        elif section in ("QUADOBJ", "QSECTION"):  # Solvers differ on what the other triangle would mean.
            if words[0] != words[1] and (words[1], words[0]) in self.pairs:
                raise self._error(number, f"{section} lists each pair once", "the whole matrix goes under QMATRIX")
            self.pairs.add((words[0], words[1]))
        elif section == "BOUNDS" and self.columns.keys().isdisjoint(words[1:3]):
            raise self._error(number, "this bound is for a variable that is not in COLUMNS")
        elif section == "RHS" and not self.lines.keys() >= set(words[-2::-2]):
            raise self._error(number, "expected the name of a row before each value")

    def _error(self, line: int, message: str, *notes: str) -> ProblemError:
        return ProblemError(message, locate_word(self.source, line, 0), *notes)

    def refusal(self, message: str) -> ProblemError:
        """HiGHS's message has no place, so this is the last line with all the words that it quotes."""
        quoted = {word for pair in re.findall(r'"([^"]*)"|\((\S*)\)', message) for word in "".join(pair).split()}
        records = enumerate(map(str.split, self.source.text.split("\n")), 1)
        found = [(number, words) for number, words in records if quoted and quoted <= set(words)]
        place: Location | str = locate_word(self.source, found[-1][0], 0) if found else self.source.name
        if "with spaces" in message and found:
            unknown = [word for word in found[-1][1][1::2] if word not in self.lines]
            message = f"the row '{unknown[0]}' is not in ROWS" if unknown else message
        message = message.removesuffix(": ignored")
        return ProblemError(message[:1].lower() + message[1:], place)

    def amend(self, model: dict[str, Any]) -> None:
        model["maximises"] = self.maximises
        if missing := self.columns.keys() - set(model["names"]):
            name = min(missing, key=self.columns.__getitem__)
            raise self._error(self.columns[name], f"the variable '{name}' would be read as a keyword", "rename it")

    def row_lines(self, names: Sequence[str]) -> Ints:
        return np.array([self.lines[name] for name in names], np.int64)
