"""A fitted model, with the words and the shape that its pictures use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from csnc.art.art1 import ART1
from csnc.art.estimator import Estimator
from csnc.base.arrays import Array, Floats, Ints
from csnc.views.text.clusters import at_vigilance, learns_slowly

MOST_COLUMNS = 48  # Inputs that a slide has room to name.


@dataclass(eq=False)
class Lesson:
    """`names` are the inputs'. `units` has the model's unit for each cluster that the user has been told of."""

    model: Estimator
    names: list[str]
    shape: tuple[int, int] | None
    rows: Array | None
    units: list[int]
    row_name: Callable[[int], str]

    @property
    def is_binary(self) -> bool:
        return isinstance(self.model, ART1)

    def members(self, unit: int) -> Ints:
        return np.flatnonzero(self.model.labels_ == unit)

    def unit_name(self, unit: int) -> str:
        """A table's summary skips units that have lost their rows, and then its numbers are not the trace's."""
        if self.units == list(range(self.model.n_clusters_)):
            return f"cluster {unit}"
        return f"unit {unit} (cluster {self.units.index(unit)})" if unit in self.units else f"unit {unit}"

    def columns(self, interest: Floats) -> tuple[Ints, list[str], str]:
        """The inputs that a matrix shows, their names, and a note for the caption if the dullest are left out."""
        shown = np.sort(np.argsort(-interest, kind="stable")[:MOST_COLUMNS])
        note = f"; {len(shown)} of {len(interest):,} inputs are drawn" if len(shown) < len(interest) else ""
        return shown, [self.names[column] for column in shown], note

    def bitmap(self, pattern: Floats) -> Floats:
        """Any complement lies to the right, after a column of NaN."""
        assert self.shape is not None
        parts = np.pad(pattern.reshape(-1, *self.shape), ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
        return np.hstack(list(parts))[:, :-1]

    @property
    def aspect(self) -> float:
        """A bitmap's width over its height."""
        high, wide = self.bitmap(np.zeros(len(self.names))).shape
        return float(wide / high)

    @property
    def about_bitmaps(self) -> str:
        if self.shape is None or self.shape[0] * self.shape[1] == len(self.names):
            return ""
        return "; each bitmap has its opposite on the right"


def settings(model: Estimator) -> str:
    return (
        f"{type(model).__name__} {at_vigilance(model.vigilance)}{', learning slowly' if learns_slowly(model) else ''}"
    )
