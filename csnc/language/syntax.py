"""The syntax tree. Every node knows the stretch of source that it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Number(Node):
    """`exact` is given only if the number is not the shortest decimal of `value`, its nearest float."""

    value: float
    exact: Fraction | None = None


@dataclass(slots=True, eq=False)
class String(Node):
    value: str


@dataclass(slots=True, eq=False)
class Name(Node):
    name: str


@dataclass(slots=True, eq=False)
class Star(Node):
    """The `*` of a slice."""


@dataclass(slots=True, eq=False)
class Branch(Node):
    """An expression made of others."""

    parts: Sequence[Node]
    depth: int = field(init=False)
    is_bracketed: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        self.depth = 1 + max([part.depth for part in self.parts if isinstance(part, Branch)], default=0)


@dataclass(slots=True, eq=False)
class Subscript(Branch):
    name: Name


@dataclass(slots=True, eq=False)
class Call(Branch):
    name: Name


@dataclass(slots=True, eq=False)
class Option(Branch):
    """`name = value`, where the value is the one part."""

    name: Name


@dataclass(slots=True, eq=False)
class Tuple(Branch):
    pass


@dataclass(slots=True, eq=False)
class Braces(Branch):
    pass


@dataclass(slots=True, eq=False)
class Range(Branch):
    pass


@dataclass(slots=True, eq=False)
class Not(Branch):
    pass


@dataclass(slots=True, eq=False)
class Sign(Branch):
    negative: bool


@dataclass(slots=True, eq=False)
class Arithmetic(Branch):
    """Parts of one precedence, applied left to right, with an operator between each two."""

    operators: Sequence[str]


@dataclass(slots=True, eq=False)
class Comparison(Branch):
    operators: Sequence[str]


@dataclass(slots=True, eq=False)
class Logic(Branch):
    operator: str


@dataclass(slots=True, eq=False)
class Conditional(Branch):
    """Its parts are as written: `a if c else b`."""


@dataclass(slots=True, eq=False)
class InnerCount(Branch):
    """A count inside a formula. Its parts are its bound, and then its items."""

    keyword: str


@dataclass(slots=True, eq=False)
class Generator(Branch):
    """`pattern in source`."""

    pattern: Node
    source: Node


@dataclass(slots=True, eq=False)
class Loop(Branch):
    generators: Sequence[Generator]
    condition: Node | None


@dataclass(slots=True, eq=False)
class Comprehension(Branch):
    """`{head for ...}`, or with `keeps_repeats` the bare `head for ...` inside a call."""

    head: Node
    loop: Loop
    keeps_repeats: bool


@dataclass(slots=True, eq=False)
class Data(Node):
    """A `param` or a `set`."""

    keyword: str
    name: Name
    value: Node


@dataclass(slots=True, eq=False)
class Hypothesis(Node):
    name: Name
    indices: Sequence[Node]
    description: str
    ends: Node | None = None  # For an integer, its range.


@dataclass(slots=True, eq=False)
class Hypotheses(Node):
    declared: Sequence[Hypothesis]


@dataclass(slots=True, eq=False)
class Define(Node):
    name: Name
    indices: Sequence[Node]
    value: Node
    loop: Loop | None


@dataclass(slots=True, eq=False)
class Constraint(Node):
    """A soft or hard statement. `subject` is its items, or its one formula or quantity."""

    keyword: str
    subject: Sequence[Node]
    loop: Loop | None
    weight: Node | None = None
    partners: Sequence[Node] | None = None
    bound: Node | None = None
    is_one_way: bool = False


@dataclass(slots=True, eq=False)
class Treatment(Node):
    """A timed `bias`, a `clamp` or a `tune`. The first two have one of `values`, which is named "by" or "to"."""

    keyword: str
    subject: Sequence[Node]
    values: Sequence[Option]
    during: Node | None
    loop: Loop | None


@dataclass(slots=True, eq=False)
class Place(Node):
    subject: Node
    position: Node
    loop: Loop | None


@dataclass(slots=True, eq=False)
class Method(Node):
    name: Name
    options: Sequence[Option]


def names_in(node: Node) -> Iterator[Name]:
    """Every bare name in an expression or a pattern, in order."""
    if isinstance(node, Name):
        yield node
    elif isinstance(node, Branch):
        for part in node.parts:
            yield from names_in(part)
