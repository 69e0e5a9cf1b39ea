"""Playing a position out, to find the best options. docs/advise.md explains the method."""

from collections import Counter
from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from kotsim.analysis.intervals import Estimate
from kotsim.analysis.paired import Integers, Moments, Paired, holm_verdicts
from kotsim.engine.hands import faces_in, hand_of
from kotsim.engine.setup import new_game
from kotsim.engine.terms import NONE, Move
from kotsim.limits import WHOLE_WIN
from kotsim.native.records import address, new_record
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


class Played(NamedTuple):
    scores: Integers
    """By seat and playout: the win less any luck that was measured, in sixtieths."""
    moves_made: int
    """The playouts in which the shop allowed the option."""
    survivals: int
    """And those in which the active monster outlived its turn."""


def _standing(option: Choice, score: int, survivals: int) -> tuple[int, ...]:
    """The best is least. Sure death comes last, however small the other chances. A tie goes to the larger keep."""
    return not survivals, -score, -survivals, -len(option.kept)


class Board:
    def __init__(self, situation: Situation, strategy: Strategy, seed: int, announce: Callable[[], None]) -> None:
        self.situation, scenario = situation, situation.scenario
        players = len(scenario.monsters)
        arm = Arm(0, players, seed, scenario.rules, scenario.cards, (strategy,), ((0,) * players,))
        compile_engine([arm], announce, also=[*ENTRIES, *PLAYOUT_ENTRIES])
        self._match, self._start = Match(arm), new_game(scenario.rules, scenario.cards, players)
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

    def play(self, option: Choice, first: int, count: int) -> Played:
        playouts = self._playouts
        playouts.kept, playouts.move = hand_of(option.kept), _MOVES[option.shopping]
        playouts.slot, playouts.moves_made, playouts.survivals = NONE if option.slot is None else option.slot, 0, 0
        starts = range(0, count, BATCH_PLAYOUTS)
        batches = [self._play_batch(first + done, min(BATCH_PLAYOUTS, count - done)) for done in starts]
        return Played(np.concatenate(batches).T, int(playouts.moves_made), int(playouts.survivals))

    def _play_batch(self, first: int, count: int) -> Integers:
        self._match.call(play_out, self._start, self._playouts, first, count)
        self.played += count
        return np.array(self._playouts.scores[:count], np.int64)[:, : self._match.arm.players]


def weigh(board: Board, playouts: int) -> dict[str, Any]:
    """Return the rows of `monsters` and `options`. Those rest on playouts from 0, and screening on later ones."""
    scenario = board.situation.scenario
    options = _options(board, playouts)
    kept = board.own_keep() if board.situation.rolls_left else None
    own = next((option for option in options if option.kept == kept), None)
    finalists = _screened(board, options, own, playouts) or [Choice("", board.situation.dice)]
    played = {option: board.play(option, 0, playouts) for option in finalists}
    finalists.sort(key=lambda each: _standing(each, played[each].scores[scenario.active].sum(), played[each].survivals))
    wins = [(option, played[option].scores) for option in finalists]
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
    allowed = [option for option in purchases(situation) if board.play(option, playouts, trials).moves_made]
    return allowed if len(allowed) > 1 else []


def _screened(board: Board, options: list[Choice], own: Choice | None, playouts: int) -> list[Choice]:
    """Drop the worse half, round by round, but never the strategy's own choice."""
    active, first = board.situation.scenario.active, playouts
    totals, survivals = Counter[Choice](), Counter[Choice]()
    while len(options) > FINALISTS:
        count = max(_ROUND_BUDGET * playouts // len(options), _FEWEST_SCREENED)
        for option in options:
            played = board.play(option, first, count)
            totals[option] += int(played.scores[active].sum())
            survivals[option] += played.survivals
        first += count
        ranked = sorted(
            options, key=lambda option: (option != own, _standing(option, totals[option], survivals[option]))
        )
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
