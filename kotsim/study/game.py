"""A game as frozen values: its cards and its rules."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal, cast

from kotsim.frozen import Frozen
from kotsim.limits import MAX_PLAYERS, MIN_PLAYERS
from kotsim.vocabulary import ANY_WINDOW, Face, Window
from kotsim.vocabulary.effect import Effect


class Card(Frozen):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    cost: int
    copies: int = 1
    kind: Literal["keep", "discard"]
    text: str = ""
    effects: tuple[Effect, ...] = ()


class Evolution(Card):
    """A permanent one is of the kind "keep". What it does when played, it does `on` BUY."""

    cost: int = 0
    monster: str
    windows: tuple[Window, ...] = ANY_WINDOW


def monster_name(monster: str) -> str:
    return monster.replace("_", " ").title()


Starts = tuple[int, ...] | tuple[tuple[int, ...], ...]
"""An amount for each seat, however many are taken. Or such a row for each table size, from the smallest."""


def starts_at(starts: Starts, players: int) -> tuple[int, ...]:
    row = starts[players - MIN_PLAYERS]
    return row if isinstance(row, tuple) else cast(tuple[int, ...], starts)


def starts_of(rows: Mapping[int, Sequence[int]]) -> Starts:
    """Missing table sizes and seats get 0."""
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    full = tuple((*rows.get(size, ())[:size], *[0] * MAX_PLAYERS)[:MAX_PLAYERS] for size in sizes)
    return full if any(map(any, full)) else full[0]


class Rules(Frozen):
    rolls: int = 3
    dice: int = 6
    faces: tuple[Face, ...] = tuple(Face)
    triple_score: Literal["face", "flat"] = "face"
    health: int = 10
    points_to_win: int = 20
    start_energy: Starts = (0,) * MAX_PLAYERS
    start_points: Starts = (0,) * MAX_PLAYERS
    enter_points: int = 1
    hold_points: int = 2
    enter_needs_smash: bool = False
    bay: bool = True
    bay_closing: Literal["outside", "promote"] = "outside"
    win_check: Literal["turn_end", "own_turn_end", "round_end"] = "turn_end"
    two_player_variant: bool = False
    market_size: int = 3
    sweep_cost: int = 2
    turn_limit: int = 1000
    everybody: tuple[Effect, ...] = ()
    start_cards: tuple[tuple[str, ...], ...] = ()
    """By seat, if any."""
    draft: tuple[str, ...] = ()
    evolutions: tuple[Evolution, ...] = ()
    """Those of the roster, by monster and then by id. With none, Power Up! is off."""

    @property
    def roster(self) -> list[str]:
        return list(dict.fromkeys(each.monster for each in self.evolutions))


HOUSE_RULE = "house_rule"
"""The id of the card that holds the effects that everybody has."""


def every_copy(cards: Sequence[Card], rules: Rules) -> list[Card]:
    """Return the cards as the engine numbers them.

    The deck comes first. Then come the starting cards, the draft, the house rule, the evolutions, and a card for each
    mechanic that lasts for a span.
    """
    copies = [card for card in cards for _ in range(card.copies)]
    by_id, given = {card.id: card for card in cards}, [*chain(*rules.start_cards), *rules.draft]
    copies += [by_id[each].model_copy(update={"copies": by_id[each].copies or 1}) for each in given]
    if rules.everybody:
        copies.append(Card(id=HOUSE_RULE, name="House Rule", cost=0, kind="keep", effects=rules.everybody))
    copies += rules.evolutions
    lasting = (lasting_card(card, effect) for card in copies for effect in card.effects if effect.lasts is not None)
    return copies + list(dict.fromkeys(lasting))


def uses_extended_rules(cards: Sequence[Card], rules: Rules) -> bool:
    """Say whether a game has an effect that is not basic, or a card that is not in the deck."""
    are_basic = all(effect.is_basic for card in cards if card.copies for effect in card.effects)
    return not are_basic or bool(rules.everybody or rules.start_cards or rules.draft or rules.evolutions)


def lasting_card(card: Card, effect: Effect) -> Card:
    return card.model_copy(update={"effects": (effect.as_owned(),), "kind": "keep", "copies": 1})


def designs(copies: Sequence[Card]) -> dict[Card, int]:
    """Return each different card, with the number of its first copy."""
    firsts: dict[Card, int] = {}
    for index, card in enumerate(copies):
        if not index or card is not copies[index - 1]:
            firsts.setdefault(card, index)
    return firsts
