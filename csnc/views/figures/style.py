"""The colours and line styles that the figures and the report share."""

from collections.abc import Collection, Iterable
from pathlib import PurePath

from csnc.base.diagnostics import printable
from csnc.model.network import Network
from csnc.solve.outcome import Solution
from csnc.views.text.layout import number
from csnc.views.text.terms import merit

INK, MUTED, FAINT, PALE = "#22262b", "#5d666f", "#98a0a8", "#eceff2"
SUPPORT, INHIBIT, ALARM = "#1f6fb2", "#c8452c", "#e0009a"
AGREE, DIFFER, PREFER, AGAINST = "#17807a", "#b35a00", "#7a52b8", "#fdeeea"
FILLS = ("#a9cff0", "#fbd193", "#b1dfb3", "#f3b0b0", "#cfbeec", "#f4ec8c", "#a3e2de", "#dcc5ab", "#f5c4e4", "#cfe08f")
STRONG = ("#1f6fb2", "#d97a00", "#2e8b46", "#c8372d", "#7a52b8", "#9a8a00", "#0f8f8a", "#85603a", "#c2479b", "#66801a")
PLAIN = "#d5dade"
ABOVE, BELOW = "#4a9fe6", "#f07a5e"  # An activation of 1 and of -1. Black type can be read on both.
_HUES = ("blue", "orange", "green", "red", "purple", "yellow", "cyan", "brown", "pink", "lime")
NAMED = dict(zip(_HUES, FILLS, strict=True))
NAMED |= {"violet": "#dcb6f0", "indigo": "#aeb0e6", "navy": "#8fa3cf", "teal": "#86c7c2", "magenta": "#f2a3ea"}
NAMED |= {"gold": "#edd06b", "amber": "#fcc765", "beige": "#eee3c8", "ivory": "#fffbe6", "white": "#fcfcfc"}
NAMED |= {"silver": "#dcdfe3", "grey": "#bcc1c6", "gray": "#bcc1c6", "black": "#868c93"}
NAMED_STRONG = dict(zip(_HUES, STRONG, strict=True)) | {"black": INK, "grey": MUTED, "gray": MUTED}


def colour_in(words: Iterable[str]) -> str:
    """The last of the words that is a colour's name, if any is."""
    return next((word.lower() for word in reversed(list(words)) if word.lower() in NAMED), "")


def fills_for(keys: Iterable[str], taken: Collection[str] = ()) -> dict[str, str]:
    """A colour for each key. One that is a colour's name gets that colour, and no other gets one that is `taken`."""
    distinct = list(dict.fromkeys(keys))
    named = {key: NAMED[key.lower()] for key in distinct if key.lower() in NAMED}
    spare = [fill for fill in FILLS if fill not in named.values() and fill not in taken] or [PLAIN]
    others = (key for key in distinct if key not in named)
    fills = named | {key: spare[i % len(spare)] for i, key in enumerate(others)}
    return {key: fills[key] for key in distinct}


def signed(level: float) -> str:
    """An activation, with no minus sign before a zero."""
    return f"{round(float(level), 2) + 0.0:.2f}"


def shorten(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "\u2026"


def brief(value: float) -> str:
    return number(float(f"{value:.7g}"))


def title_of(network: Network) -> str:
    """The file's name alone, since a picture travels without its folder."""
    return shorten(PurePath(network.name).name, 50)


def verdict(solution: Solution) -> str:
    return f"{'a solution' if solution.valid else 'a near miss'} with {merit(solution.network, solution.goodness)}"
