"""One run at a time in a folder. The system holds the lock, so it ends with its process, however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from kotsim.errors import BadInput
from kotsim.store.files import LOCK, explaining_failure
from kotsim.store.folder import refuse_file_in_the_way


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder, or refuse at once. The holder may ask again. A folder made only for the lock is removed."""
    from filelock import FileLock, Timeout

    with explaining_failure(folder):
        refuse_file_in_the_way(folder)
        made = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
        folder.mkdir(parents=True, exist_ok=True)
        path = folder.resolve() / LOCK
        lock = FileLock(path, timeout=0, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise BadInput(
                f"--out: another kotsim is at work in {folder}. Wait for it to end, or choose another --out."
            ) from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            # Before the release, or it might be the next run's lock. Windows refuses, and filelock tidies up there.
            with suppress(OSError):
                path.unlink()
        lock.release()
        with suppress(OSError):
            for each in made:
                each.rmdir()
