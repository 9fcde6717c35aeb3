"""What ART1 and ART2 share: epochs, stopping, refusals, and scikit-learn's conventions."""

from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, fields
from importlib import import_module
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from csnc.art.layer import OUTLIER, Layer, Presentation
from csnc.art.not_fitted import NotFitted as NotFitted
from csnc.art.not_fitted import not_fitted
from csnc.art.rows import as_table, require_cells
from csnc.art.trace import SearchStep, SearchTrace, trials_of
from csnc.base.arrays import Array, Floats, Ints
from csnc.base.diagnostics import ProblemError, plural, suggestion
from csnc.base.options import finite_number, whole_number

WhenFull = Literal["outlier", "add", "lower"]
UNLIMITED = 2**62
CHUNK = 50_000_000  # Operations in one call of a kernel, which Ctrl-C has to wait for.


def in_range(name: str, value: Any, low: float, high: float = np.inf, *, ends: str = "()") -> float:
    """`ends` has a square bracket for each bound that is allowed."""
    number = finite_number(name, value)
    if not (low < number < high or (number, ends[0]) == (low, "[") or (number, ends[1]) == (high, "]")):
        least = f"{'at least' if ends[0] == '[' else 'above'} {low:g}"
        most = f" and {'at most' if ends[1] == ']' else 'below'} {high:g}" if high < np.inf else ""
        raise ProblemError(f"{name} must be {least}{most}, not {value!r}")
    return number


def check_vigilance(vigilance: Any) -> float:
    return in_range("vigilance", vigilance, 0, 1, ends="(]")


