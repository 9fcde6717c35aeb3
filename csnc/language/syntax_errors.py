"""Turns the parser's complaint into a message that names the likely cause and its fix."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from csnc.base.diagnostics import Mistake, Span, suggestion
from csnc.language.soft_words import COUNTS, SOFT_WORDS, STATEMENT_WORDS

CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"
ADVICE = {
    **dict.fromkeys(CURLY_QUOTES, 'curly quotes come from a word processor: write straight ones, "like this"'),
    **dict.fromkeys("\u2013\u2014\u2212", "write a plain minus sign, -"),
    "'": 'strings take double quotes, "like this"',
    ";": "a statement needs nothing at its end, and lists take commas",
    ":": "a statement needs no colon",
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "write 'not', or != to compare",
    "~": "write 'not'",
    "^": "write ** for a power, or 'xor'",
    ".": 'a range is written 1..9, and a symbol with a dot takes quotes, "St. Louis"',
    "\u2264": "write <=",
    "\u2265": "write >=",
    "\u2260": "write !=",
    "\u2192": "write ->",
    "\u00d7": "write *",
    "\u2026": "a range is written 1..9",
}
MEANT = {"int": "integer", "var": "integer", "let": "define", "min": "minimize", "max": "maximize"}
FORMS = {"clamp": "clamp h to 0.5 during 1..20", "tune": "tune h with rest = 0, decay = 0.1"}
LOOKAHEAD = 200  # Characters after a word that are read to see whether it was meant as a name.
CLOSERS = {"(": ")", "[": "]", "{": "}"}


def span_of(token: Token) -> Span:
    return Span(token.start_pos or 0, token.end_pos or 0)


def check_name(token: Token) -> Token:
    """The lexer takes any character beyond ASCII into a name, so that a stray one can be named here."""
    if not token.isidentifier():
        bad = next(i for i in range(len(token)) if not (token[0] + token[i]).isidentifier())
        raise _stray_character(token[bad], span_of(token).start + bad)
    return token


def explain(error: UnexpectedInput, text: str, parser: Lark, keywords: Collection[str]) -> Mistake:
    if not isinstance(error, UnexpectedToken):
        position = error.pos_in_stream or 0
        if text[position] != '"':
            return _stray_character(text[position], position)
        quote = Span(position, position + 1)
        return _runaway_string(_statement_before(position, text, parser)) or _unclosed_string(quote)

    if error.token.type == "_COUNT_END":
        return Mistake(
            span_of(error.token), "the count before this is not finished", "a count is written: at least 2 of a, b, c"
        )
    at_end = error.token.type == "$END"
    before = _statement_before(len(text) if at_end else span_of(error.token).start, text, parser)
    accepted = {_spelling(parser, name) for name in error.accepts or ()}
    cause = _runaway_string(before) or (
        None if at_end else _misused_word(error.token, before, accepted, keywords, text, parser)
    )
    return cause or _unclosed_bracket(error.token, before) or _unexpected(error.token, before, accepted)


def _stray_character(character: str, position: int) -> Mistake:
    described = f"'{character}'"
    if not character.isascii():
        described += f" ({unicodedata.name(character, 'unnamed').lower()})"
    advice = ADVICE.get(character, "in a symbol, it needs double quotes around the whole symbol")
    return Mistake(Span(position, position + 1), f"unexpected character {described}", advice)


def _statement_before(position: int, text: str, parser: Lark) -> list[Token]:
    """The tokens before `position`, from the last keyword that opened both a line and a statement."""
    tokens: list[Token] = []
    with suppress(UnexpectedInput):
        for token in parser.lex(text[:position]):
            if _opens_statement(token) and token.column == 1:
                tokens = []
            if token.value:
                tokens.append(token)
    return tokens


def _opens_statement(token: Token) -> bool:
    return token in STATEMENT_WORDS and token.type != "NAME"


def _spelling(parser: Lark, terminal: str) -> str:
    if terminal in ("NAME", "NUMBER", "STRING", "$END"):
        return terminal
    if terminal.lower() in SOFT_WORDS or terminal.startswith("_COUNT"):
        return terminal.lower()
    return str(parser.get_terminal(terminal).pattern.value)


def _unclosed_string(quote: Span) -> Mistake:
    return Mistake(quote, "this string is never closed", 'end it with a straight double quote, "')


def _runaway_string(before: list[Token]) -> Mistake | None:
    """A string that ran over a line's end and stopped just before the mistake has lost its own quote."""
    for token in before[-3:]:
        if token.type == "STRING" and "\n" in token and not token[:-1].rpartition("\n")[2].strip(" .").isdigit():
            return _unclosed_string(span_of(token))
    return None


