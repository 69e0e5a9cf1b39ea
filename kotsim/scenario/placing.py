"""The compiled steps of `position.py`. They stand apart, since compiled code may import only what its cache watches."""

from kotsim.engine.deal import deal
from kotsim.engine.ownership import is_copier, take_card, work_as
from kotsim.engine.state import Game
from kotsim.engine.succession import open_turn
from kotsim.engine.terms import Step
from kotsim.engine.tokyo import set_place
from kotsim.native.jit import entry


@entry
def clear_table(game: Game, key: int) -> int:
    """Deal a game but turn up no card, since that would count as seen."""
    rules = game.table.rules
    market_size, rules.market_size = rules.market_size, 0
    deal(game, key)
    rules.market_size = market_size
    return 0


@entry
def put_monster(game: Game, seat: int, place: int) -> int:
    set_place(game.table, game.table.monsters[seat], place)
    return 0


@entry
def give_card(game: Game, seat: int, card: int) -> int:
    take_card(game.table, game.table.monsters[seat], card)
    return 0


@entry
def aim_copiers(game: Game, seat: int, target: int) -> int:
    monster = game.table.monsters[seat]
    for index in range(monster.card_count):
        if is_copier(game.table, monster.cards[index]):
            work_as(game.table, monster.cards[index], target)
    return 0


@entry
def skip_start(game: Game) -> int:
    open_turn(game, game.table.monsters[game.table.active])
    game.hidden.step = Step.ROLL
    return 0


ENTRIES = (clear_table, put_monster, give_card, aim_copiers, skip_start)
