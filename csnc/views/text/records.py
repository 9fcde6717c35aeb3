"""Results as plain data, for JSON."""

from itertools import islice
from typing import Any

from csnc.base.diagnostics import ADDED
from csnc.model.evaluate import Instance
from csnc.model.statements import Statement
from csnc.solve.outcome import Outcome, Solution


def _where(written: Statement) -> dict[str, Any]:
    return {"line": written.location.line} | ({"source": ADDED} if written.location.source.name == ADDED else {})


def statement(written: Statement) -> dict[str, Any]:
    return _where(written) | {"statement": written.location.text}


def instance(ground: Instance) -> dict[str, Any]:
    return _where(ground.statement) | {"line": ground.line, "bindings": ground.bindings}


def solution(found: Solution) -> dict[str, Any]:
    record = {key: getattr(found, key) for key in ("goodness", "valid", "count", "active", "values")}
    record["broken"] = list(map(instance, found.broken))
    if terms := found.network.terms:
        record[terms.name] = terms.sign * found.goodness + 0
    if found.cost is not None:
        record["cost"] = found.cost
    if found.activations is not None:
        record["activations"] = dict(islice(found.activations.items(), found.network.hypotheses))
    return record


def outcome(found: Outcome, top: int) -> dict[str, Any]:
    record = {key: getattr(found, key) for key in ("status", "method", "runs", "interrupted", "truncated", "notes")}
    record |= {"distinct": len(found.solutions), "solutions": list(map(solution, found.solutions[:top]))}
    if found.conflict:
        record |= {"conflict": list(map(instance, found.conflict.instances)), "minimal": found.conflict.minimal}
    if found.settling:
        record |= {"cycles": found.settling.cycles, "unsettled": found.settling.unsettled}
    return record
