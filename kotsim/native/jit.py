"""The two decorators of compiled code. Both take their signatures from the function's annotations.

A `kernel` is called only by other compiled code. An `entry` is a C function: Python calls it, or hands its address
to other compiled code. An entry is compiled with all its kernels when first needed, and cached on disk.
"""

import ctypes
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
from numba.core import ccallback, registry

from kotsim.native.cache import caching_in, digest_of, empty, is_sealed, locked_cache, usable_folder
from kotsim.native.linking import EntryCompiler, KernelCompiler, RareCompiler, ShortCompiler
from kotsim.native.pointers import RecordPointer
from kotsim.native.records import Record, address

F = TypeVar("F", bound=Callable[..., Any])

# Nothing is allocated, so reference counting is off. No divisor can be 0, so divisions go unchecked.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy"}
_NumbaCFunction: Any = ccallback.CFunc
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

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        if not self.overloads:
            self.compile(_signature(self.py_func))
            self.disable_compile()
        return super().get_call_template(args, keywords)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result

    def __call__(self, *args: Any) -> None:
        raise TypeError(f"{self.__name__} can only be called from compiled code")


def _kernel(function: F, inline: bool = False, rare: bool = False) -> F:
    # Unless `forceinline` is given, a kernel inherits it from its first caller.
    options = _OPTIONS | _NO_WRAPPERS | {"forceinline": inline}
    return cast(F, _Kernel(function, targetoptions=options, pipeline_class=RareCompiler if rare else KernelCompiler))


def kernel(function: F) -> F:
    return _kernel(function)


def inline_kernel(function: F) -> F:
    """A kernel on the hot path that LLVM would judge too large to inline."""
    return _kernel(function, inline=True)


def rare_kernel(function: F) -> F:
    """A kernel that few turns need. It stays out of line, so that the hot path is short and keeps its registers."""
    return _kernel(function, rare=True)


class _CFunction(_NumbaCFunction):  # type: ignore[misc]
    prepare: Callable[[], None]

    def _compile_uncached(self) -> Any:
        self.prepare()
        return super()._compile_uncached()


class Entry:
    """A C function of records and integers that returns an integer."""

    def __init__(self, function: Callable[..., int], compiler: type = EntryCompiler) -> None:
        self.function, self.compiler = function, compiler
        self.__doc__ = function.__doc__

    @cached_property
    def short(self) -> "Entry":
        """The same, without the code that `machine.in_full` guards. All entries share one table of names."""
        twin = FunctionType(self.function.__code__, self.function.__globals__, f"{self.function.__name__}_short")
        twin.__qualname__, twin.__annotations__ = twin.__name__, self.function.__annotations__
        return Entry(twin, ShortCompiler)

    def form(self, *, in_full: bool) -> "Entry":
        return self if in_full else self.short

    @cached_property
    def _folder(self) -> Path | None:
        return usable_folder(f"{self.function.__name__}-{digest_of(self.function.__module__)}")

    def _prepare(self) -> None:
        """Called only if the code is not in the cache, just before it is compiled."""

    def _compile(self) -> Any:
        signature = _signature(self.function)
        compiled = _CFunction(self.function, (signature.args, numba.int64), {}, _OPTIONS, self.compiler)
        compiled.prepare = self._prepare
        if self._folder:
            with caching_in(self._folder):
                compiled.enable_caching()
        compiled.compile()
        return compiled

    @cached_property
    def compiled(self) -> Any:
        if not self._folder:
            return self._compile()
        try:
            with locked_cache(self._folder):
                return self._compile()
        except numba.NumbaError:
            raise
        except Exception:  # The cache's disk may be full, or its files may not unpickle here.
            empty(self._folder)
            self._folder = None
            return self._compile()

    def compile(self) -> None:
        _ = self.compiled

    @property
    def is_cached(self) -> bool:
        return "compiled" in vars(self) or bool(self._folder and is_sealed(self._folder))

    @property
    def address(self) -> int:
        return int(self.compiled.address)

    @cached_property
    def _from_python(self) -> Callable[..., int]:
        return c_function(self.function.__code__.co_argcount)(self.address)  # type: ignore[no-any-return]

    def __call__(self, *args: Any) -> int:
        return self._from_python(*(arg if isinstance(arg, int) else address(arg) for arg in args))


entry = Entry


def c_function(arguments: int) -> Any:
    """Return the ctypes type of an entry, or of a Python function that stands in for one."""
    return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)
