"""Clusters the rows of a user's table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from csnc.art.art1 import ART1
from csnc.art.art2 import ART2
from csnc.art.contrast import Mark, marks_of
from csnc.art.estimator import Estimator, WhenFull
from csnc.art.features import Feature, Kind, doubts_about, features_of, inputs_of
from csnc.art.layer import OUTLIER
from csnc.art.separation import groups_of, separation
from csnc.art.table_file import TableFile
from csnc.art.table_output import write_labels
from csnc.art.trace import SearchTrace
from csnc.art.vigilance import Learning, fit_any, tuned
from csnc.base.arrays import Array, Ints
from csnc.base.diagnostics import Diagnostic, ProblemError, printable
from csnc.base.limits import Limits
from csnc.base.output import format_of, whole_file
from csnc.tables.table import TableColumn

MOST_TRACED = 1000  # Rows. A trace keeps weights, and prints several lines, for each row in each epoch.


@dataclass(eq=False)
class RowCluster:
    """`members` count the data's rows from 0. `prototype` is what all of them have; `means` is by number column."""

    members: list[int]
    prototype: list[str]
    means: dict[str, float]
    marks: list[Mark]


@dataclass(eq=False)
class TableClusters:
    """`labels` number the `clusters` that have rows, in the order that they were made, with -1 for an outlier.

    `model` is the estimator that made them, fitted to `inputs`.
    """

    table: TableFile = field(repr=False)
    features: list[Feature] = field(repr=False)
    inputs: Array = field(repr=False)
    model: Estimator
    chosen: bool
    separation: float | None
    labels: Ints = field(repr=False)
    clusters: list[RowCluster] = field(repr=False)
    trace: SearchTrace | None = field(repr=False)

    @property
    def name_columns(self) -> list[TableColumn]:
        return [feature.column for feature in self.features if feature.kind == "name"]

    def name_of(self, row: int) -> str:
        """The name of a data row, or "" if it has none."""
        return next((column.texts[column.codes[row]] for column in self.name_columns[-1:]), "")

    def number_and_name(self, row: int) -> str:
        """Its number is the file's, as in the summary and in the file of labels."""
        name = printable(self.name_of(row))
        return f"{self.table.rows[row]} ({name})" if name else str(self.table.rows[row])

    @property
    def units(self) -> list[int]:
        """The model's unit for each of the `clusters`. They differ once a unit has lost all its rows."""
        return [int(self.model.labels_[cluster.members[0]]) for cluster in self.clusters]

    @property
    def warnings(self) -> list[Diagnostic]:
        return list(doubts_about(self.table, [feature for feature in self.features if feature.kind != "name"]))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a CSV file with each row's number in the table, its names, and its label."""
        format_of(Path(path), [".csv"])
        names = [(column.name, map(column.texts.__getitem__, column.codes)) for column in self.name_columns]
        with whole_file(Path(path), self.table.inputs) as stream:
            write_labels(stream, self.table.rows.tolist(), names, self.labels.tolist())

    def to_dict(self) -> dict[str, Any]:
        """What `csnc cluster --json` prints."""
        return {
            "method": type(self.model).__name__,
            "vigilance": self.model.vigilance,
            "final_vigilance": self.model.vigilance_,
            "options": self.model.changed_options(),
            "separation": self.separation,
            "header": self.table.has_header,
            "columns": [{"name": feature.column.name, "kind": feature.kind} for feature in self.features],
            "labels": self.labels.tolist(),
            "clusters": [
                {**vars(cluster), "count": len(cluster.members), "marks": [mark._asdict() for mark in cluster.marks]}
                for cluster in self.clusters
            ],
        }


def cluster_table(
    path: str | PathLike[str],
    vigilance: float | None = None,
    *,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    header: bool | None = None,
    complement: bool = False,
    learning: Learning = "auto",
    L: float | None = None,
    max_clusters: int | None = None,
    when_full: WhenFull = "outlier",
    max_epochs: int = 100,
    seed: int | None = None,
    trace: bool = False,
    limit_factor: float = 1,
    text: str | None = None,
) -> TableClusters:
    """Uses ART2 if any column holds numbers, and otherwise ART1. With `text`, `path` is only the table's name."""
    limits = Limits(limit_factor)
    table = TableFile(str(path), text, header, limits)
    ignored = table.select(ignore)
    kinds: dict[TableColumn, Kind] = dict.fromkeys(table.select(categorical), "category")
    for column in table.select(numeric):
        if kinds.setdefault(column, "number") != "number":
            raise ProblemError(f"'{column.name}' cannot be both categorical and numeric", table.name)
    features = features_of(table, [column for column in table.columns if column not in ignored], kinds)
    used = [feature for feature in features if feature.kind != "name"]
    if not used:
        raise table.mistake("has no column to cluster", "one with a different word in each row only names the rows")
    if trace and len(table.rows) > MOST_TRACED:
        raise table.mistake(f"has {len(table.rows):,} rows, and the limit for a trace is {MOST_TRACED:,}")

    # ART2 sees only a row's direction, so without opposites it could not tell small from large.
    graded = any(feature.kind == "number" for feature in used)
    inputs = inputs_of(used, len(table.rows), graded=graded, opposites=graded or complement)
    model = ART2(theta=0.0) if graded else ART1()
    model.set_params(max_clusters=max_clusters, when_full=when_full, max_epochs=max_epochs, shuffle_seed=seed)
    if L is not None:
        if graded:
            raise ProblemError("L is a constant of ART1, and columns of numbers need ART2", table.name)
        model.set_params(L=L)
    model = tuned(model, inputs, vigilance, learning)
    steps = model.trace(inputs) if trace and inputs.size else None
    groups = groups_of(model.labels_ if steps else fit_any(model, inputs))
    labels = np.full(len(inputs), OUTLIER)
    for label, group in enumerate(groups):
        labels[group] = label
    clusters = _describe(used, inputs, groups)
    chosen = vigilance is None
    result = TableClusters(table, features, inputs, model, chosen, separation(inputs, labels), labels, clusters, None)
    if steps:
        result.trace = SearchTrace(replace(step, row_name=result.number_and_name(step.row)) for step in steps)
    return result


def _describe(features: Sequence[Feature], inputs: Array, groups: Sequence[Ints]) -> list[RowCluster]:
    owners = [feature for feature in features for _ in feature.names]
    names = [name for feature in features for name in feature.names]
    is_number = np.array([feature.kind == "number" for feature in owners], bool)
    shown = inputs[:, : len(names)]
    numbers = {feature.column.name: feature.cells for feature in features if feature.kind == "number"}
    if numbers:  # An unknown number is not a small one.
        shown = shown.copy()
        shown[:, is_number] += np.where(np.isnan([f.cells for f in owners if f.kind == "number"]).T, np.nan, 0)
    spans = {feature.column.name: feature.span for feature in features if feature.kind == "number"}

    def unscaled(mark: Mark) -> Mark:
        low, high = spans.get(mark.name, (0, 1))
        return Mark(mark.name, *(low * (1 - mean) + high * mean for mean in (mark.inside, mark.outside)))

    clusters = []
    for group, marks in zip(groups, marks_of(shown, groups, names), strict=True):
        prototype = [names[i] for i in np.flatnonzero((shown[group] == 1).all(axis=0) & ~is_number)]
        known = {name: cells[group][~np.isnan(cells[group])] for name, cells in numbers.items()}
        means = {name: float((cells / len(cells)).sum()) for name, cells in known.items() if len(cells)}
        clusters.append(RowCluster(group.tolist(), prototype, means, list(map(unscaled, marks))))
    return clusters
