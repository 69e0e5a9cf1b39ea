"""A study file and the options that override it, resolved into one `Study`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from kotsim import limits
from kotsim.errors import BadInput
from kotsim.study.bounds import FIGURES, overlaid, read_bounds
from kotsim.study.card_studies import BRANCHINGS, PRECISION, check_table_sizes, load_card_studies
from kotsim.study.deck import BASE_DECK, Deck, load_deck
from kotsim.study.files import locate, read_document, shipped
from kotsim.study.messages import Where, listed, shown, unknown
from kotsim.study.model import LADDER_GAMES, VARIED_FIELDS, Bound, Rules, Strategy, Study, Variant
from kotsim.study.names import meant
from kotsim.study.options import SET, table_of_sets
from kotsim.study.rules import edit_rules
from kotsim.study.solvable import check_perfect_seats
from kotsim.study.strategy import load_strategies
from kotsim.study.table_sizes import TableSizes
from kotsim.study.tables import Table, read_table
from kotsim.study.values import NAME, PATH, OneOf, Several, Share, Whole
from kotsim.study.variants import MAX_VARIANTS, VARY, Edit, named_edits, setting_of, varied_edits

DEFAULT_STUDY = "base"
MAX_STRATEGIES = 100
"""More than a table seats, since a tournament draws its tables from the list."""
MAX_RUNGS = 12


class Rungs(Several):
    def read(self, value: object) -> tuple[Any, ...]:
        return () if value is False or value == [] else super().read(value)


class StudyTable(Table):
    description: str = ""
    games: Annotated[int, Whole(1, limits.MAX_GAMES)] = 1_000_000
    branchings: Annotated[int, BRANCHINGS] = 40_000
    precision: Annotated[float | None, PRECISION] = None
    trunk_games: Annotated[int | None, Whole(1, limits.MAX_GAMES)] = None
    margin: Annotated[float, Share(0, 0.2)] = 0.02
    measure: Annotated[tuple[str, ...], Several(NAME, limits.MAX_CARDS)] = ()
    card_values: Any = False
    ladder: Annotated[tuple[str, ...], Rungs(PATH, MAX_RUNGS)] = ()
    ladder_games: Annotated[int, Whole(1, limits.MAX_GAMES)] = LADDER_GAMES
    players: Annotated[tuple[int, ...], TableSizes()] = (4,)
    strategies: Annotated[tuple[str, ...], Several(PATH, MAX_STRATEGIES)] = ("balanced",)
    seating: Annotated[Literal["rotate", "fixed"], OneOf.words("rotate", "fixed")] = "rotate"
    seed: Annotated[int, Whole(0, limits.MAX_SEED)] = 1
    deck: Annotated[str, PATH] = BASE_DECK
    rules: dict[str, Any] = Field(default_factory=dict)
    cards: dict[str, Any] = Field(default_factory=dict)
    expect: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class _Layer:
    """Study keys from one source, which is named in messages and gives paths their starting point."""

    table: StudyTable
    where: Where
    folder: Path


def load_study(
    source: str | None,
    *,
    games: str | int | None = None,
    players: str | None = None,
    strategies: str | None = None,
    seed: int | str | None = None,
    sets: Sequence[str] = (),
    others: Sequence[tuple[str, str, object]] = (),
    vary: Sequence[str] | None = None,
) -> Study:
    """The study that `source` names, a shipped one or a path. `sets` override it, and the other options those.

    `others` are a command's own options: the name of each, the key that it sets, and its value or None.
    `vary` are the `--vary` options of a comparison. Without it, the study's named variants are left out too.
    """
    path = locate("study", DEFAULT_STUDY if source is None else source, Path(), Where.option("STUDY"))
    document = read_document(path)
    options = {"games": games, "players": players, "strategies": strategies, "seed": seed}
    layers = [
        _layer(document.table, document.where, path.parent),
        _layer(table_of_sets(sets), SET, Path()),
        *(_layer({key: text}, Where.option(f"--{key}"), Path()) for key, text in options.items() if text is not None),
        *(_layer({key: value}, Where.option(name), Path()) for name, key, value in others if value is not None),
    ]
    study = _resolve(path.stem, layers)
    study = study.model_copy(update={"expect": _bounds(study, layers)})
    return study if vary is None else study.model_copy(update={"variants": _variants(study, layers, vary)})


def load_bounds(source: str, study: Study) -> tuple[Bound, ...]:
    """The bounds of a study file alone. Its names are those of a stored run's `study`, not of its own deck."""
    path = locate("study", source, Path(), Where.option("--study"))
    document = read_document(path)
    layer = _layer(document.table, document.where, path.parent)
    return tuple(
        _named(bound, study, where) for bound, where in read_bounds(layer.table.expect, layer.where / "expect")
    )


