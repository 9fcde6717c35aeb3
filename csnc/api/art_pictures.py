"""Pictures of an ART estimator or a clustered table: checks the options, and gathers what each view shows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from csnc.art.estimator import Estimator
from csnc.art.features import input_names
from csnc.art.replay import Moment, longest_search, moment_of, next_moment
from csnc.art.rows import as_table, require_cells
from csnc.art.table import TableClusters
from csnc.art.vigilance import sweep
from csnc.base.arrays import Array
from csnc.base.diagnostics import ProblemError, plural, suggestion
from csnc.base.options import whole_number
from csnc.base.output import Inputs
from csnc.views.figures.art import ART_VIEWS
from csnc.views.figures.art.lesson import Lesson

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Shape = Sequence[int] | str


def check_view(view: str | None, *, shape: Shape | None, row: object, epoch: int | None) -> str:
    view = ART_VIEWS[0] if view is None else view
    if view not in ART_VIEWS:
        hints = suggestion(str(view), ART_VIEWS), f"ART's are {', '.join(ART_VIEWS)}"
        raise ProblemError(f"unknown view '{view}'", None, *hints)
    for option, value in (("a row", row), ("an epoch", epoch)):
        if value is not None and view != "search":
            raise ProblemError(f"only the search view takes {option}, and this is the {view} view")
    _read_shape(shape)
    return view


def draw_art(
    subject: Estimator | TableClusters,
    view: str | None = None,
    *,
    rows: ArrayLike | None = None,
    shape: Shape | None = None,
    row: int | str | ArrayLike | None = None,
    epoch: int | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """`rows` are those that an estimator was fitted to, and `shape` is the height and width of a row as a bitmap.

    The search is that of `row` in `epoch` of the fit. A `row` that is a pattern is shown to the model as it is now.
    """
    from csnc.views.figures.art import layers, prototypes, search, vigilance
    from csnc.views.figures.art.slide import Slide
    from csnc.views.figures.host import set_in
    from csnc.views.figures.page import own_style

    if not isinstance(subject, Estimator | TableClusters):
        kinds = "a Problem, an ART estimator or a clustered table"
        raise ProblemError(f"a picture is of {kinds}, not of a {type(subject).__name__}")
    view = check_view(view, shape=shape, row=row, epoch=epoch)
    table = subject if isinstance(subject, TableClusters) else None
    if table and rows is not None:
        raise ProblemError("a clustered table has its own rows")
    model = subject if isinstance(subject, Estimator) else subject.model
    examples = table.inputs if table else None if rows is None else _dense(rows)
    name = PurePath(table.table.name).name if table else ""
    with set_in(title, ax), own_style():
        slide = Slide("" if name.startswith("<") else name, table.table.inputs if table else Inputs())
        if view == "vigilance":
            return vigilance.draw_vigilance(slide, model, sweep(model, _needed(examples)), len(_needed(examples)))
        lesson = _lesson(model, table, examples, _read_shape(shape))
        if view == "search":
            return search.draw_search(slide, lesson, *_moment(model, table, examples, row, epoch))
        return layers.draw_layers(slide, lesson) if view == "layers" else prototypes.draw_prototypes(slide, lesson)


def _dense(rows: ArrayLike) -> Array:
    table = require_cells(as_table(rows))
    dense: Array = table if isinstance(table, np.ndarray) else table.toarray()
    return dense


def _needed(examples: Array | None) -> Array:
    if examples is None:
        raise ProblemError("this view fits the model again, so it needs the rows", None, "pass them as rows=")
    return examples


def _read_shape(shape: Shape | None) -> tuple[int, int] | None:
    if shape is None:
        return None
    sides: Any = shape
    if isinstance(shape, str):
        sides = (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX,]\s*(\d{1,9})\s*", shape)) and list(
            map(int, match.groups())
        )
    if np.shape(sides) != (2,):
        raise ProblemError(f"a shape is a height and a width, such as 7x5, not {shape!r}")
    return whole_number("a shape's height", sides[0], 1, 10**9), whole_number("a shape's width", sides[1], 1, 10**9)


def _lesson(
    model: Estimator, table: TableClusters | None, examples: Array | None, shape: tuple[int, int] | None
) -> Lesson:
    width = model.top_down_.shape[1]
    if table:
        used = [feature for feature in table.features if feature.kind != "name"]
        names, own = input_names(used, width), sum(len(feature.names) for feature in used)
    else:
        own = model.n_features_in_
        names = [str(name) for name in getattr(model, "feature_names_in_", range(own))]
        if getattr(model, "signed", False):
            names += [f"minus {name}" for name in names]
        if model.complement:
            names += [f"not {name}" for name in names]
    if shape and (shape[0] * shape[1] != own or width % own):
        cells = f"a shape of {shape[0]} x {shape[1]} has {plural(shape[0] * shape[1], 'cell')}"
        mixed = "a bitmap cannot mix categories with columns that have opposites" if width % own else ""
        raise ProblemError(f"{cells}, and a row has {plural(width if mixed else own, 'input')}", None, mixed)
    if examples is not None and len(examples) != len(model.labels_):
        fitted = plural(len(model.labels_), "row")
        raise ProblemError(f"the model was last given {fitted}, and rows has {len(examples):,}", None, "pass the same")
    units = table.units if table else list(range(model.n_clusters_))
    return Lesson(model, names, shape, examples, units, _namer(table))


def _namer(table: TableClusters | None) -> Callable[[int], str]:
    if table is None:
        return lambda row: f"row {row}"
    return lambda row: table.name_of(row) or f"row {table.table.rows[row]}"


def _moment(
    model: Estimator, table: TableClusters | None, examples: Array | None, row: Any, epoch: int | None
) -> tuple[Moment, str]:
    """The search, and the words for whose it is."""
    if np.ndim(row):
        if epoch is not None:
            raise ProblemError("a pattern is shown to the model as it is now, so it takes no epoch")
        return next_moment(model, np.asarray(row)), "a new input"
    rows = _needed(examples)
    if epoch is not None and whole_number("epoch", epoch, 1, 2**62) > model.n_iter_:
        raise ProblemError(f"there is no epoch {epoch}: learning ended after {plural(model.n_iter_, 'epoch')}")
    if row is None:
        position, epoch = longest_search(model, rows, range(epoch or 1, (epoch or model.n_iter_) + 1))
    else:
        position, epoch = _row_of(table, row) if table else _index(row, len(rows)), epoch or 1
    name = table.number_and_name(position) if table else position
    return moment_of(model, rows, position, epoch), f"row {name} in epoch {epoch}"


def _index(row: Any, count: int) -> int:
    if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= int(row) < count:
        raise ProblemError(f"row must be a pattern, or a number from 0 to {count - 1:,}, not {row!r}")
    return int(row)


def _row_of(table: TableClusters, row: object) -> int:
    """A name comes before a number in the file, since the summary prints names where there are any."""
    names, numbers = list(map(table.name_of, range(len(table.labels)))), list(map(str, table.table.rows))
    for known in (names, numbers):
        if str(row) and str(row) in known:
            return known.index(str(row))
    span = f"the rows of data are {numbers[0]} to {numbers[-1]}"
    raise table.table.mistake(f"has no row '{row}'", suggestion(str(row), names), span)
