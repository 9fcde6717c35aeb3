"""Numbers that keep the spelling they were typed in."""

from decimal import Decimal
from typing import Self


class Numeral(str):
    """Text that is also a number, such as 08, 1.10, 2E1, $900 or 9%. It prints as it was typed."""

    value: Decimal

    def __new__(cls, text: str, value: Decimal) -> Self:
        numeral = super().__new__(cls, text)
        numeral.value = value
        return numeral

    @property
    def has_unit(self) -> bool:
        """Money or a percentage, which is an amount and never an id."""
        return bool(self.strip("0123456789.+-eE"))

    def __reduce__(self) -> tuple[type[Self], tuple[str, Decimal]]:
        return type(self), (str(self), self.value)
