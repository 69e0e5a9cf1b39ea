"""PROBE: making the active monster throw a die again (T3, R18)."""

from kotsim.engine.decisions import add_ability, choose, open_options
from kotsim.engine.hands import die, faces_showing
from kotsim.engine.luck import throw_dice
from kotsim.engine.mechanics.rethrows import after_rethrows
from kotsim.engine.ownership import card_to_spend, discard_card
from kotsim.engine.powers import effect_with, has
from kotsim.engine.seats import others
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.vocabulary import Action, Face


@rare_kernel
def opponents_probe(game: Game, me: Monster) -> None:
    for seat in clockwise(others(game.table, me), me.seat):
        if has(game.table.monsters[seat], Action.PROBE):
            _probe(game, game.table.monsters[seat])


@kernel
def _probe(game: Game, prober: Monster) -> None:
    table = game.table
    effect = effect_with(table, prober, Action.PROBE)
    open_options(table, Moment.PROBING)
    for face in members(faces_showing(table.dice)):
        add_ability(table, effect).die = face
    choice = choose(game, prober, 0)
    if choice == NONE:
        return
    table.dice -= die(table.options[choice].die)
    thrown = throw_dice(game, prober, 1)
    if thrown == die(Face.HEART):
        _discard_probes(game, prober, effect)
    table.dice += after_rethrows(game, prober, thrown, Moment.AFTER_PROBE)


@kernel
def _discard_probes(game: Game, prober: Monster, effect: int) -> None:
    """R56: the copy goes too. It goes first, since losing the original would blank it."""
    table = game.table
    card = card_to_spend(table, prober, effect)
    for index in range(prober.card_count - 1, -1, -1):
        held = prober.cards[index]
        if held != card and table.holdings[held].acts_as == table.holdings[card].acts_as:
            discard_card(game, prober, held)
    discard_card(game, prober, card)
