"""Shell commands that a report suggests. They depend on the manifest alone, and so not on where the run is kept."""

import json
from collections.abc import Collection, Iterator
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any, Protocol

from kotsim.store.manifest import Manifest
from kotsim.study.deck import NO_DECK, Deck, load_deck
from kotsim.study.effects import effect_table
from kotsim.study.evolutions import power_up_table
from kotsim.study.files import parse_document, shipped
from kotsim.study.load import DEFAULT_STUDY, load_study
from kotsim.study.messages import Where
from kotsim.study.model import Card, CardStudy, Strategy, Study, Variant
from kotsim.study.rules import rules_table
from kotsim.study.strategy import load_strategy
from kotsim.study.syntax import written
from kotsim.wording import shell_word

HERE = "."
"""How a report names its own folder, in commands and in `out`."""
MORE_GAMES = 20_000
"""The fewest games that are suggested when a run can tell nothing yet."""
_REPLAY = "kotsim replay "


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
    file = _study_file(study)
    source = file or (study.name if study.name in shipped("study") else DEFAULT_STUDY)
    start = _as_far_as_known(study) if file else load_study(source)
    if command.has_own_defaults:
        named = start.strategies if file else ()
        start = start.model_copy(update={"strategies": named, "branchings": 0})
    keys = tuple(key for key in command.keys_read(study) if key not in but)
    options = [(name, value) for name, value in _options(study, start, keys) if name not in (*extra, *but)]
    settings = _settings(study, start, keys)
    overridden = ("branchings", "precision") if "--branchings" in extra else ()
    options += [("--set", _setting(key, value)) for key, value in settings if key not in overridden]
    words = "kotsim", command.name, source, *(word for option in options for word in option), *extra
    return " ".join(map(shell_word, words))


def _setting(key: str, value: object) -> str:
    """Text has single quotes, since the whole word may need double ones."""
    return f"{key}=" + written(value, quote="'")


def reproduce_command(manifest: Manifest, command: Command, *more: str) -> str:
    """Return the command that plays the same games again."""
    variants = () if manifest.study.proposals else manifest.study.variants
    named = {variant.name: _variant_table(variant) for variant in variants if not variant.key}
    extra = ["--set", _setting("variants", named)] if named and not _study_file(manifest.study) else []
    extra += [word for variant in variants if variant.key for word in ("--vary", variant.name)]
    return study_command(manifest, command, *extra, *more)


def replay_command(manifest: Manifest, game: int) -> str:
    """Return the command that tells one game, when it is given in the run's folder."""
    return f"{_REPLAY}{HERE} {game}"


def needs_folder(command: str) -> bool:
    return command.startswith(f"{_REPLAY}{HERE} ")


def located(command: str, folder: Path) -> str:
    """Return a report's command as it is given from outside the run's folder."""
    if not needs_folder(command):
        return command
    path = f"./{folder.as_posix()}" if str(folder).startswith("-") else folder.as_posix()
    return command.replace(f" {HERE} ", f" {shell_word(path)} ", 1)


def own_files(study: Study) -> list[str]:
    """Return the user's files that the study's commands name."""
    return [file] if (file := _study_file(study)) else _strategy_files(study)


def card_changes(card: Card, before: Card | None) -> dict[str, Any]:
    """Return the `[cards.ID]` table that makes a card of what it was before."""
    table, old = _card_table(card), _card_table(before) if before else {}
    return {key: value for key, value in table.items() if value != old.get(key)}


def _strategy_files(study: Study) -> list[str]:
    sources = dict.fromkeys(map(_strategy_source, study.strategies))
    return [source for source in sources if source not in shipped("strategy")]


def _study_file(study: Study) -> str:
    """Name the user's study file if it is needed to find their deck or strategies. Options can say all the rest."""
    has_own_deck = study.deck_text not in _shipped_decks()
    if study.name in shipped("study") or not (has_own_deck or _strategy_files(study)):
        return ""
    return f"./{study.name}.toml" if study.name.startswith(("-", "~")) else f"{study.name}.toml"


