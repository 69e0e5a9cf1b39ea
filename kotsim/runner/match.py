"""An arm made ready to play: its compiled code, the records that this works on, and the memory that they point to."""

from collections.abc import Callable, Iterable, Sequence

from kotsim.engine.setup import new_game
from kotsim.engine.turn import play, play_unwatched
from kotsim.errors import RunFailed
from kotsim.native.jit import Entry
from kotsim.native.records import new_record
from kotsim.players.plugins.watchdog import call_watched
from kotsim.players.seating import checked_entries, describe_fault, seat_together
from kotsim.runner.batch import Lineup, Rows, play_batch
from kotsim.runner.plan import Arm
from kotsim.store.layout import game_number
from kotsim.study.model import every_copy


class Match:
    def __init__(self, arm: Arm) -> None:
        self.arm = arm
        self.cards = every_copy(arm.cards)
        """By the engine's index."""
        self.game = new_game(arm.rules, arm.cards, arm.players)
        self.bots = seat_together(arm.strategies, arm.rules, arm.cards)
        self.rows = new_record(Rows)
        self.lineup = lineup = new_record(Lineup)
        lineup.seed, lineup.games_per_deal = arm.seed, arm.games_per_deal
        lineup.seating_count = len(arm.seatings)
        for row, seating in zip(lineup.seatings, arm.seatings, strict=False):
            row[: arm.players] = seating
        for player, bot in zip(lineup.strategies, self.bots, strict=False):
            player.decisions[:] = [decision.address for decision in bot.decisions]
            player.bot_state = bot.state_address

    def play(self, first: int, end: int) -> int:
        """Play the first of these games, and as many more as `rows` can hold. Return how many were played."""
        self.lineup.play = (play if self.game.observer or self.game.dice_script else play_unwatched).address
        played = call_watched(self.bots, play_batch, self.game, self.lineup, self.rows, first, end)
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
            seated = self.bots[self._seated_at(index, fault.seat)].plugin
            raise RunFailed(describe_fault(fault, self.strategy_name(index, fault.seat), game, seated))


def compile_entries(entries: Iterable[Entry], announce: Callable[[], None]) -> None:
    missing = [entry for entry in dict.fromkeys(entries) if not entry.is_cached]
    if missing:
        announce()
    for entry in missing:
        entry.compile()


def compile_engine(
    arms: Sequence[Arm], announce: Callable[[], None], *, watched: bool = False, also: Sequence[Entry] = ()
) -> None:
    """Plug-ins come first, so that a faulty one is refused without a wait for the engine."""
    entries = [checked_entries(strategy, arm.cards) for arm in arms for strategy in arm.strategies]
    plugins = [entry for own, _ in entries for entry in own]
    bots = [entry for _, inherited in entries for entry in inherited]
    compile_entries([*plugins, play if watched else play_unwatched, play_batch, *also, *bots], announce)
    for arm in arms:
        if any(strategy.kind.needs_solver for strategy in arm.strategies):
            Match(arm)  # solves the duel, which the workers then read from the cache
