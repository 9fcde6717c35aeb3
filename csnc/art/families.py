"""Families of solutions: ART1's clusters, in the problem's own terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from csnc.arrays import Bools
from csnc.art.art1 import ART1
from csnc.language.diagnostics import ProblemError
from csnc.network.graph import Network
from csnc.solve.outcome import Solution

FEW = 8


@dataclass(eq=False)
class SolutionFamily:
    """`members` are positions in the list of solutions, best first. `count` is how many runs reached them."""

    prototype: list[str]
    members: list[int]
    count: int
    best: Solution
    shared: Bools = field(repr=False)


@dataclass(eq=False)
class Families:
    network: Network = field(repr=False)
    families: list[SolutionFamily]
    vigilance: float

    def to_dict(self) -> dict[str, object]:
        """The keys that clustering adds to a result's JSON."""
        clusters = [{"prototype": f.prototype, "members": f.members, "count": f.count} for f in self]
        return {"vigilance": self.vigilance, "clusters": clusters}

    def __len__(self) -> int:
        return len(self.families)

    def __getitem__(self, position: int) -> SolutionFamily:
        return self.families[position]

    def __iter__(self) -> Iterator[SolutionFamily]:
        return iter(self.families)


def check_options(vigilance: float | None, within: float | None) -> None:
    if vigilance is not None and not 0 < vigilance <= 1:
        raise ProblemError(f"vigilance must be above 0 and at most 1, not {vigilance!r}")


def cluster(network: Network, solutions: Sequence[Solution], vigilance: float | None, within: float | None) -> Families:
    """With no vigilance, takes the highest that gives only a few families."""
    valid = [solution for solution in solutions if solution.valid]
    states = np.array([solution.state for solution in valid], bool).reshape(len(valid), network.size)
    for level in [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02] if vigilance is None else [vigilance]:
        labels = ART1(level).fit(states).labels_
        if len(set(labels)) <= FEW:
            break
    families = []
    for label in dict.fromkeys(labels.tolist()):
        members = np.flatnonzero(labels == label).tolist()
        shared, count = np.asarray(states[members].all(axis=0)), sum(valid[member].count for member in members)
        families.append(SolutionFamily(network.names_of(shared), members, count, valid[members[0]], shared))
    return Families(network, families, level)