def _misused_word(
    token: Token, before: list[Token], accepted: set[str], keywords: Collection[str], text: str, parser: Lark
) -> Mistake | None:
    span, last = span_of(token), before[-1] if before else None
    if last and last.type == "NUMBER" and token.isidentifier() and last.end_pos == token.start_pos:
        return Mistake(
            Span(span_of(last).start, span.end),
            f"'{last}{token}' is not a name, because it starts with a digit",
            f'for a symbol, write "{last}{token}" in quotes; to multiply, write {last} * {token}',
        )
    if last and token == "-" and last.type == "NAME" and last.end_pos == token.start_pos:
        return Mistake(span, "a name cannot contain a hyphen", "write _ in its place")
    # A keyword in the wrong case reads as a name, so the parser may stumble one token later.
    for word in (token, last):
        if (
            word
            and word.type == "NAME"
            and (word.lower() in keywords or (word.lower() in SOFT_WORDS and not word.islower() and word.column == 1))
            and token.isidentifier()
        ):
            return Mistake(span_of(word), f"keywords are in lower case: write '{word.lower()}', not '{word}'")
    if last and (word := _reserved_as_name(token, before, keywords, text, parser)):
        return _reserved(word)
    if token in COUNTS and "NUMBER" in accepted and last and last.line == token.line:
        return Mistake(span, "a count needs brackets here", "in brackets, it is 1 if it holds and 0 if not")
    if token == "=" and "==" in accepted:
        return Mistake(span, "unexpected '='", "to compare, write ==, <= or >=; for 'implies', write ->")
    return None


def _reserved_as_name(
    token: Token, before: list[Token], keywords: Collection[str], text: str, parser: Lark
) -> Token | None:
    """The reserved word, at the mistake or just before it, in whose place a name would be right."""
    last = before[-1]
    if token in keywords and last in ("param", "set", "hypothesis", "{", "[") and last.line == token.line:
        return token
    for word in (token, last):
        if word is last and _opens_statement(token):
            break  # The statement before it is unfinished.
        start, end = span_of(word)
        following = text[end : end + LOOKAHEAD]
        if word not in keywords or re.match(r"\s*\(|\s+-\S", following):  # As in `for (a, b)` and `by -1`.
            continue
        trial = f"{text[span_of(before[0]).start : start]} name"
        try:
            parser.parse(trial + following)
        except UnexpectedInput as error:
            is_at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
            reached = len(trial) + len(following) - len(re.sub(r"^(\s|#.*)*", "", following))
            if not is_at_end and (error.pos_in_stream or 0) <= reached:
                continue
        except Mistake:
            pass  # A later one.
        return word
    return None


def _reserved(token: Token) -> Mistake:
    return Mistake(
        span_of(token),
        f"'{token}' is a reserved word, and cannot stand here",
        f'choose another name, or for a symbol write "{token}" in quotes',
    )


def _unclosed_bracket(token: Token, before: list[Token]) -> Mistake | None:
    opened: list[Token] = []
    for earlier in before:
        if earlier in CLOSERS:
            opened.append(earlier)
        elif earlier in CLOSERS.values() and opened:
            opened.pop()
    if opened and (token.type == "$END" or _opens_statement(token)):
        return Mistake(span_of(opened[-1]), f"this '{opened[-1]}' is never closed by a '{CLOSERS[opened[-1]]}'")
    return None


