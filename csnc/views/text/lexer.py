"""Syntax highlighting for Pygments, which finds this lexer by its entry point."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

from csnc.language.parser import keywords
from csnc.language.soft_words import SOFT_STATEMENTS


class CsnLexer(RegexLexer):
    name = "csn"
    aliases: ClassVar[list[str]] = ["csn"]
    filenames: ClassVar[list[str]] = ["*.csn"]
    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            # These are not reserved, so they are keywords only where a name would be unusual.
            (rf"(^({'|'.join(SOFT_STATEMENTS)})|\b(if|else))(?=\s+[^=,])", Keyword),
            (r'(?<=[\w\])}"]\s)(to|during)(?=\s+[^=,])', Keyword),
            (r"\s+", Whitespace),
            (r"#.*", Comment.Single),
            (r'"([^"\\]|\\[\s\S])*"', String.Double),
            (words(sorted(keywords()), suffix=r"\b"), Keyword),
            (r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?", Number),
            (r"[^\W\d]\w*(?=\()", Name.Builtin),
            (r"(\w|[^\x00-\x7f\s])+", Name),
            (r"<->|->|\.\.|[-+*/%<>=!]", Operator),
            (r"[][(){},]", Punctuation),
        ]
    }
