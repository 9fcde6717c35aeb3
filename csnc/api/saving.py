"""Writes an answer as a CSV file or a workbook."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from csnc.analysis.explain import accounts
from csnc.base.output import check_output, format_of
from csnc.formats.answer_tables import CHANGES, STATEMENTS, SUMMARY, Rows, answer_pages, families_for_csv, one_table
from csnc.language.scope import Family
from csnc.model.answers import answers_of, families_named
from csnc.model.network import Network
from csnc.solve.outcome import Outcome, Solution
from csnc.tables.writing import Page, write_csv, write_workbook
from csnc.views.text.changes import changes_shown
from csnc.views.text.layout import clip
from csnc.views.text.shown import Shown
from csnc.views.text.terms import merit_sign, merit_word

SUFFIXES = (".csv", ".xlsx", ".json")
LONGEST_STATEMENT = 1000  # Characters. It is there to be recognised, and a cell holds only so many.


def families_to_save(network: Network, path: Path, show: Sequence[str]) -> list[Family]:
    """Refuses what cannot be saved, and so is worth calling before a search."""
    suffix, families = format_of(path, SUFFIXES), families_named(network, show)
    check_output(path, network.inputs)
    return families_for_csv(families) if suffix == ".csv" and not show else families


def write_table(stream: BinaryIO, best: Solution, families: Sequence[Family]) -> None:
    write_csv(stream, one_table(best.network, answers_of(best.network, best.state, families)))


def write_sheets(stream: BinaryIO, outcome: Outcome, seed: int, families: Sequence[Family]) -> None:
    best, network = outcome.solutions[0], outcome.solutions[0].network
    pages, fingerprints = answer_pages(network, answers_of(network, best.state, families))
    pages.append(Page(STATEMENTS, _statements(best)))
    facts: Rows = [["status", outcome.status], [merit_word(network), _merit(network, best.goodness)]]
    if best.changes is not None:
        changes = changes_shown(best, Shown(families))
        rows: Rows = [[name, before + 0, after + 0] for name, before, after in changes]
        pages.append(Page(CHANGES, [["name", "before", "after"], *rows]))
        facts.append(["changes", best.changes])
    facts += [["problem", network.name], ["method", outcome.method], ["seed", seed]]
    write_workbook(stream, [*pages, Page(SUMMARY, facts + fingerprints)])


def _statements(best: Solution) -> Rows:
    network = best.network
    rows: Rows = [["place", "statement", merit_word(network), "at least" if network.minimises else "at most"]]
    for account in accounts(best):
        location, amounts = account.statement.location, (account.earned, account.possible)
        rows.append([location.place, clip(location.text, LONGEST_STATEMENT), *(_merit(network, a) for a in amounts)])
    return rows


def _merit(network: Network, goodness: float) -> float:
    return merit_sign(network) * goodness + 0
