"""Plain Python that writes a study's rules and deck into a game record, so that changing them recompiles nothing."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from kotsim.engine import state
from kotsim.engine.hands import FACE_BITS, FACE_MASK
from kotsim.engine.hooks import hook_of, hook_set
from kotsim.engine.terms import NONE
from kotsim.native.records import SETUPS_REMEMBERED, copy_record, new_record
from kotsim.study.dice import number_score
from kotsim.study.model import Card, Effect, Rules, starts_at
from kotsim.study.vocabulary import NUMBERS, Action, Face, Trigger

_KEY_BYTES = 7
"""Of a digest, so that a key is a positive Int64."""
_SHUFFLE_KEYS = 2**31
"""Likewise for an Int32."""


def card_key(card_id: str) -> int:
    """Return the number that stands for a card's id, the same in every deck."""
    return int.from_bytes(hashlib.sha256(card_id.encode()).digest()[:_KEY_BYTES], "little")


def new_game(rules: Rules, cards: Sequence[Card], players: int) -> state.Game:
    """Return a record that is ready for players to be seated and a game to be dealt."""
    return copy_record(_blank_game(rules, tuple(cards), players))


@lru_cache(maxsize=SETUPS_REMEMBERED)
def _blank_game(rules: Rules, cards: tuple[Card, ...], players: int) -> state.Game:
    game = new_record(state.Game)
    game.table.players, game.focus = players, NONE
    _write_rules(game.table.rules, rules, players)
    _write_hand_table(game, rules.faces)
    _write_deck(game, cards)
    return game


def _write_rules(record: state.Rules, rules: Rules, players: int) -> None:
    record.rolls, record.dice, record.sides = rules.rolls, rules.dice, len(rules.faces)
    record.face_sides[:] = [rules.faces.count(face) for face in Face]
    record.number_points[:] = _number_points(rules.triple_score == "flat")
    record.health, record.points_to_win = rules.health, rules.points_to_win
    record.start_energy[:] = starts_at(rules.start_energy, players)
    record.start_points[:] = starts_at(rules.start_points, players)
    if rules.two_player_variant and players == 2:  # R9
        record.tokyo_energy = 1
    else:
        record.enter_points, record.hold_points = rules.enter_points, rules.hold_points
    record.enter_needs_smash = rules.enter_needs_smash
    record.bay, record.promote_from_bay = rules.bay, rules.bay_closing == "promote"
    record.win_on_own_turn = rules.win_check == "own_turn_end"
    record.market_size, record.sweep_cost, record.turn_limit = rules.market_size, rules.sweep_cost, rules.turn_limit


def _number_points(flat: bool) -> Any:
    faces = np.arange(NUMBERS)
    dice = np.arange(1 << state.NUMBER_BITS)[:, None] >> FACE_BITS * faces & FACE_MASK
    return number_score(faces, dice, flat).sum(axis=1)


def _write_hand_table(game: state.Game, faces: Sequence[Face]) -> None:
    """Row i, column n is the first n dice of the i-th way in which three dice can fall."""
    one_die = np.array([1 << FACE_BITS * face for face in faces])
    sides = np.indices([len(faces)] * state.DICE_PER_LOOKUP).reshape(state.DICE_PER_LOOKUP, -1)
    game.outcomes = sides.shape[1]
    hand_table: Any = game.hand_table
    first_dice = np.pad(one_die[sides], ((1, 0), (0, 0))).cumsum(axis=0)
    hand_table[: game.outcomes] = first_dice.T


def _write_deck(game: state.Game, cards: Sequence[Card]) -> None:
    table = game.table
    design = first_effect = 0
    for card in (card for card in cards if card.copies):
        end_effect = first_effect + len(card.effects)
        for index, effect in enumerate(card.effects, start=first_effect):
            _write_effect(table.effects[index], effect, design)
        for copy in range(card.copies):
            record = table.cards[design + copy]
            record.key, record.design = card_key(card.id), design
            record.cost, record.keep = card.cost, card.kind == "keep"
            record.hooks.words[:] = hook_set(*map(_occasion, card.effects))
            record.charges = sum(effect.charges for effect in card.effects)
            record.first_effect, record.end_effect = first_effect, end_effect
            game.shuffle_keys[design + copy] = card_key(f"{card.id} {copy}") % _SHUFFLE_KEYS
        design, first_effect = design + card.copies, end_effect
    table.card_count = design


def _occasion(effect: Effect) -> Action | Trigger:
    return effect.do if effect.on is None else effect.on


def _write_effect(record: state.Effect, effect: Effect, design: int) -> None:
    record.card, record.hook, record.action, record.target = (
        design,
        hook_of(_occasion(effect)),
        effect.do,
        effect.target,
    )
    record.amount, record.every, record.fee = effect.amount, effect.every, effect.fee
    record.per = NONE if effect.per is None else effect.per
    record.face = NONE if effect.face is None else effect.face
    record.condition_count = len(effect.when)
    for slot, condition in zip(record.conditions, effect.when, strict=False):
        slot.quantity, slot.low, slot.high = condition.quantity, condition.low, condition.high
