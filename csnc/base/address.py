"""Lets a kernel hand a named tuple to its helpers by address.

numba passes a tuple field by field, and a tuple of twenty arrays is 140 numbers at every call. Most of the time to
compile a kernel with many helpers would go to those.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic, models, register_model

Fields = TypeVar("Fields")


class Address(types.Type):  # type: ignore[misc]
    def __init__(self, fields: Any) -> None:
        self.fields = fields
        super().__init__(f"Address({fields})")


@register_model(Address)
class _AddressModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, address: Address) -> None:
        super().__init__(manager, address, manager.lookup(address.fields).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Address

    def generic_resolve(self, address: Address, name: str) -> Any:
        return self.context.resolve_getattr(address.fields, name)


@lower_getattr_generic(Address)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: Any, address: Address, pointer: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, address.fields.fields.index(name)))


def _by_address(typing: Any, fields: Any) -> tuple[Any, Callable[..., Any]]:
    """It lasts as long as the kernel's call."""
    return Address(fields)(fields), lambda context, builder, _, values: cgutils.alloca_once_value(builder, values[0])


by_address = cast(Callable[[Fields], Fields], intrinsic(_by_address))
