"""A position made ready to be played out."""

from collections.abc import Callable

import numpy as np

from kotsim.advice.options import Option
from kotsim.analysis.deals import Integers
from kotsim.engine.hands import faces_in, hand_of
from kotsim.engine.terms import NONE, Move
from kotsim.engine.turn import play_unwatched
from kotsim.game_setup import new_game
from kotsim.limits import WHOLE_WIN
from kotsim.native.records import address, new_record
from kotsim.runner.compile import compile_engine
from kotsim.runner.match import Match
from kotsim.runner.playouts import (
    BATCH_PLAYOUTS,
    OWN_CHOICE,
    PLAYOUT_ENTRIES,
    STAND_INS,
    Playouts,
    dice_to_roll,
    play_out,
)
from kotsim.runner.shard import Arm
from kotsim.scenario.placing import ENTRIES
from kotsim.scenario.position import load_position
from kotsim.study.messages import Where
from kotsim.study.model import Strategy
from kotsim.study.situation import Situation
from kotsim.vocabulary import Action, Face
from kotsim.wording import counted

_MOVES = {"": OWN_CHOICE, "pass": NONE, "buy": Move.BUY, "sweep": Move.SWEEP}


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
        playouts.stand_in.mind = address(playouts)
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

    def play(self, option: Option, first: int, count: int) -> tuple[Integers, int]:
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
        match.check(first + play_out(match.game, self._start, match.lineup, self._playouts, first, count))
        self.played += count
        return np.array(self._playouts.winners[:count], np.int64)
