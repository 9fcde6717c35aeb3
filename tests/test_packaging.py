"""Highlighting, and what a process loads."""

import json
import re
import subprocess
import sys

import pytest
from pygments.lexers import get_lexer_for_filename
from pygments.token import Error, Keyword

from csnc.base.resources import shipped
from csnc.language.parser import keywords

GRAMMAR_WORDS = set(re.findall(r'"([a-z]+)"', re.sub("//.*", "", (shipped("grammars") / "csn.lark").read_text())))


def test_both_highlighters_have_just_the_grammars_keywords():
    assert keywords() == GRAMMAR_WORDS
    text = " ".join([*GRAMMAR_WORDS, "order", "format", "inhibited"])
    assert {word for kind, word in get_lexer_for_filename("a.csn").get_tokens(text) if kind is Keyword} == GRAMMAR_WORDS
    patterns = json.loads((shipped("grammars") / "csn.tmLanguage.json").read_text())["patterns"]
    (pattern,) = (entry["match"] for entry in patterns if entry["name"] == "keyword.control.csn")
    assert set(re.findall(pattern, text)) == GRAMMAR_WORDS == set(re.findall("[a-z]{2,}", pattern.replace(r"\b", "")))


@pytest.mark.parametrize("path", sorted(shipped("problems").glob("*.csn")), ids=lambda path: path.stem)
def test_every_problem_lexes(path):
    assert Error not in (kind for kind, _ in get_lexer_for_filename(path.name).get_tokens(path.read_text()))


def test_a_small_problem_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "csnc", "solve", shipped("problems") / "australia.csn"]
    loaded = set(re.findall(r"\| +(\w+)", subprocess.run(command, capture_output=True, text=True, check=True).stderr))
    assert "numpy" in loaded and not loaded & {"numba", "scipy", "matplotlib", "rich"}


def test_version(csnc_command):
    assert re.fullmatch(r"csnc \d+\.\d+\.\d+\n", csnc_command("--version").out)


def test_both_highlighters_tell_the_unreserved_keywords_from_names():
    lines = ["integer n in 0..9", "define d = n if 1 < 2 else 0", "minimize d", "maximize n", "bias define, if, else"]
    lines[:0] = ["clamp x[1] to 0 during 1..2", "tune a, to with rest = 0", "support to, during by 2"]
    expected = ["clamp", "to", "during", "tune", "integer", "define", "if", "else", "minimize", "maximize"]
    tokens = get_lexer_for_filename("a.csn").get_tokens("\n".join(lines))
    assert [word for kind, word in tokens if kind is Keyword and word not in GRAMMAR_WORDS] == expected
    patterns = json.loads((shipped("grammars") / "csn.tmLanguage.json").read_text())["patterns"]
    (pattern,) = (entry["match"] for entry in patterns if entry["name"] == "keyword.other.csn")
    assert [found[0] for line in lines for found in re.finditer(pattern, line)] == expected