@cache
def _shipped_decks() -> dict[str, tuple[object, Deck]]:
    """Return each way to shuffle shipped decks together, with the value of `deck` that says so, by its text."""
    names = list(shipped("deck"))
    lists = [(NO_DECK,), *(each for size in range(len(names)) for each in permutations(names, size + 1))]
    decks = {each: load_deck(each, Path(), Where("deck")) for each in lists}
    return {deck.text: (each if each[1:] else each[0], deck) for each, deck in decks.items()}


def _as_far_as_known(study: Study) -> Study:
    """Stand in for a study file, which a run does not store. What options often change is unknown, and so is stated."""
    where = Where("the stored deck")
    deck = Deck({}, "").edited(parse_document(study.deck_text, where).table.get("cards", {}), where)
    strategies = study.strategies if _strategy_files(study) else ()
    unknown = {"games": 0, "players": (), "seed": -1, "branchings": 0, "deck_text": study.deck_text}
    return load_study(DEFAULT_STUDY).model_copy(update=unknown | {"cards": deck.cards, "strategies": strategies})


def _card_table(card: Card) -> dict[str, Any]:
    effects = [effect_table(effect) for effect in card.effects]
    return card.model_dump(include={"name", "cost", "copies", "kind"}) | {"effects": effects}


def _options(study: Study, start: Study, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if "games" in keys and study.games != start.games:
        yield "--games", str(study.games)
    if study.players != start.players:
        yield "--players", ",".join(map(str, study.players))
    if study.strategies != start.strategies:
        yield "--strategies", ",".join(map(_strategy_source, study.strategies))
    if study.seed != start.seed:
        yield "--seed", str(study.seed)


def _strategy_source(strategy: Strategy) -> str:
    for name, path in shipped("strategy").items():
        if name == strategy.name and load_strategy(path).text == strategy.text:
            return name
    return strategy.plugin_file if strategy.plugin == strategy.text else f"{strategy.name}.toml"


def _settings(study: Study, start: Study, keys: tuple[str, ...]) -> Iterator[tuple[str, object]]:
    spelled = {"card_values": _card_values(study), "ladder": [_strategy_source(rung) for rung in study.ladder]}
    if "second_opinion" in keys and study.second_opinion != start.second_opinion:
        yield "second_opinion", _strategy_source(study.second_opinion) if study.second_opinion else False
    for key in keys:
        if key not in ("games", "second_opinion") and (value := getattr(study, key)) not in (getattr(start, key), None):
            yield key, spelled.get(key, value)
    rules = rules_table(start.rules)
    yield from ((f"rules.{key}", value) for key, value in rules_table(study.rules).items() if value != rules[key])
    if study.rules.evolutions != start.rules.evolutions:
        table = power_up_table(study.rules.evolutions)
        yield "roster", table["roster"]
        yield from ((f"evolutions.{key}", value) for key, value in table.get("evolutions", {}).items())
    deck = {card.id: card for card in start.cards}
    if study.deck_text != start.deck_text and study.deck_text in _shipped_decks():
        value, named = _shipped_decks()[study.deck_text]
        deck = named.by_id
        yield "deck", value
    elif not deck.keys() <= {card.id for card in study.cards}:
        deck = {}
        yield "deck", "none"
    for card in study.cards:
        if card.id not in deck:
            yield f"cards.{card.id}", card_changes(card, None)
            continue
        yield from ((f"cards.{card.id}.{key}", value) for key, value in card_changes(card, deck[card.id]).items())


def _card_values(study: Study) -> object:
    if not study.card_values or study.card_values == (CardStudy(strategies=study.strategies),):
        return bool(study.card_values)
    return [
        ({"strategy": _strategy_source(each.strategies[0])} if len(each.strategies) == 1 else {})
        | each.model_dump(mode="json", exclude={"strategies"}, exclude_none=True)
        for each in study.card_values
    ]


def _variant_table(variant: Variant) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for change in variant.changes:
        path, _, value = change.partition(" = ")
        *parents, key = path.split(".")
        inner = table
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = json.loads(value)
    return table