def _bounds(study: Study, layers: Sequence[_Layer]) -> tuple[Bound, ...]:
    written: dict[str, Any] = {}
    bounds: list[Bound] = []
    for index, layer in enumerate(layers):
        tables = overlaid(written, layer.table.expect)
        written |= tables
        bounds = [bound for bound in bounds if bound.figure not in tables]
        overridden = {key for later in layers[index + 1 :] for key in later.table.model_fields_set}
        for written_bound, where in read_bounds(tables, layer.where / "expect"):
            bound = _named(written_bound, study, where)
            _check_names(bound, study, overridden, where)
            bounds.append(bound)
    return tuple(bounds)


def _deck_of(study: Study) -> Deck:
    return Deck({card.id: card for card in study.cards}, study.deck_text)


def _strategy_names(study: Study) -> list[str]:
    """A tournament may add shipped strategies to the study's."""
    return list(dict.fromkeys([*(strategy.name for strategy in study.strategies), *shipped("strategy")]))


def _named(bound: Bound, study: Study, where: Where) -> Bound:
    """The bound with its subject spelled as the results spell it."""
    if not bound.subject:
        return bound
    if FIGURES[bound.figure].subject == "card":
        card = _deck_of(study).find(bound.subject, where / "card")
        return bound.model_copy(update={"subject": card.id}) if card else bound
    own = [strategy.name for strategy in study.strategies]
    name = meant(bound.subject, own)
    return bound.model_copy(update={"subject": name if name in own else meant(name, shipped("strategy"))})


def _check_names(bound: Bound, study: Study, overridden: set[str], where: Where) -> None:
    """Catch a slip before the games are played. An option may still take away what a bound names."""
    if bound.players and bound.players not in study.players and "players" not in overridden:
        raise (where / "players").refuse(
            f"the study has no table of {bound.players}, only {listed(study.players, 'and')}."
        )
    subject = FIGURES[bound.figure].subject if bound.subject else None
    if subject == "card" and "deck" not in overridden:
        _deck_of(study).card(bound.subject, where / "card")
    if subject == "strategy" and "strategies" not in overridden:
        names = _strategy_names(study)
        if bound.subject not in names:
            raise (where / "strategy").refuse(unknown("strategy", bound.subject, names))


def _variants(study: Study, layers: Sequence[_Layer], vary: Sequence[str]) -> tuple[Variant, ...]:
    edits = [
        (edit, layer.folder) for layer in layers for edit in named_edits(layer.table.variants, layer.where / "variants")
    ]
    edits += [(edit, Path()) for edit in varied_edits(vary, _deck_of(study))]
    if not edits:
        raise VARY.refuse(
            "there is nothing to compare. Give --vary KEY=V1,V2, such as --vary rules.rolls=2,4,"
            " or add a [variants.NAME] table to the study."
        )
    if len(edits) > MAX_VARIANTS:
        raise VARY.refuse(f"a comparison can have at most {MAX_VARIANTS} variants, and this has {len(edits):,}.")
    variants: dict[str, Variant] = {}
    for edit, folder in edits:
        if edit.name in variants:
            raise edit.where.refuse(f"there is already a variant called {shown(edit.name)}. Give this another name.")
        variants[edit.name] = _variant(study, layers, edit, folder)
    return tuple(variants.values())


