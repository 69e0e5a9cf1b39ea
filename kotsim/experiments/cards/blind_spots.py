"""What the bots play by the rules, but cannot plan for. Such a card may be worth more than is measured."""

from kotsim.study.game import Card, Rules
from kotsim.vocabulary import DICE_QUANTITIES, Action, Ban, Span, Target, Trigger, Whose
from kotsim.vocabulary.effect import Effect, sequences

_PARTING = (Action.DISCARD_THIS, Action.DISCARD_ALL, Action.SKIP_TURN)
_BEFORE_THE_DICE = (Trigger.ROLL, Trigger.LAST_ROLL, Trigger.BEFORE_DICE)


def blind_spot(card: Card, rules: Rules) -> str | None:
    """Say what the bots do not do with a card, if a good player would."""
    return next(filter(None, (_of(group, rules) for group in sequences(card.effects))), None)


def _of(group: list[Effect], rules: Rules) -> str | None:
    head = group[0]
    own = [effect for effect in group if effect.target in (Target.SELF, Target.ALL)]
    reads_dice = bool({head.per, *(each.quantity for each in head.when)} & DICE_QUANTITIES)
    if any(effect.do == Action.WIN and not effect.head_start(rules.points_to_win) for effect in group):
        return "aim for its way of winning"
    if any(Ban.WINNING in effect.what for effect in group):
        return "plan for a game that points cannot win"
    if reads_dice and (head.is_conditional or head.on in _BEFORE_THE_DICE) and head.of != Whose.OTHERS:
        return "roll for the dice that it needs"
    is_spent = head.once == Span.GAME or any(each.do in _PARTING or each.lasts == Span.GAME for each in own)
    if head.may and (is_spent or head.charges):
        return "wait for the best moment to use it"
    return None
