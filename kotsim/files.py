"""Writing a file so that it is either whole or absent, and finding out first where one can be written.

Nothing here asks whose file it replaces. That is for `outputs.py`, and for `store/folder.py` in a run's tables.
"""

import errno
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import platformdirs

from kotsim.errors import BadInput, RunFailed

_FULL = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def check_writable(file: Path, option: str = "--out") -> None:
    """Refuse a file that could not be written, before any work is done for it. The trial leaves nothing behind."""
    try:
        with folder_for_now(file.parent, option):
            _try_writing(file)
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


def _try_writing(file: Path) -> None:
    """`tempfile` would not do: on Windows it takes a refusal for a name in use, and tries others for ever."""
    _unfinished(file).touch()
    _unfinished(file).unlink(missing_ok=True)


def _unfinished(path: Path, mark: str = "") -> Path:
    return path.parent / f".{path.name}{mark}.{os.getpid()}.kotsim-tmp"


@contextmanager
def _drafted(files: Mapping[Path, bytes], durable: bool) -> Iterator[None]:
    """Write each file under its unfinished name, and afterwards remove those that were not put in place."""
    try:
        for path, content in files.items():
            with explaining_failure(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with _unfinished(path).open("wb") as file:
                    file.write(content)
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
        yield
    finally:
        for path in files:
            with suppress(OSError):
                _unfinished(path).unlink()


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    write_together({path: content}, durable=durable)


def write_together(files: Mapping[Path, bytes], *, durable: bool = False) -> None:
    """Replace no file until all are written, and leave none absent for a moment.

    If `durable`, a power cut cannot leave one empty either.
    """
    with _drafted(files, durable):
        for path in files:
            with explaining_failure(path):
                _unfinished(path).replace(path)


def replace_all_or_none(files: Mapping[Path, bytes | None], *, durable: bool = False) -> None:
    """Replace some files, and remove those whose content is None. If any cannot be, all stay as they were.

    The old files are first moved aside, which is the step that Windows refuses for a file that is open.
    """
    new = {path: content for path, content in files.items() if content is not None}
    old = {path: _unfinished(path, ".old") for path in files if os.path.lexists(path)}
    with _drafted(new, durable), ExitStack() as undo:
        for source, target in [*old.items(), *((_unfinished(path), path) for path in new)]:
            with explaining_failure(source if source in old else target):
                source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
    for aside in old.values():
        with suppress(OSError):
            aside.unlink()


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Make room" if error.errno in _FULL else "Make it writable"
        if sys.platform == "win32" and isinstance(error, PermissionError):
            remedy = "Close any program that has it open, or make it writable,"
        raise RunFailed(
            f"Cannot write {path}: {error.strerror or error}. What is stored is safe. "
            f"{remedy} and give the same command again, or write elsewhere."
        ) from error


def check_suffix(file: Path, suffix: str) -> None:
    if file.suffix.lower() != suffix or os.path.isdir(file):  # noqa: PTH112 (Path's can raise)
        raise BadInput(f"--out: {file} must be the name of a {suffix} file.")


def cache_root() -> Path:
    return Path(os.environ.get("KOTSIM_CACHE_DIR") or platformdirs.user_cache_dir("kotsim", appauthor=False))


def is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _try_writing(folder / "trial")
    except OSError:
        return False
    return True
