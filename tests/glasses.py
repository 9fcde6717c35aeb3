"""Seeded spin glasses, and jobs to run an engine with."""

from math import inf

import numpy as np

import csnc
from csnc.solve.anneal.part import PartJob
from csnc.solve.runtime.block import Block


def spin_glass(size, degree, weights, seed=0, more=""):
    random = np.random.default_rng(seed)
    ends = random.integers(size, size=(size * degree // 2, 2)).tolist()
    edges = [(*pair, weight) for pair, weight in zip(ends, weights(random, len(ends)).tolist(), strict=True)]
    text = f"set E = {{}} hypothesis x[0..{size - 1}] prefer x[a] xor x[b] by w for (a, b, w) in E {more}"
    return csnc.compile(text, {"E": edges})


def signs(random, count):
    return random.choice([-1.0, 1.0], count)


def normal(random, count):
    return random.normal(size=count)


def job_of(sweeps, seed=0, runs=1, variant=0, independent=False):
    block = Block(0, runs, sweeps, seed)
    return PartJob(block, block.generator(), runs, sweeps, inf, independent, inf, variant=variant)
