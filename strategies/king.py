"""Holds Tokyo for as long as it dares, and lives on the points for staying there."""

EXTENDS = "balanced"

LAST_STAND = 3  # the health at which it leaves, with nobody else to fear
PER_ATTACKER = 1  # and more for each monster that can smash it before its turn


def attackers(game, me):
    """Count the monsters outside Tokyo that play after the active one, and before this one."""
    count = 0
    for rival in game.rivals:
        count = 0 if rival == game.active else count + (not rival.in_tokyo)
    return count


def yields(game, me):
    if me.health - game.hit - me.poison > LAST_STAND + PER_ATTACKER * attackers(game, me):
        return False
    return game.inherited_yields()
