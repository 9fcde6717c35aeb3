"""Mistakes on the command line. Typer reports these, and some of its versions crash instead."""

import pytest


@pytest.mark.parametrize("command", ["solve", "explain", "check", "compile", "draw", "report", "cluster"])
def test_a_missing_argument_is_a_usage_error(csnc_command, command):
    run = csnc_command(command)
    assert run.code == 2 and "Missing argument" in run.err


def test_a_missing_option_is_a_usage_error(csnc_command):
    run = csnc_command("compile", "problem.csn")
    assert run.code == 2 and "Missing option" in run.err
