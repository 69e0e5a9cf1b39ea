"""The estimates of a tournament, as tidy frames. docs/formats.md gives the meaning of each column."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np
import polars as pl

from kotsim.analysis.counts import Integers
from kotsim.analysis.deals import Moments, signs
from kotsim.analysis.frames import Columns, Frames, Row, estimate_columns
from kotsim.analysis.habits import HABIT_COLUMNS, habit_rows
from kotsim.limits import WHOLE_WIN
from kotsim.store.parts import Part, StoredRun
from kotsim.study.pairings import entrants, pairings

Pair = tuple[int, int]
VERDICTS = {1: "better", -1: "worse", 0: "undecided"}


@dataclass(frozen=True)
class TournamentResults(Frames):
    standings: pl.DataFrame
    gaps: pl.DataFrame
    matchups: pl.DataFrame
    habits: pl.DataFrame


_COLUMNS: dict[str, Columns] = {
    "tables": {"games": int, "deals": int, "pairings": int, "loops_cut": int},
    "standings": {"strategy": str, **estimate_columns("win_rate"), "rank": int, "invasion": str},
    "gaps": {"strategy": str, "other": str, **estimate_columns("difference"), "verdict": str},
    "matchups": {
        **{"strategy": str, "opponent": str, **estimate_columns("win_rate")},
        **{"edge": float, "edge_low": float, "edge_high": float, "verdict": str},
    },
    "habits": HABIT_COLUMNS,
}


class Scores:
    """What the deals of one table size add up to, in sixtieths of a win. Strategies go by their indices."""

    def __init__(self, names: list[str], players: int) -> None:
        self.names, self.players = names, players
        self.pairings = pairings(len(names), players)
        self.wins: defaultdict[int, Moments] = defaultdict(Moments)
        """In all of a strategy's seats and pairings."""
        self.gaps: defaultdict[Pair, Moments] = defaultdict(Moments)
        """One strategy's `wins` less another's."""
        self.lone_wins: defaultdict[Pair, Moments] = defaultdict(Moments)
        self.edges: defaultdict[Pair, Moments] = defaultdict(Moments)
        """A lone strategy's wins, times the number of its opponents, less theirs."""

    def add(self, arms: list[tuple[Integers, Integers]]) -> None:
        """Add some deals, given for every pairing the wins in each deal of the lone strategy and of its opponents."""
        wins = np.zeros((len(self.names), len(arms[0][0])), np.int64)
        for (lone, others), (its_wins, their_wins) in zip(self.pairings, arms, strict=True):
            wins[lone] += its_wins
            wins[others] += their_wins
            self.lone_wins[lone, others] += Moments.of(its_wins)
            self.edges[lone, others] += Moments.of(its_wins * (self.players - 1) - their_wins)
            if self.players == 2:
                self.lone_wins[others, lone] += Moments.of(their_wins)
        for index, own in enumerate(wins):
            self.wins[index] += Moments.of(own)
        for one, other in combinations(range(len(wins)), 2):
            self.gaps[one, other] += Moments.of(wins[one] - wins[other])

    @property
    def deals(self) -> int:
        return self.wins[0].deals


def analyse_tournament(run: StoredRun) -> TournamentResults:
    study = run.manifest.study
    names = [strategy.name for strategy in entrants(study)]
    sizes: dict[int, dict[str, list[Row]]] = {}
    for players in study.players:
        scores = Scores(names, players)
        parts = sorted((part for part in run.parts if part.players == players), key=lambda part: (part.first, part.arm))
        for _, same_deals in groupby(parts, lambda part: part.first):
            scores.add([wins_by_deal(run, part, names[scores.pairings[part.arm][0]]) for part in same_deals])
        size = sum(part.games for part in parts), scores.deals, len(scores.pairings), loops_cut_in(run, parts)
        sizes[players] = {"tables": [size], **ranking(scores), "habits": list(habit_rows(run, players))}
    return TournamentResults.of(_COLUMNS, sizes)


def loops_cut_in(run: StoredRun, parts: list[Part]) -> int:
    return sum(run.read(part, "tallies").filter(measure="loops_cut")["value"].item() for part in parts)


def wins_by_deal(run: StoredRun, part: Part, lone: str) -> tuple[Integers, Integers]:
    seats = run.read(part, "seats", ["strategy", "win"])
    won = np.rint(seats["win"].to_numpy() * WHOLE_WIN).astype(np.int64).reshape(-1, part.players**2)
    its_wins = (won * (seats["strategy"] == lone).to_numpy().reshape(won.shape)).sum(axis=1)
    return its_wins, won.sum(axis=1) - its_wins


def ranking(scores: Scores) -> dict[str, list[Row]]:
    """Return the rows of `standings`, `gaps` and `matchups`, the strongest strategy first."""
    names, players = scores.names, scores.players
    order = sorted(range(len(names)), key=lambda index: -scores.wins[index].total)
    gaps, edges = _judged(scores.gaps), _judged(scores.edges)
    # In each deal a strategy plays `played` games, in which it holds one seat and all but one equally often.
    played = 2 * len(scores.pairings) // len(names) * players
    most, games = WHOLE_WIN * played, played * scores.deals
    whole = most * players // 2

    def standings() -> Iterator[Row]:
        for index in order:
            rivals = [other for other in order if other != index]
            rank = 1 + sum(gaps[other, index][1] > 0 for other in rivals)
            invasion = {1: "invaded", 0: "undecided", -1: "resists"}[max(edges[other, index][1] for other in rivals)]
            yield names[index], *scores.wins[index].rate(whole, games, most=most), rank, invasion

    def differences() -> Iterator[Row]:
        # The games of the two strategies, less those that they share.
        behind = 2 * games - games // (len(names) - 1)
        for one, other in combinations(order, 2):
            gap, sign = gaps[one, other]
            yield names[one], names[other], *gap.rate(whole, behind, -most, most), VERDICTS[sign]

    return {"standings": list(standings()), "gaps": list(differences()), "matchups": _matchups(scores, order, edges)}


def _matchups(scores: Scores, order: list[int], edges: dict[Pair, tuple[Moments, int]]) -> list[Row]:
    whole, games = WHOLE_WIN * scores.players, scores.deals * scores.players
    rows: list[Row] = []
    for lone, others in ((lone, others) for lone in order for others in order if lone != others):
        edge, sign = edges[lone, others]
        rate = scores.lone_wins[lone, others].rate(whole, games)
        lead = edge.rate(whole * (scores.players - 1), games, least=-whole)
        rows.append((scores.names[lone], scores.names[others], *rate, *lead[:3], VERDICTS[sign]))
    return rows


def _judged(differences: dict[Pair, Moments]) -> dict[Pair, tuple[Moments, int]]:
    """Give each difference its sign, as one family. A pair that is given one way round only is also turned about."""
    given = dict(
        zip(differences, zip(differences.values(), signs(list(differences.values())), strict=True), strict=True)
    )
    return {(other, one): (-moments, -sign) for (one, other), (moments, sign) in given.items()} | given
