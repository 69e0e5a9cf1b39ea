"""In real games, a plain model of the cards that act at once finds no missed win and no needless death."""

from itertools import permutations

import pytest
from playing import deciding, new_match

from kotsim.engine.terms import NONE, Decision, Moment
from kotsim.vocabulary import Place

# Cost, points, change in the buyer's health, and hit on every other monster.
AT_ONCE = {
    "apartment_building": (5, 3, 0, 0),
    "commuter_train": (4, 2, 0, 0),
    "corner_store": (3, 1, 0, 0),
    "death_from_above": (5, 2, 0, 0),
    "flame_thrower": (3, 0, 0, 2),
    "gas_refinery": (6, 2, 0, 3),
    "heal": (3, 0, 2, 0),
    "high_altitude_bombing": (4, 0, -3, 3),
    "jet_fighters": (5, 5, -4, 0),
    "national_guard": (3, 2, -2, 0),
    "nuclear_power_plant": (6, 2, 3, 0),
    "skyscraper": (6, 4, 0, 0),
    "tank": (4, 4, -3, 0),
    "vast_storm": (6, 2, 0, 0),
}
DEFENCES = {"wings", "camouflage", "rapid_healing", "it_has_a_child", "mimic"}


def wins_by(order, me, rivals_health):
    energy, points, health, hits = int(me.energy), int(me.points), int(me.health), 0
    for cost, gain, change, hit in order:
        energy, points, health, hits = energy - cost, points + gain, min(health + change, me.max_health), hits + hit
        if energy < 0 or health <= 0:
            return False
    return health > me.poison and (points >= 20 or hits >= rivals_health)


@pytest.mark.parametrize("players", [2, 4])
def test_it_misses_no_win_and_buys_no_death(players, games=1500):
    match = new_match("balanced", players, "rules.start_energy=4")
    table, ids = match.game.table, [card.id for card in match.cards]
    monsters, could_win, could_live = list(table.monsters[:players]), set(), set()

    def health_to_take(rival):
        return 99 if DEFENCES & {ids[card] for card in rival.cards[: rival.card_count]} else rival.health

    def shop(*addresses):
        me = monsters[table.active]
        if table.moment == Moment.BUYING:
            if me.health > me.poison:
                could_live.add((me.seat, table.turn))
            offers = [AT_ONCE[ids[card]] for card in table.market[:3] if card != NONE and ids[card] in AT_ONCE]
            rivals = [rival for rival in monsters if rival is not me and rival.place != Place.ELIMINATED]
            health = max(map(health_to_take, rivals), default=0) if offers else 99
            if any(wins_by(order, me, health) for size in (1, 2, 3) for order in permutations(offers, size)):
                could_win.add((me.seat, table.turn))
        return match.bots[0].decisions[Decision.SHOP](*addresses)

    wins, missed, deaths = 0, [], []
    with deciding(match, Decision.SHOP, shop):
        for game in range(games):
            could_win.clear()
            could_live.clear()
            match.play(game, game + 1)
            wins += len(could_win)
            missed += [(game, turn) for seat, turn in could_win if turn != table.turn or not table.winners >> seat & 1]
            deaths += [(game, turn) for seat, turn in could_live if monsters[seat].stats.eliminated_on == turn]
    assert wins > games / 50
    assert (missed, deaths) == ([], [])
