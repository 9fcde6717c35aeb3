from itertools import combinations, pairwise, permutations
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import csnc
from csnc.analysis.families import cluster
from csnc.analysis.symmetry import find_interchangeable, rename
from csnc.art.separation import separation
from csnc.model.evaluate import evaluate
from csnc.solve.outcome import Tally
from csnc.views.text.families import describe_families

PROBLEMS = Path(__file__).parents[1] / "problems"
COLOURS = """
set Colour = {r, g, b, y}
hypothesis paint[1..3, Colour], used[Colour]
exactly 1 of paint[n, *] for n in 1..3
"""


def solutions_of(problem, states):
    tally = Tally(problem.network)
    tally.add(0, np.array(states, bool))
    return tally.solutions()


def partition(families, solutions, kind_of):
    return sorted(sorted({kind_of[solutions[member].state.tobytes()] for member in f.members}) for f in families)


@pytest.mark.parametrize("method", ["anneal", "threshold"])
def test_the_necker_cube_has_two_interpretations(method):
    result = csnc.load(PROBLEMS / "necker.csn").solve(method, seed=1, cluster=True)
    cubes = [[name for name in result.problem.hypotheses if f"[{cube}," in name] for cube in "AB"]
    assert sorted(family.best.active for family in result.clusters[:2]) == cubes
    assert sorted(member for family in result.clusters for member in family.members) == [*range(result.distinct)]
    best = result.cluster(within=0)
    assert sorted(family.prototype for family in best) == cubes
    assert (best.interchangeable, best.left_out) == ([], result.distinct - 2)


@pytest.mark.parametrize(("kinds", "fixed"), [(2, 0), (3, 0), (5, 0), (12, 0), (3, 2000)])
@pytest.mark.parametrize("seed", range(3))
def test_planted_families_are_recovered_at_the_default_vigilance(kinds, fixed, seed):
    random = np.random.default_rng(seed)
    planted = random.integers(kinds, size=20 * kinds)
    states = (random.random((kinds, 120)) < 0.5)[planted] ^ (random.random((len(planted), 120)) < 0.01)
    states = np.hstack([states, np.ones((len(states), fixed), bool)])
    problem = csnc.compile(f"hypothesis x[1..{120 + fixed}]")
    solutions = solutions_of(problem, states)
    families = cluster(problem.network, solutions, None, None)
    kind_of = {state.tobytes(): kind for state, kind in zip(states, planted.tolist(), strict=True)}
    assert partition(families, solutions, kind_of) == [[kind] for kind in range(kinds)]
    again = cluster(problem.network, solutions, float(f"{families.vigilance:.14g}"), None)
    assert [family.members for family in again] == [family.members for family in families]


@pytest.mark.parametrize("seed", range(5))
def test_planted_colourings_are_recovered_under_any_renaming(seed):
    random = np.random.default_rng(seed)
    problem = csnc.compile("hypothesis paint[1..60, 1..5]\nexactly 1 of paint[n, *] for n in 1..60")
    planted = np.arange(80) % 4
    colours = random.integers(5, size=(4, 60))[planted]
    colours = np.where(random.random(colours.shape) < 0.02, random.integers(5, size=colours.shape), colours)
    states = np.array([np.eye(5, dtype=bool)[random.permutation(5)[row]].ravel() for row in colours])
    solutions = solutions_of(problem, states)
    families = cluster(problem.network, solutions, None, None)
    kind_of = {state.tobytes(): kind for state, kind in zip(states, planted.tolist(), strict=True)}
    assert partition(families, solutions, kind_of) == [[0], [1], [2], [3]]
    assert_array_equal(families.states[0], solutions[0].state)
    for aligned, solution in zip(families.states, solutions, strict=True):
        assert sorted(aligned.reshape(60, 5).T.tolist()) == sorted(solution.state.reshape(60, 5).T.tolist())
    assert cluster(problem.network, solutions, None, None, align=False).separation < families.separation


