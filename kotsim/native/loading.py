"""Machine code as a value: making it of a linked program, and loading it. Neither needs numba's own JIT engine.

That engine takes half a second to load cached code, and reaches each constant and function by a 64-bit address, which
costs a turn one instruction in 25.
"""

import ctypes
import sys
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm
from numba import config
from numba.core import environment, registry

_NO_STUBS = '!llvm.module.flags = !{!0} !0 = !{i32 7, !"RtLibUseGOT", i32 1}'
"""Calls of memcpy and its like then go through a table for which the loader reserves room. For stubs it would not."""


@dataclass(frozen=True)
class Code:
    content: bytes
    """An object file."""
    symbol: str
    needs_runtime: bool
    """It calls numba's own helpers, as plug-ins and checks of bounds do."""
    holds_addresses: bool
    """Of this process, so that it is no use to another."""
    is_near: bool
    """It reaches its own parts by 32-bit offsets, so they must lie in one block."""
    objects: dict[str, list[Any]]
    """The Python objects that it uses, as `print` does, by the variable that is to point to them."""


def _target_machine(*, is_near: bool = False) -> Any:
    numbas = registry.cpu_target.target_context.codegen()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=numbas._get_host_cpu_name(),
        features=numbas._get_host_cpu_features(),
        opt=config.OPT,
        jit=True,
        **({"reloc": "pic", "codemodel": "small"} if is_near else {}),
    )


def code_of(program: Any, symbol: str) -> Code:
    needs_runtime = any(each.is_declaration and not each.name.startswith("llvm.") for each in program.functions)
    is_near = sys.platform == "linux" and program.triple.startswith("x86_64") and not needs_runtime
    if is_near:
        program.link_in(llvm.parse_assembly(_NO_STUBS))
    variables = [each.name for each in program.global_variables]
    return Code(
        content=_target_machine(is_near=is_near).emit_object(program),
        symbol=symbol,
        needs_runtime=needs_runtime,
        holds_addresses=any(name.startswith("numba.dynamic.globals") for name in variables),
        is_near=is_near,
        objects={each.env_name: each.consts for each in map(environment.lookup_environment, variables) if each},
    )


_in_use: list[Any] = []
"""Records hold the addresses of code, so none is ever unloaded."""


def load(code: Code) -> int:
    """Return the address of the code's function. It has a table of symbols to itself."""
    if code.needs_runtime:
        registry.cpu_target.target_context.refresh()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(), use_lmm=code.is_near or None)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.content))
    engine.finalize_object()
    _in_use.append(engine)
    for name, objects in code.objects.items():
        _in_use.append(holder := environment.Environment({}))
        holder.consts[:] = objects
        ctypes.c_void_p.from_address(engine.get_global_value_address(name)).value = id(holder)
    return int(engine.get_function_address(code.symbol))
