"""Which engines a problem gets, and their first shares of the time. It goes by the problem's structure alone."""

from functools import partial

from csnc.solve.hybrid import local_steps, neighbourhoods, pace, tuning
from csnc.solve.hybrid.arms import Annealing, Arm, Core, Diving, Neighbourhood, Relaxing, Restarts, Whole
from csnc.solve.hybrid.exact_steps import Setup
from csnc.solve.hybrid.forms import Forms
from csnc.solve.outcome import Engine

# CP-SAT's settings. A part is solved in a moment, so most of the presolve would not pay for itself.
LEAN = {"symmetry_level": 0, "cp_model_probing_level": 0, "max_presolve_iterations": 1}
LEAN |= {"find_big_linear_overlap": False, "use_sat_inprocessing": False, "cp_model_use_sat_presolve": False}
LEAN |= {"use_precedences_in_disjunctive_constraint": False, "transitive_precedences_work_limit": 0}
EAGER = {"add_lp_constraints_lazily": False, "root_lp_iterations": 100_000}  # The whole relaxation, from the start.
SHUFFLED = {"permute_variable_randomly": True}  # With one worker, a seed alone changes nothing.
LINEAR, LOGICAL = Setup("cpsat", 2, LEAN | EAGER), Setup("cpsat", 0, LEAN | SHUFFLED)


def arms_for(forms: Forms, has_start: bool, is_timed: bool) -> list[Arm]:
    portfolio = _Portfolio(forms)
    arms = portfolio.local(has_start)
    if not forms.program.gains.any():
        return arms + portfolio.deciding()
    return arms + portfolio.relaxing() + portfolio.proving(is_timed) + portfolio.neighbourhoods()


