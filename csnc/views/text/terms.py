"""The words for a problem's merit and size. One that only minimises speaks of cost, and any other of goodness."""

import numpy as np

from csnc.base.diagnostics import plural
from csnc.base.options import finite_number
from csnc.model.evaluate import ideal_measure
from csnc.model.network import Network
from csnc.views.text.layout import number


def merit_word(network: Network) -> str:
    return "cost" if network.minimises else "goodness"


def merit_sign(network: Network) -> int:
    return -1 if network.minimises else 1


def merit_number(network: Network, goodness: float) -> str:
    return number(merit_sign(network) * goodness)


def merit(network: Network, goodness: float) -> str:
    return f"{merit_word(network)} {merit_number(network, goodness)}"


def wanted_goodness(network: Network, target: float) -> float:
    """In a problem that minimises a target is a cost, unless it is negative and no cost can be so low."""
    target = finite_number("target", target)
    if not network.minimises:
        return target
    least = -sum(float(ideal_measure(batch.body) @ np.asarray(batch.body.weights)) for batch in network.soft)
    return target if target < min(0, least) else -target


def describe_sizes(network: Network) -> str:
    """How many hypotheses, integers and definitions it has."""
    integers = sum(family.size for family in network.computed if family.bits)
    definitions = sum(family.size for family in network.computed) - integers
    sizes = [plural(network.hypotheses, "hypothesis", "hypotheses")] if network.hypotheses or not integers else []
    sizes += [plural(count, noun) for count, noun in ((integers, "integer"), (definitions, "definition")) if count]
    return ", ".join(sizes)
