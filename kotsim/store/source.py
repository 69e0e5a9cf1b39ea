"""Lets a stored run stand for a study, wherever a command takes one."""

from pathlib import Path

from kotsim.errors import BadInput
from kotsim.inputs import note_input
from kotsim.store.layout import EDITION_STUDY, MANIFEST
from kotsim.store.manifest import Manifest, has_manifest, read_manifest
from kotsim.study.files import shipped
from kotsim.study.model import StoredStudy


def run_named(name: str | None) -> Path | None:
    """Return the folder of the stored run that a name means, by itself or by its manifest. Shipped names come first."""
    if not name or name in shipped("study"):
        return None
    path = Path(name).expanduser()
    folder = path.parent if path.name == MANIFEST else path
    return folder if has_manifest(folder) else None


def study_source(name: str | None) -> str | StoredStudy | None:
    """Return what `read_layers` should read for a STUDY argument.

    A stored run stands for the game that it played. The folder of `rebalance` stands for the new edition, with the
    user's edits to it, and its manifest for the study that was rebalanced.
    """
    if not (folder := run_named(name)):
        return name
    note_input(folder / MANIFEST)
    manifest = read_manifest(folder)
    if manifest.command != "rebalance" or Path(str(name)).name == MANIFEST:
        return source_in(manifest)
    if not dict(manifest.study).get("variants") or not (folder / EDITION_STUDY).is_file():
        raise BadInput(
            f"{folder} stands for its new edition, which is unfinished or has lost its {EDITION_STUDY}. "
            "Give its `rebalance` command again."
        )
    return str(folder / EDITION_STUDY)


def source_in(manifest: Manifest) -> StoredStudy:
    """Return the study that a manifest stands for. The variant of `rebalance` is its result, and no part of that."""
    return manifest.study.changed(variants=[]) if manifest.command == "rebalance" else manifest.study
