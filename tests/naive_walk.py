"""What the walk's state means and what a move is worth, worked out afresh from the chosen options."""

from itertools import combinations, pairwise


class NaiveWalk:
    """A constraint is a pair of options in conflict, or a rule's number. `chosen` has an option for each group."""

    def __init__(self, choices):
        self.groups, self.biases = choices.groups.tolist(), choices.biases.tolist()
        self.weights, self.conflicts = choices.weights.toarray().tolist(), choices.conflicts.toarray().tolist()
        self.rules, starts = choices.rules, choices.rules.items.starts
        self.terms = [
            list(zip(self.rules.items.literals[a:b].tolist(), self.rules.factors[a:b].tolist(), strict=True))
            for a, b in pairwise(starts)
        ]

    def after(self, chosen, move):
        new = {self.groups[option]: option for option in move}
        return [new.get(group, option) for group, option in enumerate(chosen)]

    def total(self, chosen, rule):
        return sum(factor for option, factor in self.terms[rule] if option in chosen)

    def distances(self, chosen, hard):
        totals = {rule: self.total(chosen, rule) for rule in range(len(self.terms)) if self.rules.hard[rule] == hard}
        return {rule: max(self.rules.low[rule] - t, t - self.rules.high[rule], 0) for rule, t in totals.items()}

    def field(self, chosen):
        return [bias + sum(row[a] for a in chosen) for bias, row in zip(self.biases, self.weights, strict=True)]

    def goodness(self, chosen):
        gains = sum(self.biases[a] for a in chosen) + sum(self.weights[a][b] for a, b in combinations(chosen, 2))
        return gains - sum(self.rules.weights[rule] * d**2 for rule, d in self.distances(chosen, False).items())

    def broken(self, chosen):
        """How far each broken constraint is from holding. A rule's distance is counted in its mean factor."""
        broken = {(a, b): 1 for a, b in combinations(chosen, 2) if self.conflicts[a][b]}
        for rule, distance in self.distances(chosen, True).items():
            if distance:
                broken[rule] = distance * len(self.terms[rule]) / sum(abs(factor) for _, factor in self.terms[rule])
        return broken

    def violation(self, chosen, weights):
        return sum(weights[constraint] * distance for constraint, distance in self.broken(chosen).items())

    def merit(self, chosen):
        return -len(self.broken(chosen)), self.goodness(chosen)
