"""The two decorators of compiled code. Both take their signatures from the function's annotations.

A `kernel` is called only by other compiled code. An `entry` is a C function: Python calls it, or hands its address
to other compiled code. An entry is compiled with all its kernels when first needed, and cached on disk.
"""

import ctypes
import pickle
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
from numba.core import ccallback, registry, serialize
from numba.core.compiler_lock import global_compiler_lock

from kotsim.native.cache import digest_of, file_of, keep, locked, read
from kotsim.native.linking import InlineCompiler, KernelCompiler, RareCompiler, entry_compiler
from kotsim.native.loading import Code, code_of, load
from kotsim.native.pointers import RecordPointer
from kotsim.native.records import Record, address

F = TypeVar("F", bound=Callable[..., Any])

# Nothing is allocated, so reference counting is off. No divisor can be 0, so divisions go unchecked.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy"}
_CCompiler: Any = ccallback._CFuncCompiler  # type: ignore[attr-defined]
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def numba_type(hint: Any) -> Any:
    if hint is type(None):
        return numba.void
    if get_origin(hint) is tuple:
        return numba.types.Tuple([numba_type(item) for item in get_args(hint)])
    if vector := get_origin(hint):
        return vector.numba_type(*get_args(hint))
    if issubclass(hint, Record):
        return RecordPointer(hint)
    return {bool: numba.boolean, float: numba.float64}.get(hint, numba.int64)


def _signature(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function)
    return numba_type(hints.pop("return"))(*map(numba_type, hints.values()))


class _Kernel(registry.CPUDispatcher):  # type: ignore[misc]
    """Compiles one signature, at its first use. numba would compile a copy for each constant argument."""

    def translated(self) -> Any:
        if not self.overloads:
            self.compile(_signature(self.py_func))
            self.disable_compile()
        return next(iter(self.overloads.values()))

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        self.translated()
        return super().get_call_template(args, keywords)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result

    def __call__(self, *args: Any) -> None:
        raise TypeError(f"{self.__name__} can only be called from compiled code")


def _kernel(function: F, compiler: type) -> F:
    # Unless `forceinline` is given, a kernel inherits it from its first caller.
    options = _OPTIONS | _NO_WRAPPERS | {"forceinline": compiler is InlineCompiler}
    return cast(F, _Kernel(function, targetoptions=options, pipeline_class=compiler))


def kernel(function: F) -> F:
    return _kernel(function, KernelCompiler)


def inline_kernel(function: F) -> F:
    """A kernel on the hot path that LLVM would judge too large to inline."""
    return _kernel(function, InlineCompiler)


def rare_kernel(function: F) -> F:
    """A kernel that few turns need. It stays out of line, so that the hot path is short and keeps its registers."""
    return _kernel(function, RareCompiler)


@inline_kernel
def in_full() -> bool:
    """Say yes, but in an entry's `short` form. LLVM then drops the code that only the full one needs."""
    return True


@inline_kernel
def never() -> bool:
    return False


class Entry:
    """A C function of records and integers that returns an integer."""

    def __init__(self, function: Callable[..., int], replacements: Mapping[Any, Any] = {}) -> None:
        self.function, self.replacements = function, replacements
        self.__doc__ = function.__doc__

    def replacing(self, kernels: Mapping[Any, Any]) -> "Entry":
        """Return a *form* of this entry: the same source, compiled with some kernels in place of others."""
        return Entry(self.function, {**self.replacements, **kernels})

    @cached_property
    def short(self) -> "Entry":
        """The form without the code that `in_full` guards."""
        return self.replacing({in_full: never})

    def form(self, *, in_full: bool) -> "Entry":
        return self if in_full else self.short

    @cached_property
    def name(self) -> str:
        module = self.function.__module__.removeprefix("kotsim.")
        form = (f"{old.__name__}={new.__name__}" for old, new in self.replacements.items())
        return ".".join([module, self.function.__name__, *form])

    @cached_property
    def _file(self) -> Path:
        modules = {self.function.__module__, *(each.py_func.__module__ for each in self.replacements.values())}
        return file_of(self.name, digest_of(*sorted(modules)))

    def compiled(self) -> Code:
        """Compile it afresh."""
        with global_compiler_lock:
            compiler = _CCompiler(self.function, registry.cpu_target, _OPTIONS, {}, entry_compiler(self.replacements))
            result = compiler.compile(_signature(self.function).args, numba.int64)
            result.library._ensure_finalized()
            return code_of(result.library._final_module, result.fndesc.llvm_cfunc_wrapper_name)

    @cached_property
    def address(self) -> int:
        with global_compiler_lock, locked(self._file) as stored:
            code = pickle.loads(stored) if stored else self.compiled()
            if not (stored or code.holds_addresses):
                keep(self._file, serialize.dumps(code))
            return load(code)

    def compile(self) -> None:
        _ = self.address

    @property
    def is_cached(self) -> bool:
        return "address" in vars(self) or read(self._file) is not None

    @cached_property
    def _from_python(self) -> Callable[..., int]:
        return c_function(self.function.__code__.co_argcount)(self.address)  # type: ignore[no-any-return]

    def __call__(self, *args: Any) -> int:
        return self._from_python(*(arg if isinstance(arg, int) else address(arg) for arg in args))


entry = Entry


def c_function(arguments: int) -> Any:
    """Return the ctypes type of an entry, or of a Python function that stands in for one."""
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)
