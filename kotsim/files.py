"""Writing a file so that it is either whole or absent."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from kotsim.errors import BadInput, RunFailed


def file_in_the_way(folder: Path) -> Path | None:
    """Return what keeps a folder from being made, if anything does."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists() or path.is_symlink())
    return None if nearest.is_dir() else nearest


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    write_together({path: content}, durable=durable)


def write_together(files: Mapping[Path, bytes], *, durable: bool = False) -> None:
    """Replace no file until all are written. If `durable`, a power cut cannot leave one empty either."""
    unfinished = {path: path.with_name(f".{path.name}.{os.getpid()}.kotsim-tmp") for path in files}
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
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        raise RunFailed(
            f"Cannot write {path}: {error.strerror or error}. What is stored is safe. "
            f"{'Make room' if is_full else 'Make it writable'} and give the same command again, or write elsewhere."
        ) from error


def claim_file(file: Path, suffix: str, *, overwrite: bool) -> None:
    """Refuse an `--out` file that is of another kind, cannot be written, or would replace one unasked."""
    if file.suffix.lower() != suffix or file.is_dir():
        raise BadInput(f"--out: {file} must be the name of a {suffix} file.")
    if file.exists() and not overwrite:
        raise BadInput(f"--out: {file} exists. Name a new file, or pass --overwrite.")
    if nearest := file_in_the_way(file.absolute().parent):
        raise BadInput(f"--out: {nearest} is a file, so {file} cannot be written.")
