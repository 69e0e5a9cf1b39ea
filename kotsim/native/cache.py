"""Where compiled code is kept between runs.

An entry has a file, whose name holds a digest of every source that its module imports, of the compiler's settings and
of the processor: any change leads to another file. Damaged machine code would crash the process that loads it, so a
file is used only if it matches its seal.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import numba
from filelock import FileLock
from llvmlite import binding
from numba.core import codegen

from kotsim.errors import RunFailed
from kotsim.files import cache_root, write_atomically

_PACKAGE = Path(__file__).resolve().parent.parent
_SEAL_SIZE = hashlib.sha256().digest_size
_IMPORT = re.compile(rb"^from (kotsim[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
"""Parsing every source in full would slow each start. A test holds this pattern to the real imports."""
_SETTINGS = (
    *("NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_LOOP_VECTORIZE", "NUMBA_SLP_VECTORIZE", "NUMBA_DEBUGINFO"),
    *("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"),
)


def sources_of(module: str) -> list[Path]:
    """Return a module's file and all those of kotsim that it imports at its top, directly or not."""
    files = [_source_of(module)]
    for file in files:
        files += [each for each in _imported_by(file) if each not in files]
    return sorted(files)


def _source_of(module: str) -> Path:
    return _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _imported_by(file: Path) -> set[Path]:
    found = set()
    for module, names in _IMPORT.findall(file.read_bytes()):
        source = _source_of(module.decode())
        submodules = (_source_of(f"{module.decode()}.{name}") for name in re.findall(r"\w+", names.decode()))
        found |= {source} if source.exists() else set(filter(Path.exists, submodules))
    return found


@cache
def digest_of(*modules: str) -> str:
    return _digest(sorted({file for module in modules for file in sources_of(module)}))


def cache_key() -> str:
    """Return a digest of all that decides a hit in the cache."""
    return _digest(sorted(_PACKAGE.rglob("*.py")))


def _digest(files: list[Path]) -> str:
    install = str(_PACKAGE), sys.version, numba.__version__
    processor = binding.get_process_triple(), binding.get_host_cpu_name(), codegen.get_host_cpu_features()
    digest = hashlib.sha256(repr([*install, *processor, *map(os.environ.get, _SETTINGS)]).encode())
    for file in files:
        digest.update(file.relative_to(_PACKAGE).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:20]


def file_of(name: str, digest: str) -> Path:
    return cache_root() / f"{name}-{digest}.code"


def read(file: Path) -> bytes | None:
    """Return what a file keeps, if that is exactly as it was written."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    seal, kept = content[:_SEAL_SIZE], content[_SEAL_SIZE:]
    return kept if hashlib.sha256(kept).digest() == seal else None


def keep(file: Path, content: bytes) -> None:
    with suppress(RunFailed):  # The cache may be read-only, or its disk full.
        write_atomically(file, hashlib.sha256(content).digest() + content)


@contextmanager
def locked(file: Path) -> Iterator[bytes | None]:
    """Give what a file keeps, if it is sound. Of two processes that find it unfit, one waits for the other's code."""
    with ExitStack() as held:
        if (code := read(file)) is None:
            with suppress(OSError):  # Without a lock, both compile.
                held.enter_context(FileLock(file.with_suffix(".lock")))
            code = read(file)
        yield code
