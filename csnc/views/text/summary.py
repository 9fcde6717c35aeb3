"""What `csnc check` reports: a problem's sizes, and what each statement costs in the matrix."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from csnc.base.arrays import max_by
from csnc.base.diagnostics import Diagnostic, ProblemError, and_more, plural
from csnc.lower.matrix import Lowering
from csnc.model.graph import unused
from csnc.model.network import Network
from csnc.model.statements import Statement
from csnc.views.text.layout import clip, number, page_width, span, table
from csnc.views.text.terms import describe_sizes

MOST_ROWS = 200  # Only a generated file has more statements.


@dataclass
class StatementSummary:
    """`penalty` is the least and the greatest over the statement's instances, if they have any."""

    statement: Statement
    hidden: int = 0
    penalty: tuple[float, float] | None = None


@dataclass
class Summary:
    """Where the problem has no matrix, `weights` is None and `refusal` says why."""

    network: Network
    statements: list[StatementSummary]
    weights: int | None = None
    refusal: Diagnostic | None = None

    @property
    def warnings(self) -> list[Diagnostic]:
        """Declarations that nothing uses, and any refusal."""
        refusals = [replace(self.refusal, severity="warning")] if self.refusal else []
        return [*unused(self.network.graph), *refusals]

    @property
    def hidden(self) -> int:
        return sum(row.hidden for row in self.statements)

    def __str__(self) -> str:
        network = self.network
        sizes = [describe_sizes(network)]
        if bits := network.size - network.hypotheses:
            sizes.append(f"{plural(bits, 'unit')} for the integers")
        sizes.append(plural(self.hidden, "hidden unit"))
        sizes += ["no weight matrix" if self.weights is None else plural(self.weights, "weight")]
        rows = [["line", "instances", "hidden", "penalty", "statement"]]
        room = max(30, page_width() - 42)
        for row in self.statements[:MOST_ROWS]:
            statement, location = row.statement, row.statement.location
            penalty = "-" if statement.hard else "soft"
            if row.penalty:
                penalty = span(map(number, row.penalty))
            counts = f"{statement.instances:,}", f"{row.hidden:,}"
            rows.append([location.place.removeprefix("line "), *counts, penalty, clip(location.text, room)])
        for treatment in network.protocol[: MOST_ROWS + 1 - len(rows)]:
            line, text = treatment.location.place.removeprefix("line "), clip(treatment.location.text, room)
            rows.append([line, f"{treatment.loop.size:,}", "0", "settling", text])
        lines = [f"{network.name}: {', '.join(sizes)}"]
        if count := len(self.statements) + len(network.protocol):
            lines += ["", *table(rows, right=range(4)), *and_more(count - MOST_ROWS, "statement")]
        return "\n".join(lines)


def summarise(network: Network, lower: Callable[[], Lowering]) -> Summary:
    summary = Summary(network, [StatementSummary(statement) for statement in network.statements])
    try:
        lowering = lower()
        rules, count = lowering.flat.rules, len(network.statements)
        hidden = np.bincount(lowering.hidden_origins, minlength=count)
        origins, penalties = rules.origins[rules.hard], lowering.strengths[rules.hard]
        greatest, least = max_by(origins, penalties, count), np.full(count, np.inf)
        np.minimum.at(least, origins, penalties)
        for row, units, low, high in zip(
            summary.statements, hidden.tolist(), least.tolist(), greatest.tolist(), strict=True
        ):
            row.hidden, row.penalty = units, (low, high) if high else None
        summary.weights = lowering.matrix.weights.nnz // 2
    except ProblemError as error:
        summary.refusal = error.diagnostic
    return summary
