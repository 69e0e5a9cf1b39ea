"""What a scenario comes to, in the form of its `[expect]` table."""

from collections.abc import Sequence
from typing import Any

from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.study.values import word
from kotsim.vocabulary import Place

Result = dict[str, Any]


def result_of(table: Table, names: Sequence[str], ids: Sequence[str]) -> Result:
    return {
        "over": bool(table.over),
        "winners": [name for seat, name in enumerate(names) if table.winners >> seat & 1],
        "next": None if table.over else names[table.active],
        "market": [ids[card] for card in table.market[: table.rules.market_size] if card != NONE],
        "draw_pile_size": int(table.draw_size),
        "discard_pile_size": int(table.discard_size),
        "monsters": {name: _monster(table, table.monsters[seat], ids) for seat, name in enumerate(names)},
    }


def _monster(table: Table, monster: Monster, ids: Sequence[str]) -> Result:
    cards = monster.cards[: monster.card_count]
    copied = [ids[target] for card in cards if (target := table.holdings[card].acts_as) not in (card, NONE)]
    return {
        "health": int(monster.health),
        "points": int(monster.points),
        "energy": int(monster.energy),
        "place": word(Place(monster.place)),
        "cards": sorted(ids[card] for card in cards),
        "mimic": copied[0] if copied else "",
        "poison": int(monster.poison),
        "shrink": int(monster.shrink),
    }