class _Portfolio:
    """`exactness` is how much the solvers can be expected to do, and `linearity` how much a relaxation can."""

    def __init__(self, forms: Forms) -> None:
        self.forms, self.program, self.decisions = forms, forms.program, max(len(forms.decisions), 1)
        self.loading, self.is_schedule = pace.loading(forms.program), forms.is_schedule
        self.exactness = 1 / (1 + forms.pairs / self.decisions / tuning.PAIRS_PER_DECISION)
        self.linearity = self.exactness * (tuning.UNLIKELY if self.is_schedule else 1)
        self.wait = tuning.HEAD_START * self.loading * (1 - self.exactness)

    def local(self, has_start: bool) -> list[Arm]:
        forms, first = self.forms, max(tuning.SHORTEST_RUN, self.loading / 4)
        prior = tuning.PRIORS["annealing"] * (tuning.UNLIKELY if forms.shop else 1) / len(forms.annealers)
        arms: list[Arm] = [
            Annealing(
                name="annealing",
                engine="annealing",
                prior=prior,
                first=first,
                wait=tuning.MOMENT if forms.shop else 0,
                step=partial(local_steps.anneal, form),
                returns=3 if has_start else 0,
                growth=tuning.RUN_GROWTH,
            )
            for form in range(len(forms.annealers))
        ]
        if not forms.shop and self.program.gains.any():
            reheating = partial(Restarts, name="reheating", engine="annealing", step=partial(local_steps.reheat, -1))
            prior, growth = tuning.PRIORS["reheating"], tuning.REHEAT_GROWTH
            arms.append(
                reheating(prior=prior, first=tuning.MOMENT + 4 * first, returns=1, growth=growth, needs_valid=True)
            )
        if forms.shop:
            tabu = partial(Restarts, name="tabu search", engine="tabu search", step=local_steps.sequence)
            arms.append(tabu(prior=tuning.PRIORS["tabu search"], first=first / 4, returns=2, growth=tuning.TABU_GROWTH))
        elif not self.is_schedule and all(kind == "lin_max" for kind, _ in self.program.functions):
            weighting = partial(Restarts, name="weighting", engine="weighting", step=local_steps.weigh, returns=3)
            prior, wait = tuning.PRIORS["weighting"] * self.exactness, tuning.MOMENT / 4 + self.wait
            arms.append(weighting(prior=prior, first=4 * first, wait=wait, guess=0, growth=tuning.RUN_GROWTH))
        return arms

    def deciding(self) -> list[Arm]:
        """Local search has a moment first, since it settles most easy problems before a solver has even loaded."""
        wait = tuning.MOMENT / 2 + tuning.HEAD_START * self.loading
        prior = tuning.PRIORS["deciding"]
        clauses = self._whole("clauses", Setup("cpsat", 0, SHUFFLED), prior, wait)
        clauses.is_urgent, clauses.growth = True, tuning.DECIDING_GROWTH
        return [clauses, self._whole("rows", Setup("cpsat", 2), prior * tuning.UNLIKELY * 2, wait + 2 * tuning.MOMENT)]

    def relaxing(self) -> list[Arm]:
        if self.program.apart:
            return []
        priors, first = tuning.PRIORS, tuning.MOMENT + self.loading
        relaxing = Relaxing(
            name="relaxation",
            engine="relaxation",
            prior=priors["relaxation"] * self.linearity,
            first=first,
            wait=self.wait,
            guess=0,
            later="ipm" if len(self.program.rows) <= tuning.MOST_INTERIOR_ROWS else "pdlp",
        )
        share = min(0.5, max(tuning.FIRST_CORE_SHARE, tuning.FIRST_CORE / self.decisions))
        core = Core(
            name="core",
            engine="relaxation",
            prior=priors["core"] * self.linearity,
            first=tuning.CORE_SECONDS,
            guess=0,
            setup=LINEAR,
            share=share,
        )
        diving = Diving(
            name="dive",
            engine="relaxation",
            prior=priors["dive"] * self.linearity,
            first=tuning.SHORTEST_PART,
            guess=3 * self.loading,
            relaxing=relaxing,
        )
        return [relaxing, core, diving]

    def proving(self, is_timed: bool) -> list[Arm]:
        priors, wait = tuning.PRIORS, self.wait + tuning.MOMENT / 2
        arms: list[Arm] = [self._whole("rows", Setup("cpsat", 2, EAGER), priors["rows"] * self.linearity, wait)]
        if self.is_schedule:
            return [*arms, self._whole("clauses", Setup("cpsat", 0), priors["schedule"] * self.exactness, self.wait)]
        cores = Setup("cpsat", 0, {"optimize_with_core": True})
        arms.append(self._whole("cores", cores, priors["cores"] * self.exactness, wait + 5 * tuning.MOMENT))
        if is_timed:
            arms.append(self._whole("HiGHS", Setup("highs"), priors["HiGHS"] * self.linearity, 2 * wait))
        return arms

    def _whole(self, name: str, setup: Setup, prior: float, wait: float) -> Whole:
        first = max(tuning.SHORTEST_WHOLE, 2 * tuning.FULL_PRESOLVE * self.loading)
        engine: Engine = "HiGHS" if setup.solver == "highs" else "CP-SAT"
        return Whole(
            name=name, engine=engine, prior=prior, first=first, wait=wait, guess=10 * self.loading, setup=setup
        )

    def neighbourhoods(self) -> list[Arm]:
        forms, rows = self.forms, self.program.rows
        has_integers = len(forms.encoding.integers) > 0
        kinds: dict[str, tuple[neighbourhoods.Choice, float]] = {"nearby": (partial(neighbourhoods.nearby, 1), 1)}
        kinds |= {
            f"set {number}": (partial(neighbourhoods.members, number), 1) for number in range(len(forms.index_sets))
        }
        if has_integers:
            kinds |= {"window": (neighbourhoods.window, 2), "scattered": (neighbourhoods.scattered, 0.5)}
        else:
            kinds["released"] = neighbourhoods.released, 0.5
        if not forms.index_sets and (rows.low == rows.high).any():  # Equations then show what belongs together.
            kinds["equations"] = partial(neighbourhoods.nearby, tuning.DRAG), 1
        each = tuning.PRIORS["neighbourhoods"] * self.exactness**0.5 / sum(part for _, part in kinds.values())
        share = min(tuning.FIRST_SHARES[1], max(tuning.FIRST_SHARES[0], tuning.FIRST_PART / self.decisions))
        make = partial(
            Neighbourhood,
            engine="neighbourhoods",
            first=max(tuning.SHORTEST_PART, 4 * pace.cutting(self.program)),
            wait=self.wait,
        )
        keeps_order = self.is_schedule or (has_integers and forms.encoding.shown > 0)
        setup = LOGICAL if self.is_schedule else LINEAR
        arms: list[Arm] = [
            make(name=name, prior=each * part, choose=choose, keeps_order=keeps_order, setup=setup, share=share)
            for name, (choose, part) in kinds.items()
        ]
        prior = tuning.PRIORS["disputed"] * self.linearity
        return [
            *arms,
            make(
                name="disputed",
                prior=prior,
                choose=neighbourhoods.disputed,
                keeps_order=False,
                setup=LINEAR,
                share=share / 2,
                needs_relaxation=True,
            ),
        ]
