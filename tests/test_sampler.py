"""The dimod sampler."""

import unittest

import dimod
import numpy as np
import pytest

from csnc.dimod import Sampler


@dimod.testing.load_sampler_bqm_tests(Sampler)
class TestDimodsOwn(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(Sampler())


MODEL = dimod.generators.gnp_random_bqm(["a", 1, (2, 3), *range(10, 19)], 0.8, "SPIN", random_state=1)


@pytest.mark.parametrize("reads", [1, 7, 200])
def test_reads_find_the_ground_state_and_repeat_with_a_seed(reads):
    first, second = (Sampler().sample(MODEL, num_reads=reads, num_sweeps=100, seed=3, threads=n) for n in (1, 3))
    assert len(first) == reads and np.array_equal(first.record.sample, second.record.sample)
    assert first.first.energy == dimod.ExactSolver().sample(MODEL).first.energy
    dimod.testing.assert_sampleset_energies(first, MODEL)


def test_initial_states_are_where_reads_begin():
    ground = dimod.ExactSolver().sample(MODEL).first.sample
    assert Sampler().sample(MODEL, initial_states=ground, num_sweeps=0).first.sample == ground
    chain = dimod.BQM({}, {(i, i + 1): -1 for i in range(300)}, 0, "SPIN")
    for spin in (-1, 1):
        start = dict.fromkeys(chain.variables, spin)
        reads = Sampler().sample(
            chain, initial_states=start, initial_states_generator="tile", num_reads=70, num_sweeps=1
        )
        assert (reads.record.sample.mean(axis=1) * spin > 0.5).all()


def test_a_cold_beta_range_keeps_a_good_start():
    ground = dimod.ExactSolver().sample(MODEL).first
    reads = Sampler().sample(MODEL, (50, 100), 40, initial_states=ground.sample, initial_states_generator="tile")
    assert reads.record.energy == pytest.approx([ground.energy] * 40) and reads.info["beta_range"] == pytest.approx(
        [50, 100]
    )


def test_an_interrupt_function_ends_the_reads():
    assert 0 < len(Sampler().sample(MODEL, num_reads=5000, interrupt_function=lambda: True)) < 5000


def test_schedule_options_warn():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        Sampler().sample(MODEL, beta_schedule_type="linear")
