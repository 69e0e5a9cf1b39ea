"""Compiling a plug-in's functions so that a failure tells its line, at no cost to code that does not fail."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import compiler, errors, lowering, typed_passes
from numba.core import ir as numba_ir
from numba.core.callconv import RETCODE_USEREXC
from numba.core.compiler_machinery import register_pass

from kotsim.plugins.source import FILE

READ_ONLY = "the game and constants cannot be changed"
RAISED: int = RETCODE_USEREXC.constant
"""The status of a function that raised. numba takes any higher one to mean the same, so the line is added to it."""


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_inst(self, statement: Any) -> None:
        self._refuse_traps(statement)
        first, known = self.builder.block, len(self.function.blocks)
        super().lower_inst(statement)
        if statement.loc.filename == FILE and not isinstance(statement, numba_ir.Return):
            for block in (first, *self.function.blocks[known:]):
                if isinstance(block.terminator, ir.Ret):
                    _add_line(block, statement.loc.line)

    def _refuse_traps(self, statement: Any) -> None:
        if isinstance(statement, numba_ir.SetAttr):
            raise errors.TypingError(READ_ONLY, statement.loc)
        value = getattr(statement, "value", None)
        if not isinstance(value, numba_ir.Expr):
            return
        if value.op == "call" and isinstance(self.typeof(value.func.name), types.RecursiveCall):
            raise errors.TypingError("a function may not call itself", statement.loc)
        if value.op == "binop" and value.fn in (operator.eq, operator.ne):
            sides = [types.unliteral(self.typeof(side.name)) for side in (value.lhs, value.rhs)]
            if sides.count(types.unicode_type) == 1:
                raise errors.TypingError("it compares text with something that is not text", statement.loc)


def _add_line(block: Any, line: int) -> None:
    """Only the innermost of the plug-in's functions finds a status without a line."""
    builder, exit_ = ir.IRBuilder(block), block.terminator
    builder.position_before(exit_)
    status = exit_.return_value
    is_bare = builder.icmp_signed("==", status, RETCODE_USEREXC)
    exit_.operands = [builder.select(is_bare, status.type(RAISED + line), status)]


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "kotsim_plugin_lowering"
    lowering_class = _Lower


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, label) for step, label in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


def jitted(function: Any) -> Any:
    options = {"boundscheck": True, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, pipeline_class=_Compiler, **options)