def _unexpected(token: Token, before: list[Token], accepted: set[str]) -> Mistake:
    at_end, last = token.type == "$END", before[-1] if before else None
    hint = suggestion(token, filter(str.islower, sorted(accepted))) if token.type == "NAME" and token.islower() else ""
    opener = next(filter(_opens_statement, reversed(before)), None)
    if opener is not None and opener == "integer" and "in" in accepted and "NAME" not in accepted:
        return Mistake(span_of(opener), "an integer needs its ends", "give it a range, as in: integer n in 0..100")
    if "else" in accepted:
        hint = "a loop's condition starts with 'where', and a choice of values is written: a if c else b"
        return Mistake(span_of(next(word for word in before[::-1] if word == "if")), "this 'if' has no 'else'", hint)
    if "$END" in accepted and token.type == "NAME" and (last is None or last.end_line != token.line):
        hint = f"did you mean '{MEANT[token]}'?" if token in MEANT else hint
        words = ", ".join(sorted(STATEMENT_WORDS - {"at"} | {"at most", "at least"}))
        return Mistake(
            span_of(token),
            f"unknown statement '{token}'",
            hint or suggestion(token, ["at most", "at least"]) or f"a statement starts with {words}",
        )
    if not last and token.type == "NUMBER":
        return Mistake(span_of(token), "a statement starts with a keyword", "for a Gset graph, add --format maxcut")
    if last and (at_end or _opens_statement(token)):
        return Mistake(span_of(last), f"expected {_wanted(accepted)} after '{last}'")
    if token == "if":
        hint = "a condition starts with 'where'"
    elif token == "//" or (last == "/" and token == "*"):
        hint = "a comment starts with #"
    elif token == "," and last and last.type == "NUMBER":
        hint = "a decimal takes a point, as in 0.5"
    elif token == "not" and last == "*":
        hint = "a negated item with a factor is written 3 * (not h)"
    elif token == "during" and opener in ("bias", "clamp"):
        hint = "'during' goes before the loop"
    elif token == "during":
        hint = "only 'bias' and 'clamp' can be timed"
    elif opener in FORMS:
        hint = f"it is written: {FORMS[opener]}"
    elif token == "by" and opener == "bias":
        hint = "the weight comes first, as in: bias h by 2 during 1..20"
    elif token == "by" and opener in ("minimize", "maximize"):
        hint = f"to weigh a quantity, multiply it, as in: {opener} 3 * n"
    elif token == "in" and opener == "hypothesis":
        hint = "a hypothesis is true or false; for a whole number, write: integer n in 0..100"
    elif token == "[" and opener == "integer" and last == "in":
        hint = "a range is written 0..100"
    elif token == "by":
        hint = "a hard statement has no weight: make a count soft with 'penalty', or write 'prefer' or 'inhibit'"
    elif token in ("implies", "then", "iff"):
        hint = "write -> for 'implies', and <-> for 'if and only if'"
    elif token == "[" and "{" in accepted:
        hint = "a set takes braces, {a, b}"
    elif not hint and "," in accepted and token.type in ("NAME", "NUMBER", "STRING"):
        hint = 'is a comma missing? A symbol with a space takes quotes, "New York"'
    return Mistake(span_of(token), f"unexpected '{token[:40]}': expected {_wanted(accepted)}", hint)


def _wanted(accepted: set[str]) -> str:
    """What could come next, leaving out the operators that could merely continue an expression."""
    if "NUMBER" in accepted:
        return "an expression"
    words = ["a name"] if "NAME" in accepted else []
    plain = (",", ")", "]", "}", "=", "of", "most", "least", "with", "to", "by", "penalty", "for", "where")
    words += [f"'{word}'" for word in plain if word in accepted]
    if "$END" in accepted:
        words.append("a new statement")
    words = words or [f"'{word}'" for word in ("at", "in") if word in accepted][:1]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
