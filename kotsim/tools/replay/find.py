"""Finding a stored game's arm and index from the manifest alone, so that a refusal loads neither polars nor numba."""

from pathlib import Path
from typing import NamedTuple

from kotsim.errors import BadInput
from kotsim.experiments.registry import experiment_of
from kotsim.runner.plan import Arm
from kotsim.store.layout import game_number
from kotsim.store.manifest import Manifest, Series, read_manifest
from kotsim.study.messages import listed
from kotsim.study.model import bots_version
from kotsim.versions import RULES_VERSION, __version__

_MOST_RANGES = 6


class StoredGame(NamedTuple):
    folder: Path
    arm: Arm
    index_in_arm: int

    @property
    def number(self) -> int:
        return game_number(self.arm.players, self.arm.number, self.index_in_arm)


def find_game(folder: Path, game: int) -> StoredGame:
    """Return the game with this `game` column, or else the only one with this index. Raise BadInput otherwise."""
    manifest = read_manifest(folder)
    experiment = experiment_of(folder, manifest)
    series, index = _locate(folder, manifest, game)
    for arm in experiment.arms(manifest.study):
        if (arm.number, arm.players) == (series.arm, series.players):
            _refuse_other_versions(folder, manifest, arm)
            return StoredGame(folder, arm, index)
    raise BadInput(f"The manifest in {folder} is damaged: its study does not give the games that it lists.")


def _refuse_other_versions(folder: Path, manifest: Manifest, arm: Arm) -> None:
    """Only those who play this arm count, unless the run is of a later release, in which any may have changed."""
    stored = manifest.versions
    is_same = bots_version(arm.strategies, arm.cards) <= stored.bots <= manifest.study.bots_version
    bots = stored.bots if is_same else manifest.study.bots_version
    for what, then, now in (("rules", stored.rules, RULES_VERSION), ("bots", stored.bots, bots)):
        if then != now:
            raise BadInput(
                f"{folder} was played with version {then} of the {what}, and kotsim {__version__} has version {now}, "
                f"so its games would come out differently. Replay it with kotsim {stored.kotsim}, "
                "or run the study again."
            )


def _locate(folder: Path, manifest: Manifest, game: int) -> tuple[Series, int]:
    for series in manifest.series:
        if 0 <= game - _first(series) < series.games:
            return series, game - _first(series)
    holding = [series for series in manifest.series if 0 <= game < series.games]
    if len(holding) == 1:
        return holding[0], game
    if holding:
        numbers = [f"{_first(series) + game} ({_label(manifest, series)})" for series in holding]
        raise BadInput(f"GAME: {folder} has several games of index {game}. Give a full number: {_some(numbers, 'or')}.")
    ranges = [
        f"{_first(each)} to {_first(each) + each.games - 1} ({_label(manifest, each)})" for each in manifest.series
    ]
    short = f", or 0 to {manifest.games - 1} for short" if len(ranges) == 1 else ""
    raise BadInput(f"GAME: {folder} has no game {game}. Its games are {_some(ranges, 'and')}{short}.")


def _label(manifest: Manifest, series: Series) -> str:
    arm = f"arm {series.arm}, " if any(each.arm for each in manifest.series) else ""
    return f"{arm}{series.players} players"


def _first(series: Series) -> int:
    return game_number(series.players, series.arm, 0)


def _some(items: list[str], conjunction: str) -> str:
    more = [f"{len(items) - _MOST_RANGES:,} more like them"] if len(items) > _MOST_RANGES else []
    return listed([*items[:_MOST_RANGES], *more], conjunction)
