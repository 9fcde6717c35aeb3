"""CP-SAT's model of an instance as linear rows, so that HiGHS gets the same expert's model."""

from itertools import combinations
from math import inf

import numpy as np
from scipy.sparse import coo_array


class Linear:
    def __init__(self, proto):
        self.limits = [(ends[0], ends[-1]) for ends in (list(variable.domain) for variable in proto.variables)]
        self.entries, self.ranges, self.constraints = [], [], list(proto.constraints)
        for constraint in self.constraints:
            self.write(constraint, list(constraint.enforcement_literal))
        objective = proto.objective if proto.has_objective() else None
        self.costs = np.zeros(len(self.limits))
        if objective:
            self.costs[list(objective.vars)] = list(objective.coeffs)

    def arrays(self):
        rows, variables, factors = np.array(self.entries).reshape(-1, 3).T
        shape = len(self.ranges), len(self.limits)
        matrix = coo_array((factors.astype(float), (rows, variables)), shape).tocsr()
        return self.costs, np.array(self.limits, float).T.copy(), matrix, np.array(self.ranges, float).T.copy()

    def write(self, constraint, conditions):
        unless = [~literal for literal in conditions]
        if constraint.has_bool_or():
            self.count([*constraint.bool_or.literals, *unless], 1, inf)
        elif constraint.has_bool_and():
            for literal in constraint.bool_and.literals:
                self.count([literal, *unless], 1, inf)
        elif constraint.has_at_most_one():
            self.count(constraint.at_most_one.literals, -inf, 1)
        elif constraint.has_exactly_one():
            self.count(constraint.exactly_one.literals, 1, 1)
        elif constraint.has_linear():
            terms = list(zip(constraint.linear.vars, constraint.linear.coeffs, strict=True))
            low, high = (end if abs(end) < 2**62 else end * inf for end in constraint.linear.domain)
            if not conditions:
                self.add(terms, low, high)
            else:
                self.at_most(terms, high, conditions)
                self.at_most([(variable, -factor) for variable, factor in terms], -low, conditions)
        elif constraint.has_no_overlap():
            intervals = (self.constraints[number].interval for number in constraint.no_overlap.intervals)
            for (a, s), (b, t) in combinations([(each.start.vars[0], each.size.offset) for each in intervals], 2):
                first = len(self.limits)
                self.limits.append((0, 1))
                self.at_most([(a, 1), (b, -1)], -s, [first])
                self.at_most([(b, 1), (a, -1)], -t, [~first])
        elif not constraint.has_interval():
            raise NotImplementedError(str(constraint))

    def add(self, terms, low, high):
        self.entries += [(len(self.ranges), variable, factor) for variable, factor in terms]
        self.ranges.append((low, high))

    def count(self, literals, low, high):
        terms = [(literal, 1) if literal >= 0 else (~literal, -1) for literal in literals]
        negations = sum(factor < 0 for _, factor in terms)
        self.add(terms, low - negations, high - negations)

    def at_most(self, terms, high, conditions):
        """With the least big M that will do."""
        big = sum(max(factor * end for end in self.limits[variable]) for variable, factor in terms) - high
        if big > 0:
            switches = [(literal, big) if literal >= 0 else (~literal, -big) for literal in conditions]
            self.add(terms + switches, -inf, high + big * sum(literal >= 0 for literal in conditions))
