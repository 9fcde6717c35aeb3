"""The search, one presentation at a time, in a form that can be checked by hand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from csnc.art.layer import OUTLIER
from csnc.base.arrays import Array, Bools, Floats


class Trial(NamedTuple):
    cluster: int
    match: float
    resonates: bool


@dataclass(frozen=True, eq=False)
class SearchStep:
    """One row's presentation. Rows and clusters count from 0, as in `labels_`.

    `inputs` has the net input of each of the `committed` clusters, and then of the uncommitted unit if there is one.
    `passed` has ART1's x = s AND t for each of the `trials`. `row_name` is what a table's summary calls the row.
    `lowered` is the new vigilance if this row brought it down. The weights are the winner's, after it has learned.
    """

    epoch: int
    row: int
    pattern: Floats
    inputs: Floats
    trials: list[Trial]
    passed: Bools | None
    vigilance: float
    lowered: float | None
    committed: int
    winner: int
    top_down: Floats
    bottom_up: Floats
    row_name: str = ""

    def __str__(self) -> str:
        lines = [f"epoch {self.epoch}, row {self.row_name or self.row}: s = {_vector(self.pattern)}"]
        if self.passed is not None:
            lines[0] += f", |s| = {self.pattern.sum():.0f}"
        if self.pattern.any():
            inputs = (
                f"y{j} = {y:.4g}" + (" (uncommitted)" if j == self.committed else "") for j, y in enumerate(self.inputs)
            )
            lines.append(", ".join(inputs))
            for turn, (cluster, match, resonates) in enumerate(self.trials):
                test, outcome = (">=", "resonance") if resonates else ("<", "reset")
                lines.append(f"try {cluster}: match {match:.6g} {test} {self.vigilance:.6g}, {outcome}")
                if self.passed is not None:
                    lines[-1] += f"; x = {_vector(self.passed[turn])}, |x| = {self.passed[turn].sum()}"
            if not self.trials[-1].resonates:
                lines.append(f"every cluster is inhibited: {self.remedy}")
        else:
            lack = ", but none is free" if self.winner == OUTLIER else ""
            lines.append(f"rows of all zeros share a cluster of their own{lack}")
        if self.winner != OUTLIER:
            lines.append(f"t{self.winner} = {_vector(self.top_down)}, b{self.winner} = {_vector(self.bottom_up)}")
        return "\n  ".join(lines)

    @property
    def remedy(self) -> str:
        """What became of a row that every cluster refused."""
        if self.lowered is not None:
            return f"vigilance falls to {self.lowered:.6g}, and {self.winner} resonates"
        return "an outlier" if self.winner == OUTLIER else f"cluster {self.winner} is added"


class SearchTrace(list[SearchStep]):
    def __str__(self) -> str:
        return "\n".join(map(str, self))


def trials_of(inputs: Floats, matches: Floats, winner: int) -> list[Trial]:
    """The units in the order tried, as far as the winner."""
    order = np.argsort(-inputs, kind="stable").tolist()
    tried = order[: order.index(winner) + 1] if winner in order else order
    return [Trial(cluster, float(matches[cluster]), cluster == winner) for cluster in tried]


def _vector(values: Array) -> str:
    return f"({', '.join(f'{value:.4g}' for value in values.astype(float))})"
