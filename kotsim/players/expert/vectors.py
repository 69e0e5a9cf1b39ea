"""The network's arithmetic, as whole-vector instructions. Sums keep one order, so every processor plays alike."""

from collections.abc import Callable
from typing import Annotated, Any

from llvmlite import ir
from numba import types

from kotsim.native.machine import operation
from kotsim.native.records import Record, Single
from kotsim.study.network import WIDTH

_LANES, _INDEX = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)
_ZEROS = ir.Constant(_LANES, None)


class Vector(Record):
    lanes: Annotated[list[Single], WIDTH]


def _load(builder: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(vector, _LANES.as_pointer()), align=4)


def _pick(builder: Any, lanes: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.Constant(ir.VectorType(_INDEX, len(indices)), indices))


def _where_active(builder: Any, sums: Any, lanes: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", sums, _ZEROS), lanes, _ZEROS)


def _scaled_sum(term: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def typer(_context: Any, target: Any, start: Any, gate: Any, step: Any, _scale: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
            start, gate, step = (_load(builder, each) for each in values[1:4])
            scale = builder.insert_element(_ZEROS, builder.fptrunc(values[4], ir.FloatType()), _INDEX(0))
            change = builder.fmul(term(builder, gate, step), _pick(builder, scale, [0] * WIDTH))
            builder.store(builder.fadd(start, change), builder.bitcast(values[0], _LANES.as_pointer()), align=4)

        return types.void(target, start, gate, step, types.float64), emit

    return typer


@operation(_scaled_sum(lambda _builder, _gate, step: step))
def add_ungated(target: Vector, start: Vector, gate: Vector, step: Vector, scale: float) -> None:
    """target = start + step * scale."""
    raise NotImplementedError


@operation(_scaled_sum(_where_active))
def add_gated(target: Vector, start: Vector, gate: Vector, step: Vector, scale: float) -> None:
    """The same, but only the lanes in which `gate` is positive get the step."""
    raise NotImplementedError


def _rectified_dot(_context: Any, sums: Any, weights: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        sums, weights = (_load(builder, each) for each in values)
        lanes, width = builder.fmul(_where_active(builder, sums, sums), weights), WIDTH
        while width := width // 2:
            lanes = builder.fadd(*(_pick(builder, lanes, list(range(at, at + width))) for at in (0, width)))
        return builder.fpext(builder.extract_element(lanes, _INDEX(0)), ir.DoubleType())

    return types.float64(sums, weights), emit


@operation(_rectified_dot)
def rectified_dot(sums: Vector, weights: Vector) -> float:
    """Return the dot product, with negative sums counted as 0."""
    raise NotImplementedError
