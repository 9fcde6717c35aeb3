"""The clusters of a table's rows as text."""

import numpy as np

from csnc.art.layer import OUTLIER
from csnc.art.table import RowCluster, TableClusters
from csnc.base.diagnostics import and_more, listing, plural, printable
from csnc.views.text.clusters import (
    MOST_DESCRIBED,
    describe_marks,
    describe_rest,
    heading,
    learning_notes,
    learns_slowly,
    percent,
    sentence,
)
from csnc.views.text.layout import clip, indent, labelled, number

MOST_NAMED = 12  # Rows or features in one list: a line or two.


def describe_table(result: TableClusters, width: int) -> list[str]:
    model, clusters = result.model, result.clusters
    title = f"{type(model).__name__} finds {plural(len(clusters), 'cluster')}"
    lines = [heading(title, model.vigilance, result.chosen, result.separation)]
    lines += [line for note in _notes(result) for line in sentence(note, width)]
    shared = [set(cluster.prototype) for cluster in clusters]
    common = [name for name in clusters[0].prototype if all(name in each for each in shared)] if clusters else []
    if common:
        lines += ["", *labelled([("Every cluster has:", _some(common))], width)]
    largest = sorted(range(len(clusters)), key=lambda label: -len(clusters[label].members))[:MOST_DESCRIBED]
    for label in sorted(largest):
        size = len(clusters[label].members)
        lines += ["", f"Cluster {label}: {plural(size, 'row')} ({percent(size / len(result.labels))})"]
        lines += indent(_cluster(result, clusters[label], set(common), width - 2))
    if outliers := np.flatnonzero(result.labels == OUTLIER).tolist():
        lines += ["", *labelled([(f"{plural(len(outliers), 'outlier')}:", _rows(result, outliers))], width)]
    return lines + describe_rest(len(clusters))


def _notes(result: TableClusters) -> list[str]:
    table, kinds = result.table, [feature.kind for feature in result.features if feature.kind != "name"]
    columns = ", ".join(plural(kinds.count(kind), f"{kind} column") for kind in dict.fromkeys(kinds))
    top = "a header" if table.has_header else "no header"
    if table.titles:
        top += f", after {plural(table.titles, 'title row')}"
    notes = [f"Read {plural(len(table.rows), 'row')} with {top}: {columns}."]
    if names := [f"'{column.name}'" for column in result.name_columns]:
        notes.append(f"Taken as the rows' names, and not clustered: {listing(names)}.")
    if unknown := sum(int(np.isnan(feature.cells).sum()) for feature in result.features if feature.kind != "name"):
        notes.append(f"Empty or unknown: {plural(unknown, 'cell')}.")
    model = result.model
    if model.vigilance_ < model.vigilance:
        notes.append(f"With every cluster in use, the vigilance fell to {number(model.vigilance_)}.")
    if not model.converged_ and not learns_slowly(model):  # Slow learning is stopped early on purpose.
        notes.append(f"The weights were still changing after {plural(model.n_iter_, 'epoch')}.")
    if result.trace and (moved := [(unit, label) for label, unit in enumerate(result.units) if unit != label]):
        renamed = listing(f"{unit} is cluster {label}" for unit, label in moved)
        notes.append(f"Units that lost all their rows are left out here, so the trace's {renamed}.")
    return notes + learning_notes(model)


def _cluster(result: TableClusters, cluster: RowCluster, common: set[str], width: int) -> list[str]:
    facts = [
        ("Rows:", _rows(result, cluster.members)),
        ("All have:", _some([name for name in cluster.prototype if name not in common])),
        ("Means:", _some([f"{name} {mean:.4g}" for name, mean in cluster.means.items()])),
    ]
    return labelled([fact for fact in facts if fact[1]], width) + describe_marks(cluster.marks, list(cluster.means))


def _rows(result: TableClusters, members: list[int]) -> list[str]:
    """By name if the table has names, and otherwise by their numbers in the file."""
    return _some([result.name_of(row) or str(result.table.rows[row]) for row in members[:MOST_NAMED]], len(members))


def _some(words: list[str], count: int = 0) -> list[str]:
    shown = [printable(clip(word, 60)) for word in words[:MOST_NAMED]]
    return shown + and_more(max(count, len(words)) - MOST_NAMED, lead="")
