"""The version of the rules that a study's games are played by.

A change to the engine that can alter only games with certain words gets a version of its own, so that all other stored
runs can still be extended and replayed.
"""

from collections.abc import Sequence

from kotsim import versions
from kotsim.study.game import Card, Evolution, Rules, every_copy
from kotsim.study.model import Study
from kotsim.vocabulary import Action

_TAKING_ANY_CARD = {Action.PICK_FROM_DECK}
_TAKING_A_KEEP_CARD = {*_TAKING_ANY_CARD, Action.COPY_CARD, Action.STEAL_CARD, Action.SWAP_CARD, Action.DIG_FOR_CARD}


def rules_version(study: Study) -> int:
    """Return the highest version among a study's own games and its variants'. A run inside its run has its own."""
    return max(rules_version_of(side.cards, side.rules) for side in study.sides())


def rules_version_of(cards: Sequence[Card], rules: Rules) -> int:
    """Return the version for games with one deck and one set of rules."""
    in_game = every_copy(cards, rules)
    actions = {effect.do for card in in_game for effect in card.effects}
    can_take_restricted_card = any(
        actions & (_TAKING_A_KEEP_CARD if card.kind == "keep" else _TAKING_ANY_CARD)
        for card in in_game
        if not isinstance(card, Evolution) and any(effect.do == Action.REQUIRES for effect in card.effects)
    )
    return max(versions.RULES_VERSION, versions.REQUIREMENTS_VERSION * can_take_restricted_card)
