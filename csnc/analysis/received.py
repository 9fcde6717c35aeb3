"""Why this activation? What a unit receives from each line as a settling run ends: weight times what is sent."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from csnc.analysis.explain import Ending, Force, Reason, Sender, reads
from csnc.lower.links import difference, formulas_in, links_in, part_of, total
from csnc.lower.matrix import Lowering, Matrix, padded
from csnc.model.evaluate import Instance
from csnc.model.network import Network
from csnc.model.statements import Bias, Pairs, Statement, items_in
from csnc.pipeline import binary_form
from csnc.solve.settle.rules import INTERACTIVE
from csnc.solve.settle.run import Run


def with_inputs(reason: Reason, lowering: Lowering, run: Run, unit: int) -> Reason:
    """The reason, with the forces that the rule itself felt."""
    network, engine = lowering.network, run.engine
    sent, names = engine.connections.sent(run.arrays.levels[0]), network.names + lowering.hidden_names
    forces = []
    for statement, matrix in _matrices(lowering, run, unit):
        row, constant = matrix.weights[[unit]], float(matrix.biases[unit])
        amounts = row.data * sent[row.indices]
        order = [entry for entry in np.argsort(-np.abs(amounts), kind="stable").tolist() if amounts[entry]]
        senders = [Sender(names[row.indices[at]], float(row.data[at]), float(sent[row.indices[at]])) for at in order]
        amount = float(amounts.sum()) + constant + 0.0
        forces.append(Force(statement, amount, _instances(statement, unit), senders, constant))
    own = engine.options[unit if len(engine.options) > 1 else 0]
    scaling = ("excitation", "inhibition", "input") if engine.rule.kind == INTERACTIVE else ()
    name = network.names[unit]
    ending = Ending(
        run.activations[name], run.net_inputs[name], name in run.clamps, {each: float(own[each]) for each in scaling}
    )
    return replace(reason, forces=forces, ending=ending)


def _matrices(lowering: Lowering, run: Run, unit: int) -> Iterator[tuple[Statement, Matrix]]:
    """Each statement that can send to the unit, and a matrix whose row for it has that statement's part."""
    network, size = lowering.network, run.engine.size
    for position, statement in enumerate(network.statements):
        body = statement.body
        receivers = items_in(body)[-1:] if isinstance(body, Pairs) and body.is_one_way else items_in(body)
        if not any(reads(network, items.literals >> 1, unit) for items in receivers):
            continue
        own = list(links_in(network, body))
        links = part_of(own, size)
        if own and len(own[0].items) == statement.instances:
            yield statement, links.inflow
            continue
        rules = lowering.flat.rules
        rest = lowering.share_of((rules.origins == position) & (lowering.is_penalty | ~rules.hard))
        if not statement.hard:
            rest = total(rest, difference(_soft_terms(lowering, position, size), links.goodness))
        formulas = formulas_in(network, rest, [body]).inflow
        yield statement, total(links.inflow, run.engine.connections.over_activations(formulas))
    for treatment in network.protocol:
        if treatment.keyword == "bias" and (treatment.units == unit).any():
            is_in_force = (treatment.first <= run.cycle) & (run.cycle <= treatment.last)
            timed = Bias(treatment.items, treatment.values["by"] * is_in_force)
            yield Statement("bias", treatment.location, treatment.loop, timed), part_of([timed], size).inflow


def _soft_terms(lowering: Lowering, position: int, size: int) -> Matrix:
    """A soft statement's share of the flat form's objective, which does not record where a term came from."""
    network, statement = lowering.network, lowering.network.statements[position]
    if network.circuit is None and not len(lowering.flat.helpers):
        return _objective(Network(network.graph, [statement]), size)
    # Alone it would have other helpers, so take what doubling its weights adds.
    doubled = replace(statement, body=replace(statement.body, weights=2 * statement.weights.floats), exact_weights=None)
    statements = [doubled if each is statement else each for each in network.statements]
    return difference(_objective(Network(network.graph, statements), size), _objective(network, size))


def _objective(network: Network, size: int) -> Matrix:
    flat = binary_form(network).unscaled()
    kept = min(size, flat.size)
    return Matrix(padded(flat.weights[:kept, :kept], size), np.pad(flat.biases[:kept], (0, size - kept)), flat.offset)


def _instances(statement: Statement, unit: int) -> list[Instance]:
    rows = np.concatenate([items.owners[items.literals >> 1 == unit] for items in items_in(statement.body)])
    return [Instance(statement, row) for row in np.unique(rows).tolist()]
