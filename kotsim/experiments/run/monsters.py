"""A run with a roster: how the monsters rank, their duels, and what became of their evolutions."""

from collections.abc import Iterator
from itertools import combinations, permutations

import polars as pl

from kotsim.analysis.frames import Columns, Row, bounded_columns, estimate_columns
from kotsim.analysis.intervals import Estimate, difference_of, z_score
from kotsim.analysis.monsters import MonsterCounts, count_monsters
from kotsim.analysis.tallies import Tallies
from kotsim.experiments.cards.analysis import is_counted
from kotsim.store.parts import StoredRun
from kotsim.study.evolutions import kind_of
from kotsim.study.game import Rules, monster_name
from kotsim.study.players import played_by
from kotsim.vocabulary import Action, Trigger

_RATE = {**estimate_columns("win_rate"), "verdict": str}
MONSTER_COLUMNS: dict[str, Columns] = {
    "monsters": {"monster": str, "name": str, "rank": int, **_RATE},
    "duels": {"monster": str, "opponent": str, **_RATE},
    "evolutions": {
        **{"evolution": str, "name": str, "monster": str, "kind": str},
        **{"drawn": int, "kept": int, "played": int, "used": int, "never_played": bool},
    },
}
_SECOND_COLUMNS: Columns = {
    **{"players": int, "played_by": str, **MONSTER_COLUMNS["monsters"]},
    **{**bounded_columns("difference"), "differs": bool, "overtakes": str},
}


def _side(wide: Estimate, level: float) -> str:
    if wide.low is None or wide.high is None:
        return "undecided"
    return "above" if wide.low > level else "below" if wide.high < level else "undecided"


def _ranking(counts: MonsterCounts, roster: list[str], players: int) -> Iterator[Row]:
    """Verdicts are against a fair share, and allow for the number of monsters."""
    rates = {monster: counts.rate(counts.wins[monster]) for monster in roster}
    for rank, monster in enumerate(sorted(roster, key=lambda each: -(rates[each].value or 0)), 1):
        verdict = _side(counts.rate(counts.wins[monster], len(roster)), 1 / players)
        yield monster, monster_name(monster), rank, *rates[monster], verdict


def monster_rows(run: StoredRun, players: int, tallies: Tallies) -> dict[str, list[Row]]:
    rules = run.manifest.study.rules
    counts, pairs = count_monsters(run, players), len([*combinations(rules.roster, 2)])
    duels: list[Row] = [
        (*pair, *counts.rate(counts.duels[pair]), _side(counts.rate(counts.duels[pair], pairs), 1 / 2))
        for pair in permutations(rules.roster, 2)
        if counts.duels[pair].deals
    ]
    ranking = [*_ranking(counts, rules.roster, players)]
    return {"monsters": ranking, "duels": duels, "evolutions": [*_evolutions(counts, rules, tallies)]}


def _evolutions(counts: MonsterCounts, rules: Rules, tallies: Tallies) -> Iterator[Row]:
    for each in rules.evolutions:
        rejected, kept, played = (counts.stages[each.id, stage] for stage in ("rejected", "kept", "played"))
        lasting = [effect for effect in each.effects if effect.on != Trigger.BUY and effect.do != Action.REQUIRES]
        used = tallies.of_cards["used", each.id] if any(map(is_counted, lasting)) else None
        yield each.id, each.name, each.monster, kind_of(each), rejected + kept, kept, played, used, not played


def second_opinion(run: StoredRun, second: StoredRun) -> pl.DataFrame:
    """Rank the monsters in a run by another strategy, and say where that is shown to differ from the first.

    One monster *overtakes* another if their intervals, widened to hold together, lie apart in both runs, and in
    opposite orders.
    """
    roster, rows = run.manifest.study.rules.roster, list[Row]()
    for players in run.manifest.study.players:
        ours, theirs = count_monsters(run, players), count_monsters(second, players)
        for row in _ranking(theirs, roster, players):
            monster = str(row[0])
            pair = theirs.rate(theirs.wins[monster]), ours.rate(ours.wins[monster])
            differs = _side(difference_of(*pair, z_score(len(roster)) / z_score()), 0) != "undecided"
            overtaken = [
                other for other in roster if _is_above(theirs, monster, other) and _is_above(ours, other, monster)
            ]
            who = played_by(second.manifest.study.strategies)
            rows.append((players, who, *row, *difference_of(*pair)[:3], differs, ",".join(overtaken)))
    return pl.DataFrame(rows, _SECOND_COLUMNS, orient="row")


def _is_above(counts: MonsterCounts, monster: str, other: str) -> bool:
    one, another = (counts.rate(counts.wins[each], len(counts.wins)) for each in (monster, other))
    return another.high is not None and _side(one, another.high) == "above"
