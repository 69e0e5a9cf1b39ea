"""Compiling an entry and all its kernels as one program.

numba optimises each function together with all that it calls, and makes machine code for each. Here a kernel is only
translated. Its entry links every kernel once, hides them, and lets LLVM optimise the whole. That compiles several
times as fast. A call then needs no test for an exception, and one kernel can be linked in place of another.
"""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, cast

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import codegen, compiler, config, typed_passes, untyped_passes
from numba.core.callconv import RETCODE_OK

_DOOR = ".door"
"""It ends the name by which a kernel is called, if the result is to come in registers."""
_ENVIRONMENT = "_ZN08NumbaEnv"
"""It begins the name of a variable that points to a function's Python objects."""
_IDLE_PASSES = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites
"""They look for closures, comprehensions and whole-array arithmetic. A kernel has none, and compiles sooner without."""


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _CalledLibrary(_KernelLibrary):
    """Of a kernel that may stay out of line."""

    attributes: tuple[str, ...] = ()

    def add_ir_module(self, module: Any) -> None:
        (body,) = (function for function in module.functions if not function.is_declaration)
        outlined = _returning_in_registers(body)
        for attribute in self.attributes:
            outlined.attributes.add(attribute)
        super().add_ir_module(module)


class _RareLibrary(_CalledLibrary):
    attributes = "noinline", "cold"


def _returning_in_registers(body: Any) -> Any:
    """Put a function between a kernel and its callers that returns the result, and return that function.

    numba passes results through memory, which each caller clears beforehand, even if it never makes the call.
    """
    module, name, (result, *arguments) = body.module, body.name, body.ftype.args
    both = ir.LiteralStructType([body.ftype.return_type, result.pointee])
    outlined = ir.Function(module, ir.FunctionType(both, arguments), f"{name}.outlined")
    builder = ir.IRBuilder(outlined.append_basic_block())
    place = builder.alloca(result.pointee)
    status = builder.call(body, [place, *outlined.args])
    builder.ret(builder.insert_value(builder.insert_value(both(ir.Undefined), status, 0), builder.load(place), 1))

    door = ir.Function(module, body.ftype, name + _DOOR)
    builder = ir.IRBuilder(door.append_basic_block())
    answer = builder.call(outlined, door.args[1:])
    builder.store(builder.extract_value(answer, 1), door.args[0])
    builder.ret(builder.extract_value(answer, 0) if config.BOUNDSCHECK else RETCODE_OK)  # Nothing else raises.
    for function in (body, door):
        function.attributes.add("alwaysinline")
    return outlined


class _EntryLibrary(_KernelLibrary):
    replacements: dict[Any, Any]
    """The libraries to link in place of others."""

    def add_ir_module(self, module: Any) -> None:
        # numba keeps the function out of its C wrapper, which costs a second call.
        for function in module.functions:
            for instruction in (each for block in function.blocks for each in block.instructions):
                if isinstance(instruction, ir.CallInstr):
                    instruction.attributes.discard("noinline")
        super().add_ir_module(module)

    def finalize(self) -> None:
        program = self._final_module
        needed = _reachable(self)
        for library in sorted(needed, key=lambda library: not isinstance(library, _KernelLibrary)):
            is_kernel = isinstance(library, _KernelLibrary)
            program.link_in(library._final_module if is_kernel else library._get_module_for_linking(), preserve=True)
        for function in program.functions:
            if not function.is_declaration and not function.name.startswith("cfunc."):
                function.linkage = llvm.Linkage.internal
        for variable in program.global_variables:
            if variable.name.startswith(_ENVIRONMENT):  # Let LLVM drop those that nothing reads.
                variable.linkage = llvm.Linkage.linkonce_any
        # Loops here run two to six times. Unrolled, they only mislead the branch predictor.
        llvm.set_option("kotsim", "-unroll-runtime=false")
        if program.triple.startswith("x86_64"):  # dice make conditions random, so a select beats a branch
            llvm.set_option("kotsim", "-x86-cmov-converter=false")
        passes, builder = self._codegen._module_pass_manager()
        passes.run(program, builder)
        self._finalized = True


def _reachable(entry: _EntryLibrary) -> list[Any]:
    """Return the libraries that an entry needs. One of numba's own already holds all that it calls."""
    found: list[Any] = [entry]
    for library in found:
        if isinstance(library, _KernelLibrary):
            callees = dict.fromkeys(entry.replacements.get(callee, callee) for callee in library._linking_libraries)
            found += [callee for callee in callees if callee not in found]
    return found[1:]


def _renamed(kernel: Any, name: str) -> _KernelLibrary:
    """Return a copy of a compiled kernel's library, in which it goes by another name."""
    library = copy(kernel.library)
    library._final_module = library._final_module.clone()
    library._final_module.get_function(kernel.fndesc.llvm_func_name).name = name
    return cast(_KernelLibrary, library)


class InlineCompiler(compiler.Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(step, label) for step, label in pipeline.passes if step not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        self.state.targetctx.insert_user_function(function, result.fndesc, [result.library])
        return result._replace(entry_point=function)


class KernelCompiler(InlineCompiler):
    library = _CalledLibrary

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        result = super().compile_extra(function)
        result.fndesc.mangled_name += _DOOR
        return result


class RareCompiler(KernelCompiler):
    library = _RareLibrary


def entry_compiler(replacements: Mapping[Any, Any]) -> type:
    """Return the compiler of an entry in which some kernels stand in for others of the same signature."""

    class EntryCompiler(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            self.state.library = library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
            pairs = [(old.translated(), new.translated()) for old, new in replacements.items()]
            library.replacements = {old.library: _renamed(new, old.fndesc.llvm_func_name) for old, new in pairs}
            return super().compile_extra(function)

    return EntryCompiler
