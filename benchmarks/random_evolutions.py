"""A plug-in that keeps and plays its evolutions at random, and is otherwise the strategy that it extends."""

from kotsim.plugin import PASS, Game, Moment, Monster, Move, Option

EXTENDS = "balanced"


def use(game: Game, me: Monster) -> Option:
    """Refusing the inherited play would also pass up a purchase or a change of dice, so there it is accepted."""
    if game.moment == Moment.PICKING:
        return game.options[int(game.random() * len(game.options))]
    plays = [index for index in range(len(game.options)) if game.options[index].move == Move.PLAY]
    if plays and game.random() < 0.5:
        return game.options[plays[int(game.random() * len(plays))]]
    is_window = Moment.START <= game.moment <= Moment.END
    return PASS if is_window else game.inherited_option()


def shop(game: Game, me: Monster) -> Option:
    return use(game, me)
