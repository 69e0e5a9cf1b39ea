"""Where runs go. A stored run is found again by these names, so they must not change."""

import re
from pathlib import Path

from kotsim.store.identity import run_identity, settings_digest
from kotsim.study.model import Study

_REPORTS = Path("reports")
_STUDY_LETTERS, _STRATEGY_LETTERS = 80, 40
"""Names are cut to these, since file systems limit the length of a path."""
_SUFFIX_DIGITS, _INNER_DIGITS = 6, 8


def default_folder(study: Study, as_written: Study | None, command: str = "run") -> Path:
    """Return where a run goes without --out. `as_written` is the study before options, if it is valid so."""
    words = [re.sub(r"[^\w.-]+", "-", study.name).strip(".-")[:_STUDY_LETTERS] or "study"]
    if command != "run":
        words.append(command)
    identity = run_identity(study, command)
    if as_written is None or run_identity(as_written, command) != identity:
        words.append(identity[:_SUFFIX_DIGITS])
    return _REPORTS / "-".join(words)


def card_study_folder(folder: Path, study: Study) -> Path:
    """Return where a run keeps a card study. Other settings get another subfolder, so none replaces another."""
    words = re.sub(r"[^A-Za-z0-9_]+", "-", study.strategies[0].name).strip("-")[:_STRATEGY_LETTERS]
    return folder / f"values-{words}-{settings_digest(study, 'cards')[:_INNER_DIGITS]}"


def ladder_folder(folder: Path, study: Study) -> Path:
    """Return where a run keeps the skill ladder that `study` plays."""
    return folder / f"ladder-{settings_digest(study, 'ladder')[:_INNER_DIGITS]}"
