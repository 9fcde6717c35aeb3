"""Effective samples a second: `problem.sample` beside a numpy Gibbs sampler that is vectorised across chains.

Both have one thread and are timed in processor seconds, from the compiled weights to an array of states, warm-up
included. One estimator scores both. The peer is told its autocorrelation time, and its number of chains and its form
are the best of several, with hindsight. csnc has its defaults.

Run: python benchmarks/sampling.py [NAME ...]
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import sys
from math import ceil
from time import process_time

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

import csnc
from csnc.base.resources import shipped

CSNC_CHAINS = 64
PEER_CHAINS = (64, 256, 1024, 4096)
WARM_UP = 10  # Autocorrelation times.
SCORED_UNITS = 200
BLOCK = 48  # Units of a dense network whose net inputs come from one product of matrices.


def spins(graph, coupling, *, signed):
    """An Ising model with small random fields. The couplings are normal if `signed`, and else all alike."""
    random, graph = np.random.default_rng(0), nx.convert_node_labels_to_integers(graph)
    for one, other in graph.edges:
        graph[one][other]["weight"] = 4 * coupling * (random.normal() if signed else 1)
    for node, total in graph.degree(weight="weight"):
        graph.nodes[node]["bias"] = 0.2 * random.normal() - total / 2
    return csnc.from_networkx(graph)


def dense(size):
    return spins(nx.complete_graph(size), 0.6 / size**0.5, signed=True)


# Each has its temperature, and the effective samples that are wanted.
NETWORKS = {
    "necker": (lambda: csnc.load(shipped("problems") / "necker.csn"), 1.25, 1_000_000),
    "ring-30": (lambda: spins(nx.cycle_graph(30), 0.5, signed=False), 1, 500_000),
    "regular-1000": (lambda: spins(nx.random_regular_graph(6, 1000, seed=0), 0.25, signed=True), 1, 20_000),
    "grid-10000": (lambda: spins(nx.grid_2d_graph(100, 100, periodic=True), 0.3, signed=False), 1, 10_000),
    "dense-30": (lambda: dense(30), 1, 500_000),
    "jets": (lambda: csnc.load(shipped("problems") / "jets_and_sharks.csn"), 0.5, 100_000),
    "dense-200": (lambda: dense(200), 1, 50_000),
    "dense-1000": (lambda: dense(1000), 1, 10_000),
}


def by_colour(weights):
    """Units that share no weight are updated together."""
    colours = np.array([c for _, c in sorted(nx.greedy_color(nx.from_scipy_sparse_array(weights)).items())])
    order, ends = np.argsort(colours, kind="stable"), np.bincount(colours).cumsum()
    weights = csr_array(weights[order][:, order])
    classes = [(slice(begin, end), weights[begin:end]) for begin, end in zip([0, *ends], ends, strict=False)]

    def sweep(states, thresholds):
        for units, rows in classes:
            np.greater(rows @ states, thresholds[units], out=states[units])

    return sweep, order


def by_unit(weights):
    rows = weights.toarray()

    def sweep(states, thresholds):
        for row, state, threshold in zip(rows, states, thresholds, strict=True):
            np.greater(row @ states, threshold, out=state)

    return sweep, np.arange(len(rows))


def by_block(weights):
    """The same chain as `by_unit`, with most of its arithmetic in products of matrices."""
    outside, blocks = weights.toarray(), []
    for first in range(0, len(outside), BLOCK):
        units = slice(first, first + BLOCK)
        blocks.append((units, outside[units, units].copy()))
        outside[units, units] = 0

    def sweep(states, thresholds):
        for units, inside in blocks:
            own = states[units]
            for row, state, threshold in zip(inside, own, thresholds[units] - outside[units] @ states, strict=True):
                np.greater(row @ own, threshold, out=state)

    return sweep, np.arange(len(outside))


def gibbs(form, biases, chains, warm_up, draws):
    """States by [draw, chain, unit], in the network's own order of units."""
    (sweep, order), random = form, np.random.default_rng(1)
    states = (random.random((len(biases), chains)) < 0.5).astype(np.float32)
    kept, noise, rest = np.empty((draws, *states.shape), bool), np.empty_like(states), np.empty_like(states)
    biases = biases[order, None]
    for number in range(-warm_up, draws):
        random.random(dtype=np.float32, out=noise)
        with np.errstate(divide="ignore"):
            np.log(np.divide(noise, np.subtract(1, noise, out=rest), out=noise), out=noise)
        sweep(states, np.subtract(noise, biases, out=noise))
        if number >= 0:
            kept[number] = states
    return kept.transpose(0, 2, 1), np.argsort(order)


