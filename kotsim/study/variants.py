"""A comparison's variants, from `--vary KEY=V1,V2` and `[variants.NAME]`, each resolved into what it plays."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kotsim.errors import BadInput
from kotsim.study.cards import EFFECT_NUMBERS
from kotsim.study.deck import Deck
from kotsim.study.effects import takes
from kotsim.study.files import shipped
from kotsim.study.layers import Layer, read_layer, resolve
from kotsim.study.messages import Where, listed, shown, unknown
from kotsim.study.model import VARIED_FIELDS, Card, Rules, Study, Variant
from kotsim.study.names import resolve_name
from kotsim.study.options import split_key, table_of_sets
from kotsim.study.rules import rules_table
from kotsim.study.tables import read_value
from kotsim.study.values import NAME

VARY = Where("--vary", form="{origin} {keys}")

_VARIABLE = ("rules", "cards", "deck", "strategies", "seating")
_SHARED = {
    "players": "tables of different sizes share no deals, so they cannot be paired."
    " Give --players 2,4 to compare the variants at each size, or use `kotsim run --players 2-6`.",
    "games": "every variant plays the same deals, so all have one number of games. Set it with --games.",
    "seed": "every variant plays the same deals, so all have one seed. Set it with --seed.",
}
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|.""", re.DOTALL)
_ITEM = re.compile(r"""[^\s,"'\[\]][^,"'\[\]]*""")
_BARE_LIST = re.compile(r"""\[[^"'{}\[\]]*[^\W\d][^"'{}\[\]]*\]""")

MAX_VARIANTS = 100


@dataclass(frozen=True)
class Edit:
    """A variant as it was written."""

    name: str
    table: dict[str, Any]
    where: Where
    key: str = ""
    """The key of the option that it came from."""

    @property
    def changes(self) -> tuple[str, ...]:
        return tuple(f"{key} = {_as_text(value)}" for key, value in _leaves(self.table) if key != "description")


def named_edits(tables: dict[str, Any], where: Where) -> Iterator[Edit]:
    for name, table in tables.items():
        here = where / name
        if not isinstance(table, dict):
            raise here.refuse(f"a variant is a table of changes, such as rules.rolls = 4, not {shown(table)}.")
        for key in table:
            if key != "description":
                _check_variable(key, here / key)
        yield Edit(read_value(NAME, name, here), table, here)


def varied_edits(options: Sequence[str], deck: Deck) -> Iterator[Edit]:
    """Yield a variant for each value of each option. One that is given twice counts once."""
    seen = set()
    for option in options:
        written, _, text = option.partition("=")
        keys = split_key(written, VARY)
        # A variant's name is part of the run's identity, so it must not depend on how a name was spelled.
        if keys[0] == "cards" and len(keys) > 1:
            keys[1] = deck.id_of(keys[1], VARY / "cards")
        key, values = ".".join(keys), _split(text)
        if not all(keys) or not all(values):
            raise VARY.refuse(f"must be KEY=V1,V2, such as rules.rolls=2,4, not {shown(option)}.")
        _check_variable(keys[0], VARY / keys[0])
        for value in values:
            if re.fullmatch(r"0\d\d", value):
                raise (VARY / key).refuse("commas part the variants, so write a number without them, as in 1000.")
            if key == "strategies":
                value = _ITEM.sub(lambda item: _shipped_name(item[0]), value)
            if key == "rules.faces" and value[0] not in "[\"'":
                raise (VARY / key).refuse(
                    "commas part the variants, so a die goes in brackets: 'rules.faces=[1,2,3,heart,smash]'."
                )
            if (name := f"{key}={value}") not in seen:
                seen.add(name)
                yield Edit(name, table_of_sets([f"{key}={_quoted(value)}"], VARY), VARY, key)


def _shipped_name(name: str) -> str:
    return name if "." in name else resolve_name(name, shipped("strategy"))


def _check_variable(key: str, where: Where) -> None:
    if key in _SHARED:
        raise where.refuse(_SHARED[key])
    if key in Study.model_fields and key not in _VARIABLE:
        raise where.refuse(f"this changes no game. A variant can change {listed(_VARIABLE, 'and')}.")
    # A rule without its prefix is refused later, with the advice that `--set` gives.
    if key not in (*_VARIABLE, *Rules.model_fields):
        raise where.refuse(unknown("key", key, _VARIABLE))


def _split(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    values, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            values.append("")
        else:
            values[-1] += token
    return [value.strip() for value in values]


def _quoted(value: str) -> str:
    """Let a list hold bare words, as in [balanced,careful]."""
    if _BARE_LIST.fullmatch(value):
        return _as_text([item.strip() for item in value[1:-1].split(",")])
    return value


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_variants(study: Study, layers: Sequence[Layer], vary: Sequence[str]) -> tuple[Variant, ...]:
    edits = [
        (edit, layer.folder) for layer in layers for edit in named_edits(layer.table.variants, layer.where / "variants")
    ]
    edits += [(edit, Path()) for edit in varied_edits(vary, Deck.of(study.cards))]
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


def _variant(study: Study, layers: Sequence[Layer], edit: Edit, folder: Path) -> Variant:
    """A variant is one more layer, over the file and all the options."""
    layer = read_layer(edit.table, edit.where, folder)
    try:
        varied = resolve(study.name, [*layers, layer])
    except BadInput as error:
        if str(error).startswith(str(edit.where)):
            raise
        # The fault shows in the study's own keys, as when it edits a card that the variant's deck lacks.
        raise BadInput(f"With the variant {shown(edit.name)}: {error}") from None
    ids = {name: Deck.of(varied.cards).id_of(name, edit.where / "cards") for name in layer.table.cards}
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


def setting_of(study: Study, key: str) -> int | None:
    """Return the study's value for a key, if that is one number."""
    cards = {card.id: card for card in study.cards}
    value: object = None
    match key.split("."):
        case ["rules", rule]:
            value = rules_table(study.rules)[rule]
        case ["cards", card, *path] if card in cards:
            value = _card_setting(cards[card], path)
    return value if type(value) is int else None


def _card_setting(card: Card, path: list[str]) -> object:
    match path:
        case ["cost" | "copies" as number]:
            return getattr(card, number)
        case [number] if number in EFFECT_NUMBERS:
            return next((getattr(effect, number) for effect in card.effects if takes(effect, number)), None)
        case ["effects", position, number]:
            return getattr(card.effects[int(position)], number, None)
    return None
