import re
import sys
from dataclasses import dataclass

import browsing
import pytest

import csnc
from csnc.cli import main


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def csnc_command(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["csnc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return Run(stop.value.code or 0, out, re.sub("compiling the kernels.*\n", "", err))

    return run


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(name, *statements):
        if not (tmp_path / f"{name}.csn").exists():
            csnc.copy_example(name)
        return csnc.load(f"{name}.csn", statements=statements)

    return load


@pytest.fixture(scope="module")
def browser():
    if not (program := browsing.chromium()):
        pytest.skip("the page's tests need chromium on PATH")
    driver = pytest.importorskip("playwright.sync_api", reason="the page's tests need playwright")
    with driver.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=browsing.FLAGS)
