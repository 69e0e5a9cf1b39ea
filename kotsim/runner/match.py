"""An arm made ready to play: the records that compiled code works on, and the memory that they point to."""

from kotsim.engine.turn import play, play_unwatched
from kotsim.errors import RunFailed
from kotsim.game_setup import new_game
from kotsim.native.records import new_record
from kotsim.runner.batch import Lineup, Rows, play_batch
from kotsim.runner.shard import Arm
from kotsim.seating.bots import new_bot
from kotsim.seating.faults import describe_fault
from kotsim.seating.replies import aim_perfect
from kotsim.store.tables import game_number
from kotsim.study.model import every_copy


class Match:
    def __init__(self, arm: Arm) -> None:
        self.arm = arm
        self.cards = every_copy(arm.cards)
        """By the engine's index."""
        self.game = new_game(arm.rules, arm.cards, arm.players)
        self.bots = [new_bot(strategy, arm.rules, arm.cards) for strategy in arm.strategies]
        self.replies = aim_perfect(arm.rules, arm.strategies, self.bots)
        self.rows = new_record(Rows)
        self.lineup = lineup = new_record(Lineup)
        lineup.seed, lineup.games_per_deal = arm.seed, arm.games_per_deal
        lineup.seating_count = len(arm.seatings)
        for row, seating in zip(lineup.seatings, arm.seatings, strict=False):
            row[: arm.players] = seating
        for player, bot in zip(lineup.strategies, self.bots, strict=False):
            player.decisions[:] = [decision.address for decision in bot.decisions]
            player.mind = bot.mind_address

    def play(self, first: int, end: int) -> int:
        """Play the first of these games, and as many more as `rows` can hold. Return how many were played."""
        self.lineup.play = (play if self.game.observer or self.game.dice_script else play_unwatched).address
        played = play_batch(self.game, self.lineup, self.rows, first, end)
        self.check(first + played)
        return played

    def _seated_at(self, index: int, seat: int) -> int:
        return self.arm.seatings[index % len(self.arm.seatings)][seat]

    def strategy_name(self, index: int, seat: int) -> str:
        return self.arm.strategies[self._seated_at(index, seat)].name

    def check(self, index: int) -> None:
        """Raise RunFailed if a strategy failed or chose illegally, which was then in the game of this index."""
        fault = self.game.fault
        if fault.happened:
            game = game_number(self.arm.players, self.arm.number, index)
            seated = self.bots[self._seated_at(index, fault.seat)].seated
            raise RunFailed(describe_fault(fault, self.strategy_name(index, fault.seat), game, seated))
