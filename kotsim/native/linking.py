"""Compiling an entry and all its kernels as one program.

numba optimises each function together with all that it calls, and makes machine code for each. Here a kernel is only
translated. Its entry links every kernel once, hides them, and lets LLVM optimise the whole. That compiles several
times as fast. A call then needs no test for an exception, and the same kernels serve both builds of an entry.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import codegen, compiler, config, typed_passes, untyped_passes
from numba.core.callconv import RETCODE_OK

BUILD_FLAG = "kotsim.is_extended_build"
"""The name of a constant that kernels read and each entry defines."""
_ENVIRONMENT = "_ZN08NumbaEnv"
"""It begins the name of a variable that points to a function's Python objects."""
_IDLE_PASSES = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites
"""They look for closures, comprehensions and whole-array arithmetic. A kernel has none, and compiles sooner without."""


class _LazyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """It holds a function as translated, and leaves the optimising to the entry that links it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def add_ir_module(self, module: Any) -> None:
        _keep_loops_rolled(module)
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalized = True


def _keep_loops_rolled(module: Any) -> None:
    """Loops here run two to six times. Unrolled for a count that is not known, they mislead the branch predictor."""
    rolled = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
    for function in module.functions:
        earlier = set()
        for block in function.blocks:
            earlier.add(block)
            if any(isinstance(each, ir.Block) and each in earlier for each in block.terminator.operands):
                loop = ir.MDValue(module, [], str(len(module.metadata)))
                loop.operands = loop, rolled  # LLVM knows a loop by a node that begins with itself.
                block.terminator.set_metadata("llvm.loop", loop)


class _KernelLibrary(_LazyLibrary):
    attributes: tuple[str, ...] = ()

    def add_ir_module(self, module: Any) -> None:
        (body,) = (function for function in module.functions if not function.is_declaration)
        for attribute in self.attributes:
            body.attributes.add(attribute)
        if not config.BOUNDSCHECK:  # Nothing else raises. Told so, LLVM drops each caller's test for an exception.
            for block in body.blocks:
                if isinstance(block.terminator, ir.Ret):
                    block.terminator.operands = [RETCODE_OK]
        super().add_ir_module(module)


class _RareLibrary(_KernelLibrary):
    attributes = "noinline", "cold"


class _EntryLibrary(_LazyLibrary):
    is_extended: bool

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
        for library in sorted(needed, key=lambda library: not isinstance(library, _LazyLibrary)):
            is_lazy = isinstance(library, _LazyLibrary)
            program.link_in(library._final_module if is_lazy else library._get_module_for_linking(), preserve=True)
        program.link_in(llvm.parse_assembly(f'@"{BUILD_FLAG}" = linkonce_odr constant i8 {int(self.is_extended)}'))
        for function in program.functions:
            if not function.is_declaration and not function.name.startswith("cfunc."):
                function.linkage = llvm.Linkage.internal
        for variable in program.global_variables:
            if variable.name.startswith(_ENVIRONMENT):  # Let LLVM drop those that nothing reads.
                variable.linkage = llvm.Linkage.linkonce_any
        passes, builder = self._codegen._module_pass_manager()
        passes.run(program, builder)
        self._finalized = True


def _reachable(entry: _EntryLibrary) -> list[Any]:
    """Return the libraries that an entry needs. One of numba's own already holds all that it calls."""
    found: list[Any] = [entry]
    for library in found:
        if isinstance(library, _LazyLibrary):
            callees = dict.fromkeys(library._linking_libraries)
            found += [callee for callee in callees if callee not in found]
    return found[1:]


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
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


class RareCompiler(KernelCompiler):
    library = _RareLibrary


def entry_compiler(is_extended: bool) -> type:
    class EntryCompiler(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            self.state.library = library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
            library.is_extended = is_extended
            return super().compile_extra(function)

    return EntryCompiler
