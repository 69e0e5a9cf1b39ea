"""R1: setting up a new game in a record that already holds the rules, the deck and the players."""

from kotsim.engine.luck import seat_counter, set_luck
from kotsim.engine.piles import shuffle_deck, turn_up
from kotsim.engine.powers import clear_powers
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Source, Step
from kotsim.native.jit import kernel
from kotsim.native.machine import members
from kotsim.vocabulary import Place


@kernel
def _seat_monster(table: Table, monster: Monster, seat: int) -> None:
    rules = table.rules
    monster.seat, monster.place = seat, Place.OUTSIDE
    monster.health = monster.max_health = rules.health
    monster.points, monster.energy = rules.start_points[seat], rules.start_energy[seat]
    monster.poison = monster.shrink = monster.turns = monster.extra_turns = 0
    monster.throws = monster.card_count = 0
    monster.next_decision = seat_counter(monster, 0)
    clear_powers(monster)
    story = monster.story
    story.points_from[Source.DICE] = story.points_from[Source.TOKYO] = story.points_from[Source.CARDS] = 0
    story.smashes = story.hearts = story.energy_dice = story.tokyo_turns = 0
    story.yield_chances = story.yields = story.sweeps = story.purchases = story.eliminated_on = 0


@kernel
def deal(game: Game, key: int) -> None:
    table, hidden = game.table, game.hidden
    game.dealt += 1
    set_luck(game, key)
    hidden.step = Step.START
    hidden.shuffles = hidden.purchase_count = hidden.loops_cut = 0
    table.living = (1 << table.players) - 1
    table.city = table.bay = table.top_card = NONE
    table.tokyo = table.hooks = table.defended = table.owed_turns = 0
    table.turn = table.active = table.last_regular = table.dice_penalty = table.winners = 0
    table.over = False
    for seat in members(table.living):
        _seat_monster(table, table.monsters[seat], seat)
    shuffle_deck(game)
    for slot in range(table.rules.market_size):
        turn_up(game, slot)
    hidden.fresh_slots = 0
