"""Families of solutions: ART1's clusters, in the problem's own terms."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from csnc.analysis import alignment
from csnc.analysis.coding import features_of, ranges_of
from csnc.analysis.symmetry import Interchangeable, find_interchangeable
from csnc.art.art1 import ART1
from csnc.art.contrast import Mark, marks_of
from csnc.art.estimator import check_vigilance, in_range
from csnc.art.separation import groups_of, separation
from csnc.art.vigilance import fit_any, tuned
from csnc.base.arrays import Bools
from csnc.model.network import Network
from csnc.solve.outcome import Solution

ROUNDING = 1e-12  # Relative slack, so that a solution exactly `within` of the best is kept.


@dataclass(eq=False)
class SolutionFamily:
    """`members` are positions in the list of solutions, best first. `count` is how many runs reached them.

    `prototype` names the hypotheses that are true in every member once aligned, and `shared` is the same as a mask.
    `ranges` has each integer's least and greatest value.
    """

    prototype: list[str]
    members: list[int]
    count: int
    best: Solution
    marks: list[Mark]
    shared: Bools = field(repr=False)
    ranges: dict[str, tuple[int, int]] = field(repr=False)


@dataclass(eq=False)
class Families:
    """`states[member]` is a clustered solution with its `interchangeable` values renamed to match the others.

    `model` is the ART1 that was fitted to their `features`, and `chosen` says that no vigilance was given.
    `left_out` counts the valid solutions that were not `within` reach.
    """

    network: Network = field(repr=False)
    families: list[SolutionFamily]
    model: ART1
    chosen: bool
    separation: float | None
    within: float | None
    left_out: int
    interchangeable: list[Interchangeable]
    states: Bools = field(repr=False)
    features: Bools = field(repr=False)
    feature_names: list[str] = field(repr=False)

    @property
    def vigilance(self) -> float:
        return self.model.vigilance

    @property
    def common(self) -> Bools:
        """The hypotheses that are true in every clustered solution."""
        return _shared(self.network, self.states) & (len(self.states) > 0)

    def to_dict(self) -> dict[str, object]:
        """The keys that clustering adds to a result's JSON."""
        return {
            "vigilance": self.vigilance,
            "options": self.model.changed_options(),
            "separation": self.separation,
            "interchangeable": [{"set": each.name, "values": each.values} for each in self.interchangeable],
            "common": self.network.names_of(self.common),
            "clusters": [
                {
                    "prototype": family.prototype,
                    "members": family.members,
                    "count": family.count,
                    "goodness": family.best.goodness,
                    "marks": [mark._asdict() for mark in family.marks],
                }
                | ({"ranges": {name: list(ends) for name, ends in family.ranges.items()}} if family.ranges else {})
                | ({"cost": family.best.cost} if self.network.minimises else {})
                for family in self
            ],
        }

    def __len__(self) -> int:
        return len(self.families)

    def __getitem__(self, position: int) -> SolutionFamily:
        return self.families[position]

    def __iter__(self) -> Iterator[SolutionFamily]:
        return iter(self.families)


def _shared(network: Network, states: Bools) -> Bools:
    return np.asarray(states.all(axis=0) & (np.arange(network.size) < network.hypotheses))


def check_options(vigilance: float | None, within: float | None) -> None:
    if vigilance is not None:
        check_vigilance(vigilance)
    if within is not None:
        in_range("within", within, 0, ends="[)")


def cluster(
    network: Network,
    solutions: Sequence[Solution],
    vigilance: float | None,
    within: float | None,
    *,
    align: bool = True,
) -> Families:
    """Runs ART1 over the valid solutions, which must come best first."""
    check_options(vigilance, within)
    kept = valid = list(takewhile(lambda solution: solution.valid, solutions))
    if valid and within is not None:
        least = valid[0].goodness - within - ROUNDING * (abs(valid[0].goodness) + within)
        kept = list(takewhile(lambda solution: solution.goodness >= least, valid))
    states = np.zeros((len(kept), network.size), bool)
    for state, solution in zip(states, kept, strict=True):
        state[:] = solution.state
    interchangeable = find_interchangeable(network) if align and len(kept) > 1 else []
    # Renaming a set that indexes every one of its families twice moves the very rows that would be matched.
    interchangeable = [symmetry for symmetry in interchangeable if alignment.plain_tables(symmetry)]
    for symmetry in interchangeable * min(len(interchangeable), 2):  # Aligning one set can unsettle another.
        alignment.align(states, symmetry)

    features, names = features_of(network, states)
    model = tuned(ART1(), features, vigilance)
    labels = fit_any(model, features)
    groups, families = sorted(groups_of(labels), key=lambda group: int(group[0])), []
    for group, marks in zip(groups, marks_of(features, groups, names), strict=True):
        members, shared = group.tolist(), _shared(network, states[group])
        count = sum(kept[member].count for member in members)
        best, ranges = kept[members[0]], ranges_of(network, states[group])
        marks = _one_for_each(marks, ranges)
        families.append(SolutionFamily(network.names_of(shared), members, count, best, marks, shared, ranges))
    return Families(
        network,
        families,
        model=model,
        chosen=vigilance is None,
        separation=separation(features, labels, np.array([solution.count for solution in kept], np.int64)),
        within=within,
        left_out=len(valid) - len(kept),
        interchangeable=interchangeable,
        states=states,
        features=features,
        feature_names=names,
    )


def _one_for_each(marks: list[Mark], integers: Container[str]) -> list[Mark]:
    """An integer's further levels only restate its first."""
    firsts: dict[str, Mark] = {}
    for mark in marks:
        name = mark.name.rsplit(" ", 2)[0]
        firsts.setdefault(name if name in integers else mark.name, mark)
    return list(firsts.values())
