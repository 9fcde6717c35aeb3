"""Picks out the keywords that are not reserved, and marks the extent of a count inside a formula.

Two operands never stand side by side, so a name that follows one can only be a keyword. That lets `define` open a
statement, and still be the name of a hypothesis.
"""

from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

SOFT_STATEMENTS = ("integer", "define", "minimize", "maximize", "clamp", "tune")
SOFT_WORDS = (*SOFT_STATEMENTS, "if", "else", "to", "during")
HARD_STATEMENTS = ("param", "set", "hypothesis", "bias", "support", "inhibit", "prefer", "exclusive", "require")
COUNTS = ("exactly", "at")
STATEMENT_WORDS = frozenset((*HARD_STATEMENTS, *COUNTS, "place", "method", *SOFT_STATEMENTS))
OPERANDS = frozenset(("NAME", "NUMBER", "STRING", "RPAR", "RSQB", "RBRACE"))
BEFORE_COUNT = frozenset(("->", "<->", "and", "or", "xor", "not", "require", "prefer", "=", "(", "{"))
AFTER_COUNT = STATEMENT_WORDS | {"for", "where", "by", "penalty", ")", "]", "}"}
DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class SoftWords(PostLex):
    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        last: Token | None = None
        depth, open_counts = 0, list[int]()
        for token in stream:
            if token.type == "NAME":
                if token.value in SOFT_WORDS and (last is None or last.type in OPERANDS):
                    token.type = token.value.upper()
            elif token.value in COUNTS and last is not None and last.value in BEFORE_COUNT:
                following = next(stream, None)
                if following is not None and _continues_count(token, following):
                    yield Token.new_borrow_pos("_COUNT_START", "", token)
                    open_counts.append(depth)
                yield token
                if following is None:
                    return
                last, token = token, following
            if token.type != "NAME":
                while open_counts and open_counts[-1] == depth and token.value in AFTER_COUNT:
                    open_counts.pop()
                    yield Token.new_borrow_pos("_COUNT_END", "", token)
                depth += DEPTHS.get(token.value, 0)
            yield (last := token)
        if last is not None:
            yield from (Token.new_borrow_pos("_COUNT_END", "", last) for _ in open_counts)


def _continues_count(word: Token, following: Token) -> bool:
    if word.value == "at":
        return following.value in ("most", "least")
    return following.value not in (",", ")", "]", "}")
