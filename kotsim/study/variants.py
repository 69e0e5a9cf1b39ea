"""A comparison's variants, each resolved into what it plays."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kotsim.errors import BadInput
from kotsim.study.cards import EFFECT_NUMBERS
from kotsim.study.deck import Deck
from kotsim.study.edits import VARY, Edit, named_edits, varied_edits
from kotsim.study.effects import takes
from kotsim.study.layers import Layer, read_layer, resolve
from kotsim.study.messages import shown
from kotsim.study.model import VARIED_FIELDS, Card, Study, Variant
from kotsim.study.rules import rules_table

MAX_VARIANTS = 100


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
