"""The words for a problem's merit and size. One that only minimises speaks of cost, and any other of goodness."""

from csnc.base.diagnostics import plural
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


def describe_sizes(network: Network) -> str:
    """How many hypotheses, integers and definitions it has."""
    integers = sum(family.size for family in network.computed if family.bits)
    definitions = sum(family.size for family in network.computed) - integers
    sizes = [plural(network.hypotheses, "hypothesis", "hypotheses")] if network.hypotheses or not integers else []
    sizes += [plural(count, noun) for count, noun in ((integers, "integer"), (definitions, "definition")) if count]
    return ", ".join(sizes)
