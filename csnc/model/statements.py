"""Ground statements: every instance of a statement, as arrays."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import Location
from csnc.base.numbers import Numbers
from csnc.language.frames import Frame
from csnc.language.literals import Gate, Items
from csnc.language.values import Plain

UNBOUNDED = 2**62
LARGEST_WEIGHT = 1e100  # Sums and squares of weights must stay finite.


@dataclass(eq=False)
class Bias:
    """Adds `weights[i]` for each true item of instance i."""

    items: Items
    weights: Floats


@dataclass(eq=False)
class Pairs:
    """Adds `weights[i]` for each pair of true items, or for each true item with each true partner.

    If it `is_one_way`, then under a settling rule each item sends twice that to each partner, and gets nothing back.
    """

    items: Items
    partners: Items | None
    weights: Floats
    is_one_way: bool = False

    def select(self, rows: Ints) -> "Pairs":
        partners = None if self.partners is None else self.partners.select(rows)
        return Pairs(self.items.select(rows), partners, self.weights[rows], self.is_one_way)


@dataclass(eq=False)
class Count:
    """The factors of the true items must total from `low` to `high`. All are scaled to whole numbers.

    No `factors` means 1 each. With `weights` it is soft, and a total that is d out costs weight * d * d.
    """

    items: Items
    factors: Ints | None
    low: Ints
    high: Ints
    weights: Floats | None
    scales: Numbers | None = None  # What each instance's numbers were multiplied by, if not 1.


@dataclass(eq=False)
class Formula:
    """Must hold, or with `weights`, adds them where it does."""

    gate: Gate
    weights: Floats | None


@dataclass(eq=False)
class Objective:
    """Adds `weights[i]` times a total: the constant, plus the factors times the items, which need not be true or false.

    That total lies from `low` to `high`, and the sizes of its terms add up to no more than `reach`.
    """

    items: Items
    factors: Ints
    constants: Ints
    low: Ints
    high: Ints
    reach: Floats
    weights: Floats


Body = Bias | Pairs | Count | Formula | Objective


def items_in(body: Body) -> list[Items]:
    if isinstance(body, Formula):
        return [gate.items for gate in body.gate.walk()]
    return [body.items, body.partners] if isinstance(body, Pairs) and body.partners is not None else [body.items]


def memory_for(body: Body) -> int:
    """Roughly the most bytes that a search or a check spends on it, as measured on problems of a few million."""
    blocks = items_in(body)
    instances, items = len(blocks[0]), sum(len(block.literals) for block in blocks)
    rules = instances
    if isinstance(body, Formula) and body.gate.gates:
        rules += items
    elif isinstance(body, Formula) and body.gate.operator == "and" and body.weights is None:
        rules = items
    elif isinstance(body, Bias | Pairs | Objective) or (body.weights is not None and items <= 2 * instances):
        return 40 * instances + 30 * items  # These become weights, which are far leaner than rules.
    return 40 * instances + 95 * items + 115 * rules


class LineNumbers(Protocol):
    """An array, or anything that finds a row's line when it is asked."""

    def __getitem__(self, row: int, /) -> int: ...


@dataclass(eq=False)
class Statement:
    """One soft or hard statement, with where it was written and its loop's values for each instance."""

    keyword: str
    location: Location
    loop: Frame
    body: Body
    exact_weights: Numbers | None = None  # Given if they are not just the shortest decimals of the body's floats.
    lines: LineNumbers | None = None  # For another tool's file, the line of each instance.

    @property
    def hard(self) -> bool:
        return self.body.weights is None

    @property
    def weights(self) -> Numbers:
        assert self.body.weights is not None
        return Numbers(self.body.weights) if self.exact_weights is None else self.exact_weights

    @property
    def instances(self) -> int:
        return self.loop.size


@dataclass(frozen=True)
class MethodChoice:
    """A method's name and options, and where they were written."""

    name: str
    options: dict[str, Plain] = field(default_factory=dict)
    location: Location | None = None

    def overridden_by(self, later: "MethodChoice") -> "MethodChoice":
        """Options for the same method add to these."""
        if later.name != self.name:
            return later
        return MethodChoice(self.name, self.options | later.options, later.location)


class Terms(NamedTuple):
    """What another format calls the goodness, times `sign`."""

    name: str
    sign: int
