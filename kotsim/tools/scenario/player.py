"""Playing a scenario's turns from its position, to a result in the form of its `[expect]` table."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from kotsim.engine.setup import new_game
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import EVERY_SEAT, NONE, PAUSE_AT_START, Decision
from kotsim.engine.turn import play
from kotsim.runner.match import compile_entries
from kotsim.study.messages import Where
from kotsim.study.model import every_copy
from kotsim.study.values import word
from kotsim.study.vocabulary import Place
from kotsim.tools.replay.callbacks import callback, observing
from kotsim.tools.scenario.file import Scenario
from kotsim.tools.scenario.placing import ENTRIES, load_position
from kotsim.tools.scenario.script import Script

_BETWEEN_TURNS = EVERY_SEAT * PAUSE_AT_START

Observer = Callable[[int, int, int, int], None]
"""Is told each `Event`, with its seat and its two numbers."""

Result = dict[str, Any]


def compile_player(announce: Callable[[], None]) -> None:
    compile_entries([play, *ENTRIES], announce)


class ScenarioPlayer:
    _script: Script

    def __init__(self, scenario: Scenario, where: Where) -> None:
        self.scenario, self._where = scenario, where
        self.names = [monster.name for monster in scenario.monsters]
        self.cards = every_copy(scenario.cards)
        """By the engine's index."""
        self.game = new_game(scenario.rules, scenario.cards, len(self.names))

    def play(self, observer: Observer | None = None) -> Result:
        """Play all the turns. Raise BadInput if the script cannot be played."""
        game, ids = self.game, [card.id for card in self.cards]
        game.pauses = _BETWEEN_TURNS
        with ExitStack() as callbacks:
            self._take_over(callbacks)
            if observer:
                callbacks.enter_context(observing(game, lambda *told: None if self._stopped else observer(*told)))
            load_position(game, self.scenario)
            for index, turn in enumerate(self.scenario.turns):
                where = self._where / "turns" / index
                if game.table.over:
                    raise where.refuse("the game ended with the turn before, so this turn cannot be played.")
                self._script = Script(turn, game.table, self.names, ids, where)
                play(game)
                if self._stopped:
                    break
                self._script.check_used_up()
        return result_of(game.table, self.names, ids)

    @property
    def _stopped(self) -> bool:
        """Whether a callback has raised. What the engine does from then on means nothing."""
        return bool(self.game.pauses != _BETWEEN_TURNS)

    def _take_over(self, callbacks: ExitStack) -> None:
        """Have the current turn's script make every decision and throw every die."""
        game = self.game

        def address(function: Callable[..., int], arguments: int) -> int:
            return callbacks.enter_context(callback(game, function, arguments))

        # The first callback's exception outranks the others', which may only follow from it.
        choose = address(lambda _table, _me, seat: self._script.choose(seat), 3)
        decisions = {
            Decision.KEEP: address(lambda *_: game.table.dice, 3),
            Decision.YIELDS: address(lambda _table, _me, seat: self._script.yields(seat), 3),
            Decision.SHOP: choose,
            Decision.USE: choose,
        }
        game.dice_script = address(lambda event, count: self._script.dice(event, count), 2)
        for seat in range(len(self.names)):
            game.players[seat].decisions[:] = [decisions[decision] for decision in Decision]
            game.players[seat].bot_state = seat  # all that a script needs to know of who is asking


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
