"""Machine code as a value: making it of a linked program, and loading it. Neither needs numba's own JIT engine.

That engine takes half a second to load cached code.
"""

import ctypes
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm
from numba import config
from numba.core import environment, registry


@dataclass(frozen=True)
class Code:
    content: bytes
    """An object file."""
    symbol: str
    needs_runtime: bool
    """It calls numba's own helpers, as plug-ins and checks of bounds do."""
    holds_addresses: bool
    """Of this process, so that it is no use to another."""
    objects: dict[str, list[Any]]
    """The Python objects that it uses, as `print` does, by the variable that is to point to them."""


def _target_machine() -> Any:
    numbas = registry.cpu_target.target_context.codegen()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=numbas._get_host_cpu_name(),
        features=numbas._get_host_cpu_features(),
        opt=config.OPT,
        jit=True,
    )


def _object_file(program: Any) -> bytes:
    """Dice make conditions random, so x86 is told not to turn selects into branches."""
    if not program.triple.startswith("x86_64"):
        return bytes(_target_machine().emit_object(program))
    llvm.set_option("kotsim", "-x86-cmov-converter=false")
    try:
        return bytes(_target_machine().emit_object(program))
    finally:  # The option holds for the whole process, and so for a user's own numba code too.
        llvm.set_option("kotsim", "-x86-cmov-converter=true")


def code_of(program: Any, symbol: str) -> Code:
    needs_runtime = any(each.is_declaration and not each.name.startswith("llvm.") for each in program.functions)
    variables = [each.name for each in program.global_variables]
    return Code(
        content=_object_file(program),
        symbol=symbol,
        needs_runtime=needs_runtime,
        holds_addresses=any(name.startswith("numba.dynamic.globals") for name in variables),
        objects={each.env_name: each.consts for each in map(environment.lookup_environment, variables) if each},
    )


_in_use: list[Any] = []
"""Records hold the addresses of code, so none is ever unloaded."""


def load(code: Code) -> int:
    """Return the address of the code's function. It has a table of symbols to itself."""
    if code.needs_runtime:
        registry.cpu_target.target_context.refresh()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.content))
    engine.finalize_object()
    _in_use.append(engine)
    for name, objects in code.objects.items():
        _in_use.append(holder := environment.Environment({}))
        holder.consts[:] = objects
        ctypes.c_void_p.from_address(engine.get_global_value_address(name)).value = id(holder)
    return int(engine.get_function_address(code.symbol))
