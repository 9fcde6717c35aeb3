"""`threshold`: the plain settling rule on the weight matrix, from random starts."""

import numpy as np

from csnc.arrays import Bools, Ints
from csnc.network.bounds import statement_bound
from csnc.network.evaluate import evaluate
from csnc.network.weights import Lowering
from csnc.solve.outcome import Outcome, Tally, reaches, status_of
from csnc.solve.request import MOST_RUNS, Request
from csnc.solve.workers import Block, Workers

RUNS = 100
CYCLES = 1000  # Goodness never falls, so runs settle long before this.


def threshold(lowering: Lowering, request: Request) -> Outcome:
    from csnc.solve.descent import descend

    network, matrix = lowering.network, lowering.matrix
    weights, size = matrix.weights, len(matrix.biases)
    arrays = weights.indptr, weights.indices, weights.data, matrix.biases
    clamps = lowering.flat.rules.clamps
    free: Ints = np.setdiff1d(np.arange(size), clamps >> 1)
    descend(*arrays, np.zeros((0, size), bool), free[None], np.zeros(0, bool))

    def settle(block: Block) -> Bools:
        random = block.generator()
        states = random.integers(2, size=(block.runs, size), dtype=bool)
        states[:, clamps >> 1] = clamps & 1 == 0
        settled, order = np.zeros(block.runs, bool), np.tile(free, (block.runs, 1))
        for _ in range(CYCLES):
            descend(*arrays, states, random.permuted(order, axis=1, out=order), settled)
            if settled.all() or block.stopped:
                break
        return states[:, : network.size]

    workers, bound = Workers(request), statement_bound(network)
    goal = min(
        np.inf if request.target is None else request.target,
        np.inf if request.runs or not request.time else bound,
    )
    tally = Tally(network)

    def take(block: Block, states: Bools) -> None:
        tally.add(block.number, states)
        if goal < np.inf:
            goodness, broken = evaluate(network, states)
            if reaches(goodness.max(initial=-np.inf, where=broken == 0), goal):
                workers.stop()

    runs = request.runs or (MOST_RUNS if request.time else RUNS)
    width = max(1, min(256, 2_000_000 // (weights.nnz + 10 * size + 1)))
    workers.run(workers.share(runs, width, 1, timed=False), settle, take, runs)
    solutions = tally.solutions()
    status = status_of(solutions, bound, interrupted=workers.interrupted)
    return Outcome(status, "threshold", tally.runs, solutions, workers.seconds, workers.interrupted)
