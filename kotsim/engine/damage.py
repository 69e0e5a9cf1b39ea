"""The damage pipeline: all hits from one cause, run as one batch."""

from kotsim.engine.events import emit_event
from kotsim.engine.hooks import any_of, hook_set
from kotsim.engine.mechanics.hits import TOKEN_ATTACKS, claim_revivals, defend, give_attack_tokens, revive
from kotsim.engine.ownership import discard_all
from kotsim.engine.seats import includes, recount_lead
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Event
from kotsim.engine.tokyo import close_bay_if_due, set_place
from kotsim.engine.triggers import fire
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.study.vocabulary import Place, Trigger

_WOUND_TRIGGERS = hook_set(Trigger.WOUND, Trigger.WOUNDED)


@kernel
def aim_hit(game: Game, victim: Monster, size: int) -> None:
    """Set the size of a victim's hit in the next batch."""
    victim.hit = size
    emit_event(game, Event.HIT, victim.seat, size, 0)


@inline_kernel
def run_batch(game: Game, victims: int, attacked: int, cause: int) -> int:
    """Run the hits aimed at some victims, and return those wounded. Effects that they trigger are left queued.

    For the victims in `attacked` the hit is an attack (R4). `cause` is a seat, or NONE for poison.
    """
    table = game.table
    defenders = victims & (table.defended | table.immune)
    if defenders:
        defend(game, defenders)  # D1 to D5

    wounded = fallen = 0
    for seat in members(victims):  # D6
        victim = table.monsters[seat]
        victim.hit = min(victim.hit, victim.health)
        victim.health -= victim.hit
        wounded |= (victim.hit > 0) << seat
        fallen |= (victim.health == 0) << seat
        emit_event(game, Event.WOUND, seat, victim.hit, 0)
    table.wounded_by_active |= wounded * (cause == table.active)

    if fallen | any_of(table.hooks, _WOUND_TRIGGERS) | any_of(table.monsters[table.active].hooks, TOKEN_ATTACKS):
        _follow_wounds(game, wounded, fallen, attacked, cause)
    return wounded


@rare_kernel
def _follow_wounds(game: Game, wounded: int, fallen: int, attacked: int, cause: int) -> None:
    table = game.table
    if any_of(table.monsters[table.active].hooks, TOKEN_ATTACKS):
        give_attack_tokens(game, wounded & attacked)  # D7
    if fallen:
        _revive_or_eliminate(game, fallen)  # D8
    if any_of(table.hooks, _WOUND_TRIGGERS):
        _fire_wounds(game, wounded, fallen, cause)  # D9
    if fallen:
        _fire_falls(game, fallen)
        close_bay_if_due(game)  # D10


@rare_kernel
def _revive_or_eliminate(game: Game, fallen: int) -> None:
    table = game.table
    revived = claim_revivals(game, fallen)
    for seat in clockwise(fallen, table.active + 1):
        if includes(revived, seat):
            revive(game, table.monsters[seat])
        else:
            _eliminate(game, table.monsters[seat])
    recount_lead(table)


@kernel
def _eliminate(game: Game, monster: Monster) -> None:
    """R10."""
    emit_event(game, Event.ELIMINATE, monster.seat, 0, 0)
    discard_all(game, monster)
    set_place(game.table, monster, Place.ELIMINATED)
    monster.energy = monster.poison = monster.shrink = monster.extra_turns = 0
    monster.stats.eliminated_on = game.table.turn


@kernel
def _fire_wounds(game: Game, wounded: int, fallen: int, cause: int) -> None:
    table = game.table
    for seat in clockwise(wounded, table.active + 1):
        victim = table.monsters[seat]
        attacker = NONE if cause == seat else cause
        if not includes(fallen, seat):  # R33
            fire(game, victim, Trigger.WOUNDED, attacker, victim.hit)
        if attacker != NONE:
            fire(game, table.monsters[attacker], Trigger.WOUND, seat, victim.hit)


@kernel
def _fire_falls(game: Game, fallen: int) -> None:
    """R35."""
    table = game.table
    for seat in clockwise(table.living & ~fallen, table.active + 1):
        for _ in members(fallen):
            fire(game, table.monsters[seat], Trigger.OTHER_FALLS, NONE, 0)
