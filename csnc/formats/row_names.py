"""Names the rows of an integer program after the statements that they came from."""

from csnc.language.values import Plain
from csnc.lower.linear import Origin
from csnc.model.network import Network


class RowNames:
    def __init__(self, network: Network) -> None:
        self.network, self.loops = network, dict[int, list[list[Plain]]]()

    def of(self, origin: Origin) -> str:
        """Its statement's line and its loop's values, as in line12(Ann,3). Several rows may share a name."""
        if origin.statement < 0:
            return "product"
        statement = self.network.statements[origin.statement]
        place, loop = statement.location.place.replace(" ", "").lstrip("-"), statement.loop
        if origin.statement not in self.loops:
            self.loops[origin.statement] = [loop.symbols.decode(loop[name]) for name in loop]
        if origin.row is None or not (columns := self.loops[origin.statement]):
            return place
        values = ",".join(str(column[origin.row]) for column in columns)
        return values if place == "rows" else f"{place}({values})"  # An LP or MPS file's rows keep their names.
