"""Runs a problem's statements in order: declarations fill the scope, and constraints become arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from csnc.base.arrays import Ints
from csnc.base.diagnostics import Mistake, ProblemError, Source, listing, located, suggestion
from csnc.base.limits import Limits
from csnc.base.numbers import Numbers
from csnc.base.text import tidy
from csnc.language import syntax
from csnc.language.arithmetic import as_numbers
from csnc.language.counts import ground_count
from csnc.language.expressions import Evaluator
from csnc.language.frames import Frame
from csnc.language.items import ItemGrounder
from csnc.language.overrides import replace_param, replace_set
from csnc.language.parser import parse
from csnc.language.scope import Axis, Family, Scope
from csnc.language.statements import (
    LARGEST_WEIGHT,
    Bias,
    Body,
    Formula,
    MethodChoice,
    Pairs,
    Program,
    Statement,
    memory_for,
)
from csnc.language.values import Column, Plain


def ground(sources: Sequence[Source], params: Mapping[str, object], limits: Limits) -> Program:
    """Grounds a file followed by any further statements, with `params` replacing its params and sets."""
    parsed = [(source, parse(source, limits)) for source in sources]
    replaceable = [node.name.name for _, nodes in parsed for node in nodes if isinstance(node, syntax.Definition)]
    for name in params:
        if name not in replaceable:
            known = f"it declares {listing(replaceable)}" if replaceable else ""
            hint = suggestion(str(name), replaceable) or known
            raise ProblemError(f"there is no param or set '{name}' to replace", sources[0].name, hint)
    grounder = _Grounder(Program(sources[0].name, Scope(sources[0], limits), [], []), params)
    for source, nodes in parsed:
        grounder.run(source, nodes)
    return grounder.program


def extend(program: Program, sources: Sequence[Source]) -> Program:
    """Adds statements to a problem that was read from another format."""
    for source in sources:
        _Grounder(program, {}).run(source, parse(source, program.scope.limits))
    return program


def read_method(text: str) -> MethodChoice:
    """A method with its options, written as in a file: `anneal(sweeps = 100)`."""
    if text.isidentifier():
        return MethodChoice(text)
    program = ground([Source("--method", f"method {text}")], {}, Limits())
    if program.method is None or program.families or program.statements:
        raise ProblemError(f"'{text}' is not a method")
    return program.method


def find_units(scope: Scope, text: str) -> Ints:
    """The hypotheses that some items name, such as `paint[SA, *], rain`."""
    source = Source("<hypothesis>", f"bias {tidy(text)}")
    evaluator = Evaluator(replace(scope, source=source, spent={}, references={}))
    try:
        if not text.strip():
            raise ProblemError("name at least one hypothesis")
        nodes = parse(source, scope.limits)
        if len(nodes) != 1 or not isinstance(node := nodes[0], syntax.Constraint) or node.loop or node.weight:
            raise ProblemError("this is more than a list of hypotheses")
        with located(source):
            literals = ItemGrounder(evaluator).items(node.subject, evaluator.outside).literals
        if (literals & 1).any():
            raise ProblemError("name the hypothesis itself, without 'not'")
    except ProblemError as error:
        raise ProblemError(f"in '{text}': {error.diagnostic.message}", None, *error.diagnostic.notes) from None
    return literals >> 1


class _Grounder:
    def __init__(self, program: Program, params: Mapping[str, object]) -> None:
        self.program, self.scope, self.params = program, program.scope, params
        self.evaluator = Evaluator(self.scope)

    def run(self, source: Source, nodes: Sequence[syntax.Node]) -> None:
        self.scope.source = source
        with located(source):
            for node in nodes:
                self.scope.symbols.statement += 1
                match node:
                    case syntax.Constraint():
                        self._constraint(node)
                    case syntax.Definition():
                        self._define(node)
                    case syntax.Hypotheses():
                        for hypothesis in node.declared:
                            self._declare(hypothesis)
                    case syntax.Place():
                        self._place(node)
                    case syntax.Method():
                        self._method(node)

    def _define(self, node: syntax.Definition) -> None:
        scope, evaluator, name = self.scope, self.evaluator, node.name.name
        if node.keyword == "param":
            value = evaluator.value(node.value, evaluator.outside)
            if not isinstance(value, Column):
                raise Mistake(node.value, "a param is a number or a string, not a tuple")
            scope.declare(node.name)
            scope.symbols.shadow(name)
            scope.params[name] = replace_param(scope, node, value, self.params[name]) if name in self.params else value
            return
        if name in self.params:
            members = replace_set(scope, node, self.params[name])
        else:
            members = evaluator.members(node.value, evaluator.outside)
        scope.spend("set members", len(members), node)
        scope.symbols.admit(members.values)
        scope.declare(node.name)
        scope.sets[name] = members

    def _declare(self, node: syntax.Hypothesis) -> None:
        scope, axes = self.scope, []
        scope.limits.check("values in a tuple", len(node.indices), node)
        for index in node.indices:
            members = self.evaluator.members(index, self.evaluator.outside)
            if not isinstance(index, syntax.Name):
                scope.spend("set members", len(members), index)
                scope.symbols.admit(members.values)
            axes.append(Axis(scope.locate(index).text, members, scope.symbols))
        family = Family(node.name.name, int(scope.spent.get("hypotheses", 0)), tuple(axes), node.description)
        scope.spend("hypotheses", min(family.size, 10**300), node)
        scope.declare(node.name)
        scope.families[family.name] = family
        self.program.families.append(family)

    def _rows(self, loop: syntax.Loop | None) -> Frame:
        if loop is None:
            return self.evaluator.outside
        frame, _ = self.evaluator.loop(loop, self.evaluator.outside)
        self.scope.spend("ground instances", frame.size, loop)
        if loop.generators and not frame.size:
            self.scope.warn(loop, "this loop yields nothing, so the statement has no effect")
        return frame

    def _constraint(self, node: syntax.Constraint) -> None:
        frame, grounder = self._rows(node.loop), ItemGrounder(self.evaluator)
        body, weights = self._body(grounder, node, frame)
        if weights is not None:
            if weights.is_rounded:
                self.scope.round_off(node.weight or node)
            self._warn_of_merged_rows(node, frame)
            too_large = np.abs(weights.floats) > LARGEST_WEIGHT
            frame.forbid(too_large, node.weight or node, f"this weight is past the limit of {LARGEST_WEIGHT:g}")
        if node.keyword in ("support", "inhibit", "exclusive") and node.partners is None:
            _check_not_alone(node, self.scope)
        self.scope.spend("bytes of memory", memory_for(body), node)
        location = self.scope.locate(node)
        exact = None if weights is None or weights.is_plain else weights
        self.program.statements.append(Statement(node.keyword, location, frame, body, list(grounder.mentioned), exact))

    def _body(self, grounder: ItemGrounder, node: syntax.Constraint, frame: Frame) -> tuple[Body, Numbers | None]:
        """What the statement says, and if it is soft, its exact weights."""
        match node.keyword:
            case "bias":
                items, weights = grounder.items(node.subject, frame), self._weights(node, frame)
                return Bias(items, weights.floats), weights
            case "support" | "inhibit":
                items = grounder.items(node.subject, frame)
                partners = None if node.partners is None else grounder.items(node.partners, frame)
                weights = self._weights(node, frame) if node.keyword == "support" else -self._weights(node, frame)
                return Pairs(items, partners, weights.floats), weights
            case "prefer":
                gate, weights = grounder.formula(node.subject[0], frame), self._weights(node, frame)
                return Formula(gate, weights.floats), weights
            case "require":
                return Formula(grounder.formula(node.subject[0], frame), None), None
        return ground_count(grounder, node, frame)

    def _weights(self, node: syntax.Constraint, frame: Frame) -> Numbers:
        if node.weight is None:
            return Numbers(np.ones(frame.size))
        return self.evaluator.amount(node.weight, frame, "weight")

    def _warn_of_merged_rows(self, node: syntax.Constraint, frame: Frame) -> None:
        """A soft statement over a table's rows earns once for rows that look alike, unless they name hypotheses."""
        for merged in filter(None, (binding.merged for binding in frame.bindings)):
            axes = (axis for family in self.scope.families.values() for axis in family.axes)
            if not any(axis.members.merged == merged for axis in axes):
                self.scope.warn(
                    node.loop or node,
                    f"{merged} in this statement",
                    "to count each row, also name a column that tells them apart in csv(), such as an id",
                    "if once is right, loop over {row for row in ...}",
                )

    def _place(self, node: syntax.Place) -> None:
        frame = self._rows(node.loop)
        items = ItemGrounder(self.evaluator).items([node.subject], frame)
        if frame.size and (items.width != 1 or (items.literals & 1).any()):
            raise Mistake(node.subject, "'place' takes one hypothesis at a time")
        position = self.evaluator.value(node.position, frame)
        if isinstance(position, Column) or len(position) != 2:
            if frame.size:
                raise Mistake(node.position, "a position is two numbers, (x, y)")
            return
        coordinates = np.column_stack([as_numbers(part, node.position, frame).floats for part in position])
        self.program.places.append((items.literals >> 1, coordinates))

    def _method(self, node: syntax.Method) -> None:
        earlier = self.program.method
        if earlier and earlier.location and earlier.location.source is self.scope.source:
            raise Mistake(node, "the method is already set", f"the first 'method' is at {earlier.location}")
        options: dict[str, Plain] = {}
        for option in node.options:
            name, value = option.name, option.parts[0]
            if name.name in options:
                raise Mistake(name, f"the option '{name.name}' is given twice")
            values = self.evaluator.value(value, self.evaluator.outside, new_symbols=True)
            options[name.name] = self.scope.symbols.at(values, 0)
        self.program.method = MethodChoice(node.name.name, options, self.scope.locate(node))


def _check_not_alone(node: syntax.Constraint, scope: Scope) -> None:
    """`exclusive x[i] for i in S` makes a group of one for each i, which is never what was meant."""
    item = node.subject[0]
    plain = item.parts[0] if isinstance(item, syntax.Not) else item
    parts = plain.parts if isinstance(plain, syntax.Subscript) else ()
    if (
        len(node.subject) == 1
        and isinstance(plain, syntax.Name | syntax.Subscript)
        and syntax.Star not in map(type, parts)
    ):
        loop = scope.locate(node.loop).text if node.loop and node.loop.generators else "for ..."
        raise Mistake(
            item,
            f"'{node.keyword}' needs two or more items, and has one",
            f"to relate all the rows of a loop, put it in braces: {node.keyword} {{{scope.locate(item).text} {loop}}}",
        )
