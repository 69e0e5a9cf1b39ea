"""Counter-based randomness: every random number is a hash of the game's key and of what it is for.

A monster's second roll of its fifth turn is therefore the same whatever else has happened, so two variants of a
game share their luck for as long as they can.
"""

from enum import IntEnum

from kotsim.engine.events import emit_event
from kotsim.engine.state import DICE_PER_LOOKUP, Game, Monster, Table, throws_at
from kotsim.engine.terms import Event
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import call, extended_build, unsigned_shift, wrapping_add, wrapping_multiply

# The increment and multipliers of SplitMix64, as signed numbers. Its shifts are in `mix`.
_GOLDEN, _FIRST, _SECOND = (each - 2**64 for each in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))

_STREAM_SHIFT, _SEAT_SHIFT, _TURN_SHIFT = 56, 48, 32
"""A counter has a field for each, so no two draws of a game share one."""
LOW_32 = 0xFFFFFFFF
_DICE_PER_DRAW = 2 * DICE_PER_LOOKUP
_DRAWS_PER_ROLL = 4  # enough for the largest hand


class Stream(IntEnum):
    ROLLS = 0
    THROWS = 1
    STRATEGY = 2
    DECK = 3
    EXPERIMENT = 4  # what an experiment tries in a game, and when. Draw ROUNDING_DRAW is not its own.
    EVOLUTIONS = 5
    COMBOS = 6  # which pairs of cards are tried


ROUNDING_DRAW = 1
"""The draw of `Stream.EXPERIMENT` by which stored luck is rounded."""


@kernel
def _advanced(key: int, steps: int) -> int:
    """Return the key of the sequence that starts so many items into this key's."""
    return wrapping_add(key, wrapping_multiply(steps, _GOLDEN))


@kernel
def mix(key: int, counter: int) -> int:
    """Return 64 random bits: item `counter` of the sequence that `key` names."""
    z = _advanced(key, wrapping_add(counter, 1))
    z = wrapping_multiply(z ^ unsigned_shift(z, 30), _FIRST)
    z = wrapping_multiply(z ^ unsigned_shift(z, 27), _SECOND)
    return z ^ unsigned_shift(z, 31)


@kernel
def game_key(seed: int, players: int, deal: int) -> int:
    return mix(mix(mix(0, seed), players), deal)


@kernel
def stream_bits(game: Game, stream: int, counter: int) -> int:
    return mix(game.hidden.key, stream << _STREAM_SHIFT | counter)


@kernel
def set_luck(game: Game, key: int) -> None:
    game.hidden.key = key
    game.hidden.strategy_key = stream_bits(game, Stream.STRATEGY, 0)


@kernel
def seat_counter(monster: Monster, counter: int) -> int:
    """Return the place in a stream of a monster's draw number `counter` since its last turn began."""
    return monster.seat << _SEAT_SHIFT | monster.turns << _TURN_SHIFT | counter


@kernel
def turn_key(game: Game, stream: int, monster: Monster) -> int:
    """Return the key of a stream's part for a monster's latest turn: the game's key, moved on to that part."""
    return _advanced(game.hidden.key, stream << _STREAM_SHIFT | seat_counter(monster, 0))


@kernel
def random_bits(table: Table) -> int:
    """Return 64 random bits for the decision at hand, from the strategies' own stream."""
    return mix(table.luck, 0)


@kernel
def below(bits: int, bound: int) -> int:
    """Return a number from 0 to `bound` - 1, from the low 32 of some random bits."""
    return (bits & LOW_32) * bound >> 32


@inline_kernel
def _draw_dice(game: Game, key: int, draw: int, dice: int) -> int:
    """Look up to six dice up."""
    bits, throws = mix(key, draw), throws_at(game.throws)
    first, second = throws.hands[below(bits, throws.count)], throws.hands[below(bits >> 32, throws.count)]
    from_first = min(dice, DICE_PER_LOOKUP)
    return first[from_first] + second[dice - from_first]


@rare_kernel
def _draw_many_dice(game: Game, key: int, draw: int, dice: int) -> int:
    hand = 0
    while dice > 0:
        hand += _draw_dice(game, key, draw, min(dice, _DICE_PER_DRAW))
        draw, dice = draw + 1, dice - _DICE_PER_DRAW
    return hand


@inline_kernel
def _random_hand(game: Game, key: int, roll: int, dice: int) -> int:
    """One more die in the same roll leaves the others as they were."""
    draw = roll * _DRAWS_PER_ROLL
    return _draw_many_dice(game, key, draw, dice) if dice > _DICE_PER_DRAW else _draw_dice(game, key, draw, dice)


@kernel
def _scripted_hand(game: Game, event: int, dice: int) -> int:
    return call(game.dice_script, event, dice)


@inline_kernel
def roll_dice(game: Game, key: int, roll: int, dice: int) -> int:
    """Return the dice of one of the active monster's rolls. `key` is its `turn_key` for ROLLS."""
    if extended_build() and game.dice_script:
        return _scripted_hand(game, Event.ROLL, dice)
    return _random_hand(game, key, roll, dice)


@kernel
def throw_dice(game: Game, monster: Monster, dice: int) -> int:
    """Return dice that a card makes a monster throw."""
    if extended_build() and game.dice_script:
        hand = _scripted_hand(game, Event.THROW, dice)
    else:
        hand = _random_hand(game, turn_key(game, Stream.THROWS, monster), monster.throws, dice)
    monster.throws += 1
    emit_event(game, Event.THROW, monster.seat, hand, 0)
    return hand
