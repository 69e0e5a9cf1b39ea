"""Shell commands that a report suggests. They depend on the manifest alone, and so not on where the run is kept.

A command names a shipped study if that is the game that was played, and otherwise the stored run itself.
"""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from kotsim.store.layout import MANIFEST
from kotsim.store.manifest import Manifest
from kotsim.study.files import shipped
from kotsim.study.layers import is_given
from kotsim.study.load import DEFAULT_STUDY, read_layers, study_of
from kotsim.study.model import Study
from kotsim.study.players import Strategy
from kotsim.study.strategy import load_strategy
from kotsim.study.syntax import written
from kotsim.wording import shell_word

HERE = "."
"""How a report names its own folder, in commands and in `out`."""
_MANIFEST_HERE = f"{HERE}/{MANIFEST}"
MORE_GAMES = 20_000
"""The fewest games that are suggested when a run can tell nothing yet."""
_ONLY_IN_FILES = ("rules", "cards", "card_values", "ladder", "second_opinion")
"""Options for these would be long."""


class Command(Protocol):
    """What this needs of an experiment."""

    name: str
    has_own_defaults: bool

    def keys_read(self, study: Study) -> tuple[str, ...]: ...


def study_command(manifest: Manifest, command: Command, *extra: str, but: Collection[str] = ()) -> str:
    """Return a command that simulates the run's study. `extra` are further words, whose options override its own.

    `but` are keys and options that are left to the command's defaults.
    """
    study = manifest.study
    keys = [key for key in command.keys_read(study) if key not in but]
    keys = [key for key in keys if not ("--branchings" in extra and key in ("branchings", "precision"))]
    source = _source(study, keys, command.name == manifest.command)
    start = study_of(layers := read_layers(study if source == HERE else source, {}))
    if source == HERE and manifest.command == "rebalance":  # Its folder would stand for the new edition.
        source = _MANIFEST_HERE
    if command.has_own_defaults:
        named = start.strategies if is_given("strategies", layers) else ()
        start = start.model_copy(
            update={"strategies": named, "branchings": 0 if not study.precision else study.branchings}
        )
    options = [(name, value) for name, value in _options(study, start, keys) if name not in (*extra, *but)]
    words = "kotsim", command.name, source, *(word for option in options for word in option), *extra
    return " ".join(map(shell_word, words))


def _source(study: Study, keys: Collection[str], is_same_command: bool) -> str:
    name = study.name if study.name in shipped("study") else DEFAULT_STUDY
    start = study_of(layers := read_layers(name, {}))
    named = [each.name for each in study.variants if not (each.key or study.is_rebalanced)]
    differs = any(
        getattr(study, key) != getattr(start, key) for key in _ONLY_IN_FILES if key in ("rules", "cards", *keys)
    )
    differs |= is_same_command and bool(named) and named != [*layers[0].table.variants]
    return HERE if differs or not all(map(_is_shipped, study.strategies)) else name


def _is_shipped(strategy: Strategy) -> bool:
    return (
        strategy.name in shipped("strategy") and load_strategy(shipped("strategy")[strategy.name]).text == strategy.text
    )


def _options(study: Study, start: Study, keys: Collection[str]) -> Iterator[tuple[str, str]]:
    if "games" in keys and study.games != start.games:
        yield "--games", str(study.games)
    if study.players != start.players:
        yield "--players", ",".join(map(str, study.players))
    if study.strategies != start.strategies:
        yield "--strategies", ",".join(strategy.name for strategy in study.strategies)
    if study.seed != start.seed:
        yield "--seed", str(study.seed)
    for key in keys:
        if key != "games" and (value := getattr(study, key)) not in (getattr(start, key), None):
            yield "--set", f"{key}=" + written(value).replace('"', "'")  # The whole word may need double quotes.


def reproduce_command(manifest: Manifest, command: Command, *more: str) -> str:
    """Return the command that plays the same games again."""
    varied = [word for variant in manifest.study.variants if variant.key for word in ("--vary", variant.name)]
    return study_command(manifest, command, *varied, *more)


def replay_command(manifest: Manifest, game: int) -> str:
    return f"kotsim replay {HERE} {game}"


def needs_folder(command: str) -> bool:
    """Say whether a command must be given in the run's folder."""
    return command.split()[2:3] in ([HERE], [_MANIFEST_HERE])


def located(command: str, folder: Path) -> str:
    """Return a report's command as it is given from outside the run's folder."""
    if not needs_folder(command):
        return command
    source = command.split()[2]
    path = (folder / source).as_posix()
    is_unclear = path.startswith(("-", "~")) or path in shipped("study")
    return command.replace(f" {source}", f" {shell_word('./' * is_unclear + path)}", 1)
