"""Every shipped problem gives what its opening comment promises."""

import json
import re
import shlex
from pathlib import Path

import pytest

import csnc
from csnc.base.resources import shipped


@pytest.mark.parametrize("name", csnc.examples())
def test_a_copied_example_does_what_it_says(csnc_command, name):
    assert csnc_command("examples", name).code == 0
    header = Path(f"{name}.csn").read_text()
    run = csnc_command(*shlex.split(re.search(r"# Run: +csnc (.*)", header)[1]), "--seed", 1, "--json")
    promised = float(re.search(r"(?s)# Expect: .*?goodness (-?\d+(\.\d+)?)", header)[1])
    assert (run.code, run.err) == (0, "")
    assert json.loads(run.out)["solutions"][0]["goodness"] == pytest.approx(promised)


def test_the_necker_cube_has_two_best_readings():
    result = csnc.load(shipped("problems") / "necker.csn").solve(seed=1)
    cubes = [{name[4] for name in solution.active} for solution in result.solutions if solution.goodness == 16]
    assert sorted(map(sorted, cubes)) == [["A"], ["B"]]


def test_the_zebra_is_in_the_last_house():
    active = csnc.load(shipped("problems") / "zebra.csn").solve(seed=1).best.active
    assert {"has[5,zebra]", "has[5,Japanese]", "has[1,water]"} <= set(active)
