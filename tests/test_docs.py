"""The manual's examples run, and print what it shows."""

import re
import shlex
from pathlib import Path

import pytest

import csnc

ROOT = Path(__file__).parent.parent
PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("language", "clustering", "explaining", "formats", "python", "tutorial")),
    "docs/planning.md",
    "docs/settling.md",
    "docs/sampling.md",
]


@pytest.mark.parametrize("page", PAGES)
def test_examples(csnc_command, page):
    for name in csnc.examples():
        csnc.copy_example(name)
    blocks, names = re.findall(r"(?ms)^```(csn|console|python)\n(.*?)^```", (ROOT / page).read_text("utf-8")), {}
    assert blocks
    for kind, text in blocks:
        if kind == "csn":
            assert csnc.compile(text).solve(seed=1).best.valid
        elif kind == "python":
            exec(text, names)
        else:
            command, _, shown = text.partition("\n")
            out = csnc_command(*shlex.split(command)[2:]).out
            for excerpt in shown.split("...\n"):
                assert excerpt in out


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
