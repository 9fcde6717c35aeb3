"""What a unit receives under a settling rule, line by line."""

from csnc.analysis.explain import Ending, Force, Reason
from csnc.base.diagnostics import and_more
from csnc.views.text.layout import clip, indent, number, page_width, signed, table
from csnc.views.text.values import spell_value


def describe_received(reason: Reason, ending: Ending, most_lines: int, most_senders: int) -> list[str]:
    state = "is held" if ending.is_held else "ends"
    opening = f"{reason.hypothesis} {state} at {_level(ending.activation)}, which counts as"
    lines = [f"{opening} {spell_value(reason.value)}."]
    if not reason.forces:
        return [*lines, "No statement sends it anything."]
    lines.append("It receives, as each weight times what that unit sends:")
    for title, sign in (("For it", 1), ("Against it", -1), ("Nothing at present", 0)):
        if forces := sorted(reason.pushing(sign), key=lambda force: -abs(force.amount)):
            rows = [row for force in forces[:most_lines] for row in _rows(force, most_senders)]
            lines += [f"  {title}", *indent(table(rows, right=(1,)) + and_more(len(forces) - most_lines, "line"), 4)]
    net = f"Its net input is {signed(_short(ending.net_input))}"
    if all(factor == 1 for factor in ending.scaling.values()):
        return [*lines, f"{net}."]
    factors = ", ".join(f"{name} by {number(factor)}" for name, factor in ending.scaling.items())
    return [*lines, f"{net}, since the rule multiplies {factors}."]


def _rows(force: Force, most: int) -> list[list[str]]:
    senders, location = [each for each in force.senders or () if _level(each.sent) != "0"], force.statement.location
    terms = [(f"{signed(_short(each.weight))} x {_level(each.sent)}", each.name) for each in senders[:most]]
    if senders and force.constant:
        terms.append((signed(_short(force.constant)), "a constant"))
    details = indent(table(terms) + and_more(len(senders) - most)) if terms else []
    head = [location.place, signed(_short(force.amount)), clip(location.text, page_width() - 24)]
    return [head, *(["", "", line] for line in details)]


def _level(activation: float) -> str:
    return number(round(activation, 4) + 0.0)


def _short(value: float) -> float:
    """Four digits are as many as a settled activation is good for."""
    return float(f"{value:.4g}")
