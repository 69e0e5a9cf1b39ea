"""Writing a file so that it is either whole or absent, and finding out first where one can be written."""

import errno
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import platformdirs

from kotsim.errors import BadInput, RunFailed

_FULL = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def check_writable(file: Path, option: str = "--out") -> None:
    """Refuse a file that could not be written, before any work is done for it. The trial leaves nothing behind."""
    try:
        with folder_for_now(file.parent, option):
            _unfinished(file).touch()
            _unfinished(file).unlink(missing_ok=True)
    except OSError as error:
        failure = RunFailed if error.errno in _FULL else BadInput
        raise failure(f"{option}: cannot write {file}: {error.strerror}. Nothing was played or changed.") from None


@contextmanager
def folder_for_now(folder: Path, option: str = "--out") -> Iterator[None]:
    """Make a folder. Whatever was made for it is removed again if it stays empty."""
    paths = folder, *folder.parents
    made = list(takewhile(lambda path: not os.path.lexists(path), paths))
    if len(made) < len(paths) and not paths[len(made)].is_dir():
        raise BadInput(f"{option}: {paths[len(made)]} is a file, and a folder is needed there.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for each in made:
            with suppress(OSError):
                each.rmdir()


def _unfinished(path: Path) -> Path:
    return path.parent / (f".{path.name}.{os.getpid()}.kotsim-tmp")


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    write_together({path: content}, durable=durable)


def write_together(files: Mapping[Path, bytes], *, durable: bool = False) -> None:
    """Replace no file until all are written. If `durable`, a power cut cannot leave one empty either."""
    unfinished = {path: _unfinished(path) for path in files}
    try:
        for path, content in files.items():
            with explaining_failure(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with unfinished[path].open("wb") as file:
                    file.write(content)
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
        for path in files:
            with explaining_failure(path):
                unfinished[path].replace(path)
    finally:
        for each in unfinished.values():
            with suppress(OSError):
                each.unlink()


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Make room" if error.errno in _FULL else "Make it writable"
        raise RunFailed(
            f"Cannot write {path}: {error.strerror or error}. What is stored is safe. "
            f"{remedy} and give the same command again, or write elsewhere."
        ) from error


def claim_file(file: Path, suffix: str, *, overwrite: bool) -> None:
    """Refuse an `--out` file that is of another kind, cannot be written, or would replace one unasked."""
    if file.suffix.lower() != suffix or os.path.isdir(file):  # noqa: PTH112 (Path's can raise)
        raise BadInput(f"--out: {file} must be the name of a {suffix} file.")
    check_writable(file)
    if file.exists() and not overwrite:
        raise BadInput(f"--out: {file} exists. Name a new file, or pass --overwrite.")


def cache_root() -> Path:
    return Path(os.environ.get("KOTSIM_CACHE_DIR") or platformdirs.user_cache_dir("kotsim", appauthor=False))


def is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
