"""Weights in tiers are brought close together."""

import pytest

import csnc
from csnc.pipeline import flat_form
from csnc.solve.anneal.tiers import squeezed

pytestmark = pytest.mark.filterwarnings("ignore::csnc.ProblemWarning", "error::RuntimeWarning")


def squeezed_biases(biases):
    lines = [f"hypothesis x{i} bias x{i} by {bias}" for i, bias in enumerate(biases)]
    flat = flat_form(csnc.compile("\n".join(lines)).network)
    form = squeezed(flat, flat.scale, 3)
    return form and form.biases.tolist()


def test_a_tier_is_brought_down_to_a_multiple_of_what_is_below():
    assert squeezed_biases([1000001, 1999999, -1000000, 1]) == [4, 5, -3, 1]


@pytest.mark.parametrize("biases", [[1e-300] * 3 + [1e98], [1000] * 3 + [1, 1e98]])
def test_a_step_too_small_to_count_the_largest_weight_in_is_no_tier(biases):
    assert squeezed_biases(biases) is None
