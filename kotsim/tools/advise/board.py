"""Playing a position out, to find the best options. docs/advise.md explains the method."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from kotsim.analysis.intervals import Estimate
from kotsim.analysis.paired import Integers, Moments, Paired, holm_verdicts
from kotsim.engine.hands import faces_in, hand_of
from kotsim.engine.setup import new_game
from kotsim.engine.terms import NONE, Move
from kotsim.engine.turn import play_unwatched
from kotsim.limits import WHOLE_WIN
from kotsim.native.records import address, new_record
from kotsim.players.plugins.watchdog import call_watched
from kotsim.runner.match import Match, compile_engine
from kotsim.runner.plan import Arm
from kotsim.study.messages import Where
from kotsim.study.model import Strategy
from kotsim.study.vocabulary import Action, Face
from kotsim.tools.advise.playouts import (
    BATCH_PLAYOUTS,
    OWN_CHOICE,
    PLAYOUT_ENTRIES,
    STAND_INS,
    Playouts,
    dice_to_roll,
    play_out,
)
from kotsim.tools.advise.position import Choice, Situation, keeps, purchases
from kotsim.tools.scenario.player import ENTRIES, load_position
from kotsim.wording import counted

_MOVES = {"": OWN_CHOICE, "pass": NONE, "buy": Move.BUY, "sweep": Move.SWEEP}

Row = dict[str, Any]

FINALISTS = 5
_ROUND_BUDGET = 2
"""What a round of screening plays in all, as a multiple of one finalist's playouts."""
_FEWEST_SCREENED = 16
"""Playouts of an option in one round, however few were asked for."""


class Board:
    def __init__(self, situation: Situation, strategy: Strategy, seed: int, announce: Callable[[], None]) -> None:
        self.situation, scenario = situation, situation.scenario
        players = len(scenario.monsters)
        arm = Arm(0, players, seed, scenario.rules, scenario.cards, (strategy,), ((0,) * players,))
        compile_engine([arm], announce, also=[*ENTRIES, *PLAYOUT_ENTRIES])
        self._match, self._start = Match(arm), new_game(scenario.rules, scenario.cards, players)
        self._match.lineup.play = play_unwatched.address
        load_position(self._start, scenario)
        self._playouts = playouts = new_record(Playouts)
        playouts.stand_in.decisions[:] = [decision.address for decision in STAND_INS]
        playouts.stand_in.bot_state = address(playouts)
        playouts.market_size, playouts.has_dice = situation.market_size, bool(situation.dice)
        playouts.dice, playouts.rolls_left = hand_of(situation.dice), situation.rolls_left
        self.played = 0

    def check_dice(self, where: Where) -> None:
        """Refuse dice that the active monster, with its cards and tokens, could not have before it."""
        situation, scenario = self.situation, self.situation.scenario
        name, dice = scenario.monsters[scenario.active].name, dice_to_roll(self._start)
        if situation.dice and len(situation.dice) != dice:
            raise (where / "dice").refuse(f"{name} rolls {dice} in this turn, not {len(situation.dice)}.")
        rolls = scenario.rules.rolls + int(self._start.table.monsters[scenario.active].amounts[Action.EXTRA_ROLLS])
        if situation.rolls_left >= rolls:
            raise (where / "rolls_left").refuse(
                f"{name} has {counted(rolls, 'roll')}, so at most {rolls - 1} can follow the one that is showing."
            )

    def own_keep(self) -> tuple[Face, ...]:
        """Return the dice that the strategy itself would keep."""
        self._playouts.kept = self._playouts.move = OWN_CHOICE
        self._play_batch(0, 1)
        return tuple(faces_in(self._playouts.kept))

    def play(self, option: Choice, first: int, count: int) -> tuple[Integers, int]:
        """Return the wins, in sixtieths by seat and playout, and in how many playouts the shop allowed the option."""
        match, playouts = self._match, self._playouts
        playouts.kept, playouts.move = hand_of(option.kept), _MOVES[option.shopping]
        playouts.slot, playouts.moves_made = NONE if option.slot is None else option.slot, 0
        starts = range(0, count, BATCH_PLAYOUTS)
        batches = [self._play_batch(first + done, min(BATCH_PLAYOUTS, count - done)) for done in starts]
        won = np.concatenate(batches) >> np.arange(match.arm.players)[:, None] & 1
        return won * WHOLE_WIN // np.maximum(won.sum(axis=0), 1), int(playouts.moves_made)

    def _play_batch(self, first: int, count: int) -> Integers:
        """Return each playout's winners, as a set of seats."""
        match = self._match
        records = match.game, self._start, match.lineup, self._playouts
        match.check(first + call_watched(match.bots, play_out, *records, first, count))
        self.played += count
        return np.array(self._playouts.winners[:count], np.int64)


