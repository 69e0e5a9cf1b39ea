"""Which figures a stored run holds, and which of them each bound asks about. The manifest alone decides."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kotsim.errors import BadInput
from kotsim.experiments.cards.scope import measured_cards
from kotsim.store.manifest import Manifest
from kotsim.study.bounds import EXAMPLE, FIGURES
from kotsim.study.messages import Where, did_you_mean, listed, shown
from kotsim.study.model import Bound

SEAT_WIN_RATE = "seat_win_rate"
"""Compared between runs, but bounded only through `seat_advantage`."""
_OF_THE_GAME = [name for name, figure in FIGURES.items() if figure.subject is None]
_OF_CARDS = [name for name, figure in FIGURES.items() if figure.subject == "card"]
_COMPARED = [name for name, figure in FIGURES.items() if figure.compared]


class Key(NamedTuple):
    """One figure at one table size."""

    figure: str
    players: int
    subject: str = ""

    @property
    def is_share(self) -> bool:
        return self.figure == SEAT_WIN_RATE or FIGURES[self.figure].is_share


def subjects_of(folder: Path, manifest: Manifest) -> dict[str, list[str]]:
    """Return the figures that a run holds, each with its strategies or cards."""
    study = manifest.study
    if manifest.command not in ("run", "cards", "tournament"):
        raise BadInput(f"{folder} was written by `{manifest.command}`. Check a folder of run, cards or tournament.")
    held = {"win_rate": list(dict.fromkeys(strategy.name for strategy in study.strategies))}
    if manifest.command != "tournament":
        held |= {figure: [""] for figure in _OF_THE_GAME}
    has_values = manifest.command == "cards" or (manifest.command == "run" and study.card_studies())
    if has_values and (cards := [card.id for card in measured_cards(study)]):
        held |= dict.fromkeys(_OF_CARDS, cards)
    return held


def _table_sizes(manifest: Manifest, figure: str) -> list[int]:
    """A run may measure its cards at only some of its table sizes."""
    study = manifest.study
    studies = study.card_studies().values() if manifest.command == "run" and figure in _OF_CARDS else [study]
    return sorted({players for each in studies for players in each.players})


def asked_by(bounds: Sequence[Bound], folder: Path, manifest: Manifest, origin: str) -> list[tuple[Key, Bound]]:
    """Spell out each bound by table size and subject, or refuse one that the run cannot answer."""
    held = subjects_of(folder, manifest)
    if not bounds:
        raise BadInput(
            f"{origin} has no bounds, so there is nothing to check. Add an [expect] table to the study, "
            f"with a line such as {EXAMPLE}, and give that file with --study."
        )
    asked = []
    for bound in bounds:
        where = Where(origin) / "expect" / bound.figure
        if bound.figure not in held:
            raise where.refuse(_why_not(bound.figure, folder, manifest))
        sizes = _table_sizes(manifest, bound.figure)
        if bound.players and bound.players not in sizes:
            lacked = "card values" if bound.players in manifest.study.players else "games"
            raise where.refuse(f"{folder} has no {lacked} of {bound.players} players, only of {listed(sizes, 'and')}.")
        subjects = held[bound.figure]
        if bound.subject and bound.subject not in subjects:
            raise where.refuse(
                f"{folder} has no figure for the {FIGURES[bound.figure].subject} {shown(bound.subject)}."
                f"{did_you_mean(bound.subject, subjects)} It has {listed(subjects, 'and')}."
            )
        asked += [
            (Key(bound.figure, players, subject), bound)
            for players in ([bound.players] if bound.players else sizes)
            for subject in ([bound.subject] if bound.subject else subjects)
        ]
    return asked


def _why_not(figure: str, folder: Path, manifest: Manifest) -> str:
    if figure not in FIGURES:
        return "this release does not know that figure. Upgrade kotsim."
    if manifest.command == "tournament":
        return f"{folder} is a tournament, which measures only win_rate. Check a folder that `kotsim run` wrote."
    return f"{folder} has no card values. Set card_values = true in the study and run it again, or use `kotsim cards`."


def comparable(folder: Path, manifest: Manifest) -> list[Key]:
    """Return the figures by which a run is compared with another."""
    held = subjects_of(folder, manifest)
    keys = []
    for players in manifest.study.players:
        if "seat_advantage" in held:
            keys += [Key(SEAT_WIN_RATE, players, str(seat)) for seat in range(players)]
        for figure in _COMPARED:
            if players in _table_sizes(manifest, figure):
                keys += [Key(figure, players, subject) for subject in held.get(figure, ())]
    return keys
