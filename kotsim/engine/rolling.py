"""T2 to T4: from the first roll to the final dice."""

from kotsim.engine.decisions import add_ability, add_paid_abilities, ask_keep, choose, open_options
from kotsim.engine.events import tell
from kotsim.engine.hands import FACES, die, faces_showing, size
from kotsim.engine.luck import Stream, roll_dice, throw_dice, turn_key
from kotsim.engine.ownership import card_to_spend, discard_card, is_copier
from kotsim.engine.powers import effect_with, has
from kotsim.engine.seats import others
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Event, Moment
from kotsim.engine.throws import add_rethrows, after_rethrows, rethrow
from kotsim.limits import MAX_DICE
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.vocabulary import Action, Face

_ROLL_ABILITIES = 1 << Action.RETHROW_FACE | 1 << Action.PAID_ROLL | 1 << Action.CHARGED_ROLL
DIE_SETTERS = 1 << Action.SET_DIE_EACH_TURN | 1 << Action.SET_DIE_ONCE | 1 << Action.PAID_SET_DIE
DICE_CHANGERS = DIE_SETTERS | 1 << Action.RETHROW_FACE


@kernel
def dice_for(table: Table, monster: Monster, penalty: int) -> int:
    """R2."""
    return max(0, min(table.rules.dice + monster.amounts[Action.EXTRA_DICE] - monster.shrink - penalty, MAX_DICE))


@inline_kernel
def roll(game: Game, me: Monster) -> None:
    """T2."""
    table = game.table
    dice = dice_for(table, me, table.dice_penalty)
    table.rolls_left = table.rules.rolls + me.amounts[Action.EXTRA_ROLLS]
    kept, rolls, key = 0, 0, turn_key(game, Stream.ROLLS, me)
    while True:
        thrown = roll_dice(game, key, rolls, dice - size(kept))
        table.dice = kept + thrown
        table.rolls_left -= 1
        rolls += 1
        tell(game, Event.ROLL, me.seat, thrown, 0)
        if me.hooks & _ROLL_ABILITIES:
            _use_roll_abilities(game, me, rolls)
        if table.rolls_left == 0:
            return
        kept = ask_keep(game, me)
        if kept == table.dice:
            table.rolls_left = 0
            return


@rare_kernel
def _use_roll_abilities(game: Game, me: Monster, rolls: int) -> None:
    """R16, R17. Extra rolls are offered once the free ones are gone, since buying one sooner gains nothing."""
    table = game.table
    taken = 0
    while True:
        open_options(table, Moment.ROLLING)
        add_rethrows(table, me, table.dice)
        if table.rolls_left == 0:
            add_paid_abilities(table, me, Action.PAID_ROLL)
            _add_charged_rolls(table, me)
        choice = choose(game, me, taken + rolls - table.rules.rolls - me.amounts[Action.EXTRA_ROLLS])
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


@rare_kernel
def opponents_probe(game: Game, me: Monster) -> None:
    """T3."""
    for seat in clockwise(others(game.table, me), me.seat):
        if has(game.table.monsters[seat], Action.PROBE):
            _probe(game, game.table.monsters[seat])


@kernel
def _probe(game: Game, prober: Monster) -> None:
    """R18."""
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


@rare_kernel
def change_dice(game: Game, me: Monster) -> None:
    """T4 (R17, R19)."""
    table = game.table
    taken = 0
    while True:
        open_options(table, Moment.CHANGING)
        add_rethrows(table, me, table.dice)
        for index in range(me.power_count):
            if DIE_SETTERS >> me.powers[index].hook & 1:
                _add_settings(table, me, me.powers[index].effect)
        choice = choose(game, me, taken)
        if choice == NONE:
            return
        option = table.options[choice]
        taken += 1
        if option.action == Action.RETHROW_FACE:
            table.dice = rethrow(game, me, table.dice, option.die)
            continue
        table.dice += die(option.face) - die(option.die)
        if option.action == Action.SET_DIE_EACH_TURN:
            table.holdings[card_to_spend(table, me, option.effect)].used_on = table.turn
        elif option.action == Action.SET_DIE_ONCE:
            discard_card(game, me, card_to_spend(table, me, option.effect))


@kernel
def _add_settings(table: Table, me: Monster, effect_index: int) -> None:
    """List each way in which one ability can set a die. A die has only the faces that the rules give it."""
    effect = table.effects[effect_index]
    if effect.fee > me.energy or card_to_spend(table, me, effect_index) == NONE:
        return
    for face in range(FACES):
        if table.rules.face_sides[face] and (effect.face == NONE or effect.face == face):
            for showing in members(faces_showing(table.dice)):
                option = add_ability(table, effect_index)
                option.die, option.face = showing, face
