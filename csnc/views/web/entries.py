"""The page numbers what it can name: the first so many hypotheses, and then integers and definitions."""

from collections.abc import Iterable
from typing import NamedTuple

from csnc.language.scope import Computed
from csnc.model.network import Network

MOST_ORIGINS = 50  # Statements listed for one part, to keep the page small.
MOST_SAVED, MOST_LIVE = 20_000, 200_000  # Hypotheses. A saved page should fit in a letter, and a live one in memory.
MOST_VALUES = 5000  # Integers and definitions. Each solution lists their values.


class Entries(NamedTuple):
    hypotheses: int
    values: int

    @staticmethod
    def of(network: Network, most: int = MOST_SAVED) -> "Entries":
        return Entries(min(network.hypotheses, most), min(sum(each.size for each in network.computed), MOST_VALUES))

    def has_all(self, network: Network) -> bool:
        return self == (network.hypotheses, sum(family.size for family in network.computed))

    def of_computed(self, network: Network) -> list[tuple[Computed, range]]:
        """Each family of integers or definitions, with its entries."""
        found, first = [], self.hypotheses
        for family in network.computed:
            found.append((family, range(first, min(first + family.size, sum(self)))))
            first += family.size
        return found

    def of_labels(self, network: Network, labels: Iterable[int]) -> list[int]:
        """The entries of those that have one."""
        shift = network.size - self.hypotheses
        kept = (each for each in labels if each < self.hypotheses or network.size <= each < network.size + self.values)
        return [label if label < self.hypotheses else label - shift for label in kept]
