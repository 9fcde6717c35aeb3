"""The peers on cuts and QUBOs. Each gives the states of its reads, as spins, for an Ising model to minimise."""

from time import perf_counter
from typing import NamedTuple

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler
from scipy.sparse import coo_array
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits


class Ising:
    """A cut or a QUBO. It scores states from the instance's own terms, with none of csnc."""

    def __init__(self, instance):
        terms = np.array(instance.params["Edge" if instance.kind == "maxcut" else "Term"], float)
        self.instance, self.weights, self.is_cut = instance, terms[:, 2], instance.kind == "maxcut"
        self.nodes, ends = np.unique(terms[:, :2].astype(int), return_inverse=True)
        self.ends, size = tuple(ends.reshape(-1, 2).T), len(self.nodes)
        self.matrix = coo_array((self.weights, self.ends), (size, size)).tocsr()
        pairs = self.ends[0] != self.ends[1]
        quadratic = *(side[pairs] for side in self.ends), self.weights[pairs] * (1 if self.is_cut else -1)
        linear = np.zeros(size) if self.is_cut else -self.matrix.diagonal()
        self.model = dimod.BQM.from_numpy_vectors(linear, quadratic, 0, "SPIN" if self.is_cut else "BINARY")

    def goodness(self, states):
        """`states` has a row for each read, which is above zero where a node is on."""
        on = (np.atleast_2d(states) > 0).T.astype(float)
        if self.is_cut:
            return (on * (self.matrix @ (1 - on)) + (1 - on) * (self.matrix @ on)).sum(axis=0)
        return (on * (self.matrix @ on)).sum(axis=0)


class Reads(NamedTuple):
    """The goodness of each, the seconds of the whole call, and how many of those went to sweeps."""

    goodness: np.ndarray
    seconds: float
    sweeping: float


class Sampler:
    """A dimod sampler. No seed is given, because OpenJij would then repeat one read."""

    fewest, most = 3, 2000  # Reads in a call.

    def __init__(self, name, sampler, ising, model=None, **options):
        self.name, self.sampler, self.ising, self.options = name, sampler, ising, options
        self.model = ising.model if model is None else model

    def run(self, sweeps, reads):
        started = perf_counter()
        samples = self.sampler.sample(self.model, num_sweeps=sweeps, num_reads=reads, **self.options)
        seconds, info = perf_counter() - started, samples.info
        sweeping = info["timing"]["sampling_ns"] * 1e-9 if "timing" in info else sum(info["list_exec_times"]) * 1e-6
        states = samples.record.sample[:, np.argsort(list(samples.variables))]
        return Reads(self.ising.goodness(states), seconds, sweeping)


def annealers(ising):
    """OpenJij is given a model of its own kind, which is dense if the graph is."""
    model, is_sparse = ising.model, ising.matrix.nnz < len(ising.nodes) ** 2 / 4
    own = openjij.BinaryQuadraticModel(dict(model.linear), dict(model.quadratic), 0, model.vartype, sparse=is_sparse)
    return (
        Sampler("dwave-samplers", SimulatedAnnealingSampler(), ising),
        Sampler("OpenJij", openjij.SASampler(), ising, own, sparse=is_sparse),
    )


class Bifurcation:
    """Simulated bifurcation as in Goto et al. (2021), ballistic or discrete, in numpy on one thread.

    The package of that name has only dense matrices, which would be unfair to it on a sparse graph.
    """

    fewest, most = 16, 128  # Reads in a call. With fewer a product of matrices is slow, and more leave the cache.

    def __init__(self, ising, is_discrete):
        self.name, self.ising, self.is_discrete = f"{'d' if is_discrete else 'b'}SB", ising, is_discrete
        spins = ising.model.change_vartype("SPIN", inplace=False)
        fields, (first, second, couplings), _ = spins.to_numpy_vectors(range(size := len(ising.nodes)))
        biased = np.flatnonzero(fields)  # The fields are couplings to one more spin.
        ends = np.append(first, biased), np.append(second, np.full(len(biased), size))
        half = coo_array((-np.append(couplings, fields[biased]), ends), (size + 1, size + 1))
        matrix = (half + half.T).tocsr()
        matrix = (matrix * (0.5 * np.sqrt(size / (matrix.data**2).sum()))).astype(np.float32)
        self.matrix = matrix.toarray() if matrix.nnz > 0.05 * size**2 else matrix
        # The step is the paper's largest, or less where the stiffest mode would make that unstable.
        self.step = np.float32(min(1.25, 1.8 / np.sqrt(1 - eigsh(matrix, 1, which="SA", tol=0.01)[0][0])))
        self.has_fields, self.random = bool(len(biased)), np.random.default_rng(0)

    def run(self, steps, reads):
        with threadpool_limits(1):
            started = perf_counter()
            x, y = self.random.uniform(-0.1, 0.1, (2, self.matrix.shape[0], reads)).astype(np.float32)
            for pull in np.linspace(1, 0, steps, dtype=np.float32):
                y += self.step * (self.matrix @ (np.sign(x) if self.is_discrete else x) - pull * x)
                x += self.step * y
                y *= np.abs(x) <= 1
                np.clip(x, -1, 1, out=x)
            seconds = perf_counter() - started
        return Reads(self.ising.goodness((x[:-1] * x[-1] if self.has_fields else x[:-1]).T), seconds, seconds)
