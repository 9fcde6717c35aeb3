"""Reads the pseudo-Boolean competitions' OPB format."""

import re
from fractions import Fraction
from math import inf

import numpy as np

from csnc.base.arrays import starts_of
from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.base.numbers import Numbers
from csnc.formats.program import Program, Rows
from csnc.language.literals import Items

COMMENT = re.compile(r"^[ \t]*\*.*", re.MULTILINE)
HEADER = re.compile(r"\s*\*.*#constraint= *([0-9]{1,18})")
TOKEN = re.compile(r"[<>=]+|[+-]\s*[0-9.]+|[^\s<>=+\-:*]+:?|[^\s*]")
NUMBER = re.compile(r"[+-]?\s*[0-9]{1,90}(\.[0-9]{1,90})?")
LITERAL = re.compile(r"~?[A-Za-z_][\w\[\](){},.#$@^]*")

Number = int | Fraction
Term = tuple[Number, list[int]]


def read_opb(source: Source) -> Program:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.start, self.statement = source, 0, ""
        self.variables: dict[str, int] = {}
        self.literals: dict[str, int] = {}  # This and `numbers` save matching a word again.
        self.numbers: dict[str, Number] = {}

    def read(self) -> Program:
        text = COMMENT.sub(lambda match: " " * len(match[0]), self.source.text)
        *statements, rest = text.split(";")
        sense, objective, line = "", list[Term](), 1
        rows, lines, bounds = list[list[Term]](), list[int](), list[tuple[str, Number]]()
        for self.statement in statements:
            words = TOKEN.findall(self.statement)
            if words[:1] in (["min:"], ["max:"]):
                if sense:
                    raise self._error(0, "the file already has an objective")
                sense, objective = words[0], self._terms(words, 1, len(words))
            elif words[:1] == ["soft:"]:
                raise self._error(0, "this is a WBO file, whose soft constraints csnc cannot read")
            elif words:
                rows.append(self._terms(words, 0, len(words) - 2))
                bounds.append(self._bound(words))
                lines.append(line + self.statement.count("\n", 0, self.statement.index(words[0])))
            self.start, line = self.start + len(self.statement) + 1, line + self.statement.count("\n")
        self.statement = rest
        if rest.strip():
            raise self._error(0, "this does not end with ';'", "is the file cut short?")
        header = HEADER.match(self.source.text)
        if header and int(header[1]) != len(rows):
            message = f"the header promises {int(header[1]):,} constraints, but the file has {len(rows):,}"
            note = "is the file cut short?" if len(rows) < int(header[1]) else ""
            raise ProblemError(message, Location(self.source, *header.span(1)), note)
        if not (header or rows or sense):
            raise ProblemError("the file has no objective and no constraints", Location(self.source, 0, 0))
        return self._program(rows, lines, bounds, objective, sense == "max:")

    def _terms(self, words: list[str], begin: int, end: int) -> list[Term]:
        terms: list[Term] = []
        for at in range(begin, end):
            if (literal := self._literal(words[at])) is not None:
                if not terms:
                    raise self._error(at, "a term begins with its factor, as in +1 x1")
                if literal not in terms[-1][1]:
                    terms[-1][1].append(literal)
            elif (number := self._number(words[at])) is not None:
                terms.append((number, []))
            elif words[at] in (">=", "=", "<="):
                raise self._error(at, "a constraint ends with its comparison, one number and ';'")
            else:
                raise self._error(at, "expected a number or a variable here")
            is_bare = len(terms) > 1 and not terms[-2][1]
            if is_bare or (not begin and at == end - 1 and not terms[-1][1]):  # An objective may end in a constant.
                raise self._error(at - is_bare, "this factor has no variable")
        return terms

    def _bound(self, words: list[str]) -> tuple[str, Number]:
        if len(words) < 2 or words[-2] not in (">=", "=", "<=") or (number := self._number(words[-1])) is None:
            raise self._error(max(len(words) - 2, 0), "a constraint ends with >=, = or <=, one number and ';'")
        return words[-2], number

    def _literal(self, word: str) -> int | None:
        if word not in self.literals and word not in self.numbers and LITERAL.fullmatch(word):
            variable = self.variables.setdefault(word.removeprefix("~"), len(self.variables))
            self.literals[word] = 2 * variable + word.startswith("~")
        return self.literals.get(word)

    def _number(self, word: str) -> Number | None:
        if word not in self.numbers and NUMBER.fullmatch(word):
            self.numbers[word] = (Fraction if "." in word else int)("".join(word.split()))
        return self.numbers.get(word)

    def _error(self, word: int, message: str, *notes: str) -> ProblemError:
        begin, end = (
            [match.span() for match in TOKEN.finditer(self.statement)][word] if self.statement.strip("* \n") else (0, 0)
        )
        return ProblemError(message, Location(self.source, self.start + begin, self.start + end), *notes)

    def _program(
        self,
        rows: list[list[Term]],
        lines: list[int],
        bounds: list[tuple[str, Number]],
        objective: list[Term],
        maximises: bool,
    ) -> Program:
        """The variables are put in order, with x2 before x10."""
        names = sorted(self.variables, key=lambda name: (name.rstrip("0123456789"), len(name), name))
        size, products = len(names), dict[tuple[int, ...], int]()

        def single(literals: list[int]) -> int:
            if len(literals) == 1:
                return literals[0]
            return 2 * products.setdefault(tuple(sorted(literals)), size + len(products))

        entries = [[single(literals) for _, literals in terms] for terms in rows]
        places = np.arange(size + len(products), dtype=np.int32)
        places[[self.variables[name] for name in names]] = np.arange(size)

        def items(lists: list[list[int]]) -> Items:
            literals = np.array([literal for each in lists for literal in each], np.int32)
            return Items(starts_of(np.array(list(map(len, lists)), np.int64)), 2 * places[literals >> 1] + literals % 2)

        factors = _exact([factor for terms in rows for factor, _ in terms])
        low = _exact([-inf if operator == "<=" else bound for operator, bound in bounds])
        high = _exact([inf if operator == ">=" else bound for operator, bound in bounds])
        row_names = [f"R{row}" for row in range(1, len(rows) + 1)]
        return Program(
            names,
            np.zeros(size),
            np.ones(size),
            np.ones(size, bool),
            Rows(row_names, np.array(lines, np.int64), items(entries), factors, low, high),
            items([literals for _, literals in objective]),
            _exact([weight for weight, _ in objective]),
            maximises,
            items(list(map(list, products))),
        )


def _exact(values: list[Number] | list[Number | float]) -> Numbers:
    decimals = [row for row, value in enumerate(values) if type(value) is Fraction]
    exact = Numbers.of([Fraction(values[row]) for row in decimals])
    return Numbers.given(values).replacing(np.array(decimals, np.int64), exact)
