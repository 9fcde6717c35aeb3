"""The layer of cluster units, as the search sees it. ART1 and ART2 each supply one."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from csnc.base.arrays import Array, Bools, Floats, Ints
from csnc.base.diagnostics import ProblemError

OUTLIER = -1


class Presentation(NamedTuple):
    """An uncommitted unit competes while fewer than `units` are in use. With `pause`, a refusal ends the call."""

    vigilance: float
    units: int
    learn: bool = True
    pause: bool = False


class Survey(NamedTuple):
    """For one row, the net input and the match of each cluster, and then of an uncommitted unit."""

    inputs: Floats
    matches: Floats


class Layer(ABC):
    """It has room for `capacity` clusters, of which the first `used` have learned something."""

    used = 0
    capacity = 0
    width: int  # The inputs, with any complement.
    rule: Any
    weights: Any  # A named tuple of arrays.
    form: tuple[object, ...]  # The options that decide how weights are stored.

    def follow(self, fresh: "Layer") -> None:
        """Takes on the learning rule of a layer made with the current options."""
        if fresh.form != self.form:
            raise ProblemError("the coding or the kind of learning has changed since the first fit", None, "call fit")
        self.rule = fresh.rule

    def own_weights(self) -> None:
        """Copies weights that are read-only or mapped from a file, as joblib leaves them. Kernels write to theirs."""
        if not all(array.flags.writeable and array.flags.owndata for array in self.weights):
            self.weights = self.weights._make(map(np.array, self.weights))

    @abstractmethod
    def encode(self, table: Any) -> Array:
        """Checks the examples, and puts them in the form that `present` takes."""

    @abstractmethod
    def decode(self, row: Array) -> Floats:
        """An encoded row, with a value for each weight of a cluster."""

    @abstractmethod
    def grow(self, more: int) -> None:
        """Adds room for uncommitted units."""

    @abstractmethod
    def present(self, rows: Array, order: Ints, labels: Ints, presentation: Presentation) -> int:
        """Labels rows in order, and says how many. It stops short at a pause, or when it needs more room."""

    @abstractmethod
    def survey(self, row: Array) -> Survey: ...

    def expected(self) -> Bools | None:
        """The inputs that each cluster lets through, and then those of an uncommitted unit. ART2 has no such gate."""
        return None

    @abstractmethod
    def uncommitted(self) -> tuple[float, float]:
        """The top-down and the bottom-up weight on every link of a unit that has learned nothing."""

    @abstractmethod
    def fingerprint(self) -> Array:
        """A copy of numbers that change when the weights do."""

    @property
    @abstractmethod
    def work(self) -> int:
        """Roughly how many operations one row takes."""

    @abstractmethod
    def top_down(self, clusters: slice) -> Floats: ...

    @abstractmethod
    def bottom_up(self, clusters: slice) -> Floats: ...
