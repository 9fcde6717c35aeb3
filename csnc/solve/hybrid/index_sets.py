"""The index sets of a problem's families, such as its nurses and its days. A few members make a neighbourhood."""

from collections import Counter, defaultdict

import numpy as np

from csnc.base.arrays import Ints
from csnc.model.network import Network

NO_MEMBER = -1


def index_sets(network: Network) -> list[Ints]:
    """For each set, the place in it of each hypothesis and then of each integer. Families share a set by its name."""
    families = [*network.hypothesis_families, *(family for family in network.computed if family.bits is not None)]
    size, first = sum(family.size for family in families), 0
    codes: defaultdict[tuple[str, int], Ints] = defaultdict(lambda: np.zeros(size, np.int64))
    has_member: defaultdict[tuple[str, int], Ints] = defaultdict(lambda: np.zeros(0, np.int64))
    for family in families:
        own, uses = np.arange(family.size), Counter[str]()
        if sum(axis.width for axis in family.axes) > 1 and family.size:
            for axis, places in zip(family.axes, np.unravel_index(own, family.shape), strict=True):
                for column in axis.members.columns:
                    key, uses[axis.name] = (axis.name, uses[axis.name]), uses[axis.name] + 1
                    codes[key][first + own] = column.codes[places]
                    has_member[key] = np.concatenate([has_member[key], first + own])
        first += family.size
    found = []
    for key, decisions in has_member.items():
        _, firsts, members = np.unique(codes[key][decisions], return_index=True, return_inverse=True)
        if len(firsts) > 2:
            found.append(places := np.full(size, NO_MEMBER))
            places[decisions] = np.argsort(np.argsort(firsts))[members]
    return found
