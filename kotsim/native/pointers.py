"""Records in compiled code: a pointer whose fields are read and written as a C struct's are.

numba's own record type builds a whole array header at each use of a nested array, and tests each index for a
negative. This one compiles and runs several times as fast. It also tells LLVM that two fields never overlap.
Integers are widened to 64 bits as they are read, so compiled code has one integer type.
"""

import operator
from typing import Any, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import config, from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin, models, register_model

from kotsim.native.records import Record, field_hints, item_hint, layout_of, offset_of


class Pointer(types.Type):  # type: ignore[misc]
    """What lies at the address is described by `hint`. A *guarded* pointer cannot write, and checks its indices."""

    mutable = True

    def __init__(self, hint: Any, name: str, guarded: bool) -> None:
        self.hint, self.guarded = hint, guarded
        self.path = name
        super().__init__(f"{'read-only ' * guarded}{name}")

    @property
    def key(self) -> tuple[str, Any]:
        """Records in two modules may have one name."""
        return self.name, self.hint

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return f"T{self._code}", ()


class RecordPointer(Pointer):
    def __init__(self, record: type[Record], guarded: bool = False) -> None:
        super().__init__(record, record.__name__, guarded)

    def field(self, name: str) -> tuple[Any, str]:
        return field_hints(self.hint)[name], f"{self.path}.{name}"


class ArrayPointer(Pointer):
    def item(self) -> tuple[Any, str]:
        return item_hint(self.hint), f"{self.path}[]"


@register_model(RecordPointer)
@register_model(ArrayPointer)
class _PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, cgutils.voidptr_t)


def _type_read(holder: Pointer, hint: Any, path: str) -> Any:
    if get_origin(hint) is None:
        return RecordPointer(hint, holder.guarded)
    if get_origin(get_args(hint)[0]) is list:
        return ArrayPointer(hint, path, holder.guarded)
    layout = layout_of(hint)
    return types.int64 if np.issubdtype(layout, np.integer) else from_dtype(layout)


def _is_writable(holder: Pointer, hint: Any, path: str) -> bool:
    return not holder.guarded and not isinstance(_type_read(holder, hint, path), Pointer)


def _is_index(index: Any) -> bool:
    return isinstance(index, types.Integer | types.IntEnumMember)


@infer_getattr
class _FieldTyping(AttributeTemplate):  # type: ignore[misc]
    key = RecordPointer

    def generic_resolve(self, record: RecordPointer, name: str) -> Any:
        return _type_read(record, *record.field(name)) if name in field_hints(record.hint) else None


@infer_global(operator.getitem)
class _GetItemTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _keywords: Any) -> Any:
        array, index = args
        if isinstance(array, ArrayPointer) and _is_index(index):
            return _type_read(array, *array.item())(array, types.int64)
        return None


@infer_global(operator.setitem)
class _SetItemTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _keywords: Any) -> Any:
        array, index, _value = args
        if isinstance(array, ArrayPointer) and _is_index(index) and _is_writable(array, *array.item()):
            return types.void(array, types.int64, _type_read(array, *array.item()))
        return None


def tagged(builder: Any, access: Any, path: str) -> Any:
    """Tag a load or store with its field, for LLVM's type-based alias analysis."""
    node, zero = builder.module.add_metadata, cgutils.intp_t(0)
    field = node([path, node(["kotsim"]), zero])
    access.set_metadata("tbaa", node([field, field, zero]))
    return access


def _read(context: Any, builder: Any, holder: Pointer, address: Any, hint: Any, path: str) -> Any:
    read = _type_read(holder, hint, path)
    if isinstance(read, Pointer):
        return address
    stored = from_dtype(layout_of(hint))
    model = context.data_model_manager[stored]
    data = tagged(builder, builder.load(builder.bitcast(address, model.get_data_type().as_pointer())), path)
    return context.cast(builder, model.from_data(builder, data), stored, read)


def _write(context: Any, builder: Any, address: Any, value: Any, given: Any, hint: Any, path: str) -> None:
    stored = from_dtype(layout_of(hint))
    data = context.data_model_manager[stored].as_data(builder, context.cast(builder, value, given, stored))
    tagged(builder, builder.store(data, builder.bitcast(address, data.type.as_pointer())), path)


def _field_address(builder: Any, record: RecordPointer, base: Any, name: str) -> Any:
    return builder.gep(base, [cgutils.intp_t(offset_of(record.hint, name))], inbounds=True)


def _item_address(context: Any, builder: Any, array: ArrayPointer, base: Any, index: Any) -> Any:
    if array.guarded or config.BOUNDSCHECK:
        length = layout_of(array.hint).shape[0]
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, index.type(length))):
            message = f"an index of {array.path} is not from 0 to {length - 1}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))
    item = ir.ArrayType(cgutils.int8_t, layout_of(item_hint(array.hint)).itemsize)
    return builder.bitcast(builder.gep(builder.bitcast(base, item.as_pointer()), [index], inbounds=True), base.type)


@lower_getattr_generic(RecordPointer)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, record: RecordPointer, base: Any, name: str) -> Any:
    return _read(context, builder, record, _field_address(builder, record, base, name), *record.field(name))


@lower_setattr_generic(RecordPointer)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (record, given), (base, value) = signature.args, values
    if not _is_writable(record, *record.field(name)):
        raise TypeError(f"{record.path}.{name} cannot be changed")
    _write(context, builder, _field_address(builder, record, base, name), value, given, *record.field(name))


@lower_builtin(operator.getitem, ArrayPointer, types.Integer)  # type: ignore[untyped-decorator]
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    return _read(context, builder, array, _item_address(context, builder, array, *values), *array.item())


@lower_builtin(operator.setitem, ArrayPointer, types.Integer, types.Any)  # type: ignore[untyped-decorator]
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, _, given = signature.args
    _write(context, builder, _item_address(context, builder, array, *values[:2]), values[2], given, *array.item())
    return context.get_dummy_value()
