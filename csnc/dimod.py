"""csnc's annealer as a dimod sampler."""

from collections.abc import Callable, Sequence
from time import perf_counter_ns
from typing import Any

import dimod
import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import ProblemError
from csnc.base.options import whole_number
from csnc.formats.objects import bqm_terms
from csnc.formats.schedule import KINDS, Schedule
from csnc.lower.flat import Flat
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules
from csnc.model.statements import LARGEST_WEIGHT
from csnc.solve.anneal import tuning
from csnc.solve.anneal.part import PartJob, RunResults
from csnc.solve.anneal.spins.engine import Spins
from csnc.solve.anneal.spins.graph import REPLICAS
from csnc.solve.runtime.block import Block
from csnc.solve.runtime.request import MOST_RUNS, Request
from csnc.solve.runtime.workers import Workers

OPTIONS = ["beta_range", "beta_schedule", "num_reads", "num_sweeps", "num_sweeps_per_beta", "seed", "threads"]
OPTIONS += ["initial_states", "initial_states_generator", "interrupt_function"]
EXACT = 2.0**40  # Whole numbers that add up to less leave room for the halves and quarters of spins.
ENDS = np.array([0.0, 1.0])


class Sampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Stands in for dwave-samplers' SimulatedAnnealingSampler."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in OPTIONS} | {"beta_schedule_type": ["beta_schedule_options"]}

    @property
    def properties(self) -> dict[str, Any]:
        return {"beta_schedule_options": KINDS}

    def sample(
        self,
        bqm: Any,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str = "geometric",
        *,
        seed: int | None = None,
        interrupt_function: Callable[[], bool] | None = None,
        beta_schedule: Sequence[float] | Floats | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        threads: int | None = None,
        **unknown: Any,
    ) -> Any:
        """Independent reads. When there are fewer than the SIMD lanes, each is the best of several."""
        started = perf_counter_ns()
        self.remove_unknown_kwargs(**unknown)
        schedule = Schedule.checked(beta_schedule_type, beta_range, beta_schedule, num_sweeps, num_sweeps_per_beta)
        reads = whole_number("num_reads", 1 if num_reads is None else num_reads, 1, MOST_RUNS)
        request, variables, starts = Request.checked(seed=seed, threads=threads, runs=reads), list(bqm.variables), None
        if initial_states is not None or initial_states_generator != "random" or not (schedule.sweeps and variables):
            parsed = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, request.seed % 2**31
            )
            given, reads = parsed.initial_states, parsed.num_reads
            starts = given.record.sample[:, list(map(given.variables.index, variables))] > 0
        reader = _Reader(bqm, schedule, starts) if variables and schedule.sweeps else None
        prepared = perf_counter_ns()
        if reader:
            states, energies = reader.read(request, reads, interrupt_function)
        else:
            states, energies = np.asarray(starts)[: _interrupted_after(reads, interrupt_function)], None
        sampled = perf_counter_ns()
        samples = states.astype(np.int8) * 2 - 1 if bqm.vartype is dimod.SPIN else states.astype(np.int8)
        energies = bqm.energies((samples, variables)) if energies is None else energies
        result = dimod.SampleSet.from_samples((samples, variables), bqm.vartype, energies, sort_labels=False)
        times = {"preprocessing_ns": prepared - started, "sampling_ns": sampled - prepared}
        result.info.update(seed=request.seed, timing=times | {"postprocessing_ns": perf_counter_ns() - sampled})
        ends = reader.beta_range if reader else None
        result.info.update(beta_range=ends if beta_range is None else beta_range, beta_schedule_type=schedule.kind)
        return result


def _interrupted_after(reads: int, interrupt: Callable[[], bool] | None) -> int | None:
    """Asks after each read, and gives how many there were when the answer was to stop."""
    return next((read for read in range(1, reads + 1) if interrupt()), None) if interrupt else None


class _Reader:
    """The spins engine for a dimod model. Temperatures or first states from the caller need its Metropolis kernel."""

    def __init__(self, bqm: Any, schedule: Schedule, starts: Bools | None) -> None:
        first, second, weights, biases, offset = bqm_terms(bqm)
        if not all((np.abs(part) <= LARGEST_WEIGHT).all() for part in (weights, biases)):
            raise ProblemError(f"a bias is not a number within the limit of {LARGEST_WEIGHT:g}")
        terms = Quadratic(len(biases))
        terms.add_products(2 * first, 2 * second, weights)
        parts = weights, biases, np.array([offset])
        is_exact = all(np.array_equal(part, np.rint(part)) and np.abs(part).sum() < EXACT for part in parts)
        self.spins = Spins(Flat(Quadratic.of(terms.matrix(), biases, offset), Rules.chain([]), is_exact=is_exact))
        self.schedule, self.starts = schedule, starts
        self.is_scheduled = schedule.kind != "geometric" or schedule.betas is not None
        self.is_metropolis = self.is_scheduled or starts is not None or self.spins.is_lopsided
        self.width = self.spins.metropolis.width if self.is_metropolis else REPLICAS

    @property
    def beta_range(self) -> list[float] | None:
        return self._betas(ENDS).tolist() if self.is_metropolis else None

    def _betas(self, positions: Floats) -> Floats:
        return self.schedule.at(positions, 1 / self.spins.metropolis.temperatures(ENDS))

    def _temperatures(self, positions: Floats) -> Floats:
        with np.errstate(divide="ignore"):  # The kernel takes an infinite temperature.
            return 1 / self._betas(positions)

    def read(self, request: Request, reads: int, interrupt: Callable[[], bool] | None) -> tuple[Bools, Floats | None]:
        """The states, and their energies if no sum can have rounded. Working those out again can take as long."""
        starts, sweeps = self.starts, self.schedule.sweeps
        tries = max(1, self.width // reads) if starts is None else 1
        early: dict[int, RunResults] = {}
        found: list[RunResults] = []
        workers = Workers(request, request.watch())
        if not self.is_metropolis:
            sweeps = -(-sweeps // tuning.METROPOLIS_SWEEPS)

        def work(block: Block) -> RunResults:
            job = PartJob(block, block.generator(), block.runs * tries, sweeps, np.inf, True, np.inf)
            job.start = None if starts is None else starts[block.number * self.width :][: block.runs]
            if self.is_metropolis:
                results = self.spins.metropolis_runs(job, self._temperatures if self.is_scheduled else None)
            else:
                results = self.spins.mean_field_runs(job)
            best = results.goodness.reshape(-1, tries).argmax(axis=1)
            return results.select(np.arange(block.runs) * tries + best)

        def take(block: Block, results: RunResults) -> None:
            """Reads are handed over in order, so that those before an interruption do not depend on the threads."""
            if not block.stopped:
                early[block.number] = results
            while len(found) in early:
                results = early.pop(len(found))
                last = _interrupted_after(len(results.states), interrupt)
                found.append(results.select(np.arange(last or len(results.states))))
                if last is not None:
                    early.clear()
                    workers.stop()

        workers.run(workers.share(reads, self.width, sweeps, timed=False), work, take, reads * sweeps)
        every, flat = RunResults.chain(found), self.spins.flat
        return every.states, 0 - (every.goodness + flat.offset) if flat.is_exact else None