@dataclass(eq=False, repr=False)
class Estimator(ABC):
    """Options are stored as given and checked by `fit`. What is learned has a name that ends in an underscore."""

    vigilance: float
    _: KW_ONLY
    max_clusters: int | None = None
    when_full: WhenFull = "outlier"
    max_epochs: int = 100
    tol: float = 1e-4
    shuffle_seed: int | None = None
    complement: bool = False

    @abstractmethod
    def _new_layer(self, width: int) -> Layer:
        """Checks the model's own options, for examples of this many values."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Starts afresh, and presents the rows until an epoch changes no weight or `max_epochs` have passed."""
        self._learn(require_cells(as_table(X)), _column_names(X), afresh=True, epochs=self.max_epochs)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Presents more rows, once. `labels_` then describes those rows."""
        afresh = not (self.__sklearn_is_fitted__() and self.n_clusters_)
        self._learn(as_table(X), _column_names(X), afresh=afresh, epochs=1)
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Ints:
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> Ints:
        """The cluster that each row resonates with, or -1. Nothing is learned."""
        layer, table = self._fitted, as_table(X)
        labels = np.full(table.shape[0], OUTLIER)
        if len(labels) and layer.used:
            presentation = Presentation(self.vigilance_, 0, learn=False)
            self._present(self._encoded(table, _column_names(X)), np.arange(len(labels)), labels, presentation)
        return labels

    def trace(self, X: ArrayLike) -> SearchTrace:
        """Fits as `fit` does, and gives every step of the search."""
        steps = SearchTrace()
        self._learn(require_cells(as_table(X)), _column_names(X), afresh=True, epochs=self.max_epochs, trace=steps)
        return steps

    @property
    def top_down_(self) -> Floats:
        """A row of weights for each cluster in use."""
        return self._fitted.top_down(slice(self.n_clusters_))

    @property
    def bottom_up_(self) -> Floats:
        return self._fitted.bottom_up(slice(self.n_clusters_))

    def unit_weights(self, unused: int) -> tuple[Floats, Floats]:
        """`top_down_` and `bottom_up_`, followed by the rows of that many units which have learned nothing."""
        top_down, bottom_up = (np.full((unused, self._fitted.width), start) for start in self._fitted.uncommitted())
        return np.vstack([self.top_down_, top_down]), np.vstack([self.bottom_up_, bottom_up])

    def coded(self, X: ArrayLike) -> Floats:
        """The rows as the input layer holds them, with any complement."""
        return self._fitted.decode(self._encoded(as_table(X), _column_names(X)))

    def order_of(self, count: int) -> Ints:
        """The order in which that many rows are presented."""
        order = np.arange(count)
        if self.shuffle_seed is not None:
            np.random.default_rng(self.shuffle_seed).shuffle(order)
        return order

    def search(self, row: ArrayLike) -> SearchStep:
        """What presenting one more row would do. The model is left as it is."""
        copy, steps = deepcopy(self), SearchTrace()
        Estimator._learn(copy, as_table([row]), [], afresh=not self.n_clusters_, epochs=1, trace=steps)
        return steps[0]

    @property
    def n_clusters_(self) -> int:
        return self._fitted.used

    @property
    def feature_names_in_(self) -> Array:
        """It exists only after a fit to columns whose names are all strings."""
        if not (self._fitted and self._names and all(isinstance(name, str) for name in self._names)):
            raise AttributeError(f"this {type(self).__name__} was fitted without feature names")
        return np.array(self._names, object)

    @property
    def vigilance_(self) -> float:
        """The vigilance in force, which `when_full="lower"` may have brought down."""
        return min(check_vigilance(self.vigilance), self._lowered if self._fitted else 1)

    @property
    def _fitted(self) -> Layer:
        if not self.__sklearn_is_fitted__():
            raise not_fitted(f"this {type(self).__name__} is not fitted yet", None, "call fit or partial_fit first")
        return self._layer

    def check_options(self) -> None:
        check_vigilance(self.vigilance)
        in_range("tol", self.tol, 0, ends="[)")
        whole_number("max_epochs", self.max_epochs, 1, UNLIMITED)
        if self.max_clusters is not None:
            whole_number("max_clusters", self.max_clusters, 1, UNLIMITED)
        if self.shuffle_seed is not None:
            whole_number("the seed", self.shuffle_seed, 0, 2**128)
        if self.when_full not in get_args(WhenFull):
            raise ProblemError(f"when_full must be one of {', '.join(get_args(WhenFull))}, not {self.when_full!r}")

    def _encoded(self, table: Any, names: list[object]) -> Array:
        if table.shape[0] and table.shape[1] != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {plural(self.n_features_in_, 'feature')} as input"
            raise ProblemError(f"X has {plural(table.shape[1], 'feature')}, but {expected}")
        if names and self._names and names != self._names:
            raise ProblemError("the columns must have the names, and the order, that they had in fit")
        return self._layer.encode(table)

    def _learn(
        self, table: Any, names: list[object], *, afresh: bool, epochs: int, trace: SearchTrace | None = None
    ) -> None:
        self.check_options()
        if afresh:
            layer = self._new_layer(table.shape[1])
            rows = layer.encode(table)  # Before anything is replaced, so that bad input leaves the model as it was.
            self._layer: Layer = layer
            self._lowered, self._names, self.n_features_in_ = 1.0, names, int(table.shape[1])
        else:
            rows = self._encoded(table, names)
            self._layer.follow(self._new_layer(self.n_features_in_))
        order = self.order_of(len(rows))
        self.labels_: Ints = np.full(len(rows), OUTLIER)
        self.n_iter_, self.converged_ = 0, False
        while self.n_iter_ < epochs and not self.converged_:
            self.n_iter_ += 1
            before, vigilance = self._layer.fingerprint(), self.vigilance_
            if trace is None:
                self._teach(rows, order)
            else:
                trace.extend(self._step(rows, row) for row in order.tolist())
            after = self._layer.fingerprint()
            same = before.shape == after.shape and vigilance == self.vigilance_
            self.converged_ = same and bool(np.abs(after - before).max(initial=0) <= self.tol)

    def _teach(self, rows: Array, order: Ints) -> None:
        """One pass, with the chosen answer for each row that every cluster refuses."""
        while len(order):
            presentation = Presentation(self.vigilance_, self._units, pause=self.when_full != "outlier")
            order = order[self._present(rows, order, self.labels_, presentation) :]
            if len(order):
                if self.when_full == "lower":  # To 0 would be no test at all, so such a row stays an outlier.
                    self._lowered = float(self._layer.survey(rows[order[0]]).matches[:-1].max()) or self._lowered
                units = UNLIMITED if self.when_full == "add" else self._units
                self._present(rows, order[:1], self.labels_, Presentation(self.vigilance_, units))
                order = order[1:]

    @property
    def _units(self) -> int:
        return int(self.max_clusters or UNLIMITED)

    def _present(self, rows: Array, order: Ints, labels: Ints, presentation: Presentation) -> int:
        """Says how many rows were labelled before the first pause."""
        layer, done = self._layer, 0
        layer.own_weights()
        while done < len(order):
            if presentation.learn and layer.used == layer.capacity:
                layer.grow(max(8, layer.capacity))
            chunk = order[done : done + max(1, CHUNK // layer.work)]
            taken = layer.present(rows, chunk, labels, presentation)
            done += taken
            if taken < len(chunk) and layer.used < layer.capacity:  # It had room, so it paused.
                break
        return done

    def _step(self, rows: Array, row: int) -> SearchStep:
        layer = self._layer
        survey, used, vigilance = layer.survey(rows[row]), layer.used, self.vigilance_
        expected = layer.expected()
        self._teach(rows, np.array([row]))
        winner, pattern = int(self.labels_[row]), layer.decode(rows[row])
        inputs = survey.inputs[: used + 1 if used < self._units else used]
        learned = slice(winner, winner + 1) if winner != OUTLIER else slice(0)
        trials = trials_of(inputs, survey.matches, winner if vigilance == self.vigilance_ else OUTLIER)
        return SearchStep(
            epoch=self.n_iter_,
            row=row,
            pattern=pattern,
            inputs=inputs,
            trials=trials,
            passed=None if expected is None else expected[[trial.cluster for trial in trials]] & (pattern > 0),
            vigilance=vigilance,
            lowered=self.vigilance_ if self.vigilance_ < vigilance else None,
            committed=used,
            winner=winner,
            top_down=layer.top_down(learned).ravel(),
            bottom_up=layer.bottom_up(learned).ravel(),
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name in params:
            if name not in known:
                raise ProblemError(f"{type(self).__name__} has no option '{name}'", None, suggestion(name, known))
        vars(self).update(params)
        return self

    def changed_options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        options = self.get_params()
        return {field.name: options[field.name] for field in fields(self) if options[field.name] != field.default}

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.changed_options().items())
        return f"{type(self).__name__}({options})"

    def __sklearn_is_fitted__(self) -> bool:
        return "_layer" in vars(self)

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is there to be imported."""
        utils = import_module("sklearn.utils")
        inputs = utils.InputTags(sparse=True, positive_only=not self.get_params().get("signed"))
        return utils.Tags(estimator_type="clusterer", target_tags=utils.TargetTags(required=False), input_tags=inputs)


def _column_names(X: object) -> list[object]:
    return list(getattr(X, "columns", ()))