def test_wide_unrelated_solutions_still_give_a_few_families_and_a_caution():
    problem = csnc.compile("hypothesis x[1..20000]")
    solutions = solutions_of(problem, np.random.default_rng(0).random((60, 20000)) < 0.3)
    families = cluster(problem.network, solutions, None, None)
    assert len(families) <= 12
    assert "not distinct kinds" in "".join(describe_families(families, 60, 200))


def test_every_renaming_of_a_solution_becomes_the_same_state():
    problem = csnc.compile("hypothesis paint[1..6, 1..3]\nexactly 1 of paint[n, *] for n in 1..6")
    colourings = np.random.default_rng(0).integers(3, size=(30, 6))
    states = [np.eye(3)[np.array(names)[row]].ravel() for row in colourings for names in permutations(range(3))]
    families = cluster(problem.network, solutions_of(problem, states), 1, None)
    assert len(families) == len({(row[:, None] == row).tobytes() for row in colourings})


@pytest.mark.parametrize(
    ("statements", "classes"),
    [
        ("", ["rgby"]),
        ("bias paint[1, r]", ["gby"]),
        ("bias paint[1, r], paint[1, b] bias paint[1, g] by 2 bias paint[1, y] by 2", ["rb", "gy"]),
        ("bias paint[1, r] bias paint[2, g]", ["by"]),
        ("bias paint[1, r] bias not paint[1, g] bias paint[1, b] by 0", ["by"]),
        ("require paint[n, c] -> used[c] for n in 1..3, c in Colour bias used[*] by -1", ["rgby"]),
        ("require paint[1, c] -> used[c] for c in {r, g} require used[b] -> paint[1, b]", ["rg"]),
        ("inhibit paint[1, c] with paint[2, d] for c in Colour, d in Colour where c != d", ["rgby"]),
        ("at most 2 of 2 * paint[1, r], 2 * paint[1, g], paint[1, b]", ["rg"]),
        ("at most k of paint[*, c] for (c, k) in {(r, 1), (g, 2), (b, 1), (y, 2)}", ["rb", "gy"]),
        ("prefer paint[1, r] and (paint[1, g] or paint[1, b])", ["gb"]),
        ("support paint[1, c], paint[2, d] for (c, d) in {(r, g), (g, b), (b, y), (y, r)}", []),
    ],
)
def test_interchangeable_values_are_those_that_no_state_can_tell_apart(statements, classes):
    network = csnc.compile(COLOURS + statements).network
    found = [each for each in find_interchangeable(network) if each.name == "Colour"]
    assert ["".join(each.values) for each in found] == classes
    states = np.random.default_rng(0).random((200, network.size)) < 0.4
    for each in found:
        for pair in map(list, combinations(each.members, 2)):
            renamed, sources = states.T.copy(), np.arange(4)
            sources[pair] = pair[::-1]
            rename(renamed, [use.units for use in each.uses], sources)
            assert (states != renamed.T).any()
            assert_array_equal(evaluate(network, renamed.T), evaluate(network, states))


def test_one_set_for_two_things_and_a_single_choice():
    text = "set N = 1..3 hypothesis x[N, N] exactly 1 of x[i, *] for i in N"
    edges = "".join(f" exclusive x[{a}, c], x[{b}, c] for c in N" for a, b in pairwise([1, 2, 3]))
    assert [1, 2, 3] in [each.values for each in find_interchangeable(csnc.compile(text + edges).network)]
    assert find_interchangeable(csnc.compile("hypothesis pick[1..3] exactly 1 of pick[*]").network) == []


def test_a_given_vigilance_is_plain_art1_on_the_states():
    result = csnc.load(PROBLEMS / "queens.csn").solve(runs=40, seed=1, vigilance=0.3)
    labels = csnc.ART1(0.3).fit_predict([solution.state for solution in result.solutions])
    assert [f.members for f in result.clusters] == [np.flatnonzero(labels == k).tolist() for k in dict.fromkeys(labels)]
    for family in result.clusters:
        assert set(family.prototype) == set.intersection(*(set(result.solutions[m].active) for m in family.members))


