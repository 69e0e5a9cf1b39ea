"""The one place each where points, energy, healing and tokens change, and where a hit is aimed."""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.events import emit_event
from kotsim.engine.mechanics.modifiers import with_energy_bonus, with_healing_bonus
from kotsim.engine.powers import is_banned
from kotsim.engine.seats import recount_lead
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Event, Source
from kotsim.engine.triggers import fire
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import kernel, rare_kernel
from kotsim.vocabulary import Ban, Trigger


@kernel
def gain_points(game: Game, monster: Monster, amount: int, source: int) -> None:
    """Nobody has more points than it takes to win (R12)."""
    gained = min(amount, game.table.rules.points_to_win - monster.points)
    monster.points += gained
    game.table.most_points = max(game.table.most_points, monster.points)
    monster.stats.points_from[source] += gained
    emit_event(game, Event.POINTS, monster.seat, gained, source)


@kernel
def lose_points(game: Game, monster: Monster, amount: int) -> None:
    lost = min(amount, monster.points)
    monster.points -= lost
    recount_lead(game.table)
    emit_event(game, Event.POINTS, monster.seat, -lost, Source.CARDS)


@kernel
def change_energy(game: Game, monster: Monster, change: int) -> None:
    change = max(-monster.energy, min(change, MAX_STOCK - monster.energy))
    monster.energy += change
    emit_event(game, Event.ENERGY, monster.seat, change, 0)


@kernel
def gain_energy(game: Game, monster: Monster, amount: int) -> None:
    """One gain (R39)."""
    gained = min(with_energy_bonus(monster, amount), MAX_STOCK - monster.energy)
    monster.energy += gained
    emit_event(game, Event.ENERGY, monster.seat, gained, 0)


@rare_kernel
def _heal_if_allowed(game: Game, monster: Monster, healed: int) -> None:
    healed *= not is_banned(monster, Ban.HEALING)
    monster.health += healed
    emit_event(game, Event.HEAL, monster.seat, healed, 0)
    if healed:
        fire(game, monster, Trigger.HEALED, NONE, healed)


@kernel
def heal(game: Game, monster: Monster, amount: int) -> None:
    """One healing (R36)."""
    healed = min(with_healing_bonus(monster, amount), monster.max_health - monster.health)
    if uses_extended_rules(game.table):
        _heal_if_allowed(game, monster, healed)
    else:
        monster.health += healed
        emit_event(game, Event.HEAL, monster.seat, healed, 0)


@kernel
def aim_hit(game: Game, victim: Monster, size: int) -> None:
    """Set the size of a victim's hit in the next batch."""
    victim.hit = size
    emit_event(game, Event.HIT, victim.seat, size, 0)


@kernel
def give_tokens(game: Game, monster: Monster, poison: int, shrink: int) -> None:
    monster.poison = min(monster.poison + poison, MAX_STOCK)
    monster.shrink = min(monster.shrink + shrink, MAX_STOCK)
    emit_event(game, Event.TOKENS, monster.seat, poison, shrink)
