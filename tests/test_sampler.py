"""The dimod sampler."""

import unittest
from itertools import count

import dimod
import numpy as np
import pytest

from csnc.dimod import Sampler
from csnc.formats.schedule import Schedule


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


@pytest.mark.parametrize("sweeps", [0, 10])
@pytest.mark.parametrize("last", [1, 3, 64, 150, 1000])
def test_an_interrupt_function_is_called_after_each_read(last, sweeps):
    calls, options = count(1), {"num_reads": 300, "num_sweeps": sweeps, "seed": 1, "threads": 3}
    reads = Sampler().sample(MODEL, interrupt_function=lambda: next(calls) == last, **options)
    assert len(reads) == next(calls) - 1 == min(last, 300)
    assert np.array_equal(reads.record.sample, Sampler().sample(MODEL, **options).record.sample[:last])


def test_variables_keep_the_models_order():
    model = dimod.BQM("BINARY")
    model.add_linear_from([("x2", -1), ("x10", 1), ("x1", 1)])
    for options in ({}, {"initial_states": {"x1": 0, "x10": 0, "x2": 1}, "num_sweeps": 0}):
        reads = Sampler().sample(model, **options)
        assert list(reads.variables) == ["x2", "x10", "x1"] and reads.record.sample.tolist() == [[1, 0, 0]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("geometric", {}),
        ("linear", {}),
        ("linear", {"beta_range": (0, 10), "num_sweeps_per_beta": 10}),
        ("custom", {"beta_schedule": [0, 0.5, 1, 10], "num_sweeps_per_beta": 50}),
    ],
)
def test_schedules(kind, options):
    reads = Sampler().sample(MODEL, num_reads=100, seed=1, beta_schedule_type=kind, **options)
    assert reads.first.energy == dimod.ExactSolver().sample(MODEL).first.energy
    assert reads.info["beta_schedule_type"] == kind


@pytest.mark.parametrize(("kind", "spaced"), [("linear", np.linspace), ("geometric", np.geomspace)])
def test_each_sweep_has_its_beta(kind, spaced):
    betas = Schedule.checked(kind, (0.1, 4), None, 12, 3).at((np.arange(12) + 0.5) / 12, np.ones(2))
    assert betas == pytest.approx(spaced(0.1, 4, 4).repeat(3))


@pytest.mark.parametrize(
    "options",
    [
        {"beta_schedule_type": "cubic"},
        {"beta_schedule_type": "custom"},
        {"beta_schedule": [1, 2]},
        {"beta_schedule_type": "custom", "beta_schedule": [1, -2]},
        {"beta_schedule_type": "custom", "beta_schedule": [1, 2], "num_sweeps": 3},
        {"beta_range": (0, 1)},
        {"num_sweeps": 10, "num_sweeps_per_beta": 3},
    ],
)
def test_bad_schedules(options):
    with pytest.raises(ValueError, match="beta"):
        Sampler().sample(MODEL, **options)


def test_other_options_warn():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        Sampler().sample(MODEL, randomize_order=True)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("options", [{}, {"beta_range": (0.01, 1)}])
@pytest.mark.parametrize(("size", "unit"), [(12, 1), (90, 1), (90, 0.25), (90, 0.1), (90, 2.0**40)])
def test_energies_are_exactly_those_that_dimod_gives(size, unit, options, vartype):
    random = np.random.default_rng(size)
    linear, quadratic = random.integers(-9, 9, size) * unit, np.triu(random.integers(-9, 9, (size, size)), 1) * unit
    model = dimod.BQM(linear, quadratic, 7 * unit, vartype)
    reads = Sampler().sample(model, num_reads=21, num_sweeps=8, seed=1, **options)
    assert np.array_equal(reads.record.energy, model.energies(reads))
