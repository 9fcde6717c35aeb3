"""Results as plain data, for JSON."""

from itertools import islice
from typing import Any

from csnc.base.diagnostics import ADDED
from csnc.model.earlier import STAY
from csnc.model.evaluate import Instance
from csnc.model.statements import Statement
from csnc.solve.outcome import Outcome, Solution
from csnc.views.text.changes import changes_shown
from csnc.views.text.shown import ALL, Shown


def _where(written: Statement) -> dict[str, Any]:
    source = written.location.source.name
    return {"line": written.location.line} | ({"source": source} if source in (ADDED, STAY) else {})


def statement(written: Statement) -> dict[str, Any]:
    return _where(written) | {"statement": written.location.text}


def instance(ground: Instance) -> dict[str, Any]:
    return _where(ground.statement) | {"line": ground.line, "bindings": ground.bindings}


def solution(found: Solution, shown: Shown = ALL) -> dict[str, Any]:
    record = {key: getattr(found, key) for key in ("goodness", "valid", "count")}
    record["active"] = [name for name in found.active if shown.has_name(name)]
    record["values"] = {name: value for name, value in found.values.items() if shown.has_name(name)}
    record["broken"] = list(map(instance, found.broken))
    if terms := found.network.terms:
        record[terms.name] = found.figure
    if found.cost is not None:
        record["cost"] = found.cost
    if found.activations is not None:
        levels = islice(found.activations.items(), found.network.hypotheses)
        record["activations"] = {name: level for name, level in levels if shown.has_name(name)}
    if found.changes is not None:
        record |= {"changes": found.changes, "changed": [each._asdict() for each in changes_shown(found, shown)]}
    return record


def outcome(found: Outcome, top: int, shown: Shown = ALL) -> dict[str, Any]:
    record = {key: getattr(found, key) for key in ("status", "method", "runs", "interrupted", "truncated", "notes")}
    record |= {key: getattr(found, key) for key in ("bound", "gap", "found_by")}
    record |= {"distinct": len(found.solutions), "solutions": [solution(each, shown) for each in found.solutions[:top]]}
    if found.conflict:
        record |= {"conflict": list(map(instance, found.conflict.instances)), "minimal": found.conflict.minimal}
    if found.settling:
        record |= {"cycles": found.settling.cycles, "unsettled": found.settling.unsettled}
        record |= {"oscillating": found.settling.periods.total(), "periods": sorted(found.settling.periods)}
    return record
