"""Where compiled code is kept between runs.

numba notices an edit only in a cached function's own file, so after an edit to a callee or a constant it would
run old code. Here the folder's name is a digest of every source that the code can draw on, and of the compiler's
settings: any change leads to another folder.

Damaged machine code would crash the process that loads it, so a folder is used only if it matches its seal.
"""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import numba
import platformdirs
from filelock import FileLock

_PACKAGE = Path(__file__).resolve().parent.parent
_SEAL = "seal"
_SHARED = ("native", "engine", "limits.py", "vocabulary.py")
_BATCH = ("runner/batch.py", "runner/health.py", "runner/sums.py")
_DRAWS_ON = {
    "bots": ("bots",),
    "expert": ("expert", "bots"),
    "plugins": ("plugins",),
    "runner": _BATCH,
    "training": (*_BATCH, "expert", "bots"),
    # These two also keep solved tables, which depend on the plain Python that fills their records.
    "solver": ("solver/compiled", "solver/solution.py", "solver/keeping.py", "game_setup.py", "lattice.py"),
    "seating": ("seating", "bots"),
}
"""By package: the folders and files that its modules may draw on, beyond `_SHARED` and the module itself."""
_SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_LOOP_VECTORIZE", "NUMBA_SLP_VECTORIZE", "NUMBA_DEBUGINFO")


def cache_root() -> Path:
    return Path(os.environ.get("KOTSIM_CACHE_DIR") or platformdirs.user_cache_dir("kotsim", appauthor=False))


def sources_of(module: str) -> list[Path]:
    """Return the files that compiled code in a module of kotsim may draw on. A test holds the imports to this."""
    _, *names = module.split(".")
    files = {_PACKAGE.joinpath(*names).with_suffix(".py")}
    for name in (*_SHARED, *_DRAWS_ON.get(names[0], ())):
        path = _PACKAGE / name
        files.update(path.rglob("*.py") if path.is_dir() else [path])
    return sorted(files)


@cache
def digest_of(module: str) -> str:
    # numba keeps apart what other installs and versions compiled, so a folder that they filled is no use.
    install = str(_PACKAGE), sys.version, numba.__version__
    digest = hashlib.sha256(repr([*install, *map(os.environ.get, _SETTINGS)]).encode())
    for file in sources_of(module):
        digest.update(file.relative_to(_PACKAGE).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()[:20]


def writable_folder(name: str) -> Path | None:
    """Return the cache's folder of this name, or None where nothing can be written."""
    folder = cache_root() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def is_sealed(folder: Path) -> bool:
    """Tell whether the folder holds compiled code, exactly as it was written."""
    try:
        return (folder / _SEAL).read_bytes() == _seal_of(folder)
    except OSError:
        return False


@contextmanager
def kept_sound(folder: Path) -> Iterator[None]:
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
