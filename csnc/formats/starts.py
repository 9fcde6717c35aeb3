"""Reads an earlier answer from a file, or from any of the forms that Python callers have it in."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from csnc.base.diagnostics import Location, ProblemError, Source
from csnc.base.text import read_text
from csnc.formats.start_tables import read_start_table, read_start_tables
from csnc.formats.start_values import StartValues
from csnc.formats.states import has_same_units, read_state
from csnc.model.answers import families_by_name
from csnc.model.earlier import Earlier
from csnc.model.integers import Integers
from csnc.solve.methods import Solver
from csnc.solve.outcome import Outcome, Solution
from csnc.tables.files import frame_sheet


def read_earlier(solver: Solver, given: Any) -> tuple[Earlier, list[str]]:
    """And notes on what could not be used."""
    is_file = isinstance(given, str | PathLike)
    start = StartValues(solver.network, str(given) if is_file else None)
    if isinstance(given, Outcome):
        given = given.solutions[0]
    if isinstance(given, Mapping) and (labels := solver.network.dimod_labels):
        given = labels.by_name(given)
    if is_file and Path(given).suffix.lower() == ".json":
        _add_json(start, Path(given))
    elif is_file:
        read_start_tables(start, Path(given))
    elif isinstance(given, Solution):
        _add_solution(start, given)
    elif hasattr(given, "columns"):
        read_start_table(start, [frame_sheet(given)], "")
    elif hasattr(given, "keys") and all(isinstance(key, str) for key in given.keys()):  # noqa: SIM118
        _add_mapping(start, dict(given))
    else:
        entries = list(given) if isinstance(given, Iterable) and not hasattr(given, "shape") else None
        if entries is not None and all(isinstance(entry, str) for entry in entries):
            _add_mapping(start, dict.fromkeys(entries, 1))
        else:
            state = given if entries is None or isinstance(given, Mapping) else entries
            start.values[: solver.network.size] = read_state(solver, state)
    return start.finish()


def _add_solution(start: StartValues, solution: Solution) -> None:
    if has_same_units(solution.network, start.network):
        start.values[: start.network.size] = solution.state
        return
    integers = Integers(solution.network)
    amounts = zip(integers.names, integers.amounts(solution.state[None])[0].tolist(), strict=True)
    _add_record(start, solution.active, dict(amounts), families_by_name(solution.network))


def _add_json(start: StartValues, path: Path) -> None:
    text = read_text(path, start.network.limits)
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        place = Location(Source(str(path), text), error.pos, error.pos + 1)
        raise ProblemError(f"the file is not JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        raise ProblemError("the file nests too deeply, or has too long a number", str(path)) from None
    if not isinstance(data, dict):
        raise _not_an_answer(start)
    _add_mapping(start, data)


def _add_mapping(start: StartValues, given: Mapping[str, Any]) -> None:
    """A result's JSON, or one of its solutions, or else values by name and members by family."""
    if "solutions" in given and "solutions" not in start.families:
        solutions = given["solutions"]
    elif isinstance(given.get("active"), list) and ("active" not in start.families or "goodness" in given):
        solutions = [given]
    elif isinstance(given.get("solutions"), list) and "status" in given:
        solutions = given["solutions"]
    else:
        for name, value in given.items():
            _add_entry(start, name, value)
        return
    if not (isinstance(solutions, list) and solutions and isinstance(best := solutions[0], dict)):
        raise _not_an_answer(start)
    active, values, families = best.get("active", []), best.get("values", {}), given.get("families", [])
    if not (isinstance(active, list) and isinstance(values, dict) and isinstance(families, list)):
        raise _not_an_answer(start)
    _add_record(start, active, values, map(str, families))


def _add_record(start: StartValues, active: Iterable[str], values: Mapping[str, Any], families: Iterable[str]) -> None:
    """`families` shows those that have no true member."""
    start.listed.update(families)
    for name in active:
        start.add_name(name, 1)
    for name, value in values.items():
        start.add_name(name, value)


def _add_entry(start: StartValues, name: str, value: Any) -> None:
    """A family's value is as `solution[name]` or `solution.frame(name)` gives it."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        start.add_name(name, value)
    elif family := start.add_family(name):
        if hasattr(value, "columns"):
            read_start_table(start, [frame_sheet(value)], name)
            return
        for key, own in value.items() if hasattr(value, "items") else ((key, 1) for key in value):
            indices = tuple(key) if isinstance(key, tuple | list) else (key,)
            if any(isinstance(index, list | dict | set) for index in indices):
                raise _not_an_answer(start)
            start.add_member(family, indices, own)


def _not_an_answer(start: StartValues) -> ProblemError:
    forms = 'give what solve -o writes, or values by name, as in {"x[1]": 1}, or members by family, as in {"x": [1, 2]}'
    return ProblemError("the start is not an answer", start.file, forms)
