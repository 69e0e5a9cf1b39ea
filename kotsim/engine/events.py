"""Noting what happens: for an observer, such as the narrator of a replay, and for the tallies."""

from kotsim.engine.hands import count
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Event
from kotsim.limits import MAX_PLAYERS, MAX_TURNS
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import call, extended_build
from kotsim.vocabulary import Face


@kernel
def emit_event(game: Game, event: int, seat: int, a: int, b: int) -> None:
    if extended_build() and game.observer:
        call(game.observer, event, seat, a, b)


@kernel
def note_gamble(game: Game, gamble: int, a: int, b: int) -> None:
    if game.luck_meter:
        call(game.luck_meter, game, gamble, a, b)


@rare_kernel
def cut_loop(game: Game) -> None:
    """Note that one of the limits on endless combinations of cards was reached."""
    game.hidden.loops_cut += 1
    emit_event(game, Event.LOOP_CUT, NONE, 0, 0)


@kernel
def note_seen(game: Game, card: int) -> None:
    counts = game.counts[game.table.cards[card].design]
    counts.seen += counts.last_seen != game.dealt
    counts.last_seen = game.dealt


@kernel
def note_affordable(game: Game, card: int) -> None:
    counts = game.counts[game.table.cards[card].design]
    counts.affordable += counts.last_affordable != game.dealt
    counts.last_affordable = game.dealt


@kernel
def note_use(game: Game, effect: int) -> None:
    game.counts[game.table.effects[effect].card].used += 1


@kernel
def note_standings(game: Game) -> None:
    """An empty seat has no points, and writing all six takes no loop."""
    table = game.table
    standings = game.standings[min(table.turn, MAX_TURNS - 1)]
    standings.living = table.living
    for seat in range(MAX_PLAYERS):
        standings.points[seat] = table.monsters[seat].points


@kernel
def note_final_dice(game: Game, me: Monster) -> None:
    dice = game.table.dice
    me.stats.smashes += count(dice, Face.SMASH)
    me.stats.hearts += count(dice, Face.HEART)
    me.stats.energy_dice += count(dice, Face.ENERGY)
    emit_event(game, Event.FINAL_DICE, me.seat, 0, 0)
