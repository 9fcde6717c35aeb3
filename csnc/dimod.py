"""csnc's annealer as a dimod sampler."""

from typing import Any

import dimod
import numpy as np

from csnc.arrays import Bools
from csnc.formats.objects import bqm_terms
from csnc.network.flatten import Flat
from csnc.network.quadratic import Quadratic
from csnc.network.rules import Rules
from csnc.solve.anneal.lanes import Lanes
from csnc.solve.anneal.part import Task
from csnc.solve.request import Request, whole_number
from csnc.solve.workers import Block, Workers


class Sampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Stands in for dwave-samplers' SimulatedAnnealingSampler.

    It finds its own temperatures, so that sampler's schedule options get dimod's warning and have no effect.
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {
            name: []
            for name in ("num_reads", "num_sweeps", "seed", "initial_states", "initial_states_generator", "threads")
        }

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: Any,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        seed: int | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        threads: int | None = None,
        **unknown: Any,
    ) -> Any:
        """Independent reads. When there are fewer than the SIMD lanes, each is the best of several."""
        self.remove_unknown_kwargs(**unknown)
        sweeps = whole_number("num_sweeps", 1000 if num_sweeps is None else num_sweeps, 0, 10**12)
        reads = 1 if num_reads is None and initial_states is None else num_reads
        request = Request.checked(seed=seed, threads=threads, runs=reads)
        variables, starts = list(bqm.variables), None
        if initial_states is not None or not sweeps:
            parsed = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, reads, request.seed % 2**32
            )
            given = parsed.initial_states
            starts, reads = given.record.sample[:, list(map(given.variables.index, variables))] > 0, parsed.num_reads
        assert reads is not None
        if variables and sweeps:
            states = _anneal(bqm, request, reads, sweeps, starts)
        else:
            states = np.zeros((reads, 0), bool) if starts is None else starts
        samples = states.astype(np.int8) * 2 - 1 if bqm.vartype is dimod.SPIN else states.astype(np.int8)
        return dimod.SampleSet.from_samples_bqm((samples, variables), bqm, info={"seed": request.seed})


def _anneal(bqm: Any, request: Request, reads: int, sweeps: int, starts: Bools | None) -> Bools:
    first, second, weights, biases, offset = bqm_terms(bqm)
    terms = Quadratic(len(biases))
    terms.add_products(2 * first, 2 * second, weights)
    lanes = Lanes(Flat(terms.matrix(), biases, offset, Rules.chain([]), np.zeros(0, np.int32)))
    tries = max(1, lanes.width // reads) if starts is None else 1
    states, workers = np.empty((reads, len(biases)), bool), Workers(request)

    def work(block: Block) -> Bools:
        task = Task(block, block.generator(), block.runs * tries, sweeps, np.inf, True, np.inf)
        task.start = None if starts is None else starts[block.number * lanes.width :][: block.runs]
        harvest = lanes.anneal(task)
        return harvest.select(np.arange(block.runs) * tries + harvest.goodness.reshape(-1, tries).argmax(axis=1)).states

    def take(block: Block, found: Bools) -> None:
        states[block.number * lanes.width :][: block.runs] = found

    workers.run(workers.share(reads, lanes.width, sweeps, timed=False), work, take, reads * sweeps)
    if workers.interrupted:
        raise KeyboardInterrupt
    return states
