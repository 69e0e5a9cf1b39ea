"""PAID_ROLL and CHARGED_ROLL (R16), offered after each roll along with any free rethrows."""

from kotsim.engine.decisions import add_ability, add_paid_abilities, choose, open_options
from kotsim.engine.mechanics.modifiers import rolls_for
from kotsim.engine.mechanics.rethrows import add_rethrows, rethrow
from kotsim.engine.ownership import card_to_spend, discard_card, is_copier
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import kernel, rare_kernel
from kotsim.vocabulary import Action

ROLL_ABILITIES = 1 << Action.RETHROW_FACE | 1 << Action.PAID_ROLL | 1 << Action.CHARGED_ROLL


@rare_kernel
def use_roll_abilities(game: Game, me: Monster, rolls: int) -> None:
    """R16, R17. Extra rolls are offered once the free ones are gone, since buying one sooner gains nothing."""
    table = game.table
    taken = 0
    while True:
        open_options(table, Moment.ROLLING)
        add_rethrows(table, me, table.dice)
        if table.rolls_left == 0:
            add_paid_abilities(table, me, Action.PAID_ROLL)
            _add_charged_rolls(table, me)
        choice = choose(game, me, taken + rolls - rolls_for(table, me))
        if choice == NONE:
            return
        option = table.options[choice]
        taken += 1
        if option.action == Action.RETHROW_FACE:
            table.dice = rethrow(game, me, table.dice, option.die)
        else:
            table.rolls_left += 1
            if option.action == Action.CHARGED_ROLL:
                _spend_charge(game, me, option.effect)


@kernel
def _add_charged_rolls(table: Table, me: Monster) -> None:
    for index in range(me.power_count):
        power = me.powers[index]
        if power.hook == Action.CHARGED_ROLL and card_to_spend(table, me, power.effect) != NONE:
            add_ability(table, power.effect)


@kernel
def _spend_charge(game: Game, me: Monster, effect: int) -> None:
    table = game.table
    card = card_to_spend(table, me, effect)
    table.holdings[card].charges -= 1
    if table.holdings[card].charges == 0 and not is_copier(table, card):  # R56
        discard_card(game, me, card)
