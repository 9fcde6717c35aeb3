"""Values, sets and loops contain one another. Each of their modules reaches the others through this."""

from typing import Protocol

from csnc.base.arrays import Bools, Ints
from csnc.language import syntax
from csnc.language.frames import Frame
from csnc.language.scope import Members, Scope
from csnc.language.values import Column, Values


class Context(Protocol):
    scope: Scope
    outside: Frame

    def value(self, node: syntax.Node, frame: Frame, *, new_symbols: bool = False) -> Values: ...

    def number(self, node: syntax.Node, frame: Frame) -> Column: ...

    def condition(self, node: syntax.Node, frame: Frame) -> Bools: ...

    def members(self, node: syntax.Node, frame: Frame) -> Members: ...

    def loop(self, loop: syntax.Loop, frame: Frame) -> tuple[Frame, Ints]: ...
