"""Which monster sits where, in each game of an arm with a roster.

A *cast* is an order of different monsters. The games go through all casts. In each block, one cast is shifted through
the roster, which puts every monster once in every seat, so a run that stops part-way is nearly as fair as a whole one.
"""

from math import gcd, lcm, perm
from typing import Annotated

from kotsim.engine.luck import below, mix
from kotsim.engine.state import Game
from kotsim.limits import MAX_CARDS
from kotsim.native.jit import rare_kernel
from kotsim.native.machine import lowest_member
from kotsim.native.records import Flag, Int16, Int64, Record
from kotsim.runner.plan import Arm

_GOLDEN = 0.618
"""Blocks step through the casts by about this share of them, so that neighbours in the list do not follow in play."""


class Casting(Record):
    monsters: Int64  # in the roster
    casts: Int64  # that begin with its first
    stride: Int64
    games_per_cast: Int64  # enough for every seating of the strategies
    rotations: Int64
    trial_count: Int64
    trials: Annotated[list[Int16], MAX_CARDS]  # cards
    is_held: Flag


def write_casting(casting: Casting, arm: Arm, ids: list[str]) -> None:
    casting.monsters = monsters = len(arm.rules.roster)
    casting.casts = casts = perm(monsters - 1, min(arm.players, monsters) - 1)
    casting.stride = next(each for each in range(round(_GOLDEN * casts), casts + 1) if gcd(each, casts) == 1)
    casting.games_per_cast = lcm(len(arm.seatings), arm.games_per_deal)
    casting.rotations = arm.games_per_deal if arm.rotates_monsters else 1
    casting.trial_count, casting.is_held = len(arm.on_trial), bool(arm.number)
    casting.trials[: len(arm.on_trial)] = [*map(ids.index, arm.on_trial)]


@rare_kernel
def cast(game: Game, casting: Casting, seed: int, index: int) -> None:
    """The monster of an evolution on trial has a random seat and random opponents."""
    table, number = game.table, index // casting.games_per_cast
    shift, order = (
        number % casting.monsters,
        number // casting.monsters % casting.casts * casting.stride % casting.casts,
    )
    first_seat = index % casting.rotations
    if casting.trial_count:
        card, bits, shift = casting.trials[number % casting.trial_count], mix(~seed, index), 0
        while table.roster.firsts[shift + 1] <= card:
            shift += 1
        order, first_seat = below(bits, casting.casts), below(bits >> 32, table.players)
        game.hidden.secrets.trial, game.hidden.secrets.is_held, game.focus = card, casting.is_held, first_seat
    left = (1 << casting.monsters) - 1
    for place in range(table.players):
        later = left
        for _ in range(order % (casting.monsters - place) * (place > 0)):
            later &= later - 1
        order //= casting.monsters - place if place else 1
        left &= ~(1 << lowest_member(later))
        monster = table.monsters[(first_seat + place) % table.players]
        monster.evolutions.monster = (lowest_member(later) + shift) % casting.monsters
