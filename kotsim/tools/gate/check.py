"""The two kinds of check. Each refuses what it can from the manifests, before polars is loaded."""

from pathlib import Path
from typing import TYPE_CHECKING

from kotsim.errors import BadInput
from kotsim.store.manifest import Manifest, read_manifest
from kotsim.study.bounds import FIGURES
from kotsim.study.load import load_bounds
from kotsim.study.messages import listed
from kotsim.study.model import DEFAULT_MARGIN
from kotsim.tools.gate.questions import Key, asked_by, comparable, subjects_of
from kotsim.tools.gate.verdicts import Check, Judgement, change
from kotsim.wording import counted

if TYPE_CHECKING:
    from kotsim.tools.gate.figures import Figures


def check_bounds(folder: Path, study_file: str | None = None) -> Judgement:
    """Judge a run against the bounds that it stores, or those of a study file."""
    manifest = read_manifest(folder)
    bounds = manifest.study.expect if study_file is None else load_bounds(study_file, manifest.study)
    asked = asked_by(bounds, folder, manifest, study_file or f"the study stored in {folder}")
    family = len({key for key, _ in asked})
    figures = _figures(folder, family)
    notes = [_level(family)]
    if study_file:
        notes.append(f"Only the bounds come from {study_file}. The games are those stored in {folder}.")
    if manifest.study.measure and any(FIGURES[each.figure].subject == "card" and not each.subject for each in bounds):
        measured = subjects_of(folder, manifest)["card_effect"]
        notes.append(f"Bounds on every card cover only those that were measured: {listed(measured, 'and')}.")
    return Judgement(tuple(Check(key, figures[key], bound.min, bound.max) for key, bound in asked), tuple(notes))


def check_against(folder: Path, other: Path, margin: float = DEFAULT_MARGIN) -> Judgement:
    """Judge how far each figure that two runs share has moved from `other` to `folder`."""
    new, old = read_manifest(folder), read_manifest(other)
    ours, theirs = comparable(folder, new), comparable(other, old)
    if (new.command == "tournament") != (old.command == "tournament"):
        raise BadInput("--against: a tournament's win rates can be compared only with another tournament's.")
    shared = [key for key in ours if key in theirs]
    if not shared:
        raise BadInput(f"--against: {folder} and {other} have no figure in common. They need a table size in common.")
    before, after = _figures(other, len(shared)), _figures(folder, len(shared))
    notes = [
        f"A figure has moved if it is shown to differ from {other} by more than the margin: "
        f"{margin * 100:g} percentage points for a share, and {margin * 100:g}% for the mean length.",
        _level(len(shared)),
        _assumption(new, old),
        *_left_out(folder, [key for key in ours if key not in theirs]),
        *_left_out(other, [key for key in theirs if key not in ours]),
    ]
    return Judgement(tuple(change(key, before[key], after[key], margin) for key in shared), tuple(notes))


def _figures(folder: Path, family: int) -> "Figures":
    from kotsim.store.parts import open_run
    from kotsim.tools.gate.figures import Figures

    return Figures(open_run(folder), family)


def _level(family: int) -> str:
    return (
        "The interval is at 95%." if family == 1 else f"The {family:,} intervals are widened to hold together at 95%."
    )


def _assumption(new: Manifest, old: Manifest) -> str:
    if new.study.seed != old.study.seed:
        return "The test takes the runs to be independent, as runs of different seeds are."
    return (
        "The test takes the runs to be independent, but they have one seed and so share their luck. That usually "
        "makes the intervals too wide, so a small move may go unseen. `kotsim compare` pairs the games."
    )


def _left_out(folder: Path, keys: list[Key]) -> list[str]:
    figures = listed(dict.fromkeys(key.figure for key in keys), "and")
    return [f"Not compared: {counted(len(keys), 'figure')} that only {folder} has ({figures})."] if keys else []
