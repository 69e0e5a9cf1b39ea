"""Counter-based randomness: every random number is a hash of the game's key and of what it is for.

A monster's second roll of its fifth turn is therefore the same whatever else has happened, so two variants of a
game share their luck for as long as they can.
"""

from enum import IntEnum

import numpy as np

from kotsim.engine.events import tell
from kotsim.engine.state import DICE_PER_LOOKUP, Game, Monster
from kotsim.engine.terms import Event
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import call

# The increment and multipliers of SplitMix64.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)

LOW_32 = 0xFFFFFFFF
_DRAWS_PER_ROLL = 4  # enough for the largest hand, at six dice a draw


class Stream(IntEnum):
    ROLLS = 0
    THROWS = 1
    STRATEGY = 2
    DECK = 3
    EXPERIMENT = 4


@kernel
def mix(key: int, counter: int) -> int:
    """Return 64 random bits: item `counter` of the sequence that `key` names."""
    z = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * _GOLDEN
    z = (z ^ z >> np.uint64(30)) * _FIRST
    z = (z ^ z >> np.uint64(27)) * _SECOND
    return int(np.int64(z ^ z >> np.uint64(31)))


@kernel
def game_key(seed: int, players: int, deal: int) -> int:
    return mix(mix(mix(0, seed), players), deal)


@kernel
def stream_bits(game: Game, stream: int, counter: int) -> int:
    return mix(game.hidden.key, stream << 56 | counter)


@kernel
def seat_bits(game: Game, stream: int, monster: Monster, counter: int) -> int:
    return stream_bits(game, stream, monster.seat << 48 | monster.turns << 32 | counter)


@kernel
def below(bits: int, bound: int) -> int:
    """Return a number from 0 to `bound` - 1, from the low 32 of some random bits."""
    return (bits & LOW_32) * bound >> 32


@inline_kernel
def _random_hand(game: Game, stream: int, monster: Monster, roll: int, dice: int) -> int:
    """Look the dice up three at a time. One more die in the same roll leaves the others as they were."""
    sides = game.table.rules.sides
    outcomes = sides * sides * sides
    hand = 0
    counter = roll * _DRAWS_PER_ROLL
    while True:
        bits = seat_bits(game, stream, monster, counter)
        first = min(dice, DICE_PER_LOOKUP)
        second = min(dice - first, DICE_PER_LOOKUP)
        hand += game.hand_table[first][below(bits, outcomes)] + game.hand_table[second][below(bits >> 32, outcomes)]
        dice -= first + second
        counter += 1
        if dice == 0:
            return hand


@kernel
def _scripted_hand(game: Game, event: int, dice: int) -> int:
    return call(game.dice_script, event, dice)


@inline_kernel
def roll_dice(game: Game, monster: Monster, roll: int, dice: int) -> int:
    """Return the dice of one of the active monster's rolls."""
    if game.dice_script:
        return _scripted_hand(game, Event.ROLL, dice)
    return _random_hand(game, Stream.ROLLS, monster, roll, dice)


@kernel
def throw_dice(game: Game, monster: Monster, dice: int) -> int:
    """Return dice that a card makes a monster throw."""
    if game.dice_script:
        hand = _scripted_hand(game, Event.THROW, dice)
    else:
        hand = _random_hand(game, Stream.THROWS, monster, monster.throws, dice)
    monster.throws += 1
    tell(game, Event.THROW, monster.seat, hand, 0)
    return hand
