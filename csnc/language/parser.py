"""Text to syntax tree. Nodes are built as Lark reduces, so no tree is walked and nothing recurses."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import replace
from fractions import Fraction
from functools import cache
from importlib.util import cache_from_source
from math import isinf
from typing import Any, TypeVar

from lark import Lark, Token, Transformer, UnexpectedInput

from csnc.base.diagnostics import Mistake, Source, located
from csnc.base.limits import LIMITS, Limits
from csnc.base.resources import shipped
from csnc.language import syntax
from csnc.language.soft_words import SoftWords
from csnc.language.syntax import Node
from csnc.language.syntax_errors import check_name, explain, span_of

Children = list[Any]
AnyBranch = TypeVar("AnyBranch", bound=syntax.Branch)
FRAMES_PER_LEVEL = 8
MOST_DIGITS = 1000
_limits: ContextVar[Limits] = ContextVar("limits")


def parse(source: Source, limits: Limits) -> list[Node]:
    """The statements of a source, or an error at its first mistake."""
    extra_levels = limits["levels of nesting"] - LIMITS["levels of nesting"]
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + FRAMES_PER_LEVEL * extra_levels))
    _limits.set(limits)
    with located(source):
        try:
            statements: Any = _parser().parse(source.text)
        except UnexpectedInput as error:
            raise explain(error, source.text, _parser(), keywords()) from None
    return list(statements)


@cache
def keywords() -> frozenset[str]:
    """The reserved words, as the grammar has them."""
    return frozenset(t.pattern.value for t in _parser().terminals if t.pattern.value.isalpha())


@cache
def _parser() -> Lark:
    grammar = (shipped("grammars") / "csn.lark").read_text(encoding="utf-8")
    # Building the tables takes 0.1 s. They are kept beside the bytecode, since Lark's own place is a shared folder.
    tables = f"{cache_from_source(__file__)}.lark"
    # The basic lexer reserves a keyword everywhere, and only where it is a whole word.
    return Lark(
        grammar,
        parser="lalr",
        lexer="basic",
        transformer=_Builder(),
        lexer_callbacks={"NAME": check_name},
        postlex=SoftWords(),
        cache=tables,
    )


def _nodes(children: Children) -> list[Any]:
    return [child for child in children if isinstance(child, Node)]


def _extent(children: Children) -> tuple[int, int]:
    first = children[0]
    last = children[-1] or next(filter(None, reversed(children)))
    last = last[-1] if isinstance(last, list) else last
    return (
        first.start if isinstance(first, Node) else first.start_pos,
        last.end if isinstance(last, Node) else last.end_pos,
    )


def _branch(kind: type[AnyBranch], children: Children, *fields: Any) -> AnyBranch:
    node = kind(*_extent(children), _nodes(children), *fields)
    if node.depth > 8:
        _limits.get().check("levels of nesting", node.depth, node)
    return node


def _name(token: Token) -> syntax.Name:
    return syntax.Name(token.start_pos or 0, token.end_pos or 0, token.value)


def _named(name: str, value: Node) -> syntax.Option:
    return syntax.Option(value.start, value.end, [value], syntax.Name(value.start, value.end, name))


def unquote(token: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        return match[1] or chr(int(match[2], 16))

    text = re.sub(r'\\(["\\])|\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})', unescape, token[1:-1])
    return unicodedata.normalize("NFC", text)


class _Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def start(self, children: Children) -> Children:
        return children

    items = start

    def param(self, children: Children) -> Node:
        keyword, name, _, value = children
        return syntax.Data(*_extent(children), keyword.value, _name(name), value)

    set = param

    def hypotheses(self, children: Children) -> Node:
        return syntax.Hypotheses(*_extent(children), _nodes(children))

    def hypothesis(self, children: Children) -> Node:
        description = unquote(children[-1]) if children[-1].type == "STRING" else ""
        return syntax.Hypothesis(*_extent(children), _name(children[0]), _nodes(children), description)

    def integers(self, children: Children) -> Node:
        declared = [each for group in children if isinstance(group, list) for each in group]
        return syntax.Hypotheses(children[0].start_pos, declared[-1].ends.end, declared)

    def integer_group(self, children: Children) -> Children:
        return [replace(each, ends=children[-1]) for each in _nodes(children)[:-1]]

    def define(self, children: Children) -> Node:
        *head, _, value, loop = children
        return syntax.Define(*_extent(children), _name(head[1]), _nodes(head), value, loop)

    def objective(self, children: Children) -> Node:
        keyword, quantity, loop = children
        return syntax.Constraint(*_extent(children), keyword.value, [quantity], loop)

    def inner_count(self, children: Children) -> Node:
        *words, bound, _, items = (child for child in children if not (isinstance(child, Token) and not child.value))
        return _branch(syntax.InnerCount, [words[0], bound, *items], " ".join(words))

    def conditional(self, children: Children) -> Node:
        return _branch(syntax.Conditional, children)

    def negative_number(self, children: Children) -> Node:
        return self.signed([children[0], self.number(children[1:])])

    def bias(self, children: Children) -> Node:
        keyword, items, weight, loop = children
        return syntax.Constraint(*_extent(children), keyword.value, items, loop, weight)

    def pairs(self, children: Children) -> Node:
        keyword, items, partners, weight, loop = children
        return syntax.Constraint(*_extent(children), keyword.value, items, loop, weight, partners)

    def one_way(self, children: Children) -> Node:
        keyword, senders, _, receivers, weight, loop = children
        return syntax.Constraint(*_extent(children), keyword.value, senders, loop, weight, receivers, is_one_way=True)

    def during(self, children: Children) -> Any:
        return children[1]

    def timed_bias(self, children: Children) -> Node:
        _, items, weight, during, loop = children
        amount = _named("by", weight or syntax.Number(during.start, during.end, 1.0))
        return syntax.Treatment(*_extent(children), "bias", items, [amount], during, loop)

    def clamp(self, children: Children) -> Node:
        _, items, _, level, during, loop = children
        return syntax.Treatment(*_extent(children), "clamp", items, [_named("to", level)], during, loop)

    def tune(self, children: Children) -> Node:
        _, items, *options, loop = children
        return syntax.Treatment(*_extent(children), "tune", items, options, None, loop)

    def prefer(self, children: Children) -> Node:
        _, formula, weight, loop = children
        return syntax.Constraint(*_extent(children), "prefer", [formula], loop, weight)

    def count(self, children: Children) -> Node:
        *words, bound, _, items, penalty, loop = children
        return syntax.Constraint(*_extent(children), " ".join(words), items, loop, penalty, bound=bound)

    def exclusive(self, children: Children) -> Node:
        return syntax.Constraint(*_extent(children), "exclusive", children[1], children[2])

    def require(self, children: Children) -> Node:
        return syntax.Constraint(*_extent(children), "require", [children[1]], children[2])

    def place(self, children: Children) -> Node:
        _, subject, _, position, loop = children
        return syntax.Place(*_extent(children), subject, position, loop)

    def method(self, children: Children) -> Node:
        return syntax.Method(*_extent(children), _name(children[1]), _nodes(children))

    def option(self, children: Children) -> Node:
        return _branch(syntax.Option, children, _name(children[0]))

    def loop(self, children: Children) -> Node:
        parts = _nodes(children)
        condition = None if isinstance(parts[-1], syntax.Generator) else parts[-1]
        return _branch(syntax.Loop, children, parts[:-1] if condition else parts, condition)

    def generator(self, children: Children) -> Node:
        return _branch(syntax.Generator, children, *children)

    def equivalence(self, children: Children) -> Node:
        if len(children) > 3:
            raise Mistake(
                span_of(children[3]),
                "a chain of arrows needs parentheses",
                "write (a {0} b) {0} c, or a {0} (b {0} c)".format(children[3]),
            )
        return _branch(syntax.Logic, children, children[1].value)

    implication = equivalence

    def disjunction(self, children: Children) -> Node:
        for operator in children[3::2]:
            if operator != children[1]:
                raise Mistake(
                    span_of(operator),
                    "mixing 'or' with 'xor' needs parentheses",
                    "write (a or b) xor c, or a or (b xor c)",
                )
        return _branch(syntax.Logic, children, children[1].value)

    conjunction = disjunction

    def negation(self, children: Children) -> Node:
        return _branch(syntax.Not, children)

    def comparison(self, children: Children) -> Node:
        words = " ".join("|" if isinstance(child, Node) else child for child in children)
        return _branch(syntax.Comparison, children, words[2:-2].split(" | "))

    def range(self, children: Children) -> Node:
        return _branch(syntax.Range, children)

    def sum(self, children: Children) -> Node:
        return _branch(syntax.Arithmetic, children, [token.value for token in children[1::2]])

    product = power = sum

    def signed(self, children: Children) -> Node:
        negative, operand = children[0] == "-", children[1]
        if isinstance(operand, syntax.Number):
            sign = -1 if negative else 1
            return syntax.Number(*_extent(children), sign * operand.value + 0.0, operand.exact and sign * operand.exact)
        return _branch(syntax.Sign, children, negative)

    def number(self, children: Sequence[Token]) -> Node:
        text, span = children[0].value, span_of(children[0])
        value = float(text)
        if isinf(value):
            raise Mistake(span, "overflow: this number is too large")
        if text.isdigit() and text != f"{value:.0f}":
            fault = "starts with 0" if text[0] == "0" else "has more digits than a number can hold"
            raise Mistake(span, f"{text} {fault}", f'for a label, write it in quotes: "{text}"')
        if len(text) <= 15 and value > 1e-300:
            return syntax.Number(*span, value)
        if len(text) > MOST_DIGITS:
            raise Mistake(span, f"this number is past the limit of {MOST_DIGITS:,} digits")
        if not value:
            if text.lower().partition("e")[0].strip("0."):
                raise Mistake(span, "underflow: this number is too small")
            return syntax.Number(*span, value)
        exact = Fraction(text)
        return syntax.Number(*span, value, None if exact == Fraction(repr(value)) else exact)

    def string(self, children: Sequence[Token]) -> Node:
        return syntax.String(*span_of(children[0]), unquote(children[0]))

    def name(self, children: Sequence[Token]) -> Node:
        return _name(children[0])

    def star(self, children: Sequence[Token]) -> Node:
        return syntax.Star(*span_of(children[0]))

    def subscript(self, children: Children) -> Node:
        return _branch(syntax.Subscript, children, _name(children[0]))

    def call(self, children: Children) -> Node:
        return _branch(syntax.Call, children, _name(children[0]))

    def aggregate(self, children: Children) -> Node:
        name, _, head, loop, closing = children
        return self.call([name, _branch(syntax.Comprehension, [head, loop], head, loop, True), closing])

    def parentheses(self, children: Children) -> Node:
        parts: list[Node] = _nodes(children)
        if len(parts) > 1:
            return _branch(syntax.Tuple, children)
        parts[0].start, parts[0].end = _extent(children)
        if isinstance(parts[0], syntax.Branch):
            parts[0].is_bracketed = True
        return parts[0]

    def braces(self, children: Children) -> Node:
        return _branch(syntax.Braces, children)

    def comprehension(self, children: Children) -> Node:
        return _branch(syntax.Comprehension, children, children[1], children[2], False)
