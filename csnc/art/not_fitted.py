"""The error for a model that has learned nothing yet, which scikit-learn's users can catch as their own."""

from functools import cache
from importlib import import_module
from typing import Any

from csnc.base.diagnostics import ProblemError


class NotFitted(ProblemError, AttributeError):
    """Also an AttributeError, so that `hasattr` is false for weights that do not exist yet."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Its class is made again where it is unpickled, with or without scikit-learn."""
        return not_fitted, self.args, vars(self)


def not_fitted(*args: Any) -> NotFitted:
    """Takes a ProblemError's arguments. It is also a NotFittedError if scikit-learn is installed."""
    return _error_class()(*args)


@cache
def _error_class() -> type[NotFitted]:
    try:
        theirs = import_module("sklearn.exceptions").NotFittedError
    except ImportError:
        return NotFitted
    return type("NotFitted", (NotFitted, theirs), {"__module__": __name__})
