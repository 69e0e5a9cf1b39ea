"""Playing a task into a frame for each table. docs/formats.md gives the meaning of each column."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from kotsim import limits
from kotsim.errors import RunFailed
from kotsim.messages import listed
from kotsim.native.records import field_hints
from kotsim.runner.batch import Habits
from kotsim.runner.match import Match
from kotsim.runner.plan import Arm, Task, fitting
from kotsim.runner.tallies import Health, Ratio
from kotsim.store.layout import EVOLUTIONS, game_number
from kotsim.vocabulary import Ending, Stage, word
from kotsim.wording import counted

Columns = dict[str, Any]
_Tally = tuple[str, str | None, str | None, int | None, int]

_TRIAL_GAMES, _PACED_GAMES = 64, 512
_MOST_BLAMED = 3
_OF_GAMES = ("turns", "ending", "winners", "bought", "evolved")
_OF_SEATS = ("points", "health", "eliminated_on", "luck", "monster")
_OF_PURCHASES = ("seat", "card", "turn", "price")
_OF_STAGES = ("stage_seat", "evolution", "stage_turn", "stage")
_TALLIES = {
    "measure": pl.String,
    "strategy": pl.String,
    "card": pl.String,
    "step": pl.Int32,
    "value": pl.Int64,
}


def play_task(task: Task) -> dict[str, pl.DataFrame]:
    return play_frames(Match(task.arm), task)


def play_frames(match: Match, task: Task, *, with_zeros: bool = False) -> dict[str, pl.DataFrame]:
    """`with_zeros` lists every step of the tallies' series."""
    arm = task.arm
    columns = play_columns(match, task.first, task.first + task.games)
    indices = np.arange(task.first, task.first + task.games)
    numbers = game_number(arm.players, arm.number, 0) + indices
    frames = {
        "games": _games(match, numbers, indices, columns),
        "seats": _seats(match, numbers, indices, columns, with_luck=task.with_luck or match.measures_luck),
        "cards": _purchases(match, numbers, columns),
        "tallies": _tallies(match, int(columns["loops_cut"].sum()), with_zeros),
    }
    if task.with_monsters or arm.rules.evolutions:
        monsters = named(columns["monster"], arm.rules.roster) if arm.rules.roster else pl.lit(None, pl.String)
        frames["seats"] = frames["seats"].with_columns(monster=monsters)
        frames[EVOLUTIONS] = _evolutions(match, numbers, columns)
    return frames


def play_columns(match: Match, first: int, end: int, *, with_logs: bool = True) -> Columns:
    """Play some games, and return the arrays of `Rows` joined over their batches."""
    rows: Any = match.rows
    batch = {name: rows[name] for name in (*_OF_GAMES, *_OF_SEATS, *_OF_PURCHASES, *_OF_STAGES)}
    pieces: dict[str, list[Any]] = {name: [] for name in batch}
    loops_cut, played, held = [], 0, 0
    while first + played < end:
        games = match.play(first + played, end)
        purchases, stages = (int(rows[log]) * with_logs for log in ("purchases", "stages"))
        played, held = played + games, held + purchases + stages
        loops_cut.append(rows["loops_cut"])
        lengths = {_OF_GAMES: games, _OF_SEATS: games * match.arm.players, _OF_PURCHASES: purchases, _OF_STAGES: stages}
        for names, length in lengths.items():
            for name in names:
                pieces[name].append(batch[name][:length].copy())
        if held > limits.MAX_PART_PURCHASES:
            raise _too_many_purchases(
                match, np.concatenate([*pieces["card"], *pieces["evolution"]]), played, any(loops_cut)
            )
    return {name: np.concatenate(arrays) for name, arrays in pieces.items()} | {"loops_cut": np.array(loops_cut)}


def _too_many_purchases(match: Match, cards: Any, games: int, loops: bool) -> RunFailed:
    times = np.bincount(cards)
    most = [index for index in np.argsort(-times, kind="stable")[:_MOST_BLAMED] if 2 * times[index] > times.max()]
    names = listed([f"{match.cards[index].name} (cards.{match.cards[index].id})" for index in most], "and")
    cause = f"{names} can be bought in an endless loop" if loops else f"Monsters buy {names} again and again"
    return RunFailed(
        f"{cause}: {counted(games, 'game')} of {match.arm.players} players had {len(cards):,} purchases, and one part "
        f"of a run holds at most {limits.MAX_PART_PURCHASES:,}. A card that pays back its price needs a higher one. "
        "To see what happens, run 10 games and give `kotsim replay`."
    )


def fitting_games(arms: Sequence[Arm], part_games: int) -> int:
    """Return how many games fit a part, going by each arm's first few games.

    A deck that loops is left to pass the limit, since its user is better served by hearing of that at once.
    """
    for arm in arms:
        if arm.cards:
            trial = play_columns(Match(arm), 0, _TRIAL_GAMES)
            logged = (trial["bought"] + trial["evolved"]).mean()
            part_games = fitting(part_games, 0 if trial["loops_cut"].any() else logged)
    return part_games


