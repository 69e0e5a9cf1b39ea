"""All that a plug-in may import from kotsim. docs/plugins.md is the reference."""

from kotsim.engine.terms import Moment, Move
from kotsim.players.plugins.views import PASS, Dice, Game, Monster, Option
from kotsim.vocabulary import Action, Face

__all__ = ["PASS", "Action", "Dice", "Face", "Game", "Moment", "Monster", "Move", "Option"]
