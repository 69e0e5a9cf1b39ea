"""Compiling a plug-in's functions so that a failure tells its line, at no cost to sound code, and wording it."""

import ctypes
import operator
import pickle
import re
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import compiler, errors, lowering, typed_passes
from numba.core import ir as numba_ir
from numba.core.callconv import RETCODE_USEREXC
from numba.core.compiler_machinery import register_pass

from kotsim.errors import BadInput
from kotsim.players.plugins import views
from kotsim.players.plugins.source import FILE, Source
from kotsim.players.plugins.view_types import NO_ANSWER, Memory
from kotsim.study.messages import did_you_mean

READ_ONLY = "the game and constants cannot be changed"
RAISED: int = RETCODE_USEREXC.constant
"""The status of a function that raised. numba takes any higher one to mean the same, so the line is added to it."""

_LONGEST_CAUSE = 200
_LINE = re.compile(rf'{FILE}(?:", line | \()(\d+)')
_NOISE = re.compile(r"Failed in \w+ mode pipeline|During:|File \"|\s*$")
_REWORDINGS = {
    r"Cannot unify (.+?) and (.+?) for '(\w+)": r"`\3` is \1 in one place and \2 in another",
    r"Can't unify return type from the following types: (.+)": r"it returns values of different kinds: \1",
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Untyped global name '(\w+)'": r"`\1` cannot be used in compiled code",
    r"Cannot resolve setattr| setitem\(": READ_ONLY,
    r"found for signature:\s+>>> (.+)": r"these arguments do not suit: \1",
}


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


def refuse_compiling(source: Source, decision: str, first_line: int, error: Exception) -> BadInput:
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    line = _LINE.search(report)
    return source.refuse(int(line[1]) if line else first_line, f"`{decision}` does not compile: {_cause(report)}")


def _cause(report: str) -> str:
    if found := re.search(r"Unknown attribute '(\w+)' of type (.+)", report):
        name, kind = found.groups()
        members = [each for each in vars(getattr(views, kind, object)) if not each.startswith("_")]
        return f"{kind} has no `{name}`.{did_you_mean(name, members)}"
    for pattern, wording in _REWORDINGS.items():
        if found := re.search(pattern, report):
            return f"{found.expand(wording)[:_LONGEST_CAUSE]}."
    first = next((line for line in report.splitlines() if not _NOISE.match(line)), "numba gives no reason")
    return f"{first.strip().rstrip('.')[:_LONGEST_CAUSE]}."


class _Raised(ctypes.Structure):
    """The start of numba's description of an exception."""

    _fields_ = (("pickled", ctypes.c_void_p), ("length", ctypes.c_int32))


def describe_failure(memory: Memory, first_line: int) -> tuple[str, int]:
    """Return what a decision did in place of answering, and at which line."""
    if memory.failure == NO_ANSWER:
        return "ended without returning an answer", first_line
    if memory.failure < RAISED:
        return "raised an exception", first_line
    raised = _Raised.from_address(int(memory.exception))
    kind, arguments, _ = pickle.loads(ctypes.string_at(raised.pickled, raised.length))
    # Values that were worked out during play are not in the pickle.
    words = " ".join(str(each) for each in arguments if isinstance(each, str | int | float))
    name = kind.__name__ if kind else "an exception"
    return f"raised {name}{': ' if words else ''}{words}", int(memory.failure) - RAISED or first_line
