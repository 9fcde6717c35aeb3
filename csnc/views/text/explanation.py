"""An explanation, as text and as JSON."""

from dataclasses import dataclass
from itertools import islice
from math import isinf
from typing import Any

from csnc.analysis.explain import Account, Force, Reason
from csnc.base.diagnostics import and_more, plural
from csnc.solve.outcome import Outcome
from csnc.views.text import records
from csnc.views.text.layout import clip, indent, labelled, number, page_width, signed, table
from csnc.views.text.result import describe_bindings, describe_conflict, describe_misses, describe_search
from csnc.views.text.shapes import describe_state

MOST_STATEMENTS, MOST_INSTANCES, MOST_CHANGES = 40, 6, 100  # Each keeps its part of the text to about a screen.
MOST_RECORDS = 1000  # Instances of one statement in JSON. A loop may have millions.


@dataclass(eq=False, repr=False)
class Explanation:
    """The best state's `accounts`, one for each soft statement, and `reasons` for the hypotheses asked about."""

    result: Outcome
    seed: int
    accounts: list[Account]
    reasons: list[Reason]
    is_cut_short: bool = False

    @property
    def interrupted(self) -> bool:
        return self.result.interrupted or self.is_cut_short

    def __repr__(self) -> str:
        lines = describe_search(self.result, self.seed)
        if not self.result.solutions[0].valid:
            return "\n".join(lines + describe_misses(self.result))
        for reason in self.reasons:
            lines += ["", *_describe_reason(reason, self.result.status == "optimal")]
        if not self.reasons:
            state = describe_state(self.result.solutions[0].network, self.result.solutions[0].state, page_width() - 2)
            lines += ["", *indent(state), "", *_describe_accounts(self.accounts)]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """What `csnc explain --json` prints."""
        statements = [
            records.statement(account.statement)
            | {"goodness": account.earned, "possible": account.possible, "instances_given_up": len(account.rows)}
            | {"given_up": [records.instance(i) | {"loss": loss} for i, loss in islice(account.given_up, MOST_RECORDS)]}
            for account in self.accounts
        ]
        found = records.outcome(self.result, 1)
        return found | {
            "seed": self.seed,
            "statements": statements,
            "hypotheses": [_reason_record(reason) for reason in self.reasons],
        }


def _describe_accounts(accounts: list[Account]) -> list[str]:
    if not accounts:
        return ["There are no soft statements, so every valid state is as good as this one."]
    room = page_width() - 30
    rows = [
        [a.statement.location.place, number(a.earned), number(a.possible), clip(a.statement.location.text, room)]
        for a in accounts[:MOST_STATEMENTS]
    ]
    rows += [["", "", "", line] for line in and_more(len(accounts) - MOST_STATEMENTS)]
    total = ["total", number(sum(a.earned for a in accounts)), number(sum(a.possible for a in accounts)), ""]
    lines = ["Goodness by statement", *indent(table([["", "earned", "at most", ""], *rows, total], right=(1, 2)))]
    short = [account for account in accounts if len(account.rows)]
    lines += ["", "Given up" if short else "Nothing was given up."]
    for account in short[:MOST_STATEMENTS]:
        loss = f"  {account.statement.location.place} loses {number(account.lost)}"
        if not account.statement.loop.bindings:
            lines.append(loss)
            continue
        lines.append(f"{loss}, in {len(account.rows):,} of {plural(account.statement.instances, 'instance')}")
        worst = [(number(lost), describe_bindings(each)) for each, lost in islice(account.given_up, MOST_INSTANCES)]
        worst += [("", line) for line in and_more(len(account.rows) - len(worst))]
        lines += indent(table(worst, right=(0,)), 6)
    return lines


def _describe_forces(forces: list[Force]) -> list[str]:
    rows = []
    for force in forces[:MOST_STATEMENTS]:
        amount = "hard" if isinf(force.amount) else signed(force.amount)
        rows.append([force.statement.location.place, amount, clip(force.statement.location.text, page_width() - 22)])
        shown = filter(None, map(describe_bindings, force.instances[:MOST_INSTANCES]))
        rows += [["", "", line] for line in indent([*shown, *and_more(len(force.instances) - MOST_INSTANCES)])]
    return indent(table(rows, right=(1,)), 4)


def _describe_reason(reason: Reason, is_proved: bool) -> list[str]:
    value, other = ("true", "false") if reason.value else ("false", "true")
    lines = [
        f"{reason.hypothesis} is {value}. "
        + ("With everything else as it is:" if reason.forces else "No statement mentions it.")
    ]
    for title, sign in (("For it", 1), ("Against it", -1), ("No effect at present", 0)):
        if forces := reason.pushing(sign):
            lines += [f"  {title}", *_describe_forces(forces)]
    otherwise = reason.otherwise
    if otherwise.conflict:
        conflict = describe_conflict(otherwise.conflict, "rules that out", "rule that out")
        return [*lines, "", f"It cannot be {other}.", *indent(conflict)]
    if reason.changes is None or reason.cost is None:
        return [*lines, "", f"No valid state was found with it {other}, though that is not proved impossible."]
    best, proved = otherwise.solutions[0], is_proved and otherwise.status == "optimal"
    price = (
        "costs nothing" if not reason.cost else f"{'costs' if reason.cost > 0 else 'gains'} {number(abs(reason.cost))}"
    )
    then = f"the best state {'is' if proved else 'found is'} then at goodness {number(best.goodness)}"
    lines += ["", f"Making it {other} {price}: {then}."]
    listed = []
    for side, state in (("now true", best.state), ("now false", ~best.state)):
        if names := best.network.names_of(reason.changes & state):
            listed.append((side, names[:MOST_CHANGES] + and_more(len(names) - MOST_CHANGES, lead="")))
    return lines + indent(labelled(listed, page_width() - 2))


def _reason_record(reason: Reason) -> dict[str, Any]:
    def listed(sign: int) -> list[dict[str, Any]]:
        return [
            records.statement(force.statement)
            | {"hard": force.statement.hard, "amount": None if isinf(force.amount) else force.amount}
            | {"instances": [instance.bindings for instance in force.instances[:MOST_RECORDS]]}
            for force in reason.pushing(sign)
        ]

    otherwise, best = records.outcome(reason.otherwise, 1), reason.otherwise.solutions[0]
    if reason.changes is not None:
        turned = (best.network.names_of(reason.changes & side) for side in (best.state, ~best.state))
        otherwise |= {"cost": reason.cost, **dict(zip(("turned_true", "turned_false"), turned, strict=True))}
    forces = {"supports": listed(1), "opposes": listed(-1), "neutral": listed(0)}
    return {"hypothesis": reason.hypothesis, "value": reason.value, **forces, "otherwise": otherwise}
