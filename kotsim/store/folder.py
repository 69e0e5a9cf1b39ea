"""A run's folder: locking it, and telling kotsim's files from anybody else's, so as to claim it or clear it."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kotsim.errors import BadInput
from kotsim.files import explaining_failure, folder_for_now
from kotsim.store.layout import (
    ALL_TABLES,
    CHART_MARK,
    CHARTS,
    CRIB_STRATEGY,
    EDITION_FILES,
    INNER_RUN_NAME,
    LOCK,
    MANIFEST,
    PART_NAME,
    REPORT_FILES,
    UNFINISHED_NAME,
)
from kotsim.store.manifest import Manifest, has_manifest, read_manifest, stored_manifest, tables_in
from kotsim.study.messages import listed
from kotsim.versions import RULES_VERSION

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
"""What file browsers leave in any folder that they show."""
_CHART_HEAD_BYTES = 2048
"""A chart's metadata lies within these."""
_MOST_NAMED = 3
_WAYS_ON = "Choose another --out, or pass --overwrite to replace it."


def claim_folder(folder: Path, identity: str, *, overwrite: bool = False) -> Manifest | None:
    """Refuse a folder that a run of this identity may not use. Nothing is written or removed.

    Returns the manifest of the stored run to carry on from, or None for a fresh start.
    """
    if not folder.is_dir():
        return None
    foreign = _foreign_entries(folder)
    if overwrite:
        _refuse_foreign(folder, [path for path in foreign if _is_in_the_way(folder, path)])
        return None
    if not _holds_run(folder):
        _refuse_foreign(folder, foreign)
        return None
    try:
        stored = read_manifest(folder)
    except BadInput as error:
        raise BadInput(f"--out: {error} {_WAYS_ON}") from error
    if stored.identity != identity:
        raise BadInput(f"--out: {folder} holds {_describe_other(stored)}. {_WAYS_ON}")
    _refuse_foreign(folder, foreign)
    return stored


def refuse_replacing(folder: Path, names: Iterable[str], command: str) -> None:
    """Refuse files of these names, unless a run of this command wrote them."""
    stored, there = stored_manifest(folder), [name for name in names if (folder / name).exists()]
    if there and not (stored and stored.command == command):
        raise BadInput(f"--out: `{command}` would replace {listed(there, 'and')} in {folder}. Choose another --out.")


def remove_run(folder: Path) -> None:
    """Remove kotsim's own files, and no others."""
    for inner in _inner_runs(folder):
        remove_run(inner)
        (inner / LOCK).unlink(missing_ok=True)  # left by a killed run
        if not inner.is_symlink() and next(inner.iterdir(), None) is None:
            inner.rmdir()
    # The manifest goes last, so that what an interruption leaves is still known to be a run.
    for path in sorted(_own_files(folder), key=lambda path: path.name == MANIFEST):
        _remove(folder, path)


def remove_report(folder: Path) -> None:
    for path in _own_files(folder):
        if path.name in REPORT_FILES or path.parent == folder / CHARTS:
            _remove(folder, path)


def remove_leftovers(folder: Path, part_names: set[str]) -> None:
    """Remove what a killed process left half written, and any part that is not among the run's."""
    for path in _own_files(folder):
        if UNFINISHED_NAME.fullmatch(path.name) or (PART_NAME.fullmatch(path.name) and path.name not in part_names):
            _remove(folder, path)


def _remove(folder: Path, path: Path) -> None:
    path.unlink(missing_ok=True)
    if path.parent != folder and not path.parent.is_symlink() and next(path.parent.iterdir(), None) is None:
        path.parent.rmdir()


def _inner_runs(folder: Path) -> list[Path]:
    """Return the subfolders of a run that are runs themselves."""
    inner = sorted(folder.glob("*-*")) if _holds_run(folder) else []
    return [path for path in inner if INNER_RUN_NAME.fullmatch(path.name) and path.is_dir()]


def _entries(folder: Path) -> Iterator[Path]:
    """Yield what is in the folder, with the contents of kotsim's subfolders in place of themselves."""
    subfolders = {*tables_in(folder), CHARTS}
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if path.name in subfolders and path.is_dir():
            yield from sorted(path.iterdir())
        else:
            yield path


def _holds_run(folder: Path) -> bool:
    return has_manifest(folder) or any(PART_NAME.fullmatch(path.name) for path in folder.glob(f"{ALL_TABLES[0]}/*"))


def _own_files(folder: Path) -> list[Path]:
    if not _holds_run(folder):
        # Outside a run, a file called report.md is somebody else's.
        return [path for path in _entries(folder) if UNFINISHED_NAME.fullmatch(path.name)]
    return [path for path in _entries(folder) if path.is_file() and _is_own(folder, path)]


def _is_own(folder: Path, path: Path) -> bool:
    if UNFINISHED_NAME.fullmatch(path.name):
        return True
    if path.parent == folder:
        return path.name in (MANIFEST, *REPORT_FILES)
    if path.parent.name == CHARTS:
        with path.open("rb") as file:
            return CHART_MARK.encode() in file.read(_CHART_HEAD_BYTES)
    return PART_NAME.fullmatch(path.name) is not None


def _foreign_entries(folder: Path) -> list[Path]:
    inner = _inner_runs(folder)
    own = {
        *_own_files(folder),
        *inner,
        *(folder / name for name in (*EDITION_FILES, CRIB_STRATEGY) if _holds_run(folder)),
    }
    foreign = [path for path in _entries(folder) if path not in own and not _is_litter(path)]
    return foreign + [path for each in inner for path in _foreign_entries(each)]


def _is_litter(path: Path) -> bool:
    return path.name in (*_LITTER, LOCK) or path.name.startswith("._")


def _is_in_the_way(folder: Path, foreign: Path) -> bool:
    """Tell whether a run would replace this file, or have its rows read together with it."""
    if INNER_RUN_NAME.fullmatch(foreign.relative_to(folder).parts[0]):
        return True  # an inner run starts only in a clean subfolder
    if foreign.parent == folder:
        return foreign.name in (MANIFEST, *REPORT_FILES, CHARTS, *tables_in(folder))
    return foreign.parent.name in tables_in(folder) and foreign.suffix == ".parquet"


def _refuse_foreign(folder: Path, foreign: list[Path]) -> None:
    if foreign:
        names = ", ".join(path.relative_to(folder).as_posix() for path in foreign[:_MOST_NAMED])
        more = f" and {len(foreign) - _MOST_NAMED:,} more" if len(foreign) > _MOST_NAMED else ""
        raise BadInput(
            f"--out: {folder} holds files that kotsim did not write ({names}{more}). "
            "Move them away, or choose another --out."
        )


def _describe_other(stored: Manifest) -> str:
    if (stored.versions.rules, stored.versions.bots) != (RULES_VERSION, stored.study.bots_version):
        return f"a run of kotsim {stored.versions.kotsim}, whose rules or bots play differently"
    study = stored.study
    players = ",".join(map(str, study.players))
    return f"a run with other settings (`{stored.command}` of {study.name}, players {players}, seed {study.seed})"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder, or refuse at once. The holder may ask again. A folder made only for the lock is removed."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with explaining_failure(folder):
            held.enter_context(folder_for_now(folder))
            path = folder.resolve() / LOCK
            try:
                lock = FileLock(path, timeout=0, is_singleton=True)
                held.enter_context(lock)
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
