"""Records declared as annotated classes, so that mypy, numpy and numba share one definition.

The classes are never instantiated. `new_record` allocates one, and Python and compiled code then read the
same memory through the same attribute names.
"""

from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

# Signed throughout: numba turns a mix of signed and unsigned 64-bit integers into a float.
Flag = Annotated[bool, np.bool_]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Real = Annotated[float, np.float64]


class Record:
    """A field is a scalar above, another record, or an array: `Annotated[list[item], *shape]`."""


R = TypeVar("R", bound=Record)


@cache
def dtype_of(record: type[Record]) -> np.dtype[Any]:
    """Return a record's dtype, aligned as a C struct is."""
    return _with_attributes(_layout(record))


def _layout(hint: Any) -> np.dtype[Any]:
    if get_origin(hint) is not Annotated:
        fields = get_type_hints(hint, include_extras=True)
        if hidden := [name for name in fields if hasattr(np.record, name)]:
            raise TypeError(f"numpy's own attributes would hide {hidden} of {hint.__name__}")
        return np.dtype([(name, _layout(field)) for name, field in fields.items()], align=True)
    item, *extras = get_args(hint)
    if get_origin(item) is not list:
        return np.dtype(extras[0])
    while get_origin(item) is list:
        (item,) = get_args(item)
    return np.dtype((_layout(item), tuple(extras)))


def _with_attributes(layout: Any) -> np.dtype[Any]:
    """Make fields readable as attributes, at every depth. numpy then forgets alignment, so offsets are spelt out."""
    if layout.subdtype:
        return np.dtype((_with_attributes(layout.base), layout.shape))
    if not layout.names:
        return np.dtype(layout)
    formats = [_with_attributes(field) for field, _ in layout.fields.values()]
    offsets = [offset for _, offset in layout.fields.values()]
    fields: Any = {"names": layout.names, "formats": formats, "offsets": offsets, "itemsize": layout.itemsize}
    return np.dtype((np.record, np.dtype(fields)))


def new_records(record: type[Record], count: int) -> Any:
    """Return an array of zeroed records."""
    return np.zeros(count, dtype_of(record))


def new_record(record: type[R]) -> R:
    zeroed: R = new_records(record, 1)[0]
    return zeroed


def address(record: Any) -> int:
    """Return where a record from `new_record` lies. The caller keeps it alive while the address is in use."""
    return int(record.base.ctypes.data)


def offset_of(record: type[Record], field: str) -> int:
    fields: Any = dtype_of(record).fields
    return int(fields[field][1])