def weigh(board: Board, playouts: int) -> dict[str, Any]:
    """Return the rows of `monsters` and `options`. Those rest on playouts from 0, and screening on later ones."""
    scenario = board.situation.scenario
    options = _options(board, playouts)
    kept = board.own_keep() if board.situation.rolls_left else None
    own = next((option for option in options if option.kept == kept), None)
    finalists = _screened(board, options, own, playouts) or [Choice("", board.situation.dice)]
    wins = [(option, board.play(option, 0, playouts)[0]) for option in finalists]
    wins.sort(key=lambda pair: (-pair[1][scenario.active].sum(), -len(pair[0].kept)))
    best = wins[0][1]
    return {
        "own_choice": own.text if own else None,
        "options_tried": len(options),
        "monsters": [{"name": each.name, **_chance(best[seat])} for seat, each in enumerate(scenario.monsters)],
        "options": _option_rows([(option, won[scenario.active]) for option, won in wins]) if options else [],
    }


def _options(board: Board, playouts: int) -> list[Choice]:
    situation = board.situation
    if not situation.dice or situation.rolls_left:
        return keeps(situation.dice) if situation.dice else []
    trials = max(playouts // FINALISTS, _FEWEST_SCREENED)
    allowed = [option for option in purchases(situation) if board.play(option, playouts, trials)[1]]
    return allowed if len(allowed) > 1 else []


def _screened(board: Board, options: list[Choice], own: Choice | None, playouts: int) -> list[Choice]:
    """Drop the worse half, round by round, but never the strategy's own choice. A tie goes to the larger keep."""
    active, first = board.situation.scenario.active, playouts
    totals = dict.fromkeys(options, 0)
    while len(options) > FINALISTS:
        count = max(_ROUND_BUDGET * playouts // len(options), _FEWEST_SCREENED)
        for option in options:
            totals[option] += int(board.play(option, first, count)[0][active].sum())
        first += count
        ranked = sorted(options, key=lambda option: (option != own, -totals[option], -len(option.kept)))
        options = ranked[: max(len(options) // 2, FINALISTS)]
    return options


def _chance(wins: Integers) -> Row:
    return dict(zip(("chance", "low", "high", "games"), Moments.of(wins).rate(WHOLE_WIN, len(wins)), strict=True))


def _option_rows(ranked: list[tuple[Choice, Integers]]) -> list[Row]:
    """Any finalist might have come first, so the verdicts allow for every pair. Those with the first are first."""
    shown = holm_verdicts([Moments.of(other - one) for (_, one), (_, other) in combinations(ranked, 2)])
    rows = []
    for place, (option, wins) in enumerate(ranked):
        paired = Paired(WHOLE_WIN, is_share=True)
        paired.add(ranked[0][1], wins)
        gap = paired.difference() if place else Estimate(None, None, None, 0)
        rows.append(
            {"option": option.text, **_chance(wins)}
            | dict(zip(("difference", "difference_low", "difference_high"), gap[:3], strict=True))
            | {"verdict": "first" if not place else "worse" if shown[place - 1] else "undecided"}
        )
    return rows