def _variant(study: Study, layers: Sequence[_Layer], edit: Edit, folder: Path) -> Variant:
    """A variant is one more layer, over the file and all the options."""
    layer = _layer(edit.table, edit.where, folder)
    try:
        varied = _resolve(study.name, [*layers, layer])
    except BadInput as error:
        if str(error).startswith(str(edit.where)):
            raise
        # The fault shows in the study's own keys, as when it edits a card that the variant's deck lacks.
        raise BadInput(f"With the variant {shown(edit.name)}: {error}") from None
    ids = {name: _deck_of(varied).id_of(name, edit.where / "cards") for name in layer.table.cards}
    if ids and len(set(ids.values())) == len(ids):
        edit = replace(edit, table=edit.table | {"cards": {ids[name]: layer.table.cards[name] for name in ids}})
    return Variant(
        name=edit.name,
        description=layer.table.description,
        changes=edit.changes,
        edited=tuple(sorted(set(ids.values()))),
        key=edit.key,
        setting=setting_of(varied, edit.key),
        **{key: getattr(varied, key) for key in VARIED_FIELDS if getattr(varied, key) != getattr(study, key)},
    )


def _layer(table: dict[str, Any], where: Where, folder: Path) -> _Layer:
    for key in table:
        if key in Rules.model_fields:
            raise (where / key).refuse(f'this is a rule, and belongs under [rules]. Did you mean "rules.{key}"?')
    return _Layer(read_table(StudyTable, table, where), where, folder)


def _last_to_give(key: str, layers: Sequence[_Layer]) -> _Layer:
    return next((layer for layer in reversed(layers) if key in layer.table.model_fields_set), layers[0])


def _ladder(layer: _Layer, deck: Deck) -> tuple[Strategy, ...]:
    where = layer.where / "ladder"
    rungs = load_strategies(layer.table.ladder, layer.folder, where, deck)
    names = [rung.name for rung in rungs]
    if len(names) == 1:
        raise where.refuse('needs two or more strategies, weakest first, such as ["random", "balanced"].')
    if twice := [name for name in names if names.count(name) > 1]:
        raise where.refuse(f"{shown(twice[0])} is listed twice.")
    return rungs


def _resolve(name: str, layers: Sequence[_Layer]) -> Study:
    layer = _last_to_give("deck", layers)
    deck = load_deck(layer.table.deck, layer.folder, layer.where / "deck")
    rules = Rules()
    for layer in layers:
        rules = edit_rules(rules, layer.table.rules, layer.where / "rules")
        deck = deck.edited(layer.table.cards, layer.where / "cards")
    layer = _last_to_give("strategies", layers)
    strategies = load_strategies(layer.table.strategies, layer.folder, layer.where / "strategies", deck)
    plain_keys = (
        "description",
        "games",
        "ladder_games",
        "branchings",
        "precision",
        "trunk_games",
        "margin",
        "players",
        "seating",
        "seed",
    )
    plain = {key: getattr(_last_to_give(key, layers).table, key) for key in plain_keys}
    layer = _last_to_give("card_values", layers)
    where = layer.where / "card_values"
    plain["card_values"] = load_card_studies(layer.table.card_values, strategies, deck, layer.folder, where)
    # An option may still take away the table size that an entry names.
    if layers.index(_last_to_give("players", layers)) <= layers.index(layer):
        check_table_sizes(plain["card_values"], plain["players"], where)
    plain["ladder"] = _ladder(_last_to_give("ladder", layers), deck)
    layer = _last_to_give("measure", layers)
    plain["measure"] = tuple(sorted({deck.card(card, layer.where / "measure").id for card in layer.table.measure}))
    study = Study(name=name, strategies=strategies, rules=rules, cards=deck.cards, deck_text=deck.text, **plain)
    check_perfect_seats(study, _last_to_give("strategies", layers).where / "strategies")
    return study
