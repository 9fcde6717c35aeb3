"""An explanation, as text and as JSON."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import isfinite, isinf
from typing import Any

from csnc.analysis.explain import Account, Force, Move, Reason
from csnc.analysis.forgone import forgone
from csnc.base.diagnostics import and_more, plural
from csnc.model.integers import Integers
from csnc.model.network import Network
from csnc.solve.outcome import Outcome
from csnc.views.text import records
from csnc.views.text.changes import MOST_CHANGES, describe_change, describe_changes
from csnc.views.text.layout import clip, indent, labelled, number, page_width, signed, table
from csnc.views.text.received import describe_received
from csnc.views.text.result import (
    describe_bindings,
    describe_conflict,
    describe_misses,
    describe_search,
    spell_bindings,
)
from csnc.views.text.shown import ALL
from csnc.views.text.terms import merit, merit_number, merit_sign, merit_word
from csnc.views.text.values import describe_solution, spell_value

MOST_STATEMENTS, MOST_INSTANCES = 40, 6  # Each keeps its part of the text to about a screen.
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
        best = self.result.solutions[0]
        for reason in self.reasons:
            lines += ["", *_describe_reason(best.network, reason)]
            if reason.otherwise:
                lines += ["", *_describe_other_way(reason, reason.otherwise, self.result.status == "optimal")]
        if not self.reasons:
            state = describe_solution(best.network, best.state, page_width() - 2)
            lines += [
                "",
                *indent(state),
                *describe_changes(best, ALL),
                "",
                *_describe_accounts(best.network, self.accounts),
            ]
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


def _describe_accounts(network: Network, accounts: list[Account]) -> list[str]:
    if not accounts:
        return ["There are no soft statements, so every valid state is as good as this one."]
    room = page_width() - 30
    shown = partial(merit_number, network)
    rows = [
        [a.statement.location.place, shown(a.earned), shown(a.possible), clip(a.statement.location.text, room)]
        for a in accounts[:MOST_STATEMENTS]
    ]
    rows += [["", "", "", line] for line in and_more(len(accounts) - MOST_STATEMENTS)]
    total = ["total", shown(sum(a.earned for a in accounts)), shown(sum(a.possible for a in accounts)), ""]
    heads = ["", "cost", "at least", ""] if network.minimises else ["", "earned", "at most", ""]
    lines = [f"{merit_word(network).title()} by statement", *indent(table([heads, *rows, total], right=(1, 2)))]
    short = [each for each in forgone(network, accounts) if len(each.rows)]
    title, verb = ("Above the least", "adds") if network.minimises else ("Given up", "loses")
    lines += ["", title if short else "Nothing was given up."]
    for each in short[:MOST_STATEMENTS]:
        statement = each.account.statement
        loss = f"  {statement.location.place} {verb} {number(each.lost)}"
        if not statement.loop.bindings:
            lines.append(loss)
            continue
        loss += f", in {len(each.rows):,} of {plural(statement.instances, 'instance')}"
        lines.append(loss + (" (rivals count once)" if len(each.rows) < len(each.account.rows) else ""))
        worst = [(number(lost), spell_bindings(bindings)) for bindings, lost in islice(each, MOST_INSTANCES)]
        worst += [("", line) for line in and_more(len(each.rows) - len(worst))]
        lines += indent(table(worst, right=(0,)), 6)
    return lines


def _describe_forces(network: Network, forces: list[Force]) -> list[str]:
    rows = []
    for force in forces[:MOST_STATEMENTS]:
        amount = "hard" if isinf(force.amount) else signed(merit_sign(network) * force.amount)
        if network.minimises and isfinite(force.amount) and force.amount:
            amount = f"cost {amount}"
        rows.append([force.statement.location.place, amount, clip(force.statement.location.text, page_width() - 22)])
        shown = filter(None, map(describe_bindings, force.instances[:MOST_INSTANCES]))
        rows += [["", "", line] for line in indent([*shown, *and_more(len(force.instances) - MOST_INSTANCES)])]
    return indent(table(rows, right=(1,)), 4)


def _describe_moves(network: Network, reason: Reason, moves: list[Move]) -> list[str]:
    lines = []
    sides = [("Lower", -1), ("Higher", 1)]
    if isinstance(reason.value, bool):
        sides = [("False", -1) if reason.value else ("True", 1)]
    for title, sign in sides:
        own = [move for move in moves if sign * (move.value - reason.value) > 0]
        if not own:
            is_integer = reason.hypothesis in Integers(network).names
            lines.append(
                f"  {title}: " + ("its range ends here" if is_integer else "no single step was found to do that")
            )
        for move in own:
            is_direct = move.change.name == reason.hypothesis or isinstance(move.value, bool)
            gives = "" if is_direct else f", which makes it {number(move.value)}"
            lines.append(f"  {title}, by {describe_change(move.change)}{gives}")
            lines += _describe_forces(network, move.forces) or ["    nothing is for or against that"]
    return lines


def _describe_reason(network: Network, reason: Reason) -> list[str]:
    if reason.ending:
        return describe_received(reason, reason.ending, MOST_STATEMENTS, MOST_INSTANCES)
    is_mentioned = reason.forces or reason.moves is not None
    lines = [
        f"{reason.hypothesis} is {spell_value(reason.value)}. "
        + ("With everything else as it is:" if is_mentioned else "No statement mentions it.")
    ]
    if reason.moves is not None:
        return lines + _describe_moves(network, reason, reason.moves)
    for title, sign in (("For it", 1), ("Against it", -1), ("No effect at present", 0)):
        if forces := reason.pushing(sign):
            lines += [f"  {title}", *_describe_forces(network, forces)]
    return lines


def _describe_other_way(reason: Reason, otherwise: Outcome, is_proved: bool) -> list[str]:
    other = spell_value(not reason.value)
    if otherwise.conflict:
        conflict = describe_conflict(otherwise.conflict, "rules that out", "rule that out")
        return [f"It cannot be {other}.", *indent(conflict)]
    if reason.changes is None or reason.cost is None:
        return [f"No valid state was found with it {other}, though that is not proved impossible."]
    best, proved = otherwise.solutions[0], is_proved and otherwise.status == "optimal"
    price = (
        "costs nothing" if not reason.cost else f"{'costs' if reason.cost > 0 else 'gains'} {number(abs(reason.cost))}"
    )
    then = f"the best state {'is' if proved else 'found is'} then at {merit(best.network, best.goodness)}"
    lines = [f"Making it {other} {price}: {then}."]
    if otherwise.settling:
        lines = [f"Held {other} from the start, the network ends at {merit(best.network, best.goodness)}."]
    listed = []
    for side, state in (("now true", best.state), ("now false", ~best.state)):
        if names := best.network.names_of(reason.changes & state):
            listed.append((side, names[:MOST_CHANGES] + and_more(len(names) - MOST_CHANGES, lead="")))
    if changed := reason.changed:
        shown = [describe_change(change) for change in changed[:MOST_CHANGES]]
        listed.append(("changed", shown + and_more(len(changed) - MOST_CHANGES, lead="")))
    return lines + indent(labelled(listed, page_width() - 2))


def _force_record(force: Force) -> dict[str, Any]:
    received = {}
    if force.senders is not None:
        received = {"constant": force.constant, "senders": [each._asdict() for each in force.senders[:MOST_RECORDS]]}
    return (
        records.statement(force.statement)
        | {"hard": force.statement.hard, "amount": None if isinf(force.amount) else force.amount}
        | {"instances": [instance.bindings for instance in force.instances[:MOST_RECORDS]]}
        | received
    )


def _reason_record(reason: Reason) -> dict[str, Any]:
    record: dict[str, Any] = {"hypothesis": reason.hypothesis, "value": reason.value}
    for key, sign in (("supports", 1), ("opposes", -1), ("neutral", 0)):
        record[key] = list(map(_force_record, reason.pushing(sign)))
    if ending := reason.ending:
        record |= {"activation": ending.activation, "net_input": ending.net_input, "held": ending.is_held}
    if reason.moves is not None:
        record["moves"] = [
            move.change._asdict() | {"value": move.value, "forces": list(map(_force_record, move.forces))}
            for move in reason.moves
        ]
    if reason.otherwise is None:
        return record | {"otherwise": None}
    otherwise, best = records.outcome(reason.otherwise, 1), reason.otherwise.solutions[0]
    if reason.changes is not None:
        turned = (best.network.names_of(reason.changes & side) for side in (best.state, ~best.state))
        otherwise |= {"cost": reason.cost, **dict(zip(("turned_true", "turned_false"), turned, strict=True))}
    if reason.changed:
        otherwise["changed"] = [change._asdict() for change in reason.changed]
    return record | {"otherwise": otherwise}
