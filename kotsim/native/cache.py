"""Where compiled code is kept between runs.

numba notices an edit only in a cached function's own file, so after an edit to a callee or a constant it would
run old code. Here the folder's name is a digest of every source that the code's module imports, of the compiler's
settings and of the processor: any change leads to another folder.

Damaged machine code would crash the process that loads it, so a folder is used only if it matches its seal.
"""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import numba
from filelock import FileLock
from llvmlite import binding
from numba.core import caching, codegen

from kotsim.files import cache_root, is_writable

_PACKAGE = Path(__file__).resolve().parent.parent
_SEAL = "seal"
_IMPORT = re.compile(rb"^from (kotsim[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
"""Parsing every source in full would slow each start. A test holds this pattern to the real imports."""
_SETTINGS = (
    *("NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_LOOP_VECTORIZE", "NUMBA_SLP_VECTORIZE", "NUMBA_DEBUGINFO"),
    *("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"),
)


def sources_of(module: str) -> list[Path]:
    """Return a module's file and all those of kotsim that it imports at its top, directly or not."""
    files = [_file_of(module)]
    for file in files:
        files += [each for each in _imported_by(file) if each not in files]
    return sorted(files)


def _file_of(module: str) -> Path:
    return _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _imported_by(file: Path) -> set[Path]:
    found = set()
    for module, names in _IMPORT.findall(file.read_bytes()):
        source = _file_of(module.decode())
        submodules = (_file_of(f"{module.decode()}.{name}") for name in re.findall(r"\w+", names.decode()))
        found |= {source} if source.exists() else set(filter(Path.exists, submodules))
    return found


@cache
def digest_of(module: str) -> str:
    return _digest(sources_of(module))


def cache_key() -> str:
    """Return a digest of all that decides a hit in any folder."""
    return _digest(sorted(_PACKAGE.rglob("*.py")))


def _digest(files: list[Path]) -> str:
    # numba keeps apart what other installs, versions and processors compiled, so a folder that they filled is no use.
    install = str(_PACKAGE), sys.version, numba.__version__
    processor = binding.get_process_triple(), binding.get_host_cpu_name(), codegen.get_host_cpu_features()
    digest = hashlib.sha256(repr([*install, *processor, *map(os.environ.get, _SETTINGS)]).encode())
    for file in files:
        digest.update(file.relative_to(_PACKAGE).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:20]


def usable_folder(name: str) -> Path | None:
    """Return the cache's folder of this name, unless it neither holds the code nor can take it."""
    folder = cache_root() / name
    return folder if is_writable(folder) or is_sealed(folder) else None


class Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """numba's own passes over a folder that it can only read."""
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


@contextmanager
def caching_in(folder: Path) -> Iterator[None]:
    config = numba.config
    before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}.{Locator.__name__}"
    try:
        yield
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before


def is_sealed(folder: Path) -> bool:
    """Tell whether the folder holds compiled code, exactly as it was written."""
    try:
        return (folder / _SEAL).read_bytes() == _seal_of(folder)
    except OSError:
        return False


@contextmanager
def locked_cache(folder: Path) -> Iterator[None]:
    """Load from a folder, or compile into it. Of two processes that find it unfit, one waits for the other's code."""
    with ExitStack() as held:
        if not is_sealed(folder):
            with suppress(OSError):  # Without a lock, both compile.
                held.enter_context(FileLock(folder / "lock"))
            if not is_sealed(folder):
                empty(folder)
        yield
        with suppress(OSError):
            if not is_sealed(folder) and (seal := _seal_of(folder)):
                (folder / _SEAL).write_bytes(seal)


def empty(folder: Path) -> None:
    for inner in folder.glob("*/"):
        shutil.rmtree(inner, ignore_errors=True)


def _seal_of(folder: Path) -> bytes | None:
    """Return a digest of numba's files in the folder, if it has any."""
    digests = [hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(folder.glob("*/*.nb[ic]"))]
    return "\n".join(digests).encode() or None
