"""What must hold whenever a step is complete, in games that are played at random."""

from collections import Counter

import pytest
from playing import new_match, watch

from kotsim.engine.piles import NOT_IN_PILE
from kotsim.engine.terms import NONE, Event
from kotsim.vocabulary import Action, Place

TABLES = {
    "base": [],
    "rich": ["rules.start_energy=100", "rules.sweep_cost=1"],
    "rich_with_other_rules": [
        "rules.start_energy=100",
        "rules.market_size=8",
        "rules.bay_closing=promote",
        "rules.enter_needs_smash=true",
        "rules.win_check=own_turn_end",
    ],
}


def check_cards(match, monsters):
    table = match.game.table
    ranks = match.game.hidden.draw_order[: table.card_count].tolist()
    pile = [card for card, rank in enumerate(ranks) if rank != NOT_IN_PILE]
    market = [card for card in table.market[: table.rules.market_size].tolist() if card != NONE]
    owned = {monster.seat: monster.cards[: monster.card_count].tolist() for monster in monsters}
    held = [card for cards in owned.values() for card in cards]
    everywhere = pile + market + held + table.discards[: table.discard_size].tolist()
    assert sorted(everywhere) == list(range(len(match.cards)))
    assert len(pile) == table.draw_size
    for seat, cards in owned.items():
        for card, holding in zip(cards, table.holdings[cards].tolist(), strict=True):
            owner, acts_as, charges, *_ = holding
            assert (match.cards[card].kind, owner) == ("keep", seat)
            assert acts_as in [NONE, *held]
            assert charges >= 0


def check_stock(match, monster):
    assert 0 <= monster.points <= 20
    if monster.place == Place.ELIMINATED:
        assert (monster.health, monster.energy, monster.card_count, monster.poison, monster.shrink) == (0,) * 5
        return
    acting = match.game.table.holdings["acts_as"][monster.cards[: monster.card_count]].tolist()
    effects = [effect for card in acting if card != NONE for effect in match.cards[card].effects]
    assert 1 <= monster.health <= (12 if any(effect.do == Action.EXTRA_HEALTH for effect in effects) else 10)
    assert min(monster.energy, monster.poison, monster.shrink) >= 0


def check_places(table, monsters):
    places = [int(monster.place) for monster in monsters]
    outside, city, bay, _ = ([seat for seat, held in enumerate(places) if held == place] for place in Place)
    assert (city or [NONE], bay or [NONE]) == ([table.city], [table.bay])
    assert not bay or len(outside + city + bay) >= 5
    assert table.tokyo == sum(1 << seat for seat in city + bay)
    assert table.living == sum(1 << seat for seat in outside + city + bay)


@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("name", TABLES)
def test_every_step_leaves_a_legal_position(name, players):
    games = 15
    match = new_match("random", players, *TABLES[name])
    table, seen = match.game.table, Counter()
    monsters = list(table.monsters[:players])

    def check(event, *_):
        if event == Event.SETTLED:
            check_cards(match, monsters)
            check_places(table, monsters)
            for monster in monsters:
                check_stock(match, monster)
            assert match.game.queue_size == 0
            seen.update(ends=int(table.over), bay=int(table.bay != NONE))

    watch(match, games, check)
    assert seen["ends"] == games
    assert bool(seen["bay"]) == (players >= 5)
    if name != "base" and players >= 4:
        assert sum(counts.bought > 0 for counts in match.game.counts) == len({card.id for card in match.cards})
