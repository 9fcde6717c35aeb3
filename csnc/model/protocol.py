"""What an experimenter does to a settling network: timed input, clamps and tuning. None of it is part of goodness."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from csnc.base.arrays import Floats, Ints
from csnc.base.diagnostics import Diagnostic, Location
from csnc.language.frames import Frame
from csnc.language.literals import Items

LAST_CYCLE = 10**15  # Later than any run ends, and exact as a float.


@dataclass(eq=False)
class Treatment:
    """One `during`, `clamp` or `tune` statement. Instance i acts on its items from cycle `first[i]` to `last[i]`.

    `values` has a number for each instance under each name: "by" for input, "to" for a clamp, or else the options.
    """

    keyword: str
    location: Location
    loop: Frame
    items: Items
    values: Mapping[str, Floats]
    first: Ints
    last: Ints

    @property
    def units(self) -> Ints:
        return self.items.literals >> 1

    def of_items(self, name: str) -> Floats:
        """The value for each item. Input to `not h` is minus that input to h."""
        values: Floats = self.values[name][self.items.owners] * (1 - 2 * (self.items.literals & 1))
        return values


def left_out_of_exports(protocol: Sequence[Treatment]) -> list[Diagnostic]:
    """A warning at the first, if there are any."""
    message = "an export holds only goodness, so it leaves out each 'during', 'clamp' and 'tune'"
    return [Diagnostic(message, first.location, severity="warning") for first in protocol[:1]]
