"""Compiling an entry and all its kernels as one program.

numba optimises each function together with all that it calls, and makes machine code for each. Here a kernel is only
translated. Its entry links every kernel once, hides them, and lets LLVM optimise the whole. That compiles several
times as fast, and LLVM can then see that no kernel raises, and drop the test after each call.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import codegen, compiler, typed_passes, untyped_passes

FULL_FLAG = "kotsim_in_full"
"""A constant that kernels define weakly, and that an entry's short form overrules."""
_IDLE_PASSES = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites
"""They look for closures, comprehensions and whole-array arithmetic. A kernel has none, and compiles sooner without."""


def full_flag(module: Any, value: int, linkage: str) -> Any:
    flag = module.globals.get(FULL_FLAG) or ir.GlobalVariable(module, ir.IntType(64), FULL_FLAG)
    flag.initializer, flag.linkage, flag.global_constant = ir.IntType(64)(value), linkage, True
    return flag


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _RareLibrary(_KernelLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("cold")
        super().add_ir_module(module)


class _EntryLibrary(_KernelLibrary):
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
        hidden = [each for each in program.functions if not each.is_declaration and not each.name.startswith("cfunc.")]
        for symbol in (*hidden, *(each for each in program.global_variables if each.name == FULL_FLAG)):
            symbol.linkage = llvm.Linkage.internal
        # Loops here run two to six times. Unrolled, they only mislead the branch predictor.
        llvm.set_option("kotsim", "-unroll-runtime=false")
        if program.triple.startswith("x86_64"):  # dice make conditions random, so a select beats a branch
            llvm.set_option("kotsim", "-x86-cmov-converter=false")
        passes, builder = self._codegen._module_pass_manager()
        passes.run(program, builder)
        self._finalize_final_module()


class _ShortLibrary(_EntryLibrary):
    def add_ir_module(self, module: Any) -> None:
        if all(each.name != FULL_FLAG for each in self._final_module.global_variables):
            full_flag(module, 0, "")
        super().add_ir_module(module)


def _reachable(start: Any) -> list[Any]:
    """Return the libraries that an entry needs. One of numba's own already holds all that it calls."""
    found = list(dict.fromkeys(start._linking_libraries))
    for library in found:
        if isinstance(library, _KernelLibrary):
            found += [callee for callee in dict.fromkeys(library._linking_libraries) if callee not in found]
    return found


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


class EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    library = _EntryLibrary

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class ShortCompiler(EntryCompiler):
    library = _ShortLibrary