def refuse_endless(arm: Arm, games: int) -> None:
    """Stop now if a loop takes so many games past the limit. Each would be branched hundreds of times before then."""
    match = Match(arm)
    if play_columns(match, 0, _TRIAL_GAMES)["loops_cut"].any():
        play_columns(match, 0, games)


def pace_of(arm: Arm) -> float:
    """Return the seconds that one of an arm's games takes, going by its first few."""
    match = Match(arm)
    play_columns(match, 0, _TRIAL_GAMES, with_logs=False)  # to warm the caches
    start = time.process_time()
    play_columns(match, 0, _PACED_GAMES, with_logs=False)
    return (time.process_time() - start) / _PACED_GAMES


def win_shares(winners: Any, players: int) -> Any:
    """Return each seat's win, a row for each game, given each game's set of winners."""
    won = np.arange(1 << players)[:, None] >> np.arange(players) & 1
    return (won / np.maximum(won.sum(axis=1, keepdims=True), 1)).take(winners, axis=0)


def named(codes: Any, names: list[str]) -> pl.Series:
    # Indexing takes a quarter of the time of `gather`, which passes the codes through two wider types.
    return pl.Series(names, dtype=pl.Enum(list(dict.fromkeys(names))))[np.asarray(codes)]


def _games(match: Match, numbers: Any, indices: Any, columns: Columns) -> pl.DataFrame:
    arm = match.arm
    return pl.DataFrame(
        {
            "game": numbers,
            "deal": game_number(arm.players, 0, 0) + indices // arm.games_per_deal,
            "players": np.full(len(numbers), arm.players, np.int8),
            "turns": columns["turns"],
            "ending": named(columns["ending"], [word(ending) for ending in Ending]),
        }
    )


def _seats(match: Match, numbers: Any, indices: Any, columns: Columns, *, with_luck: bool) -> pl.DataFrame:
    arm = match.arm
    strategies = np.array(arm.seatings, np.uint32).take(indices % len(arm.seatings), axis=0)
    eliminated_on = pl.Series(columns["eliminated_on"])
    return pl.DataFrame(
        {
            "game": numbers.repeat(arm.players),
            "seat": np.tile(np.arange(arm.players, dtype=np.int8), len(numbers)),
            "strategy": named(strategies.ravel(), [strategy.name for strategy in arm.strategies]),
            "win": win_shares(columns["winners"], arm.players).ravel(),
            "points": columns["points"],
            "health": columns["health"],
            "eliminated_on": eliminated_on.set(eliminated_on == 0, None),
        }
        | ({"luck": columns["luck"] / limits.WHOLE_WIN} if with_luck else {})
    )


def _purchases(match: Match, numbers: Any, columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "game": numbers.repeat(columns["bought"]),
            "seat": columns["seat"],
            "card": named(columns["card"], [card.id for card in match.cards]),
            "turn": columns["turn"],
            "price": columns["price"],
        }
    )


def _evolutions(match: Match, numbers: Any, columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "game": numbers.repeat(columns["evolved"]),
            "seat": columns["stage_seat"],
            "evolution": named(columns["evolution"], [card.id for card in match.cards]),
            "turn": columns["stage_turn"],
            "stage": named(columns["stage"], [*map(word, Stage)]),
        }
    )


def _tallies(match: Match, loops_cut: int, with_zeros: bool) -> pl.DataFrame:
    arm = match.arm
    rows = [*_card_tallies(match), *_habit_tallies(match), *_health_tallies(match, with_zeros)]
    rows.append(("loops_cut", None, None, None, loops_cut))
    labels = {"players": np.full(len(rows), arm.players, np.int8), "arm": np.full(len(rows), arm.number, np.int32)}
    columns = zip(_TALLIES.items(), zip(*rows, strict=True), strict=True)
    return pl.DataFrame(labels | {name: pl.Series(name, column, dtype) for (name, dtype), column in columns})


def _card_tallies(match: Match) -> Iterator[_Tally]:
    designs = sorted({card.id: index for index, card in reversed(list(enumerate(match.cards)))}.items())
    for measure in ("seen", "affordable", "used"):
        values = match.card_counts(measure)
        yield from ((measure, None, card, None, values[design]) for card, design in designs)


def _habit_tallies(match: Match) -> Iterator[_Tally]:
    habits: Any = match.rows.habits
    for strategy, ratios in zip(match.arm.strategies, habits.tolist(), strict=False):
        for habit, sums in zip(field_hints(Habits), ratios, strict=True):
            for kind, value in zip(field_hints(Ratio), sums, strict=True):
                yield f"{habit}.{kind}", strategy.name, None, None, value


def _health_tallies(match: Match, with_zeros: bool) -> Iterator[_Tally]:
    for measure in field_hints(Health):
        series = getattr(match.rows.game_health, measure)
        for kind in series.dtype.names:
            name, sums = f"{measure}.{kind}", enumerate(series[kind].tolist())
            yield from ((name, None, None, step, value) for step, value in sums if value or with_zeros)
