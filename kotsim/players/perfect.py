"""Against a rival whose choices follow from the position alone, `perfect` plays the best reply to those choices."""

from collections.abc import Sequence

from kotsim.engine.setup import new_game
from kotsim.engine.state import Game
from kotsim.native.cache import digest_of
from kotsim.native.jit import Entry
from kotsim.native.records import address, new_record
from kotsim.players import yardsticks
from kotsim.players.seating import Bot
from kotsim.solver.duel import Duel
from kotsim.solver.policy_evaluation import Evaluation, reply_at_score, start
from kotsim.solver.solution import by_position, load, new_duel, save
from kotsim.study.model import Rules, Strategy

_PREDICTABLE_BOTS = ("heuristic", "berserker", "careful")
_STAND_IN = (yardsticks.keeps_smashes, yardsticks.never_yields), 0
"""It fills the seat for which the reply is being worked out. Its answers are not used."""


def table_for(rules: Rules, seats: Sequence[tuple[Sequence[Entry], int]]) -> Game:
    """Return a game in which to ask each seat's decisions, with the address of its mind, about keeps and yields."""
    game = new_game(rules, (), 2)
    for player, (decisions, mind) in zip(game.players, seats, strict=False):
        player.decisions[:2], player.bot_state = [decision.address for decision in decisions[:2]], mind
    start(game)
    return game


def set_best_replies(rules: Rules, strategies: Sequence[Strategy], bots: Sequence[Bot]) -> list[Duel]:
    """Give `perfect` its replies for both seats, if its rival allows. The caller keeps them alive."""
    seated = list(zip(strategies, bots, strict=True))
    solved = [bot.solved for bot in bots if bot.solved is not None]
    rivals = {each.name: (each, bot) for each, bot in seated if each.bot != "perfect"}
    if not solved or len(rivals) != 1:
        return []
    ((rival, bot),) = rivals.values()
    replies: list[Duel] = []
    for seat in range(2):
        reply = _reply(rules, seat, rival, bot) if rival.bot in _PREDICTABLE_BOTS else None
        if reply is None:
            return []
        replies.append(reply)
    for duel in solved:
        duel.replies[:] = [address(reply) for reply in replies]
    return replies


def _reply(rules: Rules, seat: int, rival: Strategy, bot: Bot) -> Duel | None:
    duel = new_duel(rules)
    duel.knows_rival = True
    tables = [by_position(rules, each) for each in (duel.values, duel.own_values, duel.rival_yields)]
    code = digest_of(__name__), bot.seated and bot.seated.plugin.digest
    subject = f"{seat} {code} {rival.model_dump_json()}"
    if load(rules, subject, tables):
        return duel
    asked = bot.decisions, bot.state_address
    game, evaluation = table_for(rules, [asked, _STAND_IN] if seat else [_STAND_IN, asked]), new_record(Evaluation)
    for points in reversed(range(rules.points_to_win)):
        for rival_points in reversed(range(rules.points_to_win)):
            settled = reply_at_score(game, duel, evaluation, seat, points, rival_points)
            if not settled or game.fault.happened or evaluation.swayed_by[1 - seat]:
                return None
    duel.planned = 0
    save(rules, subject, tables)
    return duel