def test_separation_is_the_silhouette():
    metrics = pytest.importorskip("sklearn.metrics")
    random = np.random.default_rng(0)
    rows, labels, counts = random.random((30, 4)), random.integers(3, size=30), random.integers(1, 4, size=30)
    expected = metrics.silhouette_score(rows.repeat(counts, axis=0), labels.repeat(counts), metric="sqeuclidean")
    assert separation(rows, labels, counts) == pytest.approx(expected)


def test_the_text_says_each_thing_once():
    result = csnc.load(PROBLEMS / "australia.csn").solve(seed=1, cluster=True, within=0)
    text = "\n".join(describe_families(result.clusters, result.runs, 200))
    assert text.startswith(f"3 families at vigilance {result.clusters.vigilance} (chosen automatically)")
    assert "Interchangeable: green, blue in Colour" in text
    assert "3 different solutions of 6" in text
    assert text.count("NSW") == 1
    assert "paint[T,red]  100% here,  0% elsewhere" in text
    assert len({solution.state.tobytes() for solution in result.solutions[:6]}) == 6


def test_within_allows_for_rounding_and_must_not_be_negative():
    problem = csnc.compile("hypothesis a, b, c bias a by 0.1 bias b by 0.2 bias c by -0.001")
    solutions = solutions_of(problem, [[1, 1, 0], [0, 0, 0], [0, 0, 1]])
    assert len(cluster(problem.network, solutions, None, 0.3).states) == 2
    with pytest.raises(csnc.ProblemError, match="within must be at least 0"):
        problem.solve(within=-1)


@pytest.mark.parametrize(
    ("text", "count"), [("", 1), ("hypothesis a bias a by -1", 1), ("hypothesis a require a and not a", 0)]
)
def test_problems_with_little_to_cluster(text, count):
    result = csnc.compile(text).solve(runs=4, seed=1, cluster=True)
    assert len(result.to_dict()["clusters"]) == str(result).count("Family") == count


@pytest.mark.parametrize("seed", range(3))
def test_noisy_planted_kinds_are_recovered_at_the_default_vigilance(seed, tmp_path):
    random = np.random.default_rng(seed)
    kinds = np.arange(400) % 4
    rows = (random.random((4, 60)) < 0.3)[kinds] ^ (random.random((400, 60)) < 0.03)
    np.savetxt(tmp_path / "t.csv", rows, "%d", ",")
    labels = csnc.cluster_table(tmp_path / "t.csv").labels
    assert len(set(labels)) == len(set(zip(labels, kinds, strict=True))) == 4


@pytest.mark.parametrize(
    ("kinds", "size", "width", "density", "noise"),
    [(3, 30, 150, 0.2, 0.05), (6, 25, 100, 0.5, 0.1), (4, 100, 250, 0.35, 0.15)],
)
def test_noisy_families_are_art1s_own_and_the_printed_vigilance_repeats_them(kinds, size, width, density, noise):
    random = np.random.default_rng(7)
    planted = random.integers(kinds, size=kinds * size)
    states = (random.random((kinds, width)) < density)[planted] ^ (random.random((len(planted), width)) < noise)
    problem = csnc.compile(f"hypothesis x[1..{width}]")
    solutions = solutions_of(problem, states)
    families = cluster(problem.network, solutions, None, None)
    kind_of = {state.tobytes(): kind for state, kind in zip(states, planted.tolist(), strict=True)}
    assert partition(families, solutions, kind_of) == [[kind] for kind in range(kinds)]

    members = [family.members for family in families]
    heading, learning, *_ = describe_families(families, len(states), 200)
    assert repr(families.model) in learning
    again = cluster(problem.network, solutions, float(heading.split()[4]), None)
    assert [family.members for family in again] == members
    labels = csnc.ART1(**families.to_dict()["options"]).fit_predict(families.states)
    assert [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels)] == members


def test_no_solutions_give_no_families():
    network = csnc.compile("hypothesis a, b").network
    assert [len(cluster(network, [], vigilance, None)) for vigilance in (None, 0.5)] == [0, 0]
