"""Putting a scenario's position into a game record, so that any players can go on from it."""

from collections import defaultdict
from collections.abc import Iterable

from kotsim.engine.deal import deal
from kotsim.engine.ownership import is_copier, take_card, work_as
from kotsim.engine.piles import INDEX_BITS, NOT_IN_PILE
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Step
from kotsim.engine.tokyo import set_place
from kotsim.engine.turn_order import open_turn
from kotsim.native.jit import entry
from kotsim.study.model import every_copy
from kotsim.tools.scenario.file import Scenario
from kotsim.tools.scenario.position import ScenarioMonster


def load_position(game: Game, scenario: Scenario, key: int = 0) -> None:
    """Start a game from the position, in a record that `new_game` made for the scenario's rules, cards and monsters.

    All luck from then on follows from `key`. The record's players, observer and pauses are left as they are.
    """
    table = game.table
    ids = [card.id for card in every_copy(scenario.cards)]
    unplaced = defaultdict(list)
    for card, card_id in enumerate(ids):
        unplaced[card_id].append(card)

    def take(card_ids: Iterable[str]) -> list[int]:
        return [unplaced[card_id].pop(0) for card_id in card_ids]

    clear_table(game, key)
    _lay_out_piles(game, take(scenario.market), take(scenario.draw_pile), take(scenario.discard_pile))
    owned = [take(monster.cards) for monster in scenario.monsters]
    for seat, monster in enumerate(scenario.monsters):
        put_monster(game, seat, monster.place)
        for card in owned[seat]:
            give_card(game, seat, card)
        if monster.mimic:
            card_id, owner = monster.mimic
            aim_copiers(game, seat, next(card for card in owned[owner] if ids[card] == card_id))
        _write_stock(table, table.monsters[seat], monster, ids)
    table.active = table.last_regular = scenario.active
    if scenario.skip_start:
        skip_start(game)


def _lay_out_piles(game: Game, market: list[int], draw_pile: list[int], discards: list[int]) -> None:
    table, draw_order = game.table, game.hidden.draw_order
    table.market[:] = market + [NONE] * (len(table.market) - len(market))
    draw_order[:] = [NOT_IN_PILE] * len(draw_order)
    for depth, card in enumerate(draw_pile):
        draw_order[card] = depth << INDEX_BITS | card
    table.discards[: len(discards)] = discards
    table.draw_size, table.discard_size = len(draw_pile), len(discards)


def _write_stock(table: Table, record: Monster, monster: ScenarioMonster, ids: list[str]) -> None:
    """This comes after the cards, since taking one resets its counters and clips health to the cap so far."""
    record.health, record.points, record.energy = monster.health, monster.points, monster.energy
    record.poison, record.shrink = monster.poison, monster.shrink
    for card in record.cards[: record.card_count]:
        table.holdings[card].charges = monster.counters.get(ids[card], 0)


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
