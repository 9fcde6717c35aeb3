"""The back end that finds the best states with CP-SAT, in order, and proves the first best."""

from collections.abc import Callable

import numpy as np

from csnc.base.arrays import Bools
from csnc.lower.flat import Flat
from csnc.solve.backend import Budget, Findings
from csnc.solve.exact import cpsat
from csnc.solve.exact.encoding import Encoding
from csnc.solve.exact.program import NO_LIMIT
from csnc.solve.outcome import Outcome, Solution, solutions_of

NOT_HELD = "Nothing is called proved, because the weights have more digits than the exact solver holds."
ONE_BY_ONE = 8  # Up to so many more states, solving afresh for each is quicker than listing the ties,
# unless there are integers, whose ties are usually next to each other.


class Optimiser:
    def __init__(self, flat: Callable[[], Flat]) -> None:
        self._flat = flat

    def search(self, start: Bools | None, budget: Budget, findings: Findings) -> None:
        """Each state that is found is shut out, so that the next is another. The list is whole if every call ends."""
        request, network, watch = findings.request, findings.network, findings.watch
        flat = self._flat().with_cliques_as_squares()
        encoding = Encoding.of(flat)
        threads = request.threads if request.time else 1  # Only one thread gives the same answer every time.
        is_late = cpsat.until(watch, watch.clock() + budget.share * watch.left)
        effort = cpsat.Effort(lambda: is_late() or findings.is_close_enough, request.seed, budget.effort, threads)
        if not encoding.is_exact and not network.roundings:
            findings.note(NOT_HELD)

        def report(answer: cpsat.Answer) -> None:
            if answer.values is not None:
                goodness = encoding.flat_value(answer.objective) / flat.scale
                findings.report_state("exact", "CP-SAT", encoding.state_from(answer.values), goodness)
            if not found and answer.bound is not None and encoding.is_exact:
                findings.report_flat_bound(encoding.flat_value(answer.bound))

        hint, ceiling = None if start is None else encoding.hint_for(start), NO_LIMIT
        found: list[Solution] = []
        is_whole = False
        while not findings.is_over:
            program, reach = encoding.program(), (-NO_LIMIT, ceiling)
            answer = cpsat.solve(program, effort, shown=encoding.decisions, hint=hint, objective=reach, found=report)
            findings.note(answer.failure)
            if answer.values is None:
                is_whole = answer.verdict == "infeasible" and bool(found)
                break
            states = [encoding.state_from(answer.values)]
            (solution,) = solutions_of(network, np.array(states))
            gap = found[0].goodness - solution.goodness - findings.slack if found else 0
            if found and not request.wants(len(found), gap):
                is_whole = answer.verdict == "finished" and not request.is_within_reach(gap)
                break
            more = request.still_wanted(len(found) + 1, gap)
            if answer.verdict == "finished" and more > (0 if len(encoding.integers) else ONE_BY_ONE):
                states += self._ties(encoding, states[0], answer.objective, more, effort)
            found += solutions_of(network, np.array(states))
            encoding.exclude(np.array(states))
            hint, ceiling = None, answer.objective  # A tie then needs no second proof.
            self._hand_in(found, findings, is_whole=False)
            if answer.verdict != "finished" or not (request.wants(len(found), gap) or request.is_within_reach(gap)):
                is_whole = answer.verdict == "finished"
                break
        self._hand_in(found or solutions_of(network, np.array([start])), findings, is_whole=is_whole)

    def _ties(self, encoding: Encoding, first: Bools, objective: int, most: int, effort: cpsat.Effort) -> list[Bools]:
        states = []

        def found(answer: cpsat.Answer) -> None:
            assert answer.values is not None
            states.append(encoding.state_from(answer.values))

        tied, hint = encoding.program().tied_at(objective), encoding.hint_for(first)
        cpsat.solve(tied, effort, shown=encoding.decisions, hint=hint, most_states=most + 1, found=found)
        return [state for state in states if (state != first).any()][:most]

    def _hand_in(self, found: list[Solution], findings: Findings, *, is_whole: bool) -> None:
        """With the best state that was already in hand, if that is not among them."""
        request, earlier = findings.request, findings.best
        if earlier and findings.beats(earlier, min(found, key=lambda each: each.merit)):
            found = [earlier, *found]
        ranked = sorted(found, key=lambda each: each.merit)
        gaps = (ranked[0].goodness - each.goodness - findings.slack for each in ranked)
        wanted = [each for place, (each, gap) in enumerate(zip(ranked, gaps, strict=True)) if request.wants(place, gap)]
        valid = [each for each in wanted if each.valid] or wanted[:1]
        by = findings.found_by if valid[0] is earlier else "CP-SAT"
        findings.report_list(Outcome("unknown", "exact", 1, valid, 0, truncated=not is_whole, found_by=by))