def score(states, places):
    """The effective size, from the variance of the chains' means, averaged over units; and those units' marginals."""
    chosen = states[:, :, places[:: ceil(len(places) / SCORED_UNITS)]]
    means = chosen.mean(axis=0)
    shares = means.mean(axis=0)
    lag = len(states) * means.var(axis=0, ddof=1).sum() / (shares * (1 - shares)).sum()
    return states.shape[0] * states.shape[1] / max(lag, 1), shares


def timed(function, *arguments, **options):
    started = process_time()
    found = function(*arguments, **options)
    return found, process_time() - started


def peer(problem, temperature, wanted):
    weights, biases = ((each / temperature).astype(np.float32) for each in (problem.weights, problem.biases))
    size = len(biases)
    makers = [by_colour] if weights.nnz < size**2 / 2 else []
    makers += [by_unit, by_block] if weights.nnz > size**2 / 50 else []
    forms = {maker.__name__: maker(weights) for maker in makers}
    lag = 64 * 400 / score(*gibbs(next(iter(forms.values())), biases, 64, 100, 400))[0]
    warm_up = ceil(WARM_UP * lag)

    def draws(chains):
        return ceil(wanted * lag / chains)

    def estimate(choice):
        name, chains = choice
        return min(timed(gibbs, forms[name], biases, chains, 0, 3)[1] for _ in range(2)) * (warm_up + draws(chains))

    name, chains = min(((name, chains) for name in forms for chains in PEER_CHAINS), key=estimate)
    found, seconds = timed(gibbs, forms[name], biases, chains, warm_up, draws(chains))
    effective, shares = score(*found)
    return effective / seconds, shares, f"{name}, {chains} chains"


def own(problem, temperature, wanted, method):
    options = {"temperature": temperature, "seed": 1, "threads": 1, "method": method}
    problem.sample(1, **options)  # Loads the kernels.
    samples, seconds = timed(problem.sample, wanted, **options)
    rows, size = wanted // CSNC_CHAINS, samples.states.shape[1]
    effective, shares = score(samples.states[: rows * CSNC_CHAINS].reshape(rows, CSNC_CHAINS, size), np.arange(size))
    return effective / seconds, shares, samples.method + (f", {samples.sweeps} apart" if samples.sweeps else "")


def main():
    print("| Network | Units | Weights | csnc | A second | numpy | A second | Ratio | Marginals differ by |")
    print("| --- | --: | --: | --- | --: | --- | --: | --: | --: |")
    for name in sys.argv[1:] or NETWORKS:
        make, temperature, wanted = NETWORKS[name]
        problem = make()
        theirs, their_shares, form = peer(problem, temperature, wanted)
        for method in ("auto", "chains"):
            ours, shares, how = own(problem, temperature, wanted, method)
            cells = [name, f"{len(problem.biases):,}", f"{problem.weights.nnz // 2:,}", how, f"{ours:,.0f}", form]
            cells += [f"{theirs:,.0f}", f"{ours / theirs:.1f}x", f"{np.abs(shares - their_shares).max():.4f}"]
            print(f"| {' | '.join(cells)} |", flush=True)
            if how != "exact":
                break


if __name__ == "__main__":
    main()
