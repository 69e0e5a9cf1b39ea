"""A study's keys, in layers: the file, then the options. Later layers override earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from kotsim import limits
from kotsim.messages import Where, listed, shown
from kotsim.study.checks import check_perfect_seats
from kotsim.study.deck import BASE_DECK, DECKS, Deck, load_deck
from kotsim.study.evolutions import NO_MONSTERS, ROSTER, Evolutions, edit_evolutions, of_roster, printed_evolutions
from kotsim.study.game import Evolution, Rules
from kotsim.study.model import DEAD_BELOW, DEFAULT_MARGIN, DOMINANT_ABOVE, LADDER_GAMES, MAX_MARGIN, CardStudy, Study
from kotsim.study.players import Strategy, played_by
from kotsim.study.rules import RulesTable, edit_rules, with_card_ids
from kotsim.study.strategy import load_strategies
from kotsim.study.values import NAME, PATH, OneOf, Several, Share, Table, TableSizes, Whole, read_table
from kotsim.wording import counted

MAX_STRATEGIES = 100
"""More than a table seats, since a tournament draws its tables from the list."""
MAX_RUNGS = 12
MEASURER = "expert"
"""It plays a card study for which no strategies are named."""
_PLAIN_KEYS = (
    "description",
    "games",
    "ladder_games",
    "branchings",
    "precision",
    "trunk_games",
    "margin",
    "dead_below",
    "dominant_above",
    "max_changes",
    "by_cards",
    "seats_only",
    "players",
    "seating",
    "seed",
)
"""These go into the study as they are read."""

_OF_INNER_RUNS = ("card_values", "ladder", "second_opinion")

GAMES = Whole(1, limits.MAX_GAMES)
SEED = Whole(0, limits.MAX_SEED)
MARGIN = Share(0, MAX_MARGIN)
STRATEGIES = Several(PATH, MAX_STRATEGIES)
CARD_NAMES = Several(NAME, limits.MAX_CARDS)
PRECISION = Share(0.0002, 0.1)
CHANGES = Whole(0, limits.MAX_CARDS)
_PART_OF_SHARE = Share(0, 1, "a part of a fair share from {low} to {high}, such as 0.12 or 12%")


class Rungs(Several):
    """A ladder's strategies, or `false` for no ladder."""

    def read(self, value: object) -> tuple[Any, ...]:
        return () if value is False or value == [] else super().read(value)


class StudyTable(Table):
    description: str = ""
    games: Annotated[int, GAMES] = 1_000_000
    branchings: Annotated[int, GAMES] = 40_000
    precision: Annotated[float | None, PRECISION] = None
    trunk_games: Annotated[int | None, GAMES] = None
    margin: Annotated[float, MARGIN] = DEFAULT_MARGIN
    dead_below: Annotated[float, _PART_OF_SHARE] = DEAD_BELOW
    dominant_above: Annotated[float, _PART_OF_SHARE] = DOMINANT_ABOVE
    measure: Annotated[tuple[str, ...], CARD_NAMES] = ()
    hold: Annotated[tuple[str, ...], CARD_NAMES] = ()
    max_changes: Annotated[int | None, CHANGES] = None
    by_cards: bool = False
    seats_only: bool = False
    card_values: Any = False
    ladder: Annotated[tuple[str, ...], Rungs(PATH, MAX_RUNGS)] = ()
    ladder_games: Annotated[int, GAMES] = LADDER_GAMES
    players: Annotated[tuple[int, ...], TableSizes()] = (4,)
    strategies: Annotated[tuple[str, ...], STRATEGIES] = ("balanced",)
    seating: Annotated[Literal["rotate", "fixed"], OneOf.words("rotate", "fixed")] = "rotate"
    seed: Annotated[int, SEED] = 1
    deck: Annotated[tuple[str, ...], DECKS] = (BASE_DECK,)
    rules: dict[str, Any] = Field(default_factory=dict)
    cards: dict[str, Any] = Field(default_factory=dict)
    roster: Annotated[str | tuple[str, ...], ROSTER] = NO_MONSTERS
    evolutions: dict[str, Any] = Field(default_factory=dict)
    second_opinion: Annotated[tuple[str, ...], Rungs(PATH, 1)] = ()
    expect: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Layer:
    """Study keys from one source, which is named in messages and gives paths their starting point."""

    table: StudyTable
    where: Where
    folder: Path
    name: str = ""
    """The study's, in the layer of its file."""
    stored: Study | None = None
    """In the layer of a stored run: it stands in for the files that the run was made from."""
    text: str = ""
    """In the layer of a file: that file as it was written."""


