"""The worked cognitive models show the effects that they are there for."""

import csv
import re
from functools import partial
from string import ascii_uppercase

import naive_settle as twin
import numpy as np
import pytest

import csnc
from csnc.base.resources import shipped

PROBLEMS = shipped("problems")


@pytest.fixture(scope="module")
def words():
    return csnc.load(PROBLEMS / "words.csn")


@pytest.mark.parametrize(("word", "place"), [("WORK", 4), ("READ", 2), ("CAVE", 1), ("MILK", 3)])
@pytest.mark.parametrize("mask", [31, 16])
def test_a_letter_is_more_active_in_a_word_than_alone(words, word, place, mask):
    letter = word[place - 1]
    params = {"shown": word, "control": letter.rjust(place, "_").ljust(4, "_"), "mask": mask}
    trace = words.replace(params).solve().trace
    in_word, alone = (trace[f"letter[{trial}, {place}, {letter}]"] for trial in ("in_word", "alone"))
    assert (in_word[12 : mask + 1] > alone[12 : mask + 1]).all() and in_word.max() > alone.max() + 0.05
    assert (in_word[-1] < 0) == (mask == 16)


def test_the_word_model_agrees_with_plain_numpy(words):
    font = {x: set(s) for x, s in re.findall(r"\(([A-Z]|pattern), ([a-n]+)\)", (PROBLEMS / "words.csn").read_text())}
    ranks = {row["word"]: int(row["rank"]) for row in csv.DictReader((PROBLEMS / "words.csv").read_text().splitlines())}
    spelling = np.array([[word[p] == x for p in range(4) for x in ascii_uppercase] for word in ranks])
    weights = np.block(
        [
            [np.zeros((104, 104)), 0.3 * spelling.T],
            [np.where(spelling, 0.07, -0.04), -0.21 * (1 - np.eye(len(ranks)))],
        ]
    )
    rest = np.concatenate([np.zeros(104), -0.05 * np.log(list(ranks.values())) / np.log(len(ranks))])
    inputs = []
    for shown, first, last in (("WORK", 1, 15), (["pattern"] * 4, 16, 30)):
        wrong = np.array([len(font[seen] ^ font[x]) for seen in shown for x in ascii_uppercase])
        inputs += [(unit, 0.005 * (14 - n) - 0.15 * n, first, last) for unit, n in enumerate(wrong)]
    rule = partial(twin.interactive, rest=rest, decay=0.07, scales=(1, 1, 1))
    expected = twin.trace(rule, weights, np.zeros(len(rest)), rest, 30, inputs)
    trace = words.replace({"mask": 16}).solve().trace
    assert np.abs(trace.activations[:, ["in_word" in name for name in trace.hypotheses]] - expected).max() < 1e-9


def test_each_picture_is_stored_and_the_house_is_recalled():
    problem = csnc.load(PROBLEMS / "hopfield.csn")
    pictures = re.findall(r'"([#. ]{55})"', (PROBLEMS / "hopfield.csn").read_text())
    house, cross, flag, probe = (np.array([x == "#" for x in text if x != " "]) for text in pictures)
    (recalled,) = problem.solve(seed=1).solutions
    assert (probe != house).sum() == 9 and np.array_equal(recalled.state, house)
    for text, picture in zip(pictures[1:3], (cross, flag), strict=True):
        (recalled,) = problem.replace({"probe": text}).solve(seed=1).solutions
        assert np.array_equal(recalled.state, picture)


def test_continuity_finds_the_floating_block():
    def share_right(continuity):
        problem = csnc.load(PROBLEMS / "stereo.csn", {"continuity": continuity})
        matches = problem.solve(runs=10, seed=1).best["match"]
        return sum(d == 2 * (5 <= r <= 10 and 8 <= c <= 15) for r, c, d in matches) / (14 * 22)

    assert share_right(0.6) > 0.95 and share_right(0) < 0.7
