"""Which games the solver can solve. Nothing here needs compiled code, so a refusal comes at once."""

from math import comb

from kotsim.limits import MAX_SOLVED_DICE, MAX_SOLVED_MOVES, MAX_SOLVED_POSITIONS
from kotsim.study.messages import Where, listed, shown
from kotsim.study.model import Rules, Study
from kotsim.vocabulary import TRIPLE, Face

_MOST_WORK = 30
"""As a multiple of the work for the printed rules."""


def positions(rules: Rules) -> int:
    """Each monster has a health and a score, and Tokyo holds the mover, its rival or nobody."""
    """Each monster has a health and a score, and Tokyo is held by one, the other or neither."""
    return 3 * (rules.health * rules.points_to_win) ** 2


def _work(rules: Rules) -> int:
    return positions(rules) * comb(rules.dice + len(Face), len(Face)) * rules.rolls


def _is_too_large(rules: Rules) -> bool:
    hands = comb(rules.dice + len(Face) - 1, rules.dice)
    moves = 2 * positions(rules) // rules.points_to_win**2 * hands  # from one score, with either mover
    fits = positions(rules) <= MAX_SOLVED_POSITIONS and moves <= MAX_SOLVED_MOVES
    return not fits or _work(rules) > _MOST_WORK * _work(Rules())


def _tokyo_pays(rules: Rules) -> bool:
    return bool(rules.enter_points and rules.hold_points and not rules.two_player_variant)


def _must_end(rules: Rules) -> bool:
    dice_score = rules.dice >= TRIPLE and min(rules.faces) <= Face.THREE
    smashes = Face.SMASH in rules.faces
    wounds_last = smashes and Face.HEART not in rules.faces
    return dice_score or wounds_last or (_tokyo_pays(rules) and (smashes or not rules.enter_needs_smash))


def _obstacle(rules: Rules) -> str:
    if rules.dice > MAX_SOLVED_DICE:
        return f"rules.dice is {rules.dice}, and it takes at most {MAX_SOLVED_DICE}."
    if _is_too_large(rules):
        return (
            f"their {positions(rules):,} positions, with {rules.dice} dice and {rules.rolls} rolls, are too much work."
            " Lower rules.health, rules.points_to_win, rules.dice or rules.rolls."
        )
    safe_limit = Rules().turn_limit
    if _tokyo_pays(rules) and not rules.enter_needs_smash:  # Someone then scores in every two turns.
        safe_limit = min(safe_limit, 2 * 2 * rules.points_to_win)  # until both are at the goal
    if rules.turn_limit < safe_limit:
        return (
            f"it does not count turns, and rules.turn_limit = {rules.turn_limit} could cut a game short."
            f" Make it {safe_limit} or more."
        )
    if not _must_end(rules):
        return "neither the dice nor Tokyo are sure to give points, so a game might never end."
    return ""


def _check_rules(rules: Rules, where: Where) -> None:
    if obstacle := _obstacle(rules):
        raise where.refuse(f"the solver cannot solve these rules: {obstacle}")


def check_duel(study: Study, who: str, where: Where) -> None:
    """Refuse a study that is not a duel without cards, by rules that can be solved."""
    if study.players != (2,):
        raise where.refuse(f"{who} is only for two players, not {listed(study.players, 'and')}. Give --players 2.")
    if any(card.copies for card in study.cards):
        raise where.refuse(f"{who} is only for games without cards. Give --set deck=none, and add no cards.")
    _check_rules(study.rules, where)


def check_perfect_seats(study: Study, where: Where) -> None:
    for played in study.with_inner_studies():
        for strategy in played.strategies:
            if strategy.bot == "perfect":
                check_duel(played, shown(strategy.name), where)
