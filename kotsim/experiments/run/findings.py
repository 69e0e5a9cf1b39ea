"""What a plain run shows to be out of balance. Each concern has a stated limit, which a whole interval must pass."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kotsim.experiments.compare.plan import COMPARE
from kotsim.experiments.rebalance.plan import REBALANCE
from kotsim.experiments.run.analysis import Results
from kotsim.experiments.run.plan import RUN
from kotsim.experiments.tournament.plan import TOURNAMENT
from kotsim.limits import MAX_HEALTH
from kotsim.messages import listed
from kotsim.report.commands import MORE_GAMES, replay_command, study_command
from kotsim.report.page import Finding
from kotsim.store.manifest import Manifest
from kotsim.study.players import played_by
from kotsim.wording import counted, percent, points

# `LIMITS` says what each of these means.
FEWEST_GAMES = 100
SEAT_GAP = 0.02
STRATEGY_GAP = 0.05
NO_WINNER = 0.01
RARE_WIN = 0.1
LONG_WAIT = 0.25
RUNAWAY = 0.75
_SPOILT_GAME = 0.2
"""A dull game ranks as this much of a win that goes to the wrong player."""
_LOST_WAY = 0.5
"""A game that a rare way of winning falls short by ranks as this much of one."""
_ONLY_SOME = 0.1
"""What does not hold for stronger players ranks as this much of what does."""
_HEALTH_TRIALS = (2, 4)
"""By how much a suggested fix changes the starting health."""
_GROWTH = 4
"""So many times the games halve an interval."""

LIMITS = (
    f"A finding needs {FEWEST_GAMES} games, and its whole interval beyond a limit: {SEAT_GAP * 100:.0f} points between "
    f"seats; a strategy {STRATEGY_GAP * 100:.0f} points above a fair share; {NO_WINNER:.0%} of games with no winner; "
    f"fewer than {RARE_WIN:.0%} won on points, or by knockout; {LONG_WAIT:.0%} of games of which somebody sits out "
    f"half; a leader at half time who wins {RUNAWAY:.0%}. Each is told for the table size where it is largest."
)


@dataclass(frozen=True)
class _Concern:
    subject: str
    estimate: Mapping[str, Any]
    limit: float
    finding: Finding
    """What to say if it is shown."""
    measure: str = ""
    """Its name in `strong_play`."""
    below: bool = False
    """It is the values below the limit that are wrong."""

    def passes(self, bound: str) -> bool:
        return bool(self.estimate[bound] < self.limit if self.below else self.estimate[bound] > self.limit)

    @property
    def is_shown(self) -> bool:
        return self.estimate["games"] >= FEWEST_GAMES and self.passes("low") and self.passes("high")

    @property
    def is_possible(self) -> bool:
        return self.estimate["games"] < FEWEST_GAMES or self.passes("low") or self.passes("high")


def run_findings(manifest: Manifest, results: Results, strong_play: Sequence[Mapping[str, Any]] = ()) -> list[Finding]:
    """A concern that the games of `strong_play` rule out is told as one that depends on who plays."""
    sizes = results.by_table_size()
    concerns = [each for here in sizes for look in _CONCERNS for each in look(manifest, here) if each.estimate["games"]]
    shown = sorted((each for each in concerns if each.is_shown), key=lambda each: -each.finding.importance)
    findings = []
    for subject in dict.fromkeys(each.subject for each in shown):
        told = [_beside_strong_play(each, manifest, strong_play) for each in shown if each.subject == subject]
        worst, *others = [each for each, holds in told if holds] or [told[0][0]]
        also = sorted({str(each.estimate["players"]) for each in others} - {str(worst.estimate["players"])})
        text = worst.finding.text + (f" This also shows with {listed(also, 'and')} players." if also else "")
        findings.append(replace(worst.finding, text=text))
    return findings or [_nothing_shown(manifest, results, concerns)]


def _beside_strong_play(
    concern: _Concern, manifest: Manifest, strong_play: Sequence[Mapping[str, Any]]
) -> tuple[_Concern, bool]:
    """Return a concern with what stronger players make of it, and whether it may hold for them too."""
    key, finding = (concern.estimate["players"], concern.measure), concern.finding
    row = next((row for row in strong_play if (row["players"], row["measure"]) == key and row["games"]), None)
    if row is None or manifest.study.has_expert:
        return concern, True
    figure = (points if concern.measure == "seat_advantage" else percent)(row, "value")
    theirs = f"Between the stronger {row['played_by']} bots it is {figure}, from {counted(row['games'], 'game')}."
    if replace(concern, estimate=row).is_possible:
        return replace(concern, finding=replace(finding, text=f"{finding.text} {theirs}")), True
    who = played_by(manifest.study.strategies)
    text = f"This holds for the bot {who}, but not for stronger players. {finding.text} {theirs}"
    return replace(concern, finding=Finding(text, finding.importance * _ONLY_SOME, finding.chart)), False


def _nothing_shown(manifest: Manifest, results: Results, concerns: list[_Concern]) -> Finding:
    games = counted(manifest.games, "game")
    unsettled = list(dict.fromkeys(each.subject for each in concerns if each.is_possible))
    if not unsettled:
        subjects = listed(list(dict.fromkeys(each.subject for each in concerns)), "or")
        return Finding(f"Nothing stands out. These {games} rule out {subjects}.", 0.0)
    most = max(results.tables["games"].to_list())
    text = f"Nothing can be told yet from {games}."
    if most >= FEWEST_GAMES:
        text += f" They neither show nor rule out {listed(unsettled, 'or')}."
    command = study_command(manifest, RUN, "--games", str(max(MORE_GAMES, _GROWTH * most)))
    return Finding(text, 0.0, command=command, purpose="Play more games")


def _figure(row: Mapping[str, Any], key: str) -> str:
    return f"{percent(row, key)} of {counted(row['games'], 'game')}"


def _fix(manifest: Manifest, players: int, change: str) -> dict[str, str]:
    command = study_command(manifest, COMPARE, "--players", str(players), "--vary", change)
    return {"command": command, "purpose": "Test a fix"}


def _example(manifest: Manifest, here: Results, kind: str) -> dict[str, str]:
    games = here.examples.filter(kind=kind)["game"]
    return {"command": replay_command(manifest, games[0]), "purpose": "Replay an example"} if len(games) else {}


def _seats(manifest: Manifest, here: Results) -> Iterator[_Concern]:
    if manifest.study.seating == "fixed" and here.strategies.height > 1:
        return
    row, rates = here.seat_advantage.row(0, named=True), here.seats["win_rate"].to_list()
    players, best, worst = row["players"], row["best_seat"], row["worst_seat"]
    text = (
        f"Seats are unequal with {players} players: seat {best}{'' if best else ', which starts,'} wins "
        f"{rates[best]:.1%} and seat {worst} wins {rates[worst]:.1%}. The gap is {points(row, 'seat_advantage')}, "
        f"from {counted(row['games'], 'game')}."
    )
    usual = (
        "branchings",
        "precision",
        "trunk_games",
        "measure",
        "hold",
        "max_changes",
        *["--strategies"] * (not manifest.study.has_expert),
    )
    command = study_command(manifest, REBALANCE, "--seats-only", but=usual)
    remedy = f"give the {'later' if best < worst else 'weaker'} seats a head start"
    finding = Finding(text, row["seat_advantage"], "seats", command, "Level the seats", "the seats are unequal", remedy)
    yield _Concern("a seat advantage", row, SEAT_GAP, finding, "seat_advantage")


def _strategies(manifest: Manifest, here: Results) -> Iterator[_Concern]:
    if here.strategies.height == 1:
        return
    row = max(here.strategies.to_dicts(), key=lambda each: each["win_rate"])
    players, fair = row["players"], 1 / row["players"]
    text = (
        f"One strategy stands out with {players} players: each seat that plays {row['strategy']} wins "
        f"{_figure(row, 'win_rate')}, against a fair share of {fair:.1%}."
    )
    if manifest.study.seating == "fixed":
        text += " Seating is fixed, so the seat may be the cause."
    command = study_command(manifest, TOURNAMENT, "--players", str(players))
    finding = Finding(
        text, row["win_rate"] - fair, "strategies", command, "Try it against each rival", "one strategy wins too often"
    )
    yield _Concern("a dominant strategy", row, fair + STRATEGY_GAP, finding)


def _endings(manifest: Manifest, here: Results) -> Iterator[_Concern]:
    endings = {row["ending"]: row for row in here.endings.to_dicts()}
    players, health = endings["points"]["players"], manifest.study.rules.health
    for ending, what in (("turn_limit", "reach the turn limit"), ("nobody", "end with every monster knocked out")):
        row = endings[ending]
        text = f"Games go without a winner with {players} players: {_figure(row, 'share')} {what}."
        finding = Finding(text, row["share"], fault="some games have no winner", **_example(manifest, here, ending))
        yield _Concern(f"games that {what}", row, NO_WINNER, finding, f"ending.{ending}")
    for ending, way, step in (("points", "on points", 1), ("knockout", "by knockout", -1)):
        row = endings[ending]
        text = f"Winning {way} is rare with {players} players: it decides {_figure(row, 'share')}."
        trials = sorted({min(max(health + step * change, 1), MAX_HEALTH) for change in _HEALTH_TRIALS})
        fix = _fix(manifest, players, "rules.health=" + ",".join(map(str, trials)))
        finding = Finding(
            text,
            (RARE_WIN - row["share"]) * _LOST_WAY,
            fault=f"winning {way} is rare",
            remedy=f"try {'more' if step > 0 else 'less'} health",
            **fix,
        )
        yield _Concern(f"too few wins {way}", row, RARE_WIN, finding, f"ending.{ending}", below=True)


def _waiting(manifest: Manifest, here: Results) -> Iterator[_Concern]:
    row = here.knockouts.filter(measure="long_wait").row(0, named=True)
    players = row["players"]
    text = (
        f"Players are left watching with {players} players: in {_figure(row, 'value')}, a monster is knocked out "
        "with half of the game or more still to play."
    )
    example = _example(manifest, here, "long_wait")
    finding = Finding(text, (row["value"] - LONG_WAIT) * _SPOILT_GAME, fault="players are left watching", **example)
    yield _Concern("long waits after a knockout", row, LONG_WAIT, finding, "long_wait")


def _runaway(manifest: Manifest, here: Results) -> Iterator[_Concern]:
    for row in here.half_time.drop_nulls("win_rate").to_dicts():
        players = row["players"]
        text = f"Comebacks are rare with {players} players: the leader at half time wins {_figure(row, 'win_rate')}."
        health = manifest.study.rules.health
        fix = _fix(manifest, players, f"rules.health={max(health - _HEALTH_TRIALS[0], 1)}")
        finding = Finding(
            text,
            (row["win_rate"] - RUNAWAY) * _SPOILT_GAME,
            fault="comebacks are rare",
            remedy="try less health",
            **fix,
        )
        yield _Concern("a runaway leader", row, RUNAWAY, finding, "half_time")


_CONCERNS: tuple[Callable[[Manifest, Results], Iterator[_Concern]], ...] = (
    _seats,
    _strategies,
    _endings,
    _waiting,
    _runaway,
)
