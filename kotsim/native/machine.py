"""Operations that compiled code needs and numba does not offer. Each works only in compiled code."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

from kotsim.native.jit import F, numba_type
from kotsim.native.records import R

_WORD = ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()
_NO = ir.Constant(ir.IntType(1), 0)


def _operation(typer: Callable[..., Any]) -> Callable[[F], F]:
    """Replace a declaration, which gives the types and the meaning, by the machine operation that `typer` emits."""

    def replace(_declaration: F) -> F:
        return cast(F, intrinsic(typer))

    return replace


def _call(_context: Any, _address: Any, *arguments: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        operands = cgutils.unpack_tuple(builder, values[1])
        function = ir.FunctionType(_WORD, [operand.type for operand in operands])
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), operands)

    return types.int64(types.int64, types.StarArgTuple.from_types(arguments)), emit


@_operation(_call)
def call(address: int, *arguments: Any) -> int:
    """Call the entry at an address. Integer arguments must be 64 bits wide."""
    raise NotImplementedError


def record_at(record: type[R]) -> Callable[[int], R]:
    """Return an operation that reads an address as a record of this class."""

    def typer(_context: Any, _address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

        return numba_type(record)(types.int64), emit

    return cast(Callable[[int], R], intrinsic(typer))


def _bit_count(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@_operation(_bit_count)
def bit_count(bits: int) -> int:
    raise NotImplementedError


class _SeatIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("seats", types.int64)


@register_model(_SeatIterator)
class _SeatIteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, iterator: Any) -> None:
        super().__init__(manager, iterator, [("left", types.EphemeralPointer(types.int64)), ("first", types.int64)])


def _clockwise(_context: Any, _seats: Any, _first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        seats, first = values
        twice = builder.or_(seats, builder.shl(seats, _WORD(8)))
        iterator = context.make_helper(builder, signature.return_type)
        iterator.left = cgutils.alloca_once_value(builder, builder.and_(builder.lshr(twice, first), _WORD(0xFF)))
        iterator.first = first
        return iterator._getvalue()

    return _SeatIterator()(types.int64, types.int64), emit


def _next_seat(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], values[0])
    left = builder.load(iterator.left)
    result.set_valid(builder.icmp_unsigned("!=", left, _WORD(0)))
    result.yield_(builder.and_(builder.add(builder.cttz(left, _NO), iterator.first), _WORD(7)))
    builder.store(builder.and_(left, builder.sub(left, _WORD(1))), iterator.left)


lower_builtin("iternext", _SeatIterator)(iternext_impl(RefType.UNTRACKED)(_next_seat))


@_operation(_clockwise)
def clockwise(seats: int, first: int) -> Iterable[int]:
    """Iterate over a set of seats, held as bits, starting at seat `first` and going round."""
    raise NotImplementedError


def _copy_bytes(_context: Any, target: Any, source: Any, _start: Any, _end: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        to, origin = (builder.gep(builder.bitcast(record, _BYTES), [values[2]]) for record in values[:2])
        cgutils.raw_memcpy(builder, to, origin, builder.sub(values[3], values[2]), 1)

    return types.void(target, source, types.int64, types.int64), emit


@_operation(_copy_bytes)
def copy_bytes(target: R, source: R, start: int, end: int) -> None:
    """Copy the part of a record between two offsets."""
    raise NotImplementedError
