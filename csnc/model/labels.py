"""What a problem keeps of the dimod model that it was read from."""

from collections.abc import Hashable, Mapping
from copy import deepcopy
from typing import Any, NamedTuple


class Labels(NamedTuple):
    """The printed name of each of the `model`'s variables, and the names of those that are spins."""

    names: dict[Hashable, str]
    spins: frozenset[str]
    model: Any = None

    def by_name(self, sample: Mapping[Any, Any]) -> dict[Any, Any]:
        """A key that is no label stays as it is."""
        return {self.names.get(label, label): value for label, value in sample.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """A dimod model cannot be pickled, and its own file format takes only some labels."""
        model, rows = deepcopy(self.model), list(self.model.constraints)
        model.relabel_variables({label: place for place, label in enumerate(self.names)})
        model.relabel_constraints({label: place for place, label in enumerate(rows)})
        with model.to_file() as file:
            return _restored, (self.names, self.spins, rows, file.read())


def _restored(names: dict[Hashable, str], spins: frozenset[str], rows: list[Hashable], data: bytes) -> Labels:
    import dimod

    model = dimod.ConstrainedQuadraticModel.from_file(data)
    model.relabel_variables(dict(enumerate(names)))
    model.relabel_constraints(dict(enumerate(rows)))
    return Labels(names, spins, model)
