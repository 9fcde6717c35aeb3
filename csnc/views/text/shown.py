"""Which families are printed."""

from collections.abc import Iterable
from functools import cached_property

from csnc.language.scope import Family


class Shown:
    """Some families, or with none, all."""

    def __init__(self, families: Iterable[Family] = ()) -> None:
        self._families = {family.name: family for family in families}

    def has_family(self, family: Family) -> bool:
        return not family.is_hidden and (not self._families or family.name in self._families)

    def has_name(self, name: str) -> bool:
        return not self._families or name in self._names

    @cached_property
    def _names(self) -> set[str]:
        return {name for family in self._families.values() for name in family.unit_names()}


ALL = Shown()