def read_layer(table: dict[str, Any], where: Where, folder: Path, name: str = "") -> Layer:
    for key in table:
        if key in RulesTable.model_fields:
            raise (where / key).refuse(f'this is a rule, and belongs under [rules]. Did you mean "rules.{key}"?')
    return Layer(read_table(StudyTable, table, where), where, folder, name)


def _last_to_give(key: str, layers: Sequence[Layer]) -> Layer:
    return next((layer for layer in reversed(layers) if key in layer.table.model_fields_set), layers[0])


def is_given(key: str, layers: Sequence[Layer]) -> bool:
    return any(key in layer.table.model_fields_set for layer in layers)


def with_default(layers: Sequence[Layer], **keys: Any) -> list[Layer]:
    """Return the layers with other values for some keys, which count only where none of them gives the key."""
    lacking = {key: value for key, value in keys.items() if not is_given(key, layers)}
    return [*layers, read_layer(lacking, layers[0].where, Path())]


def _is_given_later(key: str, other: str, layers: Sequence[Layer]) -> bool:
    return layers.index(_last_to_give(key, layers)) > layers.index(_last_to_give(other, layers))


def _ladder(layer: Layer, deck: Deck) -> tuple[Strategy, ...]:
    where = layer.where / "ladder"
    rungs = load_strategies(layer.table.ladder, layer.folder, where, deck)
    names = [rung.name for rung in rungs]
    if len(names) == 1:
        raise where.refuse('needs two or more strategies, weakest first, such as ["random", "balanced"].')
    if twice := [name for name in names if names.count(name) > 1]:
        raise where.refuse(f"{shown(twice[0])} is listed twice.")
    return rungs


def known_evolutions(layers: Sequence[Layer]) -> Evolutions:
    """Return the printed ones after every layer's edits, whether or not the roster has their monsters."""
    evolutions = printed_evolutions()
    for layer in layers:
        evolutions = edit_evolutions(evolutions, layer.table.evolutions, layer.where / "evolutions")
    return evolutions


def _evolutions(layers: Sequence[Layer]) -> tuple[Evolution, ...]:
    if not is_given("roster", layers):
        if is_given("evolutions", layers):
            where = _last_to_give("evolutions", layers).where / "evolutions"
            raise where.refuse('these count only with Power Up! on. Add roster = "all", or a list of monsters.')
        return ()
    layer, seats = _last_to_give("roster", layers), max(_last_to_give("players", layers).table.players)
    evolutions = of_roster(layer.table.roster, known_evolutions(layers), layer.where / "roster")
    if 0 < (monsters := len({each.monster for each in evolutions})) < seats:
        raise (layer.where / "roster").refuse(
            f"it has {counted(monsters, 'monster')}, too few for a table of {seats}, where no two seats have the same. "
            "Add monsters, or lower players."
        )
    return evolutions


