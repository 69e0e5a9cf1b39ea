"""`kotsim run --shard I/N`: playing one share of a study."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kotsim.errors import BadInput
from kotsim.experiments.full import RUN, run_full
from kotsim.runner.run import StoreOptions
from kotsim.store.folder import claim_folder
from kotsim.store.identity import run_identity
from kotsim.store.manifest import Manifest
from kotsim.study.model import Study

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


def run_share(study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
    """A shard never shrinks, since it cannot know how far the others have come."""
    stored = claim_folder(out, run_identity(study), overwrite=options.get("overwrite", False))
    if stored and stored.share == options["share"] and stored.study.games > study.games:
        raise BadInput(
            f"--out: {out} holds a shard of {stored.study.games:,} games, more than the {study.games:,} asked for. "
            "Ask for as many, choose another --out, or pass --overwrite to replace it."
        )
    return run_full(study, out, **options)


def card_studies_of(manifest: Manifest) -> dict[str, Study]:
    """Return the card studies that fall to a folder. Each round follows from the last, so none can be split."""
    studies, share = manifest.study.card_studies().items(), manifest.share
    return {name: study for place, (name, study) in enumerate(studies) if not share or share.takes_inner_run(place)}


def ladder_of(manifest: Manifest) -> Study | None:
    """Return the skill ladder, if it falls to a folder."""
    study, share = manifest.study, manifest.share
    return study.ladder_study() if not share or share.takes_inner_run(len(study.card_studies())) else None


SHARE = replace(RUN, store=run_share)
