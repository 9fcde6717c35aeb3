"""csnc's annealer as a dimod sampler."""

from collections.abc import Callable, Sequence
from time import perf_counter_ns
from typing import Any

import dimod
import numpy as np

from csnc.base.arrays import Bools, Floats
from csnc.base.diagnostics import ProblemError
from csnc.base.options import finite_number, whole_number
from csnc.formats.objects import bqm_terms
from csnc.language.statements import LARGEST_WEIGHT
from csnc.lower.flatten import Flat
from csnc.lower.quadratic import Quadratic
from csnc.lower.rules import Rules
from csnc.solve.anneal.lanes import Lanes
from csnc.solve.anneal.part import Task
from csnc.solve.request import MOST_RUNS, Request
from csnc.solve.runtime.workers import Block, Workers

OPTIONS = "beta_range", "num_reads", "num_sweeps", "seed", "interrupt_function", "initial_states"


class Sampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Stands in for dwave-samplers' SimulatedAnnealingSampler."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in (*OPTIONS, "initial_states_generator", "threads")}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: Any,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        *,
        seed: int | None = None,
        interrupt_function: Callable[[], bool] | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        threads: int | None = None,
        **unknown: Any,
    ) -> Any:
        """Independent reads. When there are fewer than the SIMD lanes, each is the best of several."""
        started = perf_counter_ns()
        self.remove_unknown_kwargs(**unknown)
        sweeps = whole_number("num_sweeps", 1000 if num_sweeps is None else num_sweeps, 0, 10**12)
        reads = whole_number("num_reads", 1 if num_reads is None else num_reads, 1, MOST_RUNS)
        request, variables, starts = Request.checked(seed=seed, threads=threads, runs=reads), list(bqm.variables), None
        if initial_states is not None or initial_states_generator != "random" or not (sweeps and variables):
            parsed = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, request.seed % 2**31
            )
            given, reads = parsed.initial_states, parsed.num_reads
            starts = given.record.sample[:, list(map(given.variables.index, variables))] > 0
        lanes = _Scheduled(bqm, beta_range) if variables and sweeps else None
        prepared = perf_counter_ns()
        states = lanes.read(request, reads, sweeps, starts, interrupt_function) if lanes else np.asarray(starts)
        sampled = perf_counter_ns()
        samples = states.astype(np.int8) * 2 - 1 if bqm.vartype is dimod.SPIN else states.astype(np.int8)
        result = dimod.SampleSet.from_samples_bqm((samples, variables), bqm)
        times = {"preprocessing_ns": prepared - started, "sampling_ns": sampled - prepared}
        result.info.update(seed=request.seed, timing=times | {"postprocessing_ns": perf_counter_ns() - sampled})
        result.info["beta_range"] = (1 / lanes.temperatures(np.array([0.0, 1.0]), 0)).tolist() if lanes else beta_range
        return result


class _Scheduled(Lanes):
    """The lanes engine for a dimod model, with its own temperatures or else the caller's."""

    def __init__(self, bqm: Any, beta_range: Sequence[float] | None) -> None:
        first, second, weights, biases, offset = bqm_terms(bqm)
        if not all((np.abs(part) <= LARGEST_WEIGHT).all() for part in (weights, biases)):
            raise ProblemError(f"a bias is not a number within the limit of {LARGEST_WEIGHT:g}")
        terms = Quadratic(len(biases))
        terms.add_products(2 * first, 2 * second, weights)
        super().__init__(Flat(terms.matrix(), biases, offset, Rules.chain([]), np.zeros(0, np.int32)))
        self.betas = None if beta_range is None else [finite_number("beta", b, positive=True) for b in beta_range]
        if self.betas is not None and len(self.betas) != 2:
            raise ProblemError("beta_range is two numbers: the first beta and the last")

    def temperatures(self, positions: Floats, variant: int) -> Floats:
        if self.betas is None:
            return super().temperatures(positions, variant)
        geometric: Floats = (self.betas[0] / self.betas[1]) ** positions / self.betas[0]
        return geometric

    def read(
        self, request: Request, reads: int, sweeps: int, starts: Bools | None, interrupt: Callable[[], bool] | None
    ) -> Bools:
        tries = max(1, self.width // reads) if starts is None else 1
        found: dict[int, Bools] = {}
        workers = Workers(request)

        def work(block: Block) -> Bools:
            task = Task(block, block.generator(), block.runs * tries, sweeps, np.inf, True, np.inf)
            task.start = None if starts is None else starts[block.number * self.width :][: block.runs]
            harvest = self.anneal(task)
            return harvest.select(
                np.arange(block.runs) * tries + harvest.goodness.reshape(-1, tries).argmax(axis=1)
            ).states

        def take(block: Block, states: Bools) -> None:
            if not block.stopped:
                found[block.number] = states
            if interrupt and interrupt():
                workers.stop()

        workers.run(workers.share(reads, self.width, sweeps, timed=False), work, take, reads * sweeps)
        if workers.interrupted:
            raise KeyboardInterrupt
        return np.concatenate([found[number] for number in sorted(found)])