def resolve(layers: Sequence[Layer]) -> Study:
    """The study without its bounds and variants. Rules and cards take every layer's edits, and other keys the last."""
    layer = _last_to_give("deck", layers)
    if stored := layer.stored:
        deck = Deck({card.id: card for card in stored.cards}, stored.deck_text)
    else:
        deck = load_deck(layer.table.deck, layer.folder, layer.where / "deck")
    rules = Rules()
    for layer in layers:
        rules = edit_rules(rules, layer.table.rules, layer.where / "rules")
        deck = deck.edited(layer.table.cards, layer.where / "cards")
    rules = rules.model_copy(update={"evolutions": _evolutions(layers)})
    naming = [each for each in layers if each.table.rules.keys() & {"everybody", "start_cards", "draft"}]
    blamed = _last_to_give("roster", layers).where / "roster" if rules.evolutions else layers[0].where / "cards"
    rules = with_card_ids(rules, deck, naming[-1].where / "rules" if naming else blamed)
    layer = _last_to_give("strategies", layers)
    if stored := layer.stored:
        strategies = stored.strategies
    else:
        strategies = load_strategies(layer.table.strategies, layer.folder, layer.where / "strategies", deck)
    plain = {key: getattr(_last_to_give(key, layers).table, key) for key in _PLAIN_KEYS}
    if _is_given_later("branchings", "precision", layers):  # Both size a card study, so the later one counts.
        plain["precision"] = None
    layer = _last_to_give("card_values", layers)
    where = layer.where / "card_values"
    named = strategies if is_given("strategies", layers) else None
    plain["card_values"] = load_card_studies(layer.table.card_values, strategies, named, deck, layer.folder, where)
    # An option may still take away the table size that an entry names.
    if not _is_given_later("players", "card_values", layers):
        check_table_sizes(plain["card_values"], plain["players"], where)
    plain["ladder"] = _ladder(_last_to_give("ladder", layers), deck)
    layer = _last_to_give("second_opinion", layers)
    second = load_strategies(layer.table.second_opinion, layer.folder, layer.where / "second_opinion", deck)
    plain["second_opinion"] = second[0] if second else None
    if stored := layers[0].stored:
        plain |= {key: getattr(stored, key) for key in _OF_INNER_RUNS if not is_given(key, layers)}
    for key, named_in in (("measure", Deck.of([*deck.cards, *rules.evolutions])), ("hold", deck)):
        layer = _last_to_give(key, layers)
        plain[key] = tuple(sorted({*named_in.ids_of(getattr(layer.table, key), layer.where / key)}))
    if plain["dead_below"] >= plain["dominant_above"]:
        key = "dead_below" if _is_given_later("dead_below", "dominant_above", layers) else "dominant_above"
        raise (_last_to_give(key, layers).where / key).refuse(
            f"dead_below ({plain['dead_below']:g}) must be less than dominant_above ({plain['dominant_above']:g})."
        )
    study = Study(
        name=layers[0].name, strategies=strategies, rules=rules, cards=deck.cards, deck_text=deck.text, **plain
    )
    check_perfect_seats(study, _last_to_give("strategies", layers).where / "strategies")
    return study


class _Entry(Table):
    strategy: Annotated[str | None, PATH] = None
    branchings: Annotated[int | None, GAMES] = None
    precision: Annotated[float | None, PRECISION] = None
    players: Annotated[tuple[int, ...] | None, TableSizes()] = None


def load_card_studies(
    value: object, own: tuple[Strategy, ...], named: tuple[Strategy, ...] | None, deck: Deck, folder: Path, where: Where
) -> tuple[CardStudy, ...]:
    """`true` stands for the study's `own` strategies. An entry without one takes those that are `named`, or expert."""
    if isinstance(value, bool):
        return (CardStudy(strategies=own),) if value else ()
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str | dict) for item in items):
        raise where.refuse(
            'must be true, false or a list of strategies, such as ["balanced", { strategy = "racer", '
            f"branchings = 5000 }}], not {shown(value)}."
        )
    entries = [
        read_table(_Entry, {"strategy": item} if isinstance(item, str) else item, where / index)
        for index, item in enumerate(items)
    ]
    strategies = load_strategies([entry.strategy or MEASURER for entry in entries], folder, where, deck)
    studies: dict[str, CardStudy] = {}
    listed_names = set()
    for index, (entry, strategy) in enumerate(zip(entries, strategies, strict=True)):
        if entry.branchings and entry.precision:
            raise (where / index).refuse("branchings and precision both size the card study. Give one of them.")
        if (entry.strategy and strategy.name) in listed_names:
            raise where.refuse(f"{shown(strategy.name)} is listed twice.")
        listed_names.add(entry.strategy and strategy.name)
        seated = named if named and not entry.strategy else (strategy,)
        study = CardStudy(
            strategies=seated, branchings=entry.branchings, precision=entry.precision, players=entry.players
        )
        studies.setdefault(played_by(seated), study)
    return tuple(studies.values())


def check_table_sizes(studies: tuple[CardStudy, ...], players: tuple[int, ...], where: Where) -> None:
    for index, study in enumerate(studies):
        if lacking := [size for size in study.players or () if size not in players]:
            raise (where / index / "players").refuse(
                f"the study has no table of {listed(lacking)}, only {listed(players, 'and')}."
            )


def leads_by_default(layers: Sequence[Layer]) -> bool:
    """Say whether the first card study is played by MEASURER only because no strategy is named."""
    entries = _last_to_give("card_values", layers).table.card_values
    first = entries[0] if isinstance(entries, list) and entries else None
    return isinstance(first, dict) and "strategy" not in first and not is_given("strategies", layers)
