"""The compiler's passes, in order. docs/architecture.md describes the form that each gives."""

from collections.abc import Mapping, Sequence

from csnc.base.diagnostics import ProblemError, Source
from csnc.base.limits import Limits
from csnc.base.once import once_for_each
from csnc.language.parser import parse
from csnc.language.resolve import resolve
from csnc.lower.constrained import Constrained, constrain
from csnc.lower.flat import Flat
from csnc.lower.flatten import flatten
from csnc.lower.linear import Linear, linearise
from csnc.lower.matrix import Lowering, check_weights, listed_pairs
from csnc.model.graph import Graph, add_written, new_graph, of_kind
from csnc.model.ground import ground
from csnc.model.network import Network
from csnc.model.statements import MethodChoice


def compile_sources(sources: Sequence[Source], params: Mapping[str, object], graph: Graph) -> Network:
    """Adds sources to a graph, which is new or holds a problem that was read from another format."""
    trees = {source: parse(source, graph.graph["limits"]) for source in sources}
    written = resolve(trees, graph.graph["declared"], len(of_kind(graph, "statement")))
    add_written(graph, written)
    ground(graph, params)
    return Network(graph)


@once_for_each
def flat_form(network: Network) -> Flat:
    """What every solver starts from. It is made when it is first needed, and then kept."""
    return flatten(network)


def binary_form(network: Network) -> Flat:
    """The flat form with units and rules in place of whatever it computes."""
    flat = flat_form(network)
    if flat.circuit is None:
        return flat
    from csnc.lower.binary import in_binary

    return in_binary(network, flat)


def linear_form(network: Network) -> Linear:
    """As an integer linear program. A group of rivals relaxes far better as a square than as its pairs."""
    return linearise(flatten(network, keeps_rivals=True), network.hypotheses)


def constrained_form(network: Network) -> Constrained:
    """The same with a quadratic objective and soft rows, and with every helper held to its true value."""
    check_weights(network, listed_pairs(network))
    return constrain(flatten(network, computes=True), network.hypotheses)


def lower_to_matrix(network: Network) -> Lowering:
    """The last pass, which only the settling rules and the exports need."""
    return Lowering(network, lambda: binary_form(network))


def replace_params(network: Network, params: Mapping[str, object]) -> Network:
    """Grounds again only what depends on them."""
    return Network(ground(network.graph.copy(), params))


def read_method(text: str) -> MethodChoice:
    """A method with its options, written as in a file: `anneal(sweeps = 100)`."""
    if text.isidentifier():
        return MethodChoice(text)
    network = compile_sources([Source("--method", f"method {text}")], {}, new_graph("--method", Limits()))
    if len(network.graph) != 1:
        raise ProblemError(f"'{text}' is not a method")
    return network.method
