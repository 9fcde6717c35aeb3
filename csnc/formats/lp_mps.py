"""Reads LP and MPS files with HiGHS's reader, and refuses any of which it would drop a part."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from csnc.base.arrays import Bools, Floats, owners_of
from csnc.base.diagnostics import ProblemError, Source, listing
from csnc.base.numbers import Numbers
from csnc.formats.bounds import require_bounds
from csnc.formats.decimals import Decimals
from csnc.formats.lines import find_name
from csnc.formats.lp_text import LpText
from csnc.formats.mps_text import MpsText
from csnc.formats.program import Program, Rows
from csnc.language.literals import Items
from csnc.language.scope import HIDDEN

CONTINUOUS, SEMI_CONTINUOUS, SEMI_INTEGER = 0, 2, 3  # HiGHS's kinds of variable.
# Warnings after which the model is still the file's. Any other is taken as an error.
HARMLESS = re.compile(
    r"coefficients are summed|but no nonzeros|No objective row|were not shown|is not integer|ignored 0 duplicate v"
)


def read_with_highs(source: Source, format: str) -> Program:
    file = LpText(source) if format == "lp" else MpsText(source)
    model = _run_worker(source.name, file.for_highs, format)
    for message in model["log"]:
        if message.startswith("ERROR") or (message.startswith("WARNING") and not HARMLESS.search(message)):
            raise _refusal(file, message)
    file.amend(model)
    names, decimals = model["names"], Decimals(source, file.comment)
    _check_names(file, [*names, *model["rows"]])
    items = Items(model["starts"].astype(np.int64), 2 * model["variables"])
    numbers = (decimals.exact(model[key]) for key in ("factors", "row_low", "row_high"))
    rows = Rows(model["rows"], file.row_lines(model["rows"]), items, *numbers)

    kinds, low, high = model["kinds"], np.ceil(model["low"]), np.floor(model["high"])

    def forbid(wrong: Bools, problem: str, note: str) -> None:
        if len(found := [names[variable] for variable in np.flatnonzero(wrong)]):
            others = f"the same goes for {len(found) - 1:,} more: {listing(found[1:])}" if found[1:] else ""
            raise ProblemError(
                f"the variable '{found[0]}' {problem}", find_name(source, found[0], file.comment), others, note
            )

    only = "csnc takes only binary and bounded integer variables"
    forbid(kinds == SEMI_CONTINUOUS, "is semi-continuous", only)
    forbid(kinds == SEMI_INTEGER, "is semi-integer", only)
    forbid(
        np.array([name[0] == HIDDEN for name in names]), f"starts with {HIDDEN}, which marks hidden units", "rename it"
    )
    is_constant = (model["low"] == model["high"]) & (low == high)  # Some writers carry an objective's constant so.
    forbid((kinds == CONTINUOUS) & ~is_constant, "is continuous", f"{only}; if whole values will do, {file.integral}")
    note = "the lower bound is 0 unless the file gives another, even if the upper one is negative"
    forbid(low > high, "has no whole value between its bounds", note)
    is_binary = (low >= 0) & (high <= 1)
    terms, weights = _objective(model, decimals, is_binary)
    costs = -model["costs"] if model["maximises"] else model["costs"].copy()
    costs[terms.literals[(terms.lengths > 1).repeat(terms.lengths)] >> 1] = np.nan
    proviso, dominated = require_bounds(names, low, high, rows, forbid, costs)
    return Program(
        names, low, high, is_binary, rows, terms, weights, model["maximises"], proviso=proviso, dominated=dominated
    )


def _run_worker(name: str, text: str, format: str) -> dict[str, Any]:
    script = Path(__file__).with_name("lp_mps_worker.py")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryDirectory() as folder:
        path = Path(folder, f"model.{format}")
        path.write_bytes(text.encode())
        command = [sys.executable, "-P", str(script), str(path)]
        worker = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    if worker.returncode:
        cause = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ProblemError("HiGHS's reader failed on this file", name, cause or "is the file damaged?")
    model: dict[str, Any] = pickle.loads(worker.stdout)
    return model


def _refusal(file: LpText | MpsText, message: str) -> ProblemError:
    if "at/below tolerance" in message:
        place = Decimals(file.source, file.comment).smallest()
        return ProblemError("a factor of 1e-12 or less is too small to read", place, "multiply its row to enlarge it")
    return file.refusal(re.sub(r"^(ERROR|WARNING): *", "", message).strip().replace(" by HiGHS", ""))


def _check_names(file: LpText | MpsText, names: list[str]) -> None:
    if not (joined := "".join(names)).isprintable() or "\ufffd" in joined:
        name = next(name for name in names if not name.isprintable() or "\ufffd" in name)
        message = "this name has a character that is not printable UTF-8 text"
        raise ProblemError(
            message, find_name(file.source, name, file.comment), "save the file as UTF-8, or change the name"
        )


def _objective(model: dict[str, Any], decimals: Decimals, is_binary: Bools) -> tuple[Items, Numbers]:
    """HiGHS holds c'x + x'Qx / 2, and gives the lower triangle of Q."""
    first, second = owners_of(np.diff(model["hessian_starts"])), model["hessian_rows"]
    values: Floats = np.where(first == second, 0.5, 1) * model["hessian"]
    is_single = (first == second) & is_binary[first]  # A binary is its own square.
    costed, singles = np.flatnonzero(model["costs"]), np.flatnonzero(is_single & (values != 0))
    pairs, offset = np.flatnonzero(~is_single & (values != 0)), model["offset"][model["offset"] != 0]
    terms = [
        Items.of_columns(2 * np.concatenate([costed, first[singles]])),
        Items.of_columns(2 * first[pairs], 2 * second[pairs]),
        Items(np.zeros(len(offset) + 1, np.int64), np.zeros(0, np.int32)),
    ]
    halves = decimals.exact(np.concatenate([values[singles], values[pairs]]), halved=True)
    return Items.chain(terms), Numbers.chain([decimals.exact(model["costs"][costed]), halves, decimals.exact(offset)])
